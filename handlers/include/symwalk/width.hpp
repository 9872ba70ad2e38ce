#pragma once

#include <iosfwd>
#include <string>

#include "symwalk/analyzer.hpp"

namespace symwalk {

/// Whether an expression can be computed, as written, in signed integers of some width.
struct WidthCheck {
  int bits = 64;
  bool fits = true;
  /// If not: the text of the first subexpression that is not proved to fit, and its range.
  std::string culprit{};
  Interval range{};

  explicit operator bool() const { return fits; }
};

/// `fits in 32 bits`, or `a*b may not fit in 32 bits: its range is [0, 4294967296]`.
SYMWALK_API std::ostream& operator<<(std::ostream& out, const WidthCheck& check);

/// Checks every integer that evaluation meets: symbols, constants, results, and the partial sums
/// and products from left to right. An arm is checked under its branch's condition. `bits` is from
/// 2 to 64.
SYMWALK_API WidthCheck check_width(AnyExpr expr, int bits, const Ranges& ranges = {});
SYMWALK_API WidthCheck check_width(AnyExpr expr, int bits, Analyzer& analyzer);

}  // namespace symwalk
