#pragma once

#include <cstdint>

#include "symwalk/detail/stack_table.hpp"
#include "symwalk/range.hpp"
#include "symwalk/site.hpp"

namespace symwalk {

/// The range handler, for the nodes of one Program.
///
/// Everything it knows is one stack of (node, range). Assuming a condition pushes narrower ranges
/// for the nodes under it, and marks all entries stale. A stale entry is still true, so a node that
/// is walked again meets its new range with the old one, and once the budget is spent the old one
/// simply serves. Leaving a branch pops what it pushed.
class RangeWalk {
 public:
  struct Mark {
    std::uint32_t entries;
    std::uint32_t fresh_from;
  };

  /// `declared` gives the ranges of symbols that `narrow` has not been told of.
  explicit RangeWalk(const Ranges* declared = nullptr) : declared_(declared) {}

  Range of(Expr expr);
  /// False if the last `of` is sure that its expression uses no node twice, constants aside.
  [[nodiscard]] bool may_have_met_twice() const { return met_twice_; }
  /// Notes that `node` is defined and in `range`, but nothing of its operands. Gives the entry's
  /// number, which lasts until an earlier mark is restored.
  std::uint32_t note(Expr node, const Range& range);
  [[nodiscard]] const Range& entry(std::uint32_t number) const { return entries_[number]; }
  /// What has been noted or found for `node`, or null.
  [[nodiscard]] const Range* noted(Expr node) const { return entries_.get(node.id()); }
  /// Notes as well what follows for the nodes under it. False if it cannot be in `range`.
  bool assume(Expr node, const Range& range);

  [[nodiscard]] Mark mark() const { return {entries_.size(), fresh_from_}; }
  void restore(Mark mark) {
    entries_.truncate(mark.entries);
    fresh_from_ = mark.fresh_from;
  }

  // The walker's side.
  /// The number of an entry, so that no range is copied on the way; or a small constant itself.
  struct Value {
    std::uint32_t entry = detail::absent;
    std::int32_t constant = 0;
  };
  using Values = std::span<const Value>;
  using Arms = std::span<const Arm<Value>>;
  static constexpr bool keeps_derived_ops = true;
  static bool takes(const UserOp& /*op*/) { return false; }
  Value constant(const Scalar& value);
  Value symbol(Expr symbol) { return keep(symbol, declared(symbol)); }
  [[nodiscard]] const Value* known(Expr node);
  void visited(Expr node, Value& value) {
    if (node.kind() == Kind::user) value = keep(node, range(value));
  }
  Value otherwise(const Site& site, Values operands);
  // Most nodes are these ops on integers, whose operands are read in place.
  Value operator()(const op::add& at, Values terms);
  Value operator()(const op::mul& at, Values factors);
  Value operator()(const op::neg& at, Value a);
  Value operator()(const op::floordiv& at, Value a, Value b);
  Value operator()(const op::mod& at, Value a, Value b);

  Value operator()(const op::where& at, Arms arms);
  Value operator()(const op::piecewise& at, Arms arms);
  Value operator()(const op::and_& at, Arms arms);
  Value operator()(const op::or_& at, Arms arms);

 private:
  class Branch;
  static constexpr std::int64_t first_budget = 4096;
  static constexpr int deepest_branch = 48;

  [[nodiscard]] bool may_refine() const { return budget_ > 0 && branch_depth_ < deepest_branch; }
  [[nodiscard]] Range range(Value value) const {
    return value.entry == detail::absent ? IntRange(value.constant) : entries_[value.entry];
  }
  /// The result lasts as long as `room`, and until the next entry is made.
  [[nodiscard]] const IntRange& integer(Value value, std::optional<IntRange>&& room = {}) const {
    return value.entry == detail::absent ? room.emplace(value.constant)
                                         : entries_[value.entry].integer();
  }
  [[nodiscard]] Range declared(Expr symbol) const;
  /// Makes `range`, met with what was known before, the node's entry.
  Value keep(Expr node, Range&& range);
  Range walk(Expr expr);
  Range current(Expr node);
  BoolRange truth_of(const Arm<Value>& condition);
  void add_arm(const Arm<Value>& arm, Range& values);
  void add_arm_if(const Arm<Value>& arm, Expr condition, bool truth, Range& values);
  BoolRange short_circuit(Arms arms, bool stop_at);

  // In narrowing.cpp.
  bool narrow(Expr node, const Range& range, int depth);
  bool narrow_condition(Expr node, bool truth, int depth);
  bool narrow_comparison(Kind kind, Expr a, Expr b, int depth);
  bool narrow_float_comparison(Kind kind, Expr a, Expr b, bool truth, int depth);
  bool narrow_integer(Expr node, const IntRange& range, int depth);
  bool narrow_sum(Expr node, const IntRange& range, int depth);

  const Ranges* declared_;
  detail::StackTable<Range, 16> entries_;
  std::uint32_t fresh_from_ = 0;
  bool met_twice_ = false;
  Value found_;  ///< What `known` points at.
  /// Visits left for walking arms again under their conditions.
  std::int64_t budget_ = first_budget;
  int branch_depth_ = 0;
};

}  // namespace symwalk
