#include "tiling.hpp"

#include <algorithm>
#include <limits>

#include "plan.hpp"
#include "symwalk/interp.hpp"

namespace symwalk::machine {
namespace {

/// The outermost and the innermost loop that a value depends on; the wrong way round if none.
struct Span {
  std::size_t outer = SIZE_MAX;
  std::size_t inner = 0;
};

/// Passes over lanes, of the simplest kind, for values that depend on `span`.
struct Work {
  Span span;
  double passes;
};

struct WorkList {
  using Value = Span;
  static constexpr bool keeps_derived_ops = true;

  static Span constant(const Scalar& /*value*/) { return {}; }
  static bool takes(const UserOp& /*op*/) { return false; }

  Span otherwise(const Site& site, std::span<const Span> operands) {
    Span all;
    for (const Span& each : operands) {
      all = {std::min(all.outer, each.outer), std::max(all.inner, each.inner)};
      // Terms and factors are grouped by what they depend on.
      if (site.kind == Kind::add || site.kind == Kind::mul) work.push_back({each, 1});
    }
    const bool divides = site.kind >= Kind::floordiv && site.kind <= Kind::trunc_mod;
    work.push_back({all, divides ? 4.0 : 1.0});
    return all;
  }

  std::vector<Work> work;
};

}  // namespace

Tiling choose_tiling(std::span<const Expr> roots, const std::vector<Loop>& loops) {
  Env<Span> spans;
  spans.set_default([](Expr) { return Span{}; });
  WorkList list;
  std::vector<std::size_t> extents;
  for (const Loop& loop : loops) {
    if (loop.extent == 1) continue;
    const Span span{extents.size(), extents.size()};
    spans.set(loop.symbol, span);
    list.work.push_back({span, 4});  // The variable is a digit of the row's or column's number.
    extents.push_back(static_cast<std::size_t>(loop.extent));
  }
  interp(list, spans, roots);

  constexpr double passes_to_start_a_row = 24;
  const auto points = static_cast<double>(count_points(loops));
  Tiling best{1, std::numeric_limits<double>::infinity()};
  std::size_t columns = count_points(loops);
  for (std::size_t cut = 0; cut < extents.size(); ++cut) {
    const double per_row = 1 / static_cast<double>(columns);
    const double per_column = std::max(static_cast<double>(columns) / points, 1.0 / block_lanes);
    double cost = passes_to_start_a_row * per_row;
    for (const auto& [span, passes] : list.work) {
      if (span.outer > span.inner) continue;
      cost += passes * (span.inner < cut ? per_row : span.outer >= cut ? per_column : 1);
    }
    if (cost < best.passes) best = {columns, cost};
    columns /= extents[cut];
  }
  return best;
}

}  // namespace symwalk::machine
