#include <algorithm>
#include <bit>

#include "builder.hpp"
#include "semantics.hpp"

namespace symwalk::machine {
namespace {

WideBounds product_of(Bounds a, Bounds b) {
  if (a.lo >= 0 && b.lo >= 0) return {Wide{a.lo} * b.lo, Wide{a.hi} * b.hi};
  const auto [lo, hi] =
      std::minmax({Wide{a.lo} * b.lo, Wide{a.lo} * b.hi, Wide{a.hi} * b.lo, Wide{a.hi} * b.hi});
  return {lo, hi};
}

Wide magnitude(Bounds a) { return std::max(-Wide{a.lo}, Wide{a.hi}); }

/// The least `2**k - 1` with the bounds inside `[-2**k, 2**k - 1]`.
Word all_ones_over(Bounds a) {
  return word_of((Unsigned{1} << std::bit_width(static_cast<Unsigned>(std::max(a.hi, ~a.lo)))) - 1);
}

Op checked(Op op) {
  if (op == Op::mul) return Op::checked_mul;
  return op == Op::add ? Op::checked_add : Op::checked_sub;
}

/// The order of a regrouped sum or product. A batch adds a row's term last, as it stores the row.
constexpr std::array<Loops, 4> loop_sets{0, with_column, with_both, with_row};

}  // namespace

Id Builder::overflowing(Op op, Id a, Id b, WideBounds bounds) {
  if (fits(bounds)) return integer(op, {a, b}, bounds);
  if (bounds.lo > word_.hi || bounds.hi < word_.lo) return never(Errc::overflow);
  code_.may_overflow = true;
  return integer(checked(op), {a, b}, bounds);
}

Id Builder::arithmetic(Op op, Id a, Id b) {
  const Bounds x = bounds(a);
  const Bounds y = bounds(b);
  const Word neutral = op == Op::mul ? 1 : 0;
  if (is(b, neutral)) return a;
  if (is(a, neutral)) return op == Op::sub ? negate(b) : b;
  if (op == Op::add) return overflowing(op, a, b, {Wide{x.lo} + y.lo, Wide{x.hi} + y.hi});
  if (op == Op::sub) {
    return a == b ? constant(0) : overflowing(op, a, b, {Wide{x.lo} - y.hi, Wide{x.hi} - y.lo});
  }
  if (is(a, -1) || is(b, -1)) return negate(is(a, -1) ? b : a);
  WideBounds result = product_of(x, y);
  if (a == b) result.lo = std::max<Wide>(result.lo, 0);
  return overflowing(op, a, b, result);
}

Id Builder::sum_in_order(std::span<const Term> terms) {
  Term total = terms[0];
  for (const Term& term : terms.subspan(1)) {
    if (total.negated && !term.negated) {
      total = {arithmetic(Op::sub, term.value, total.value)};
    } else {
      const Id left = total.negated ? negate(total.value) : total.value;
      total = {arithmetic(term.negated ? Op::sub : Op::add, left, term.value)};
    }
  }
  return total.negated ? negate(total.value) : total.value;
}

// Leading terms may be added in another order if no subset of them can overflow, or if none is
// negative: then each subset's sum is at most their total, which is computed anyway.
std::size_t Builder::reorderable_terms(std::span<const Term> terms) const {
  Wide spread = 0;
  bool natural = true;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const Bounds term = bounds(terms[i].value);
    spread += magnitude(term);
    natural = natural && !terms[i].negated && term.lo >= 0;
    if (!natural && spread > word_.hi) return i;
  }
  return terms.size();
}

Id Builder::sum(std::span<const Term> terms) {
  const std::size_t count = target_.has_loops ? reorderable_terms(terms) : 0;
  if (count < 3) return sum_in_order(terms);

  detail::SmallVector<Term, 8> groups;
  for (const Loops loops : loop_sets) {
    detail::SmallVector<Term, 8> group;
    for (const Term& term : terms.first(count)) {
      if (code_[term.value].varies == loops) group.push_back(term);
    }
    if (!group.empty()) groups.push_back(group.size() == 1 ? group[0] : Term{sum_in_order(group)});
  }
  groups.append(terms.subspan(count));
  return sum_in_order(groups);
}

// The invariant factors first, or `no_value` if that might overflow where the written order does
// not.
Id Builder::regrouped_product(std::span<const Id> factors) {
  detail::SmallVector<Id, 8> sorted;
  for (const Loops loops : loop_sets) {
    for (const Id factor : factors) {
      if (code_[factor].varies == loops) sorted.push_back(factor);
    }
  }
  if (std::ranges::equal(sorted, factors)) return no_value;

  Wide most = 1;
  for (const Id factor : factors) {
    most = std::min(most * std::max<Wide>(magnitude(bounds(factor)), 1), Wide{word_.hi} + 1);
  }
  const auto at_least = [&](Word least) {
    return std::ranges::all_of(factors, [&](Id factor) { return bounds(factor).lo >= least; });
  };
  if (most <= word_.hi || at_least(1)) return product(sorted);

  // With one varying factor, the others' product overflows only where that factor is 0.
  const Id varying = sorted.back();
  if (target_.checks != Checks::none || !at_least(0) ||
      code_[sorted[sorted.size() - 2]].varies != 0) {
    return no_value;
  }
  Id scale = sorted[0];
  for (std::size_t i = 1; i + 1 < sorted.size(); ++i) scale = saturating_product(scale, sorted[i]);
  return integer(Op::checked_mul, {scale, varying}, {0, word_.hi});
}

Id Builder::product(std::span<const Id> factors) {
  if (target_.has_loops && factors.size() > 2) {
    if (const Id regrouped = regrouped_product(factors); regrouped != no_value) return regrouped;
  }
  Id total = factors[0];
  for (const Id factor : factors.subspan(1)) total = arithmetic(Op::mul, total, factor);
  return total;
}

Id Builder::saturating_product(Id a, Id b) {
  if (fits(product_of(bounds(a), bounds(b))) || target_.checks == Checks::deferring) {
    return arithmetic(Op::mul, a, b);
  }
  return integer(Op::saturating_mul, {a, b}, word_);
}

Id Builder::negate(Id a) {
  if (is(a, word_.lo)) return never(Errc::overflow);
  require(a, Kind::ne, word_.lo, Errc::overflow);
  return integer(Op::neg, {a}, {-Wide{bounds(a).hi}, -Wide{bounds(a).lo}});
}

Id Builder::absolute(Id a) {
  if (bounds(a).lo >= 0) return a;
  if (bounds(a).hi <= 0) return negate(a);
  require(a, Kind::ne, word_.lo, Errc::overflow);
  return integer(Op::abs, {a}, {0, magnitude(bounds(a))});
}

Id Builder::extreme(Op op, Id a, Id b) {
  const Bounds x = bounds(a);
  const Bounds y = bounds(b);
  if (a == b || x.hi <= y.lo) return op == Op::min ? a : b;
  if (y.hi <= x.lo) return op == Op::min ? b : a;
  if (op == Op::min) return integer(op, {a, b}, {std::min(x.lo, y.lo), std::min(x.hi, y.hi)});
  return integer(op, {a, b}, {std::max(x.lo, y.lo), std::max(x.hi, y.hi)});
}

Id Builder::bitwise(Op op, Id a, Id b) {
  if (a == b) return op == Op::bit_xor ? constant(0) : a;
  const Word neutral = op == Op::bit_and ? -1 : 0;
  if (is(a, neutral) || is(b, neutral)) return is(a, neutral) ? b : a;
  const Bounds x = bounds(a);
  const Bounds y = bounds(b);
  const Word ones = std::max(all_ones_over(x), all_ones_over(y));
  Bounds result{x.lo >= 0 && y.lo >= 0 ? 0 : ~ones, ones};
  if (op == Op::bit_and && (x.lo >= 0 || y.lo >= 0)) {
    result = {0, std::min(x.lo >= 0 ? x.hi : ones, y.lo >= 0 ? y.hi : ones)};
  }
  return integer(op, {a, b}, result);
}

Id Builder::invert(Id a) { return integer(Op::bit_not, {a}, {~bounds(a).hi, ~bounds(a).lo}); }

Id Builder::shift_left(Id a, Id count) {
  if (bounds(count).hi < 0) return never(Errc::undefined);
  require(count, Kind::ge, 0, Errc::undefined);
  const Bounds x = bounds(a);
  const Bounds n = bounds(count);
  const Word widest = target_.bits - 2;
  if (n.is_point() && n.lo <= widest) return arithmetic(Op::mul, a, constant(Word{1} << n.lo));

  const auto shifted = [](Word value, Word by) { return Wide{value} << std::min<Word>(by, 63); };
  const WideBounds result{shifted(x.lo, x.lo < 0 ? n.hi : n.lo),
                          shifted(x.hi, x.hi < 0 ? n.lo : n.hi)};
  // If a positive number's shift is promised to fit, its count is in range too.
  const bool promised = target_.checks == Checks::none && (x.lo > 0 || n.hi <= widest);
  if (x.lo >= 0 && n.lo <= widest && (promised || (n.hi <= widest && fits(result))) &&
      result.lo <= word_.hi) {
    return integer(Op::shl, {a, count}, result);
  }
  return library(Kind::lshift, Type::integer, {a, count}, clamped(result));
}

Id Builder::shift_right(Id a, Id count) {
  if (bounds(count).hi < 0) return never(Errc::undefined);
  require(count, Kind::ge, 0, Errc::undefined);
  const Id capped = settled(extreme(Op::min, count, constant(target_.bits - 1)));
  if (is(capped, 0)) return a;
  const Bounds x = bounds(a);
  const Bounds n = bounds(capped);
  return integer(Op::sar, {a, capped},
                 {x.lo >> (x.lo < 0 ? n.lo : n.hi), x.hi >> (x.hi < 0 ? n.hi : n.lo)});
}

Id Builder::power(Id base, Id exponent) {
  if (is(base, 2)) return shift_left(constant(1), exponent);
  if (bounds(exponent).hi < 0) return never(Errc::undefined);
  require(exponent, Kind::ge, 0, Errc::undefined);
  const Bounds n = bounds(exponent);
  if (!n.is_point() || n.lo > 64) {
    const Word least = bounds(base).lo < 0 ? word_.lo : std::min<Word>(bounds(base).lo, 1);
    return library(Kind::pow_by_natural, Type::integer, {base, exponent}, {least, word_.hi});
  }
  // From the top bit down, each partial result is a lower power, and so fits if the last does.
  Id result = constant(1);
  for (auto bit = std::bit_floor(static_cast<Unsigned>(n.lo)); bit != 0; bit >>= 1U) {
    result = arithmetic(Op::mul, result, result);
    if ((static_cast<Unsigned>(n.lo) & bit) != 0) result = arithmetic(Op::mul, result, base);
  }
  return result;
}

}  // namespace symwalk::machine
