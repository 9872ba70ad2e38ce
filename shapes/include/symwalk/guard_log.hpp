#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "symwalk/guard_set.hpp"

namespace symwalk {

/// The guards of a file, minimised frame by frame.
struct GuardLog {
  struct Line {
    std::size_t number = 0;  ///< From 1.
    std::string text;
  };

  /// One compilation of one function. A file of plain guards is one, with no label.
  struct Compilation {
    std::string label;  ///< PyTorch's compile id, such as `0/1`.
    GuardSet guards;
    std::vector<Line> lines;  ///< For each of `guards.given()`: the guard as it was written.
  };

  std::vector<Compilation> compilations;
  std::vector<Line> other_lines;  ///< Those about other things. Blank ones are not listed.
};

/// Reads one guard a line, or the output of PyTorch's `TORCH_LOGS=guards` or `TORCH_LOGS=dynamic`.
/// `ranges` narrows symbols, by name or by source, and gives their types. A fact is assumed in each
/// compilation that has its symbols. A shape guard that cannot be read is an error that gives its
/// line number.
SYMWALK_API GuardLog read_guard_log(std::string_view text, const Ranges& ranges = {},
                                    std::span<const Expr> facts = {});

}  // namespace symwalk
