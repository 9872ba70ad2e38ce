#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "guards/conditions.hpp"
#include "guards/domain.hpp"
#include "symwalk/analyzer.hpp"
#include "symwalk/shape_env.hpp"

namespace symwalk::detail {

/// An expression of a trace, with its value at the hints unless it has an unbacked symbol.
struct Traced {
  Expr expr;
  std::optional<Scalar> hint;
};

/// With a trace it is symbolic. Without one it is a nested int, or an integer below SymInt's
/// direct range, which is then the hint. No trace points at a body, so counting frees everything.
struct SymBody {
  mutable std::atomic<std::size_t> references{1};
  std::shared_ptr<Trace> trace{};
  Traced value{};
  std::optional<NestedInt> nested{};
};

/// The contents of a ShapeEnv.
class Trace : public std::enable_shared_from_this<Trace> {
 public:
  /// A condition on the inputs alone that the trace is valid under.
  struct Premise {
    enum class Cause : std::uint8_t { input, branch, assertion };
    ShapeGuard guard;
    Cause cause;
  };

  explicit Trace(ShapeEnvOptions options) : options_(std::move(options)) {}

  /// A symbol whose name is `letter` and a number; it is an input if it has a hint.
  Traced add_symbol(std::string_view letter, std::string source, const Range& range,
                    const std::optional<Scalar>& hint, Location where);
  /// An integer input, as the options make it.
  SymNode add_integer(std::string source, std::int64_t hint, const Range& range, Location where);
  /// Requires an input, which then never appears in the trace, to equal `value`.
  void require_alias(Expr input, Expr value, Location where);

  SymNode node_of(Traced value);
  /// A constant, or a value of this trace; anything else is an error.
  Traced traced(const SymNode& node);
  /// An expression from elsewhere, of this trace's symbols.
  Expr import(AnyExpr expr);
  /// If the expression is undefined at the hints, that is guarded and thrown.
  Traced with_hint(Expr expr, Location where);
  SymNode apply(Kind kind, std::span<const SymNode> operands, Location where);
  /// `apply` for SymInt's commonest case, an op that cannot be undefined and whose hint is known.
  /// An operand that is null is `constant`. Empty if an operand may itself be undefined.
  std::optional<SymNode> apply_total(Kind kind, const Traced* a, const Traced* b,
                                     std::int64_t constant, std::int64_t hint);
  /// Guards that the value is defined, or asserts it if that depends on unbacked symbols.
  void require_defined(const Traced& value, Location where);

  /// Empty if the answer depends on unbacked symbols.
  std::optional<Scalar> try_decide(const Traced& value, Location where);
  Scalar decide(const Traced& value, Location where);
  bool proves(Expr condition);
  bool expect(const Traced& condition, std::string_view message, Location where);
  SymNode simplified(const Traced& value);
  [[nodiscard]] Range range(Expr expr) { return analyzer_.range(expr); }

  /// `Eq(x.size(0), 3) is false at x.size(0) = 5`.
  [[nodiscard]] std::string describe_falsehood(Expr condition) const;

  [[nodiscard]] const SymbolTable& symbols() const { return symbols_; }
  [[nodiscard]] const std::vector<ShapeGuard>& guards() const { return guards_; }
  [[nodiscard]] const std::vector<RuntimeAssertion>& assertions() const { return assertions_; }
  [[nodiscard]] const std::vector<Premise>& premises() const { return premises_; }

  void suppress(int change) { suppressions_ += change; }
  /// Gives a key for `pop_frame`, since scopes may end in any order.
  std::uint64_t push_frame(Frame frame);
  void pop_frame(std::uint64_t key) { frames_.erase(key); }

 private:
  [[nodiscard]] Stack stack_at(Location where) const;
  [[nodiscard]] bool is_backed(Expr expr) const;
  Expr built(Kind kind, std::span<const Expr> operands);
  SymNode finished(Traced result, std::uint32_t deepest_operand);
  [[noreturn]] void fail_undefined(Expr expr, Location where);
  [[noreturn]] void fail_undecided(Expr expr, Location where);
  void rely_on(Expr condition, Location where, const std::optional<std::string_view>& assertion);
  void record(Expr condition, Location where, const std::optional<std::string_view>& assertion);
  void learn_definition(Expr equality);

  ShapeEnvOptions options_;
  Program program_;
  Analyzer analyzer_{program_};
  Domains domains_;
  SymbolTable symbols_;
  Point hints_;
  std::set<std::string, std::less<>> input_sources_;
  std::map<std::string, std::size_t, std::less<>> symbol_counts_;
  std::map<std::int64_t, Expr> ducks_;
  /// Unbacked symbols that assertions have given in terms of inputs.
  Env<Expr> definitions_;
  /// Conditions that are defined and true under the facts, which only ever grow.
  NodeSet known_;
  std::vector<ShapeGuard> guards_;
  std::vector<RuntimeAssertion> assertions_;
  std::vector<Premise> premises_;
  std::map<std::uint64_t, Frame> frames_;
  std::uint64_t frames_pushed_ = 0;
  int suppressions_ = 0;
};

}  // namespace symwalk::detail
