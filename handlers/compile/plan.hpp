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

/// Expressions, lowered for the very bounds of one batch, and one thread's lanes to run them in.
/// Sizes are constants by now, so a division by one is a multiplication; and most indices turn out
/// to fit in 32 bits. Every arm of a choice runs in every lane.
///
/// The points form a table. The steps that depend on the row alone run over a block of rows, and
/// those that depend on the column alone over a block of columns. Only the others run over each
/// tile where the two meet.
class Plan {
 public:
  /// Points that follow one another: part of a row, or whole rows.
  struct Tile {
    std::size_t rows;
    std::size_t width;

    [[nodiscard]] std::size_t lanes() const { return rows * width; }
  };

  /// `Errc::limit` if the code is too large to give lanes to.
  Plan(std::span<const Expr> roots, std::span<const Input> inputs, std::size_t columns);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() = default;

  /// Sets the lanes of an input. False if a value is outside its bounds, which count even if the
  /// code does not read it: they may be why.
  bool load(std::size_t input, const InputColumn& array, std::size_t first, std::size_t count);
  /// Names memory that the next block will need. It is fetched a little before each pass of this
  /// one, since a block's loads and stores come in bursts that the processor cannot run ahead of.
  void expect(const void* memory, std::size_t bytes);
  /// Each counts from `first` in the input `counter`, and runs its steps.
  void run_rows(std::size_t counter, std::size_t first, std::size_t rows);
  void run_columns(std::size_t counter, std::size_t first, Tile tile);
  /// Runs a tile that starts at row number `row` of the block, and stores it from element `first`
  /// of the results on. Gives the lanes whose results mean nothing.
  const Failures& run_tile(std::size_t row, Tile tile, std::span<const OutputColumn> results,
                           std::size_t first);

 private:
  struct Step {
    Kernel kernel;
    KernelCall call;
  };
  struct Port {
    std::byte* lanes;
    Bounds bounds;
  };
  /// A value for each row, and the same for each point of a tile.
  struct Spread {
    const std::byte* rows;
    std::byte* points;
  };
  struct Output {
    const std::byte* lanes = nullptr;
    /// If given, a value for each row that is still to be added.
    const std::byte* terms = nullptr;
    /// If `lanes` are then the same in each row, one row of them as words.
    Word* pattern = nullptr;
  };
  struct alignas(lane_alignment) Line {
    std::array<std::byte, lane_alignment> bytes;
  };
  class Layout;

  [[nodiscard]] std::byte* allocate(std::size_t lanes);
  [[nodiscard]] std::size_t lane_bytes() const { return static_cast<std::size_t>(bits_ / 8); }
  void run_steps(Loops varies, std::size_t lanes);
  void prefetch();

  std::size_t columns_;
  int bits_ = 64;
  Transfers transfers_{};
  std::vector<std::vector<Line>> storage_;
  std::size_t lines_left_ = 0;
  std::vector<Port> inputs_;
  std::vector<std::span<const std::byte>> expected_;
  std::size_t passes_left_ = 0;
  std::vector<Spread> spreads_;
  std::vector<Output> outputs_;
  /// By what their results vary with.
  std::array<std::vector<Step>, 4> steps_;
  std::array<std::uint8_t, block_lanes> failed_lanes_{};
  Failures failures_{failed_lanes_.data()};
};

}  // namespace symwalk::machine
