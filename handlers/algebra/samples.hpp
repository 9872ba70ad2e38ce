#pragma once

#include "algebra/context.hpp"

/// A few points that satisfy the facts, at which polynomials are evaluated. Most goals that a law
/// asks about are false, and one evaluation says so where a search would run to its limit.
/// They only ever stop a search, so a mistake here could cost a proof but not make a wrong one.
namespace symwalk::algebra {

/// The least and the greatest value of `p` at the points; `lo > hi` if no point was found.
Bounds sampled(Context& cx, const Poly& p);

}  // namespace symwalk::algebra
