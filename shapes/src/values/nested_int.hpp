#pragma once

#include <span>

#include "symwalk/sym_node.hpp"

namespace symwalk::detail {

/// An op of which at least one operand is a nested int. The result is a constant or a nested int.
SymNode apply_to_nested(Kind kind, std::span<const SymNode> operands);

}  // namespace symwalk::detail
