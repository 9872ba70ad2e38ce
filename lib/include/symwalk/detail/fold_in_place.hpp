#pragma once

#include <optional>

#include "symwalk/env.hpp"

namespace symwalk::detail {

/// The value of `expr` straight from GiNaC's nodes, in whatever order GiNaC holds them. Empty
/// wherever order could matter or there is an error to report; the caller then walks it.
std::optional<Scalar> fold_in_place(const GiNaC::ex& expr, const Point& at);

}  // namespace symwalk::detail
