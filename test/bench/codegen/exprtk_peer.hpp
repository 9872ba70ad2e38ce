#pragma once

#include <cstddef>
#include <span>
#include <string>

/// ExprTk takes a minute to compile, so its file depends on nothing that changes.
namespace bench {

struct ExprTkRun {
  double nanoseconds;
  double sum;
};

/// Evaluates `text` at each row of `calls`, `repeats` times over.
ExprTkRun run_exprtk(const std::string& text, std::span<const std::string> symbols,
                     std::span<const double> calls, int repeats);

}  // namespace bench
