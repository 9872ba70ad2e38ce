#include "range/congruence.hpp"

#include <bit>
#include <utility>

namespace symwalk::congruences {
namespace {

bool fits(Wide value) { return value == static_cast<std::int64_t>(value); }

Wide wide_mod(Wide a, Wide modulus) {
  if (fits(a) && fits(modulus)) {
    return machine::mod(static_cast<std::int64_t>(a), static_cast<std::int64_t>(modulus));
  }
  const Wide rest = a % modulus;
  return rest < 0 ? rest + modulus : rest;
}

Wide wide_gcd(Wide a, Wide b) {
  a = a < 0 ? -a : a;
  b = b < 0 ? -b : b;
  if (fits(a | b)) {
    auto x = static_cast<std::uint64_t>(a);
    auto y = static_cast<std::uint64_t>(b);
    // Strides and tiles are mostly powers of two.
    if (std::has_single_bit(y)) return std::uint64_t{1} << std::countr_zero(x | y);
    while (y > 1) x = std::exchange(y, x % y);
    return y == 1 ? 1 : x;
  }
  while (b != 0) {
    if (a == 1 || b == 1) return 1;
    a = std::exchange(b, wide_mod(a, b));
  }
  return a;
}

}  // namespace

Congruence make(Wide modulus, Wide residue) {
  if (modulus < 0) modulus = -modulus;
  if (modulus == 1 || !fits(modulus) || (modulus == 0 && !fits(residue))) return {};
  return {static_cast<std::int64_t>(modulus),
          static_cast<std::int64_t>(modulus == 0 ? residue : wide_mod(residue, modulus))};
}

std::int64_t gcd(std::int64_t a, std::int64_t b) {
  const Wide common = wide_gcd(a, b);
  // Only 2**63 does not fit, and its half is still a common divisor.
  return static_cast<std::int64_t>(fits(common) ? common : common / 2);
}

std::int64_t inverse(std::int64_t a, std::int64_t modulus) {
  // Each of the two remainders is `a` times its multiplier, modulo `modulus`.
  std::int64_t rest = machine::mod(a, modulus);
  std::int64_t next = modulus;
  Wide multiplier = 1;
  Wide next_multiplier = 0;
  while (next != 0) {
    const std::int64_t times = rest / next;
    rest = std::exchange(next, rest - times * next);
    multiplier = std::exchange(next_multiplier, multiplier - times * next_multiplier);
  }
  return static_cast<std::int64_t>(wide_mod(multiplier, modulus));
}

Congruence sum(Congruence a, Congruence b) {
  if (a.modulus == 1 || b.modulus == 1) return {};
  return make(wide_gcd(a.modulus, b.modulus), Wide{a.residue} + b.residue);
}

// (m*i + r)*(n*j + s) = m*n*i*j + m*s*i + n*r*j + r*s.
Congruence product(Congruence a, Congruence b) {
  if (a.modulus == 1 && b.modulus == 1) return {};
  if (b.modulus == 0) std::swap(a, b);
  if (a.modulus == 0 && b.modulus == 1 && a.residue > 0) return {a.residue, 0};
  const Wide modulus = wide_gcd(wide_gcd(Wide{a.modulus} * b.modulus, Wide{a.modulus} * b.residue),
                                Wide{b.modulus} * a.residue);
  return make(modulus, Wide{a.residue} * b.residue);
}

Congruence quotient(Congruence a, std::int64_t divisor) {
  if (divisor == -1) return make(a.modulus, -Wide{a.residue});
  if (a.modulus % divisor != 0) return {};
  return make(a.modulus / divisor, machine::floordiv(a.residue, divisor));
}

Congruence remainder(Congruence a, Congruence b) {
  if (a.modulus == 1 || b.modulus == 1) return {};
  return make(wide_gcd(a.modulus, wide_gcd(b.modulus, b.residue)), a.residue);
}

std::optional<Congruence> cofactor(Congruence product, std::int64_t factor) {
  const Wide common = wide_gcd(factor, product.modulus);
  if (common == 0) return product.residue == 0 ? std::optional(Congruence{}) : std::nullopt;
  if (product.residue % common != 0) return std::nullopt;
  if (product.modulus == 0) return make(0, Wide{product.residue} / factor);
  const auto modulus = static_cast<std::int64_t>(product.modulus / common);
  return make(modulus, product.residue / common *
                           inverse(static_cast<std::int64_t>(factor / common), modulus));
}

Congruence hull(Congruence a, Congruence b) {
  if (a.modulus == 1 || b.modulus == 1) return {};
  return make(wide_gcd(wide_gcd(a.modulus, b.modulus), Wide{a.residue} - b.residue), a.residue);
}

std::optional<Congruence> meet(Congruence a, Congruence b) {
  if (a.modulus == 1 || b.modulus == 1) return a.modulus == 1 ? b : a;
  if (b.modulus == 0) std::swap(a, b);
  if (a.modulus == 0) return b.contains(a.residue) ? std::optional(a) : std::nullopt;
  // a.residue + a.modulus*k must satisfy b.
  const std::optional<Congruence> k =
      cofactor(make(b.modulus, Wide{b.residue} - a.residue), a.modulus);
  if (!k) return std::nullopt;
  const Wide modulus = Wide{a.modulus} * k->modulus;
  return fits(modulus) ? make(modulus, a.residue + Wide{a.modulus} * k->residue) : a;
}

}  // namespace symwalk::congruences
