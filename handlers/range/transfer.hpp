#pragma once

#include <span>

#include "symwalk/range.hpp"
#include "symwalk/site.hpp"

namespace symwalk {

/// The range of an op from its operands' ranges, taken as independent. It is not for lazy ops.
Range transfer(const Site& site, std::span<const Range> operands);
/// The same for a product of one value with itself.
Range square(const Site& product, const Range& factor);

}  // namespace symwalk
