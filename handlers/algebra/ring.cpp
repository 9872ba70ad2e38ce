#include "algebra/ring.hpp"

#include <bit>

#include "range/congruence.hpp"

namespace symwalk::algebra {
namespace {

/// Rules recurse into operands, so this also bounds their use of the stack.
constexpr std::uint16_t deepest_atom = 48;
/// A product of two sums has at most this many terms, unless one of them is very short.
constexpr std::size_t longest_product = 1024;

bool older(const Node* a, const Node* b) { return a->index < b->index; }

/// An order that multiplication keeps, as long division needs.
bool smaller_monomial(const Node& a, const Node& b) {
  if (a.factors.size() != b.factors.size()) return a.factors.size() < b.factors.size();
  return std::ranges::lexicographical_compare(a.factors.rbegin(), a.factors.rend(),
                                              b.factors.rbegin(), b.factors.rend(), older);
}

bool may_be_undefined(Form form, Kind op, std::span<const Poly> operands) {
  const bool divides = form == Form::quotient || form == Form::remainder || op == Kind::trunc_div ||
                       op == Kind::trunc_mod;
  if (divides) return !operands[1].is_constant() || operands[1].is(0);
  const bool total = op <= Kind::maximum || (op >= Kind::bitwise_and && op <= Kind::ge);
  return form == Form::opaque && !total;
}

double own_weight(Form form, Kind op, std::size_t operands) {
  if (form == Form::quotient || form == Form::remainder || op == Kind::trunc_div ||
      op == Kind::trunc_mod || op == Kind::bitwise_and) {
    return weights::division;
  }
  if (form == Form::group) return 0;
  const bool folded = form == Form::maximum || form == Form::all || form == Form::any;
  return weights::other * static_cast<double>(folded ? operands - 1 : 1);
}

}  // namespace

Poly Ring::finish(Sum& sum) {
  const auto by_node = [](const Term& a, const Term& b) { return older(a.node, b.node); };
  if (!std::ranges::is_sorted(sum.terms, by_node)) std::ranges::sort(sum.terms, by_node);
  Term* const first = arena_.room_for<Term>(sum.terms.size());
  Term* out = first;
  for (const Term& term : sum.terms) {
    if (out == first || out[-1].node != term.node) {
      *out++ = term;
      continue;
    }
    out[-1].coefficient = plus(out[-1].coefficient, term.coefficient);
    if (out[-1].coefficient == 0) --out;
  }
  arena_.trim(out);
  work_ += sum.terms.size();
  return {{first, out}, sum.constant};
}

Poly Ring::term(std::int64_t coefficient, Node* node) {
  if (node == nullptr || coefficient == 0) return constant(coefficient);
  if (coefficient == 1) return node->poly();
  return {{&arena_.make(Term{coefficient, node}), 1}, 0};
}

Poly Ring::combine(const Poly& a, std::int64_t m, const Poly& b, std::int64_t n) {
  const std::int64_t offset = plus(times(a.constant, m), times(b.constant, n));
  const std::span<const Term> left = m == 0 ? std::span<const Term>() : a.terms;
  const std::span<const Term> right = n == 0 ? std::span<const Term>() : b.terms;
  if (right.empty() && (m == 1 || left.empty())) return {left, offset};
  if (left.empty() && n == 1) return {right, offset};
  Term* const first = arena_.room_for<Term>(left.size() + right.size());
  Term* out = first;
  auto x = left.begin();
  auto y = right.begin();
  while (x != left.end() || y != right.end()) {
    if (y == right.end() || (x != left.end() && older(x->node, y->node))) {
      *out++ = {times(x->coefficient, m), x->node};
      ++x;
    } else if (x == left.end() || x->node != y->node) {
      *out++ = {times(y->coefficient, n), y->node};
      ++y;
    } else {
      *out = {plus(times(x->coefficient, m), times(y->coefficient, n)), x->node};
      if (out->coefficient != 0) ++out;
      ++x;
      ++y;
    }
  }
  arena_.trim(out);
  work_ += left.size() + right.size();
  return {{first, out}, offset};
}

Poly Ring::multiply(const Poly& a, const Poly& b) {
  if (a.is_constant()) return scale(b, a.constant);
  if (b.is_constant()) return scale(a, b.constant);
  if (std::min(a.size(), b.size()) > 2 && a.size() * b.size() > longest_product) throw TooLarge{};
  Sum sum;
  for (const Term& x : a.terms) {
    for (const Term& y : b.terms) {
      sum.add(times(x.coefficient, y.coefficient), multiply(x.node, y.node));
    }
  }
  if (b.constant != 0) sum.add(a, b.constant);
  if (a.constant != 0) sum.add(b.with_constant(0), a.constant);
  return finish(sum);
}

Poly Ring::shrink(const Poly& a, std::int64_t by) {
  if (by == 1) return a;
  Term* const first = arena_.room_for<Term>(a.size());
  std::ranges::transform(a.terms, first,
                         [by](const Term& term) { return Term{term.coefficient / by, term.node}; });
  work_ += a.size();
  return {{first, a.size()}, machine::floordiv(a.constant, by)};
}

std::int64_t Ring::content(const Poly& a) {
  for (const Term& term : a.terms) {
    if (term.coefficient == 1 || term.coefficient == -1) return 1;
  }
  std::int64_t common = 0;
  for (const Term& term : a.terms) {
    common = congruences::gcd(term.coefficient, common);
    if (common == 1) break;
  }
  return std::max<std::int64_t>(common, 1);
}

Node* Ring::common_factor(Node* a, Node* b) {
  if (a == nullptr || b == nullptr || (a->symbols & b->symbols) == 0) return nullptr;
  if (a == b) return a;
  Nodes both;
  std::ranges::set_intersection(a->factors, b->factors, std::back_inserter(both), older);
  return product(both);
}

Node* Ring::common_factor(const Poly& a) {
  Node* common = a.is_constant() ? nullptr : a.terms[0].node;
  for (std::size_t i = 1; i < a.size() && common != nullptr; ++i) {
    common = common_factor(common, a.terms[i].node);
  }
  return common;
}

Node* Ring::multiply(Node* a, Node* b) {
  if (a->factors.size() + b->factors.size() > highest_degree) throw TooLarge{};
  Nodes both;
  std::ranges::merge(a->factors, b->factors, std::back_inserter(both), older);
  return product(both);
}

bool Ring::divide(const Node& a, const Node& b, Node*& quotient) {
  quotient = nullptr;
  if (&a == &b) return true;
  if (a.factors.size() <= b.factors.size() || (b.symbols & ~a.symbols) != 0 ||
      !std::ranges::includes(a.factors, b.factors, older)) {
    return false;
  }
  Nodes left;
  std::ranges::set_difference(a.factors, b.factors, std::back_inserter(left), older);
  quotient = product(left);
  return true;
}

Split Ring::split(const Poly& a, const Node& atom) {
  Sum multiple;
  Sum rest;
  rest.constant = a.constant;
  for (const Term& term : a.terms) {
    if (Node* other = nullptr; divide(*term.node, atom, other)) {
      multiple.add(term.coefficient, other);
    } else {
      rest.terms.push_back(term);
    }
  }
  return {finish(multiple), rest.terms.size() == a.size() ? a : finish(rest)};
}

Split Ring::divide(const Poly& a, const Poly& divisor) {
  Sum multiple;
  if (divisor.is_constant() || (divisor.size() == 1 && divisor.constant == 0)) {
    const bool number = divisor.is_constant();
    const std::int64_t by = number ? divisor.constant : divisor.terms[0].coefficient;
    Sum rest;
    multiple.constant = number ? machine::floordiv(a.constant, by) : 0;
    rest.constant = number ? machine::mod(a.constant, by) : a.constant;
    for (const Term& term : a.terms) {
      Node* other = term.node;
      if (term.coefficient % by == 0 &&
          (number || divide(*term.node, *divisor.terms[0].node, other))) {
        multiple.add(term.coefficient / by, other);
      } else {
        rest.terms.push_back(term);
      }
    }
    if (multiple.terms.empty() && rest.terms.size() == a.size()) {
      return {constant(multiple.constant), a.with_constant(rest.constant)};
    }
    return {finish(multiple), finish(rest)};
  }
  const Term lead = std::ranges::max(divisor.terms, [](const Term& x, const Term& y) {
    return smaller_monomial(*x.node, *y.node);
  });
  Poly rest = a;
  for (int round = 0; round < 64; ++round) {
    const Term* best = nullptr;
    Node* best_quotient = nullptr;
    for (const Term& term : rest.terms) {
      Node* other = nullptr;
      if ((best == nullptr || smaller_monomial(*best->node, *term.node)) &&
          term.coefficient % lead.coefficient == 0 && divide(*term.node, *lead.node, other)) {
        best = &term;
        best_quotient = other;
      }
    }
    if (best == nullptr) break;
    const std::int64_t count = best->coefficient / lead.coefficient;
    multiple.add(count, best_quotient);
    rest = combine(rest, 1, multiply(divisor, term(1, best_quotient)), -count);
  }
  return {finish(multiple), rest};
}

std::optional<Poly> Ring::exact_quotient(const Poly& a, const Poly& divisor) {
  if (divisor.is(1) || a.is(0)) return a;
  if ((symbols_in(divisor) & ~symbols_in(a)) != 0 || divisor.is(0)) return std::nullopt;
  const Split parts = divide(a, divisor);
  return parts.rest.is(0) ? std::optional(parts.multiple) : std::nullopt;
}

Nodes Ring::atoms_of(const Poly& a) {
  Nodes atoms;
  for (const Term& term : a.terms) atoms.append(term.node->factors);
  if (atoms.size() > a.size()) {
    std::ranges::sort(atoms, older);
    atoms.truncate(static_cast<std::size_t>(std::ranges::unique(atoms).begin() - atoms.begin()));
  }
  return atoms;
}

Node& Ring::add_node(const Node& node) {
  Node& kept = arena_.make(node);
  kept.self = {1, &kept};
  kept.index = nodes_.size();
  if (kept.form != Form::product) kept.factors = {&kept.self.node, 1};
  if (kept.type == Type::boolean) kept.known.bounds = {0, 1};
  nodes_.push(kept.shape, &kept);
  return kept;
}

Node* Ring::product(std::span<Node* const> factors) {
  if (factors.size() <= 1) return factors.empty() ? nullptr : factors[0];
  std::uint32_t shape = 0;
  for (const Node* factor : factors) shape += factor->shape;
  shape = detail::mix(shape, factors.size());
  const std::uint32_t at = nodes_.find(shape, [&](const Node* node) {
    return node->form == Form::product && std::ranges::equal(node->factors, factors);
  });
  if (at != detail::absent) return nodes_[at];
  Node node{.self = {}, .form = Form::product, .shape = shape, .factors = arena_.copy(factors)};
  for (const Node* factor : factors) {
    node.partial = node.partial || factor->partial;
    node.depth = std::max(node.depth, factor->depth);
    node.symbols |= factor->symbols;
    node.weight += factor->weight;
  }
  return &add_node(node);
}

Node& Ring::leaf(Form form, Expr expr, std::uint32_t shape) {
  const std::uint32_t at = nodes_.find(
      shape, [&](const Node* node) { return node->form == form && node->expr.is(expr); });
  if (at != detail::absent) return *nodes_[at];
  Node& node =
      add_node({.self = {}, .form = form, .type = expr.type(), .shape = shape, .expr = expr});
  if (form == Form::symbol) {
    node.symbols = std::uint64_t{1} << (node.index % 64);
    node.weight = weights::leaf;
  } else if (expr.kind() != Kind::constant) {
    node.symbols = ~std::uint64_t{0};
    node.weight = weights::division;
    node.partial = true;
  }
  return node;
}

Node& Ring::symbol(Expr symbol) { return leaf(Form::symbol, symbol, symbol.name_hash()); }

Node& Ring::verbatim(Expr expr) {
  // Its id would do as a hash, but differs between runs, and a shape decides signs.
  std::uint32_t shape = detail::mix(expr.depth(), static_cast<std::uint64_t>(expr.kind()));
  if (expr.kind() == Kind::constant) shape = expr.value().integer().hash();
  for (std::uint32_t i = 0; i < std::min(expr.arity(), 4U); ++i) {
    const Expr operand = expr.operand(i);
    if (operand.kind() >= Kind::constant && operand.kind() != Kind::user) {
      shape = detail::mix(shape, operand.kind() == Kind::symbol ? operand.name_hash()
                                                                : operand.value().integer().hash());
    }
  }
  return leaf(Form::verbatim, expr, shape);
}

Node& Ring::literal(double value) {
  return atom(Form::literal, std::array{constant(std::bit_cast<std::int64_t>(value))}, Type::real);
}

double Ring::value_of_literal(const Node& node) {
  return std::bit_cast<double>(node.operands[0].constant);
}

std::uint32_t Ring::shape_of_atom(Form form, std::span<const Poly> operands, Kind op) {
  auto shape = static_cast<std::uint32_t>(form) << 8U | static_cast<std::uint32_t>(op);
  for (const Poly& operand : operands) shape = detail::mix(shape, shape_of(operand));
  return shape;
}

Node* Ring::find(std::uint32_t shape, Form form, std::span<const Poly> operands, Type type,
                 Kind op) {
  const std::uint32_t at = nodes_.find(shape, [&](const Node* node) {
    return node->form == form && node->op == op && node->type == type &&
           std::ranges::equal(node->operands, operands);
  });
  return at == detail::absent ? nullptr : nodes_[at];
}

Node& Ring::atom(Form form, std::span<const Poly> operands, Type type, Kind op) {
  const std::uint32_t shape = shape_of_atom(form, operands, op);
  if (Node* known = find(shape, form, operands, type, op)) return *known;
  Node node{.self = {}, .form = form, .op = op, .type = type, .shape = shape};
  node.partial = may_be_undefined(form, op, operands);
  node.weight = form == Form::literal ? 0 : own_weight(form, op, operands.size());
  for (const Poly& operand : operands) {
    for (const Term& term : operand.terms) {
      node.partial = node.partial || term.node->partial;
      node.depth = std::max<std::uint16_t>(node.depth, term.node->depth + 1);
      node.symbols |= term.node->symbols;
      node.weight += term.node->weight;
    }
  }
  if (node.depth > deepest_atom) throw TooLarge{};
  node.operands = arena_.copy(operands);
  return add_node(node);
}

}  // namespace symwalk::algebra
