#pragma once

#include <span>

#include "builder.hpp"
#include "symwalk/analyzer.hpp"

namespace symwalk::machine {

/// A symbol as the code receives it. Its place in the list is its input number.
struct Input {
  /// Invalid if the expressions do not use it.
  Expr symbol;
  Bounds bounds{};
  Loops varies = 0;
  /// If given, the symbol is this constant.
  const Scalar* value = nullptr;
  /// Whether its range lies wholly outside the words.
  bool too_wide = false;
  /// If not 0, it is the variable of a loop from 0 to `bounds.hi` that steps whenever input number
  /// `counter` has grown by this much.
  Word period = 0;
  std::uint32_t counter = 0;

  static Input of(Expr symbol, const Range& range);
  /// Takes what the facts say of an integer symbol's range.
  void tighten(Analyzer& analyzer);
};

/// Branches nested in one another, apart from chains of `else`. Compilers refuse about 256.
inline constexpr std::uint32_t most_nested_branches = 200;

/// Lowers expressions of one Program, which is only read, into empty `code`. `inputs` lists every
/// symbol. With an Analyzer on that Program, the code relies on its facts.
///
/// Where the code cannot defer, an expression that has a value in words at no point is an error.
void lower(std::span<const Expr> roots, std::span<const Input> inputs, const Target& target,
           Analyzer* analyzer, Code& code);

}  // namespace symwalk::machine
