#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "../machine/code.hpp"

/// Loops that apply one machine op to a block of lanes, each of 32 or of 64 bits.
namespace symwalk::machine {

/// Lanes come in groups of this many, which is whole vectors on every target. A constant is kept
/// as one group.
inline constexpr std::size_t group_lanes = 32;
inline constexpr std::size_t lane_alignment = 64;

/// The lanes that only the reference evaluator can answer.
struct Failures {
  std::uint8_t* lanes = nullptr;
  bool any = false;
};

struct KernelCall {
  void* result = nullptr;
  /// An op that can fail has one operand more, the last: it counts only in lanes where that is
  /// true.
  std::array<const void*, 4> operands{};
  /// The lanes from one group of an operand to the next: `group_lanes`, or 0.
  std::array<std::uint8_t, 4> strides{};
  std::uint8_t arity = 0;
  Word immediate = 0;
  Failures* failures = nullptr;
};

/// `lanes` is a multiple of `group_lanes`.
using Kernel = void (*)(const KernelCall& call, std::size_t lanes);

/// Fills lanes, and moves them from and to a caller's arrays. Lanes hold `rows` runs of `width`,
/// and may be written up to `lane_alignment` bytes past those.
struct Transfers {
  /// Each run counts up from `first`.
  void (*count)(Word first, std::size_t rows, std::size_t width, void* lanes);
  /// Each run repeats one of `values`.
  void (*spread)(const void* values, std::size_t rows, std::size_t width, void* lanes);
  /// False if a word is outside the bounds, which span a power of two.
  bool (*load)(const Word* from, std::size_t count, Bounds bounds, void* lanes);
  void (*store)(const void* lanes, std::size_t count, Word* to);
  /// Adds one of `terms` to each run on the way, and fetches the memory `ahead` words further on.
  void (*store_sums)(const void* lanes, const void* terms, std::size_t rows, std::size_t width,
                     Word* to, std::size_t ahead);
  /// The same where all runs are alike, and already in words.
  void (*store_pattern)(const Word* pattern, const void* terms, std::size_t rows, std::size_t width,
                        Word* to);
  void (*store_booleans)(const void* lanes, std::size_t count, bool* to);
};

/// Lane by lane, by the op's meaning.
Kernel scalar_kernel(Op op, int bits);

/// For the best instruction set of this machine. Null if vectors do not help that op. Kernels for
/// shifts and `mulshift` need all operands but the first to be the same in every lane.
Kernel vector_kernel(Op op, int bits);
Transfers transfers(int bits);

}  // namespace symwalk::machine
