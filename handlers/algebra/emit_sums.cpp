// Sums and products as text: Horner's rule on the costliest repeated atom, which also finds again
// the factors of a product that was multiplied out.

#include "algebra/emitter.hpp"
#include "algebra/rules.hpp"
#include "range/congruence.hpp"

namespace symwalk::algebra {
namespace {

std::size_t length(const Poly& p) { return p.size() + (p.constant != 0 ? 1 : 0); }

std::int64_t signed_content(const Poly& p) {
  const bool negative =
      std::ranges::all_of(p.terms, [](const Term& term) { return term.coefficient < 0; }) &&
      p.constant <= 0;
  return congruences::gcd(Ring::content(p), p.constant) * (negative ? -1 : 1);
}

/// The atom whose repeats weigh most; null if none repeats.
Node* most_repeated(const Poly& p) {
  if (is_linear(p)) return nullptr;
  detail::StackTable<int, 16> counts;
  Node* best = nullptr;
  double best_saving = 0;
  for (const Term& term : p.terms) {
    const Node* previous = nullptr;
    for (Node* atom : term.node->factors) {
      if (std::exchange(previous, atom) == atom) continue;
      std::uint32_t at = counts.find(atom->index);
      if (at == detail::absent) at = counts.push(atom->index, 0);
      const double saving = counts[at]++ * std::max(atom->weight, 1.0);
      if (saving > best_saving ||
          (saving > 0 && saving == best_saving && atom->shape < best->shape)) {
        best = atom;
        best_saving = saving;
      }
    }
  }
  return best;
}

}  // namespace

Emitter::Built Emitter::make(Kind kind, std::span<const Built> operands) {
  if (operands.size() == 1 && info(kind).arity == Arity::folded) return operands[0];
  detail::SmallVector<Expr, 8> exprs;
  Cost cost;
  for (const Built& operand : operands) {
    exprs.push_back(operand.expr);
    cost = cost + operand.cost;
  }
  const Expr expr = program_.apply(kind, exprs);
  return {expr, expr.kind() == Kind::constant ? Cost{} : cost + own_cost(expr)};
}

Emitter::Built Emitter::sum(Pieces& pieces) {
  if (pieces.empty()) return number(0);
  std::ranges::sort(pieces, [](const Piece& a, const Piece& b) {
    const auto rank = [](const Piece& piece) {
      return piece.size.expr.kind() == Kind::constant ? 2 : static_cast<int>(piece.negative);
    };
    return rank(a) != rank(b) ? rank(a) < rank(b) : compare(a.size.expr, b.size.expr) < 0;
  });
  // The first term should not need a negation: a positive one, else one with a coefficient.
  const auto has_coefficient = [](const Piece& piece) {
    return piece.size.expr.kind() == Kind::mul &&
           piece.size.expr.operand(0).kind() == Kind::constant;
  };
  Piece* lead = std::ranges::find(pieces, false, &Piece::negative);
  if (lead == pieces.end()) lead = std::ranges::find_if(pieces, has_coefficient);
  if (lead == pieces.end())
    lead = pieces.back().size.expr.kind() == Kind::constant ? &pieces.back() : pieces.begin();
  std::rotate(pieces.begin(), lead, lead + 1);
  Builts terms;
  for (const Piece& piece : pieces) {
    if (piece.negative && terms.empty() && has_coefficient(piece)) {
      detail::SmallVector<Expr, 8> factors;
      for (const Expr factor : piece.size.expr.operands()) factors.push_back(factor);
      factors[0] = program_.apply(Kind::neg, {factors[0]});
      terms.push_back({program_.apply(Kind::mul, factors), piece.size.cost});
    } else {
      terms.push_back(piece.negative ? make(Kind::neg, {piece.size}) : piece.size);
    }
  }
  return make(Kind::add, terms);
}

Emitter::Piece Emitter::product(std::int64_t coefficient, Builts& factors) {
  if (std::abs(coefficient) != 1 || factors.empty())
    factors.push_back(number(std::abs(coefficient)));
  std::ranges::sort(factors,
                    [](const Built& a, const Built& b) { return compare(a.expr, b.expr) < 0; });
  Builts powers;
  for (Built* run = factors.begin(); run != factors.end();) {
    Built* const end = std::find_if(run, factors.end(),
                                    [&](const Built& other) { return !other.expr.is(run->expr); });
    powers.push_back(end - run == 1 ? *run : make(Kind::pow_by_natural, {*run, number(end - run)}));
    run = end;
  }
  return {make(Kind::mul, powers), coefficient < 0};
}

Emitter::Piece Emitter::term(const Term& term) {
  Builts factors;
  std::int64_t coefficient = term.coefficient;
  for (Node* each : term.node->factors) {
    // An atom may read better negated: -Max(-a, -b) is Min(a, b).
    const std::optional<Piece> mirrored = absorbing(*each, -1, {});
    const Built plain = atom(*each);
    const bool mirror = mirrored && (mirrored->size.cost < plain.cost ||
                                     (mirrored->size.cost == plain.cost && coefficient < 0));
    factors.push_back(mirror ? mirrored->size : plain);
    if (mirror) coefficient = -coefficient;
  }
  return product(coefficient, factors);
}

/// Appends the factors of `p` but for a number, which it returns.
std::int64_t Emitter::add_factors(const Poly& p, Builts& factors) {
  if (p.is_constant()) return p.constant;
  const std::int64_t content = signed_content(p);
  Pieces pieces;
  collect(cx_.shrink(p, content), pieces);
  if (pieces.size() > 1 || pieces[0].size.expr.kind() != Kind::mul) {
    const bool negative = pieces.size() == 1 && std::exchange(pieces[0].negative, false);
    factors.push_back(sum(pieces));
    return negative ? -content : content;
  }
  // The product's cost rides on its first factor.
  Cost cost = pieces[0].size.cost;
  cost.arithmetic -= pieces[0].size.expr.arity() - 1;
  for (const Expr factor : pieces[0].size.expr.operands())
    factors.push_back({factor, std::exchange(cost, {})});
  return pieces[0].negative ? -content : content;
}

bool Emitter::take_common_factor(Poly& p, Pieces& pieces) {
  const Node* const shared = style_.factored && cx_.step() ? most_repeated(p) : nullptr;
  if (shared == nullptr) return false;
  const auto [multiple, rest] = cx_.split(p, *shared);
  const std::int64_t content = signed_content(multiple);
  Poly inner = cx_.shrink(multiple, content);
  Poly outer = cx_.scale(shared->poly(), content);
  p = rest;
  // The multiplier, less any atoms common to its terms, may divide other terms as well.
  if (Node* common = inner.constant == 0 ? cx_.common_factor(inner) : nullptr) {
    inner = cx_.divide(inner, common->poly()).multiple;
    outer = cx_.multiply(outer, common->poly());
  }
  if (const Split more = cx_.divide(rest, inner);
      length(more.rest) + length(more.multiple) < length(rest) &&
      weight_of(more.rest) + weight_of(more.multiple) <= weight_of(rest)) {
    outer = cx_.add(outer, more.multiple);
    p = more.rest;
  }
  Builts factors;
  const std::int64_t first = add_factors(outer, factors);
  pieces.push_back(product(times(first, add_factors(inner, factors)), factors));
  return true;
}

void Emitter::collect_terms(const Poly& p, Pieces& pieces) {
  std::int64_t offset = p.constant;
  // Terms with one coefficient share a multiplication.
  detail::SmallVector<Term, 16> terms(p.terms);
  std::ranges::stable_sort(terms, {}, [](const Term& each) { return std::abs(each.coefficient); });
  for (const Term* run = terms.begin(); run != terms.end();) {
    const std::int64_t size = std::abs(run->coefficient);
    const Term* const end = std::find_if(run, std::as_const(terms).end(), [&](const Term& other) {
      return std::abs(other.coefficient) != size;
    });
    if (style_.factored && size > 1 && end - run > 1) {
      const bool takes_offset =
          offset % size == 0 && end - run == static_cast<std::ptrdiff_t>(p.size());
      Builts factors;
      const std::int64_t coefficient = add_factors(
          {cx_.arena().copy(std::span(run, end)), takes_offset ? std::exchange(offset, 0) : 0},
          factors);
      pieces.push_back(product(coefficient, factors));
      run = end;
    }
    for (; run != end; ++run) {
      const bool may_absorb =
          style_.factored && offset != 0 && offset % size == 0 && run->node->form != Form::product;
      if (const std::optional<Piece> inside =
              may_absorb ? absorbing(*run->node, sign_of(run->coefficient), constant(offset / size))
                         : std::nullopt) {
        const Piece apart = term({sign_of(run->coefficient), run->node});
        if (inside->size.cost <= apart.size.cost + Cost{0, 0, apart.negative ? 1U : 0U}) {
          Builts factors{inside->size};
          pieces.push_back(product(size, factors));
          offset = 0;
          continue;
        }
      }
      pieces.push_back(term(*run));
    }
  }
  if (offset != 0) pieces.push_back({number(std::abs(offset)), offset < 0});
}

void Emitter::collect(Poly p, Pieces& pieces) {
  const Context::Deeper deeper(cx_);
  while (take_common_factor(p, pieces)) {
  }
  collect_terms(p, pieces);
}

/// Uses the equations among the facts wherever they shorten `p`.
Poly Emitter::with_equations(Poly p) {
  constexpr std::size_t newest = 64;
  for (std::size_t i = cx_.facts.size();
       i-- > cx_.facts.size() - std::min(cx_.facts.size(), newest);) {
    const Fact& fact = *cx_.facts[i];
    if (fact.form != Form::zero || (symbols_in(fact.poly) & symbols_in(p)) == 0) continue;
    const Term heaviest =
        std::ranges::max(fact.poly.terms, {}, [](const Term& each) { return each.node->weight; });
    const Poly count = cx_.divide(p, cx_.term(heaviest.coefficient, heaviest.node)).multiple;
    const Poly other = cx_.subtract(p, cx_.multiply(count, fact.poly));
    if (weight_of(other) < weight_of(p) - weights::leaf / 2) p = other;
  }
  return p;
}

std::optional<Emitter::Built> Emitter::inside_extremum(const Poly& p) {
  constexpr std::size_t most = 4;
  for (const Term& term : p.size() <= most ? p.terms : std::span<const Term>()) {
    const Node& node = *term.node;
    if (node.form != Form::maximum || node.operands.size() > most || p.size() == 1) continue;
    const Poly rest = cx_.subtract(p, cx_.term(term.coefficient, term.node));
    const bool cancels = std::ranges::any_of(node.operands, [&](const Poly& operand) {
      return coefficient_of(operand, *rest.terms[0].node) != 0;
    });
    if (cancels && weight_of(rest) < weights::other && cx_.step())
      return extremum(node, term.coefficient, rest);
  }
  return std::nullopt;
}

Emitter::Built Emitter::integer(const Poly& given) {
  const Poly p = style_.equations ? with_equations(given) : given;
  if (p.is_constant()) return number(p.constant);
  Pieces pieces;
  collect(p, pieces);
  const Built apart = sum(pieces);
  const std::optional<Built> inside = style_.factored ? inside_extremum(p) : std::nullopt;
  return inside && inside->cost < apart.cost ? *inside : apart;
}

}  // namespace symwalk::algebra
