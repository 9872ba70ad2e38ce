// Proves p >= 0 by eliminating one atom at a time.
//
// Write p = c*v + rest, for an atom v whose multiplier c has a known sign. Any inequality f >= 0 in
// which v has a multiplier a of that sign bounds v on the side that matters. If a divides c, it
// remains to prove p - (c/a)*f >= 0. Otherwise, since p is an integer, it is enough that
// |a|*(p + 1) - 1 - |c|*f >= 0. The inequalities are the facts, the atom's own bounds, and what
// defines it, such as d*q <= x <= d*q + d - 1 for q = x // d. The search goes depth first over
// those choices, and a branch ends as soon as the interval of what is left decides it.

#include "algebra/search.hpp"

#include "algebra/facts.hpp"
#include "algebra/rules.hpp"
#include "algebra/samples.hpp"
#include "range/congruence.hpp"
#include "symwalk/detail/on_exit.hpp"

namespace symwalk::algebra {
namespace {

class Search {
 public:
  Search(Context& cx, Effort effort)
      : cx_(cx), moves_(static_cast<int>(effort)), thorough_(effort != Effort::glance) {}

  bool prove(const Poly& goal, int depth) {
    const Poly p = cx_.tighten(goal);
    const Bounds ends = bounds(cx_, p);
    if (ends.lo >= 0 || ends.hi < 0) return ends.lo >= 0;
    if (depth == 0 || sampled(cx_, p).lo < 0 || --moves_ < 0 || !cx_.step()) return false;
    const Context::Deeper deeper(cx_);
    const bool linear = is_linear(p);
    if (!linear && without_common_factor(p, depth)) return true;
    int tries = linear ? 1 : (thorough_ ? 3 : 2);
    for (const Candidate& each : candidates(p, linear)) {
      Node& atom = *each.atom;
      if (atom.known.replacement != nullptr)
        return prove(replace(cx_, p, atom, *atom.known.replacement), depth - 1);
      const Poly multiple =
          linear ? constant(coefficient_of(p, atom)) : cx_.split(p, atom).multiple;
      const int sign = sign_of_multiple(multiple, depth);
      if (sign == 0) continue;
      if (eliminate({p, atom, multiple, sign, depth - 1})) return true;
      if (--tries == 0 || moves_ < 0) break;
    }
    return false;
  }

 private:
  struct Candidate {
    Node* atom;
    int rank;
  };
  struct Move {
    const Poly& p;
    Node& atom;
    Poly multiple;
    int sign;
    int depth;
  };

  /// m*q + k >= 0 if m, q and k are. Rounding, which a quotient in q needs, works on q alone.
  bool without_common_factor(const Poly& p, int depth) {
    const auto divides = [](const Term& term) {
      return std::ranges::any_of(term.node->factors, &Node::is_division);
    };
    if (p.constant < 0 || p.size() < 2 || std::ranges::none_of(p.terms, divides)) return false;
    Node* const common = cx_.common_factor(p);
    return common != nullptr && bounds(cx_, *common).lo >= 0 &&
           prove(cx_.divide(p.with_constant(0), common->poly()).multiple, depth - 1);
  }

  /// Derived atoms go before what they are made of, and symbols that need a fact before others.
  detail::SmallVector<Candidate, 8> candidates(const Poly& p, bool linear) {
    constexpr std::size_t most = 8;
    detail::SmallVector<Candidate, 8> found;
    for (const Term& term : p.terms) {
      const bool alone = term.node->form != Form::product;
      for (Node* atom : term.node->factors) {
        const Known& known = atom->known;
        const bool derived = atom->form > Form::product && !known.pinned;
        if (alone && !derived && known.mentions == nullptr && known.replacement == nullptr)
          continue;
        int rank = derived ? 64 * atom->depth : 0;
        if (known.replacement != nullptr) rank += 1 << 20;
        // Where every case must hold, splitting first lets each case choose for itself.
        if (atom->form == Form::choice || (atom->form == Form::maximum && term.coefficient < 0))
          rank += 1 << 16;
        const bool open = term.coefficient < 0 ? !known.bounds.has_hi() : !known.bounds.has_lo();
        rank += (open && (known.mentions != nullptr || linear) ? 8 : 0) +
                (term.coefficient < 0 && known.mentions != nullptr ? 4 : 0) + (alone ? 0 : 1);
        auto* const same = std::ranges::find(found, atom, &Candidate::atom);
        if (same != found.end()) {
          same->rank = std::max(same->rank, rank);
        } else if (found.size() < most) {
          found.push_back({atom, rank});
        } else if (auto* worst = std::ranges::min_element(found, {}, &Candidate::rank);
                   worst->rank < rank) {
          *worst = {atom, rank};
        }
      }
    }
    std::ranges::sort(found, [](const Candidate& a, const Candidate& b) {
      return a.rank != b.rank ? a.rank > b.rank : a.atom->index > b.atom->index;
    });
    return found;
  }

  int sign_of_multiple(const Poly& multiple, int depth) {
    const int sign = bounds(cx_, multiple).sign();
    if (sign != 0 || multiple.size() < 2 || depth < 2 || !is_correlated(multiple)) return sign;
    if (prove(multiple, std::min(depth - 1, 3))) return 1;
    return prove(cx_.negate(multiple), std::min(depth - 1, 3)) ? -1 : 0;
  }

  bool with_value(const Move& move, const Poly& value) {
    return prove(
        cx_.add(move.p, cx_.multiply(move.multiple, cx_.subtract(value, move.atom.poly()))),
        move.depth);
  }

  /// Uses `fact >= 0`, in which the atom has the multiplier `own`, of the move's sign.
  bool with_inequality(const Move& move, const Poly& fact, const Poly& own) {
    if (const std::optional<Poly> count = cx_.exact_quotient(move.multiple, own)) {
      if (own.is_constant() || bounds(cx_, *count).lo >= 0) {
        return prove(cx_.subtract(move.p, cx_.multiply(*count, fact)), move.depth);
      }
    }
    Poly a = cx_.scale(own, move.sign);
    Poly c = cx_.scale(move.multiple, move.sign);
    const auto size = [](const Poly& q) {
      return q.is_constant() ? q.constant : congruences::gcd(Ring::content(q), q.constant);
    };
    const std::int64_t common = std::max<std::int64_t>(congruences::gcd(size(a), size(c)), 1);
    a = cx_.shrink(a, common);
    c = cx_.shrink(c, common);
    return prove(cx_.subtract(cx_.multiply(a, move.p.offset(1)).offset(-1), cx_.multiply(c, fact)),
                 move.depth);
  }

  bool eliminate(const Move& move) {
    const Bounds ends = move.sign > 0 ? bounds(cx_, move.atom) : -bounds(cx_, move.atom);
    const auto by_own_bound = [&] {
      return ends.has_lo() && with_value(move, constant(ends.lo * move.sign));
    };
    if (move.atom.form == Form::remainder || move.atom.form == Form::opaque) {
      return (move.atom.operands.size() == 2 && !move.atom.operands[1].is_constant() &&
              move.sign < 0 && below_divisor(move)) ||
             by_own_bound() || by_facts(move) || by_definition(move);
    }
    return by_facts(move) || by_definition(move) || by_own_bound();
  }

  bool below_divisor(const Move& move) {
    const Poly& d = move.atom.operands[1];
    return move.atom.form == Form::remainder && is_positive(d, move.depth) &&
           with_value(move, d.offset(-1));
  }

  bool by_facts(const Move& move) {
    int looked = 0;
    for (const Mention* at = move.atom.known.mentions; at != nullptr && moves_ >= 0;
         at = at->older_relation) {
      const Fact& fact = *at->fact;
      // Looking through very many facts is itself work.
      if (++looked % 64 == 0 && !(thorough_ && cx_.step())) break;
      if (fact.retired || fact.solved ||
          (fact.form != Form::nonnegative && fact.form != Form::zero))
        continue;
      if (std::ranges::contains(path_, std::pair(&fact, &move.atom))) continue;
      if (looked > 16 && !shares_another_atom(move, fact.poly)) continue;
      const Poly own = multiple_in(fact.poly, move.atom);
      if (own.is(0) || (!own.is_constant() && !thorough_ && own.size() > move.multiple.size()))
        continue;
      const int sign = bounds(cx_, own).sign();
      if (sign == 0 || (sign != move.sign && fact.form != Form::zero)) continue;
      if (fact.poly.size() == 1 && own.is_constant()) continue;
      path_.push_back({&fact, &move.atom});
      const bool proved = sign == move.sign
                              ? with_inequality(move, fact.poly, own)
                              : with_inequality(move, cx_.negate(fact.poly), cx_.negate(own));
      path_.pop_back();
      if (proved) return true;
    }
    return false;
  }

  static bool shares_another_atom(const Move& move, const Poly& fact) {
    return std::ranges::any_of(fact.terms, [&](const Term& term) {
      return term.node != &move.atom && coefficient_of(move.p, *term.node) != 0;
    });
  }

  Poly multiple_in(const Poly& p, const Node& atom) {
    const bool in_product = std::ranges::any_of(p.terms, [&](const Term& term) {
      return term.node->form == Form::product && term.node->has_factor(atom);
    });
    return in_product ? cx_.split(p, atom).multiple : constant(coefficient_of(p, atom));
  }

  /// A divisor is never 0 where its atom is defined.
  bool is_positive(const Poly& divisor, int depth) { return prove(divisor, std::min(depth, 3)); }

  bool by_definition(const Move& move) {
    const Node& atom = move.atom;
    if (atom.known.pinned) return false;
    switch (atom.form) {
      case Form::group:
        return with_value(move, atom.operands[0]);
      case Form::quotient:
        return by_quotient(move);
      case Form::remainder: {
        const Poly& x = atom.operands[0];
        const Poly& d = atom.operands[1];
        const bool related = std::ranges::any_of(move.p.terms, [&](const Term& term) {
          return term.node != &atom && (term.node->symbols & atom.symbols) != 0;
        });
        if (!related && !(thorough_ && is_correlated(x))) return false;
        if (with_value(move, cx_.subtract(x, cx_.multiply(d, quotient(cx_, x, d))))) return true;
        return move.sign < 0 && bounds(cx_, x).lo >= 0 && bounds(cx_, d).lo >= 0 &&
               with_value(move, x);
      }
      case Form::maximum:
        return by_maximum(move);
      case Form::choice:
        return with_value(move, atom.operands[1]) && with_value(move, atom.operands[2]);
      default:
        return by_bits(move);
    }
  }

  /// Clearing bits lowers a natural, and setting those of a natural raises any number.
  bool by_bits(const Move& move) {
    const bool clears = move.sign < 0;
    if (move.atom.op != (clears ? Kind::bitwise_and : Kind::bitwise_or)) return false;
    const std::span<const Poly> operands = move.atom.operands;
    return std::ranges::any_of(std::array{0, 1}, [&](int i) {
      return bounds(cx_, operands[clears ? i : 1 - i]).lo >= 0 && with_value(move, operands[i]);
    });
  }

  bool by_quotient(const Move& move) {
    const Poly& x = move.atom.operands[0];
    const Poly& d = move.atom.operands[1];
    if (!is_positive(d, move.depth)) return false;
    const Poly rest = cx_.subtract(x, cx_.multiply(d, move.atom.poly()));
    Bounds spare{0, 1};
    if (d.is_constant()) {
      // The remainder keeps to the numerator's congruence.
      const Congruence step = congruences::remainder(congruence(cx_, x), {0, d.constant});
      const Bounds ends = aligned({0, d.constant - 1}, step);
      spare = {ends.lo, d.constant - ends.hi};
    }
    if (move.sign < 0) return with_inequality(move, rest.offset(-spare.lo), cx_.negate(d));
    return with_inequality(move, cx_.subtract(d, rest).offset(-spare.hi), d);
  }

  bool by_maximum(const Move& move) {
    constexpr std::size_t few = 8;
    const std::span<const Poly> operands = move.atom.operands;
    if (move.sign > 0) {
      return std::ranges::any_of(operands, [&](const Poly& operand) {
        const bool promising = operands.size() <= few || operand.is_constant() ||
                               coefficient_of(move.p, *operand.terms[0].node) != 0;
        return promising && with_value(move, operand);
      });
    }
    if (operands.size() > few) {
      // Naturals are at most their sum, which settles at once what would take a case for each.
      Sum total;
      for (const Poly& operand : operands) total.add(operand);
      const bool natural =
          std::ranges::all_of(operands, [&](const Poly& p) { return bounds(cx_, p).lo >= 0; });
      if (natural && with_value(move, cx_.finish(total))) return true;
    }
    return std::ranges::all_of(operands, [&](const Poly& operand) {
      // Each case is a goal of its own, so it brings some effort with it.
      moves_ += operands.size() > few ? 2 : 0;
      return with_value(move, operand);
    });
  }

  Context& cx_;
  int moves_;
  bool thorough_;
  detail::SmallVector<std::pair<const Fact*, Node*>, 16> path_;
};

}  // namespace

bool is_nonnegative(Context& cx, const Poly& p, Effort effort) {
  const Bounds ends = bounds(cx, p);
  if (ends.lo >= 0 || ends.hi < 0 || cx.searching || !is_correlated(p) || sampled(cx, p).lo < 0)
    return ends.lo >= 0;
  cx.searching = true;
  const detail::OnExit done([&] { cx.searching = false; });
  try {
    if (effort == Effort::glance) {
      const std::uint32_t shape = shape_of(p);
      Context::Failure& last = cx.failures[shape % cx.failures.size()];
      if (last.time == cx.now() && last.shape == shape) return false;
      if (Search(cx, effort).prove(p, 10)) return true;
      last = {cx.now(), shape};
      return false;
    }
    return Search(cx, effort).prove(p, 6) || Search(cx, effort).prove(p, 40);
  } catch (const TooLarge&) {
    return false;
  }
}

int proved_sign(Context& cx, const Poly& p) {
  if (const int sign = bounds(cx, p).sign(); sign != 0) return sign;
  if (is_nonnegative(cx, p)) return 1;
  return is_nonnegative(cx, cx.negate(p)) ? -1 : 0;
}

bool is_correlated(const Poly& p) {
  std::uint64_t seen = 0;
  for (const Term& term : p.terms) {
    if ((seen & term.node->symbols) != 0) return true;
    seen |= term.node->symbols;
    for (const Node* atom : term.node->factors) {
      if (atom->known.mentions != nullptr || atom->known.replacement != nullptr) return true;
      if (atom->operands.empty()) continue;
      // Deep or shared graphs are not worth the walk.
      if (atom->depth > 3) return true;
      std::uint64_t inside = 0;
      for (const Poly& operand : atom->operands) {
        if (is_correlated(operand) || (atom->is_division() && (inside & symbols_in(operand)) != 0))
          return true;
        inside |= symbols_in(operand);
      }
    }
  }
  return false;
}

bool is_evident(Context& cx, const Poly& condition, Effort effort) {
  if (condition.is_constant()) return condition.is(1);
  Node& node = *condition.terms[0].node;
  if (const Bounds ends = bounds(cx, node); ends.is_point()) return ends.lo == 1;
  const auto evident = [&](const Poly& clause) {
    return cx.step() && is_evident(cx, clause, effort);
  };
  const auto at_least = [&](const Poly& p) { return is_nonnegative(cx, p, effort); };
  switch (node.form) {
    case Form::nonnegative:
      return at_least(node.operands[0]);
    case Form::zero:
      return at_least(node.operands[0]) && at_least(cx.negate(node.operands[0]));
    case Form::nonzero:
      return at_least(node.operands[0].offset(-1)) || at_least(cx.complement(node.operands[0]));
    case Form::all:
      return std::ranges::all_of(node.operands, evident);
    case Form::any:
      return std::ranges::any_of(node.operands, evident);
    default:
      return false;
  }
}

}  // namespace symwalk::algebra
