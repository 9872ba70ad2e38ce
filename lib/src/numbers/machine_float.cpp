#include "symwalk/machine_float.hpp"

#include <cmath>

#include "numbers/rounding.hpp"

namespace symwalk::machine {

// fmod is exact, so a - fmod(a, b) is within rounding of a multiple of b, and their quotient is
// within rounding of the whole number wanted. floor(a / b) is one too high for 2.0 // 0.2.
double float_floordiv(double a, double b) {
  const double rest = std::fmod(a, b);
  const bool borrow = rest != 0 && (rest < 0) != (b < 0);
  const double near = (a - rest) / b - (borrow ? 1.0 : 0.0);
  if (near == 0) return std::copysign(0.0, a / b);
  const double down = std::floor(near);
  return near - down > 0.5 ? down + 1 : down;
}

double float_mod(double a, double b) {
  const double rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0.0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

double round_half_even(double a) { return std::nearbyint(a); }

double round_decimal(double a, std::int64_t digits) {
  // Beyond these counts every double keeps all of its digits, or loses them all.
  if (!std::isfinite(a) || digits > 323) return a;
  if (digits < -308) return 0.0 * a;
  int exponent = 0;
  Integer top = Integer::from_double(std::ldexp(std::frexp(a, &exponent), 53));
  Integer bottom = 1;
  exponent -= 53;
  (exponent >= 0 ? top : bottom) *= Integer(1) << std::abs(exponent);
  const Integer scale = pow_by_natural(10, std::abs(digits));
  const double rounded = digits >= 0 ? Integer::ratio(nearest_quotient(top * scale, bottom), scale)
                                     : (nearest_quotient(top, bottom * scale) * scale).to_double();
  return std::copysign(rounded, a);
}

}  // namespace symwalk::machine
