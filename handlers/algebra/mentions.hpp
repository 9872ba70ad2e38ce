#pragma once

#include <algorithm>

#include "symwalk/program.hpp"

namespace symwalk {

/// Writing a normal form applies laws, and an equation may then bring back a symbol that the form
/// did not have. So a result that must be free of one is tested as an expression.
inline bool mentions(Expr expr, Expr symbol) {
  return std::ranges::any_of(symbols_of(expr), [&](Expr other) { return other.is(symbol); });
}

}  // namespace symwalk
