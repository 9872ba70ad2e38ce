// Floor division and its remainder. Both follow from the same three identities, for d != 0:
//
//   x = d*w + r, with 0 <= r < d       gives  x // d = w           and  x % d = r
//   x = d*w + y                        gives  x // d = w + y // d  and  x % d = y % d
//   x = g*a + b, d = g*e, 0 <= b < g   gives  x // d = a // e      and  x % d = g*(a % e) + b
//
// The last needs e > 0, unless b is 0, when it needs nothing. The rest of this file is the search
// for such a w or g. The divisor is never 0 where the result is defined, so d >= 0 means d > 0.

#include "algebra/division.hpp"

#include "algebra/search.hpp"
#include "range/congruence.hpp"

namespace symwalk::algebra {
namespace {

using congruences::gcd;

/// The one value of `x // d` over these bounds, if there is just one.
std::optional<std::int64_t> single_period(Bounds ends, std::int64_t d) {
  if (!ends.bounded()) return std::nullopt;
  const std::int64_t period = machine::floordiv(ends.lo, d);
  return period == machine::floordiv(ends.hi, d) ? std::optional(period) : std::nullopt;
}

/// From one of the newest facts, if it is about these very terms.
std::optional<std::int64_t> lower_bound_by_fact(const Poly& x) {
  int looked = 0;
  for (const Mention* at = x.terms[0].node->factors[0]->known.mentions;
       at != nullptr && ++looked <= 8; at = at->older_relation) {
    const Fact& fact = *at->fact;
    if (fact.form == Form::nonnegative && fact.poly.same_terms(x))
      return plus(x.constant, -fact.poly.constant);
  }
  return std::nullopt;
}

/// `single_period` by searching, when facts or shared symbols make the bounds too wide.
std::optional<std::int64_t> proved_period(Context& cx, const Poly& x, std::int64_t d) {
  const Bounds ends = bounds(cx, x);
  if (const std::optional<std::int64_t> period = single_period(ends, d)) return period;
  if (!is_correlated(x)) return std::nullopt;
  const auto lies_in = [&](std::int64_t period) {
    const Poly rest = x.offset(times(-period, d));
    return is_nonnegative(cx, cx.subtract(constant(d - 1), rest)) && is_nonnegative(cx, rest);
  };
  const std::int64_t guess = machine::floordiv(std::clamp<std::int64_t>(0, ends.lo, ends.hi), d);
  if (lies_in(guess)) return guess;
  const std::int64_t other = machine::floordiv(lower_bound_by_fact(x).value_or(x.constant), d);
  return other != guess && lies_in(other) ? std::optional(other) : std::nullopt;
}

/// The terms' gcd with the constant, times the atoms that all of them have.
Term whole_factor(Context& cx, const Poly& p) {
  if (p.is_constant()) return {std::abs(p.constant), nullptr};
  return {gcd(Ring::content(p), p.constant), p.constant == 0 ? cx.common_factor(p) : nullptr};
}

Poly shared_factor(Context& cx, const Poly& a, const Poly& b) {
  const Term x = whole_factor(cx, a);
  const Term y = whole_factor(cx, b);
  return cx.term(gcd(x.coefficient, y.coefficient), cx.common_factor(x.node, y.node));
}

/// The quotient, if an equation between products, as a*b == c*d, shows that `d` divides `x`.
std::optional<Poly> exact_by_equation(Context& cx, const Poly& x, const Poly& d) {
  const Node* const product = x.size() == 1 && x.constant == 0 ? x.terms[0].node : nullptr;
  if (product == nullptr || product->form != Form::product) return std::nullopt;
  for (const Node* factor : product->factors) {
    int looked = 0;
    for (const Mention* at = factor->known.mentions; at != nullptr && ++looked <= 8;
         at = at->older_relation) {
      const Poly& nothing = at->fact->poly;
      if (at->fact->form != Form::zero || nothing.size() > 2) continue;
      for (const Term& term : nothing.terms) {
        if (term.node->form != Form::product || !term.node->has_factor(*factor)) continue;
        const std::optional<Poly> count = cx.exact_quotient(x, Poly{{&term, 1}, 0});
        if (!count) continue;
        if (auto whole = cx.exact_quotient(cx.subtract(x, cx.multiply(*count, nothing)), d))
          return whole;
      }
    }
  }
  return std::nullopt;
}

class Divider {
 public:
  Divider(Context& cx, bool wants_remainder) : cx_(cx), wants_remainder_(wants_remainder) {}

  Poly divide(const Poly& x, const Poly& d) {
    const Context::Deeper deeper(cx_);
    if (d.is(0) || !cx_.step()) return atom(x, d);
    if (x.is(0) || d.is(1)) return resolved(x, d, x);
    if (const Node* seen = cx_.find(form(), std::array{x, d})) {
      if (const std::optional<Poly> value = remembered(cx_, *seen)) return *value;
    }
    if (d.is_constant()) return d.constant < 0 ? negated(x, d) : by_constant(x, d.constant);
    return by_polynomial(x, d);
  }

 private:
  Poly resolved(const Poly& x, const Poly& d, const Poly& whole) {
    return wants_remainder_ ? cx_.subtract(x, cx_.multiply(d, whole)) : whole;
  }
  Poly shifted(const Poly& whole, const Poly& rest_divided) {
    return wants_remainder_ ? rest_divided : cx_.add(whole, rest_divided);
  }
  Poly by_digits(const Digits& x, const Poly& cofactor) {
    const Poly high = divide(x.high, cofactor);
    return wants_remainder_ ? cx_.add(product(cx_, x.scale, high), x.low) : high;
  }
  Poly negated(const Poly& x, const Poly& d) {
    return by_digits({constant(-1), cx_.negate(x), {}}, cx_.negate(d));
  }
  Poly atom(const Poly& x, const Poly& d) { return settled(cx_, form(), {x, d}); }
  [[nodiscard]] Form form() const { return wants_remainder_ ? Form::remainder : Form::quotient; }

  Poly by_constant(const Poly& x, std::int64_t d) {
    const Poly divisor = constant(d);
    if (const auto period = single_period(bounds(cx_, x), d))
      return resolved(x, divisor, constant(*period));
    const auto [whole, rest] = cx_.divide(x, divisor);
    if (rest.is_constant()) return resolved(x, divisor, whole);
    return shifted(whole, without_multiples(rest, d));
  }

  /// No coefficient of `x` is a multiple of `d`, and its constant is in [0, d).
  Poly without_multiples(Poly x, std::int64_t d) {
    const Poly divisor = constant(d);
    if (const std::int64_t common = gcd(Ring::content(x), d); common > 1) {
      return by_digits({constant(common), cx_.shrink(x, common), constant(x.constant % common)},
                       constant(d / common));
    }
    if (const auto period = proved_period(cx_, x, d))
      return resolved(x, divisor, constant(*period));
    if (const std::optional<Poly> whole = by_other_residues(x, d))
      return resolved(x, divisor, *whole);
    if (const std::optional<Digits> digits = split_small_terms(cx_, x, d)) {
      return by_digits(*digits, constant(d / digits->scale.constant));
    }
    if (const std::optional<Poly> result = by_other_reading(x, divisor)) return *result;
    return wants_remainder_ ? remainder_by_constant(x, d) : quotient_by_constant(x, d);
  }

  /// The division goes away once the numerator is read by an equation, or in digits.
  std::optional<Poly> by_other_reading(const Poly& x, const Poly& d) {
    if (const std::optional<Poly> whole = exact_by_equation(cx_, x, d))
      return resolved(x, d, *whole);
    // Padding adds a constant to a row's length. A size that is padded to a multiple of `d` stays
    // whole, since other sizes are built on it.
    const auto is_shorter_row = [&](const Term& term) {
      const Node& inner = *term.node;
      return inner.is_division() && inner.operands[1].same_terms(d) && inner.operands[1] != d;
    };
    if (in_digits_ || std::ranges::none_of(x.terms, is_shorter_row)) return std::nullopt;
    const std::optional<Poly> digits = in_digits(cx_, x);
    if (!digits || cx_.exact_quotient(*digits, d)) return std::nullopt;
    Divider plain = *this;
    plain.in_digits_ = true;
    const Poly result = recombine(cx_, plain.divide(*digits, d));
    return weight_of(result) < weight_of(x) + weights::division / 2 ? std::optional(result)
                                                                    : std::nullopt;
  }

  /// The quotient as a polynomial, if the numerator stays in one period once its coefficients are
  /// reduced, or has just two values.
  std::optional<Poly> by_other_residues(const Poly& x, std::int64_t d) {
    if (const Poly small = nearest_residues(cx_, x, d); !small.same_terms(x)) {
      if (const auto period = single_period(bounds(cx_, small), d)) {
        const Poly whole = cx_.shrink(cx_.subtract(x, small), d).offset(*period);
        if (wants_remainder_ || weight_of(whole) < weight_of(x) + weights::division) return whole;
      }
    }
    const Bounds ends = x.size() == 1 ? bounds(cx_, *x.terms[0].node) : Bounds{};
    if (!ends.bounded() || ends.hi - 1 != ends.lo) return std::nullopt;
    const auto at = [&](std::int64_t value) {
      return machine::floordiv(plus(times(x.terms[0].coefficient, value), x.constant), d);
    };
    const std::int64_t slope = plus(at(ends.hi), -at(ends.lo));
    return cx_.term(slope, x.terms[0].node).offset(plus(at(ends.lo), times(-slope, ends.lo)));
  }

  Poly remainder_by_constant(const Poly& x, std::int64_t d) {
    const Poly divisor = constant(d);
    if (const std::optional<Poly> plain = unwrapped(x, divisor)) return divide(*plain, divisor);
    Sum reduced;
    reduced.constant = x.constant;
    for (const Term& term : x.terms) {
      const Congruence step =
          congruences::product(known(cx_, *term.node).congruence, {0, term.coefficient});
      if (step.modulus % d == 0) {
        reduced.add(step.residue, nullptr);
      } else {
        // -1 and 1 are the same residue of 2, and a power has its base's.
        const auto factors = term.node->factors;
        reduced.add(d == 2 ? 1 : term.coefficient % d,
                    d == 2 && factors.front() == factors.back() ? factors.front() : term.node);
      }
    }
    const Poly smaller = cx_.finish(reduced);
    if (smaller != x) return divide(smaller, divisor);
    if (const std::optional<Poly> inside = through_operands(x, divisor)) return *inside;
    return atom(x, divisor);
  }

  Poly quotient_by_constant(const Poly& x, std::int64_t d) {
    // Where the terms only take every g-th value, part of the constant cannot matter.
    if (const auto [modulus, residue] = congruence(cx_, x); modulus > 1) {
      const std::int64_t idle = residue % gcd(modulus, d);
      if (idle != 0 && idle <= x.constant) return divide(x.offset(-idle), constant(d));
    }
    return quotient_by_positive(x, constant(d));
  }

  Poly quotient_by_positive(const Poly& x, const Poly& d) {
    if (const std::optional<Poly> merged = merged_quotient(x, d)) return *merged;
    if (const std::optional<Poly> digit = digit_of_remainder(x, d)) return *digit;
    if (const std::optional<Poly> inside = through_operands(x, d)) return *inside;
    if (x.is_constant() || leading_sign(x) > 0) return atom(x, d);
    // x // d == -((-x - 1) // d) - 1, which makes a floor and its ceiling one atom.
    const Poly mirror = cx_.complement(x);
    if (!d.is_constant()) return cx_.complement(atom(mirror, d));
    const Split parts = cx_.divide(mirror, d);
    return cx_.complement(cx_.add(parts.multiple, atom(parts.rest, d)));
  }

  /// (a + z // b) // d is (a*b + z) // (b*d), for d > 0.
  std::optional<Poly> merged_quotient(const Poly& x, const Poly& d) {
    for (const Term& term : x.terms) {
      const Node& inner = *term.node;
      if (inner.form != Form::quotient || std::abs(term.coefficient) != 1) continue;
      const Poly& b = inner.operands[1];
      const Poly a = cx_.subtract(x, cx_.term(term.coefficient, term.node));
      if (!a.is(0) && weight_of(b) >= weights::other) continue;
      if (!b.is_constant() && weight_of(a) >= weights::other &&
          b.size() + (b.constant != 0 ? 1 : 0) > 1)
        continue;
      Poly z = inner.operands[0];
      if (term.coefficient < 0) {
        if (bounds(cx_, b).lo < 0) continue;
        z = cx_.add(cx_.complement(z), b);
      }
      return divide(cx_.add(product(cx_, a, b), z), product(cx_, b, d));
    }
    return std::nullopt;
  }

  /// c*(z % m) // d is (c*z // d) % (c*m / d), when that is whole.
  std::optional<Poly> digit_of_remainder(const Poly& x, const Poly& d) {
    if (x.size() != 1 || x.constant != 0 || x.terms[0].node->form != Form::remainder)
      return std::nullopt;
    const auto& [count, inner] = x.terms[0];
    const std::optional<Poly> periods = cx_.exact_quotient(cx_.scale(inner->operands[1], count), d);
    if (!periods || bounds(cx_, *periods).lo < 0) return std::nullopt;
    return remainder(cx_, divide(cx_.scale(inner->operands[0], count), d), *periods);
  }

  /// Moves a division inside a maximum or a choice, if it then goes away in every operand.
  std::optional<Poly> through_operands(const Poly& x, const Poly& d) {
    constexpr std::size_t most = 4;
    for (const Term& term : x.terms) {
      const Node& inner = *term.node;
      const bool chooses = inner.form == Form::choice;
      if ((!chooses && (inner.form != Form::maximum || wants_remainder_)) ||
          inner.operands.size() > most)
        continue;
      const Poly rest = cx_.subtract(x, cx_.term(term.coefficient, term.node));
      const auto arm = [&](std::size_t i) {
        return divide(cx_.combine(rest, 1, inner.operands[chooses ? i + 1 : i], term.coefficient),
                      d);
      };
      Poly result;
      if (chooses) {
        result = choice(cx_, Type::integer, inner.operands[0], arm);
      } else {
        Polys arms;
        for (std::size_t i = 0; i < inner.operands.size(); ++i) arms.push_back(arm(i));
        double weight = 0;
        for (const Poly& each : arms) weight += weight_of(each);
        if (weight >= weight_of(x) + weights::division / 2) break;
        result = term.coefficient > 0 ? maximum(cx_, arms) : minimum(cx_, arms);
      }
      if (weight_of(result) < weight_of(x) + weights::division / 2) return result;
      break;
    }
    return std::nullopt;
  }

  /// Under % d, c*(z % m) may be read as c*z when d divides c*m.
  std::optional<Poly> unwrapped(const Poly& x, const Poly& d) {
    for (Node* inner : Ring::atoms_of(x)) {
      if (inner->form != Form::remainder && inner->op != Kind::trunc_mod) continue;
      const Split parts = cx_.split(x, *inner);
      if (cx_.exact_quotient(cx_.multiply(parts.multiple, inner->operands[1]), d)) {
        return cx_.add(parts.rest, product(cx_, parts.multiple, inner->operands[0]));
      }
    }
    return std::nullopt;
  }

  Poly by_polynomial(const Poly& x, const Poly& d) {
    if (const Node* inner = x.node();
        inner != nullptr && inner->form == Form::remainder && inner->operands[1] == d) {
      return resolved(x, d, constant(0));
    }
    const auto [whole, rest] = cx_.divide(x, d);
    if (rest.is(0)) return resolved(x, d, whole);
    if (const Poly common = shared_factor(cx_, rest, d); !common.is(1)) {
      const Poly high = cx_.divide(rest, common).multiple;
      if (weight_of(rest) <= weight_of(x) + weights::leaf) {
        return shifted(whole, by_digits({common, high, {}}, cx_.divide(d, common).multiple));
      }
    }
    const int sign = proved_sign(cx_, d);
    if (sign < 0 && proved_sign(cx_, cx_.negate(d)) > 0 && !bounds(cx_, d).is_point())
      return negated(x, d);
    if (sign > 0) {
      if (const std::optional<Poly> more = small_quotient(rest, d))
        return resolved(x, d, cx_.add(whole, *more));
      if (!whole.is(0)) {
        if (const std::optional<Poly> all = small_quotient(x, d)) return resolved(x, d, *all);
      }
    }
    // Long division may trade one term for several.
    if (!whole.is(0) && weight_of(rest) + (wants_remainder_ ? 0 : weight_of(whole)) <
                            weight_of(x) + weights::leaf / 2) {
      return shifted(whole, divide(rest, d));
    }
    if (wants_remainder_) {
      if (const std::optional<Poly> plain = unwrapped(x, d)) return divide(*plain, d);
    }
    if (const std::optional<Poly> result = by_other_reading(x, d)) return *result;
    if (sign <= 0) return atom(x, d);
    if (const std::optional<Poly> result = by_factor_of_divisor(x, d)) return *result;
    return by_own_quotient(x, d);
  }

  bool is_reduced(const Poly& x, const Poly& d) {
    return is_nonnegative(cx_, cx_.subtract(d, x).offset(-1)) && is_nonnegative(cx_, x);
  }

  /// The quotient, if it is proved to be a small constant.
  std::optional<Poly> small_quotient(const Poly& x, const Poly& d) {
    const Bounds ends = bounds(cx_, x);
    if (const Bounds sizes = bounds(cx_, d); sizes.lo > 0 && sizes.has_hi()) {
      const std::optional<std::int64_t> period = single_period(ends, sizes.lo);
      if (period && period == single_period(ends, sizes.hi)) return constant(*period);
    }
    if (ends.hi >= 0 && is_reduced(x, d)) return constant(0);
    if (ends.lo < 0 && is_reduced(cx_.add(x, d), d)) return constant(-1);
    // With terms in common, as in (3*n + 1) // (2*n), their ratio is the likely answer.
    const std::int64_t ratio = coefficient_of(x, *d.terms.back().node) / d.terms.back().coefficient;
    if (ratio != 0 && is_reduced(cx_.combine(x, 1, d, -ratio), d)) return constant(ratio);
    return std::nullopt;
  }

  /// Tries for g the multiplier of each atom of `x`, as `n` in (i*n + j) // (n*m).
  std::optional<Poly> by_factor_of_divisor(const Poly& x, const Poly& d) {
    constexpr std::size_t most = 12;
    if (x.size() > 4 * most) return std::nullopt;
    Polys scales;
    const auto consider = [&](const Poly& scale) {
      if (!scale.is(1) && !scale.is(0) && scale != d && scales.size() < most &&
          !std::ranges::contains(scales, scale)) {
        scales.push_back(scale);
      }
    };
    for (const Node* each : Ring::atoms_of(x)) {
      const Poly multiple = cx_.split(x, *each).multiple;
      const Poly common = shared_factor(cx_, multiple, d);
      if (multiple.size() + (multiple.constant != 0 ? 1 : 0) > 1) {
        const Poly own = shared_factor(cx_, multiple, multiple);
        consider(cx_.multiply(common, cx_.divide(multiple, own).multiple));
      }
      consider(common);
    }
    std::ranges::stable_sort(scales, [](const Poly& a, const Poly& b) {
      const auto size = [](const Poly& p) {
        return std::pair(weight_of(p), p.is_constant() ? p.constant : Ring::content(p));
      };
      return size(a) > size(b);
    });
    for (const Poly& scale : scales) {
      const std::optional<Poly> cofactor = cx_.exact_quotient(d, scale);
      if (!cofactor) continue;
      const auto [high, low] = cx_.divide(x, scale);
      // 0 <= low < scale makes the scale positive, and with it the cofactor.
      if (!high.is(0) && (low.is(0) || is_reduced(low, scale)))
        return by_digits({scale, high, low}, *cofactor);
    }
    return std::nullopt;
  }

  /// For z // (z // c) and its like: reads z as c*(z // c) + z % c.
  Poly by_own_quotient(const Poly& x, const Poly& d) {
    std::optional<Split> unfolded;
    for (const Term& term : d.terms) {
      const Node& inner = *term.node;
      if (inner.form != Form::quotient || !inner.operands[1].is_constant() ||
          inner.operands[0].is_constant())
        continue;
      const auto [count, rest] = cx_.divide(x, inner.operands[0]);
      if (count.is(0)) continue;
      const Poly digits = cx_.add(cx_.term(inner.operands[1].constant, term.node),
                                  remainder(cx_, inner.operands[0], inner.operands[1]));
      unfolded = cx_.divide(cx_.add(rest, cx_.multiply(count, digits)), d);
      if (unfolded->rest.is(0)) return resolved(x, d, unfolded->multiple);
      if (const std::optional<Poly> more = small_quotient(unfolded->rest, d)) {
        return resolved(x, d, cx_.add(unfolded->multiple, *more));
      }
      break;
    }
    const Poly result = wants_remainder_ ? atom(x, d) : quotient_by_positive(x, d);
    if (unfolded && !wants_remainder_ && result.node() != nullptr &&
        result.node()->form == Form::quotient && result.node()->operands[1] == d) {
      // The other reading still bounds it, though it is longer as text.
      const Poly other = cx_.add(unfolded->multiple, atom(unfolded->rest, d));
      Known& own = cx_.edit(*result.node());
      if (const Bounds ends = meet(own.bounds, bounds(cx_, other)); ends.lo <= ends.hi)
        own.bounds = ends;
    }
    return result;
  }

  Context& cx_;
  bool wants_remainder_;
  bool in_digits_ = false;
};

}  // namespace

Poly nearest_residues(Context& cx, const Poly& x, std::int64_t d) {
  if (std::ranges::all_of(x.terms,
                          [d](const Term& term) { return std::abs(term.coefficient) <= d / 2; }))
    return x;
  Sum sum;
  sum.constant = x.constant;
  for (const Term& term : x.terms) {
    const std::int64_t rest = term.coefficient % d;
    sum.add(std::abs(rest) > d / 2 ? rest - sign_of(rest) * d : rest, term.node);
  }
  return cx.finish(sum);
}

std::optional<Digits> split_small_terms(Context& cx, const Poly& x, std::int64_t divisor) {
  constexpr std::size_t longest = 24;
  if (x.size() < 2 || x.size() > longest) return std::nullopt;
  detail::SmallVector<std::int64_t, longest> sizes;
  for (const Term& term : x.terms) sizes.push_back(std::abs(term.coefficient));
  std::ranges::sort(sizes, std::greater());
  std::int64_t scale = divisor;
  for (const std::int64_t size : sizes) {
    const std::int64_t next = gcd(scale, size);
    if (next == 1) break;
    if (std::exchange(scale, next) == next) continue;
    const auto [high, low] = cx.divide(x, constant(scale));
    if (low.is_constant()) break;
    if (const auto period = proved_period(cx, low, scale)) {
      return Digits{constant(scale), high.offset(*period), low.offset(times(-*period, scale))};
    }
  }
  return std::nullopt;
}

Poly quotient(Context& cx, const Poly& x, const Poly& d) { return Divider(cx, false).divide(x, d); }

Poly remainder(Context& cx, const Poly& x, const Poly& d) { return Divider(cx, true).divide(x, d); }

}  // namespace symwalk::algebra
