// From what is known of a node to what follows for its operands. It enters only operands that were
// certainly evaluated. Each function returns false if no values are left.

#include <cmath>

#include "range/congruence.hpp"
#include "range/float_ranges.hpp"
#include "range/int_ranges.hpp"
#include "range/range_walk.hpp"

namespace symwalk {
namespace {

namespace ints = int_ranges;

constexpr int deepest_narrowing = 24;

/// The x for which x*factor is in `product`, where the factor cannot be 0.
IntRange cofactors(const IntRange& product, const IntRange& factor) {
  IntRange values = ints::clean_div(product, factor);
  if (factor.congruence().modulus != 0) return values;
  const auto step = congruences::cofactor(product.congruence(), factor.congruence().residue);
  return step ? ints::meet(values, {Interval::all(), *step}) : Interval::none();
}

}  // namespace

bool RangeWalk::narrow(Expr node, const Range& range, int depth) {
  const Range before = current(node);
  const Range after = meet(before, range);
  if (after.empty()) return false;
  if (after == before) return true;
  entries_.push(node.id(), after);
  budget_ -= 1 + node.arity();
  if (budget_ <= 0 || depth == deepest_narrowing) return true;
  if (node.kind() == Kind::user) return narrow(node.expansion(), after, depth + 1);
  if (node.kind() == Kind::identity) return narrow(node.operand(0), after, depth + 1);
  if (node.type() == Type::boolean) {
    return narrow_condition(node, after.boolean().may_be_true, depth + 1);
  }
  if (node.type() == Type::integer) return narrow_integer(node, after.integer(), depth + 1);
  if (node.kind() != Kind::to_float) return true;
  // Below 2**53 the conversion is exact, and beyond it stays beyond.
  const auto end = [](double value, int side) {
    return std::fabs(value) < 0x1p53 ? Bound(Integer::from_double(value)) : Bound::infinity(side);
  };
  return narrow(node.operand(0),
                Interval{end(std::ceil(after.real().lo), -1), end(std::floor(after.real().hi), 1)},
                depth + 1);
}

bool RangeWalk::narrow_condition(Expr node, bool truth, int depth) {
  const Kind kind = node.kind();
  if (kind == Kind::not_) return narrow(node.operand(0), Range::point(!truth), depth);
  if (kind == (truth ? Kind::and_ : Kind::or_)) {
    for (const Expr operand : node.operands()) {
      if (!narrow(operand, Range::point(truth), depth)) return false;
    }
  }
  if (!is_comparison(kind)) return true;
  const Expr a = node.operand(0);
  const Expr b = node.operand(1);
  if (a.type() == Type::real) return narrow_float_comparison(kind, a, b, truth, depth);
  if (a.type() == Type::boolean) return true;
  return narrow_comparison(truth ? kind : negated_comparison(kind), a, b, depth);
}

bool RangeWalk::narrow_comparison(Kind kind, Expr a, Expr b, int depth) {
  const auto one_side = [&](Kind relation, Expr self, Expr other) {
    const IntRange limit = current(other).integer();
    const int gap = relation == Kind::lt || relation == Kind::gt ? 1 : 0;
    if (relation == Kind::eq) return narrow(self, limit, depth);
    if (relation == Kind::ne) {
      return !limit.interval().is_point() ||
             narrow(self, ints::without(current(self).integer(), limit.lo().value()), depth);
    }
    const bool below = relation == Kind::lt || relation == Kind::le;
    return narrow(
        self, below ? Range::at_most(limit.hi() - gap) : Range::at_least(limit.lo() + gap), depth);
  };
  return one_side(kind, a, b) && one_side(mirrored_comparison(kind), b, a);
}

bool RangeWalk::narrow_float_comparison(Kind kind, Expr a, Expr b, bool truth, int depth) {
  const auto one_side = [&](Kind relation, Expr self, Expr other) {
    return narrow(self, float_ranges::compared_with(relation, truth, current(other).real()), depth);
  };
  return one_side(kind, a, b) && one_side(mirrored_comparison(kind), b, a);
}

bool RangeWalk::narrow_sum(Expr node, const IntRange& range, int depth) {
  // after[i] is the sum of the terms from i on.
  detail::SmallVector<IntRange, 0> after;
  after.resize(node.arity() + 1, Interval::point(0));
  for (std::size_t i = node.arity(); i-- > 0;) {
    after[i] = ints::add(after[i + 1], current(node.operand(i)).integer());
  }
  IntRange left = range;
  for (std::size_t i = 0; i < node.arity(); ++i) {
    const Expr term = node.operand(i);
    if (!narrow(term, ints::add(left, ints::neg(after[i + 1])), depth)) return false;
    left = ints::add(left, ints::neg(current(term).integer()));
  }
  return true;
}

bool RangeWalk::narrow_integer(Expr node, const IntRange& range, int depth) {
  const auto operand = [&](std::size_t i) { return current(node.operand(i)).integer(); };
  const auto narrow_first = [&](const IntRange& to) { return narrow(node.operand(0), to, depth); };
  const auto narrow_all = [&](const Range& to) {
    for (const Expr each : node.operands()) {
      if (!narrow(each, to, depth)) return false;
    }
    return true;
  };
  switch (node.kind()) {
    case Kind::add:
      return narrow_sum(node, range, depth);
    case Kind::neg:
      return narrow_first(ints::neg(range));
    case Kind::abs:
      return narrow_first(
          ints::hull(ints::meet(operand(0), range), ints::meet(operand(0), ints::neg(range))));
    case Kind::minimum:
      return narrow_all(Range::at_least(range.lo()));
    case Kind::maximum:
      return narrow_all(Range::at_most(range.hi()));
    case Kind::mul:
      for (std::size_t i = 0; i < 2 && node.arity() == 2; ++i) {
        const IntRange other = operand(1 - i);
        if (other.contains(0) && range.contains(0)) continue;
        if (!narrow(node.operand(i), cofactors(range, other), depth)) return false;
      }
      return true;
    case Kind::floordiv: {
      const IntRange divisor = operand(1);
      return narrow_first(ints::add(ints::mul(range, divisor), ints::mod(IntRange(), divisor)));
    }
    case Kind::mod:
      return narrow_first(ints::add(ints::mul(IntRange(), operand(1)), range));
    default:
      return true;
  }
}

}  // namespace symwalk
