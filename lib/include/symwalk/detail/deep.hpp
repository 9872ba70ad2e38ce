#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "symwalk/export.hpp"

namespace symwalk::detail {

/// Runs `work` on a helper thread with a large stack, waits for it, and rethrows what it threw.
/// On such a thread it just runs `work`.
SYMWALK_API void run_on_large_stack(const std::function<void()>& work);

/// `work()`, for a recursion over `depth` levels that takes up to `bytes_per_level` each. Callers
/// are promised that a stack of 512 KB is enough, so work that could need half of that moves.
template <class Work>
auto with_stack_for(std::uint32_t depth, std::uint32_t bytes_per_level, const Work& work) {
  if (depth * bytes_per_level <= 256 * 1024) [[likely]]
    return work();
  std::optional<decltype(work())> result;
  run_on_large_stack([&] { result.emplace(work()); });
  return std::move(*result);
}

}  // namespace symwalk::detail
