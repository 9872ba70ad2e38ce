#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "symwalk/guard_set.hpp"
#include "symwalk/sym_float.hpp"

namespace symwalk {

namespace detail {
class Trace;
struct Traced;
}  // namespace detail

struct ShapeEnvOptions {
  /// Integer inputs with one hint share a symbol, and the guard set requires them to be equal.
  bool duck_sizing = false;
  /// An integer input whose hint is 0 or 1 becomes that constant, and one with a larger hint is
  /// taken to be at least 2. The guard set requires both.
  bool specialize_zero_one = false;
  /// Gives a host's frames, such as an interpreter's, to go before those that were pushed. It is
  /// called only when something is recorded.
  std::function<Stack()> host_stack{};
};

/// The sizes and strides of a tensor.
struct SymLayout {
  std::vector<SymInt> sizes;
  std::vector<SymInt> strides;
};

/// The symbols of one trace, what is known of them, and the guards that the trace relied on.
///
/// It is a handle: its copies and its symbolic values share one set of contents, which lives as
/// long as any of them. One thread at a time may use those.
class SYMWALK_API ShapeEnv {
 public:
  /// A parameter that accepts a value of this ShapeEnv, or an expression of its symbols in either
  /// form, which are matched by name. It must not outlive the call.
  class Term {
   public:
    Term(SymNode node) : node_(std::move(node)) {}
    template <class T>
      requires requires(const T& value) { SymNode(value.node()); }
    Term(const T& value) : node_(value.node()) {}
    template <std::convertible_to<AnyExpr> T>
    Term(const T& expr) : expr_(expr) {}

   private:
    friend class ShapeEnv;
    SymNode node_;
    std::optional<AnyExpr> expr_;
  };

  /// Ends a suppression, or pops a frame, when it is destroyed.
  class [[nodiscard]] Scope {
   public:
    explicit Scope(std::function<void()> end) : end_(std::move(end)) {}
    Scope(Scope&& other) noexcept : end_(std::exchange(other.end_, nullptr)) {}
    Scope& operator=(Scope&&) = delete;
    ~Scope() {
      if (end_) end_();
    }

   private:
    std::function<void()> end_;
  };

  ShapeEnv() : ShapeEnv(ShapeEnvOptions{}) {}
  explicit ShapeEnv(ShapeEnvOptions options);
  explicit ShapeEnv(std::shared_ptr<detail::Trace> trace) : trace_(std::move(trace)) {}
  // No moves, so that no ShapeEnv is ever left without its contents.
  ShapeEnv(const ShapeEnv&) = default;
  ShapeEnv& operator=(const ShapeEnv&) = default;
  ~ShapeEnv() = default;
  [[nodiscard]] bool is(const ShapeEnv& other) const { return trace_ == other.trace_; }

  /// An input of the trace, named `s0`, `s1` and so on. Each source may be used once, and is one
  /// input of the checker, whatever the options make of it.
  SymInt create_symbol(std::string source, std::int64_t hint,
                       const Range& range = Range::at_least(0),
                       Location where = Location::current());
  /// The same for a float (`f0`) and a boolean (`b0`).
  SymFloat create_float(std::string source, double hint, const Range& range = FloatRange{},
                        Location where = Location::current());
  SymBool create_bool(std::string source, bool hint, Location where = Location::current());
  /// A value that is known only when the program runs (`u0`). It is no input of the checker.
  SymInt create_unbacked(std::string source, const Range& range = {},
                         Location where = Location::current());
  SymFloat create_unbacked_float(std::string source, const Range& range = FloatRange{},
                                 Location where = Location::current());
  SymBool create_unbacked_bool(std::string source, Location where = Location::current());

  /// The inputs `source.size(0)` and so on, then `source.stride(0)` and so on. A stride of 1, and
  /// one that is another dimension's size times its stride, is required to stay so. With no
  /// strides the tensor is contiguous, and they are not inputs.
  SymLayout create_tensor(std::string_view source, const std::vector<std::int64_t>& sizes,
                          const std::vector<std::int64_t>& strides = {},
                          Location where = Location::current());

  /// The value at the hints. Unless the facts decide it, this records the guard `has_value(term,
  /// value)`, which becomes a fact. An open question on unbacked symbols is `Errc::indeterminate`.
  Scalar evaluate(const Term& term, Location where = Location::current());
  /// As the functions of sym_bool.hpp.
  [[nodiscard]] bool statically_known_true(const Term& condition);
  bool guard_or_false(const Term& condition, Location where = Location::current());
  bool guard_or_true(const Term& condition, Location where = Location::current());
  void check(const Term& condition, std::string_view message = {},
             Location where = Location::current());
  /// The values that the facts so far allow.
  [[nodiscard]] Range range(const Term& term);

  /// An expression of this ShapeEnv's symbols as a value, and the same from text.
  [[nodiscard]] SymNode node(const Term& term, Location where = Location::current());
  [[nodiscard]] SymNode parse(std::string_view text, Location where = Location::current());

  /// While the scope lasts, no guard or assertion is recorded and nothing is learnt.
  Scope suppress_guards();
  /// While the scope lasts, the frame is in the stack of all that is recorded.
  Scope push_frame(Frame frame);

  /// In the order of their making. A span lasts until the next one is made, and an Expr as long as
  /// the contents.
  [[nodiscard]] std::span<const ShapeSymbol> symbols() const;
  [[nodiscard]] std::span<const ShapeGuard> guards() const;
  [[nodiscard]] std::span<const RuntimeAssertion> assertions() const;

  /// The minimal set that accepts exactly the inputs on which the trace so far is valid. It covers
  /// the guards, what the options and strides took for granted, and the assertions on inputs alone.
  [[nodiscard]] GuardSet guard_set() const;

 private:
  detail::Traced traced(const Term& term, Location where);

  std::shared_ptr<detail::Trace> trace_;
};

}  // namespace symwalk
