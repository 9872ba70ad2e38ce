#include "symwalk/primitives.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "graph/typing.hpp"
#include "numbers/rounding.hpp"
#include "symwalk/detail/dispatch.hpp"
#include "symwalk/machine_float.hpp"

namespace symwalk {
namespace {

using S = const Scalar&;

bool is_real(const Site& site) { return site.operand_type == Type::real; }

/// An undefined op clears `defined` and gives a placeholder, which is quicker than throwing.
struct Primitives {
  using Value = Scalar;
  using Values = std::span<const Scalar>;
  bool defined = true;

  static Scalar constant(S value) { return value; }

  Scalar undefined() {
    defined = false;
    return {};
  }
  Scalar finite(double value) { return std::isfinite(value) ? Scalar(value) : undefined(); }
  Scalar checked(double result, double a, double b = 0) {
    return machine::math_failed(result, a, b) ? undefined() : Scalar(result);
  }
  Scalar whole(double value) {
    return std::isfinite(value) ? Scalar(Integer::from_double(value)) : undefined();
  }
  static Scalar either(const Site& site, S a, S b, const auto& function) {
    if (is_real(site)) return function(a.real(), b.real());
    return function(a.integer(), b.integer());
  }
  Scalar divided(S a, S b, Integer (*divide)(const Integer&, const Integer&)) {
    return b.integer().sign() == 0 ? undefined() : Scalar(divide(a.integer(), b.integer()));
  }

  Scalar operator()(const op::add& at, S a, S b) { return either(at, a, b, std::plus()); }
  Scalar operator()(const op::mul& at, S a, S b) { return either(at, a, b, std::multiplies()); }
  Scalar operator()(const op::neg& at, S a) {
    return is_real(at) ? Scalar(-a.real()) : Scalar(-a.integer());
  }
  Scalar operator()(const op::abs& at, S a) {
    return is_real(at) ? Scalar(std::fabs(a.real())) : Scalar(abs(a.integer()));
  }
  Scalar operator()(const op::minimum& at, S a, S b) {
    if (is_real(at)) return machine::float_min(a.real(), b.real());
    return std::min(a.integer(), b.integer());
  }
  Scalar operator()(const op::maximum& at, S a, S b) {
    if (is_real(at)) return machine::float_max(a.real(), b.real());
    return std::max(a.integer(), b.integer());
  }

  Scalar operator()(const op::floordiv& at, S a, S b) {
    if (!is_real(at)) return divided(a, b, floordiv);
    return b.real() == 0 ? undefined() : machine::float_floordiv(a.real(), b.real());
  }
  Scalar operator()(const op::mod& at, S a, S b) {
    if (!is_real(at)) return divided(a, b, mod);
    return b.real() == 0 ? undefined() : machine::float_mod(a.real(), b.real());
  }
  Scalar operator()(const op::clean_div& /*at*/, S a, S b) {
    return divided(a, b, mod).integer() == 0 ? divided(a, b, floordiv) : undefined();
  }
  Scalar operator()(const op::trunc_div& /*at*/, S a, S b) { return divided(a, b, trunc_div); }
  Scalar operator()(const op::trunc_mod& /*at*/, S a, S b) { return divided(a, b, trunc_mod); }

  Scalar operator()(const op::pow_by_natural& /*at*/, S a, S n) {
    return n.integer().sign() < 0 ? undefined() : pow_by_natural(a.integer(), n.integer());
  }
  Scalar operator()(const op::lshift& /*at*/, S a, S n) {
    return n.integer().sign() < 0 ? undefined() : a.integer() << n.integer();
  }
  Scalar operator()(const op::rshift& /*at*/, S a, S n) {
    return n.integer().sign() < 0 ? undefined() : a.integer() >> n.integer();
  }
  Scalar operator()(const op::bitwise_and& /*at*/, S a, S b) { return a.integer() & b.integer(); }
  Scalar operator()(const op::bitwise_or& /*at*/, S a, S b) { return a.integer() | b.integer(); }
  Scalar operator()(const op::bitwise_xor& /*at*/, S a, S b) { return a.integer() ^ b.integer(); }

  Scalar operator()(const op::eq& at, S a, S b) { return either(at, a, b, std::equal_to()); }
  Scalar operator()(const op::lt& at, S a, S b) { return either(at, a, b, std::less()); }
  Scalar operator()(const op::le& at, S a, S b) { return either(at, a, b, std::less_equal()); }
  Scalar operator()(const op::not_& /*at*/, S a) { return !a.boolean(); }
  Scalar operator()(const op::and_& /*at*/, S a, S b) { return a.boolean() && b.boolean(); }
  Scalar operator()(const op::or_& /*at*/, S a, S b) { return a.boolean() || b.boolean(); }
  Scalar operator()(const op::where& /*at*/, S condition, S a, S b) {
    return condition.boolean() ? a : b;
  }
  Scalar operator()(const op::piecewise& /*at*/, Values pairs) {
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
      if (pairs[i + 1].boolean()) return pairs[i];
    }
    return undefined();
  }

  Scalar operator()(const op::int_truediv& /*at*/, S a, S b) {
    return b.integer().sign() == 0 ? undefined() : finite(Integer::ratio(a.integer(), b.integer()));
  }
  Scalar operator()(const op::truediv& /*at*/, S a, S b) {
    return b.real() == 0 ? undefined() : a.real() / b.real();
  }
  Scalar operator()(const op::to_float& /*at*/, S a) { return finite(a.integer().to_double()); }
  Scalar operator()(const op::pow& /*at*/, S a, S b) {
    return checked(std::pow(a.real(), b.real()), a.real(), b.real());
  }
  Scalar operator()(const op::trunc& /*at*/, S a) { return std::trunc(a.real()); }
  Scalar operator()(const op::round_decimal& at, S a, S n) {
    const std::int64_t digits = n.integer().saturated();
    if (is_real(at)) return checked(machine::round_decimal(a.real(), digits), a.real());
    if (digits >= 0) return finite(a.integer().to_double());
    // A unit of more than twice the value rounds it to 0.
    if (-3 * n.integer() > a.integer().bits() + 1) return 0.0;
    const Integer unit = pow_by_natural(10, -digits);
    return finite((nearest_quotient(a.integer(), unit) * unit).to_double());
  }
  Scalar operator()(const op::floor_to_int& /*at*/, S a) { return whole(std::floor(a.real())); }
  Scalar operator()(const op::ceil_to_int& /*at*/, S a) { return whole(std::ceil(a.real())); }
  Scalar operator()(const op::trunc_to_int& /*at*/, S a) { return whole(a.real()); }
  Scalar operator()(const op::round_to_int& /*at*/, S a) {
    return whole(machine::round_half_even(a.real()));
  }

  // An integer too large for a double still has a logarithm: that of m * 2**e, m in [0.5, 1).
  Scalar logarithm(S a, double (*log)(double)) {
    const double x = a.type() == Type::real ? a.real() : a.integer().to_double();
    if (a.type() == Type::real || x != HUGE_VAL) return checked(log(x), x);
    const std::uint64_t bits = a.integer().bits();
    int carry = 0;
    const double fraction =
        std::frexp(Integer::ratio(a.integer(), Integer(1) << (bits - 1)), &carry);
    return log(fraction) + log(2.0) * (static_cast<double>(bits - 1) + carry);
  }
  Scalar operator()(const op::log& /*at*/, S a) { return logarithm(a, std::log); }
  Scalar operator()(const op::log2& /*at*/, S a) { return logarithm(a, std::log2); }

#define SYMWALK_LIBM(name) \
  Scalar operator()(const op::name&, S a) { return checked(std::name(a.real()), a.real()); }
  SYMWALK_LIBM(sqrt)
  SYMWALK_LIBM(exp)
  SYMWALK_LIBM(sin)
  SYMWALK_LIBM(cos)
  SYMWALK_LIBM(tan)
  SYMWALK_LIBM(sinh)
  SYMWALK_LIBM(cosh)
  SYMWALK_LIBM(tanh)
  SYMWALK_LIBM(asin)
  SYMWALK_LIBM(acos)
  SYMWALK_LIBM(atan)
#undef SYMWALK_LIBM
};

}  // namespace

std::optional<Scalar> compute(const Site& site, std::span<const Scalar> operands) {
  Primitives primitives;
  Scalar value = detail::Dispatch<Primitives>::apply(primitives, site, operands);
  if (!primitives.defined) return std::nullopt;
  return value;
}

std::optional<Scalar> fold_constants(Kind kind, std::span<Scalar> operands) {
  if (!accepts_count(kind, operands.size())) return std::nullopt;
  const Signature signature =
      signature_of(kind, operands.size(), [&](std::size_t i) { return operands[i].type(); });
  if (!signature.valid()) return std::nullopt;
  if (signature.is_no_op) return operands[0];
  if (signature.converts) {
    if (combines_leading_integers(kind) && operands.size() > 2) {
      for (std::size_t i = 1; i < operands.size(); ++i) {
        const std::optional<Scalar> step = fold_constants(kind, operands.subspan(i - 1, 2));
        if (!step) return step;
        operands[i] = *step;
      }
      return operands.back();
    }
    for (Scalar& operand : operands) {
      if (operand.type() != Type::integer) continue;
      operand = operand.integer().to_double();
      if (std::isinf(operand.real())) return std::nullopt;
    }
  }
  const Type first = operands.empty() ? signature.result : operands[0].type();
  return compute({signature.kind, signature.result, first, Expr()}, operands);
}

}  // namespace symwalk
