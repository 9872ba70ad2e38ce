// What two arms or two clauses have in common is written once. The normal form keeps them apart,
// since that is how they are reasoned about.

#include "algebra/emitter.hpp"

namespace symwalk::algebra {
namespace {

using Exprs = detail::SmallVector<Expr, 4>;

bool commutes(Expr expr) {
  return expr.type() == Type::integer && info(expr.kind()).arity == Arity::folded;
}

/// The operands of `expr`, in the order that best matches those of `model`.
Exprs operands_like(Expr expr, Expr model) {
  Exprs operands;
  for (const Expr operand : expr.operands()) operands.push_back(operand);
  if (commutes(expr) && operands.size() == 2 &&
      (operands[0].is(model.operand(1)) || operands[1].is(model.operand(0)))) {
    std::swap(operands[0], operands[1]);
  }
  return operands;
}

/// `low < high` or `low <= high`, on integers.
struct Ordering {
  Kind kind;
  Expr low;
  Expr high;
};

std::optional<Ordering> ordering_of(Expr expr) {
  const Kind kind = expr.kind();
  if (info(kind).typing != Typing::ordering || expr.operand(0).type() != Type::integer)
    return std::nullopt;
  if (kind == Kind::lt || kind == Kind::le) return Ordering{kind, expr.operand(0), expr.operand(1)};
  return Ordering{mirrored_comparison(kind), expr.operand(1), expr.operand(0)};
}

/// x < y and x < z is x < Min(y, z). A shared constant is left alone: `i >= 0 and j >= 0` is clear.
Expr one_comparison(Program& program, bool both, Expr first, Expr second) {
  const std::optional<Ordering> a = ordering_of(first);
  const std::optional<Ordering> b = ordering_of(second);
  if (!a || !b || a->kind != b->kind) return {};
  if (a->low.is(b->low) && a->low.kind() != Kind::constant) {
    return program.apply(
        a->kind, {a->low, program.extend(both ? Kind::minimum : Kind::maximum, a->high, b->high)});
  }
  if (!a->high.is(b->high) || a->high.kind() == Kind::constant) return {};
  return program.apply(
      a->kind, {program.extend(both ? Kind::maximum : Kind::minimum, a->low, b->low), a->high});
}

}  // namespace

// Where(c, f(a, k), f(b, k)) is f(Where(c, a, b), k), which evaluates nothing that it did not.
Emitter::Built Emitter::where(const Built& condition, const Built& yes, const Built& no) {
  const Expr model = yes.expr;
  const bool alike = style_.factored && model.kind() == no.expr.kind() &&
                     model.kind() < Kind::constant && model.arity() == no.expr.arity();
  if (!alike || !cx_.step()) return make(Kind::where, {condition, yes, no});
  Exprs operands = operands_like(no.expr, model);
  detail::SmallVector<std::size_t, 4> differing;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!operands[i].is(model.operand(i))) differing.push_back(i);
  }
  if (differing.size() != 1 ||
      operands[differing[0]].type() != model.operand(differing[0]).type()) {
    return make(Kind::where, {condition, yes, no});
  }
  Expr& varying = operands[differing[0]];
  varying = where(condition, {model.operand(differing[0])}, {varying}).expr;
  const Expr result = program_.apply(model.kind(), operands);
  return {result, cost_of(result)};
}

// The later clause moves forward, so it must be defined everywhere.
Emitter::Built Emitter::junction(const Node& node, Builts& clauses) {
  constexpr std::size_t most = 12;
  const bool both = node.form == Form::all;
  if (!style_.factored || clauses.size() > most)
    return make(both ? Kind::and_ : Kind::or_, clauses);
  Builts kept;
  for (std::size_t i = 0; i < clauses.size(); ++i) {
    const auto takes_it_in = [&](Built& earlier) {
      const Expr one = one_comparison(program_, both, earlier.expr, clauses[i].expr);
      if (one.valid()) earlier = {one, cost_of(one)};
      return one.valid();
    };
    if (is_partial(node.operands[i]) || std::ranges::none_of(kept, takes_it_in))
      kept.push_back(clauses[i]);
  }
  return make(both ? Kind::and_ : Kind::or_, kept);
}

}  // namespace symwalk::algebra
