#pragma once

#include "algebra/linear.hpp"

namespace symwalk::algebra {

struct Finding {
  Outcome outcome = Outcome::undecided;
  /// The model obeys the meaning of every node in it, products included, and so is a true point.
  bool exact = false;
};

/// Whether the conditions can hold together with the facts that they touch. Products count as
/// unknowns of their own, so "impossible" is certain and "possible" is not, unless exact.
Finding satisfy(Context& cx, std::span<const Poly> conditions, Model& model);

}  // namespace symwalk::algebra
