#pragma once

#include <optional>
#include <vector>

#include "symwalk/range.hpp"

namespace symwalk::detail {

/// Plain comparisons of `symbol` with constants that say what `guard` does, wherever `symbol` is in
/// `within` and `guard` is defined. `guard` has no other symbol. Empty if the values that satisfy
/// it are neither an interval nor all but one value, or were not found within a fixed effort.
std::optional<std::vector<Expr>> bisect(Expr guard, Expr symbol, const Interval& within);

}  // namespace symwalk::detail
