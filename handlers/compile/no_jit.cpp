#include "runnable.hpp"

namespace symwalk::machine {

Runnable make_jit(const Code& /*code*/, Placement /*placement*/) { return {}; }

}  // namespace symwalk::machine
