#include "signature.hpp"

#include <algorithm>

namespace symwalk::machine {

std::uint32_t find_by_name(std::span<const Expr> symbols, std::string_view name) {
  const auto found = std::ranges::lower_bound(
      symbols, name, {}, [](Expr symbol) { return std::string_view(symbol.name()); });
  if (found == symbols.end() || found->name() != name) return detail::absent;
  return static_cast<std::uint32_t>(found - symbols.begin());
}

Parameters parameters_of(std::span<const Expr> symbols, std::span<const SymbolName> wanted,
                         Program& program, const Env<std::string>& mapped) {
  Parameters parameters;
  Env<bool> listed;
  for (const SymbolName& name : wanted) {
    const std::string& text = name.text();
    if (listed.find(text) != nullptr)
      fail(Errc::name_clash, "parameter ", text, " is listed twice");
    if (mapped.find(text) != nullptr) {
      fail(Errc::name_clash, text, " is both a parameter and mapped to text of the caller's");
    }
    listed.set(name, true);
    const Expr symbol = program.find_symbol(text);
    parameters.push_back(
        {text, symbol.valid() ? symbol.type() : Type::integer, find_by_name(symbols, text)});
  }
  for (std::uint32_t i = 0; i < symbols.size(); ++i) {
    const std::string& name = symbols[i].name();
    const std::uint32_t hash = symbols[i].name_hash();
    if (mapped.find(name, hash) != nullptr) continue;
    if (wanted.empty()) {
      parameters.push_back({name, symbols[i].type(), i});
    } else if (listed.find(name, hash) == nullptr) {
      fail(Errc::unbound_symbol, "the symbol ", name, " is used but is not among the parameters");
    }
  }
  return parameters;
}

detail::SmallVector<Expr, 2> roots_of(const ExprList& exprs, Analyzer& analyzer) {
  detail::SmallVector<Expr, 2> roots;
  for (const AnyExpr& expr : exprs) roots.push_back(analyzer.lower(expr));
  if (roots.empty()) fail(Errc::invalid_argument, "the list of expressions is empty");
  return roots;
}

Analyzer analyzer_for(const ExprList& exprs, const Ranges& ranges) {
  Analyzer analyzer;
  // A Program's symbols keep their types, while plain GiNaC symbols take those of their ranges.
  for (const AnyExpr& expr : exprs) {
    if (!expr.is_ginac()) {
      analyzer.lower(expr);
    } else if (ranges.size() != 0) {
      static_cast<void>(expr.lowered(analyzer.program(), plain_symbol_types(ranges)));
    }
  }
  analyzer.bound(ranges);
  return analyzer;
}

}  // namespace symwalk::machine
