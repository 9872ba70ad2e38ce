#pragma once

#include "symwalk/range.hpp"

/// Transfer functions on doubles. Rounding is monotone, so the ends of a correctly rounded op are
/// that same op at the ends. Library functions are only nearly so, and get a margin.
namespace symwalk::float_ranges {

using R = const FloatRange&;

FloatRange point(double value);
FloatRange meet(R a, R b);
FloatRange hull(R a, R b);
/// The x for which `x comparison y` can have the value `truth`, for some y in `other`.
FloatRange compared_with(Kind comparison, bool truth, R other);

FloatRange add(R a, R b);
FloatRange neg(R a);
FloatRange mul(R a, R b);
FloatRange abs(R a);
FloatRange minimum(R a, R b);
FloatRange maximum(R a, R b);
FloatRange divide(R a, R b);
FloatRange floordiv(R a, R b);
FloatRange mod(R a, R b);
FloatRange pow(R base, R exponent);
FloatRange trunc(R a);
FloatRange round_decimal(R a, const IntRange& digits);
/// `sqrt` to `atan` of the op table.
FloatRange math(Kind kind, R a);

FloatRange from_integers(const IntRange& a);
FloatRange ratio(const IntRange& a, const IntRange& b);
FloatRange logarithm(Kind kind, const IntRange& a);
/// One of the four roundings to an integer.
IntRange to_integers(Kind rounding, R a);

}  // namespace symwalk::float_ranges
