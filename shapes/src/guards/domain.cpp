#include "guards/domain.hpp"

#include <limits>

#include "symwalk/builders.hpp"
#include "symwalk/shape_guard.hpp"

namespace symwalk::detail {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

void require(Domain& domain, Expr condition) { domain.conditions.push_back(condition); }

void require_nonzero(Domain& domain, Expr divisor) {
  if (divisor.kind() == Kind::constant) {
    const Scalar value = divisor.value();
    if (value.type() == Type::real ? value.real() != 0 : value.integer() != 0) return;
  }
  require(domain, divisor != 0);
}

void require_natural(Domain& domain, Expr count) {
  if (count.kind() != Kind::constant || count.value().integer() < 0) require(domain, count >= 0);
}

}  // namespace

void Domains::declare(Expr symbol, const Range& range) {
  using Limits = std::numeric_limits<std::int64_t>;
  if (symbol.type() != Type::integer) {
    ranges_.set(symbol, range);
    return;
  }
  Interval words = range.integer().interval();
  if (!words.lo.finite()) words.lo = std::min(words.hi, Bound(Limits::min()));
  if (!words.hi.finite()) words.hi = std::max(words.lo, Bound(Limits::max()));
  ranges_.set(symbol, words);
}

Domain Domains::of(Expr expr) {
  Search search;
  visit(expr, search);
  return std::move(search.domain);
}

void Domains::visit(Expr node, Search& search) {
  if (settled(node) || search.seen.contains(node.id())) return;
  bool total = true;
  const auto visit_operand = [&](Expr operand) {
    visit(operand, search);
    total = total && !search.seen.contains(operand.id());
  };
  if (node.kind() == Kind::user) {
    visit_operand(node.expansion());
  } else if (is_lazy(node.kind())) {
    visit_operand(node.operand(node.kind() == Kind::piecewise ? 1 : 0));
    total = visit_arms(node, search) && total;
  } else {
    for (const Expr operand : node.operands()) visit_operand(operand);
    const Domain own = of_op(node);
    for (const Expr condition : own.conditions) require(search.domain, condition);
    search.domain.complete = search.domain.complete && own.complete;
    total = total && own.everywhere();
  }
  if (total) {
    total_.insert(node);
  } else {
    search.seen.insert(node.id());
  }
}

Domains::ArmDomain Domains::of_arm(Expr arm) {
  if (const auto known = arms_.find(arm.id()); known != arms_.end()) return known->second;
  const Domain domain = of(arm);
  if (domain.everywhere()) return {};
  const Expr all = domain.conditions.empty() ? Expr() : and_(domain.conditions);
  return arms_[arm.id()] = {all, domain.complete};
}

// An operand after the first need be defined only if it is reached. Returns whether all are total.
bool Domains::visit_arms(Expr node, Search& search) {
  bool total = true;
  const auto either = [](Expr a, Expr b) { return a.valid() ? or_(a, b) : b; };
  const auto unless = [&](Expr skipped, Expr arm) {
    const ArmDomain needed = of_arm(arm);
    if (needed.condition.valid()) require(search.domain, or_(skipped, needed.condition));
    search.domain.complete = search.domain.complete && needed.complete;
    total = total && needed.complete && !needed.condition.valid();
  };
  Expr skipped;
  if (node.kind() == Kind::where) {
    unless(has_value(node.operand(0), false), node.operand(1));
    unless(node.operand(0), node.operand(2));
  } else if (node.kind() == Kind::piecewise) {
    for (std::uint32_t i = 0; i < node.arity(); i += 2) {
      const Expr condition = node.operand(i + 1);
      if (i > 0) unless(skipped, condition);
      unless(either(skipped, has_value(condition, false)), node.operand(i));
      skipped = either(skipped, condition);
    }
    const Expr last = node.operand(node.arity() - 1);
    if (last.kind() != Kind::constant || !last.value().boolean()) {
      require(search.domain, skipped);
      total = false;
    }
  } else {
    for (std::uint32_t i = 1; i < node.arity(); ++i) {
      skipped = either(skipped, has_value(node.operand(i - 1), node.kind() == Kind::or_));
      unless(skipped, node.operand(i));
    }
  }
  return total;
}

[[gnu::noinline]] Domain Domains::of_op(Expr node) const {
  Domain domain;
  switch (node.kind()) {
    case Kind::floordiv:
    case Kind::mod:
    case Kind::ceildiv:
    case Kind::trunc_div:
    case Kind::trunc_mod:
    case Kind::truediv:
      require_nonzero(domain, node.operand(1));
      break;
    case Kind::clean_div:
      require_nonzero(domain, node.operand(1));
      require(domain, mod(node.operand(0), node.operand(1)) == 0);
      break;
    case Kind::modular_indexing:
      require_nonzero(domain, node.operand(1));
      require_nonzero(domain, node.operand(2));
      break;
    case Kind::pow_by_natural:
    case Kind::lshift:
    case Kind::rshift:
      require_natural(domain, node.operand(1));
      break;
    default:
      if (node.kind() >= Kind::int_truediv && node.kind() <= Kind::atan) return of_float_op(node);
  }
  return domain;
}

// NaN passes through most float functions, so their conditions say what must not be true.
Domain Domains::of_float_op(Expr node) const {
  Domain domain;
  const Expr x = node.operand(0);
  switch (node.kind()) {
    case Kind::int_truediv:
      require_nonzero(domain, node.operand(1));
      domain.complete = is_moderate(x);
      break;
    case Kind::to_float:
    case Kind::round_decimal:
      domain.complete = is_moderate(x) && (node.arity() == 1 || is_moderate(node));
      break;
    case Kind::trunc:
    case Kind::floor_to_int:
    case Kind::ceil_to_int:
    case Kind::trunc_to_int:
    case Kind::round_to_int:
      if (is_moderate(x)) break;
      if (node.kind() == Kind::trunc) {
        domain.complete = false;
      } else {
        require(domain, abs(x) < infinity);
      }
      break;
    case Kind::sqrt:
      require(domain, has_value(x < 0, false));
      break;
    case Kind::log:
    case Kind::log2:
      require(domain, has_value(x <= 0, false));
      break;
    case Kind::sin:
    case Kind::cos:
    case Kind::tan:
      if (!is_moderate(x)) require(domain, abs(x) != infinity);
      break;
    case Kind::asin:
    case Kind::acos:
      require(domain, not_(abs(x) > 1));
      break;
    case Kind::tanh:
    case Kind::atan:
      break;
    case Kind::pow: {
      const FloatRange base = range_of(x, ranges_).real();
      const FloatRange exponent = range_of(node.operand(1), ranges_).real();
      domain.complete = is_moderate(node) && is_moderate(x) && is_moderate(node.operand(1)) &&
                        (base.lo > 0 || (base.lo == 0 && exponent.lo >= 0));
      break;
    }
    default:
      domain.complete = is_moderate(node);
  }
  return domain;
}

// Whether the value is a number that stays far from where doubles overflow.
bool Domains::is_moderate(Expr expr) const {
  constexpr double most = 1e300;
  const Range range = range_of(expr, ranges_);
  if (range.empty()) return false;
  if (expr.type() == Type::real) {
    return !range.real().nan && range.real().lo > -most && range.real().hi < most;
  }
  const Interval& values = range.integer().interval();
  return values.bounded() && values.lo.value().to_double() > -most &&
         values.hi.value().to_double() < most;
}

}  // namespace symwalk::detail
