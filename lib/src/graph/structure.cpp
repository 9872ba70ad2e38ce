#include <algorithm>

#include "symwalk/program.hpp"
#include "symwalk/user_op.hpp"

namespace symwalk {
namespace {

/// Constants come first and symbols next, as in `2*x*(y // 3)`.
int rank_of(Kind kind) {
  if (kind == Kind::constant) return -2;
  return kind == Kind::symbol ? -1 : static_cast<int>(kind);
}

}  // namespace

std::strong_ordering compare(Expr a, Expr b) {
  // Equal operands are one node, so only the first pair that differs has to be entered.
  while (!a.is(b)) {
    if (a.kind() != b.kind()) return rank_of(a.kind()) <=> rank_of(b.kind());
    if (a.type() != b.type()) return a.type() <=> b.type();
    if (a.kind() == Kind::constant) return a.value().integer() <=> b.value().integer();
    if (a.kind() == Kind::symbol) return a.name() <=> b.name();
    if (a.kind() == Kind::user && &a.user_op() != &b.user_op()) {
      return a.user_op().name() <=> b.user_op().name();
    }
    const std::uint32_t common = std::min(a.arity(), b.arity());
    std::uint32_t i = 0;
    while (i < common && a.operand(i).is(b.operand(i))) ++i;
    if (i == common) return a.arity() <=> b.arity();
    a = a.operand(i);
    b = b.operand(i);
  }
  return std::strong_ordering::equal;
}

std::vector<Expr> symbols_of(std::span<const Expr> exprs) {
  std::vector<Expr> symbols;
  detail::StackTable<bool, 32> seen;
  detail::SmallVector<Expr, 32> pending(exprs);
  for (const Expr root : exprs) {
    if (!root.valid()) detail::fail_invalid_expr();
    if (&root.program() != &exprs[0].program()) {
      fail(Errc::invalid_argument, "the expressions belong to different Programs");
    }
  }
  while (!pending.empty()) {
    const Expr node = pending.back();
    pending.pop_back();
    if (node.kind() == Kind::constant || seen.get(node.id()) != nullptr) continue;
    if (node.shared() || exprs.size() > 1) seen.push(node.id(), true);
    if (node.kind() == Kind::symbol) symbols.push_back(node);
    for (const Expr operand : node.operands()) pending.push_back(operand);
  }
  std::ranges::sort(symbols, {}, [](Expr symbol) -> const std::string& { return symbol.name(); });
  return symbols;
}

}  // namespace symwalk
