#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "guards/conditions.hpp"
#include "guards/domain.hpp"
#include "symwalk/analyzer.hpp"

namespace symwalk::detail {

/// What minimising lowers, most important first.
struct Weight {
  std::uint64_t comparisons = 0;
  Cost cost;

  Weight& operator+=(const Weight& other);
  friend auto operator<=>(const Weight&, const Weight&) = default;
};

Weight weight_of(Expr guard);
/// Whether the guard compares a symbol with a constant.
bool is_plain(Expr guard);

/// Says one guard in other words, under whatever the Analyzer has been told.
class Restater {
 public:
  Restater(Analyzer& analyzer, Domains& domains, const SymbolTable& symbols)
      : analyzer_(analyzer), domains_(domains), symbols_(symbols) {}

  /// Guards that all accept exactly what `guard` does. Its domain must be complete.
  std::vector<Expr> restate(Expr guard, const Domain& domain);

 private:
  void add_simplified(Expr condition, std::vector<Expr>& parts);
  void add_solved(Expr part, std::vector<Expr>& parts);
  Expr solved_equality(Expr equality, std::vector<Expr> symbols);

  Analyzer& analyzer_;
  Domains& domains_;
  const SymbolTable& symbols_;
};

}  // namespace symwalk::detail
