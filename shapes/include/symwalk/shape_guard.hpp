#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "symwalk/range.hpp"

namespace symwalk {

/// A line of the traced program.
struct Frame {
  std::string file;
  std::uint32_t line = 0;
  std::string function{};
  friend bool operator==(const Frame&, const Frame&) = default;
};

/// Outermost frame first.
using Stack = std::vector<Frame>;

/// `net.cpp:42 in forward`.
SYMWALK_API std::ostream& operator<<(std::ostream& out, const Frame& frame);
/// Innermost frame first: `net.cpp:42 in forward, from model.py:7`.
SYMWALK_API std::string to_text(const Stack& stack);

/// A condition that a trace relied on, and where it did.
struct ShapeGuard {
  Expr expr;
  Stack stack{};
};

/// A condition that was assumed, which the compiled program must test when it runs.
struct RuntimeAssertion {
  Expr expr;
  Stack stack{};
  std::string message{};
};

struct ShapeSymbol {
  std::string name;      ///< In expressions: `s0`.
  std::string source{};  ///< For people: `x.size(0)`. If it is empty, the name is shown.
  Range range{};         ///< As declared; it gives the symbol's type.
  std::optional<Scalar> hint{};
  Stack stack{};  ///< Where it was made.
};

/// The condition that `expr` has `value`: a boolean itself or its negation, and otherwise
/// `Eq(expr, value)`. For NaN it is `Ne(expr, expr)`.
SYMWALK_API Expr has_value(Expr expr, const Scalar& value);

}  // namespace symwalk
