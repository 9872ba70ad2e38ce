#pragma once

#include <memory>

#include "../machine/code.hpp"

namespace symwalk::machine {

/// Code that can be called. It gives false where a check fails.
struct Runnable {
  bool (*entry)(const Word* arguments, Word* results, const void* context) = nullptr;
  std::shared_ptr<const void> context;

  explicit operator bool() const { return entry != nullptr; }
};

/// A call keeps its values on the stack, which bounds how many may be needed at once.
inline constexpr std::uint32_t most_slots = 4096;

/// Each is empty if it cannot run this code here.
Runnable make_vm(const Code& code);
Runnable make_jit(const Code& code);

}  // namespace symwalk::machine
