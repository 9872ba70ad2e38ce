#pragma once

#include <memory>

#include "../machine/code.hpp"
#include "symwalk/compile.hpp"

namespace symwalk::machine {

/// Code that can be called. Its answer is not valid where a check fails.
struct Runnable {
  Compiled::Entry entry = nullptr;
  std::shared_ptr<const void> context;

  explicit operator bool() const { return entry != nullptr; }
};

/// A call keeps its values on the stack, which bounds how many may be needed at once.
inline constexpr std::uint32_t most_slots = 16384;

/// Machine code is put near the code that asked for it, since a call across the address space takes
/// half as long again. The owner's address tells one piece from another.
struct Placement {
  const void* caller;
  const void* owner;
};

/// Each is empty if it cannot run this code here.
Runnable make_vm(const Code& code);
Runnable make_jit(const Code& code, Placement placement);

}  // namespace symwalk::machine
