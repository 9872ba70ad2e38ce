#pragma once

#include <cstdint>

#include "symwalk/export.hpp"

/// The float operations that differ from C's, with Python's values.
namespace symwalk::machine {

/// The divisor must not be 0.
SYMWALK_API double float_floordiv(double a, double b);
SYMWALK_API double float_mod(double a, double b);
/// To the nearest whole number, ties to even.
SYMWALK_API double round_half_even(double a);
/// The double nearest to `a` rounded exactly to `digits` decimals; an infinity on overflow.
SYMWALK_API double round_decimal(double a, std::int64_t digits);

/// The first operand wins a tie, and any comparison with NaN.
constexpr double float_min(double a, double b) { return b < a ? b : a; }
constexpr double float_max(double a, double b) { return b > a ? b : a; }

/// Whether a math function that returned `result` failed: Python raises where a NaN or an
/// infinity appears that no operand brought. For `pow`, pass both operands.
constexpr bool math_failed(double result, double a, double b = 0) {
  if (__builtin_isnan(result) != 0) return __builtin_isnan(a) == 0 && __builtin_isnan(b) == 0;
  return __builtin_isinf(result) != 0 && __builtin_isfinite(a) != 0 && __builtin_isfinite(b) != 0;
}

}  // namespace symwalk::machine
