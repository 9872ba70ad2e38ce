#include "symwalk/evaluate.hpp"

#include <algorithm>
#include <cmath>

#include "symwalk/any_expr.hpp"
#include "symwalk/detail/fold_in_place.hpp"
#include "symwalk/interp.hpp"
#include "symwalk/primitives.hpp"

namespace symwalk {
namespace {

std::string brief(const Scalar& value) {
  const std::uint64_t bits = value.type() == Type::integer ? value.integer().bits() : 0;
  return bits > 256 ? concat("<an integer of ", bits, " bits>") : value.to_string();
}

std::string why_undefined(Kind kind, std::span<const Scalar> operands) {
  const auto is_zero = [&](std::size_t i) {
    return operands[i].type() == Type::real ? operands[i].real() == 0 : operands[i] == 0;
  };
  if (kind == Kind::piecewise) return "no condition is true; end it with a (value, True) pair";
  if (kind == Kind::clean_div && !is_zero(1)) {
    return concat(brief(operands[0]), " divided by ", brief(operands[1]), " leaves ",
                  brief(mod(operands[0].integer(), operands[1].integer())),
                  "; use FloorDiv if rounding down is meant");
  }
  if ((kind >= Kind::floordiv && kind <= Kind::trunc_mod) ||
      (info(kind).typing == Typing::quotient && is_zero(1))) {
    return "division by zero; guard it with Where, or keep the divisor from 0";
  }
  if (kind == Kind::pow_by_natural) {
    return concat("the exponent ", brief(operands[1]), " is negative; FloatPow allows that");
  }
  if (kind == Kind::lshift || kind == Kind::rshift) {
    return concat("the shift count ", brief(operands[1]), " is negative");
  }
  if (info(kind).typing == Typing::rounding) return concat("no integer is near ", operands[0]);
  if (kind == Kind::to_float || kind == Kind::int_truediv || kind == Kind::round_decimal) {
    return "the result is too large for a float";
  }
  return concat(info(kind).spelling(), '(', brief(operands[0]),
                operands.size() > 1 ? ", " + brief(operands[1]) : "",
                ") is not a finite real number");
}

/// After the first undefined op the walk runs on without computing, which is quicker than a throw.
class Evaluator {
 public:
  using Value = Scalar;
  using Arms = std::span<const Arm<Scalar>>;
  static constexpr bool keeps_derived_ops = true;

  explicit Evaluator(const Point& at) : at_(at) {}

  [[nodiscard]] bool failed() const { return failure_.node.valid(); }

  [[noreturn]] void report() const {
    fail(Errc::undefined, excerpt(failure_.node), " is undefined", values_in(failure_.node), ": ",
         why_undefined(failure_.kind, failed_operands_));
  }

  static Scalar constant(const Scalar& value) { return value; }
  static bool takes(const UserOp& /*op*/) { return false; }

  [[nodiscard]] Scalar symbol(Expr symbol) const {
    const Scalar* bound = at_.find(symbol.name(), symbol.name_hash());
    if (bound == nullptr && !at_.default_value()) fail_unbound(symbol.name());
    Scalar value = bound != nullptr ? *bound : at_.default_value()(symbol);
    if (value.type() == symbol.type()) return value;
    if (value.type() == Type::integer && symbol.type() == Type::real) {
      if (const double real = value.integer().to_double(); std::isfinite(real)) return real;
    }
    fail(Errc::type, "the ", symbol.type(), " symbol ", symbol, " cannot have the value ",
         brief(value), "; declare it as ", value.type(), ", or give it another");
  }

  Scalar operator()(const op::where& /*at*/, Arms arms) {
    return arms[arms[0].shared().boolean() ? 1 : 2].shared();
  }
  Scalar operator()(const op::and_& /*at*/, Arms arms) { return !any_is(false, arms); }
  Scalar operator()(const op::or_& /*at*/, Arms arms) { return any_is(true, arms); }
  Scalar operator()(const op::piecewise& at, Arms arms) {
    for (std::size_t i = 0; i < arms.size(); i += 2) {
      if (arms[i + 1].shared().boolean()) return arms[i].shared();
    }
    return note_failure(at, {});
  }

  Scalar otherwise(const Site& site, std::span<const Scalar> operands) {
    if (failed()) return {};
    try {
      if (std::optional<Scalar> value = compute(site, operands)) return std::move(*value);
    } catch (const Error& error) {
      fail(error.code(), excerpt(site.node), " is too large", values_in(site.node), ": ",
           error.what());
    }
    return note_failure(site, operands);
  }

 private:
  static bool any_is(bool wanted, Arms arms) {
    return std::ranges::any_of(arms,
                               [&](const auto& arm) { return arm.shared().boolean() == wanted; });
  }

  [[gnu::noinline]] Scalar note_failure(const Site& site, std::span<const Scalar> operands) {
    if (!failed()) {
      failure_ = site;
      failed_operands_.append(operands);
    }
    return {};
  }

  /// " at x = 1, y = 2", for the symbols of `node`.
  [[nodiscard]] std::string values_in(Expr node) const {
    constexpr std::size_t most = 12;
    std::string text;
    std::size_t shown = 0;
    for (const Expr symbol : symbols_of(node)) {
      const Scalar* value = at_.find(symbol.name());
      if (value == nullptr) continue;
      if (++shown > most) return text + ", ...";
      text += concat(text.empty() ? " at " : ", ", symbol, " = ", brief(*value));
    }
    return text;
  }

  const Point& at_;
  Site failure_;
  detail::SmallVector<Scalar, 0> failed_operands_;
};

Scalar walk(Evaluator& evaluator, Expr expr) { return Walker(evaluator)(AnyExpr(expr).expr()); }

}  // namespace

Scalar evaluate(Expr expr, const Point& at) {
  Evaluator evaluator(at);
  Scalar value = walk(evaluator, expr);
  if (evaluator.failed()) evaluator.report();
  return value;
}

std::optional<Scalar> try_evaluate(Expr expr, const Point& at) {
  Evaluator evaluator(at);
  Scalar value = walk(evaluator, expr);
  if (evaluator.failed()) return std::nullopt;
  return value;
}

Scalar evaluate(const GiNaC::ex& expr, const Point& at) {
  if (std::optional<Scalar> value = detail::fold_in_place(expr, at)) return std::move(*value);
  Program program;
  return evaluate(program.lower(expr, plain_symbol_types(at)), at);
}

}  // namespace symwalk
