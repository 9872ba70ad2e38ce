#pragma once

#include <vector>

#include "guards/conditions.hpp"
#include "symwalk/guard_set.hpp"

namespace symwalk {

/// Nothing is added to the Program once the set is made, so that threads may share it.
struct [[gnu::visibility("hidden")]] GuardSet::State {
  Program program;
  detail::SymbolTable symbols;
  std::vector<Expr> facts;
  std::vector<ShapeGuard> given;
  std::vector<Fate> fates;
  std::vector<Guard> guards;
  bool contradictory = false;

  /// One thing that a checker tests.
  struct Test {
    Expr condition;
    bool declared;      ///< Whether it is part of a declared range.
    std::size_t place;  ///< Of that symbol, or of the guard.
  };
  /// The declared ranges and then the guards, built in `scratch`.
  std::vector<Test> tests_in(Program& scratch) const;
  /// All those tests as one condition.
  Expr conjunction_in(Program& scratch) const;
  [[nodiscard]] std::vector<SymbolName> parameters() const;
};

}  // namespace symwalk
