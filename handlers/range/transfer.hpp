#pragma once

#include <span>

#include "symwalk/range.hpp"
#include "symwalk/site.hpp"

namespace symwalk {

/// The range of an op from its operands' ranges, taken as independent. It is not for lazy ops.
Range transfer(const Site& site, std::span<const Range> operands);

}  // namespace symwalk
