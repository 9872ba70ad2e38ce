#pragma once

#include <span>

#include "symwalk/range.hpp"

/// Transfer functions on integers. Each result holds the op's value for all operands in the
/// arguments at which the op is defined, and is empty if there are none.
namespace symwalk::int_ranges {

using R = const IntRange&;

/// Bounds of more bits than this are widened, which keeps every step cheap.
inline constexpr std::uint64_t exact_bits = 1U << 17U;
/// `range`, with ends beyond `exact_bits` moved outward.
IntRange capped(IntRange range);

IntRange meet(R a, R b);
IntRange hull(R a, R b);
/// `a` without `value`, as far as a range can say so.
IntRange without(R a, const Integer& value);

/// A sum of any number of terms, whose ends and congruence are reconciled just once.
class Sum {
 public:
  explicit Sum(R first)
      : ends_(first.interval()), step_(first.congruence()), empty_(first.empty()) {}
  void add(R term);
  IntRange total() && { return {empty_ ? Interval::none() : std::move(ends_), step_}; }

 private:
  Interval ends_;
  Congruence step_;
  bool empty_;
};

IntRange add(R a, R b);
IntRange neg(R a);
IntRange mul(R a, R b);
IntRange abs(R a);
IntRange minimum(R a, R b);
IntRange maximum(R a, R b);
IntRange floordiv(R a, R b);
IntRange clean_div(R a, R b);
IntRange mod(R a, R b);
IntRange trunc_div(R a, R b);
IntRange trunc_mod(R a, R b);
IntRange power(R base, R exponent);

IntRange bit_not(R a);
IntRange bit_and(R a, R b);
IntRange bit_or(R a, R b);
IntRange bit_xor(R a, R b);

inline IntRange at_least(R a, Bound lo) { return meet(a, Interval::at_least(std::move(lo))); }
inline IntRange at_most(R a, Bound hi) { return meet(a, Interval::at_most(std::move(hi))); }

}  // namespace symwalk::int_ranges
