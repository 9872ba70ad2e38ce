#pragma once

#include <optional>
#include <span>

#include "symwalk/site.hpp"

namespace symwalk {

/// The meaning of every op, on values of the types that its typing rule lists. Empty where the op
/// is undefined. A lazy op is given all its operands here, so they must all be defined.
SYMWALK_API std::optional<Scalar> compute(const Site& site, std::span<const Scalar> operands);

/// The same for operands that have not been through the typing rule, which this applies to them.
/// Empty also if they break it.
SYMWALK_API std::optional<Scalar> fold_constants(Kind kind, std::span<Scalar> operands);

}  // namespace symwalk
