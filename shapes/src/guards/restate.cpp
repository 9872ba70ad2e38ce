#include "guards/restate.hpp"

#include <algorithm>
#include <unordered_set>

#include "guards/bisect.hpp"
#include "symwalk/builders.hpp"

namespace symwalk::detail {
namespace {

bool is_symbol(Expr expr) { return expr.kind() == Kind::symbol; }

/// The same plain comparison with the symbol on the left and, for an integer, the bound included.
Expr inclusive_form(Expr plain) {
  const bool mirrored = !is_symbol(plain.operand(0));
  const Expr symbol = plain.operand(mirrored ? 1 : 0);
  const Expr bound = plain.operand(mirrored ? 0 : 1);
  const Kind kind = mirrored ? mirrored_comparison(plain.kind()) : plain.kind();
  if (symbol.type() == Type::integer) {
    if (kind == Kind::lt) return symbol <= bound.value().integer() - 1;
    if (kind == Kind::gt) return symbol >= bound.value().integer() + 1;
  }
  return plain.program().apply(kind, {symbol, bound});
}

std::uint64_t saturating_sum(std::uint64_t a, std::uint64_t b) { return std::max(a, a + b); }

}  // namespace

Weight& Weight::operator+=(const Weight& other) {
  comparisons += other.comparisons;
  cost = {saturating_sum(cost.divisions, other.cost.divisions),
          saturating_sum(cost.others, other.cost.others),
          saturating_sum(cost.arithmetic, other.cost.arithmetic)};
  return *this;
}

Weight weight_of(Expr guard) {
  Weight weight{.cost = cost_of(guard)};
  std::unordered_set<std::uint32_t> seen;
  for (std::vector<Expr> pending{guard}; !pending.empty();) {
    const Expr next = pending.back();
    pending.pop_back();
    if (info(next.kind()).typing != Typing::logical) {
      ++weight.comparisons;
    } else if (seen.insert(next.id()).second) {
      for (const Expr operand : next.operands()) pending.push_back(operand);
    }
  }
  return weight;
}

bool is_plain(Expr guard) {
  if (!is_comparison(guard.kind())) return false;
  const auto [low, high] = std::minmax({guard.operand(0).kind(), guard.operand(1).kind()});
  return low == Kind::constant && high == Kind::symbol;
}

// The guard holds where its domain's conditions and its simplified form do. A condition that the
// simplified form needs in order to be defined is left out, since that form then enforces it.
std::vector<Expr> Restater::restate(Expr guard, const Domain& domain) {
  std::vector<Expr> parts;
  add_simplified(guard, parts);
  if (domain.conditions.empty()) return parts;
  std::unordered_set<std::uint32_t> enforced;
  for (const Expr part : parts) {
    for (const Expr condition : domains_.of(part).conditions) enforced.insert(condition.id());
  }
  for (const Expr condition : domain.conditions) {
    if (enforced.insert(condition.id()).second && !analyzer_.holds(condition)) {
      add_simplified(condition, parts);
    }
  }
  return parts;
}

void Restater::add_simplified(Expr condition, std::vector<Expr>& parts) {
  const Expr simple = analyzer_.simplify(condition);
  std::vector<Expr> split;
  split_conjunction(simple, split);
  for (const Expr part : split) add_solved(part, parts);
}

void Restater::add_solved(Expr part, std::vector<Expr>& parts) {
  if (is_plain(part) && part.kind() != Kind::ne) {
    parts.push_back(inclusive_form(part));
    return;
  }
  std::vector<Expr> symbols = symbols_of(part);
  if (symbols.size() == 1 && symbols[0].type() == Type::integer) {
    const Range within = analyzer_.range(symbols[0]);
    if (const auto bounds = bisect(part, symbols[0], within.integer().interval())) {
      parts.append_range(*bounds);
      return;
    }
  }
  const bool solvable =
      part.kind() == Kind::eq && symbols.size() > 1 && part.operand(0).type() == Type::integer;
  parts.push_back(solvable ? solved_equality(part, std::move(symbols)) : part);
}

// Later symbols are given in terms of earlier ones, as a stride is in terms of sizes.
Expr Restater::solved_equality(Expr equality, std::vector<Expr> symbols) {
  constexpr std::size_t most_tried = 4;
  if (is_symbol(equality.operand(0))) return equality;
  if (is_symbol(equality.operand(1))) return eq(equality.operand(1), equality.operand(0));
  std::ranges::sort(symbols, std::greater(),
                    [&](Expr symbol) { return symbols_.place_of(symbol); });
  symbols.resize(std::min(symbols.size(), most_tried));
  for (const Expr symbol : symbols) {
    if (symbol.type() != Type::integer) continue;

    const std::optional<Expr> solved = analyzer_.solve(equality, symbol);
    if (solved && solved->kind() == Kind::eq && solved->operand(0).is(symbol) &&
        cost_of(*solved).divisions <= cost_of(equality).divisions) {
      return *solved;
    }
  }
  return equality;
}

}  // namespace symwalk::detail
