#pragma once

#include <string>
#include <vector>

#include "commands.hpp"
#include "givens.hpp"

namespace symwalk::cli {

/// The options that say what is known of the symbols.
class GivenOptions {
 public:
  /// `--at`, `--float` and `--bool`.
  void declare_values(Options& options);
  /// Those, `--range` and `--fact`.
  void declare(Options& options);

  /// Declares the symbols' types in `program`, so it comes before any other parsing. A value is
  /// among the results as a range of one point.
  Givens read(Program& program);
  /// What `--at` gave, once `read` has run.
  [[nodiscard]] const Point& values() const { return values_; }

 private:
  std::vector<std::string> at_;
  std::vector<std::string> ranges_;
  std::vector<std::string> facts_;
  std::vector<std::string> floats_;
  std::vector<std::string> bools_;
  Point values_;
};

/// Parses an argument, or standard input if that is `-`.
Expr parse_argument(Program& program, const std::string& text);

/// A command that asks an Analyzer about one expression.
class Question : public Command {
 public:
  void declare(Options& options) final;
  Exit run(std::ostream& out) final;

 private:
  virtual void declare_own(Options& options) = 0;
  virtual Exit answer(Analyzer& analyzer, Expr expr, std::ostream& out) = 0;

  std::string text_;
  GivenOptions givens_;
  std::int64_t steps_ = Analyzer::Options().steps;
};

}  // namespace symwalk::cli
