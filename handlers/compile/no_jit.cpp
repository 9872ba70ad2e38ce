#include "runnable.hpp"

namespace symwalk::machine {

Runnable make_jit(const Code& /*code*/) { return {}; }

}  // namespace symwalk::machine
