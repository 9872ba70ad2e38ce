#pragma once

// All that a tracing compiler needs for symbolic shapes.
#include "symwalk/guard_checker.hpp"
#include "symwalk/guard_log.hpp"
#include "symwalk/shape_env.hpp"
#include "symwalk/shape_registry.hpp"
