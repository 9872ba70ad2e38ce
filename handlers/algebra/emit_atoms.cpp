#include "algebra/emitter.hpp"
#include "algebra/rules.hpp"

namespace symwalk::algebra {
namespace {

bool mostly_negative(const Poly& p) {
  return 2 * static_cast<std::size_t>(std::ranges::count_if(
                 p.terms, [](const Term& term) { return term.coefficient < 0; })) >
         p.size();
}

bool may_shed_partial_clause(const Poly& condition) {
  const Node* const node = condition.node();
  return node != nullptr && node->partial && (node->form == Form::all || node->form == Form::any);
}

}  // namespace

Emitter::Built Emitter::operator()(const Poly& p, Type type) {
  if (type == Type::integer) return integer(p);
  return p.is_constant() ? Built{program_.constant(p.constant != 0)} : atom(*p.terms[0].node);
}

Emitter::Built Emitter::atom(Node& node) {
  if (node.form == Form::symbol) return {node.expr};
  if (const Built* built = atoms_.get(2 * node.index)) return *built;
  const Built built = new_atom(node);
  atoms_.push(2 * node.index, built);
  return built;
}

Emitter::Built Emitter::new_atom(const Node& node) {
  const std::span<const Poly> operands = node.operands;
  switch (node.form) {
    case Form::literal:
      return {program_.constant(Ring::value_of_literal(node))};
    case Form::verbatim:
      return {node.expr, cost_of(node.expr)};
    case Form::group:
      return integer(operands[0]);
    case Form::quotient:
      return quotient(operands[0], operands[1]);
    case Form::remainder: {
      const Built top = integer(operands[0]);
      const Built plain = make(Kind::mod, {top, integer(operands[1])});
      if (!style_.modular_indexing || top.expr.kind() != Kind::floordiv) return plain;
      return {program_.apply(Kind::modular_indexing,
                             {top.expr.operand(0), top.expr.operand(1), plain.expr.operand(1)}),
              plain.cost};
    }
    case Form::maximum:
      return extremum(node, 1, {});
    case Form::choice:
      return choice(node);
    case Form::nonnegative:
    case Form::zero:
    case Form::nonzero:
      return comparison(node.form, operands[0]);
    default:
      break;
  }
  Builts built;
  for (const Poly& operand : operands) {
    built.push_back((*this)(operand, node.form == Form::opaque ? type_of(operand) : Type::boolean));
  }
  if (node.form == Form::opaque) return make(node.op, built);
  if (node.form != Form::negation) return junction(node, built);
  const Expr inner = built[0].expr;
  if (inner.kind() != Kind::eq) return make(Kind::not_, built);
  return {program_.apply(Kind::ne, {inner.operand(0), inner.operand(1)}), built[0].cost};
}

Emitter::Built Emitter::quotient(const Poly& x, const Poly& d) {
  if (style_.negative_divisors && d.is_constant() && d.constant > 0 && mostly_negative(x)) {
    return make(Kind::floordiv, {integer(cx_.negate(x)), number(-d.constant)});
  }
  if (const Node* power = d.node(); style_.right_shifts && power != nullptr &&
                                    power->op == Kind::pow_by_natural && power->operands[0].is(2)) {
    return make(Kind::rshift, {integer(x), integer(power->operands[1])});
  }
  const Built bottom = integer(d);
  const Built down = make(Kind::floordiv, {integer(x), bottom});
  if (!style_.ceildiv || bounds(cx_, d).lo < 0) return down;
  const Poly top = cx_.subtract(x, d).offset(1);
  return weight_of(top) < weight_of(x) ? make(Kind::ceildiv, {integer(top), bottom}) : down;
}

Emitter::Built Emitter::extremum(const Node& node, std::int64_t scale, const Poly& offset) {
  Polys operands;
  for (const Poly& operand : node.operands)
    operands.push_back(cx_.combine(operand, scale, offset, 1));
  if (scale > 0 && operands.size() == 2 && cx_.add(operands[0], operands[1]).is(0)) {
    return make(Kind::abs, {integer(operands[mostly_negative(operands[0]) ? 1 : 0])});
  }
  Builts built;
  for (const Poly& operand : operands) built.push_back(integer(operand));
  std::ranges::sort(built,
                    [](const Built& a, const Built& b) { return compare(a.expr, b.expr) < 0; });
  return make(scale > 0 ? Kind::maximum : Kind::minimum, built);
}

// -(x % d) is -x % -d, and for d > 0, d - 1 - x % d is (-x - 1) % d.
std::optional<Emitter::Built> Emitter::negated_remainder(const Node& node, const Poly& offset) {
  const Poly& x = node.operands[0];
  const Poly& d = node.operands[1];
  if (!d.is_constant() || d.constant <= 0) return std::nullopt;
  if (offset.is(0) && style_.truncating && mostly_negative(x) && bounds(cx_, x).lo >= 0) {
    return make(Kind::trunc_mod, {integer(cx_.negate(x)), integer(d)});
  }
  if (offset.is(0) && style_.negative_divisors) {
    const Poly top = remainder(cx_, cx_.negate(x), d);
    if (top.node() == nullptr || top.node()->form != Form::remainder ||
        top.node()->operands[1] != d)
      return std::nullopt;
    return make(Kind::mod, {integer(top.node()->operands[0]), number(-d.constant)});
  }
  Node* const mirror =
      offset.is(d.constant - 1) ? remainder(cx_, cx_.complement(x), d).node() : nullptr;
  return mirror == nullptr ? std::nullopt : std::optional(integer(mirror->poly()));
}

std::optional<Emitter::Built> Emitter::with_inside(const Node& node, int sign, const Poly& offset) {
  const std::span<const Poly> operands = node.operands;
  if (node.form == Form::maximum) return extremum(node, sign, offset);
  if (node.form == Form::remainder)
    return sign < 0 ? negated_remainder(node, offset) : std::nullopt;
  if (node.form == Form::choice) {
    const auto arm = [&](std::size_t i) {
      return integer(cx_.combine(operands[i], sign, offset, 1));
    };
    const Built yes = arm(1);
    const Built no = arm(2);
    return where(operands[0], yes, no);
  }
  const Poly& x = operands[0];
  const Poly& d = operands[1];
  if (node.form == Form::opaque) {
    // C's division is odd.
    if (!offset.is(0)) return std::nullopt;
    return make(node.op, {integer(cx_.scale(x, sign)), integer(d)});
  }
  const bool promising = sign > 0 || !offset.is(0) || mostly_negative(x) || x.size() > 1 ||
                         style_.negative_divisors ||
                         (x.size() == 1 && x.terms[0].node->form == Form::maximum);
  if (!promising || bounds(cx_, d).lo < 0) return std::nullopt;
  return quotient(cx_.add(sign > 0 ? x : cx_.add(cx_.complement(x), d), cx_.multiply(offset, d)),
                  d);
}

std::optional<Emitter::Piece> Emitter::absorbing(Node& node, int sign, const Poly& offset) {
  if (!node.is_division() && node.form != Form::maximum && node.form != Form::choice &&
      node.op != Kind::trunc_div && node.op != Kind::trunc_mod) {
    return std::nullopt;
  }
  // Without an offset this is asked only for the negated atom, which is remembered beside it.
  const std::uint32_t key = 2 * node.index + 1;
  if (const Built* known = offset.is(0) ? atoms_.get(key) : nullptr) return Piece{*known};
  if (!offset.is(0) && !cx_.step()) return std::nullopt;
  const std::optional<Built> built = with_inside(node, sign, offset);
  if (!built) return std::nullopt;
  if (offset.is(0)) atoms_.push(key, *built);
  return Piece{*built};
}

Emitter::Built Emitter::comparison(Form form, const Poly& given) {
  const Poly p = with_equations(given);
  Sum positive;
  Sum negative;
  for (const Term& term : p.terms)
    (term.coefficient > 0 ? positive : negative).add(std::abs(term.coefficient), term.node);
  Poly left = cx_.finish(positive);
  Poly right = cx_.finish(negative);
  // Now left + constant compares with right. The simpler side goes on the left.
  std::int64_t limit = -p.constant;
  const bool upward =
      left.is_constant() || (!right.is_constant() && weight_of(right) <= weight_of(left));
  if (upward) {
    std::swap(left, right);
    limit = -limit;
  }
  const auto written = [&](Kind kind, std::int64_t offset) {
    const Built apart = make(kind, {integer(left), integer(right.offset(offset))});
    if (right.is_constant() || (is_linear(p) && weight_of(p) < weights::other)) return apart;
    // The constant may fit inside the left side, and an atom on both sides may be factored out.
    Built best = apart;
    for (const Built& other : {make(kind, {integer(left.offset(-offset)), integer(right)}),
                               make(kind, {integer(cx_.subtract(left, right)), number(offset)})}) {
      if (other.cost < best.cost) best = other;
    }
    return best;
  };
  const auto best_of = [&](Kind kind, std::int64_t offset, Kind strict, std::int64_t strict_offset,
                           bool prefer_strict) {
    const Built weak = written(kind, offset);
    const Built sharp = written(strict, strict_offset);
    return sharp.cost < weak.cost || (prefer_strict && sharp.cost == weak.cost) ? sharp : weak;
  };
  if (form != Form::nonnegative) return written(form == Form::zero ? Kind::eq : Kind::ne, limit);
  if (upward) return best_of(Kind::le, limit, Kind::lt, plus(limit, 1), limit != 0);
  return best_of(Kind::ge, limit, Kind::gt, plus(limit, -1), false);
}

Emitter::Built Emitter::choice(const Node& node) {
  // A chain of choices is one Piecewise.
  Builts pairs;
  const Node* link = &node;
  Poly rest;
  while (link != nullptr && link->form == Form::choice) {
    const Node* const first = link->operands[1].node();
    const Node* const second = link->operands[2].node();
    const bool flip = first != nullptr && first->form == Form::choice &&
                      (second == nullptr || second->form != Form::choice);
    pairs.push_back((*this)(link->operands[flip ? 2 : 1], node.type));
    pairs.push_back(
        (*this)(flip ? negation(cx_, link->operands[0]) : link->operands[0], Type::boolean));
    rest = link->operands[flip ? 1 : 2];
    link = rest.node();
  }
  const Built last = (*this)(rest, node.type);
  if (pairs.size() > 2) {
    pairs.push_back(last);
    pairs.push_back({program_.constant(true)});
    return make(Kind::piecewise, pairs);
  }
  // `==` evaluates the first arm everywhere, and its negation may have shed an undefined clause.
  if (node.type == Type::boolean && !may_shed_partial_clause(node.operands[1]) &&
      negation(cx_, node.operands[1]) == node.operands[2]) {
    return make(Kind::eq, {pairs[1], pairs[0]});
  }
  return node.operands[2] == rest ? where(node.operands[0], pairs[0], last)
                                  : where(pairs[1], pairs[0], last);
}

Emitter::Built Emitter::where(const Poly& condition, const Built& yes, const Built& no) {
  const Built plain = (*this)(condition, Type::boolean);
  if (condition.terms[0].node->form != Form::all) return where(plain, yes, no);
  const Built opposite = (*this)(negation(cx_, condition), Type::boolean);
  return opposite.cost < plain.cost ? where(opposite, no, yes) : where(plain, yes, no);
}

}  // namespace symwalk::algebra
