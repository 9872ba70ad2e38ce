#pragma once

#include <cln/integer.h>

#include "symwalk/integer.hpp"

namespace symwalk {

/// Converts by value, so that no `cl_I`, whose reference count is not atomic, is ever shared.
struct ClnBridge {
  static cln::cl_I to_cln(const Integer& value);
  static Integer from_cln(const cln::cl_I& value);
};

[[noreturn]] void fail_too_many_bits();

}  // namespace symwalk
