#pragma once

#include <optional>

#include "algebra/rules.hpp"

namespace symwalk::algebra {

/// `x == scale*high + low`, with `0 <= low < scale`.
struct Digits {
  Poly scale;
  Poly high;
  Poly low;
};

/// Splits off the terms of `x` that are too small to reach the next multiple of the others' common
/// factor. That factor is above 1, and divides `divisor` unless that is 0.
std::optional<Digits> split_small_terms(Context& cx, const Poly& x, std::int64_t divisor);

/// `x` with a number that stands beside its own quotients or remainders written as its digits. That
/// undoes what `recombine` makes of a padded index: z + z // 7 is 8*(z // 7) + z % 7.
std::optional<Poly> in_digits(Context& cx, const Poly& x);

/// Each coefficient of `x` less the multiple of `d` that leaves it nearest to 0.
Poly nearest_residues(Context& cx, const Poly& x, std::int64_t d);

}  // namespace symwalk::algebra
