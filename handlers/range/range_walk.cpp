#include "range/range_walk.hpp"

#include "range/int_ranges.hpp"
#include "range/transfer.hpp"
#include "symwalk/detail/deep.hpp"
#include "symwalk/interp.hpp"

namespace symwalk {

/// The stretch of a walk in which some conditions are known. With no budget left it assumes
/// nothing, and then keeps what is found, so that shared nodes are still visited once.
class RangeWalk::Branch {
 public:
  explicit Branch(RangeWalk& walk) : walk_(walk), mark_(walk.mark()) {}
  Branch(const Branch&) = delete;
  Branch& operator=(const Branch&) = delete;
  ~Branch() {
    if (!open_) return;
    --walk_.branch_depth_;
    walk_.restore(mark_);
  }

  /// False if the condition cannot have that value.
  [[gnu::noinline]] bool assume(Expr condition, bool truth) {
    if (!walk_.may_refine()) return true;
    if (!open_) {
      open_ = true;
      mark_ = walk_.mark();
      ++walk_.branch_depth_;
    }
    const bool possible = walk_.narrow(condition, Range::point(truth), 0);
    walk_.fresh_from_ = walk_.entries_.size();
    return possible;
  }

 private:
  RangeWalk& walk_;
  Mark mark_;
  bool open_ = false;
};

Range RangeWalk::walk(Expr expr) {
  if (const Range* range = known(expr)) return *range;
  return detail::with_stack_for(expr.depth(), 1024, [&] { return Walker(*this)(expr); });
}

Range RangeWalk::of(Expr expr) {
  budget_ = first_budget;
  return walk(expr);
}

Range RangeWalk::current(Expr node) {
  if (node.kind() == Kind::constant) return constant(node.value());
  if (const Range* range = noted(node)) return *range;
  // Entries inside a branch go with it, so a condition's operand may have none.
  return branch_depth_ < deepest_branch / 4 ? walk(node) : Range::all(node.type());
}

std::uint32_t RangeWalk::note(Expr node, const Range& range) {
  if (const Range* before = noted(node)) {
    entries_.push(node.id(), meet(*before, range));
  } else {
    entries_.push(node.id(), range);
  }
  fresh_from_ = entries_.size();
  return fresh_from_ - 1;
}

bool RangeWalk::assume(Expr node, const Range& range) {
  of(node);
  const bool possible = narrow(node, range, 0);
  fresh_from_ = entries_.size();
  return possible;
}

Range RangeWalk::constant(const Scalar& value) {
  if (value.type() != Type::integer) return Range::point(value);
  if (value.integer().fits_int64()) return IntRange(value.integer().saturated());
  return int_ranges::capped(Interval::point(value.integer()));
}

Range RangeWalk::symbol(Expr symbol) const {
  if (declared_ == nullptr) return Range::all(symbol.type());
  const Range* bound = declared_->find(symbol.name(), symbol.name_hash());
  if (bound == nullptr && !declared_->default_value()) return Range::all(symbol.type());
  Range range =
      declared_range(symbol, bound != nullptr ? *bound : declared_->default_value()(symbol));
  return range.type() == Type::integer ? int_ranges::capped(range.integer()) : range;
}

const Range* RangeWalk::known(Expr node) const {
  if (node.kind() == Kind::constant) return nullptr;
  const std::uint32_t at = entries_.find(node.id());
  if (at == detail::absent) return nullptr;
  const bool serves = at >= fresh_from_ || node.kind() == Kind::symbol || budget_ <= 0;
  return serves ? &entries_[at] : nullptr;
}

void RangeWalk::visited(Expr node, Range& range) {
  if (node.kind() == Kind::constant) return;
  // A larger expression earns a larger budget.
  budget_ += branch_depth_ > 0 ? -1 - static_cast<std::int64_t>(node.arity()) : 16;
  if (const Range* before = noted(node)) range = meet(range, *before);
  entries_.push(node.id(), range);
}

Range RangeWalk::otherwise(const Site& site, std::span<const Range> operands) {
  // A square is never negative, though a product of two such ranges may be.
  if (site.kind == Kind::mul && operands.size() == 2 &&
      site.node.operand(0).is(site.node.operand(1))) {
    const Range size = transfer({Kind::abs, site.type, site.type, site.node}, operands.first(1));
    Range square = transfer(site, std::array{size, size});
    if (site.type == Type::integer) return meet(square, transfer(site, operands));
    return FloatRange{square.real().lo, square.real().hi, operands[0].real().nan};
  }
  return transfer(site, operands);
}

[[gnu::noinline]] BoolRange RangeWalk::truth_of(const Arm<Range>& condition) {
  return condition.shared().boolean();
}

namespace {

[[gnu::noinline]] void widen(Range& values, const Range& more) { values = hull(values, more); }

}  // namespace

inline void RangeWalk::add_arm(const Arm<Range>& arm, Range& values) {
  widen(values, arm.shared());
}

inline void RangeWalk::add_arm_if(const Arm<Range>& arm, Expr condition, bool truth,
                                  Range& values) {
  Branch branch(*this);
  if (branch.assume(condition, truth)) add_arm(arm, values);
}

Range RangeWalk::operator()(const op::where& at, Arms arms) {
  const BoolRange truth = truth_of(arms[0]);
  Range values = Range::none(at.type);
  for (const bool taken : {true, false}) {
    if (truth.contains(taken)) add_arm_if(arms[taken ? 1 : 2], arms[0].node(), taken, values);
  }
  return values;
}

Range RangeWalk::operator()(const op::piecewise& at, Arms arms) {
  Range values = Range::none(at.type);
  Branch none_so_far(*this);
  for (std::size_t i = 0; i < arms.size(); i += 2) {
    const BoolRange truth = truth_of(arms[i + 1]);
    if (truth.may_be_true) add_arm_if(arms[i], arms[i + 1].node(), true, values);
    if (!truth.may_be_false || !none_so_far.assume(arms[i + 1].node(), false)) break;
  }
  return values;
}

BoolRange RangeWalk::short_circuit(Arms arms, bool stop_at) {
  bool may_stop = false;
  bool may_go_on = true;
  Branch gone_on(*this);
  for (std::size_t i = 0; i < arms.size() && may_go_on; ++i) {
    const BoolRange truth = truth_of(arms[i]);
    may_stop = may_stop || truth.contains(stop_at);
    may_go_on = truth.contains(!stop_at) &&
                (i + 1 == arms.size() || gone_on.assume(arms[i].node(), !stop_at));
  }
  return stop_at ? BoolRange{may_go_on, may_stop} : BoolRange{may_stop, may_go_on};
}

Range RangeWalk::operator()(const op::and_& /*at*/, Arms arms) {
  return short_circuit(arms, false);
}
Range RangeWalk::operator()(const op::or_& /*at*/, Arms arms) { return short_circuit(arms, true); }

Range range_of(AnyExpr expr, const Ranges& ranges) {
  Program scratch;
  return RangeWalk(&ranges).of(expr.lowered(scratch, plain_symbol_types(ranges)));
}

}  // namespace symwalk
