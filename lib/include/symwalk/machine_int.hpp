#pragma once

#include <cstdint>

/// Rounded division on machine words. The divisor must not be 0, and the quotient must fit: of
/// all pairs, only INT64_MIN and -1 give one that does not.
namespace symwalk::machine {

constexpr std::int64_t floordiv(std::int64_t a, std::int64_t b) {
  const std::int64_t rest = a % b;
  return a / b - static_cast<std::int64_t>(rest != 0 && (rest ^ b) < 0);
}

constexpr std::int64_t ceildiv(std::int64_t a, std::int64_t b) {
  const std::int64_t rest = a % b;
  return a / b + static_cast<std::int64_t>(rest != 0 && (rest ^ b) >= 0);
}

constexpr std::int64_t mod(std::int64_t a, std::int64_t b) {
  const std::int64_t rest = a % b;
  return rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
}

}  // namespace symwalk::machine
