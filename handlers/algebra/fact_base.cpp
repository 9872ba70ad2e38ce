#include "algebra/fact_base.hpp"

#include "algebra/facts.hpp"
#include "algebra/normalizer.hpp"
#include "algebra/rules.hpp"
#include "symwalk/detail/on_exit.hpp"

namespace symwalk::algebra {
namespace {

constexpr std::size_t index_of(Reach reach) { return std::to_underlying(reach); }

Reach reach_of(Expr condition, bool truth) {
  if (!is_comparison(condition.kind()))
    return condition.depth() <= 2 ? Reach::simple_facts : Reach::all_facts;
  const Kind kind = truth ? condition.kind() : negated_comparison(condition.kind());
  const Expr left = condition.operand(0);
  const Expr right = condition.operand(1);
  const bool bounds_symbol = left.kind() == Kind::symbol || right.kind() == Kind::symbol;
  if (bounds_symbol &&
      (kind == Kind::eq || left.kind() == Kind::constant || right.kind() == Kind::constant)) {
    return kind == Kind::ne ? Reach::all_facts : Reach::values;
  }
  const bool fixes_value = kind == Kind::eq && right.kind() == Kind::constant;
  const bool simple = bounds_symbol || fixes_value || condition.depth() <= 3;
  return kind != Kind::ne && simple ? Reach::simple_facts : Reach::all_facts;
}

}  // namespace

void FactBase::push() {
  const std::size_t facts = assumptions_.size();
  levels_.push_back({ranges_.size(),
                     facts,
                     suppositions_,
                     declared_.mark(),
                     {ranges_.size(), facts, facts, facts}});
}

void FactBase::close_levels_from(std::size_t level) noexcept {
  for (std::size_t& first : first_behind_) first = std::min(first, level);
  if (level >= open_levels_) return;
  cx_.discard(levels_[level].context);
  for (; open_levels_ > level; --open_levels_) {
    Level& closed = levels_[open_levels_ - 1];
    closed.next = {closed.first_range, closed.first_assumption, closed.first_assumption,
                   closed.first_assumption};
  }
}

void FactBase::pop_to(std::size_t depth) noexcept {
  if (depth >= this->depth()) return;
  close_levels_from(depth + 1);
  const Level& first = levels_[depth + 1];
  ranges_.erase(ranges_.begin() + static_cast<std::ptrdiff_t>(first.first_range), ranges_.end());
  assumptions_.erase(assumptions_.begin() + static_cast<std::ptrdiff_t>(first.first_assumption),
                     assumptions_.end());
  suppositions_ = first.suppositions;
  declared_.restore(first.declared);
  levels_.erase(levels_.begin() + static_cast<std::ptrdiff_t>(depth) + 1, levels_.end());
}

void FactBase::bound(Expr symbol, const Range& range) {
  if (const Range* before = declared_.noted(symbol);
      before != nullptr && meet(*before, range).empty()) {
    fail(Errc::contradiction, "the symbol ", symbol, " cannot be both in ", *before, " and in ",
         range);
  }
  ranges_.push_back({symbol, declared_.note(symbol, range)});
  for (std::size_t& first : first_behind_) first = std::min(first, depth());
}

void FactBase::add(Expr condition, bool truth, bool supposed) {
  assumptions_.push_back(
      {condition, truth, supposed, supposed ? Reach::simple_facts : reach_of(condition, truth)});
  suppositions_ += supposed ? 1 : 0;
  for (std::size_t& first : first_behind_) first = std::min(first, depth());
}

void FactBase::copy_ranges_to(FactBase& other) const {
  for (const auto& [symbol, entry] : ranges_) other.bound(symbol, declared_.entry(entry));
}

Range FactBase::walked_range(Expr expr) {
  constexpr std::size_t newest = 256;
  const detail::OnExit forget([this, mark = declared_.mark()] { declared_.restore(mark); });
  for (const Assumption& each : assumptions().last(std::min(newest, assumptions_.size()))) {
    if (!declared_.assume(each.condition, Range::point(each.truth)))
      return Range::none(expr.type());
  }
  return declared_.of(expr);
}

std::size_t FactBase::end_of(std::size_t level, Reach reach) const {
  const bool last = level + 1 == levels_.size();
  if (reach == Reach::ranges) return last ? ranges_.size() : levels_[level + 1].first_range;
  return last ? assumptions_.size() : levels_[level + 1].first_assumption;
}

bool FactBase::is_behind(std::size_t level, Reach reach) const {
  for (std::size_t i = 0; i <= index_of(reach); ++i) {
    if (levels_[level].next[i] < end_of(level, static_cast<Reach>(i))) return true;
  }
  return false;
}

bool FactBase::lacks(Reach reach) const {
  for (std::size_t level = first_behind_[index_of(reach)]; level < levels_.size(); ++level) {
    for (std::size_t i = levels_[level].next[index_of(reach)]; i < end_of(level, reach); ++i) {
      if (assumptions_[i].reach == reach) return true;
    }
  }
  return reach > Reach::values && lacks(static_cast<Reach>(index_of(reach) - 1));
}

void FactBase::catch_up(std::size_t level, Reach reach) {
  // Each fact has a budget of its own, so that the last of many is taken in like the first.
  const std::int64_t share = steps_ / 16 + 8;
  cx_.taking_facts = true;
  cx_.eager = true;
  const detail::OnExit done([this] { cx_.taking_facts = false; });
  std::array<std::size_t, 4>& next = levels_[level].next;
  cx_.set_budget(share);
  for (; next[0] < end_of(level, Reach::ranges); ++next[0]) {
    const auto [symbol, entry] = ranges_[next[0]];
    // A copy, since narrowing may add entries.
    narrow(cx_, cx_.symbol(symbol), Range(declared_.entry(entry)));
  }

  detail::SmallVector<const Assumption*, 48> batch;
  for (std::size_t i = 1; i <= index_of(reach); ++i) {
    for (; next[i] < end_of(level, reach); ++next[i]) {
      if (index_of(assumptions_[next[i]].reach) == i) batch.push_back(&assumptions_[next[i]]);
    }
  }
  // Short facts first: they often leave nothing of the long ones.
  std::ranges::sort(
      batch, {}, [](const Assumption* each) { return std::pair(each->condition.depth(), each); });
  Normalizer normalize(cx_);
  for (const Assumption* each : batch) {
    if (cx_.contradicted) break;
    cx_.set_budget(share);
    const Poly condition = normalize(each->condition);
    try {
      assume_lazily(cx_, each->truth ? condition : negation(cx_, condition));
    } catch (const TooLarge&) {
      cx_.imprecise = true;
    }
  }
  cx_.set_budget(share + 64 * static_cast<std::int64_t>(batch.size()));
  settle(cx_);
}

Context& FactBase::prepared(Reach reach) {
  std::size_t& first = first_behind_[index_of(reach)];
  for (std::size_t level = std::min(first, open_levels_); level < levels_.size(); ++level) {
    const bool behind = is_behind(level, reach);
    // What an outer scope gains must not rest on an inner one, nor go away with it.
    if (behind) close_levels_from(level + 1);
    if (level == open_levels_) levels_[open_levels_++].context = cx_.mark();
    if (behind) catch_up(level, reach);
  }
  first = depth();
  cx_.eager = true;
  return cx_;
}

FactBase::Question::Question(FactBase& base, Reach reach, int share)
    : cx(base.prepared(reach)), mark_(cx.mark()) {
  cx.set_budget(base.steps_ / share);
}

}  // namespace symwalk::algebra
