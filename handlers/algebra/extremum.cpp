#include "algebra/rules.hpp"
#include "algebra/search.hpp"
#include "range/congruence.hpp"

namespace symwalk::algebra {
namespace {

/// Up to this many operands, every pair is compared by a search.
constexpr std::size_t few = 8;

/// a + k*Max(b, c) among the operands gives a + k*b and a + k*c, unless `a` is costly to repeat.
void flatten_into(Context& cx, const Poly& operand, Polys& flat) {
  for (const Term& term : operand.terms) {
    if (term.node->form != Form::maximum || term.coefficient < 0) continue;
    const Poly rest = cx.subtract(operand, cx.term(term.coefficient, term.node));
    if (weight_of(rest) >= weights::other || rest.size() > few) break;
    for (const Poly& inner : term.node->operands)
      flat.push_back(cx.combine(rest, 1, inner, term.coefficient));
    return;
  }
  flat.push_back(operand);
}

void sort_operands(Polys& operands) {
  struct Keyed {
    std::uint32_t shape;
    Poly poly;
  };
  detail::SmallVector<Keyed, 6> keyed;
  for (const Poly& operand : operands) keyed.push_back({shape_of_terms(operand), operand});
  std::ranges::sort(keyed, [](const Keyed& a, const Keyed& b) {
    return a.shape != b.shape ? a.shape > b.shape : a.poly.constant > b.poly.constant;
  });
  operands.clear();
  for (const Keyed& each : keyed) {
    if (operands.empty() || !operands.back().same_terms(each.poly)) operands.push_back(each.poly);
  }
}

bool is_covered(Context& cx, const Poly& candidate, std::span<const Poly> others) {
  return std::ranges::any_of(others, [&](const Poly& other) {
    const Poly gap = cx.subtract(other, candidate);
    // A search cannot see through C's quotient, but the remainder that it leaves has bounds.
    const bool truncates = std::ranges::any_of(
        gap.terms, [](const Term& term) { return term.node->op == Kind::trunc_div; });
    return is_nonnegative(cx, truncates ? recombine(cx, gap) : gap);
  });
}

const Term* find_choice(const Poly& p) {
  const auto found =
      std::ranges::find(p.terms, Form::choice, [](const Term& term) { return term.node->form; });
  return found == p.terms.end() ? nullptr : &*found;
}

/// `p` where the choice that is its term takes that arm.
Poly in_arm(Context& cx, const Poly& p, const Term& term, std::size_t arm) {
  return cx.combine(p, 1, cx.subtract(term.node->operands[arm + 1], term.node->poly()),
                    term.coefficient);
}

/// An equal of `p` wherever either is above all the `others`. Any depth of minima, maxima and
/// choices may lie between: Max(a, Min(b, Max(c, d))) is Max(a, Min(b, d)) if c <= a.
Poly trimmed(Context& cx, const Poly& p, std::span<const Poly> others) {
  if (weight_of(p) < weights::other || !cx.step()) return p;
  const Context::Deeper deeper(cx);
  for (const int sign : {1, -1}) {
    Polys parts;
    flatten_into(cx, cx.scale(p, sign), parts);
    if (parts.size() == 1 || parts.size() > few) continue;
    Polys kept;
    for (const Poly& part : parts) {
      if (sign > 0 && is_covered(cx, part, others)) continue;
      kept.push_back(cx.scale(trimmed(cx, cx.scale(part, sign), others), sign));
    }
    if (kept.empty()) return parts[0];
    return std::ranges::equal(kept, parts) ? p : cx.scale(maximum(cx, kept), sign);
  }
  const Term* const term = find_choice(p);
  if (term == nullptr) return p;
  return choice(cx, Type::integer, term->node->operands[0],
                [&](std::size_t arm) { return trimmed(cx, in_arm(cx, p, *term, arm), others); });
}

/// A lighter maximum, from looking inside the minima and choices among its operands.
std::optional<Poly> through_operands(Context& cx, Polys operands) {
  double weight = weights::other * static_cast<double>(operands.size() - 1);
  for (const Poly& operand : operands) weight += weight_of(operand);
  for (std::size_t turn = 0; turn < operands.size(); ++turn) {
    std::ranges::rotate(operands, operands.begin() + 1);
    const Poly own = operands[0];
    const Term* const term = find_choice(own);
    if (term != nullptr && cx.step()) {
      const Poly inside = choice(cx, Type::integer, term->node->operands[0], [&](std::size_t) {
        Polys now;
        for (const Poly& operand : operands) now.push_back(rebuild(cx, operand));
        return maximum(cx, now);
      });
      if (weight_of(inside) < weight - weights::other / 2) return inside;
    }
    const auto is_nested = [](const Term& each) {
      return each.node->depth > 1 &&
             (each.node->form == Form::maximum || each.node->form == Form::choice);
    };
    if (std::ranges::none_of(own.terms, is_nested)) continue;
    operands[0] = trimmed(cx, own, operands.from(1));
    if (weight_of(operands[0]) < weight_of(own) - weights::other / 2) return maximum(cx, operands);
    operands[0] = own;
  }
  return std::nullopt;
}

void drop_dominated(Context& cx, Polys& operands) {
  const Poly floor = std::ranges::max(operands, {}, [&](const Poly& p) {
    const Bounds ends = bounds(cx, p);
    return std::pair(ends.lo, ends.hi);
  });
  const std::int64_t least = bounds(cx, floor).lo;
  const auto below = [&](const Poly& p) { return bounds(cx, p).hi <= least && p != floor; };
  operands.truncate(
      static_cast<std::size_t>(std::ranges::remove_if(operands, below).begin() - operands.begin()));
  if (operands.size() > few) return;
  // The heaviest go first, so that of two equal operands the lighter stays.
  std::ranges::stable_sort(operands, {}, weight_of);
  for (std::size_t i = operands.size(); i-- > 0 && operands.size() > 1;) {
    const Poly candidate = operands[i];
    std::swap(operands[i], operands.back());
    const std::span<const Poly> others(operands.data(), operands.size() - 1);

    // Max(a, -a, 0): the larger of two is at least their mean.
    const bool by_mean =
        others.size() == 2 &&
        bounds(cx, cx.combine(cx.add(others[0], others[1]), 1, candidate, -2)).lo >= -1;
    if (by_mean || is_covered(cx, candidate, others)) {
      operands.pop_back();
    } else {
      std::swap(operands[i], operands.back());
    }
  }
}

/// The terms that every operand has, and the constant of the first.
Poly shared_part(Context& cx, const Polys& operands) {
  Sum shared;
  for (const Term& term : operands[0].terms) {
    if (std::ranges::all_of(operands, [&](const Poly& p) {
          return coefficient_of(p, *term.node) == term.coefficient;
        })) {
      shared.terms.push_back(term);
    }
  }
  return cx.finish(shared);
}

/// A factor of every operand whose sign is known.
Poly shared_factor(Context& cx, const Polys& operands) {
  std::int64_t number = 0;
  Node* atoms = operands[0].is_constant() ? nullptr : operands[0].terms[0].node;
  for (const Poly& p : operands) {
    if (p.is(0)) continue;
    number = congruences::gcd(congruences::gcd(number, p.constant),
                              p.is_constant() ? 0 : Ring::content(p));
    atoms = p.constant == 0 ? cx.common_factor(atoms, cx.common_factor(p)) : nullptr;
  }
  Nodes natural;
  if (atoms != nullptr) {
    std::ranges::copy_if(atoms->factors, std::back_inserter(natural),
                         [&](Node* atom) { return bounds(cx, *atom).lo >= 0; });
  }
  return cx.term(std::max<std::int64_t>(number, 1), cx.product(natural));
}

/// Max(x // d, y // d, z) is Max(x, y, d*z) // d, for d > 0, which saves a division.
std::optional<Poly> under_one_division(Context& cx, const Polys& operands) {
  if (operands.size() > few) return std::nullopt;
  const Poly* divisor = nullptr;
  std::size_t quotients = 0;
  Polys tops;
  const auto quotient_in = [&](const Poly& p) {
    return std::ranges::find_if(p.terms, [&](const Term& term) {
      return term.node->form == Form::quotient && std::abs(term.coefficient) == 1 &&
             (divisor == nullptr || term.node->operands[1] == *divisor);
    });
  };
  for (const Poly& p : operands) {
    const auto found = quotient_in(p);
    if (found == p.terms.end()) continue;
    divisor = &found->node->operands[1];
    ++quotients;
  }
  if (quotients < 2 || weight_of(*divisor) >= weights::other || bounds(cx, *divisor).lo < 0)
    return std::nullopt;
  for (const Poly& p : operands) {
    const auto found = quotient_in(p);
    if (found == p.terms.end()) {
      tops.push_back(cx.multiply(p, *divisor));
      continue;
    }
    const Poly& top = found->node->operands[0];
    const Poly rest = cx.subtract(p, cx.term(found->coefficient, found->node));
    tops.push_back(cx.add(cx.multiply(rest, *divisor),
                          found->coefficient > 0 ? top : cx.add(cx.complement(top), *divisor)));
  }
  return quotient(cx, maximum(cx, tops), *divisor);
}

/// C's quotient by d > 0 is odd, and rises with its numerator.
std::optional<Poly> under_one_truncation(Context& cx, const Polys& operands) {
  Polys tops;
  const Poly* divisor = nullptr;
  for (const Poly& p : operands) {
    if (p.size() != 1 || p.constant != 0) return std::nullopt;
    const auto& [sign, node] = p.terms[0];
    if (node->op != Kind::trunc_div || std::abs(sign) != 1 ||
        (divisor != nullptr && *divisor != node->operands[1]))
      return std::nullopt;
    divisor = &node->operands[1];
    tops.push_back(cx.scale(node->operands[0], sign));
  }
  if (divisor == nullptr || bounds(cx, *divisor).lo < 0) return std::nullopt;
  return apply(cx, Kind::trunc_div, Type::integer, std::array{maximum(cx, tops), *divisor});
}

/// Max(Min(a, b), Min(a, c)) is Min(a, Max(b, c)).
std::optional<Poly> distributed(Context& cx, const std::array<Poly, 2>& operands) {
  std::array<Polys, 2> lists;
  for (std::size_t i = 0; i < 2; ++i) flatten_into(cx, cx.negate(operands[i]), lists[i]);
  Polys shared;
  std::array<Polys, 2> own;
  if (lists[0].size() < 2 || lists[1].size() < 2 || lists[0].size() + lists[1].size() > 2 * few)
    return std::nullopt;
  for (std::size_t i = 0; i < 2; ++i) {
    for (const Poly& p : lists[i]) {
      const bool in_both = std::ranges::contains(lists[1 - i], p);
      if (!in_both || i == 0) (in_both ? shared : own[i]).push_back(p);
    }
  }
  if (shared.empty() || own[0].empty() || own[1].empty()) return std::nullopt;
  shared.push_back(minimum(cx, std::array{maximum(cx, own[0]), maximum(cx, own[1])}));
  return cx.negate(maximum(cx, shared));
}

std::optional<Poly> with_a_pair_distributed(Context& cx, const Polys& operands) {
  const auto is_minimum = [](const Poly& p) {
    return std::ranges::any_of(p.terms, [](const Term& term) {
      return term.node->form == Form::maximum && term.coefficient < 0;
    });
  };
  for (std::size_t i = 0; i < operands.size() && operands.size() <= few; ++i) {
    for (std::size_t j = i + 1; j < operands.size() && is_minimum(operands[i]); ++j) {
      const std::optional<Poly> one =
          is_minimum(operands[j]) ? distributed(cx, {operands[i], operands[j]}) : std::nullopt;
      if (!one) continue;
      Polys fewer = operands;
      fewer[i] = *one;
      fewer[j] = operands.back();
      fewer.pop_back();
      return fewer.size() == 1 ? *one : maximum(cx, fewer);
    }
  }
  return std::nullopt;
}

}  // namespace

Poly maximum(Context& cx, std::span<const Poly> given) {
  const Context::Deeper deeper(cx);
  Polys operands;
  for (const Poly& operand : given) flatten_into(cx, operand, operands);
  sort_operands(operands);
  if (operands.size() > 1) drop_dominated(cx, operands);
  if (operands.size() == 1) return operands[0];
  if (const std::optional<Poly> merged = under_one_division(cx, operands)) return *merged;
  if (const std::optional<Poly> merged = under_one_truncation(cx, operands)) return *merged;
  if (const std::optional<Poly> merged = with_a_pair_distributed(cx, operands)) return *merged;
  if (!cx.eager && operands.size() <= few) {
    if (const std::optional<Poly> lighter = through_operands(cx, operands)) return *lighter;
  }

  Poly outside = shared_part(cx, operands);
  for (Poly& operand : operands) operand = cx.subtract(operand, outside);
  sort_operands(operands);
  // A common factor that is an atom shows only before the constants move.
  Poly scale = shared_factor(cx, operands);
  if (scale.is_constant()) {
    outside = outside.offset(operands[0].constant);
    for (Poly& operand : operands) operand = operand.offset(-outside.constant);
    scale = shared_factor(cx, operands);
  }
  if (!scale.is(1)) {
    for (Poly& operand : operands) operand = cx.divide(operand, scale).multiple;
    return cx.add(outside, product(cx, scale, maximum(cx, operands)));
  }
  return cx.add(outside, settled(cx, cx.atom(Form::maximum, operands)));
}

Poly minimum(Context& cx, std::span<const Poly> operands) {
  Polys negated;
  for (const Poly& operand : operands) negated.push_back(cx.negate(operand));
  return cx.negate(maximum(cx, negated));
}

}  // namespace symwalk::algebra
