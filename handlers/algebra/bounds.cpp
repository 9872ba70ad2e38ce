#include "algebra/bounds.hpp"

#include "range/congruence.hpp"
#include "range/float_ranges.hpp"
#include "range/int_ranges.hpp"
#include "range/transfer.hpp"

namespace symwalk::algebra {
namespace {

using congruences::Wide;
constexpr std::int64_t none = Bounds::none;

/// A lower bound as a word. One that is too high stays a true bound by coming down.
std::int64_t lower_word(Context& cx, Wide value) {
  if (value > -none && value < none) return static_cast<std::int64_t>(value);
  cx.imprecise = true;
  return value < 0 ? -none : none - 1;
}

Bounds multiply(Context& cx, Bounds a, Bounds b) {
  const auto lowest = [&](Bounds x, Bounds y) {
    if (x.lo >= 0 && y.lo >= 0) return lower_word(cx, Wide{x.lo} * y.lo);
    if ((!x.has_lo() && y.hi > 0) || (!y.has_lo() && x.hi > 0) || (!x.has_hi() && y.lo < 0) ||
        (!y.has_hi() && x.lo < 0)) {
      return -none;
    }
    // An end that is missing now meets only factors that keep it from being the least.
    return lower_word(
        cx, std::min({Wide{x.lo} * y.lo, Wide{x.lo} * y.hi, Wide{x.hi} * y.lo, Wide{x.hi} * y.hi}));
  };
  return {lowest(a, b), -lowest(a, -b)};
}

bool add_product(std::int64_t& total, std::int64_t a, std::int64_t b) {
  return !__builtin_mul_overflow(a, b, &a) && !__builtin_add_overflow(total, a, &total);
}

[[gnu::cold]] Bounds wide_bounds(Context& cx, const Poly& p) {
  // Each share is clamped well inside 128 bits, so no sum of them overflows.
  constexpr Wide most = Wide{1} << 94U;
  Wide lo = p.constant;
  Wide hi = p.constant;
  bool has_lo = true;
  bool has_hi = true;
  for (const Term& term : p.terms) {
    const Bounds own = bounds(cx, *term.node);
    const Bounds ends = term.coefficient > 0 ? own : -own;
    const std::int64_t size = std::abs(term.coefficient);
    const Wide low = Wide{size} * ends.lo;
    const Wide high = Wide{size} * ends.hi;
    has_lo = has_lo && ends.has_lo() && low >= -most;
    has_hi = has_hi && ends.has_hi() && high <= most;
    lo += std::clamp(low, -most, most);
    hi += std::clamp(high, -most, most);
  }
  return {has_lo ? lower_word(cx, lo) : -none, has_hi ? -lower_word(cx, -hi) : none};
}

struct Derived {
  Bounds bounds;
  Congruence congruence{};
};

Derived from_range(Context& cx, const IntRange& range) {
  return range.empty() ? Derived{} : Derived{to_bounds(cx, range.interval()), range.congruence()};
}

Derived of_truth(bool may_be_false, bool may_be_true) {
  return {{may_be_false ? 0 : 1, may_be_true ? 1 : 0}};
}

Derived of_product(Context& cx, const Node& node) {
  Derived result{{1, 1}, {0, 1}};
  for (std::size_t i = 0; i < node.factors.size(); ++i) {
    const Known& factor = known(cx, *node.factors[i]);
    Bounds ends = factor.bounds;
    result.congruence = congruences::product(result.congruence, factor.congruence);
    if (i + 1 < node.factors.size() && node.factors[i + 1] == node.factors[i]) {
      if (ends.lo < 0) ends = {std::max<std::int64_t>(0, -ends.hi), std::max(-ends.lo, ends.hi)};
      ends = multiply(cx, ends, ends);
      result.congruence = congruences::product(result.congruence, factor.congruence);
      ++i;
    }
    result.bounds = multiply(cx, result.bounds, ends);
  }
  return result;
}

IntRange int_range(Context& cx, const Poly& p) {
  return to_range(bounds(cx, p), congruence(cx, p));
}

Derived of_division(Context& cx, const Node& node) {
  const IntRange top = int_range(cx, node.operands[0]);
  const IntRange bottom = int_range(cx, node.operands[1]);
  return from_range(cx, node.form == Form::quotient ? int_ranges::floordiv(top, bottom)
                                                    : int_ranges::mod(top, bottom));
}

Derived of_maximum(Context& cx, const Node& node) {
  Derived result{{-none, -none}, congruence(cx, node.operands[0])};
  for (const Poly& operand : node.operands) {
    const Bounds ends = bounds(cx, operand);
    result.bounds = {std::max(result.bounds.lo, ends.lo), std::max(result.bounds.hi, ends.hi)};
    if (result.congruence.modulus != 1) {
      result.congruence = congruences::hull(result.congruence, congruence(cx, operand));
    }
  }
  if (node.operands.size() == 2) {
    // The larger of two is at least their mean, which is how Abs is known not to be negative.
    const Bounds total = bounds(cx, cx.add(node.operands[0], node.operands[1]));
    if (total.has_lo())
      result.bounds.lo = std::max(result.bounds.lo, machine::ceildiv(total.lo, 2));
  }
  return result;
}

Derived of_choice(Context& cx, const Node& node) {
  const Bounds condition = bounds(cx, node.operands[0]);
  const Poly& yes = node.operands[condition.hi == 0 ? 2 : 1];
  const Poly& no = node.operands[condition.lo == 1 ? 1 : 2];
  const Bounds a = bounds(cx, yes);
  const Bounds b = bounds(cx, no);
  return {{std::min(a.lo, b.lo), std::max(a.hi, b.hi)},
          congruences::hull(congruence(cx, yes), congruence(cx, no))};
}

Derived of_equation(Context& cx, const Node& node) {
  const Bounds ends = bounds(cx, node.operands[0]);
  const bool may_be_zero = !ends.excludes_zero() && congruence(cx, node.operands[0]).contains(0);
  const bool may_differ = ends != Bounds{0, 0};
  return node.form == Form::zero ? of_truth(may_differ, may_be_zero)
                                 : of_truth(may_be_zero, may_differ);
}

Derived of_junction(Context& cx, const Node& node) {
  Bounds result = bounds(cx, node.operands[0]);
  for (const Poly& clause : node.operands.subspan(1)) {
    const Bounds ends = bounds(cx, clause);
    result = node.form == Form::all ? Bounds{result.lo & ends.lo, result.hi & ends.hi}
                                    : Bounds{result.lo | ends.lo, result.hi | ends.hi};
  }
  return {result};
}

/// Exponents that hold these and are quick to raise to. From 64 on, only their parity shows in a
/// word, and the exact power would be thousands of digits that no step pays for.
IntRange modest_exponents(Context& cx, const IntRange& exponents) {
  constexpr int word_bits = 64;
  if (exponents.hi() <= word_bits || (!exponents.hi().finite() && exponents.lo() <= word_bits))
    return exponents;
  cx.imprecise = true;
  const Congruence step = exponents.congruence();
  return {Interval::at_least(std::min(exponents.lo(), Bound(word_bits))),
          congruences::hull(step, {2, step.residue & 1})};
}

/// Of a node that the range handler knows more about than the polynomials do.
Range by_range_handler(Context& cx, const Node& node) {
  if (node.form == Form::literal) return Range::point(Ring::value_of_literal(node));
  if (node.form == Form::verbatim) {
    cx.imprecise = true;
    const bool usable = !cx.taking_facts || node.expr.kind() == Kind::constant;
    return usable ? cx.declared.of(node.expr) : Range::all(node.type);
  }
  if (node.form == Form::choice) {
    return hull(range_of(cx, node.operands[1]), range_of(cx, node.operands[2]));
  }
  detail::SmallVector<Range, 0> operands;
  for (const Poly& operand : node.operands) operands.push_back(range_of(cx, operand));
  if (node.op == Kind::pow_by_natural || node.op == Kind::lshift || node.op == Kind::rshift)
    operands[1] = modest_exponents(cx, operands[1].integer());
  return transfer({node.op, node.type, operands.empty() ? node.type : operands[0].type(), Expr()},
                  operands);
}

Derived derive(Context& cx, const Node& node) {
  switch (node.form) {
    case Form::product:
      return of_product(cx, node);
    case Form::group:
      return {bounds(cx, node.operands[0]), congruence(cx, node.operands[0])};
    case Form::quotient:
    case Form::remainder:
      return of_division(cx, node);
    case Form::maximum:
      return of_maximum(cx, node);
    case Form::choice:
      return of_choice(cx, node);
    case Form::nonnegative: {
      const Bounds ends = bounds(cx, node.operands[0]);
      return of_truth(ends.lo < 0, ends.hi >= 0);
    }
    case Form::zero:
    case Form::nonzero:
      return of_equation(cx, node);
    case Form::all:
    case Form::any:
      return of_junction(cx, node);
    case Form::negation:
      return {bounds(cx, cx.subtract(constant(1), node.operands[0]))};
    default:
      break;
  }
  const Range range = by_range_handler(cx, node);
  if (node.type == Type::integer) return from_range(cx, range.integer());
  return range.empty() ? Derived{}
                       : of_truth(range.boolean().may_be_false, range.boolean().may_be_true);
}

IntRange exact_range_within(Context& cx, const Poly& p, int levels);

IntRange exact_range_of_atom(Context& cx, Node& atom, int levels) {
  IntRange words = to_range(bounds(cx, atom), atom.known.congruence);
  if (atom.form == Form::symbol || atom.form == Form::verbatim) {
    return int_ranges::meet(words, cx.declared.of(atom.expr).integer());
  }
  if (!atom.is_division() || levels == 0) return words;
  const auto divide = atom.form == Form::quotient ? int_ranges::floordiv : int_ranges::mod;
  return int_ranges::meet(words, divide(exact_range_within(cx, atom.operands[0], levels - 1),
                                        exact_range_within(cx, atom.operands[1], levels - 1)));
}

IntRange exact_range_within(Context& cx, const Poly& p, int levels) {
  IntRange total = Interval::point(p.constant);
  for (const Term& term : p.terms) {
    IntRange product = Interval::point(term.coefficient);
    const auto factors = term.node->factors;
    for (auto run = factors.begin(); run != factors.end();) {
      const auto end =
          std::find_if(run, factors.end(), [&](const Node* other) { return other != *run; });
      product = int_ranges::mul(product, int_ranges::power(exact_range_of_atom(cx, **run, levels),
                                                           Interval::point(end - run)));
      run = end;
    }
    total = int_ranges::add(total, product);
  }
  return total;
}

}  // namespace

// A result with no values means that the node is undefined here, which an arm may well be.
void refresh(Context& cx, Node& node) {
  const std::uint64_t time = cx.now();
  if (node.type == Type::real) {
    const FloatRange values =
        float_ranges::meet(node.known.real, by_range_handler(cx, node).real());
    Known& known = cx.edit(node);
    if (!values.empty()) known.real = values;
    known.bounded_at = time;
    return;
  }
  const Derived fresh = derive(cx, node);
  Known& known = cx.edit(node);
  known.bounded_at = time;
  const std::optional<Congruence> step = congruences::meet(known.congruence, fresh.congruence);
  if (!step) return;
  if (const Bounds ends = aligned(meet(known.bounds, fresh.bounds), *step); ends.lo <= ends.hi) {
    known.bounds = ends;
    known.congruence = *step;
  }
}

Bounds bounds(Context& cx, const Poly& p) {
  Bounds total{p.constant, p.constant};
  bool has_lo = true;
  bool has_hi = true;
  for (const Term& term : p.terms) {
    const Bounds own = bounds(cx, *term.node);
    const std::int64_t scale = term.coefficient;
    has_lo = has_lo && (scale > 0 ? own.has_lo() : own.has_hi());
    has_hi = has_hi && (scale > 0 ? own.has_hi() : own.has_lo());
    if (!has_lo && !has_hi) return {};
    if ((has_lo && !add_product(total.lo, scale, scale > 0 ? own.lo : own.hi)) ||
        (has_hi && !add_product(total.hi, scale, scale > 0 ? own.hi : own.lo))) {
      return wide_bounds(cx, p);
    }
  }
  return {has_lo ? lower_word(cx, total.lo) : -none,
          has_hi ? -lower_word(cx, -Wide{total.hi}) : none};
}

Congruence congruence(Context& cx, const Poly& p) {
  Congruence total{0, p.constant};
  for (const Term& term : p.terms) {
    const Congruence own = known(cx, *term.node).congruence;
    if (own.modulus == 1 && std::abs(term.coefficient) == 1) return {};
    total = congruences::sum(total, own.modulus == 1
                                        ? Congruence{std::abs(term.coefficient), 0}
                                        : congruences::product(own, {0, term.coefficient}));
    if (total.modulus == 1) break;
  }
  return total;
}

Range range_of(Context& cx, const Poly& p) {
  if (type_of(p) == Type::real) return known(cx, *p.terms[0].node).real;
  return int_range(cx, p);
}

IntRange exact_range(Context& cx, const Poly& p) { return exact_range_within(cx, p, 3); }

IntRange to_range(Bounds bounds, Congruence congruence) {
  return {{bounds.has_lo() ? Bound(bounds.lo) : Bound::infinity(-1),
           bounds.has_hi() ? Bound(bounds.hi) : Bound::infinity(1)},
          congruence};
}

Bounds to_bounds(Context& cx, const Interval& interval) {
  return {interval.lo.finite() ? lower_word(cx, interval.lo.value().saturated()) : -none,
          interval.hi.finite() ? -lower_word(cx, -Wide{interval.hi.value().saturated()}) : none};
}

Bounds aligned(Bounds bounds, Congruence congruence) {
  const auto [modulus, residue] = congruence;
  if (modulus == 1) return bounds;
  if (modulus == 0)
    return residue > -none && residue < none ? meet(bounds, {residue, residue}) : bounds;
  const auto raised = [step = modulus](std::int64_t lo, std::int64_t wanted) {
    if (lo == -none) return lo;
    const Wide next = Wide{lo} + machine::mod(wanted - machine::mod(lo, step), step);
    return next < none ? static_cast<std::int64_t>(next) : lo;
  };
  return {raised(bounds.lo, residue), -raised(-bounds.hi, machine::mod(-residue, modulus))};
}

}  // namespace symwalk::algebra
