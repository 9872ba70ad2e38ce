#pragma once

#include <optional>

#include "symwalk/range.hpp"

/// Arithmetic on congruences. A result whose modulus would pass 64 bits says nothing.
namespace symwalk::congruences {

__extension__ using Wide = __int128;

Congruence make(Wide modulus, Wide residue);
std::int64_t gcd(std::int64_t a, std::int64_t b);
/// The x in [0, modulus) with a*x = 1, for coprime operands and a positive modulus.
std::int64_t inverse(std::int64_t a, std::int64_t modulus);

Congruence sum(Congruence a, Congruence b);
Congruence product(Congruence a, Congruence b);
/// Of a // divisor, for a constant divisor other than 0.
Congruence quotient(Congruence a, std::int64_t divisor);
/// Of a - b*q, for any q.
Congruence remainder(Congruence a, Congruence b);
/// Of the x for which factor*x is in `product`; empty if there is none.
std::optional<Congruence> cofactor(Congruence product, std::int64_t factor);
Congruence hull(Congruence a, Congruence b);
/// Empty if no integer satisfies both.
std::optional<Congruence> meet(Congruence a, Congruence b);

}  // namespace symwalk::congruences
