// The laws that make a comparison shorter as text. Proofs do not need them.

#include <cmath>

#include "algebra/comparison.hpp"
#include "algebra/division.hpp"
#include "algebra/search.hpp"

namespace symwalk::algebra {
namespace {

constexpr std::size_t most_arms = 6;

std::optional<Poly> if_lighter(const Poly& candidate, const Poly& compared) {
  const bool lighter =
      weight_of(candidate) < weight_of(compared) + weights::other - weights::leaf / 2;
  return lighter ? std::optional(candidate) : std::nullopt;
}

using Test = Poly (*)(Context&, Poly);

/// The comparison made in each arm of a choice, or on each operand of a maximum.
std::optional<Poly> by_cases(Context& cx, const Poly& p, const Term& term, Test test) {
  const Node& atom = *term.node;
  if ((atom.form != Form::choice && atom.form != Form::maximum) || !cx.step()) return std::nullopt;
  const Poly rest = cx.subtract(p, cx.term(term.coefficient, term.node));
  const auto with = [&](std::size_t i) {
    return recombine(cx, cx.combine(rest, 1, atom.operands[i], term.coefficient));
  };
  if (atom.form == Form::choice) {
    return choice(cx, Type::boolean, atom.operands[0],
                  [&](std::size_t i) { return test(cx, with(i + 1)); });
  }
  if (atom.operands.size() > most_arms) return std::nullopt;
  if (test == nonnegative) {
    return junction(cx, term.coefficient > 0 ? Form::any : Form::all, atom.operands.size(),
                    [&](std::size_t i) { return test(cx, with(i)); });
  }
  if (atom.operands.size() > 2) return std::nullopt;
  return choice(cx, Type::boolean, nonnegative(cx, cx.subtract(atom.operands[0], atom.operands[1])),
                [&](std::size_t i) { return test(cx, with(i)); });
}

/// x % d == k as (x - k) % d == 0, if that leaves no constant or sign on x.
std::optional<Poly> as_divisibility(Context& cx, const Poly& p) {
  if (p.size() != 1 || std::abs(p.terms[0].coefficient) != 1) return std::nullopt;
  const Node& atom = *p.terms[0].node;
  if (atom.form != Form::remainder || !atom.operands[1].is_constant()) return std::nullopt;
  const Poly& x = atom.operands[0];
  const std::int64_t d = atom.operands[1].constant;
  const std::int64_t k = -p.constant * p.terms[0].coefficient;
  if (k < 0 || k >= d || x.is_constant() || x.constant != k) return std::nullopt;
  const bool negative =
      std::ranges::all_of(x.terms, [](const Term& term) { return term.coefficient < 0; });
  if (k == 0 && !negative) return std::nullopt;
  return zero(cx, remainder(cx, cx.scale(x.with_constant(0), negative ? -1 : 1), constant(d)));
}

/// With 0 <= j < n, n*i + j >= 0 is i >= 0.
std::optional<Poly> without_column(Context& cx, const Poly& p) {
  constexpr std::size_t longest = 6;
  if (is_linear(p) || p.size() > longest) return std::nullopt;
  for (Node* width : Ring::atoms_of(p)) {
    const auto [rows, column] = cx.split(p, *width);
    if (rows.is_constant() || column.is_constant() || width->known.mentions == nullptr) continue;
    for (const std::int64_t borrowed : {0, 1}) {
      const Poly j = cx.combine(column, 1, width->poly(), borrowed);
      if (is_nonnegative(cx, j) && is_nonnegative(cx, cx.subtract(width->poly(), j).offset(-1)))
        return rows.offset(-borrowed);
    }
  }
  return std::nullopt;
}

/// Of naturals, 3*a + 5*b >= 2 is a + b >= 1, since any one of them is enough.
std::optional<Poly> without_weights(Context& cx, const Poly& p) {
  const bool negated = p.constant >= 0;
  const std::int64_t needed = negated ? plus(p.constant, 1) : -p.constant;
  Sum count;
  count.constant = negated ? 0 : -1;
  for (const Term& term : p.terms) {
    if ((negated ? -term.coefficient : term.coefficient) < needed || bounds(cx, *term.node).lo < 0)
      return std::nullopt;
    count.add(sign_of(term.coefficient), term.node);
  }
  const Poly plain = cx.finish(count);
  return plain == p ? std::nullopt : std::optional(plain);
}

/// Three or more comparisons with no division, which two may be able to stand for.
bool is_long_junction(const Node& node) {
  return (node.form == Form::all || node.form == Form::any) && node.weight > 4 * weights::other &&
         node.weight < weights::division;
}

/// The one symbol in a node, if it is an integer and something in the node is not linear in it.
Node* lone_symbol(Node& node, bool& curved, Node* found = nullptr) {
  if (node.form == Form::symbol)
    return node.type == Type::integer && (found == nullptr || found == &node) ? &node : nullptr;
  curved = curved || node.form == Form::opaque || node.form == Form::product;
  const auto visit = [&](Node& inner) {
    return inner.symbols == 0 || (found = lone_symbol(inner, curved, found)) != nullptr;
  };
  if (node.form == Form::product &&
      !std::ranges::all_of(node.factors, [&](Node* factor) { return visit(*factor); }))
    return nullptr;
  for (const Poly& operand : node.operands) {
    if (!std::ranges::all_of(operand.terms, [&](const Term& term) { return visit(*term.node); }))
      return nullptr;
  }
  return found;
}

/// Cuts a symbol's range into stretches over which intervals decide a condition.
class Stretches {
 public:
  Stretches(Context& cx, Node& condition, Node& symbol)
      : cx_(cx), condition_(condition), symbol_(symbol) {}

  /// The last value of the longest stretch from `first` on; empty if not even `first` is decided.
  std::optional<std::int64_t> end_from(std::int64_t first, std::int64_t last, std::int64_t& truth) {
    constexpr std::int64_t far = std::int64_t{1} << 56;
    std::int64_t good = first == -Bounds::none ? std::min(-(std::int64_t{1} << 20), last) : first;
    const Bounds start = over({first, good});
    if (!start.is_point() || std::abs(good) > far) return std::nullopt;
    truth = start.lo;
    const auto holds_to = [&](std::int64_t end) { return over({first, end}) == start; };
    if (holds_to(last)) return last;
    std::int64_t stride = 1;
    for (; good + stride < last && holds_to(good + stride); stride *= 2) {
      good += stride;
      if (stride > far) return std::nullopt;
    }
    for (stride /= 2; stride > 0; stride /= 2) {
      if (good + stride < last && holds_to(good + stride)) good += stride;
    }
    return good;
  }

 private:
  Bounds over(Bounds values) {
    const Context::Branch branch(cx_);
    cx_.step();
    Known& known = cx_.edit(symbol_);
    known.bounds = values;
    known.congruence = {};
    cx_.touch(symbol_.symbols);
    return bounds(cx_, condition_);
  }

  Context& cx_;
  Node& condition_;
  Node& symbol_;
};

}  // namespace

std::optional<Poly> without_quotient(Context& cx, const Poly& p, const Term& term) {
  const Poly& x = term.node->operands[0];
  const Poly& d = term.node->operands[1];
  if (proved_sign(cx, d) <= 0) return std::nullopt;
  const Poly scaled = cx.multiply(cx.subtract(p, cx.term(term.coefficient, term.node)), d);
  return cx.add(scaled, term.coefficient > 0 ? x : cx.add(cx.complement(x), d));
}

std::optional<Poly> lighter_nonnegative(Context& cx, const Poly& p) {
  if (is_nonnegative(cx, p)) return constant(1);
  if (is_nonnegative(cx, cx.complement(p))) return constant(0);
  // At an end of its range, an inequality only says whether that end is reached.
  if (const Bounds ends = bounds(cx, p); ends.hi == 0 || ends.lo == -1) {
    const std::optional<Poly> at_end = as_divisibility(cx, ends.hi == 0 ? p : p.offset(1));
    if (at_end) return ends.hi == 0 ? *at_end : negation(cx, *at_end);
  }
  if (const std::optional<Digits> digits = split_small_terms(cx, p, 0))
    return nonnegative(cx, digits->high);
  if (const std::optional<Poly> spelt = in_digits(cx, p)) {
    if (const std::optional<Digits> digits = split_small_terms(cx, *spelt, 0)) {
      const Poly shorter = nonnegative(cx, digits->high);
      if (if_lighter(shorter, p)) return shorter;
    }
  }
  if (const std::optional<Poly> rows = without_column(cx, p)) return nonnegative(cx, *rows);
  if (const std::optional<Poly> plain = without_weights(cx, p)) return nonnegative(cx, *plain);
  for (const Term& term : p.terms) {
    if (term.node->form == Form::quotient && std::abs(term.coefficient) == 1 && cx.step()) {
      const std::optional<Poly> other = without_quotient(cx, p, term);
      const Poly joined = other ? recombine(cx, *other) : p;
      if (weight_of(joined) < weight_of(p)) return nonnegative(cx, joined);
    } else if (const std::optional<Poly> cases = by_cases(cx, p, term, nonnegative)) {
      if (if_lighter(*cases, p)) return cases;
    }
  }
  return std::nullopt;
}

std::optional<Poly> lighter_zero(Context& cx, const Poly& p) {
  const bool plain = weight_of(p) < weights::other && is_linear(p) && p.size() == 1;
  if (plain) return std::nullopt;
  if (const std::optional<Poly> multiple = as_divisibility(cx, p)) return multiple;
  const std::array sides{nonnegative(cx, p), nonnegative(cx, cx.negate(p))};
  if (const auto both = if_lighter(junction(cx, Form::all, sides), p)) return both;
  if (const std::optional<Digits> digits = split_small_terms(cx, p, 0)) {
    const std::array parts{zero(cx, digits->high), zero(cx, digits->low)};
    if (const auto both = if_lighter(junction(cx, Form::all, parts), p)) return both;
  }
  for (const Term& term : p.terms) {
    const std::optional<Poly> cases = by_cases(cx, p, term, zero);
    if (cases && if_lighter(*cases, p)) return cases;
  }
  return std::nullopt;
}

std::optional<Poly> as_bounds(Context& cx, Node& condition) {
  constexpr double heaviest = 16 * weights::division;
  if (!std::has_single_bit(condition.symbols) || condition.weight > heaviest ||
      condition.weight - std::floor(condition.weight / weights::division) * weights::division >
          64 * weights::other) {
    return std::nullopt;
  }
  bool curved = is_long_junction(condition);
  Node* const symbol = lone_symbol(condition, curved);
  if (symbol == nullptr || !curved) return std::nullopt;

  // The truth at the low end, and the last value before each change of it.
  const Bounds all = symbol->known.bounds;
  Stretches stretches(cx, condition, *symbol);
  detail::SmallVector<std::int64_t, 2> changes;
  std::int64_t first_truth = 0;
  std::int64_t last_truth = 0;
  std::int64_t from = all.lo;
  for (int count = 0;; ++count) {
    std::int64_t truth = 0;
    const std::optional<std::int64_t> end = stretches.end_from(from, all.hi, truth);
    if (!end || count == 6 || cx.spent()) return std::nullopt;
    if (count == 0) first_truth = truth;
    if (count > 0 && truth != last_truth) changes.push_back(from - 1);
    last_truth = truth;
    if (*end == all.hi) break;
    from = *end + 1;
  }
  if (changes.size() > 2) return std::nullopt;
  Polys inside;
  if (!changes.empty()) inside.push_back(nonnegative(cx, symbol->poly().offset(-changes[0] - 1)));
  if (changes.size() == 2)
    inside.push_back(nonnegative(cx, cx.negate(symbol->poly()).offset(changes[1])));
  const Poly changed = changes.empty() ? constant(0) : junction(cx, Form::all, inside);
  return first_truth == 0 ? changed : negation(cx, changed);
}

}  // namespace symwalk::algebra
