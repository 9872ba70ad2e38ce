#pragma once

#include <optional>
#include <string_view>

#include "batch/query.hpp"
#include "batch/stopwatch.hpp"

/// Each contender makes its own form of a query off the clock, then answers it once on the clock.
/// Taking in the ranges and facts is on the clock.
namespace bench {

struct Task {
  std::string_view op;  ///< range, prove, simplify, c or eval.
  const symwalk::cli::Query& query;
  symwalk::Expr expr;
  symwalk::Analyzer& analyzer;  ///< On the query's Program, knowing nothing.
};

/// Nanoseconds; empty if the contender cannot express the query.
using Time = std::optional<double>;

Time time_program(const Task& task);
Time time_ex(const Task& task);
Time time_subs(const Task& task);
Time time_halide(const Task& task);

double time_of(const auto& action) {
  const symwalk::cli::Stopwatch watch;
  action();
  return static_cast<double>(watch.elapsed().count());
}

}  // namespace bench
