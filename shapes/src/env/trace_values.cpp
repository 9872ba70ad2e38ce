// How a trace makes its symbols and builds expressions of them.

#include <algorithm>

#include "env/trace.hpp"
#include "symwalk/builders.hpp"
#include "symwalk/evaluate.hpp"
#include "symwalk/primitives.hpp"

namespace symwalk::detail {
namespace {

template <class Value>
bool is_constant(Expr expr, Value value) {
  return expr.kind() == Kind::constant && expr.value() == Scalar(value);
}

/// The operand that is the result of an op on two integers or booleans, if one plainly is.
Expr plain_result(Kind kind, Expr a, Expr b) {
  if (a.type() != b.type() || a.type() == Type::real) return {};
  const auto other_than = [&]<class Value>(Value neutral,
                                           std::optional<std::type_identity_t<Value>> absorbing) {
    if (is_constant(a, neutral) || (absorbing && is_constant(b, *absorbing))) return b;
    if (is_constant(b, neutral) || (absorbing && is_constant(a, *absorbing))) return a;
    return Expr();
  };
  if (kind == Kind::add) return other_than(0, std::nullopt);
  if (kind == Kind::mul) return other_than(1, 0);
  if (kind == Kind::and_) return other_than(true, false);
  if (kind == Kind::or_) return other_than(false, true);
  const bool quotient = kind == Kind::floordiv || kind == Kind::ceildiv ||
                        kind == Kind::clean_div || kind == Kind::trunc_div;
  return quotient && is_constant(b, 1) ? a : Expr();
}

}  // namespace

Traced Trace::add_symbol(std::string_view letter, std::string source, const Range& range,
                         const std::optional<Scalar>& hint, Location where) {
  if (range.empty()) fail(Errc::contradiction, "the range of ", source, " is empty");
  if (hint && !range.contains(*hint)) {
    fail(Errc::invalid_argument, "the hint ", *hint, " of ", source, " is outside its range ",
         range, "; give a range that holds it");
  }
  Stack stack = stack_at(where);
  if (hint && !source.empty() && !input_sources_.insert(source).second) {
    fail(Errc::name_clash, source, " already has a symbol; use that one, or another source name");
  }
  const std::string name =
      std::string(letter) + std::to_string(symbol_counts_[std::string(letter)]++);
  const Expr symbol = program_.symbol(name, range.type());
  analyzer_.bound(symbol, range);
  domains_.declare(symbol, range);
  if (hint) hints_.set(name, *hint);
  symbols_.add({name, std::move(source), range, hint, std::move(stack)});
  return {symbol, hint};
}

// The Analyzer is not told of the equality: it could then bring the alias into results.
void Trace::require_alias(Expr input, Expr value, Location where) {
  premises_.push_back({{eq(input, value), stack_at(where)}, Premise::Cause::input});
}

SymNode Trace::add_integer(std::string source, std::int64_t hint, const Range& range,
                           Location where) {
  if (range.type() != Type::integer) {
    fail(Errc::type, "the integer ", source, " cannot have the ", range.type(), " range ", range);
  }
  const bool special = options_.specialize_zero_one && hint >= 0 && range.contains(hint);
  const Range declared = special && hint > 1 ? meet(range, Range::at_least(2)) : range;
  const Expr input = add_symbol("s", std::move(source), declared, hint, where).expr;
  Expr value = input;
  if (special && hint <= 1) {
    value = program_.constant(hint);
  } else if (options_.duck_sizing) {
    value = ducks_.emplace(hint, input).first->second;
    analyzer_.bound(value, declared);
  }
  if (!value.is(input)) require_alias(input, value, where);
  return node_of({value, hint});
}

SymNode Trace::node_of(Traced value) {
  if (value.expr.kind() == Kind::constant) return SymNode(value.expr.value());
  return SymNode(BodyPtr(new SymBody{.trace = shared_from_this(), .value = std::move(value)}));
}

Traced Trace::traced(const SymNode& node) {
  if (node.is_constant()) return {program_.constant(node.constant()), node.constant()};
  const SymBody& body = *node.body().get();
  if (body.nested) fail(Errc::unsupported, "the nested int ", node, " has no value and no guards");
  if (body.trace.get() != this) {
    fail(Errc::invalid_argument, body.trace->symbols().describe(body.value.expr),
         " belongs to another ShapeEnv; make all the symbols of one trace in one ShapeEnv");
  }
  return body.value;
}

Traced Trace::with_hint(Expr expr, Location where) {
  if (!is_backed(expr)) return {expr, std::nullopt};
  std::optional<Scalar> hint = try_evaluate(expr, hints_);
  if (!hint) fail_undefined(expr, where);
  return {expr, std::move(hint)};
}

Expr Trace::import(AnyExpr expr) {
  Program scratch;
  const Expr lowered = expr.lowered(scratch, [this](std::string_view name) {
    const Expr symbol = program_.find_symbol(name);
    return symbol.valid() ? std::optional(symbol.type()) : std::nullopt;
  });
  return symbols_.import(program_, lowered);
}

Expr Trace::built(Kind kind, std::span<const Expr> operands) {
  if (kind == Kind::where && operands.size() == 3 && operands[1].type() == operands[2].type()) {
    if (is_constant(operands[0], true)) return operands[1];
    if (is_constant(operands[0], false)) return operands[2];
  }
  if (kind == Kind::not_ && operands.size() == 1 && operands[0].type() == Type::boolean) {
    return has_value(operands[0], false);
  }
  if (operands.size() != 2) return program_.apply(kind, operands);
  const Expr plain = plain_result(kind, operands[0], operands[1]);
  return plain.valid() ? plain : build(kind, operands);
}

SymNode Trace::apply(Kind kind, std::span<const SymNode> operands, Location where) {
  SmallVector<Expr, 3> exprs;
  SmallVector<Scalar, 3> hints;
  std::uint32_t deepest = 0;
  for (const SymNode& operand : operands) {
    Traced value = traced(operand);
    exprs.push_back(value.expr);
    if (value.hint) hints.push_back(std::move(*value.hint));
    deepest = std::max(deepest, value.expr.depth());
  }
  Traced result{built(kind, exprs), std::nullopt};
  if (hints.size() == exprs.size()) {
    result.hint = fold_constants(kind, hints.from(0));
    if (!result.hint) fail_undefined(result.expr, where);
  } else if (std::ranges::any_of(exprs, [&](Expr expr) { return expr.is(result.expr); })) {
    result = with_hint(result.expr, where);
  }
  // A sum that grows term by term must not be looked through again each time.
  // An integer that meets a float is converted first, which may overflow.
  const auto settled = [&](Expr expr) {
    return domains_.settled(expr) && expr.type() == result.expr.type();
  };
  if (info(kind).arity == Arity::folded && std::ranges::all_of(exprs, settled)) {
    domains_.settle(result.expr);
  } else {
    require_defined(result, where);
  }

  return finished(std::move(result), deepest);
}

std::optional<SymNode> Trace::apply_total(Kind kind, const Traced* a, const Traced* b,
                                          std::int64_t constant, std::int64_t hint) {
  if ((a != nullptr && !domains_.settled(a->expr)) || (b != nullptr && !domains_.settled(b->expr)))
    return std::nullopt;
  const bool subtracts = kind == Kind::neg;
  const Expr other = a != nullptr && b != nullptr
                         ? Expr()
                         : program_.constant(subtracts && b == nullptr ? -constant : constant);
  const std::array exprs{a != nullptr ? a->expr : other, b == nullptr ? other
                                                         : subtracts  ? neg(b->expr)
                                                                      : b->expr};
  const Expr result = built(subtracts ? Kind::add : kind, exprs);
  domains_.settle(result);
  return finished({result, hint}, std::max(exprs[0].depth(), exprs[1].depth()));
}

// Otherwise a long chain of layers would reach the limit on nesting, however simple its value.
SymNode Trace::finished(Traced result, std::uint32_t deepest_operand) {
  constexpr std::uint32_t levels_between_simplifications = 32;
  const bool due = result.expr.depth() / levels_between_simplifications >
                   deepest_operand / levels_between_simplifications;
  return due ? simplified(result) : node_of(std::move(result));
}

SymNode Trace::simplified(const Traced& value) {
  // What is built under a suppression may be undefined, and must go on showing that.
  if (!domains_.of(value.expr).everywhere()) return node_of(value);
  const Expr defined = definitions_.size() == 0 ? value.expr : substitute(value.expr, definitions_);
  Expr simple = analyzer_.simplify(defined);
  // An asserted equality may have brought in an unbacked symbol.
  if (!is_backed(simple) && is_backed(defined)) simple = defined;
  domains_.settle(simple);
  return node_of(value.hint ? Traced{simple, value.hint} : with_hint(simple, {}));
}

}  // namespace symwalk::detail
