#pragma once

#include <cstddef>

#include "../machine/code.hpp"

namespace symwalk::machine {

/// The same code without branches, for lanes, into empty `flat`. Choices become selects, each of
/// the `inputs` is read once, and an op that can fail gains a last operand: whether it is reached.
void flatten(const Code& code, std::size_t inputs, Code& flat);

}  // namespace symwalk::machine
