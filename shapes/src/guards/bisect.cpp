#include "guards/bisect.hpp"

#include "guards/conditions.hpp"
#include "symwalk/builders.hpp"

// Range analysis is exact for a chain of monotone ops, float rounding included, and evaluation is
// exact for anything at one point. So halving the symbol's interval until one of them decides each
// part solves guards that no algebra would, such as `2**CeilToInt(log2(s)) >= 8`.

namespace symwalk::detail {
namespace {

constexpr int most_steps = 400;
/// An infinite part that is still undecided beyond this many bits is given up.
constexpr std::uint64_t most_bits = 80;

std::optional<bool> truth_on(Expr guard, Expr symbol, const Interval& part) {
  if (part.is_point()) {
    return value_within_limits(guard, {{symbol, part.lo.value()}}) == Scalar(true);
  }
  const BoolRange truth = range_of(guard, {{symbol, part}}).boolean();
  if (truth.may_be_true && truth.may_be_false) return std::nullopt;
  return truth.may_be_true;
}

/// The last value of the lower half. An infinite part is cut ever further out.
Integer middle_of(const Interval& part) {
  if (part.bounded()) return floordiv(part.lo.value() + part.hi.value(), 2);
  const auto beyond = [](const Integer& end) { return end < 0 ? Integer(-1) : end * 16 + 16; };
  if (part.lo.finite()) return beyond(part.lo.value());
  return part.hi.finite() ? -beyond(-part.hi.value() - 1) - 2 : Integer(-1);
}

/// The one or two longest intervals on which the guard is true.
std::optional<std::vector<Interval>> true_runs(Expr guard, Expr symbol, const Interval& within) {
  std::vector<Interval> runs;
  std::vector<Interval> pending{within};
  for (int steps = 0; !pending.empty(); ++steps) {
    if (steps == most_steps) return std::nullopt;
    const Interval part = std::move(pending.back());
    pending.pop_back();
    const std::optional<bool> truth = truth_on(guard, symbol, part);
    if (!truth) {
      const Integer middle = middle_of(part);
      if (!part.bounded() && middle.bits() > most_bits) return std::nullopt;
      pending.push_back({middle + 1, part.hi});
      pending.push_back({part.lo, middle});
    } else if (*truth && !runs.empty() && runs.back().hi + 1 == part.lo) {
      runs.back().hi = part.hi;
    } else if (*truth) {
      if (runs.size() == 2) return std::nullopt;
      runs.push_back(part);
    }
  }
  return runs;
}

}  // namespace

std::optional<std::vector<Expr>> bisect(Expr guard, Expr symbol, const Interval& within) {
  const std::optional<std::vector<Interval>> runs = true_runs(guard, symbol, within);
  if (!runs) return std::nullopt;
  if (runs->size() < 2) {
    return range_conditions(symbol, runs->empty() ? Interval::none() : runs->front(), within);
  }
  const Bound gap = runs->front().hi + 1;
  if (gap + 1 != runs->back().lo || hull(runs->front(), runs->back()) != within)
    return std::nullopt;
  return std::vector{symbol != gap.value()};
}

}  // namespace symwalk::detail
