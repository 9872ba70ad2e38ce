#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "symwalk/analyzer.hpp"
#include "symwalk/expr_list.hpp"

namespace symwalk::machine {

/// A parameter of a generated function. It borrows its name.
struct Parameter {
  std::string_view name;
  Type type = Type::integer;
  /// Its place among the symbols, or `absent` if the expressions do not use it.
  std::uint32_t symbol = detail::absent;
};
using Parameters = detail::SmallVector<Parameter, 8>;

/// The parameters that `wanted` names, or else every symbol. `symbols` are in name order, and those
/// in `mapped` need no parameter. One that is not used has the type of `program`'s symbol, if any.
Parameters parameters_of(std::span<const Expr> symbols, std::span<const SymbolName> wanted,
                         Program& program, const Env<std::string>& mapped = {});

/// The place of the symbol with that name among `symbols`, which are in name order, or `absent`.
std::uint32_t find_by_name(std::span<const Expr> symbols, std::string_view name);

/// The expressions as nodes of the Analyzer's Program. There must be at least one.
detail::SmallVector<Expr, 2> roots_of(const ExprList& exprs, Analyzer& analyzer);

/// An Analyzer with a Program of its own that holds the expressions, under `ranges`.
Analyzer analyzer_for(const ExprList& exprs, const Ranges& ranges);

}  // namespace symwalk::machine
