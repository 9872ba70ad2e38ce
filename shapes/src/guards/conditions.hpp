#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "symwalk/shape_guard.hpp"

namespace symwalk::detail {

/// The comparisons that confine `symbol` to `range`, given that it lies in `given`.
std::vector<Expr> range_conditions(Expr symbol, const Range& range, const Range& given);

/// Appends conditions that all hold exactly where `condition` does. None is a conjunction or True.
void split_conjunction(Expr condition, std::vector<Expr>& parts);

/// `try_evaluate`, but empty also where an integer outgrows its limit.
std::optional<Scalar> value_within_limits(Expr expr, const Point& at);

/// The symbols of a trace or a guard set, by place and by name.
class SymbolTable {
 public:
  /// A name that is taken is an error.
  void add(ShapeSymbol symbol);
  [[nodiscard]] std::span<const ShapeSymbol> all() const { return symbols_; }
  /// A symbol that is not in the table is an error.
  [[nodiscard]] std::size_t place_of(Expr symbol) const;
  const ShapeSymbol& operator[](Expr symbol) const { return symbols_[place_of(symbol)]; }

  /// The same expression in `program`. Each of its symbols must be in the table, with its type.
  [[nodiscard]] Expr import(Program& program, Expr expr) const;
  /// Adds every symbol to `program`, and gives them in order.
  std::vector<Expr> declare_in(Program& program) const;
  /// The text of `expr`, cut after about `most` bytes, with sources in place of names.
  [[nodiscard]] std::string describe(Expr expr, std::size_t most = 400) const;

 private:
  std::vector<ShapeSymbol> symbols_;
  Env<std::size_t> places_;
};

inline const std::string& shown_name(const ShapeSymbol& symbol) {
  return symbol.source.empty() ? symbol.name : symbol.source;
}

}  // namespace symwalk::detail
