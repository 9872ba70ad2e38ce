#pragma once

#include <string>

#include "symwalk/analyzer.hpp"

namespace symwalk {

/// A whole SMT-LIB 2 script that ends with `(check-sat)`. It asks for a point that refutes a claim,
/// so `unsat` proves the claim. The symbol `n` is `|$n|` in it.
struct SmtScript {
  std::string text;
  /// Whether `sat` refutes the claim. It does not if an op that SMT-LIB has no theory for was
  /// written as an unknown function.
  bool exact = true;
};

/// Claims that `goal` is true wherever it is defined. Both functions take only the ranges and facts
/// from `context`, and none of its reasoning.
SYMWALK_API SmtScript smt_proof(AnyExpr goal, Analyzer& context);
/// Claims that `after` is defined and equal to `before` wherever `before` is defined.
SYMWALK_API SmtScript smt_rewrite(AnyExpr before, AnyExpr after, Analyzer& context);

}  // namespace symwalk
