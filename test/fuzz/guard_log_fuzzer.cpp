// Any bytes as a file of guards, or a log of PyTorch's. They must be read, or refused with an
// Error.

#include "symwalk/guard_log.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  try {
    static_cast<void>(symwalk::read_guard_log({bytes, size}));
  } catch (const symwalk::Error&) {
    return 0;
  }
  return 0;
}
