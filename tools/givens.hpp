#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "symwalk/analyzer.hpp"

namespace symwalk::cli {

/// The ranges and facts of one question, parsed but not yet taken in.
struct Givens {
  std::vector<std::pair<Expr, Range>> ranges;
  std::vector<Expr> facts;

  /// Adds inclusive bounds; an empty one, or an infinity on its own side, is no bound.
  void bound(Expr symbol, const std::optional<Scalar>& lo, const std::optional<Scalar>& hi);
  void assume(Expr fact);
  /// Adds them to the Analyzer's current scope.
  void load(Analyzer& analyzer) const;
};

/// Runs `read`, and starts the message of any Error with the parts of `place`.
template <class Read, class... Place>
auto reading(const Read& read, const Place&... place) {
  try {
    return read();
  } catch (const Error& error) {
    fail(error.code(), place..., ": ", error.what());
  }
}

inline std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\uFEFF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

/// The range of `expr`; an error if it has no value at any point.
Range require_values(Expr expr, Range range);
/// `expr`; an error if it is not a condition.
Expr require_condition(Expr expr);

}  // namespace symwalk::cli
