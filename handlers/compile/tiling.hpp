#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "symwalk/compile.hpp"

namespace symwalk::machine {

/// A nest is run as a table: the outer loops make its rows and the inner ones its columns. What
/// depends on just one of the two is computed once for each row, or each column.
struct Tiling {
  std::size_t columns = 1;
  /// An estimate of the work for each point, in passes of the simplest kind.
  double passes = 0;
};

/// The cut that leaves the least work. The nest must have a point.
Tiling choose_tiling(std::span<const Expr> roots, const std::vector<Loop>& loops);

}  // namespace symwalk::machine
