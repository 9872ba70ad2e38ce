#include "range/float_ranges.hpp"

#include <cmath>
#include <functional>
#include <numbers>

#include "range/int_ranges.hpp"
#include "symwalk/machine_float.hpp"
#include "symwalk/primitives.hpp"

namespace symwalk::float_ranges {
namespace {

constexpr double infinity = FloatRange::infinity;
constexpr double largest = std::numeric_limits<double>::max();
constexpr double smallest = std::numeric_limits<double>::denorm_min();

FloatRange numbers(double lo, double hi) { return {lo, hi, false}; }
FloatRange within(R a, double lo, double hi) { return meet(a, numbers(lo, hi)); }
FloatRange finite_part(R a) { return within(a, -largest, largest); }
bool has_infinity(R a) { return a.has_numbers() && (a.lo == -infinity || a.hi == infinity); }

FloatRange with_nan(FloatRange a, bool nan) {
  a.nan = nan;
  return a;
}

/// The results at the four corners. A corner that is NaN is next to results near `beside_nan`.
FloatRange corners(R a, R b, const auto& function, FloatRange beside_nan) {
  FloatRange result = FloatRange::none();
  if (!a.has_numbers() || !b.has_numbers()) return result;
  for (const double x : {a.lo, a.hi}) {
    for (const double y : {b.lo, b.hi}) {
      const double value = function(x, y);
      result = hull(result, std::isnan(value) ? beside_nan : numbers(value, value));
    }
  }
  return result;
}

/// Four steps cover two values that are each off by two units, as glibc's worst here may be.
FloatRange padded(double value) {
  FloatRange around = numbers(value, value);
  for (int i = 0; i < 4; ++i) {
    around = numbers(std::nextafter(around.lo, -infinity), std::nextafter(around.hi, infinity));
  }
  return around;
}

bool is_whole(double value) { return value == std::floor(value); }

/// Whether base**exponent, for base >= 0, is a double. A function that errs by under one unit
/// cannot cross such a value, so it needs no margin there.
bool exact_power(double base, double exponent) {
  if (base == 0 || base == 1 || exponent == 0 || std::isinf(base) || std::isinf(exponent))
    return true;
  if (exponent == 0.5)
    return std::fma(std::sqrt(base), std::sqrt(base), -base) == 0 && base > 1e-100;
  if (!is_whole(exponent) || std::fabs(exponent) > 1000) return false;
  int scale = 0;
  if (std::frexp(base, &scale) == 0.5) return std::fabs(exponent * (scale - 1)) <= 1000;
  return exponent > 0 && is_whole(base) && std::pow(base, exponent) < 0x1p52;
}

// With a base that is not negative, a power is monotone in each operand.
FloatRange pow_of_sizes(R size, R exponent) {
  FloatRange result = FloatRange::none();
  if (!size.has_numbers() || !exponent.has_numbers()) return result;
  for (const double x : {std::fabs(size.lo), std::fabs(size.hi)}) {
    for (const double y : {exponent.lo, exponent.hi}) {
      const double value = std::pow(x, y);
      result = hull(result, exact_power(x, y) ? numbers(value, value) : padded(value));
    }
  }
  return within(result, 0, infinity);
}

double call(Kind kind, const Scalar& x, double if_undefined) {
  const std::optional<Scalar> value = compute({kind, Type::real, x.type(), Expr()}, {&x, 1});
  return value ? value->real() : if_undefined;
}

/// Holds the function's value at `x`, and every value on the way to it from either side.
FloatRange near(Kind kind, double x, double if_undefined) {
  const double value = call(kind, x, if_undefined);
  int scale = 0;
  const bool logarithm = kind == Kind::log || kind == Kind::log2;
  const bool exact = kind == Kind::sqrt || (x == 0 && kind != Kind::acos) ||
                     (logarithm && x == 1) || (kind == Kind::log2 && std::frexp(x, &scale) == 0.5);
  return exact ? numbers(value, value) : padded(value);
}

/// A monotone function, whose only failures within `a` are overflows.
FloatRange monotone(Kind kind, R a) {
  if (!a.has_numbers()) return FloatRange::none();
  const FloatRange ends = hull(near(kind, a.lo, std::copysign(infinity, a.lo)),
                               near(kind, a.hi, std::copysign(infinity, a.hi)));
  return has_infinity(a) ? ends : finite_part(ends);
}

/// Whether `a` may hold offset + k*period for a whole k.
bool may_reach(R a, double offset, double period) {
  if (std::max(std::fabs(a.lo), std::fabs(a.hi)) > 1e9) return true;
  constexpr double doubt = 1e-6;
  return std::ceil((a.lo - offset) / period - doubt) <=
         std::floor((a.hi - offset) / period + doubt);
}

FloatRange wave(Kind kind, R a) {
  using std::numbers::pi;
  if (!a.has_numbers()) return FloatRange::none();
  if (kind == Kind::tan) {
    return may_reach(a, pi / 2, pi) ? numbers(-largest, largest) : monotone(kind, a);
  }
  const double crest = kind == Kind::sin ? pi / 2 : 0;
  FloatRange values = monotone(kind, a);
  if (may_reach(a, crest, 2 * pi)) values.hi = 1;
  if (may_reach(a, crest + pi, 2 * pi)) values.lo = -1;
  return within(values, -1, 1);
}

FloatRange math_on_numbers(Kind kind, R a) {
  switch (kind) {
    case Kind::sqrt:
      return monotone(kind, within(a, 0, infinity));
    case Kind::log:
    case Kind::log2:
      return monotone(kind, within(a, smallest, infinity));
    case Kind::exp:
      return within(monotone(kind, a), 0, infinity);
    case Kind::cosh:
      return within(monotone(kind, abs(a)), 1, infinity);
    case Kind::tanh:
      return within(monotone(kind, a), -1, 1);
    case Kind::asin:
      return monotone(kind, within(a, -1, 1));
    case Kind::acos:
      return within(monotone(kind, within(a, -1, 1)), 0, infinity);
    case Kind::sin:
    case Kind::cos:
    case Kind::tan:
      return wave(kind, finite_part(a));
    default:
      return monotone(kind, a);
  }
}

double real_of(const Bound& bound) {
  return bound.finite() ? bound.value().to_double() : bound.sign() * infinity;
}

/// x / y for y > 0, rounded once; at most one of them is infinite.
double ratio_of(const Bound& x, const Bound& y) {
  if (!x.finite()) return real_of(x);
  return y.finite() ? Integer::ratio(x.value(), y.value()) : 0;
}

}  // namespace

FloatRange point(double value) {
  return std::isnan(value) ? with_nan(FloatRange::none(), true) : numbers(value, value);
}

FloatRange meet(R a, R b) {
  const FloatRange both{std::max(a.lo, b.lo), std::min(a.hi, b.hi), a.nan && b.nan};
  return both.has_numbers() ? both : with_nan(FloatRange::none(), both.nan);
}

FloatRange hull(R a, R b) {
  if (!a.has_numbers() || !b.has_numbers())
    return with_nan(a.has_numbers() ? a : b, a.nan || b.nan);
  return {std::min(a.lo, b.lo), std::max(a.hi, b.hi), a.nan || b.nan};
}

FloatRange compared_with(Kind comparison, bool truth, R other) {
  const Kind holds = truth ? comparison : negated_comparison(comparison);
  // An ordering may be false just because one side is NaN.
  const bool by_negation = !truth && holds != Kind::eq;
  if (holds == Kind::ne || (by_negation && other.nan)) return {};
  FloatRange allowed{other.lo, other.hi, by_negation};
  if (holds == Kind::lt) allowed.hi = std::nextafter(other.hi, -infinity);
  if (holds == Kind::gt) allowed.lo = std::nextafter(other.lo, infinity);
  if (holds == Kind::lt || holds == Kind::le) allowed.lo = -infinity;
  if (holds == Kind::gt || holds == Kind::ge) allowed.hi = infinity;
  return allowed;
}

FloatRange add(R a, R b) {
  const bool cancels =
      (a.hi == infinity && b.lo == -infinity) || (a.lo == -infinity && b.hi == infinity);
  return with_nan(corners(a, b, std::plus(), FloatRange::none()), a.nan || b.nan || cancels);
}

FloatRange neg(R a) { return {-a.hi, -a.lo, a.nan}; }

FloatRange mul(R a, R b) {
  const bool clashes = (a.contains(0) && has_infinity(b)) || (b.contains(0) && has_infinity(a));
  return with_nan(corners(a, b, std::multiplies(), numbers(0, 0)), a.nan || b.nan || clashes);
}

FloatRange abs(R a) {
  return with_nan(hull(within(a, 0, infinity), neg(within(a, -infinity, 0))), a.nan);
}

// A NaN on the left stays, and one on the right is passed over.
FloatRange minimum(R a, R b) {
  const FloatRange both = corners(a, b, machine::float_min, FloatRange::none());
  return with_nan(b.nan ? hull(both, a) : both, a.nan);
}

FloatRange maximum(R a, R b) { return neg(minimum(neg(a), neg(b))); }

FloatRange divide(R a, R b) {
  const auto by = [&](R part) { return corners(a, part, std::divides(), numbers(0, 0)); };
  const FloatRange values =
      hull(by(within(b, smallest, infinity)), by(within(b, -infinity, -smallest)));
  return with_nan(values, a.nan || b.nan || (has_infinity(a) && has_infinity(b)));
}

// The rounded quotient may be the whole number just above the exact one, whose floor is wanted.
FloatRange floordiv(R a, R b) {
  const bool nan = a.nan || b.nan || has_infinity(a);
  const FloatRange exact = divide(finite_part(a), b);
  if (!exact.has_numbers()) return with_nan(exact, nan);
  const auto end = [](double quotient) {
    const double whole = std::floor(quotient);
    if (std::fabs(quotient) >= 0x1p48) return hull(padded(whole - 2), padded(whole + 2));
    return numbers(whole == quotient ? whole - 1 : whole, whole);
  };
  FloatRange values{end(exact.lo).lo, end(exact.hi).hi, nan};
  if ((a.lo >= 0 && b.lo >= 0) || (a.hi <= 0 && b.hi <= 0)) values.lo = std::max(values.lo, 0.0);
  return values;
}

// A tiny negative dividend rounds up to the divisor itself, so that end is included.
FloatRange mod(R a, R b) {
  const auto by_positive = [](R x, R divisor) {
    const FloatRange y = within(divisor, smallest, infinity);
    if (!x.has_numbers() || !y.has_numbers()) return FloatRange::none();
    if (x.lo < 0) return numbers(0, y.hi);
    return x.hi < y.lo ? x : numbers(0, std::min(x.hi, y.hi));
  };
  const FloatRange x = finite_part(a);
  return with_nan(hull(by_positive(x, b), neg(by_positive(neg(x), neg(b)))),
                  a.nan || b.nan || has_infinity(a));
}

FloatRange pow(R base, R exponent) {
  FloatRange values = pow_of_sizes(within(base, 0, infinity), exponent);
  const FloatRange sizes = pow_of_sizes(neg(within(base, -infinity, -smallest)), exponent);
  const bool fixed = exponent.lo == exponent.hi;
  const bool odd = fixed && std::fabs(std::fmod(exponent.lo, 2)) == 1;
  if (!odd && (!fixed || is_whole(exponent.lo) || base.lo == -infinity))
    values = hull(values, sizes);
  if (odd || !fixed) values = hull(values, neg(sizes));
  if (!has_infinity(base) && !has_infinity(exponent)) values = finite_part(values);
  if ((base.nan && exponent.contains(0)) || (exponent.nan && base.contains(1))) {
    values = hull(values, point(1));
  }
  return with_nan(values, base.nan || exponent.nan);
}

FloatRange trunc(R a) { return {std::trunc(a.lo), std::trunc(a.hi), a.nan}; }

// Rounding is monotone for each count of digits. Whatever the count, it keeps the sign, and at
// most doubles the size.
FloatRange round_decimal(R a, const IntRange& digits) {
  if (!a.has_numbers()) return a;
  const auto to = [&](std::int64_t count) {
    return FloatRange{machine::round_decimal(a.lo, count), machine::round_decimal(a.hi, count),
                      a.nan};
  };
  const Interval& counts = digits.interval();
  if (counts.bounded() && counts.hi - counts.lo <= 8) {
    FloatRange values = FloatRange::none();
    for (Integer count = counts.lo.value(); count <= counts.hi; count += 1) {
      values = hull(values, to(count.saturated()));
    }
    return values;
  }
  if (counts.lo.sign() >= 0) return {std::floor(a.lo), std::ceil(a.hi), a.nan};
  return {std::min(2 * a.lo, 0.0), std::max(2 * a.hi, 0.0), a.nan};
}

FloatRange math(Kind kind, R a) { return with_nan(math_on_numbers(kind, a), a.nan); }

FloatRange from_integers(const IntRange& a) {
  return a.empty() ? FloatRange::none() : finite_part(numbers(real_of(a.lo()), real_of(a.hi())));
}

FloatRange ratio(const IntRange& a, const IntRange& b) {
  const auto by_positive = [](const IntRange& x, const IntRange& divisor) {
    const IntRange y = int_ranges::at_least(divisor, 1);
    if (y.empty()) return FloatRange::none();
    return numbers(ratio_of(x.lo(), x.lo().sign() < 0 ? y.lo() : y.hi()),
                   ratio_of(x.hi(), x.hi().sign() < 0 ? y.hi() : y.lo()));
  };
  return finite_part(hull(by_positive(a, b), by_positive(int_ranges::neg(a), int_ranges::neg(b))));
}

FloatRange logarithm(Kind kind, const IntRange& a) {
  const IntRange positive = int_ranges::at_least(a, 1);
  const FloatRange values = math(kind, from_integers(positive));
  if (positive.empty() || std::isfinite(real_of(positive.hi()))) return values;
  // Integers beyond every double have logarithms too.
  const double top = positive.hi().finite() ? call(kind, positive.hi().value(), largest) : largest;
  return finite_part(hull(values, hull(padded(call(kind, largest, 0)), padded(top))));
}

IntRange to_integers(Kind rounding, R a) {
  const FloatRange finite = finite_part(a);
  if (!finite.has_numbers()) return Interval::none();
  const auto end = [&](double value, int side) -> Bound {
    // An end this far out is what became of "no bound", and is not worth carrying as a bignum.
    if (value * side > 0x1p500 && finite.lo != finite.hi) return Bound::infinity(side);
    const Scalar operand = value;
    return compute({rounding, Type::integer, Type::real, Expr()}, {&operand, 1})
        .value_or(0)
        .integer();
  };
  return Interval{end(finite.lo, -1), end(finite.hi, 1)};
}

}  // namespace symwalk::float_ranges
