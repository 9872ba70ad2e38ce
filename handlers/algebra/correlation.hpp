#pragma once

#include <cstdint>

#include "range/range_walk.hpp"

namespace symwalk::algebra {

/// Whether the normal form is likely to bound `expr` better than intervals did, at a price that a
/// budget of `steps` allows. `ranges` has just walked it, and no fact is assumed.
bool is_worth_correlating(Expr expr, const RangeWalk& ranges, std::uint32_t steps);

}  // namespace symwalk::algebra
