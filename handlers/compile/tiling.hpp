#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "symwalk/compile.hpp"

namespace symwalk::machine {

/// A nest is run as a table: the outer loops make its rows and the inner ones its columns. What
/// depends on just one of the two is computed once for each row, or each column. This gives the
/// number of columns that leaves the least work. The nest must have a point.
std::size_t choose_columns(std::span<const Expr> roots, const std::vector<Loop>& loops);

}  // namespace symwalk::machine
