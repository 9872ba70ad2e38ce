#pragma once

#include <cstddef>
#include <cstdint>

/// Past these limits an operation fails quickly with `Errc::limit`.
namespace symwalk::limits {

/// Operations nested in one another. The operands of one flat sum, Max, And or Piecewise are not.
inline constexpr std::uint32_t nesting = 1000;
/// Bits of an integer literal, or of a value that evaluation computes.
inline constexpr std::uint64_t integer_bits = 1U << 20U;
/// Bytes of one printed expression. Text repeats shared subexpressions, so it can be exponential.
inline constexpr std::size_t text_bytes = std::size_t{1} << 26U;
/// Dimensions of IsNonOverlappingAndDenseIndicator.
inline constexpr std::uint32_t rank = 64;

}  // namespace symwalk::limits
