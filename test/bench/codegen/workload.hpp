#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "symwalk/compile.hpp"

namespace bench {

/// A recorded index expression, with inputs that satisfy its ranges and facts.
struct Workload {
  std::string id;
  std::string text;
  std::string inductor_text;  ///< The C++ that PyTorch printed for it.
  symwalk::Program program;
  symwalk::Expr expr;
  symwalk::Analyzer analyzer{program};
  std::vector<std::string> symbols;  ///< In name order.

  /// Arguments for single calls: `call_points` rows of one word for each symbol.
  std::vector<symwalk::Word> calls;
  /// A nest of about a million points, and its sizes. Empty if the facts allow none.
  std::vector<symwalk::Loop> loops;
  std::vector<bool> has_fixed_extent;
  symwalk::Point sizes;
  /// Whether some division depends on a loop variable.
  bool divides_in_loop = false;
};

inline constexpr std::size_t call_points = 64;

struct Workloads {
  std::vector<std::shared_ptr<Workload>> calls;
  std::vector<std::shared_ptr<Workload>> nests;
};

/// Draws `count` of each kind by seed, from the integer expressions with a division in a file of
/// `c` queries.
Workloads draw_workloads(const std::string& path, std::uint64_t seed, std::size_t count);

}  // namespace bench
