#include "range/int_ranges.hpp"

#include "range/congruence.hpp"

namespace symwalk::int_ranges {
namespace {

IntRange none() { return Interval::none(); }

bool too_long(const Bound& bound) {
  return !bound.value().fits_int64() && bound.value().bits() > exact_bits + 1;
}

Integer cap() { return Integer(1) << exact_bits; }

/// x // y for y > 0, where an infinity stands for ever larger values; at most one is infinite.
Bound quotient(const Bound& x, const Bound& y) {
  if (!x.finite()) return x;
  if (!y.finite()) return x.sign() < 0 ? -1 : 0;
  return floordiv(x.value(), y.value());
}

// For y > 0 the quotient rises with x, and a larger y pulls it toward 0 (or -1).
IntRange floordiv_by_positive(R x, R y) {
  const Interval ends{quotient(x.lo(), x.lo().sign() < 0 ? y.lo() : y.hi()),
                      quotient(x.hi(), x.hi().sign() < 0 ? y.hi() : y.lo())};
  const bool constant = y.congruence().modulus == 0;
  return {ends,
          constant ? congruences::quotient(x.congruence(), y.congruence().residue) : Congruence{}};
}

IntRange mod_by_positive(R x, R y) {
  Interval ends{0, y.hi() - 1};
  if (x.lo().sign() >= 0) ends.hi = std::min(ends.hi, x.hi());
  const IntRange wrapped(ends, congruences::remainder(x.congruence(), y.congruence()));
  const IntRange times = floordiv_by_positive(x, y);
  return times.interval().is_point() ? meet(wrapped, add(x, neg(mul(times, y)))) : wrapped;
}

/// Splits the divisor at 0. A negative one is made positive by negating both operands, after which
/// `restore` gives the result its sign back.
IntRange by_each_sign(R a, R b, IntRange (*by_positive)(R, R), IntRange (*restore)(R)) {
  if (a.empty() || b.empty()) return none();
  if (b.lo().sign() > 0) return by_positive(a, b);
  const IntRange above = at_least(b, 1);
  const IntRange below = at_most(b, -1);
  return hull(above.empty() ? above : by_positive(a, above),
              below.empty() ? below : restore(by_positive(neg(a), neg(below))));
}

IntRange same(R a) { return a; }

/// An op that is odd in its first operand, from its values where that is not negative.
IntRange odd_extension(R a, R b, IntRange (*on_naturals)(R, R)) {
  return hull(on_naturals(at_least(a, 0), b), neg(on_naturals(neg(at_most(a, -1)), b)));
}

/// base**exponent for naturals. One that is too large becomes `too_large`.
Bound natural_power(const Bound& base, const Bound& exponent, const Bound& too_large) {
  if (exponent.sign() == 0) return 1;
  if (base <= 1) return base;
  if (!base.finite() || !exponent.finite() ||
      exponent.value() * (base.value().bits() - 1) > exact_bits) {
    return too_large;
  }
  return pow_by_natural(base.value(), exponent.value());
}

// 0**0 is 1, and otherwise a power of naturals rises with its base, and with its exponent unless
// the base is 0.
IntRange power_of_naturals(R base, R exponent) {
  if (base.empty() || exponent.empty()) return none();
  const bool zero = base.lo().sign() == 0;
  Bound lo = natural_power(base.lo(), zero ? exponent.hi() : exponent.lo(), Bound::infinity(1));
  if (!lo.finite()) lo = cap();
  const Bound hi = natural_power(base.hi(), base.hi().sign() == 0 ? exponent.lo() : exponent.hi(),
                                 Bound::infinity(1));
  return Interval{lo, hi};
}

Congruence power_congruence(Congruence base, R exponent) {
  const std::int64_t least = std::min<std::int64_t>(exponent.lo().value().saturated(), 64);
  Congruence result{0, 1};
  for (std::int64_t i = 0; i < least && result.modulus != 1; ++i) {
    result = congruences::product(result, base);
  }
  if (exponent.hi() == least) return result;
  // Any further factors lie in the least class that holds 1 and the base, which products keep.
  return congruences::product(result, congruences::hull({0, 1}, base));
}

}  // namespace

IntRange capped(IntRange range) {
  if (!too_long(range.lo()) && !too_long(range.hi())) return range;
  Interval ends = range.interval();
  if (too_long(ends.lo)) ends.lo = ends.lo.sign() < 0 ? Bound::infinity(-1) : cap();
  if (too_long(ends.hi)) ends.hi = ends.hi.sign() > 0 ? Bound::infinity(1) : -cap();
  return {ends, range.congruence()};
}

IntRange meet(R a, R b) {
  const std::optional<Congruence> both = congruences::meet(a.congruence(), b.congruence());
  return both ? IntRange(meet(a.interval(), b.interval()), *both) : none();
}

IntRange hull(R a, R b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  return {hull(a.interval(), b.interval()), congruences::hull(a.congruence(), b.congruence())};
}

IntRange without(R a, const Integer& value) {
  if (a.lo() == value) return at_least(a, value + 1);
  return a.hi() == value ? at_most(a, value - 1) : a;
}

void Sum::add(R term) {
  empty_ = empty_ || term.empty();
  ends_.lo = ends_.lo + term.lo();
  ends_.hi = ends_.hi + term.hi();
  if (step_.modulus != 1) step_ = congruences::sum(step_, term.congruence());
}

IntRange add(R a, R b) {
  Sum sum(a);
  sum.add(b);
  return std::move(sum).total();
}

IntRange neg(R a) {
  const auto [modulus, residue] = a.congruence();
  return {{-a.hi(), -a.lo()}, congruences::make(modulus, -congruences::Wide{residue})};
}

IntRange mul(R a, R b) {
  if (a.empty() || b.empty()) return none();
  const Congruence step = congruences::product(a.congruence(), b.congruence());
  if (a.lo().sign() >= 0 && b.lo().sign() >= 0) {
    return capped({{a.lo() * b.lo(), a.hi() * b.hi()}, step});
  }
  const auto [lo, hi] =
      std::minmax({a.lo() * b.lo(), a.lo() * b.hi(), a.hi() * b.lo(), a.hi() * b.hi()});
  return capped({{lo, hi}, step});
}

IntRange abs(R a) { return hull(at_least(a, 0), neg(at_most(a, -1))); }

// Each operand is the result only where the other can be at least as large.
IntRange minimum(R a, R b) {
  if (a.empty() || b.empty()) return none();
  if (a.hi() <= b.lo() || b.hi() <= a.lo()) return a.hi() <= b.lo() ? a : b;
  return hull(at_most(a, b.hi()), at_most(b, a.hi()));
}

IntRange maximum(R a, R b) {
  if (a.empty() || b.empty()) return none();
  if (a.hi() <= b.lo() || b.hi() <= a.lo()) return a.hi() <= b.lo() ? b : a;
  return hull(at_least(a, b.lo()), at_least(b, a.lo()));
}

IntRange floordiv(R a, R b) { return by_each_sign(a, b, floordiv_by_positive, same); }

IntRange mod(R a, R b) { return by_each_sign(a, b, mod_by_positive, neg); }

// An exact quotient is both the floor and the ceiling.
IntRange clean_div(R a, R b) {
  const auto exact = [](R x, R y) {
    const IntRange multiples = meet(x, mul(y, IntRange()));
    if (multiples.empty()) return none();
    return meet(floordiv_by_positive(multiples, y), neg(floordiv_by_positive(neg(multiples), y)));
  };
  return by_each_sign(a, b, exact, same);
}

IntRange trunc_div(R a, R b) {
  const auto by_positive = [](R x, R y) { return odd_extension(x, y, floordiv); };
  return by_each_sign(a, b, by_positive, same);
}

IntRange trunc_mod(R a, R b) {
  const auto by_positive = [](R x, R y) { return odd_extension(x, y, mod); };
  return by_each_sign(a, b, by_positive, neg);
}

IntRange power(R base, R exponent) {
  const IntRange count = at_least(exponent, 0);
  if (base.empty() || count.empty()) return none();
  IntRange values = power_of_naturals(at_least(base, 0), count);
  if (base.lo().sign() < 0) {
    const IntRange size = neg(at_most(base, -1));
    const auto with_parity = [&](std::int64_t parity) {
      return power_of_naturals(size, meet(count, {Interval::all(), {2, parity}}));
    };
    values = hull(values, hull(with_parity(0), neg(with_parity(1))));
  }
  return capped(meet(values, {Interval::all(), power_congruence(base.congruence(), count)}));
}

}  // namespace symwalk::int_ranges
