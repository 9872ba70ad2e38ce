#pragma once

#include <optional>
#include <span>
#include <vector>

#include "guards/conditions.hpp"
#include "symwalk/guard_set.hpp"

namespace symwalk::detail {

/// The fewest guards found that accept what `guards` do, built in `program`, which holds the guards
/// and the facts. Empty if no input satisfies them.
std::optional<std::vector<GuardSet::Guard>> minimize(Program& program, const SymbolTable& symbols,
                                                     std::span<const Expr> facts,
                                                     std::span<const Expr> guards);

}  // namespace symwalk::detail
