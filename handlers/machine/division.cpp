#include <algorithm>
#include <bit>

#include "builder.hpp"
#include "semantics.hpp"

namespace symwalk::machine {
namespace {

bool is_power_of_two(Bounds b) {
  return b.is_point() && b.lo > 0 && std::has_single_bit(static_cast<Unsigned>(b.lo));
}

/// Holds the quotient however it is rounded.
WideBounds any_quotient(Bounds a) {
  const Wide most = std::max(-Wide{a.lo}, Wide{a.hi});
  return {-most, most};
}

WideBounds floor_quotient_of(Bounds a, Bounds b) {
  if (b.lo <= 0) return any_quotient(a);
  const auto divide = [](Word x, Word y) { return y == 1 || x == 0 ? x : floordiv(x, y); };
  return {divide(a.lo, a.lo < 0 ? b.lo : b.hi), divide(a.hi, a.hi < 0 ? b.hi : b.lo)};
}

}  // namespace

bool Builder::require_divisor(Id b) {
  require(b, Kind::ne, 0, Errc::undefined);
  return bounds(b) != Bounds{0, 0};
}

bool Builder::may_overflow_division(Id a, Id b) const {
  return bounds(a).lo == word_.lo && bounds(b).contains(-1);
}

// The least word by -1 overflows, and on most machines traps even for the remainder.
Id Builder::signed_division(Op op, Id a, Id b, WideBounds result) {
  const bool remainder = op == Op::rem || op == Op::floormod;
  if (may_overflow_division(a, b)) {
    if (target_.checks == Checks::deferring) {
      require(a, Kind::ne, word_.lo, Errc::overflow);
    } else if (op == Op::rem) {
      b = select(compare(Kind::eq, b, constant(-1)), constant(1), b);
    } else if (!remainder) {
      const Id least = compare(Kind::eq, a, constant(word_.lo));
      fail_if(select(least, compare(Kind::eq, b, constant(-1)), constant(0, Type::boolean)),
              Errc::overflow);
    }
  }
  return integer(op, {a, b}, result);
}

bool Builder::divides_by_multiplying(Id a, Id b) const {
  if (!target_.multiply_shift || (target_.has_loops && code_[a].varies == 0)) return false;
  return is_constant(b) || (target_.has_loops && code_[b].varies == 0 && !code_[b].nested);
}

// With m = ceil(2**k / d), n*m >> k is n // d as long as n*(m*d - 2**k) < 2**k. If the dividend is
// small enough for that product to fit in a word, no high half is needed.
Id Builder::quotient_by_constant(Id a, Word divisor, WideBounds result) {
  const Word most = bounds(a).hi;
  const int least_shift = std::bit_width(static_cast<Unsigned>(most));
  for (int shift = least_shift; shift < target_.bits - 1; ++shift) {
    const Word scale = Word{1} << shift;
    const Word multiplier = ceildiv(scale, divisor);
    if (Wide{most} * multiplier > word_.hi) break;
    if ((Wide{multiplier} * divisor - scale) * most < scale) {
      const Id scaled = arithmetic(Op::mul, constant(multiplier), a);
      return integer(Op::sar, {scaled, constant(shift)}, result);
    }
  }
  return no_value;
}

Id Builder::natural_quotient(Id a, Id b) {
  const WideBounds result = floor_quotient_of(bounds(a), bounds(b));
  if (!divides_by_multiplying(a, b) || result.lo == result.hi) {
    return integer(Op::udiv, {a, b}, result);
  }
  if (is_constant(b)) {
    const Id quotient = quotient_by_constant(a, bounds(b).lo, result);
    if (quotient != no_value) return quotient;
  }
  const Id multiplier = integer(Op::reciprocal, {b}, word_);
  return integer(Op::mulshift, {a, multiplier, integer(Op::ceil_log2, {b}, word_)}, result);
}

Id Builder::natural_remainder(Id a, Id b) {
  const Word most = bounds(a).hi;
  const WideBounds result{0, std::min(most, bounds(b).hi - 1)};
  // A C compiler merges `/` and `%` by itself. Our own back ends rely on a shared quotient.
  const bool shares = target_.multiply_shift && target_.checks == Checks::deferring;
  if (!shares && !divides_by_multiplying(a, b)) return integer(Op::umod, {a, b}, result);
  const Id whole = integer(Op::mul, {b, natural_quotient(a, b)}, {0, most});
  return is(whole, 0) ? a : integer(Op::sub, {a, whole}, result);
}

std::pair<Id, Id> Builder::fold_sign(Id a) {
  const Id sign = shift_right(a, constant(target_.bits - 1));
  return {integer(Op::bit_xor, {a, sign}, {0, std::max(bounds(a).hi, ~bounds(a).lo)}), sign};
}

Id Builder::floor_quotient(Id a, Id b) {
  if (!require_divisor(b) || is(b, 1)) return a;
  if (is(b, -1)) return negate(a);
  if (a == b) return constant(1);
  const Bounds divisor = bounds(b);
  if (is_power_of_two(divisor)) return shift_right(a, constant(ceil_log2(divisor.lo)));
  if (divisor.lo > 0 && bounds(a).lo >= 0) return natural_quotient(a, b);
  const WideBounds result = floor_quotient_of(bounds(a), divisor);
  if (divisor.lo <= 0 || !divides_by_multiplying(a, b)) {
    return signed_division(Op::floordiv, a, b, result);
  }
  // For a negative a, a // b is -1 - (-1 - a) // b.
  const auto [folded, sign] = fold_sign(a);
  return integer(Op::bit_xor, {natural_quotient(folded, b), sign}, result);
}

Id Builder::floor_remainder(Id a, Id b) {
  if (!require_divisor(b) || is(b, 1) || is(b, -1) || a == b) return constant(0);
  const Bounds divisor = bounds(b);
  const Bounds dividend = bounds(a);
  if (dividend.lo >= 0 && dividend.hi < divisor.lo) return a;
  if (is_power_of_two(divisor)) return bitwise(Op::bit_and, a, constant(divisor.lo - 1));
  if (divisor.lo > 0 && dividend.lo >= 0) return natural_remainder(a, b);
  const WideBounds result{std::min<Wide>(Wide{divisor.lo} + 1, 0),
                          std::max<Wide>(Wide{divisor.hi} - 1, 0)};
  if (divisor.lo <= 0 || !divides_by_multiplying(a, b)) {
    return signed_division(Op::floormod, a, b, result);
  }
  // For a negative a, a % b is b - 1 - (-1 - a) % b.
  const auto [folded, sign] = fold_sign(a);
  const Id mirrored = bitwise(Op::bit_xor, natural_remainder(folded, b), sign);
  return integer(Op::add, {mirrored, bitwise(Op::bit_and, b, sign)}, result);
}

Id Builder::ceil_quotient(Id a, Id b) {
  if (!require_divisor(b) || is(b, 1)) return a;
  if (is(b, -1)) return negate(a);
  if (a == b) return constant(1);
  const Bounds dividend = bounds(a);
  const Bounds divisor = bounds(b);
  const Id one = constant(1);
  if (divisor.lo > 0 && Wide{dividend.hi} + divisor.hi <= word_.hi) {
    return floor_quotient(arithmetic(Op::add, a, arithmetic(Op::sub, b, one)), b);
  }
  if (divisor.lo > 0 && dividend.lo > word_.lo) {
    return arithmetic(Op::add, floor_quotient(arithmetic(Op::sub, a, one), b), one);
  }
  return signed_division(Op::ceildiv, a, b, any_quotient(dividend));
}

Id Builder::trunc_quotient(Id a, Id b) {
  if (!require_divisor(b) || is(b, 1)) return a;
  if (is(b, -1)) return negate(a);
  if (a == b) return constant(1);
  if (bounds(a).lo >= 0 && bounds(b).lo > 0) return floor_quotient(a, b);
  return signed_division(Op::quot, a, b, any_quotient(bounds(a)));
}

Id Builder::trunc_remainder(Id a, Id b) {
  if (!require_divisor(b) || is(b, 1) || is(b, -1) || a == b) return constant(0);
  if (bounds(a).lo >= 0 && bounds(b).lo > 0) return floor_remainder(a, b);
  const Wide most = any_quotient(bounds(b)).hi - 1;
  return signed_division(Op::rem, a, b, {bounds(a).lo < 0 ? -most : 0, most});
}

// With no remainder, every rounding gives the same, so take the cheapest.
Id Builder::exact_quotient(Id a, Id b) {
  if (!require_divisor(b)) return a;
  const bool floors =
      is_power_of_two(bounds(b)) || (bounds(b).lo > 0 && divides_by_multiplying(a, b));
  require(floors ? floor_remainder(a, b) : trunc_remainder(a, b), Kind::eq, 0, Errc::undefined);
  return floors ? floor_quotient(a, b) : trunc_quotient(a, b);
}

Id Builder::digit(Id base, Id divisor, Id modulus) {
  // The quotient is no subexpression, so nobody has promised that it fits.
  if (target_.checks != Checks::deferring && may_overflow_division(base, divisor)) {
    if (!require_divisor(divisor) || !require_divisor(modulus)) return base;
    return library(Kind::modular_indexing, Type::integer, {base, divisor, modulus}, word_);
  }
  return floor_remainder(floor_quotient(base, divisor), modulus);
}

}  // namespace symwalk::machine
