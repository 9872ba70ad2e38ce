// Questions whose answer is a verdict or a range. Each tries the cheapest means first, and reaches
// for more facts only while it is undecided.

#include "algebra/correlation.hpp"
#include "algebra/facts.hpp"
#include "algebra/normalizer.hpp"
#include "algebra/prover.hpp"
#include "algebra/rules.hpp"
#include "algebra/search.hpp"
#include "algebra/state.hpp"
#include "range/int_ranges.hpp"
#include "range/transfer.hpp"
#include "symwalk/builders.hpp"

namespace symwalk {
namespace {

using algebra::Context;
using algebra::FactBase;
using algebra::Normalizer;
using algebra::Poly;
using algebra::Reach;

Verdict verdict_of(BoolRange truth) {
  if (!truth.may_be_false) return Verdict::always;
  return truth.may_be_true ? Verdict::unknown : Verdict::never;
}

Verdict verdict_of(const Poly& condition) {
  if (!condition.is_constant()) return Verdict::unknown;
  return condition.is(1) ? Verdict::always : Verdict::never;
}

/// `goal` builds the condition. `imprecise` is set if exact ranges might know more.
Verdict search(Analyzer::State& state, bool either_way, bool& imprecise, const auto& goal,
               int share = 1) {
  FactBase& base = state.base;
  for (const Reach reach : {Reach::ranges, Reach::simple_facts, Reach::all_facts}) {
    if (reach == Reach::simple_facts && !base.lacks(reach)) continue;
    const FactBase::Question question(base, reach, share);
    Context& cx = question.cx;
    state.check(cx);
    const bool last = !base.lacks(Reach::all_facts);
    try {
      Normalizer normalize(cx);
      Poly condition = goal(cx, normalize);
      if (cx.contradicted) return Verdict::always;
      if (!last) {
        if (is_evident(cx, condition)) return Verdict::always;
        if (is_evident(cx, negation(cx, condition))) return Verdict::never;
        continue;
      }
      if (either_way) {
        condition = decide(cx, condition);
      } else if (is_proved(cx, condition)) {
        return Verdict::always;
      }
      imprecise = cx.imprecise;
      return verdict_of(condition);
    } catch (const algebra::TooLarge&) {
      imprecise = true;
      if (last) break;
    }
  }
  return Verdict::unknown;
}

bool has_cases(const Poly& p, int levels) {
  return std::ranges::any_of(p.terms, [&](const algebra::Term& term) {
    const algebra::Node& node = *term.node;
    if (node.form == algebra::Form::maximum || node.form == algebra::Form::choice) return true;
    if (node.op == Kind::trunc_div || node.op == Kind::trunc_mod) return true;
    return levels > 0 && node.is_division() && has_cases(node.operands[0], levels - 1);
  });
}

IntRange integer_range(Context& cx, const Poly& p, IntRange known, bool has_facts) {
  known = int_ranges::meet(known, range_of(cx, p).integer());
  if (cx.imprecise) known = int_ranges::meet(known, exact_range(cx, p));
  if (known.empty() || known.interval().is_point() || !is_correlated(p)) return known;
  const bool thorough = has_facts || (is_linear(p) && has_cases(p, 2));
  const algebra::Bounds ends =
      tightest_bounds(cx, p, to_bounds(cx, known.interval()),
                      std::max<std::int64_t>(known.congruence().modulus, 1), thorough);
  return int_ranges::meet(known, to_range(ends));
}

Verdict compare(Analyzer::State& state, Expr a, Kind kind, const Range& b_range, const auto& b) {
  if (!is_comparison(kind)) fail(Errc::invalid_argument, info(kind).name, " is not a comparison");
  const auto by_range = [&](const Range& range) {
    return verdict_of(
        transfer({kind, Type::boolean, Type::integer, a}, std::array{range, b_range}).boolean());
  };
  Verdict verdict = by_range(state.base.declared().of(a));
  bool imprecise = false;
  if (verdict != Verdict::unknown) return verdict;
  verdict = search(
      state, false, imprecise,
      [&](Context& cx, Normalizer& normalize) {
        const Poly left = normalize(a);
        return comparison(cx, kind, left, b(normalize));
      },
      8);
  return verdict == Verdict::unknown && imprecise ? by_range(state.range(a)) : verdict;
}

Poly small_constant(const Integer& value) {
  if (value.bits() > 63) throw algebra::TooLarge{};
  return algebra::constant(value.saturated());
}

Verdict divisibility(Analyzer::State& state, Expr expr, const auto& divisor) {
  bool imprecise = false;
  return search(state, true, imprecise, [&](Context& cx, Normalizer& normalize) {
    const Poly top = normalize(expr);
    return zero(cx, remainder(cx, top, divisor(normalize)));
  });
}

}  // namespace

Verdict Analyzer::State::prove(Expr goal, bool either_way, int share) {
  Verdict verdict = verdict_of(base.declared().of(goal).boolean());
  if (verdict != Verdict::unknown) return verdict;
  bool imprecise = false;
  verdict = search(
      *this, either_way, imprecise,
      [&](Context&, Normalizer& normalize) { return normalize(goal); }, share);
  if (verdict != Verdict::unknown || !imprecise) return verdict;
  const auto is_goal = [&](const FactBase::Assumption& each) {
    return each.truth && each.condition.is(goal);
  };
  if (std::ranges::any_of(base.assumptions(), is_goal)) return Verdict::always;
  return verdict_of(base.walked_range(goal).boolean());
}

Range Analyzer::State::range(Expr expr) {
  Range known = base.declared().of(expr);
  const bool has_facts = !base.assumptions().empty();
  if (!has_facts && (known.empty() || known.single_value() ||
                     !algebra::is_worth_correlating(expr, base.declared(), options.steps)))
    return known;
  // Ranges are asked for far more often than proofs, and intervals have already given one.
  const int share = has_facts ? 1 : 16;
  if (expr.type() == Type::boolean) {
    const Verdict verdict = prove(expr, true, share);
    return verdict == Verdict::unknown || known.empty() ? known
                                                        : Range::point(verdict == Verdict::always);
  }
  bool imprecise = true;
  try {
    const FactBase::Question question(base, Reach::all_facts, share);
    Context& cx = question.cx;
    check(cx);
    const Poly p = Normalizer(cx)(expr);
    if (cx.contradicted) return Range::none(expr.type());
    known = expr.type() == Type::real ? meet(known, range_of(cx, p))
                                      : integer_range(cx, p, known.integer(), has_facts);
    imprecise = cx.imprecise || expr.type() == Type::real;
  } catch (const algebra::TooLarge&) {
    imprecise = true;
  }
  return imprecise && has_facts ? meet(known, base.walked_range(expr)) : known;
}

bool Analyzer::holds(AnyExpr a, Kind comparison, const Integer& b) {
  return compare(*state_, state_->lower(a, Type::integer, "holds"), comparison, Range::point(b),
                 [&](Normalizer&) { return small_constant(b); }) == Verdict::always;
}

bool Analyzer::holds(AnyExpr a, Kind comparison, AnyExpr b) {
  const Expr left = state_->lower(a, Type::integer, "holds");
  const Expr right = state_->lower(b, Type::integer, "holds");
  return compare(*state_, left, comparison, state_->base.declared().of(right),
                 [&](Normalizer& normalize) { return normalize(right); }) == Verdict::always;
}

Verdict Analyzer::multiple_of(AnyExpr expr, const Integer& divisor) {
  if (divisor == 0) fail(Errc::invalid_argument, "multiple_of needs a divisor other than 0");
  const Expr top = state_->lower(expr, Type::integer, "multiple_of");
  const IntRange rest = int_ranges::mod(quick_range(top).integer(), Interval::point(divisor));
  if (!rest.contains(0) || rest.interval().is_point())
    return rest.contains(0) ? Verdict::always : Verdict::never;
  return divisibility(*state_, top, [&](Normalizer&) { return small_constant(divisor); });
}

Verdict Analyzer::multiple_of(AnyExpr expr, AnyExpr divisor) {
  const Expr top = state_->lower(expr, Type::integer, "multiple_of");
  const Expr bottom = state_->lower(divisor, Type::integer, "multiple_of");
  return divisibility(*state_, top, [&](Normalizer& normalize) { return normalize(bottom); });
}

}  // namespace symwalk
