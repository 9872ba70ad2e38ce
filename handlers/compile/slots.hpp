#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "../machine/code.hpp"

namespace symwalk::machine {

/// A place for each value, shared by values that are never needed at the same time. Low numbers
/// are used most. A result may take the place of an operand that it is the last to use.
struct Slots {
  /// `absent` for a constant, and for whatever `needs_slot` turned down.
  std::vector<std::uint32_t> of;
  std::uint32_t count = 0;
};

Slots assign_slots(const Code& code, const std::function<bool(Id)>& needs_slot);

}  // namespace symwalk::machine
