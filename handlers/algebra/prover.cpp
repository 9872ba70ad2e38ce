#include "algebra/prover.hpp"

#include "algebra/cases.hpp"
#include "algebra/facts.hpp"
#include "algebra/rules.hpp"
#include "algebra/samples.hpp"
#include "algebra/search.hpp"
#include "symwalk/detail/on_exit.hpp"

namespace symwalk::algebra {
namespace {

constexpr int deepest_split = 3;

bool refutes(Context& cx, const Poly& condition, int splits);

/// Gives a part of the work a share of the budget, so that what comes after it still has some.
template <class Work>
auto within(Context& cx, std::int64_t steps, const Work& work) {
  const std::int64_t held_back = std::max<std::int64_t>(cx.steps_left() - steps, 0);
  cx.earn(-held_back);
  const detail::OnExit give_back([&] { cx.earn(held_back); });
  return work();
}

/// An atom under a product or a division whose cases would make the condition simpler.
void find_split(Context& cx, const Poly& p, bool nonlinear, Node*& best, std::int64_t& fewest) {
  for (const Term& term : p.terms) {
    for (Node* atom : term.node->factors) {
      if (!cx.step()) return;
      const bool inside = nonlinear || term.node->form == Form::product;
      const Bounds ends = bounds(cx, *atom);
      std::int64_t count = INT64_MAX;
      if (atom->form == Form::choice ||
          (atom->form == Form::maximum && atom->operands.size() == 2)) {
        count = 2;
      } else if (atom->type == Type::integer && ends.bounded() &&
                 ends.hi / 2 - ends.lo / 2 < fewest) {
        count = ends.hi - ends.lo + 1;
      }
      if (inside && count < fewest && count > 1) {
        best = atom;
        fewest = count;
      }
      const bool curved =
          atom->form == Form::opaque || (atom->is_division() && !atom->operands[1].is_constant());
      const bool lazy =
          atom->form == Form::choice || atom->form == Form::all || atom->form == Form::any;
      for (std::size_t i = 0; i < atom->operands.size(); ++i) {
        // What an arm holds may be undefined where the arm is not taken.
        if (i == 0 || !lazy || !is_partial(atom->operands[i]))
          find_split(cx, atom->operands[i], inside || curved, best, fewest);
      }
    }
  }
}

bool refutes_by_splitting(Context& cx, const Poly& condition, int splits) {
  Node* atom = nullptr;
  std::int64_t count = 17;
  find_split(cx, condition, false, atom, count);
  if (atom == nullptr) return false;
  Polys cases;
  if (atom->form == Form::choice || (atom->form == Form::maximum && atom->operands.size() == 2)) {
    cases.push_back(atom->form == Form::choice
                        ? atom->operands[0]
                        : nonnegative(cx, cx.subtract(atom->operands[0], atom->operands[1])));
    cases.push_back(negation(cx, cases[0]));
  } else {
    const std::int64_t lowest = bounds(cx, *atom).lo;
    for (std::int64_t i = 0; i < count; ++i)
      cases.push_back(zero(cx, atom->poly().offset(-lowest - i)));
  }
  return std::ranges::all_of(cases, [&](const Poly& each) {
    const Context::Branch branch(cx);
    assume(cx, each);
    return cx.contradicted || refutes(cx, rebuild(cx, condition), splits - 1);
  });
}

/// Whether one of the facts from `first` on is itself disproved by the others.
bool clashes(Context& cx, std::size_t first) {
  constexpr std::size_t most = 6;
  for (std::size_t i = first; i < std::min(cx.facts.size(), first + most); ++i) {
    const Fact& fact = *cx.facts[i];
    if (fact.retired || fact.solved || fact.form == Form::any) continue;
    const Poly claim = cx.atom(fact.form, std::array{fact.poly}, Type::boolean).poly();
    if (fact.form == Form::nonzero
            ? is_nonnegative(cx, fact.poly) && is_nonnegative(cx, cx.negate(fact.poly))
            : is_evident(cx, negation(cx, claim))) {
      return true;
    }
  }
  return false;
}

bool refutes(Context& cx, const Poly& condition, int splits) {
  if (condition.is_constant() || cx.spent() || sampled(cx, condition).hi > 0)
    return condition.is(0);
  if (splits < deepest_split && is_evident(cx, negation(cx, condition), Effort::thorough))
    return true;
  const Node& node = *condition.terms[0].node;
  if (node.form == Form::any) {
    const Context::Branch branch(cx);
    return std::ranges::all_of(node.operands, [&](const Poly& clause) {
      const Poly now = rebuild(cx, clause);
      const Poly opposite = negation(cx, now);
      if (!is_evident(cx, opposite, Effort::thorough) && !refutes(cx, now, splits)) return false;
      assume(cx, opposite);
      return true;
    });
  }
  {
    const Context::Branch branch(cx);
    assume(cx, condition);
    if (cx.contradicted || clashes(cx, branch.first_fact())) return true;
    Model model;
    const Finding finding =
        within(cx, cx.steps_left() / 2, [&] { return satisfy(cx, {&condition, 1}, model); });
    if (finding.outcome == Outcome::impossible || finding.exact) return !finding.exact;
  }
  return splits > 0 && refutes_by_splitting(cx, condition, splits);
}

/// Proofs want every equation applied, whatever the caller wants of its text.
template <class Work>
bool eagerly(Context& cx, const Work& work) {
  const detail::OnExit restore([&cx, eager = std::exchange(cx.eager, true)] { cx.eager = eager; });
  try {
    return work();
  } catch (const TooLarge&) {
    cx.imprecise = true;
    return false;
  }
}

/// The greatest `lo + k*step` up to `hi` that `holds`, which is monotone. It may have no `lo`.
std::int64_t greatest(Bounds known, std::int64_t step, const auto& holds) {
  constexpr std::int64_t far = std::int64_t{1} << 40;
  std::int64_t good = known.lo;
  if (!known.has_lo()) {
    if (known.hi < -far || !holds(-far)) return good;
    step = 1;
    for (good = std::min<std::int64_t>(0, known.hi); good > -far && !holds(good);)
      good = good == 0 ? -1 : 4 * good;
    good = std::max(good, -far);
  }
  if (std::abs(good) > far || step > far) return good;
  std::int64_t stride = step;
  for (; stride <= far && good + stride <= known.hi && holds(good + stride); stride *= 2)
    good += stride;
  for (stride /= 2; stride >= step; stride /= 2) {
    if (good + stride <= known.hi && holds(good + stride)) good += stride;
  }
  return good;
}

}  // namespace

bool is_proved(Context& cx, const Poly& condition) {
  const bool stale = !cx.eager;
  return eagerly(cx, [&] {
    const Poly goal = stale ? rebuild(cx, condition) : condition;
    return is_evident(cx, goal, Effort::thorough) || refutes(cx, negation(cx, goal), deepest_split);
  });
}

Poly decide(Context& cx, const Poly& condition) {
  if (condition.is_constant()) return condition;
  const bool stale = !cx.eager;
  Poly result = condition;
  eagerly(cx, [&] {
    const Poly goal = stale ? rebuild(cx, condition) : condition;
    if (sampled(cx, goal) == Bounds{0, 1}) return false;
    const std::array sides{negation(cx, goal), goal};
    for (const Effort effort : {Effort::glance, Effort::thorough}) {
      for (const int truth : {1, 0}) {
        if (is_evident(cx, sides[truth], effort)) result = constant(truth);
        if (result.is_constant()) return true;
      }
    }
    for (const int truth : {1, 0}) {
      const std::int64_t share = cx.steps_left() / (1 + truth);
      if (within(cx, share, [&] { return refutes(cx, sides[1 - truth], deepest_split); }))
        result = constant(truth);
      if (result.is_constant()) return true;
    }
    return false;
  });
  return result;
}

bool is_contradictory(Context& cx) {
  const auto some_fact_fails = [&] {
    for (std::size_t count = cx.facts.size(); count > 0 && cx.step(); --count) {
      const Fact& fact = *cx.facts[count - 1];
      if (fact.retired) continue;
      const Poly claim = fact.form == Form::any
                             ? fact.poly
                             : cx.atom(fact.form, std::array{fact.poly}, Type::boolean).poly();
      Model model;
      if (satisfy(cx, {&claim, 1}, model).outcome == Outcome::impossible) return true;
      if (fact.form != Form::any && !fact.solved &&
          is_evident(cx, negation(cx, claim), Effort::thorough))
        return true;
    }
    return false;
  };
  return cx.contradicted || eagerly(cx, some_fact_fails);
}

Bounds tightest_bounds(Context& cx, const Poly& p, Bounds known, std::int64_t step, bool thorough) {
  const auto lowest = [&](const Poly& q, Bounds ends) {
    std::int64_t lo = ends.lo;
    // No lower bound is above a value that is reached.
    ends.hi = std::min(ends.hi, sampled(cx, q).lo);
    if (ends.hi <= lo) return lo;
    eagerly(cx, [&] {
      lo = greatest(ends, step, [&](std::int64_t k) { return is_nonnegative(cx, q.offset(-k)); });
      if (!thorough) return true;
      lo = greatest({lo, ends.hi}, ends.has_lo() ? step : 1, [&](std::int64_t k) {
        const Poly below =
            cx.atom(Form::nonnegative, std::array{cx.complement(q.offset(-k))}, Type::boolean)
                .poly();
        Model model;
        return satisfy(cx, {&below, 1}, model).outcome == Outcome::impossible;
      });
      return true;
    });
    return lo;
  };
  known.lo = within(cx, cx.steps_left() / 2, [&] { return lowest(p, known); });
  known.hi = -lowest(cx.negate(p), -known);
  return known;
}

}  // namespace symwalk::algebra
