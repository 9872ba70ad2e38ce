#pragma once

#include <array>
#include <bit>
#include <vector>

#include "algebra/ring.hpp"
#include "range/range_walk.hpp"

namespace symwalk::algebra {

/// The ring, with what is known of its nodes.
///
/// Knowledge only grows between a mark and its undoing, and each change goes on a trail first.
/// What is derived from it (bounds, simplified forms) is cached with the time on a clock, and is
/// derived again only if one of the node's symbols has been touched since.
class Context : public Ring {
 public:
  struct Mark {
    Arena::Mark arena;
    std::uint32_t nodes;
    std::uint32_t protected_nodes;
    std::size_t trail;
    std::size_t facts;
    std::size_t retired;
    std::size_t changed;
    bool contradicted;
    bool imprecise;
  };

  explicit Context(RangeWalk& declared_ranges) : declared(declared_ranges) {}

  /// `discard` takes back everything since this mark, nodes included.
  Mark mark() { return mark_protecting(nodes_.size()); }
  void discard(const Mark& mark) {
    forget(mark);
    imprecise = mark.imprecise;
    touch(0);
    nodes_.truncate(mark.nodes);
    arena_.release(mark.arena);
  }

  /// While it lives, assumptions are temporary. Nodes built under them remain.
  class Branch {
   public:
    explicit Branch(Context& cx) : cx_(cx), mark_(cx.mark_protecting(UINT32_MAX)) {}
    Branch(const Branch&) = delete;
    Branch& operator=(const Branch&) = delete;
    ~Branch() { cx_.forget(mark_); }
    [[nodiscard]] std::size_t first_fact() const { return mark_.facts; }

   private:
    Context& cx_;
    Mark mark_;
  };

  /// Counts recursion that the depth of atoms does not bound.
  class Deeper {
   public:
    explicit Deeper(Context& cx) : cx_(cx) {
      if (cx.depth_ == deepest) throw TooLarge{};
      ++cx.depth_;
    }
    Deeper(const Deeper&) = delete;
    Deeper& operator=(const Deeper&) = delete;
    ~Deeper() { --cx_.depth_; }

   private:
    static constexpr int deepest = 96;
    Context& cx_;
  };

  Known& edit(Node& node) {
    if (node.index < protected_nodes_ && node.saved_in != generation_) {
      trail_.push_back({&node, node.known});
      node.saved_in = generation_;
    }
    return node.known;
  }
  void retire(Fact& fact) {
    fact.retired = true;
    retired_.push_back(&fact);
  }

  [[nodiscard]] std::uint64_t now() const { return clock_; }
  void touch(std::uint64_t symbols) {
    ++clock_;
    for (; symbols != 0; symbols &= symbols - 1) touched_at_[std::countr_zero(symbols)] = clock_;
  }
  /// Time 0 is before everything.
  [[nodiscard]] bool touched_since(std::uint64_t symbols, std::uint64_t time) const {
    if (time == clock_ || time == 0) return time == 0;
    for (; symbols != 0; symbols &= symbols - 1) {
      if (touched_at_[std::countr_zero(symbols)] > time) return true;
    }
    return false;
  }

  /// A step is one move of a search, or arithmetic on this many terms.
  static constexpr std::int64_t terms_per_step = 32;
  void set_budget(std::int64_t steps) {
    allowance_ = static_cast<std::int64_t>(work()) + steps * terms_per_step;
  }
  void earn(std::int64_t steps) { allowance_ += steps * terms_per_step; }
  [[nodiscard]] std::int64_t steps_left() const {
    return (allowance_ - static_cast<std::int64_t>(work())) / terms_per_step;
  }
  [[nodiscard]] bool spent() const { return std::cmp_less_equal(allowance_, work()); }
  /// False if the budget has run out.
  bool step(std::int64_t count = 1) {
    earn(-count);
    return !spent();
  }

  /// The state of samples.cpp, which starts afresh whenever the clock has moved.
  struct Samples {
    std::uint64_t time = 0;
    unsigned valid = 0;
    int symbols = 0;
    int facts = 0;
    int retries = 0;
  };
  Samples samples;
  /// Goals whose search has failed, by hash, and when. Laws ask the same thing again and again.
  struct Failure {
    std::uint64_t time = 0;
    std::uint32_t shape = 0;
  };
  std::array<Failure, 64> failures{};

  /// The symbols' declared ranges, for verbatim expressions.
  RangeWalk& declared;
  std::vector<Fact*> facts;
  /// Atoms whose facts should be looked at again.
  Nodes changed;
  /// No point is left in the current context.
  bool contradicted = false;
  /// Some number did not fit a machine word, so exact ranges may know more.
  bool imprecise = false;
  /// Replacements that make an expression longer are applied too. That helps proofs, not text.
  bool eager = true;
  /// A search is under way, and the laws that it calls on do not start others.
  bool searching = false;
  /// Facts of an outer scope are being taken in, and an inner scope's ranges must not leak in.
  bool taking_facts = false;

 private:
  struct Saved {
    Node* node;
    Known known;
  };

  Mark mark_protecting(std::uint32_t nodes) {
    const Mark mark{arena_.mark(),   nodes_.size(),  protected_nodes_, trail_.size(), facts.size(),
                    retired_.size(), changed.size(), contradicted,     imprecise};
    protected_nodes_ = std::max(protected_nodes_, nodes);
    ++generation_;
    return mark;
  }

  void forget(const Mark& mark) {
    for (; trail_.size() > mark.trail; trail_.pop_back())
      trail_.back().node->known = trail_.back().known;
    for (; retired_.size() > mark.retired; retired_.pop_back()) retired_.back()->retired = false;
    facts.resize(mark.facts);
    changed.truncate(std::min(changed.size(), mark.changed));
    contradicted = mark.contradicted;
    protected_nodes_ = mark.protected_nodes;
    ++generation_;
  }

  std::vector<Saved> trail_;
  std::vector<Fact*> retired_;
  /// Nodes from this index on go away with the newest mark, so they need no trail.
  std::uint32_t protected_nodes_ = 0;
  std::uint64_t generation_ = 1;
  std::uint64_t clock_ = 1;
  std::array<std::uint64_t, 64> touched_at_{};
  std::int64_t allowance_ = 0;
  int depth_ = 0;
};

/// A borrowed callable that gives a polynomial: an arm that has not been built yet.
class Deferred {
 public:
  template <class Make>
  Deferred(const Make& make)
      : make_(&make), call_([](const void* held, std::size_t index) {
          return (*static_cast<const Make*>(held))(index);
        }) {}
  Poly operator()(std::size_t index) const { return call_(make_, index); }

 private:
  const void* make_;
  Poly (*call_)(const void*, std::size_t);
};

}  // namespace symwalk::algebra
