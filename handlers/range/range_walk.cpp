#include "range/range_walk.hpp"

#include "range/int_ranges.hpp"
#include "range/transfer.hpp"
#include "symwalk/detail/deep.hpp"
#include "symwalk/interp.hpp"

namespace symwalk {
namespace {

namespace ints = int_ranges;

Range range_of_constant(const Scalar& value) {
  if (value.type() != Type::integer) return Range::point(value);
  if (value.integer().fits_int64()) return IntRange(value.integer().saturated());
  return ints::capped(Interval::point(value.integer()));
}

[[gnu::noinline]] void widen(Range& values, const Range& more) { values = hull(values, more); }

}  // namespace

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
  if (expr.kind() == Kind::constant) return range_of_constant(expr.value());
  if (const Value* value = known(expr)) return range(*value);
  return range(detail::with_stack_for(expr.depth(), 1024, [&] { return Walker(*this)(expr); }));
}

Range RangeWalk::of(Expr expr) {
  budget_ = first_budget;
  met_twice_ = false;
  return walk(expr);
}

Range RangeWalk::current(Expr node) {
  if (node.kind() == Kind::constant) return range_of_constant(node.value());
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

// A constant is never looked up, so its key is one that no node has.
RangeWalk::Value RangeWalk::constant(const Scalar& value) {
  return {entries_.push(~entries_.size(), range_of_constant(value))};
}

Range RangeWalk::declared(Expr symbol) const {
  if (declared_ == nullptr) return Range::all(symbol.type());
  const Range* bound = declared_->find(symbol.name(), symbol.name_hash());
  if (bound == nullptr && !declared_->default_value()) return Range::all(symbol.type());
  Range range =
      declared_range(symbol, bound != nullptr ? *bound : declared_->default_value()(symbol));
  return range.type() == Type::integer ? ints::capped(range.integer()) : range;
}

const RangeWalk::Value* RangeWalk::known(Expr node) {
  if (node.kind() == Kind::constant) {
    if (node.type() != Type::integer) return nullptr;
    const std::int64_t word = node.value().integer().saturated();
    found_ = {.constant = static_cast<std::int32_t>(word)};
    return found_.constant == word ? &found_ : nullptr;
  }
  const std::uint32_t at = entries_.find(node.id());
  // Operands may go unvisited: those of a node that has an entry, and the arms of a lazy one.
  met_twice_ |= node.shared() || is_lazy(node.kind());
  if (at == detail::absent) return nullptr;
  met_twice_ |= node.kind() != Kind::symbol;
  found_ = {at};
  return at >= fresh_from_ || node.kind() == Kind::symbol || budget_ <= 0 ? &found_ : nullptr;
}

RangeWalk::Value RangeWalk::keep(Expr node, Range&& range) {
  // A larger expression earns a larger budget.
  budget_ += branch_depth_ > 0 ? -1 - static_cast<std::int64_t>(node.arity()) : 16;
  if (const Range* before = noted(node)) range = meet(range, *before);
  return {entries_.push(node.id(), std::move(range))};
}

RangeWalk::Value RangeWalk::otherwise(const Site& site, Values operands) {
  detail::SmallVector<Range, 3> ranges;
  for (const Value operand : operands) ranges.push_back(range(operand));
  return keep(site.node, transfer(site, ranges));
}

RangeWalk::Value RangeWalk::operator()(const op::add& at, Values terms) {
  if (at.type != Type::integer) return otherwise(at, terms);
  ints::Sum sum(integer(terms[0]));
  for (const Value term : terms.subspan(1)) sum.add(integer(term));
  return keep(at.node, std::move(sum).total());
}

RangeWalk::Value RangeWalk::operator()(const op::mul& at, Values factors) {
  // A square is never negative, though a product of two such ranges may be.
  if (factors.size() == 2 && at.node.operand(0).is(at.node.operand(1))) {
    return keep(at.node, square(at, range(factors[0])));
  }
  if (at.type != Type::integer) return otherwise(at, factors);
  IntRange product = ints::mul(integer(factors[0]), integer(factors[1]));
  for (const Value factor : factors.subspan(2)) product = ints::mul(product, integer(factor));
  return keep(at.node, std::move(product));
}

RangeWalk::Value RangeWalk::operator()(const op::neg& at, Value a) {
  if (at.type != Type::integer) return otherwise(at, {&a, 1});
  return keep(at.node, ints::neg(integer(a)));
}

RangeWalk::Value RangeWalk::operator()(const op::floordiv& at, Value a, Value b) {
  if (at.type != Type::integer) return otherwise(at, std::array{a, b});
  return keep(at.node, ints::floordiv(integer(a), integer(b)));
}

RangeWalk::Value RangeWalk::operator()(const op::mod& at, Value a, Value b) {
  if (at.type != Type::integer) return otherwise(at, std::array{a, b});
  return keep(at.node, ints::mod(integer(a), integer(b)));
}

[[gnu::noinline]] BoolRange RangeWalk::truth_of(const Arm<Value>& condition) {
  return range(condition.shared()).boolean();
}

inline void RangeWalk::add_arm(const Arm<Value>& arm, Range& values) {
  widen(values, range(arm.shared()));
}

inline void RangeWalk::add_arm_if(const Arm<Value>& arm, Expr condition, bool truth,
                                  Range& values) {
  Branch branch(*this);
  if (branch.assume(condition, truth)) add_arm(arm, values);
}

RangeWalk::Value RangeWalk::operator()(const op::where& at, Arms arms) {
  const BoolRange truth = truth_of(arms[0]);
  Range values = Range::none(at.type);
  for (const bool taken : {true, false}) {
    if (truth.contains(taken)) add_arm_if(arms[taken ? 1 : 2], arms[0].node(), taken, values);
  }
  return keep(at.node, std::move(values));
}

RangeWalk::Value RangeWalk::operator()(const op::piecewise& at, Arms arms) {
  Range values = Range::none(at.type);
  {
    Branch none_so_far(*this);
    for (std::size_t i = 0; i < arms.size(); i += 2) {
      const BoolRange truth = truth_of(arms[i + 1]);
      if (truth.may_be_true) add_arm_if(arms[i], arms[i + 1].node(), true, values);
      if (!truth.may_be_false || !none_so_far.assume(arms[i + 1].node(), false)) break;
    }
  }
  return keep(at.node, std::move(values));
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

RangeWalk::Value RangeWalk::operator()(const op::and_& at, Arms arms) {
  return keep(at.node, short_circuit(arms, false));
}
RangeWalk::Value RangeWalk::operator()(const op::or_& at, Arms arms) {
  return keep(at.node, short_circuit(arms, true));
}

Range range_of(AnyExpr expr, const Ranges& ranges) {
  Program scratch;
  return RangeWalk(&ranges).of(expr.lowered(scratch, plain_symbol_types(ranges)));
}

}  // namespace symwalk
