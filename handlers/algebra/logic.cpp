// And, Or and Where. Clauses keep their order, since an earlier one may be what keeps a later one
// defined. A law that would evaluate something in a new place asks that it be total.

#include "algebra/comparison.hpp"
#include "algebra/facts.hpp"
#include "algebra/rules.hpp"
#include "algebra/search.hpp"

namespace symwalk::algebra {
namespace {

/// Longer lists are not checked for clauses that later ones imply.
constexpr std::size_t few_clauses = 12;

Form dual(Form form) { return form == Form::all ? Form::any : Form::all; }

Poly decided(Context& cx, const Poly& condition) {
  if (condition.is_constant() || cx.spent()) return condition;
  if (is_evident(cx, condition)) return constant(1);
  return is_evident(cx, negation(cx, condition)) ? constant(0) : condition;
}

/// A junction of clauses that need no further work.
Poly joined(Context& cx, Form form, std::span<const Poly> clauses) {
  if (clauses.size() <= 1)
    return clauses.empty() ? constant(form == Form::all ? 1 : 0) : clauses[0];
  return settled(cx, cx.atom(form, clauses, Type::boolean));
}

/// The clause as it would stand in a conjunction: itself under `all`, negated under `any`.
Poly going_on(Context& cx, Form form, const Poly& clause) {
  return form == Form::all ? clause : negation(cx, clause);
}

/// One comparison for `a and b`: p >= 0 with p <= 0 or with p != 0.
std::optional<Poly> merged(Context& cx, const Poly& a, const Poly& b) {
  const Node* x = a.node();
  const Node* y = b.node();
  if (x == nullptr || y == nullptr || x->symbols != y->symbols) return std::nullopt;
  if (x->form != Form::nonnegative) std::swap(x, y);
  if (x->form != Form::nonnegative || (y->form != Form::nonnegative && y->form != Form::nonzero))
    return std::nullopt;
  const Poly& p = x->operands[0];
  const Poly& q = y->operands[0];
  const bool opposite = cx.add(p, q).is(0);
  if (y->form == Form::nonnegative) {
    // Not through `zero`, which would try to split it in two again.
    if (!opposite) return std::nullopt;
    return settled(cx, Form::zero, {cx.scale(p, leading_sign(p))}, Type::boolean);
  }
  return opposite || p == q ? std::optional(nonnegative(cx, p.offset(-1))) : std::nullopt;
}

void erase(Polys& clauses, std::size_t index) {
  std::rotate(clauses.begin() + index, clauses.begin() + index + 1, clauses.end());
  clauses.pop_back();
}

// The two compare one polynomial, so the later is defined where the earlier is.
void merge_pairs(Context& cx, Form form, Polys& clauses) {
  for (std::size_t i = 0; i < clauses.size(); ++i) {
    for (std::size_t j = i + 1; j < clauses.size(); ++j) {
      const auto one = merged(cx, going_on(cx, form, clauses[i]), going_on(cx, form, clauses[j]));
      if (!one || one->is_constant()) continue;
      clauses[i] = going_on(cx, form, *one);
      erase(clauses, j);
      j = i;
    }
  }
}

/// Simplifies each clause under the later ones, where those are total.
void look_back(Context& cx, Form form, Polys& clauses) {
  for (std::size_t i = clauses.size() - 1; i-- > 0;) {
    if (is_partial(clauses[i + 1]) || !cx.step()) return;
    const Context::Branch branch(cx);
    for (std::size_t j = 0; j < clauses.size(); ++j) {
      if (j != i) assume(cx, going_on(cx, form, clauses[j]));
    }
    if (cx.contradicted) continue;
    const Poly value = decided(cx, rebuild(cx, clauses[i]));
    if (value.is(form == Form::all ? 1 : 0)) {
      erase(clauses, i);
    } else if (value.is_constant()) {
      clauses = {value};
      return;
    } else if (weight_of(value) + weights::other / 2 < weight_of(clauses[i]) &&
               !is_partial(value)) {
      clauses[i] = value;
    }
  }
}

/// (a and b) or (a and c) is a and (b or c), and likewise for the dual, if all are total.
std::optional<Poly> factored(Context& cx, Form form, const Polys& clauses) {
  const auto parts_of = [&](const Poly& clause) {
    const Node* node = clause.node();
    return node != nullptr && node->form == dual(form) ? node->operands : std::span(&clause, 1);
  };
  if (std::ranges::any_of(clauses, is_partial)) return std::nullopt;
  for (const Poly& shared : parts_of(clauses[0])) {
    Polys rests;
    for (const Poly& clause : clauses) {
      Polys rest;
      std::ranges::remove_copy(parts_of(clause), std::back_inserter(rest), shared);
      if (rest.size() == parts_of(clause).size()) break;
      rests.push_back(joined(cx, dual(form), rest));
    }
    if (rests.size() == clauses.size()) {
      return junction(cx, dual(form), std::array{shared, junction(cx, form, rests)});
    }
  }
  return std::nullopt;
}

/// A choice between integers as something simpler: one of its arms, a maximum or a minimum.
std::optional<Poly> without_choice(Context& cx, const Poly& condition, const Poly& yes,
                                   const Poly& no) {
  if (is_partial(yes) || is_partial(no) || yes.same_terms(no)) return std::nullopt;
  const Poly gap = recombine(cx, cx.subtract(yes, no));
  struct Order {
    bool at_least;
    bool at_most;
  };
  const auto order_under = [&](const Poly& given) {
    const Context::Branch branch(cx);
    assume(cx, given);
    const Poly now = rebuild(cx, gap);
    return Order{is_nonnegative(cx, now), is_nonnegative(cx, cx.negate(now))};
  };
  const Order taken = order_under(condition);
  if (taken.at_least && taken.at_most) return no;
  const Order other = order_under(negation(cx, condition));
  if (other.at_least && other.at_most) return yes;
  if (taken.at_least && other.at_most) return maximum(cx, std::array{yes, no});
  if (taken.at_most && other.at_least) return minimum(cx, std::array{yes, no});
  return std::nullopt;
}

/// A comparison of something with two values, as a polynomial that is 1 where it holds and else 0.
std::optional<Poly> as_indicator(Context& cx, const Node& condition) {
  const Form form = condition.form;
  if (form != Form::nonnegative && form != Form::zero && form != Form::nonzero) return std::nullopt;
  const Poly& p = condition.operands[0];
  const Bounds ends = bounds(cx, p);
  if (ends == Bounds{-1, 0}) return form == Form::nonzero ? cx.negate(p) : p.offset(1);
  if (ends != Bounds{0, 1} || form == Form::nonnegative) return std::nullopt;
  return form == Form::nonzero ? p : cx.negate(p).offset(1);
}

std::optional<Poly> as_junction(Context& cx, const Poly& condition, const Poly& yes,
                                const Poly& no) {
  if (!yes.is_constant() && !no.is_constant()) return std::nullopt;
  const Poly& fixed = no.is_constant() ? no : yes;
  const Poly& other = no.is_constant() ? yes : no;
  // The clause that goes on to the other arm, as each junction reads it.
  const bool flipped = no.is_constant() == fixed.is(1);
  return junction(cx, fixed.is(1) ? Form::any : Form::all,
                  std::array{flipped ? negation(cx, condition) : condition, other});
}

/// Where(c, Where(d, a, b), b) is Where(c and d, a, b), and likewise with the arms swapped.
std::optional<Poly> with_one_condition(Context& cx, Type type, const Poly& condition,
                                       const Poly& nested, const Poly& other) {
  for (const Term& term : nested.terms) {
    const Node& inner = *term.node;
    if (inner.form != Form::choice) continue;
    const Poly rest = cx.subtract(nested, cx.term(term.coefficient, term.node));
    for (const std::size_t same : {1, 2}) {
      if (cx.combine(rest, 1, inner.operands[same], term.coefficient) != other) continue;
      const Poly second = same == 2 ? inner.operands[0] : negation(cx, inner.operands[0]);
      return choice(cx, type, junction(cx, Form::all, std::array{condition, second}),
                    cx.combine(rest, 1, inner.operands[3 - same], term.coefficient), other);
    }
  }
  return std::nullopt;
}

bool reads_negated(const Node& condition) {
  if (condition.form == Form::nonnegative) return leading_sign(condition.operands[0]) < 0;
  return condition.form == Form::nonzero || condition.form == Form::negation ||
         condition.form == Form::any;
}

}  // namespace

Poly negation(Context& cx, const Poly& condition) {
  if (condition.is_constant()) return constant(1 - condition.constant);
  const Node& node = *condition.terms[0].node;
  switch (node.form) {
    case Form::nonnegative:
      return settled(cx, Form::nonnegative, {cx.complement(node.operands[0])}, Type::boolean);
    case Form::zero:
    case Form::nonzero:
      return settled(cx, node.form == Form::zero ? Form::nonzero : Form::zero, {node.operands[0]},
                     Type::boolean);
    case Form::negation:
      return node.operands[0];
    case Form::all:
    case Form::any: {
      if (!cx.step()) break;
      Polys clauses;
      for (const Poly& clause : node.operands) {
        const Poly opposite = negation(cx, clause);
        if (opposite.is(node.form == Form::all ? 1 : 0)) return opposite;
        if (!opposite.is_constant()) clauses.push_back(opposite);
      }
      return joined(cx, dual(node.form), clauses);
    }
    default:
      break;
  }
  return settled(cx, Form::negation, {condition}, Type::boolean);
}

Poly junction(Context& cx, Form form, std::size_t count, const Deferred& clause) {
  const Context::Deeper deeper(cx);
  const Poly stop = constant(form == Form::all ? 0 : 1);
  Polys clauses;
  {
    const Context::Branch branch(cx);
    for (std::size_t i = 0; i < count; ++i) {
      const Poly next = decided(cx, clause(i));
      if (next == stop) return stop;
      if (next.is_constant()) continue;
      const Node& node = *next.terms[0].node;
      clauses.append(node.form == form ? node.operands : std::span(&next, 1));
      if (i + 1 == count && cx.eager) break;
      assume(cx, going_on(cx, form, next));
      if (cx.contradicted) return stop;
    }
  }
  if (!cx.eager && clauses.size() > 1 && clauses.size() <= few_clauses) {
    merge_pairs(cx, form, clauses);
    look_back(cx, form, clauses);
    if (clauses.size() > 1) {
      if (const std::optional<Poly> shorter = factored(cx, form, clauses)) return *shorter;
      const Poly whole = joined(cx, form, clauses);
      if (whole.node() == nullptr || weight_of(whole) < 4 * weights::other) return whole;
      return as_bounds(cx, *whole.node()).value_or(whole);
    }
  }
  return joined(cx, form, clauses);
}

Poly junction(Context& cx, Form form, std::span<const Poly> clauses) {
  return junction(cx, form, clauses.size(), [&](std::size_t i) { return rebuild(cx, clauses[i]); });
}

Poly choice(Context& cx, Type type, const Poly& condition, const Deferred& arm) {
  const Context::Deeper deeper(cx);
  const Poly known = decided(cx, condition);
  std::array<std::optional<Poly>, 2> arms;
  for (std::size_t i = 0; i < 2; ++i) {
    if (known.is(static_cast<std::int64_t>(i))) continue;
    const Context::Branch branch(cx);
    assume(cx, i == 0 ? known : negation(cx, known));
    if (cx.contradicted && (i == 0 ? !known.is(1) : arms[0].has_value())) continue;
    arms[i] = arm(i);
  }
  if (arms[0] && arms[1]) return choice(cx, type, known, *arms[0], *arms[1]);
  return arms[0] ? *arms[0] : arms[1].value_or(Poly{});
}

Poly choice(Context& cx, Type type, const Poly& condition, const Poly& yes, const Poly& no) {
  if (condition.is_constant() || yes == no) return condition.is(0) ? no : yes;
  const Context::Deeper deeper(cx);
  if (type == Type::boolean) {
    if (const std::optional<Poly> plain = as_junction(cx, condition, yes, no)) return *plain;
  }
  const Poly opposite = negation(cx, condition);
  if (opposite.is_constant()) return opposite.is(0) ? yes : no;
  if (const auto one = with_one_condition(cx, type, condition, yes, no)) return *one;
  if (const auto one = with_one_condition(cx, type, opposite, no, yes)) return *one;
  Poly shared;
  if (type == Type::integer) {
    if (const auto one =
            yes.same_terms(no) ? as_indicator(cx, *condition.terms[0].node) : std::nullopt) {
      return cx.combine(no, 1, *one, plus(yes.constant, -no.constant));
    }
    if (const std::optional<Poly> plain =
            cx.step() ? without_choice(cx, condition, yes, no) : std::nullopt)
      return *plain;
    Sum both;
    both.constant = yes.constant == no.constant ? yes.constant : 0;
    for (const Term& term : yes.terms) {
      if (coefficient_of(no, *term.node) == term.coefficient) both.terms.push_back(term);
    }
    shared = cx.finish(both);
  }
  const Poly a = cx.subtract(yes, shared);
  const Poly b = cx.subtract(no, shared);
  const bool flip = reads_negated(*condition.terms[0].node);
  return cx.add(shared, settled(cx, Form::choice,
                                {flip ? opposite : condition, flip ? b : a, flip ? a : b}, type));
}

}  // namespace symwalk::algebra
