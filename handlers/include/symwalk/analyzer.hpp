#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "symwalk/any_expr.hpp"
#include "symwalk/range.hpp"

namespace symwalk {

/// What is known of a condition. It does not convert to `bool`, so "unknown" is never taken for
/// either answer.
enum class Verdict : std::uint8_t {
  unknown,
  always,  ///< True at every point.
  never,   ///< False at every point.
};

/// "unknown", "true" or "false".
SYMWALK_API std::ostream& operator<<(std::ostream& out, Verdict verdict);

/// How an index moves across the lanes of one aligned vector.
enum class Lanes : std::uint8_t {
  unknown,
  uniform,     ///< Stride 0.
  contiguous,  ///< Stride 1.
  strided,     ///< Some other stride, the same between all neighbouring lanes.
};

template <class Form>
struct VectorStride {
  Lanes lanes = Lanes::unknown;
  std::optional<Form> stride;  ///< Empty if unknown.
};

/// Inclusive bounds as expressions; a side is empty if none was found.
template <class Form>
struct SymbolicBounds {
  std::optional<Form> lo;
  std::optional<Form> hi;
};

/// Holds symbols' ranges and facts, in nested scopes, and answers questions under them.
///
/// A *point* gives each symbol a value in its range and makes every fact defined and true. An
/// answer holds at every point where the expression asked about is defined.
///
/// Facts are taken in lazily, when a question needs them. A question that finds them
/// contradictory throws `Errc::contradiction` and names them; `contradiction()` looks on purpose.
///
/// Every operation takes an Expr of any Program, or an `ex`. Results that are expressions are
/// built in `program()`, or come back as `ex`. Nothing else writes to `program()` as long as the
/// arguments are its own nodes.
class SYMWALK_API Analyzer {
 public:
  struct Options {
    /// The effort for one question, in steps. When it runs out the answer is weaker, never wrong.
    std::uint32_t steps = 8'000;
  };

  /// Closes its scope when destroyed.
  class [[nodiscard]] Scope {
   public:
    explicit Scope(Analyzer& analyzer) : analyzer_(&analyzer), depth_(analyzer.depth()) {
      analyzer.push();
    }
    Scope(Scope&& other) noexcept
        : analyzer_(std::exchange(other.analyzer_, nullptr)), depth_(other.depth_) {}
    Scope& operator=(Scope&&) = delete;
    ~Scope() {
      if (analyzer_ != nullptr) analyzer_->pop_to(depth_);
    }

   private:
    Analyzer* analyzer_;
    std::size_t depth_;
  };

  /// With a Program of its own.
  Analyzer();
  explicit Analyzer(Options options);
  /// On the caller's Program, which must outlive it. Nodes used in a scope may be truncated once
  /// that scope is closed.
  explicit Analyzer(Program& program);
  Analyzer(Program& program, Options options);
  Analyzer(Analyzer&&) noexcept;
  Analyzer& operator=(Analyzer&&) noexcept;
  ~Analyzer();

  [[nodiscard]] Program& program();
  /// The expression as a node of `program()`, and back in terms of the caller's GiNaC symbols.
  Expr lower(AnyExpr expr);
  GiNaC::ex raise(Expr expr);

  /// Closing a scope undoes what was added in it, in time proportional to that.
  Scope scope() { return Scope(*this); }
  void push();
  void pop();
  [[nodiscard]] std::size_t depth() const;

  /// Narrows a symbol's range. A plain GiNaC symbol seen here first takes the range's type.
  void bound(AnyExpr symbol, const Range& range);
  /// The same by name; it adds any symbol that `program()` lacks, with its range's type.
  void bound(const Ranges& ranges);
  void assume(AnyExpr fact);
  /// Assumes that a branch's condition has the value `truth`. Unlike with `assume`, a branch that
  /// cannot be reached is no error: any answer is right in it.
  void suppose(AnyExpr condition, bool truth = true);
  /// The facts of the open scopes, oldest first.
  [[nodiscard]] std::vector<Expr> facts() const;
  /// What `bound` has said of a symbol.
  [[nodiscard]] Range bounds_of(AnyExpr symbol);

  /// Facts that no point satisfies; empty if none were found. Of 64 or fewer, none can be dropped.
  [[nodiscard]] std::vector<Expr> contradiction();
  /// Throws `Errc::contradiction` if `contradiction()` finds one.
  void require_consistent();

  [[nodiscard]] Range range(AnyExpr expr);
  /// The range from the symbols' declared ranges alone: weaker, and much quicker.
  [[nodiscard]] Range quick_range(AnyExpr expr);

  [[nodiscard]] Verdict prove(AnyExpr goal);
  /// `prove(goal) == Verdict::always`, without the search for the opposite.
  [[nodiscard]] bool holds(AnyExpr goal);
  /// Whether `a comparison b` is proved, for integers, as in `holds(e, Kind::ge, 0)`.
  [[nodiscard]] bool holds(AnyExpr a, Kind comparison, const Integer& b);
  [[nodiscard]] bool holds(AnyExpr a, Kind comparison, AnyExpr b);
  /// A point where `goal` is false. It has been checked by evaluating the goal and every fact.
  [[nodiscard]] std::optional<Point> counterexample(AnyExpr goal);
  /// Whether `expr % divisor == 0`.
  [[nodiscard]] Verdict multiple_of(AnyExpr expr, const Integer& divisor);
  [[nodiscard]] Verdict multiple_of(AnyExpr expr, AnyExpr divisor);

  /// An equal expression with the fewest divisions found, then the fewest other operations. It is
  /// never costlier than `expr`, and simplifying it again changes nothing.
  [[nodiscard]] Expr simplify(Expr expr);
  [[nodiscard]] GiNaC::ex simplify(const GiNaC::ex& expr);
  /// The simplified expression with every product of sums multiplied out, within the budget.
  [[nodiscard]] Expr expand(Expr expr);
  [[nodiscard]] GiNaC::ex expand(const GiNaC::ex& expr);

  /// An equivalent condition with `symbol` alone on the left of each comparison, or True or False.
  [[nodiscard]] std::optional<Expr> solve(Expr comparison, Expr symbol);
  [[nodiscard]] std::optional<GiNaC::ex> solve(const GiNaC::ex& comparison,
                                               const GiNaC::ex& symbol);

  /// Bounds of `expr` that do not mention `loops`, whose extents are given as ranges or facts.
  [[nodiscard]] SymbolicBounds<Expr> symbolic_bounds(Expr expr, std::span<const Expr> loops);
  [[nodiscard]] SymbolicBounds<GiNaC::ex> symbolic_bounds(const GiNaC::ex& expr,
                                                          std::span<const GiNaC::ex> loops);

  /// `expr` at `variable + 1`, less `expr`, simplified; it holds where both are points. It
  /// mentions `variable` if the stride is not constant.
  [[nodiscard]] Expr stride(Expr expr, Expr variable);
  [[nodiscard]] GiNaC::ex stride(const GiNaC::ex& expr, const GiNaC::ex& variable);
  /// The stride between lanes when `variable` runs from a multiple of `lanes` to just below the
  /// next one.
  [[nodiscard]] VectorStride<Expr> vector_stride(Expr expr, Expr variable, std::int64_t lanes);
  [[nodiscard]] VectorStride<GiNaC::ex> vector_stride(const GiNaC::ex& expr,
                                                      const GiNaC::ex& variable,
                                                      std::int64_t lanes);

  struct State;

 private:
  void pop_to(std::size_t depth) noexcept;

  std::unique_ptr<State> state_;
};

/// What `simplify` lowers, most important first.
struct Cost {
  std::uint64_t divisions = 0;   ///< Quotients, remainders, right shifts and masks.
  std::uint64_t others = 0;      ///< Comparisons, choices, conversions and the like.
  std::uint64_t arithmetic = 0;  ///< Sums, products and powers.
  friend auto operator<=>(const Cost&, const Cost&) = default;
};

/// The operations in the text of `expr`, so a shared subexpression counts each time. It saturates.
SYMWALK_API Cost cost_of(AnyExpr expr);

}  // namespace symwalk
