// Products, powers, C division, bits and floats: the ops that turn into the core forms when they
// can, and stay opaque when they cannot.

#include <bit>
#include <cmath>

#include "algebra/rules.hpp"
#include "algebra/search.hpp"
#include "range/congruence.hpp"
#include "symwalk/primitives.hpp"

namespace symwalk::algebra {
namespace {

/// Two sums are multiplied out up to this many terms.
constexpr std::size_t longest_expansion = 96;

std::size_t length(const Poly& p) { return p.size() + (p.constant != 0 ? 1 : 0); }

/// A sum as one term, so that equal sums, scaled or negated, are one atom.
Poly grouped(Context& cx, const Poly& p) {
  if (length(p) <= 1) return p;
  const std::int64_t scale = congruences::gcd(Ring::content(p), p.constant) * leading_sign(p);
  return cx.scale(settled(cx, Form::group, {cx.shrink(p, scale)}), scale);
}

std::optional<Scalar> scalar_of(const Poly& p) {
  if (p.is_constant()) return p.constant;
  const Node* node = p.node();
  if (node != nullptr && node->form == Form::literal) return Ring::value_of_literal(*node);
  return std::nullopt;
}

std::optional<Poly> folded(Context& cx, Kind kind, Type type, std::span<const Poly> operands) {
  detail::SmallVector<Scalar, 3> values;
  for (const Poly& operand : operands) {
    std::optional<Scalar> value = scalar_of(operand);
    if (!value) return std::nullopt;
    values.push_back(std::move(*value));
  }
  // Powers and left shifts of integers are folded before this, under their own limit.
  if (kind == Kind::pow_by_natural || kind == Kind::lshift) return std::nullopt;
  const Type first = values.empty() ? type : values[0].type();
  const std::optional<Scalar> value = compute({kind, type, first, Expr()}, values);
  if (!value) return std::nullopt;
  if (type == Type::real) return cx.literal(value->real()).poly();
  if (value->integer().bits() > 62) return std::nullopt;
  return constant(value->integer().saturated());
}

Poly opaque(Context& cx, Kind kind, Type type, std::span<const Poly> operands) {
  if (const std::optional<Poly> value = folded(cx, kind, type, operands)) return *value;
  return settled(cx, cx.atom(Form::opaque, operands, type, kind));
}

Poly opaque(Context& cx, Kind kind, const Poly& a, const Poly& b) {
  return opaque(cx, kind, Type::integer, std::array{a, b});
}

/// An op of one atom that has two values is the line through its two results.
std::optional<Poly> by_two_values(Context& cx, Kind kind, const Poly& x, const Poly& d) {
  const Poly& varying = x.is_constant() ? d : x;
  if (x.size() + d.size() != 1) return std::nullopt;
  Node& atom = *varying.terms[0].node;
  const Bounds ends = bounds(cx, atom);
  if (!ends.bounded() || ends.hi - 1 != ends.lo) return std::nullopt;
  const auto at = [&](std::int64_t value) {
    const Poly fixed = constant(plus(times(varying.terms[0].coefficient, value), varying.constant));
    return folded(cx, kind, Type::integer,
                  x.is_constant() ? std::array{x, fixed} : std::array{fixed, d});
  };
  const std::optional<Poly> low = at(ends.lo);
  const std::optional<Poly> high = at(ends.hi);
  if (!low || !high) return std::nullopt;
  return cx.combine(*low, 1, atom.poly().offset(-ends.lo), plus(high->constant, -low->constant));
}

/// With both signs known, C's division is the floored one on the sizes.
Poly truncating(Context& cx, Kind kind, Poly x, Poly d) {
  const bool wants_remainder = kind == Kind::trunc_mod;
  if (d.is(0)) return opaque(cx, kind, x, d);
  if (const std::optional<Poly> exact = cx.exact_quotient(x, d))
    return wants_remainder ? constant(0) : *exact;
  const int top = proved_sign(cx, x);
  const int bottom = proved_sign(cx, d);
  if (top != 0 && bottom != 0) {
    x = cx.scale(x, top);
    d = cx.scale(d, bottom);
    return wants_remainder ? cx.scale(remainder(cx, x, d), top)
                           : cx.scale(quotient(cx, x, d), top == bottom ? 1 : -1);
  }
  if (const std::optional<Poly> line = by_two_values(cx, kind, x, d)) return *line;
  if (remainder(cx, x, d).is(0)) return wants_remainder ? constant(0) : quotient(cx, x, d);
  if (bottom != 0) {
    const Poly most = cx.scale(d, bottom).offset(-1);
    if (is_nonnegative(cx, cx.subtract(most, x)) && is_nonnegative(cx, cx.add(most, x))) {
      return wants_remainder ? x : constant(0);
    }
  }
  // Truncation is odd in each operand, and a common factor cancels.
  const std::int64_t x_sign = x.is_constant() ? 1 : leading_sign(x);
  const std::int64_t common =
      congruences::gcd(congruences::gcd(x.is_constant() ? 0 : Ring::content(x), x.constant),
                       congruences::gcd(d.is_constant() ? 0 : Ring::content(d), d.constant));
  const int d_sign = bottom < 0 ? -1 : 1;
  x = cx.shrink(x, common * x_sign);
  d = cx.shrink(d, common * d_sign);
  const std::int64_t outside = wants_remainder ? common * x_sign : x_sign * d_sign;
  const Node* inner = x.node();
  if (inner != nullptr && inner->op == kind && !wants_remainder) {
    return cx.scale(truncating(cx, kind, inner->operands[0], product(cx, inner->operands[1], d)),
                    outside);
  }
  if (inner != nullptr && inner->op == kind && cx.exact_quotient(inner->operands[1], d)) {
    return cx.scale(truncating(cx, kind, inner->operands[0], d), outside);
  }
  if (inner != nullptr && inner->op == Kind::trunc_mod && !wants_remainder) {
    // A digit has one spelling: the quotient first, then the remainder.
    if (const std::optional<Poly> periods = cx.exact_quotient(inner->operands[1], d)) {
      const Poly high = truncating(cx, kind, inner->operands[0], d);
      return cx.scale(truncating(cx, Kind::trunc_mod, high, *periods), outside);
    }
  }
  return cx.scale(opaque(cx, kind, x, d), outside);
}

bool is_power_of_two(std::int64_t value) {
  return value > 0 && std::has_single_bit(static_cast<std::uint64_t>(value));
}

/// Whether `low` lies wholly in bits that `high` never has.
bool below_bits_of(Context& cx, const Poly& low, const Poly& high) {
  const Bounds ends = bounds(cx, low);
  const auto [modulus, residue] = congruence(cx, high);
  const int zeros = std::countr_zero(static_cast<std::uint64_t>(modulus | residue));
  return ends.lo >= 0 && ends.has_hi() &&
         std::bit_width(static_cast<std::uint64_t>(ends.hi)) <= zeros;
}

Poly bitwise(Context& cx, Kind kind, Poly a, Poly b);

/// (u op v) op b, where b is one of the two, or where both v and b are constants.
std::optional<Poly> regrouped_bits(Context& cx, Kind kind, const Poly& a, const Poly& b) {
  const Node* const inner = a.node();
  if (inner == nullptr || inner->op < Kind::bitwise_and || inner->op > Kind::bitwise_xor)
    return std::nullopt;
  const Poly& u = inner->operands[0];
  const Poly& v = inner->operands[1];
  if (b == u || b == v) {
    if (inner->op == kind) return kind != Kind::bitwise_xor ? a : (b == u ? v : u);
    if (inner->op != Kind::bitwise_xor && kind != Kind::bitwise_xor) return b;
  }
  if (inner->op != kind || !v.is_constant() || !b.is_constant()) return std::nullopt;
  const std::optional<Poly> mask = folded(cx, kind, Type::integer, std::array{v, b});
  return mask ? std::optional(bitwise(cx, kind, u, *mask)) : std::nullopt;
}

Poly bitwise(Context& cx, Kind kind, Poly a, Poly b) {
  if (a.is_constant() || (!b.is_constant() && shape_of(b) < shape_of(a))) std::swap(a, b);
  if (a == b) return kind == Kind::bitwise_xor ? constant(0) : a;
  if (b.is(-1))
    return kind == Kind::bitwise_xor ? cx.complement(a) : (kind == Kind::bitwise_or ? b : a);
  if (b.is(0) || below_bits_of(cx, a, b) || below_bits_of(cx, b, a)) {
    return kind == Kind::bitwise_and ? constant(0) : cx.add(a, b);
  }
  if (const std::optional<Poly> shorter = regrouped_bits(cx, kind, a, b)) return *shorter;
  if (const std::optional<Poly> shorter = regrouped_bits(cx, kind, b, a)) return *shorter;
  if (kind == Kind::bitwise_and && b.is_constant() && b.constant != INT64_MAX) {
    // A run of ones keeps one digit.
    const std::int64_t unit = b.constant & -b.constant;
    const std::int64_t run = b.constant / unit;
    if (run == -1 || is_power_of_two(run + 1)) {
      const Poly shifted = quotient(cx, a, constant(unit));
      const Poly digit = run == -1 ? shifted : remainder(cx, shifted, constant(run + 1));
      const Poly result = cx.scale(digit, unit);
      if (weight_of(result) < weight_of(a) + 1.5 * weights::division) return result;
    }
  }
  return opaque(cx, kind, a, b);
}

/// The integer that a float is known to be exactly. Up to 2**53, sums and products do not round.
std::optional<Poly> whole_value(Context& cx, const Poly& real, int levels = 3) {
  constexpr std::int64_t exact = std::int64_t{1} << 53;
  const Node* node = real.node();
  if (node == nullptr || levels == 0) return std::nullopt;
  if (node->form == Form::literal) {
    const double value = Ring::value_of_literal(*node);
    if (std::fabs(value) > 0x1p53 || value != std::floor(value)) return std::nullopt;
    return constant(static_cast<std::int64_t>(value));
  }
  std::optional<Poly> whole;
  if (node->op == Kind::to_float) {
    whole = node->operands[0];
  } else if ((node->op == Kind::add || node->op == Kind::mul) && node->operands.size() == 2) {
    const std::optional<Poly> a = whole_value(cx, node->operands[0], levels - 1);
    const std::optional<Poly> b = a ? whole_value(cx, node->operands[1], levels - 1) : a;
    if (b) whole = node->op == Kind::add ? cx.add(*a, *b) : product(cx, *a, *b);
  }
  const Bounds ends = whole ? bounds(cx, *whole) : Bounds{};
  return ends.lo >= -exact && ends.hi <= exact ? whole : std::nullopt;
}

/// Dense means that the strides can be chained: 1, then each one times its size. Sizes of 1 drop
/// out.
std::optional<Poly> density(Context& cx, std::span<const Poly> all) {
  const std::size_t rank = all.size() / 2;
  detail::SmallVector<std::size_t, 8> left;
  std::int64_t least_size = 2;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (all[axis].is(1)) continue;
    left.push_back(axis);
    least_size = std::min(least_size, bounds(cx, all[axis]).lo);
  }
  if (least_size < 1) return std::nullopt;
  for (Poly covered = constant(1); !left.empty(); left.pop_back()) {
    auto* const next =
        std::ranges::find(left, covered, [&](std::size_t axis) { return all[rank + axis]; });
    if (next == left.end()) {
      const bool broken =
          least_size == 2 && std::ranges::all_of(left, [&](std::size_t axis) {
            return is_evident(cx, comparison(cx, Kind::ne, all[rank + axis], covered));
          });
      return broken ? std::optional(constant(0)) : std::nullopt;
    }
    covered = product(cx, covered, all[*next]);
    *next = left.back();
  }
  return constant(1);
}

/// A rounding of a quotient that is small enough for the float to fall on the right side.
std::optional<Poly> rounded_quotient(Context& cx, Kind kind, const Poly& real) {
  const Node* node = real.node();
  if (node == nullptr || node->op != Kind::int_truediv || kind == Kind::round_to_int)
    return std::nullopt;
  const Poly& x = node->operands[0];
  const Poly& d = node->operands[1];
  // x/d is at least 1/|d| from any other integer, and the error is below |x/d| / 2**53.
  constexpr std::int64_t exact = std::int64_t{1} << 52;
  const Bounds top = bounds(cx, x);
  if (top.lo < -exact || top.hi > exact || !bounds(cx, d).bounded()) return std::nullopt;
  if (kind == Kind::trunc_to_int) return truncating(cx, Kind::trunc_div, x, d);
  return kind == Kind::floor_to_int ? quotient(cx, x, d) : cx.negate(quotient(cx, cx.negate(x), d));
}

Poly on_floats(Context& cx, Kind kind, Type type, std::span<const Poly> operands) {
  if (info(kind).typing == Typing::rounding) {
    if (const std::optional<Poly> whole = whole_value(cx, operands[0])) return *whole;
    // It trades two other ops for a division, which is dearer as text but known to the prover.
    const std::optional<Poly> exact = rounded_quotient(cx, kind, operands[0]);
    if (exact && (cx.eager || weight_of(*exact) < weight_of(operands[0]))) return *exact;
  }
  if (is_comparison(kind)) {
    const std::optional<Poly> a = whole_value(cx, operands[0]);
    const std::optional<Poly> b = whole_value(cx, operands[1]);
    if (a && b) return comparison(cx, kind, *a, *b);
    if (kind == Kind::ne) return negation(cx, on_floats(cx, Kind::eq, type, operands));
    if (kind == Kind::gt || kind == Kind::ge) {
      return on_floats(cx, mirrored_comparison(kind), type, std::array{operands[1], operands[0]});
    }
    if (operands[0] == operands[1] && (kind == Kind::lt || !range_of(cx, operands[0]).real().nan)) {
      return constant(kind == Kind::lt ? 0 : 1);
    }
  }
  return opaque(cx, kind, type, operands);
}

/// The two values of which `p` is the greater, or with `sign` -1 the lesser.
std::optional<std::array<Poly, 2>> extreme_of(Context& cx, const Poly& p, int sign) {
  for (const Term& term : p.terms) {
    const Node& node = *term.node;
    if (node.form != Form::maximum || node.operands.size() != 2 ||
        sign_of(term.coefficient) != sign)
      continue;
    const Poly rest = cx.subtract(p, cx.term(term.coefficient, term.node));
    return std::array{cx.combine(rest, 1, node.operands[0], term.coefficient),
                      cx.combine(rest, 1, node.operands[1], term.coefficient)};
  }
  return std::nullopt;
}

/// Max(x, y)*Min(x, y) is x*y.
std::optional<Poly> product_of_extremes(Context& cx, const Poly& greater, const Poly& lesser) {
  const auto low = extreme_of(cx, lesser, -1);
  const auto high = low ? extreme_of(cx, greater, 1) : low;
  if (!low || !high || !std::ranges::is_permutation(*high, *low)) return std::nullopt;
  return product(cx, (*high)[0], (*high)[1]);
}

}  // namespace

Poly product(Context& cx, const Poly& a, const Poly& b) {
  if ((symbols_in(a) & symbols_in(b)) != 0) {
    if (const std::optional<Poly> plain = product_of_extremes(cx, a, b)) return *plain;
    if (const std::optional<Poly> plain = product_of_extremes(cx, b, a)) return *plain;
  }
  const std::size_t terms = length(a) * length(b);
  if (std::min(length(a), length(b)) <= 1 || (terms <= longest_expansion && !cx.spent())) {
    return cx.multiply(a, b);
  }
  return cx.multiply(grouped(cx, a), grouped(cx, b));
}

Poly power(Context& cx, const Poly& base, const Poly& exponent) {
  if (exponent.is(0) || base.is(1)) return constant(1);
  if (exponent.is_constant() && exponent.constant > 0 && exponent.constant < 64) {
    const bool short_enough = length(base) <= 1 || exponent.constant <= 4;
    const Poly factor = short_enough ? base : grouped(cx, base);
    Poly result = factor;
    for (std::int64_t i = 1; i < exponent.constant; ++i) result = product(cx, result, factor);
    return result;
  }
  // 2**(n + 1) is 2 * 2**n, as long as n is no negative exponent.
  const Poly variable = exponent.with_constant(0);
  if (base.is_constant() && !exponent.is_constant() && exponent.constant > 0 &&
      exponent.constant < 32 && bounds(cx, variable).lo >= 0) {
    return product(cx, power(cx, base, constant(exponent.constant)), power(cx, base, variable));
  }
  return opaque(cx, Kind::pow_by_natural, base, exponent);
}

Poly apply(Context& cx, Kind kind, Type type, std::span<const Poly> operands) {
  switch (kind) {
    case Kind::pow_by_natural:
      return power(cx, operands[0], operands[1]);
    case Kind::trunc_div:
    case Kind::trunc_mod:
      return truncating(cx, kind, operands[0], operands[1]);
    case Kind::bitwise_and:
    case Kind::bitwise_or:
    case Kind::bitwise_xor:
      return bitwise(cx, kind, operands[0], operands[1]);
    case Kind::is_non_overlapping_and_dense_indicator: {
      const std::optional<Poly> dense = density(cx, operands);
      return dense ? *dense : opaque(cx, kind, type, operands);
    }
    default:
      return on_floats(cx, kind, type, operands);
  }
}

Poly by_floor_division(Context& cx, const Node& truncating) {
  const Poly& x = truncating.operands[0];
  const Poly& d = truncating.operands[1];
  const bool wants_remainder = truncating.op == Kind::trunc_mod;
  const auto sign = [](std::size_t arm) -> std::int64_t { return arm == 0 ? 1 : -1; };
  return choice(cx, Type::integer, nonnegative(cx, d), [&](std::size_t bottom) {
    return choice(cx, Type::integer, nonnegative(cx, x), [&](std::size_t top) {
      const Poly a = cx.scale(x, sign(top));
      const Poly b = cx.scale(d, sign(bottom));
      return wants_remainder ? cx.scale(remainder(cx, a, b), sign(top))
                             : cx.scale(quotient(cx, a, b), sign(top) * sign(bottom));
    });
  });
}

}  // namespace symwalk::algebra
