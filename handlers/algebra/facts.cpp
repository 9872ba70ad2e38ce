// A fact is used up as far as it can be: as bounds and congruences on nodes, which pass on to their
// operands, or as a replacement for an atom. What relates several terms is kept for the searches.

#include "algebra/facts.hpp"

#include <cmath>

#include "algebra/comparison.hpp"
#include "algebra/rules.hpp"
#include "algebra/search.hpp"
#include "range/congruence.hpp"
#include "range/float_ranges.hpp"

namespace symwalk::algebra {
namespace {

void assume_nonnegative(Context& cx, Poly p);
void assume_zero(Context& cx, const Poly& p, const Poly& defining = {});
void assume_condition(Context& cx, const Poly& condition);

void mention(Context& cx, Fact& fact, const Poly& p) {
  for (const Term& term : p.terms) {
    for (Node* atom : term.node->factors) {
      if (atom->known.mentions != nullptr && atom->known.mentions->fact == &fact) continue;
      Known& known = cx.edit(*atom);
      // An older fact may simplify under this one. Among many new facts that is too rare to seek.
      if (!cx.taking_facts && known.mentions != nullptr) cx.changed.push_back(atom);
      const Mention* relation = known.mentions;
      if (relation != nullptr && relation->fact->form == Form::nonzero)
        relation = relation->older_relation;
      known.mentions = &cx.arena().make(Mention{&fact, known.mentions, relation});
      for (const Poly& operand : atom->operands) mention(cx, fact, operand);
    }
  }
}

Fact& keep(Context& cx, Form form, const Poly& p) {
  Fact& fact = cx.arena().make(Fact{p, form});
  cx.facts.push_back(&fact);
  mention(cx, fact, p);
  cx.touch(symbols_in(p));
  fact.checked_at = cx.now();
  return fact;
}

void assume_within(Context& cx, const Poly& p, Bounds ends) {
  if (ends.has_lo()) assume_nonnegative(cx, p.offset(-ends.lo));
  if (ends.has_hi()) assume_nonnegative(cx, cx.negate(p).offset(ends.hi));
}

/// Each term of `p >= 0` is at least the negation of what the others can add up to.
void propagate(Context& cx, const Poly& p) {
  const auto most = [&](const Term& term) { return bounds(cx, Poly{{&term, 1}, 0}).hi; };
  const Term* open = nullptr;
  std::int64_t total = p.constant;
  for (const Term& term : p.terms) {
    if (const std::int64_t share = most(term); share != Bounds::none) {
      total = plus(total, share);
    } else if (std::exchange(open, &term) != nullptr) {
      return;
    }
  }
  detail::SmallVector<std::pair<Node*, Bounds>, 4> found;
  for (const Term& term : open != nullptr ? std::span(open, 1) : p.terms) {
    const std::int64_t others = open != nullptr ? total : plus(total, -most(term));
    const std::int64_t least = machine::ceildiv(-others, std::abs(term.coefficient));
    const Bounds ends{std::min(least, Bounds::none - 1), Bounds::none};
    found.push_back({term.node, term.coefficient > 0 ? ends : -ends});
  }
  for (const auto& [node, ends] : found) narrow(cx, *node, ends);
}

bool already_kept(const Poly& p) {
  int looked = 0;
  for (const Mention* at = p.terms[0].node->factors[0]->known.mentions;
       at != nullptr && ++looked < 32; at = at->older) {
    const Fact& fact = *at->fact;
    if (!fact.retired && fact.form == Form::nonnegative && fact.poly.constant <= p.constant &&
        fact.poly.same_terms(p))
      return true;
  }
  return false;
}

/// A fact and its opposite bound meet in an equation.
bool closes_to_zero(Context& cx, const Poly& p) {
  int looked = 0;
  for (const Mention* at = p.terms[0].node->factors[0]->known.mentions;
       at != nullptr && ++looked < 32; at = at->older) {
    const Fact& fact = *at->fact;
    if (fact.retired || fact.form != Form::nonnegative || fact.poly.size() != p.size() ||
        fact.poly.terms[0].coefficient != -p.terms[0].coefficient) {
      continue;
    }
    const Poly total = cx.add(fact.poly, p);
    if (total.is_constant() && total.constant < 0) cx.contradicted = true;
    if (total.is(0)) return true;
  }
  return false;
}

/// What `p >= 0` says of the operands of a maximum or a quotient among its terms.
void spread(Context& cx, const Poly& p) {
  if (p.size() == 1) return;
  for (const Term& term : p.terms) {
    const Node& atom = *term.node;
    if (atom.form == Form::maximum && term.coefficient < 0 && atom.operands.size() <= 8) {
      const Poly rest = cx.subtract(p, cx.term(term.coefficient, term.node));
      for (const Poly& operand : atom.operands)
        assume_nonnegative(cx, cx.combine(rest, 1, operand, term.coefficient));
      return;
    }
    // The search finds a fact by the atoms of its terms, and not by what a quotient holds.
    if (atom.form == Form::quotient && std::abs(term.coefficient) == 1 && !atom.known.pinned &&
        p.size() <= 3) {
      if (const std::optional<Poly> other = without_quotient(cx, p, term))
        assume_nonnegative(cx, *other);
      return;
    }
  }
}

void assume_nonnegative(Context& cx, Poly p) {
  p = cx.tighten(p);
  const Bounds ends = bounds(cx, p);
  if (ends.hi < 0) cx.contradicted = true;
  if (ends.lo >= 0 || cx.contradicted || !cx.step()) return;
  const Context::Deeper deeper(cx);
  const Form form = p.terms[0].node->form;
  const bool bounds_say_it =
      p.size() == 1 && (form == Form::symbol ||
                        (form == Form::quotient && p.terms[0].node->operands[1].is_constant()));
  if (!bounds_say_it) {
    if (already_kept(p)) return;
    const bool equation = p.size() > 1 && closes_to_zero(cx, p);
    keep(cx, Form::nonnegative, p);
    if (equation) assume_zero(cx, p);
  }
  propagate(cx, p);
  spread(cx, p);
}

/// `p != 0` at an end of its bounds is a strict inequality.
bool assume_off_edge(Context& cx, const Poly& p) {
  const Bounds ends = bounds(cx, p);
  if (ends.excludes_zero()) return true;
  const int sign = ends.sign() != 0 || !is_correlated(p) ? ends.sign() : proved_sign(cx, p);
  if (sign != 0) assume_nonnegative(cx, cx.scale(p, sign).offset(-1));
  return sign != 0;
}

void assume_nonzero(Context& cx, const Poly& p) {
  if (Node* common = p.constant == 0 && !is_linear(p) ? cx.common_factor(p) : nullptr) {
    for (Node* factor : common->factors)
      assume_condition(cx, negation(cx, zero(cx, factor->poly())));
    assume_condition(cx, negation(cx, zero(cx, cx.divide(p, common->poly()).multiple)));
    return;
  }
  if (assume_off_edge(cx, p)) return;
  keep(cx, Form::nonzero, p);
  cx.edit(cx.atom(Form::nonzero, std::array{p}, Type::boolean)).bounds = {1, 1};
  cx.edit(cx.atom(Form::zero, std::array{p}, Type::boolean)).bounds = {0, 0};
}

void assume_multiple(Context& cx, const Poly& x, const Poly& d) {
  if (d.is_constant() && x.size() == 1 && std::abs(x.terms[0].coefficient) != 1) {
    const auto step =
        congruences::cofactor(congruences::make(d.constant, -x.constant), x.terms[0].coefficient);
    cx.contradicted = cx.contradicted || !step;
    if (step && step->modulus > 1)
      assume_multiple(cx, x.terms[0].node->poly().offset(-step->residue), constant(step->modulus));
    return;
  }
  if (d.is_constant() && x.size() == 1) {
    narrow(cx, *x.terms[0].node, {},
           congruences::make(d.constant, congruences::Wide{-x.constant} * x.terms[0].coefficient));
  }
  const Poly whole = quotient(cx, x, d);
  const Poly rest = cx.subtract(x, cx.multiply(d, whole));
  if (!rest.is_constant()) assume_zero(cx, rest, whole);
  cx.contradicted = cx.contradicted || (rest.is_constant() && !rest.is(0));
}

bool occurs_outside(const Node& atom, const Poly& p, const Poly& exempt, int& visits) {
  return std::ranges::any_of(p.terms, [&](const Term& term) {
    if ((atom.symbols & ~term.node->symbols) != 0 || term.node->index < atom.index)
      return term.node->form == Form::verbatim;
    return std::ranges::any_of(term.node->factors, [&](const Node* factor) {
      if (factor == &atom || factor->form == Form::verbatim || --visits < 0) return true;
      if (factor->known.pinned || coefficient_of(exempt, *factor) != 0) return false;
      return std::ranges::any_of(factor->operands, [&](const Poly& operand) {
        return occurs_outside(atom, operand, exempt, visits);
      });
    });
  });
}

/// The term of `p == 0` to solve for: a symbol if one will do, and the newest.
const Term* solvable_term(Context& cx, const Poly& p, const Poly& defining) {
  const Term* best = nullptr;
  int tries = 0;
  for (auto term = p.terms.rbegin(); term != p.terms.rend() && tries < 8; ++term) {
    const Node& node = *term->node;
    if (std::abs(term->coefficient) != 1 || node.form == Form::product ||
        node.known.replacement != nullptr || coefficient_of(defining, node) != 0 ||
        (best != nullptr && node.form != Form::symbol)) {
      continue;
    }
    ++tries;
    int visits = 1024 + static_cast<int>(p.size());
    if (occurs_outside(node, cx.subtract(p, cx.term(term->coefficient, term->node)), defining,
                       visits))
      continue;
    best = &*term;
    if (node.form == Form::symbol) break;
  }
  return best;
}

/// Solves a*b == 4*c for the product. The fact stays in use, since searches go by atoms.
void replace_product(Context& cx, const Poly& p) {
  const auto is_symbol = [](const Term& term) { return term.node->form == Form::symbol; };
  const Term& term = *std::find_if_not(p.terms.begin(), p.terms.end() - 1, is_symbol);
  const Poly rest = cx.combine(p, -sign_of(term.coefficient), term.node->poly(), 1);
  if (term.node->form != Form::product || std::abs(term.coefficient) != 1 ||
      term.node->known.replacement != nullptr || !std::ranges::all_of(rest.terms, is_symbol)) {
    return;
  }
  cx.edit(*term.node).replacement = &cx.arena().make(rest);
  cx.touch(term.node->symbols);
}

/// `defining` is the quotient in x - d*(x // d) == 0, which may then stand for part of x.
void assume_zero(Context& cx, const Poly& p, const Poly& defining) {
  const Context::Deeper deeper(cx);
  if (p.size() == 1) {
    if (p.terms[0].node->form != Form::symbol) keep(cx, Form::zero, p);
    assume_within(cx, p, {0, 0});
    return;
  }
  const Term* solved = solvable_term(cx, p, defining);
  Fact& fact = keep(cx, Form::zero, p);
  propagate(cx, p);
  propagate(cx, cx.negate(p));
  for (const Term& term : p.size() <= 4 ? p.terms : std::span<const Term>()) {
    const Poly rest = cx.combine(p, -1, term.node->poly(), term.coefficient);
    const auto step = congruences::cofactor(congruence(cx, rest), term.coefficient);
    cx.contradicted = cx.contradicted || !step;
    if (step) narrow(cx, *term.node, {}, *step);
  }
  if (defining.is_constant() && std::ranges::any_of(p.terms, [](const Term& term) {
        return term.node->form == Form::maximum;
      })) {
    spread(cx, p);
    spread(cx, cx.negate(p));
  }
  if (solved == nullptr) replace_product(cx, p);
  Node* const atom = solved != nullptr ? solved->node : nullptr;
  if (atom == nullptr || cx.contradicted || atom->known.replacement != nullptr) return;

  fact.solved = true;
  for (const Term& term : defining.terms) {
    if (term.node->form == Form::quotient) cx.edit(*term.node).pinned = true;
  }
  const Poly value = cx.combine(p, -solved->coefficient, atom->poly(), 1);
  Known& known = cx.edit(*atom);
  known.replacement = &cx.arena().make(value);
  known.shrinks = weight_of(value) <= atom->weight + weights::leaf / 2 && defining.is_constant();
  cx.touch(atom->symbols);
  cx.changed.push_back(atom);
  const Congruence step = known.congruence;
  assume_within(cx, value, known.bounds);
  if (step.modulus > 1 && defining.is_constant())
    assume_multiple(cx, value.offset(-step.residue), constant(step.modulus));
}

void assume_float_comparison(Context& cx, const Node& node, bool truth) {
  for (const std::size_t side : {0, 1}) {
    const Kind relation = side == 0 ? node.op : mirrored_comparison(node.op);
    narrow(
        cx, *node.operands[side].terms[0].node,
        float_ranges::compared_with(relation, truth, range_of(cx, node.operands[1 - side]).real()));
  }
}

void assume_condition(Context& cx, const Poly& condition) {
  if (condition.is_constant()) {
    cx.contradicted = cx.contradicted || condition.is(0);
    return;
  }
  if (cx.contradicted) return;
  const Context::Deeper deeper(cx);
  Node& node = *condition.terms[0].node;
  if (const std::optional<Poly> plain =
          node.form == Form::all ? std::nullopt : as_bounds(cx, node)) {
    assume_condition(cx, *plain);
    return;
  }
  switch (node.form) {
    case Form::nonnegative:
      assume_nonnegative(cx, node.operands[0]);
      return;
    case Form::zero:
      assume_zero(cx, node.operands[0]);
      return;
    case Form::nonzero:
      assume_nonzero(cx, node.operands[0]);
      return;
    case Form::all:
      for (const Poly& clause : node.operands) {
        if (cx.step()) assume_condition(cx, rebuild(cx, clause));
      }
      return;
    case Form::any:
    case Form::choice:
      keep(cx, Form::any, condition);
      return;
    case Form::negation:
      narrow(cx, *node.operands[0].terms[0].node, Bounds{0, 0});
      return;
    default:
      narrow(cx, node, Bounds{1, 1});
  }
}

void narrow_factors(Context& cx, const Node& node, Bounds ends) {
  for (std::size_t i = 0; i < node.factors.size() && node.factors.size() <= 8; ++i) {
    Node& factor = *node.factors[i];
    if (ends.excludes_zero()) assume_off_edge(cx, factor.poly());
    const Bounds others = bounds(cx, cx.split(node.poly(), factor).multiple);
    if (others.lo <= 0) continue;
    const auto least = [&](std::int64_t lo) {
      if (lo == -Bounds::none) return lo;
      return machine::ceildiv(lo, lo < 0 ? others.lo : others.hi);
    };
    narrow(cx, factor, Bounds{least(ends.lo), -least(-ends.hi)});
  }
}

/// Passes on to a node's operands the ends of its bounds that are new.
void narrow_operands(Context& cx, Node& node, Bounds fresh) {
  const Bounds ends = node.known.bounds;
  const std::span<const Poly> operands = node.operands;
  if (node.form == Form::product) {
    narrow_factors(cx, node, ends);
  } else if (node.form == Form::group) {
    assume_within(cx, operands[0], fresh);
  } else if (node.form == Form::quotient && bounds(cx, operands[1]).lo >= 0) {
    if (fresh.has_lo()) assume_nonnegative(cx, cx.combine(operands[0], 1, operands[1], -fresh.lo));
    if (fresh.has_hi())
      assume_nonnegative(cx, cx.combine(operands[0], -1, operands[1], fresh.hi + 1).offset(-1));
  } else if (node.form == Form::remainder) {
    if (fresh.lo > 0) assume_within(cx, operands[1], {fresh.lo, Bounds::none});
    if (ends.is_point()) assume_multiple(cx, operands[0].offset(-ends.lo), operands[1]);
  } else if (node.form == Form::maximum) {
    for (const Poly& operand : operands) assume_within(cx, operand, {-Bounds::none, fresh.hi});
    const auto reaches = [&](const Poly& operand) { return bounds(cx, operand).hi >= ends.lo; };
    if (std::ranges::count_if(operands, reaches) == 1) {
      assume_within(cx, *std::ranges::find_if(operands, reaches), {ends.lo, Bounds::none});
    }
  } else if (node.form == Form::choice && node.type == Type::integer) {
    for (const std::size_t arm : {1, 2}) {
      if (const Bounds both = meet(bounds(cx, operands[arm]), ends); both.lo <= both.hi) continue;
      assume_condition(cx, arm == 1 ? negation(cx, operands[0]) : operands[0]);
      assume_within(cx, operands[3 - arm], ends);
      break;
    }
  } else if (node.form == Form::opaque && is_comparison(node.op)) {
    assume_float_comparison(cx, node, ends.lo == 1);
  } else if (node.op == Kind::trunc_mod && ends.is_point()) {
    assume_multiple(cx, operands[0].offset(-ends.lo), operands[1]);
  }
}

void revisit(Context& cx, Fact& fact) {
  if (fact.retired || fact.solved || !cx.touched_since(symbols_in(fact.poly), fact.checked_at))
    return;
  fact.checked_at = cx.now();
  const Poly now = rebuild(cx, fact.poly);
  if (now == fact.poly) {
    if (fact.form == Form::nonzero && assume_off_edge(cx, now)) cx.retire(fact);
    if (fact.form == Form::nonnegative || fact.form == Form::zero) propagate(cx, now);
    if (fact.form == Form::zero) propagate(cx, cx.negate(now));
    return;
  }
  // A fact may now look trivial only through what it taught about an atom or a product. It then
  // stays, since it is how a search gets from the symbols to that node.
  if (!now.is_constant() || (is_linear(fact.poly) && weight_of(fact.poly) < weights::other))
    cx.retire(fact);
  if (fact.form == Form::any) return assume_condition(cx, now);
  if (fact.form == Form::nonnegative) return assume_condition(cx, nonnegative(cx, now));
  const Poly equation = zero(cx, now);
  assume_condition(cx, fact.form == Form::zero ? equation : negation(cx, equation));
}

/// Runs a step of taking in facts. One that meets a limit has still only added what is true.
void attempt(Context& cx, const auto& step) {
  const bool eager = std::exchange(cx.eager, true);
  try {
    step();
  } catch (const TooLarge&) {
    cx.imprecise = true;
  }
  cx.eager = eager;
}

}  // namespace

void narrow(Context& cx, Node& node, Bounds ends, Congruence step) {
  const Known& before = known(cx, node);
  const Bounds old = before.bounds;
  if (step.modulus == 1 && ends.lo <= old.lo && ends.hi >= old.hi) return;
  const std::optional<Congruence> both = congruences::meet(before.congruence, step);
  if (both) ends = aligned(meet(old, ends), *both);
  cx.contradicted = cx.contradicted || !both || ends.lo > ends.hi;
  if (cx.contradicted || (ends == old && *both == before.congruence)) return;
  Known& after = cx.edit(node);
  after.bounds = ends;
  after.congruence = *both;
  cx.touch(node.symbols);
  if (after.mentions != nullptr) cx.changed.push_back(&node);
  if ((node.form == Form::symbol && after.replacement == nullptr) || !cx.step()) return;
  const Context::Deeper deeper(cx);
  const Bounds fresh{ends.lo > old.lo ? ends.lo : -Bounds::none,
                     ends.hi < old.hi ? ends.hi : Bounds::none};
  if (after.replacement != nullptr) assume_within(cx, *after.replacement, fresh);
  narrow_operands(cx, node, fresh);
}

void narrow(Context& cx, Node& node, const Range& range) {
  if (node.type == Type::real) {
    const FloatRange values = float_ranges::meet(known(cx, node).real, range.real());
    cx.contradicted = cx.contradicted || values.empty();
    if (cx.contradicted || values == node.known.real) return;
    cx.edit(node).real = values;
    cx.touch(node.symbols);
    if (node.known.mentions != nullptr) cx.changed.push_back(&node);
    return;
  }
  attempt(cx, [&] {
    if (node.type == Type::integer) {
      narrow(cx, node, to_bounds(cx, range.integer().interval()), range.integer().congruence());
    } else {
      narrow(cx, node,
             Bounds{range.boolean().may_be_false ? 0 : 1, range.boolean().may_be_true ? 1 : 0});
    }
  });
}

void assume_lazily(Context& cx, const Poly& condition) {
  attempt(cx, [&] { assume_condition(cx, condition); });
}

void assume(Context& cx, const Poly& condition) {
  assume_lazily(cx, condition);
  if (!cx.changed.empty()) settle(cx);
}

void settle(Context& cx) {
  // Bounds can creep up for ever, as under x < y and y < x, so the rounds are counted.
  constexpr int rounds = 4;
  constexpr int newest = 48;
  for (int round = 0; round < rounds && !cx.changed.empty(); ++round) {
    const Nodes atoms = std::exchange(cx.changed, {});
    for (const Node* atom : atoms) {
      int looked = 0;
      for (const Mention* at = atom->known.mentions; at != nullptr && ++looked <= newest;
           at = at->older) {
        if (cx.contradicted || cx.spent()) break;
        attempt(cx, [&] { revisit(cx, *at->fact); });
      }
    }
  }
  cx.changed.clear();
}

bool occurs(const Node& atom, const Poly& p) {
  detail::StackTable<bool, 16> seen;
  Polys pending{p};
  while (!pending.empty()) {
    const Poly next = pending.back();
    pending.pop_back();
    for (const Node* factor : Ring::atoms_of(next)) {
      if (factor == &atom || (factor->form == Form::verbatim && factor->symbols != 0)) return true;
      if ((atom.symbols & ~factor->symbols) != 0 || seen.get(factor->index) != nullptr) continue;
      seen.push(factor->index, true);
      pending.append(factor->operands);
    }
  }
  return false;
}

}  // namespace symwalk::algebra
