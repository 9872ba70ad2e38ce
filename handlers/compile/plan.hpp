#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "../machine/lower.hpp"
#include "kernels.hpp"
#include "symwalk/compile.hpp"

namespace symwalk::machine {

/// A batch runs in blocks of at most this many points, so that its values stay in the first cache.
inline constexpr std::size_t block_lanes = 1024;

/// How a value in a batch varies.
inline constexpr Loops with_lane = 1;
inline constexpr Loops with_block = 2;
inline constexpr Loops with_both = with_lane | with_block;

/// Expressions, lowered for the very bounds of one batch, and one thread's lanes to run them in.
/// Sizes are constants by now, so a division by one is a multiplication; and most indices turn out
/// to fit in 32 bits.
///
/// Every arm of a choice runs in every lane. What is the same in each block is computed once, and
/// what is the same in each lane, for one group.
class Plan {
 public:
  /// `Errc::limit` if the code is too large to give lanes to.
  Plan(std::span<const Expr> roots, std::span<const Input> inputs);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() = default;

  [[nodiscard]] bool reads(std::size_t input) const { return inputs_[input].lanes != nullptr; }
  /// Sets the lanes of an input. False if a value is outside its bounds, which count even if the
  /// code does not read it: they may be why.
  bool load(std::size_t input, const InputColumn& column, std::size_t first, std::size_t count);
  /// Sets what `place` adds to, for an input that varies with the lane.
  void set_pattern(std::size_t input, std::span<const Word> pattern);
  /// Sets an input that varies with the block to its pattern, if any, plus `base`.
  void place(std::size_t input, Word base);

  /// Runs once the inputs that vary with the lane alone are set.
  void prepare();
  void run(std::size_t count);
  /// Copies `count` lanes, from number `lane` on, to a column from row `first` on.
  void store(std::size_t output, std::size_t lane, std::size_t count, const OutputColumn& column,
             std::size_t first) const;
  /// The lanes whose outputs mean nothing, if there are any.
  [[nodiscard]] const Failures& failures() const { return failures_; }

 private:
  struct Step {
    Kernel kernel;
    KernelCall call;
  };
  struct Port {
    std::byte* lanes = nullptr;
    Loops varies = 0;
    Bounds bounds{};
    std::byte* pattern = nullptr;
    std::byte* base = nullptr;
  };
  struct alignas(lane_alignment) Line {
    std::array<std::byte, lane_alignment> bytes;
  };

  void lay_out(const Code& code);
  void add_step(const Code& code, Id id, std::span<std::byte* const> places, void* result);
  [[nodiscard]] std::byte* allocate(std::size_t lanes);
  void fill(std::byte* lanes, std::size_t count, Word value) const;

  int bits_ = 64;
  Transfers transfers_{};
  Kernel add_ = nullptr;
  std::vector<std::vector<Line>> storage_;
  std::size_t lines_left_ = 0;
  std::vector<Port> inputs_;
  std::vector<const std::byte*> outputs_;
  /// By how their results vary.
  std::array<std::vector<Step>, 4> steps_;
  std::array<std::uint8_t, block_lanes> failed_lanes_{};
  Failures failures_{failed_lanes_.data()};
};

}  // namespace symwalk::machine
