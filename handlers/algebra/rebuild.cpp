#include "algebra/rules.hpp"
#include "symwalk/detail/on_exit.hpp"

namespace symwalk::algebra {
namespace {

Poly rebuild(Context& cx, Node& node);

Poly constructed_again(Context& cx, const Node& node) {
  const std::span<const Poly> old = node.operands;
  if (node.form == Form::all || node.form == Form::any) {
    return junction(cx, node.form, old.size(), [&](std::size_t i) { return rebuild(cx, old[i]); });
  }
  if (node.form == Form::choice) {
    return choice(cx, node.type, rebuild(cx, old[0]),
                  [&](std::size_t i) { return rebuild(cx, old[i + 1]); });
  }
  Polys operands;
  for (const Poly& operand : old) operands.push_back(rebuild(cx, operand));
  switch (node.form) {
    case Form::group:
      return operands[0].size() > 1 ? settled(cx, Form::group, {operands[0]}) : operands[0];
    case Form::quotient:
      return quotient(cx, operands[0], operands[1]);
    case Form::remainder:
      return remainder(cx, operands[0], operands[1]);
    case Form::maximum:
      return maximum(cx, operands);
    case Form::nonnegative:
      return nonnegative(cx, operands[0]);
    case Form::zero:
      return zero(cx, operands[0]);
    case Form::nonzero:
      return negation(cx, zero(cx, operands[0]));
    case Form::negation:
      return negation(cx, operands[0]);
    default:
      return apply(cx, node.op, node.type, operands);
  }
}

void remember(Context& cx, Node& node, const Poly& value) {
  Known& known = cx.edit(node);
  known.rebuilt = value.node() == &node ? nullptr : &cx.arena().make(value);
  known.rebuilt_at = cx.now();
  known.rebuilt_eagerly = cx.eager;
}

Poly rebuild_product(Context& cx, Node& node) {
  Polys factors;
  bool same = true;
  for (Node* factor : node.factors) {
    factors.push_back(rebuild(cx, *factor));
    same = same && factors.back().node() == factor;
  }
  if (same) return value_of(cx, node);
  Poly result = constant(1);
  for (const Poly& factor : factors) result = product(cx, result, factor);
  return result;
}

Poly rebuild(Context& cx, Node& node) {
  if (node.form == Form::product) return rebuild_product(cx, node);
  const Known& known = node.known;
  if (node.form <= Form::verbatim || known.pinned || node.busy || known.replacement != nullptr) {
    return value_of(cx, node);
  }
  if (const std::optional<Poly> value = remembered(cx, node)) return *value;
  // What was learnt of this very atom may say more than its new form can.
  Poly value = value_of(cx, node);
  if (value.is_constant() || !cx.step()) return value;
  const Context::Deeper deeper(cx);
  node.busy = true;
  const detail::OnExit done([&] { node.busy = false; });
  value = constructed_again(cx, node);
  remember(cx, node, value);
  return value;
}

}  // namespace

std::optional<Poly> remembered(Context& cx, const Node& atom) {
  const Known& known = atom.known;
  if (known.rebuilt_eagerly != cx.eager || cx.touched_since(atom.symbols, known.rebuilt_at))
    return std::nullopt;
  return known.rebuilt != nullptr ? *known.rebuilt : atom.poly();
}

Poly value_of(Context& cx, Node& node) {
  if (node.type == Type::real) {
    const FloatRange& values = known(cx, node).real;
    const bool single = values.lo == values.hi && values.lo != 0 && !values.nan;
    return single ? cx.literal(values.lo).poly() : node.poly();
  }
  if (const Bounds ends = bounds(cx, node); ends.is_point()) return constant(ends.lo);
  const Known& known = node.known;
  if (known.replacement == nullptr || node.busy || !(cx.eager || known.shrinks)) return node.poly();
  const Context::Deeper deeper(cx);
  node.busy = true;
  const detail::OnExit done([&] { node.busy = false; });
  return rebuild(cx, *known.replacement);
}

Poly settled(Context& cx, Node& atom) {
  const Poly value = value_of(cx, atom);
  remember(cx, atom, value);
  return value;
}

Poly settled(Context& cx, Form form, std::initializer_list<Poly> operands, Type type) {
  return settled(cx, cx.atom(form, {operands.begin(), operands.size()}, type));
}

Poly rebuild(Context& cx, const Poly& p) {
  if (Node* node = p.node()) return rebuild(cx, *node);
  Sum sum;
  sum.constant = p.constant;
  bool same = true;
  for (const Term& term : p.terms) {
    const Poly value = rebuild(cx, *term.node);
    same = same && value.node() == term.node;
    sum.add(value, term.coefficient);
  }
  return same ? p : recombine(cx, cx.finish(sum));
}

Poly replace(Context& cx, const Poly& p, const Node& atom, const Poly& by) {
  const Split parts = cx.split(p, atom);
  if (parts.multiple.is(0)) return p;
  return cx.add(parts.rest, cx.multiply(replace(cx, parts.multiple, atom, by), by));
}

}  // namespace symwalk::algebra
