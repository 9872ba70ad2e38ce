#pragma once

#include "algebra/context.hpp"

namespace symwalk::algebra {

/// Whether a condition is proved, by every method, cheapest first.
bool is_proved(Context& cx, const Poly& condition);
/// The condition as a constant if it or its negation is proved, else as it is.
Poly decide(Context& cx, const Poly& condition);
/// Whether the facts in hand are proved to leave no point.
bool is_contradictory(Context& cx);

/// The tightest bounds of `p` that can be proved, given that it lies in `known`, whose ends are
/// among its values `step` apart. Only if `thorough` does it split cases.
Bounds tightest_bounds(Context& cx, const Poly& p, Bounds known, std::int64_t step, bool thorough);

}  // namespace symwalk::algebra
