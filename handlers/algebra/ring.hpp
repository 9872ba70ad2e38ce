#pragma once

#include <optional>

#include "algebra/arena.hpp"
#include "algebra/poly.hpp"

namespace symwalk::algebra {

using Polys = detail::SmallVector<Poly, 6>;
using Nodes = detail::SmallVector<Node*, 12>;

/// Terms in any order, on their way to becoming a polynomial.
struct Sum {
  detail::SmallVector<Term, 16> terms;
  std::int64_t constant = 0;

  /// A null node stands for 1.
  void add(std::int64_t coefficient, Node* node) {
    if (node == nullptr) {
      constant = plus(constant, coefficient);
    } else if (coefficient != 0) {
      terms.push_back({coefficient, node});
    }
  }
  void add(const Poly& p, std::int64_t scale = 1) {
    for (const Term& term : p.terms) add(times(term.coefficient, scale), term.node);
    add(times(p.constant, scale), nullptr);
  }
};

/// `multiple * something + rest`.
struct Split {
  Poly multiple;
  Poly rest;
};

/// Polynomial arithmetic, and the one copy of each node. It knows no facts.
class Ring {
 public:
  static constexpr std::size_t highest_degree = 64;

  Poly finish(Sum& sum);
  Poly term(std::int64_t coefficient, Node* node);
  /// a*m + b*n.
  Poly combine(const Poly& a, std::int64_t m, const Poly& b, std::int64_t n);
  Poly add(const Poly& a, const Poly& b) { return combine(a, 1, b, 1); }
  Poly subtract(const Poly& a, const Poly& b) { return combine(a, 1, b, -1); }
  Poly scale(const Poly& a, std::int64_t by) { return combine(a, by, {}, 0); }
  Poly negate(const Poly& a) { return scale(a, -1); }
  /// -a - 1, which is not negative exactly where `a` is.
  Poly complement(const Poly& a) { return negate(a.offset(1)); }
  /// Multiplied out in full.
  Poly multiply(const Poly& a, const Poly& b);
  /// Every coefficient divided by `by`, which they must allow, and the constant rounded down.
  Poly shrink(const Poly& a, std::int64_t by);
  /// A smaller polynomial that is negative exactly where `a` is.
  Poly tighten(const Poly& a) { return shrink(a, content(a)); }

  /// The positive gcd of the terms' coefficients, the constant aside; 1 if there are none.
  static std::int64_t content(const Poly& a);
  /// The atoms that divide every term, the constant aside, as a node; null if there are none.
  Node* common_factor(const Poly& a);
  Node* common_factor(Node* a, Node* b);
  /// Takes one factor `atom` out of every term that has it.
  Split split(const Poly& a, const Node& atom);
  /// Takes out what multiples of `divisor` its leading term finds. The divisor is not 0.
  Split divide(const Poly& a, const Poly& divisor);
  std::optional<Poly> exact_quotient(const Poly& a, const Poly& divisor);

  /// The product of atoms in index order; null for none.
  Node* product(std::span<Node* const> factors);
  Node& symbol(Expr symbol);
  Node& verbatim(Expr expr);
  Node& literal(double value);
  static double value_of_literal(const Node& node);
  /// The atom exactly as given, with no rule applied.
  Node& atom(Form form, std::span<const Poly> operands, Type type = Type::integer,
             Kind op = Kind::constant);

  /// That atom, if it exists.
  Node* find(Form form, std::span<const Poly> operands, Type type = Type::integer,
             Kind op = Kind::constant) {
    return find(shape_of_atom(form, operands, op), form, operands, type, op);
  }

  /// The distinct atoms that are factors of the terms of `a`.
  static Nodes atoms_of(const Poly& a);

  Arena& arena() { return arena_; }
  /// The terms written so far, which is what arithmetic costs.
  [[nodiscard]] std::uint64_t work() const { return work_; }

 protected:
  Arena arena_;
  detail::StackTable<Node*, 0> nodes_;

 private:
  static std::uint32_t shape_of_atom(Form form, std::span<const Poly> operands, Kind op);
  Node* find(std::uint32_t shape, Form form, std::span<const Poly> operands, Type type, Kind op);
  Node& add_node(const Node& node);
  Node& leaf(Form form, Expr expr, std::uint32_t shape);
  Node* multiply(Node* a, Node* b);
  /// `a / b` for nodes; false if `b` does not divide `a`.
  bool divide(const Node& a, const Node& b, Node*& quotient);

  std::uint64_t work_ = 0;
};

}  // namespace symwalk::algebra
