#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "symwalk/range.hpp"

/// The normal form: polynomials over *atoms*, which are symbols and every op but `+ - *`.
/// Floats and conditions are polynomials too, of one atom each; a condition is worth 0 or 1.
///
/// An atom may be undefined at some points. What is known of it holds where it is defined, and it
/// is reasoned from only in a context that evaluates it: a goal, a fact, or an arm being taken.
namespace symwalk::algebra {

/// Thrown when a coefficient or a polynomial outgrows its limit. The catcher does without it.
struct TooLarge {};

/// Coefficients avoid INT64_MIN, so each has a negation.
inline std::int64_t plus(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum) || sum == INT64_MIN) throw TooLarge{};
  return sum;
}
inline std::int64_t times(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product) || product == INT64_MIN) throw TooLarge{};
  return product;
}
constexpr int sign_of(std::int64_t value) { return value < 0 ? -1 : static_cast<int>(value > 0); }

/// An interval in machine words, for the inner loops. An end that does not fit is moved outward,
/// and the far ends of the word mean that there is no bound.
struct Bounds {
  static constexpr std::int64_t none = INT64_MAX;
  std::int64_t lo = -none;
  std::int64_t hi = none;

  [[nodiscard]] bool has_lo() const { return lo != -none; }
  [[nodiscard]] bool has_hi() const { return hi != none; }
  [[nodiscard]] bool bounded() const { return has_lo() && has_hi(); }
  [[nodiscard]] bool is_point() const { return lo == hi; }
  [[nodiscard]] bool excludes_zero() const { return lo > 0 || hi < 0; }
  /// 1 if never negative, -1 if never positive, else 0.
  [[nodiscard]] int sign() const { return lo >= 0 ? 1 : -static_cast<int>(hi <= 0); }
  Bounds operator-() const { return {-hi, -lo}; }
  friend bool operator==(const Bounds&, const Bounds&) = default;
};

struct Node;

struct Term {
  std::int64_t coefficient;
  Node* node;
  friend bool operator==(const Term&, const Term&) = default;
};

/// A view of terms in the arena, in the order of their nodes' indices, and a constant.
struct Poly {
  std::span<const Term> terms;
  std::int64_t constant = 0;

  [[nodiscard]] std::size_t size() const { return terms.size(); }
  [[nodiscard]] bool is_constant() const { return terms.empty(); }
  [[nodiscard]] bool is(std::int64_t value) const { return terms.empty() && constant == value; }
  /// The node, if the polynomial is just that.
  [[nodiscard]] Node* node() const {
    return size() == 1 && constant == 0 && terms[0].coefficient == 1 ? terms[0].node : nullptr;
  }
  [[nodiscard]] Poly with_constant(std::int64_t value) const { return {terms, value}; }
  [[nodiscard]] Poly offset(std::int64_t by) const { return {terms, plus(constant, by)}; }
  [[nodiscard]] bool same_terms(const Poly& other) const {
    return size() == other.size() &&
           (terms.data() == other.terms.data() || std::ranges::equal(terms, other.terms));
  }
  friend bool operator==(const Poly& a, const Poly& b) {
    return a.constant == b.constant && a.same_terms(b);
  }
};

inline Poly constant(std::int64_t value) { return {{}, value}; }

enum class Form : std::uint8_t {
  symbol,
  literal,   ///< A float constant.
  verbatim,  ///< An expression that was too large to take apart.
  product,   ///< Of two or more atoms. It is the only node that is no atom.
  group,     ///< A sum that stays whole, since multiplying it out would be too long.
  quotient,  ///< Rounded down.
  remainder,
  maximum,  ///< A minimum is the negated maximum of the negations.
  choice,   ///< A condition and two arms.
  opaque,   ///< Any other op of the table.
  nonnegative,
  zero,
  nonzero,
  all,  ///< Conditions, evaluated lazily from left to right.
  any,
  negation,  ///< Of a condition that has no opposite form.
};

/// Something assumed: `poly >= 0`, `poly == 0`, `poly != 0`, or (as `Form::any`) that the condition
/// `poly` holds.
struct Fact {
  Poly poly;
  Form form;
  bool retired = false;  ///< A later fact says the same or more.
  bool solved = false;   ///< An equation that has become an atom's replacement.
  std::uint64_t checked_at = 0;
  std::uint64_t sampled_at = 0;
};

struct Mention {
  Fact* fact;
  const Mention* older;
  const Mention* older_relation;  ///< Past any run of `!=` facts, which no search can use.
};

/// What the current context knows of a node. Closing a scope or a branch restores it.
struct Known {
  Bounds bounds;
  Congruence congruence;
  FloatRange real;
  std::uint64_t bounded_at = 0;  ///< When the three above were last derived from the operands.
  /// The facts in which the atom occurs, at any depth.
  const Mention* mentions = nullptr;
  /// An equal polynomial, from an equation.
  const Poly* replacement = nullptr;
  bool shrinks = false;  ///< The replacement is no heavier than the atom.
  bool pinned = false;   ///< It stands in its own operand's replacement, so it must stay as it is.
  bool rebuilt_eagerly = false;
  /// The node simplified under what was known at `rebuilt_at`; null if that is the node itself.
  const Poly* rebuilt = nullptr;
  std::uint64_t rebuilt_at = 0;
};

/// A node's value at each of a few points; a float as its bits.
struct Sample {
  static constexpr std::size_t lanes = 4;
  std::array<std::int64_t, lanes> values{};
  unsigned valid = 0;  ///< One bit for each lane in which it is defined.
};

struct Node {
  Term self;
  Form form;
  Kind op = Kind::constant;  ///< Of an opaque atom.
  Type type = Type::integer;
  bool partial = false;  ///< It may be undefined somewhere.
  bool busy = false;     ///< Being rebuilt, which equations could otherwise make circular.
  std::uint16_t depth = 0;
  std::uint32_t index = 0;
  std::uint32_t shape = 0;    ///< A hash of the structure, the same whatever was built before.
  std::uint64_t symbols = 0;  ///< One of 64 bits for each symbol in it.
  double weight = 0;          ///< Its cost as text; see weights below.
  std::span<const Poly> operands{};
  std::span<Node* const> factors{};  ///< In index order, with repeats. An atom is its own.
  Expr expr{};                       ///< Of a symbol or a verbatim expression.
  std::uint64_t saved_in = 0;        ///< The last mark for which `known` went on the trail.
  Known known{};
  std::uint64_t sampled_at = 0;
  Sample sample{};

  [[nodiscard]] Poly poly() const { return {{&self, 1}, 0}; }
  [[nodiscard]] bool is_division() const {
    return form == Form::quotient || form == Form::remainder;
  }
  [[nodiscard]] bool has_factor(const Node& atom) const {
    return std::ranges::contains(factors, &atom);
  }
};

/// One division outweighs any likely number of other ops, and one of those any arithmetic.
namespace weights {
inline constexpr double division = 1e6;
inline constexpr double other = 1e3;
inline constexpr double leaf = 1;
}  // namespace weights

inline double weight_of(const Poly& p) {
  double weight = p.constant != 0 ? weights::leaf / 4 : 0;
  for (const Term& term : p.terms) weight += term.node->weight;
  return weight;
}

inline std::uint64_t symbols_in(const Poly& p) {
  std::uint64_t symbols = 0;
  for (const Term& term : p.terms) symbols |= term.node->symbols;
  return symbols;
}

inline bool is_partial(const Poly& p) {
  return std::ranges::any_of(p.terms, [](const Term& term) { return term.node->partial; });
}

inline bool is_linear(const Poly& p) {
  return std::ranges::none_of(p.terms,
                              [](const Term& term) { return term.node->form == Form::product; });
}

/// A hash of the terms that does not depend on their order.
inline std::uint32_t shape_of_terms(const Poly& p) {
  std::uint32_t shape = 0;
  for (const Term& term : p.terms) {
    shape += detail::mix(term.node->shape, static_cast<std::uint64_t>(term.coefficient));
  }
  return shape;
}

inline std::uint32_t shape_of(const Poly& p) {
  return detail::mix(shape_of_terms(p), static_cast<std::uint64_t>(p.constant));
}

/// The sign of one term, chosen by structure. It tells `p` from `-p` the same way every time.
inline int leading_sign(const Poly& p) {
  return sign_of(
      std::ranges::min(p.terms, {}, [](const Term& term) { return term.node->shape; }).coefficient);
}

inline std::int64_t coefficient_of(const Poly& p, const Node& node) {
  const auto found = std::ranges::lower_bound(p.terms, node.index, {},
                                              [](const Term& term) { return term.node->index; });
  return found != p.terms.end() && found->node == &node ? found->coefficient : 0;
}

}  // namespace symwalk::algebra
