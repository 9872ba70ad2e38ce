#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace testing {

/// How many times the usual number of random cases to run: SYMWALK_ROUNDS, or 1.
inline std::uint64_t rounds() {
  const char* const text = std::getenv("SYMWALK_ROUNDS");  // NOLINT(concurrency-mt-unsafe)
  return text == nullptr ? 1 : std::stoull(text);
}

}  // namespace testing
