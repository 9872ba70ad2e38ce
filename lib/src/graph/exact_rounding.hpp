#pragma once

#include "symwalk/program.hpp"

namespace symwalk {

/// `floor` or `ceiling` (by `rounding`) of a float expression that was made of integers by sums,
/// products, quotients and constant powers alone, taken exactly: one integer division.
Expr round_exactly(Kind rounding, Expr rational);

}  // namespace symwalk
