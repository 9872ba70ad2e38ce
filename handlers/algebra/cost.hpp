#pragma once

#include "symwalk/analyzer.hpp"

namespace symwalk {

Cost operator+(const Cost& a, const Cost& b);
/// What a node adds to the cost of its operands.
Cost own_cost(Expr node);

}  // namespace symwalk
