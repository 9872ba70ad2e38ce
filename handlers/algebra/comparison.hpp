#pragma once

#include <optional>

#include "algebra/rules.hpp"

namespace symwalk::algebra {

/// A lighter condition that says `p >= 0`, or `p == 0`, if a law finds one.
std::optional<Poly> lighter_nonnegative(Context& cx, const Poly& p);
std::optional<Poly> lighter_zero(Context& cx, const Poly& p);

/// `p >= 0` without the quotient of `term`, whose coefficient must be 1 or -1: with d > 0,
/// x // d >= r is x >= d*r. Empty if the divisor's sign is not known.
std::optional<Poly> without_quotient(Context& cx, const Poly& p, const Term& term);

/// A condition on one integer symbol, through floats, powers or many clauses, as plain bounds on
/// it.
std::optional<Poly> as_bounds(Context& cx, Node& condition);

}  // namespace symwalk::algebra
