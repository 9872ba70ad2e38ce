#include <algorithm>

#include "algebra/mentions.hpp"
#include "algebra/state.hpp"
#include "symwalk/builders.hpp"
#include "symwalk/detail/on_exit.hpp"

namespace symwalk {
namespace {

/// Whether a fact compares `variable` itself with something that does not depend on it.
bool is_bound(const algebra::FactBase::Assumption& fact, Expr variable) {
  const Expr condition = fact.condition;
  if (condition.kind() < Kind::lt || condition.kind() > Kind::ge) return false;
  const bool on_left = condition.operand(0).is(variable);
  return (on_left || condition.operand(1).is(variable)) &&
         !mentions(condition.operand(on_left ? 1 : 0), variable);
}

/// Whether something is known of `variable` that may hold in only some lanes, as alignment does.
bool singles_out_lanes(algebra::FactBase& base, Expr variable) {
  return base.declared().of(variable).integer().congruence().modulus > 1 ||
         std::ranges::any_of(base.assumptions(), [&](const algebra::FactBase::Assumption& each) {
           return !is_bound(each, variable) && mentions(each.condition, variable);
         });
}

/// Supposes of `value` the range of `variable` and the simple facts about it.
void suppose_point(Analyzer::State& state, Expr variable, Expr value, std::size_t fact_count) {
  algebra::FactBase& base = state.base;
  const Interval ends = base.declared().of(variable).integer().interval();
  if (ends.lo.finite()) base.add(value >= ends.lo.value(), true, true);
  if (ends.hi.finite()) base.add(value <= ends.hi.value(), true, true);
  const Env<Expr> moved{{variable, value}};
  for (std::size_t i = 0; i < fact_count; ++i) {
    const algebra::FactBase::Assumption each = base.assumptions()[i];
    // A fact such as i % 2 == 0 would leave no two neighbouring points.
    if (is_bound(each, variable)) base.add(substitute(each.condition, moved), each.truth, true);
  }
}

/// A symbol that no caller's expression uses, since it is gone from every result.
Expr helper_symbol(Program& program, const std::string& role, std::span<const Expr> in_use) {
  for (std::string name = "<" + role + ">";; name += '\'') {
    const Expr known = program.find_symbol(name);
    const bool taken =
        known.valid() && (known.type() != Type::integer ||
                          std::ranges::any_of(in_use, [&](Expr each) { return each.is(known); }));
    if (!taken) return program.symbol(name);
  }
}

}  // namespace

Expr Analyzer::State::stride(Expr expr, Expr variable) {
  if (!mentions(expr, variable)) return program.constant(0);
  const Expr next = program.apply(Kind::add, {variable, program.constant(1)});
  const Expr step = program.apply(Kind::add, {substitute(expr, {{variable, next}}), neg(expr)});
  const Expr plain = simplify(step);
  if (!mentions(plain, variable) || base.declared().of(variable).single_value()) return plain;
  const detail::OnExit close([this, depth = base.depth()] { base.pop_to(depth); });
  base.push();
  suppose_point(*this, variable, next, base.assumptions().size());
  return simplify(plain);
}

VectorStride<Expr> Analyzer::State::vector_stride(Expr expr, Expr variable, std::int64_t lanes) {
  if (lanes < 1) fail(Errc::invalid_argument, "a vector needs at least one lane, not ", lanes);
  if (lanes == 1 || !mentions(expr, variable)) return {Lanes::uniform, program.constant(0)};
  Expr step = singles_out_lanes(base, variable) ? expr : stride(expr, variable);
  if (mentions(step, variable)) {
    // The variable is lanes*vector + lane, and a stride is taken from any lane but the last.
    const std::vector<Expr> in_use = symbols_of(expr);
    const Expr vector = helper_symbol(program, "vector", in_use);
    const Expr lane = helper_symbol(program, "lane", in_use);
    {
      const detail::OnExit close([this, depth = base.depth()] { base.pop_to(depth); });
      const std::size_t fact_count = base.assumptions().size();
      base.push();
      base.bound(lane, Range(0, lanes - 2));
      const Expr here = lanes * vector + lane;
      suppose_point(*this, variable, here, fact_count);
      suppose_point(*this, variable, here + 1, fact_count);
      step = simplify(program.apply(Kind::add, {substitute(expr, {{variable, here + 1}}),
                                                neg(substitute(expr, {{variable, here}}))}));
    }
    if (mentions(step, lane)) return {};
    if (mentions(step, vector))
      step = simplify(substitute(step, {{vector, floordiv(variable, lanes)}}));
  }
  const auto is = [&](int value) { return step.kind() == Kind::constant && step.value() == value; };
  if (is(0)) return {Lanes::uniform, step};
  return {is(1) ? Lanes::contiguous : Lanes::strided, step};
}

}  // namespace symwalk
