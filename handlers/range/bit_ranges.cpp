// Bitwise ops on ranges. Operands are split by sign, so that within a piece the order of values is
// that of their bit patterns.

#include <bit>

#include "range/congruence.hpp"
#include "range/int_ranges.hpp"

namespace symwalk::int_ranges {
namespace {

using Word = std::uint64_t;

struct Words {
  Word lo;
  Word hi;
};

// At the highest bit that both lower ends lack, either may rise to have that bit and none below.
// That costs nothing there and clears all lower bits of the result.
Word least_and(Words a, Words b) {
  for (Word bit = Word{1} << 62U; bit != 0; bit >>= 1U) {
    if (((a.lo | b.lo) & bit) != 0) continue;
    const Word above = ~(bit - 1);
    if (((a.lo | bit) & above) <= a.hi || ((b.lo | bit) & above) <= b.hi)
      return a.lo & b.lo & above;
  }
  return a.lo & b.lo;
}

// A bit that only one upper end has is wasted, so that end may trade it for all the bits below.
Word greatest_and(Words a, Words b) {
  for (Word bit = Word{1} << 62U; bit != 0; bit >>= 1U) {
    if (((a.hi ^ b.hi) & bit) == 0) continue;
    Words& holder = (a.hi & bit) != 0 ? a : b;
    if (const Word traded = (holder.hi & ~bit) | (bit - 1); traded >= holder.lo) {
      holder.hi = traded;
      break;
    }
  }
  return a.hi & b.hi;
}

bool fits_word(const Interval& a) {
  return a.bounded() && a.lo.value().fits_int64() && a.hi.value().fits_int64();
}

Words words_of(const Interval& a) {
  return {static_cast<Word>(a.lo.value().saturated()), static_cast<Word>(a.hi.value().saturated())};
}

Interval and_of_pieces(const Interval& a, const Interval& b) {
  if (a.empty() || b.empty()) return Interval::none();
  if (fits_word(a) && fits_word(b)) {
    return {static_cast<std::int64_t>(least_and(words_of(a), words_of(b))),
            static_cast<std::int64_t>(greatest_and(words_of(a), words_of(b)))};
  }
  if (a.is_point() && b.is_point()) return Interval::point(a.lo.value() & b.lo.value());
  // Clearing bits never raises a value of either sign. A negative mask m clears at most ~m.
  const bool a_negative = a.hi.sign() < 0;
  const bool b_negative = b.hi.sign() < 0;
  const Bound cleared = a.lo + b.lo + 1;
  if (a_negative && b_negative) return {cleared, std::min(a.hi, b.hi)};
  if (a_negative || b_negative) return {std::max(cleared, Bound(0)), a_negative ? b.hi : a.hi};
  return {0, std::min(a.hi, b.hi)};
}

/// The low bits that a congruence fixes: their mask, and their values.
Words known_bits(Congruence c) {
  const int count = c.modulus == 0 ? 62 : std::countr_zero(static_cast<Word>(c.modulus));
  return {(Word{1} << count) - 1, static_cast<Word>(c.residue)};
}

Congruence low_bits(Word known, Word values) {
  return congruences::make(congruences::Wide{1} << std::countr_one(known), values);
}

}  // namespace

IntRange bit_not(R a) { return add(neg(a), Interval::point(-1)); }

IntRange bit_and(R a, R b) {
  Interval ends = Interval::none();
  for (const IntRange& x : {at_least(a, 0), at_most(a, -1)}) {
    for (const IntRange& y : {at_least(b, 0), at_most(b, -1)}) {
      ends = hull(ends, and_of_pieces(x.interval(), y.interval()));
    }
  }
  const auto [a_known, a_bits] = known_bits(a.congruence());
  const auto [b_known, b_bits] = known_bits(b.congruence());
  const Word known = (a_known & b_known) | (a_known & ~a_bits) | (b_known & ~b_bits);
  return {ends, low_bits(known, a_bits & b_bits)};
}

IntRange bit_or(R a, R b) { return bit_not(bit_and(bit_not(a), bit_not(b))); }

// The two halves have no bit in common, so their OR is also their sum.
IntRange bit_xor(R a, R b) {
  IntRange values = Interval::none();
  for (const IntRange& x : {at_least(a, 0), at_most(a, -1)}) {
    for (const IntRange& y : {at_least(b, 0), at_most(b, -1)}) {
      const IntRange only_x = bit_and(x, bit_not(y));
      const IntRange only_y = bit_and(bit_not(x), y);
      values = hull(values, meet(bit_or(only_x, only_y), add(only_x, only_y)));
    }
  }
  return values;
}

}  // namespace symwalk::int_ranges
