#pragma once

#include <array>
#include <vector>

#include "algebra/context.hpp"

namespace symwalk::algebra {

/// How much of what is assumed a question looks at. Most questions need few of their facts.
enum class Reach : std::uint8_t {
  ranges,
  values,        ///< Facts that give a symbol a constant bound, or a value.
  simple_facts,  ///< Those that bound a symbol, or are very short.
  all_facts,
};

/// Ranges and facts in nested scopes, as given. They go into the Context only when a question
/// reaches for them, each within its own scope, so that they stay for later questions.
class FactBase {
 public:
  struct Assumption {
    Expr condition;
    bool truth;
    bool supposed;  ///< It is a branch's condition, which may well be impossible.
    Reach reach;
  };

  explicit FactBase(std::uint32_t steps) : steps_(steps) { levels_.emplace_back(); }

  void push();
  void pop_to(std::size_t depth) noexcept;
  [[nodiscard]] std::size_t depth() const { return levels_.size() - 1; }

  /// The range must have the symbol's type.
  void bound(Expr symbol, const Range& range);
  void add(Expr condition, bool truth, bool supposed);
  [[nodiscard]] std::span<const Assumption> assumptions() const { return assumptions_; }
  [[nodiscard]] bool has_supposition() const { return suppositions_ > 0; }
  /// Gives another base these ranges.
  void copy_ranges_to(FactBase& other) const;

  RangeWalk& declared() { return declared_; }
  /// The range by the range handler alone, under the facts. It is exact beyond 64 bits.
  Range walked_range(Expr expr);

  /// Whether the Context lacks any fact within `reach`.
  [[nodiscard]] bool lacks(Reach reach) const;

  /// The Context, for one question. What the question builds goes away with this object.
  class Question {
   public:
    /// It gets one `share`th of the budget.
    Question(FactBase& base, Reach reach, int share = 1);
    Question(const Question&) = delete;
    Question& operator=(const Question&) = delete;
    ~Question() { cx.discard(mark_); }

    Context& cx;

   private:
    Context::Mark mark_;
  };

 private:
  struct Declared {
    Expr symbol;
    std::uint32_t entry;  ///< In `declared_`.
  };
  struct Level {
    std::size_t first_range = 0;
    std::size_t first_assumption = 0;
    std::size_t suppositions = 0;
    RangeWalk::Mark declared{};
    /// For each reach, where the entries begin that the Context has not been given.
    std::array<std::size_t, 4> next{};
    Context::Mark context{};
  };

  [[nodiscard]] std::size_t end_of(std::size_t level, Reach reach) const;
  [[nodiscard]] bool is_behind(std::size_t level, Reach reach) const;
  void close_levels_from(std::size_t level) noexcept;
  void catch_up(std::size_t level, Reach reach);
  Context& prepared(Reach reach);

  std::uint32_t steps_;
  std::vector<Declared> ranges_;
  std::vector<Assumption> assumptions_;
  std::size_t suppositions_ = 0;
  std::vector<Level> levels_;
  /// The levels that have a mark in the Context.
  std::size_t open_levels_ = 0;
  /// For each reach, no level before this one is behind.
  std::array<std::size_t, 4> first_behind_{};
  RangeWalk declared_;
  Context cx_{declared_};
};

}  // namespace symwalk::algebra
