// Each law here proposes an equal polynomial, which is kept only if it is lighter. The other half
// of a pair is never matched by pattern: it is built by the constructors, and cancels if present.

#include "algebra/division.hpp"
#include "algebra/rules.hpp"

namespace symwalk::algebra {
namespace {

/// The symbols of a product that are in the condition of one factor and in another factor.
std::uint64_t tested_by_cofactor(const Node& node) {
  std::uint64_t tested = 0;
  std::uint64_t seen = 0;
  std::uint64_t repeated = 0;
  for (const Node* factor : node.factors) {
    if (factor->form == Form::choice) tested |= symbols_in(factor->operands[0]);
    repeated |= seen & factor->symbols;
    seen |= factor->symbols;
  }
  return tested & repeated;
}

class Recombiner {
 public:
  Recombiner(Context& cx, const Poly& p) : cx_(cx), p_(p), weight_(weight_of(p)) {}

  /// A lighter polynomial, if one law gives one.
  std::optional<Poly> improved() {
    std::uint64_t seen = 0;
    std::uint64_t repeated = 0;
    int maxima = 0;
    for (const Term& term : p_.terms) {
      maxima += term.node->form == Form::maximum ? 1 : 0;
      repeated |= (seen & term.node->symbols) | tested_by_cofactor(*term.node);
      seen |= term.node->symbols;
    }
    for (Node* atom : Ring::atoms_of(p_)) {
      const bool has_company = (atom->symbols & repeated) != 0;
      const bool wanted = atom->is_division() || atom->form == Form::choice ||
                          atom->op == Kind::trunc_mod || atom->op == Kind::trunc_div ||
                          (atom->form == Form::maximum && maxima > 1);
      // A quotient alone can still vanish, if a fact gives its remainder.
      if (wanted &&
          (has_company || (atom->form == Form::quotient && !cx_.facts.empty() && !cx_.eager))) {
        candidates_.push_back({atom, cx_.split(p_, *atom).multiple});
      }
    }
    for (const Candidate& each : candidates_) {
      if (!cx_.step()) break;
      if (tried(each)) return p_;
    }
    return std::nullopt;
  }

 private:
  struct Candidate {
    Node* atom;
    Poly multiple;
  };

  bool tried(const Candidate& each) {
    switch (each.atom->form) {
      case Form::remainder:
        return unfold_remainder(each) || join_digits(each) || fold_digit(each);
      case Form::quotient:
        return fold_quotient(each) || swap_halves(each);
      case Form::maximum:
        return merge_maxima(each);
      case Form::choice:
        return merge_choices(each);
      default:
        return fold_truncation(each) || (each.atom->op == Kind::trunc_mod && fold_digit(each));
    }
  }

  /// Adds `multiple * nothing`, where `nothing` is 0, if that makes the polynomial lighter.
  bool lighter_with(const Poly& multiple, const Poly& nothing) {
    const Poly other = cx_.add(p_, cx_.multiply(multiple, nothing));
    if (weight_of(other) >= weight_) return false;
    p_ = other;
    return true;
  }

  /// x - d*(x // d) - x % d.
  Poly division_identity(const Poly& x, const Poly& d, const Poly& whole, const Poly& rest) {
    return cx_.subtract(cx_.subtract(x, rest), cx_.multiply(d, whole));
  }

  [[nodiscard]] bool shares_term_with(const Poly& x, const Poly& multiple) const {
    if (!multiple.is_constant()) return true;
    return std::ranges::any_of(
        x.terms, [&](const Term& term) { return coefficient_of(p_, *term.node) != 0; });
  }
  [[nodiscard]] bool has_quotient() const {
    return std::ranges::any_of(candidates_,
                               [](const Candidate& c) { return c.atom->form == Form::quotient; });
  }

  /// x % d is x - d*(x // d).
  bool unfold_remainder(const Candidate& each) {
    const Poly& x = each.atom->operands[0];
    const Poly& d = each.atom->operands[1];
    const bool twin = std::ranges::any_of(candidates_, [&](const Candidate& other) {
      return other.atom != each.atom && other.atom->form == Form::remainder &&
             other.atom->operands[1] == d && other.atom->symbols == each.atom->symbols;
    });
    if (twin && mirror_remainder(each)) return true;
    if (!has_quotient() && !(p_.size() > x.size() && shares_term_with(x, each.multiple)))
      return false;
    const auto unfold = [&](const Poly& top) {
      return lighter_with(each.multiple,
                          division_identity(top, d, quotient(cx_, top, d), each.atom->poly()));
    };
    // x % 2 is also -x % 2, which is what padding to an even size adds.
    return unfold(x) || (d.is(2) && unfold(cx_.negate(x)));
  }

  /// x % d + (-x - 1) % d is d - 1, for d > 0.
  bool mirror_remainder(const Candidate& each) {
    const Poly& d = each.atom->operands[1];
    if (bounds(cx_, d).lo < 0) return false;
    const Poly both =
        cx_.add(each.atom->poly(), remainder(cx_, cx_.complement(each.atom->operands[0]), d));
    return lighter_with(each.multiple, cx_.subtract(d.offset(-1), both));
  }

  /// x % a + a*(y % b) is (x % a + a*y) % (a*b), for positive a and b.
  bool join_digits(const Candidate& low) {
    const Poly& a = low.atom->operands[1];
    std::optional<Poly> next_place;
    for (const Candidate& high : candidates_) {
      if (high.atom == low.atom || high.atom->form != Form::remainder ||
          (high.atom->symbols & low.atom->symbols) == 0) {
        continue;
      }
      if (!next_place) next_place = cx_.multiply(low.multiple, a);
      const Poly& y = high.atom->operands[0];
      const Poly& b = high.atom->operands[1];
      if (high.multiple != *next_place || bounds(cx_, a).lo < 0 || bounds(cx_, b).lo < 0) continue;
      const Poly apart = cx_.add(low.atom->poly(), cx_.multiply(a, y));
      const Poly whole = recombine(cx_, apart);
      if (whole == apart) continue;
      const Poly digits = cx_.add(low.atom->poly(), cx_.multiply(a, high.atom->poly()));
      if (lighter_with(low.multiple,
                       cx_.subtract(remainder(cx_, whole, cx_.multiply(a, b)), digits)))
        return true;
    }
    return false;
  }

  /// a*(z // a % b) is z % (a*b) - z % a: for b > 0, and in C's division for any b.
  bool fold_digit(const Candidate& each) {
    const bool floored = each.atom->form == Form::remainder;
    const Node* const high = each.atom->operands[0].node();
    if (high == nullptr || (floored ? high->form != Form::quotient : high->op != Kind::trunc_div))
      return false;
    const Poly& a = high->operands[1];
    const Poly& b = each.atom->operands[1];
    const Poly period = cx_.multiply(a, b);
    const bool has_partner = std::ranges::any_of(candidates_, [&](const Candidate& other) {
      return other.atom != each.atom && other.atom->form == each.atom->form &&
             other.atom->op == each.atom->op &&
             (other.atom->operands[1] == period || (!floored && other.atom->operands[1] == a));
    });
    const std::optional<Poly> count =
        has_partner ? cx_.exact_quotient(each.multiple, a) : std::nullopt;
    if (!count || (floored && bounds(cx_, b).lo < 0)) return false;
    const auto rest = [&](const Poly& d) {
      const Poly& z = high->operands[0];
      return floored ? remainder(cx_, z, d)
                     : apply(cx_, Kind::trunc_mod, Type::integer, std::array{z, d});
    };
    const Poly whole = rest(period);
    return lighter_with(*count, division_identity(whole, a, each.atom->poly(), rest(a)));
  }

  /// z // 2 + (z + 1) // 2 is z.
  bool swap_halves(const Candidate& each) {
    const Poly& z = each.atom->operands[0];
    if (!each.atom->operands[1].is(2) || !each.multiple.is_constant()) return false;
    const bool twin = std::ranges::any_of(candidates_, [&](const Candidate& other) {
      return other.atom != each.atom && other.atom->form == Form::quotient &&
             other.atom->operands[1].is(2) && other.atom->operands[0].same_terms(z);
    });
    if (!twin && (cx_.eager || !shares_term_with(z, each.multiple))) return false;
    const Poly both = cx_.add(each.atom->poly(), quotient(cx_, z.offset(1), constant(2)));
    return lighter_with(each.multiple, cx_.subtract(z, both));
  }

  /// Max(a + t, b + t) is Max(a, b) + t. With t = -a - b, that relates a minimum to its maximum.
  bool merge_maxima(const Candidate& each) {
    constexpr std::size_t most = 4;
    const std::span<const Poly> own = each.atom->operands;
    for (const Candidate& other : candidates_) {
      const std::span<const Poly> theirs = other.atom->operands;
      if (other.atom == each.atom || other.atom->form != Form::maximum ||
          theirs.size() != own.size() || own.size() > most ||
          (other.atom->symbols & each.atom->symbols) == 0)
        continue;
      for (const Poly& partner : theirs) {
        const Poly shift = cx_.subtract(own[0], partner);
        const bool shifted = std::ranges::all_of(own.subspan(1), [&](const Poly& operand) {
          return std::ranges::contains(theirs, cx_.subtract(operand, shift));
        });
        if (!shifted) continue;
        const Poly equal = cx_.add(other.atom->poly(), shift);
        if (lighter_with(each.multiple, cx_.subtract(equal, each.atom->poly()))) return true;
      }
    }
    return false;
  }

  /// With d = a*b and y = z // a, b*(z // d) is y - y % b, for b > 0 or a = 1.
  bool fold_quotient(const Candidate& each) {
    const Poly& z = each.atom->operands[0];
    const Poly& d = each.atom->operands[1];
    const auto fold = [&](const Poly& a, const Poly& b) {
      const std::optional<Poly> count = cx_.exact_quotient(each.multiple, b);
      if (!count || (!a.is(1) && bounds(cx_, b).lo < 0)) return false;
      const Poly y = quotient(cx_, z, a);
      return lighter_with(*count, division_identity(y, b, each.atom->poly(), remainder(cx_, y, b)));
    };
    if (fold(constant(1), d)) return true;
    return std::ranges::any_of(candidates_, [&](const Candidate& other) {
      if (!other.atom->is_division() || (other.atom->symbols & each.atom->symbols) == 0)
        return false;
      const Poly& part = other.atom->operands[1];
      const std::optional<Poly> rest = part == d ? std::nullopt : cx_.exact_quotient(d, part);
      return rest && (other.atom->form == Form::quotient ? fold(part, *rest) : fold(*rest, part));
    });
  }

  /// d*TruncDiv(x, d) + TruncMod(x, d) is x.
  bool fold_truncation(const Candidate& each) {
    const std::span<const Poly> both = each.atom->operands;
    const bool is_rest = each.atom->op == Kind::trunc_mod;
    const std::optional<Poly> count =
        is_rest ? each.multiple : cx_.exact_quotient(each.multiple, both[1]);
    return count && lighter_with(*count, division_identity(
                                             both[0], both[1],
                                             apply(cx_, Kind::trunc_div, Type::integer, both),
                                             apply(cx_, Kind::trunc_mod, Type::integer, both)));
  }

  /// Two choices on one condition are one choice, and a term may cancel in both arms.
  bool merge_choices(const Candidate& each) {
    const Poly& condition = each.atom->operands[0];
    Sum gathered;
    for (const Term& term : p_.terms) {
      const auto in_arms = [&](std::size_t i) {
        return coefficient_of(each.atom->operands[i], *term.node) != 0;
      };
      const auto chooses = [&](const Node* factor) {
        return factor->form == Form::choice && factor->operands[0] == condition;
      };
      if (std::ranges::any_of(term.node->factors, chooses) || in_arms(1) || in_arms(2))
        gathered.terms.push_back(term);
    }
    const Poly part = cx_.finish(gathered);
    if (part.size() < 2 && each.multiple.is_constant()) return false;
    const Poly merged =
        choice(cx_, Type::integer, condition, [&](std::size_t) { return rebuild(cx_, part); });
    return lighter_with(constant(1), cx_.subtract(merged, part));
  }

  Context& cx_;
  Poly p_;
  double weight_;
  detail::SmallVector<Candidate, 8> candidates_;
};

}  // namespace

Poly recombine(Context& cx, Poly p) {
  constexpr std::size_t longest = 128;
  if (p.size() > longest) return p;
  const Context::Deeper deeper(cx);
  while (weight_of(p) >= weights::other) {
    const std::optional<Poly> lighter = Recombiner(cx, p).improved();
    if (!lighter) break;
    p = *lighter;
  }
  return p;
}

std::optional<Poly> in_digits(Context& cx, const Poly& x) {
  constexpr std::size_t longest = 8;
  if (x.size() < 2 || x.size() > longest) return std::nullopt;
  Nodes divisions;
  for (const Term& term : x.terms) {
    if (!term.node->is_division()) continue;
    const Poly& z = term.node->operands[0];
    const auto is_in_x = [&](const Term& own) { return coefficient_of(x, *own.node) != 0; };
    const auto is_quotient_of_z = [&](const Term& other) {
      return other.node->form == Form::quotient && other.node->operands[0] == z;
    };
    const bool wanted =
        divisions.empty()
            ? !z.is_constant() && (std::ranges::all_of(z.terms, is_in_x) ||
                                   std::ranges::count_if(x.terms, is_quotient_of_z) > 1)
            : z == divisions[0]->operands[0];
    if (wanted) divisions.push_back(term.node);
  }
  if (divisions.empty()) return std::nullopt;
  std::ranges::stable_sort(divisions, {}, [](const Node* each) {
    return std::pair(weight_of(each->operands[1].with_constant(0)), each->operands[1].constant);
  });
  Poly result = x;
  Poly high = divisions[0]->operands[0];
  Poly place = constant(1);
  for (const Node* each : divisions) {
    const std::optional<Poly> base = cx.exact_quotient(each->operands[1], place);
    if (!base || high.is_constant()) break;
    const std::int64_t count =
        coefficient_of(result, *high.terms[0].node) / high.terms[0].coefficient;
    const Poly next = quotient(cx, high, *base);
    const Poly digits = cx.add(cx.multiply(*base, next), remainder(cx, high, *base));
    result = cx.combine(result, 1, cx.subtract(digits, high), count);
    high = next;
    place = each->operands[1];
  }
  return result == x ? std::nullopt : std::optional(result);
}

}  // namespace symwalk::algebra
