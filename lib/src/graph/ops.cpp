#include "symwalk/ops.hpp"

#include <algorithm>

#include "graph/typing.hpp"
#include "symwalk/env.hpp"
#include "symwalk/site.hpp"
#include "symwalk/user_op.hpp"
#include "text/words.hpp"

namespace symwalk {

Error::Error(Errc code, const std::string& message) : std::runtime_error(message), code_(code) {}

const OpInfo* find_op(std::string_view name) {
  const auto ops = std::span(op_table).first(op_count);
  const auto found = std::ranges::find(ops, name, &OpInfo::name);
  return found == ops.end() ? nullptr : &*found;
}

const OpInfo* find_spelling(std::string_view spelling) {
  static const auto table = [] {
    detail::StackTable<std::pair<std::string_view, const OpInfo*>> spellings;
    for_each_spelling([&](std::string_view word, const OpInfo& op) {
      spellings.push(detail::hash_text(word), std::pair(word, &op));
    });
    return spellings;
  }();
  const std::uint32_t at = table.find(detail::hash_text(spelling),
                                      [&](const auto& entry) { return entry.first == spelling; });
  return at == detail::absent ? nullptr : table[at].second;
}

void require_count(Kind kind, std::size_t count) {
  if (accepts_count(kind, count)) return;
  const OpInfo& op = info(kind);
  if (kind >= Kind::constant) fail(Errc::invalid_argument, op.name, " is not an op of the table");
  if (op.arity == Arity::folded) {
    fail(Errc::arity, op.spelling(), " takes two or more operands, not ", count);
  }
  if (kind == Kind::piecewise) fail(Errc::arity, "Piecewise takes (value, condition) pairs");
  if (op.arity == Arity::pairs && count % 2 == 0) {
    fail(Errc::limit, op.spelling(), " takes at most ", limits::rank, " dimensions");
  }
  if (op.arity == Arity::pairs) {
    fail(Errc::arity, op.spelling(), " takes as many strides as sizes, not ", count, " operands");
  }
  fail(Errc::arity, op.spelling(), " takes ", static_cast<int>(op.arity),
       op.arity == Arity::one ? " operand" : " operands", ", not ", count);
}

void fail_too_deep() {
  fail(Errc::limit, "the expression is nested more than ", limits::nesting,
       " levels deep; a flat sum, Max, And or Piecewise may have any number of operands");
}

const OpInfo& Site::op() const { return kind == Kind::user ? node.user_op().info() : info(kind); }

void fail_unsupported(const Site& site) {
  fail(Errc::unsupported, "the handler has no case for ", site.op().name,
       site.node.valid() ? ", needed by " + excerpt(site.node) : "",
       "; give it one, or a catch-all named otherwise");
}

void fail_unbound(std::string_view name) {
  fail(Errc::unbound_symbol, "the symbol ", symbol_text(name), " has no value; give it one");
}

SymbolName::SymbolName(Expr symbol) {
  if (!symbol.valid()) detail::fail_invalid_expr();
  if (symbol.kind() != Kind::symbol) {
    fail(Errc::invalid_argument, excerpt(symbol), " is not a symbol");
  }
  text_ = symbol.name();
}

}  // namespace symwalk
