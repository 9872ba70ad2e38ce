#pragma once

#include "symwalk/integer.hpp"

namespace symwalk {

/// a / b to the nearest integer, ties to even, for b > 0.
inline Integer nearest_quotient(const Integer& a, const Integer& b) {
  const Integer down = floordiv(a, b);
  const Integer twice_rest = 2 * (a - down * b);
  return twice_rest > b || (twice_rest == b && (down & 1) == 1) ? down + 1 : down;
}

}  // namespace symwalk
