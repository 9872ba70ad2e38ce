#pragma once

#include "algebra/context.hpp"

namespace symwalk::algebra {

/// The moves that one search may make.
enum class Effort : std::uint8_t {
  glance = 24,  ///< For the side conditions of laws, most of which fail.
  thorough = 160,
};

/// Whether `p >= 0` is proved by eliminating its atoms one at a time.
bool is_nonnegative(Context& cx, const Poly& p, Effort effort = Effort::glance);
/// 1 or -1 if `p` is proved never to have the other sign, else 0.
int proved_sign(Context& cx, const Poly& p);
/// Whether a condition is proved by such searches alone.
bool is_evident(Context& cx, const Poly& condition, Effort effort = Effort::glance);

/// Whether a search could find more than the interval of `p` says.
bool is_correlated(const Poly& p);

}  // namespace symwalk::algebra
