// Intervals are exact for an expression that moves one way with each of its symbols. They lose only
// where one use of a symbol pulls against another, which a walk of signs can tell far more cheaply
// than the normal form can be built.

#include "algebra/correlation.hpp"

#include <bit>

namespace symwalk::algebra {
namespace {

/// How the root moves with one use of a node: with it, against it, or either way; and the same
/// through a remainder, which wraps around.
using Pull = unsigned;
constexpr Pull rising = 1;
constexpr Pull falling = 2;
constexpr Pull either = rising | falling;

constexpr Pull reversed(Pull pull) { return (pull & 0b0101U) << 1U | (pull & 0b1010U) >> 1U; }
constexpr Pull wrapped(Pull pull) { return (pull | pull << 2U) & 0b1100U; }
constexpr Pull times_sign(Pull pull, int sign) {
  if (sign == 0) return pull | reversed(pull);
  return sign > 0 ? pull : reversed(pull);
}

class Pulls {
 public:
  Pulls(const RangeWalk& ranges, std::uint32_t allowance)
      : ranges_(ranges), allowance_(allowance) {}

  bool conflict(Expr root) {
    pending_.push_back({root.id(), rising});
    while (!pending_.empty()) {
      const auto [id, pull] = pending_.back();
      const Expr node(root.program(), id);
      pending_.pop_back();
      if (node.shared() && !is_news(node, pull)) continue;
      price_ += price_of(node);
      if (price_ > allowance_) return false;
      descend(node, pull);
    }
    // Digits of one symbol that are all added rarely lose much, so only a few are looked into.
    return conflict_ || (wraps_twice_ && price_ <= allowance_ / 4);
  }

 private:
  struct Use {
    std::uint32_t id;
    Pull pull;
  };

  /// Notes a use of a shared node. False if it has been entered with this pull before.
  bool is_news(Expr node, Pull pull) {
    const std::uint32_t at = seen_.find(node.id());
    if (at == detail::absent) {
      seen_.push(node.id(), pull);
      return true;
    }
    const Pull before = seen_[at];
    seen_[at] |= pull;
    conflict_ = conflict_ || !std::has_single_bit(seen_[at]);
    wraps_twice_ = wraps_twice_ || pull > either;
    // Entering again is also how a symbol that is used inside it and elsewhere gets noticed.
    return seen_[at] != before && !conflict_;
  }

  /// Sums and products cost next to nothing, and a division by a variable most.
  static std::uint32_t price_of(Expr node) {
    if (node.kind() <= Kind::neg || node.kind() == Kind::symbol) return 0;
    const bool divides = node.kind() >= Kind::floordiv && node.kind() <= Kind::trunc_mod;
    std::uint32_t price = 0;
    for (std::uint32_t i = 1; divides && i < node.arity(); ++i)
      price += node.operand(i).kind() == Kind::constant ? 1 : 4;
    return std::max(price, 1U);
  }

  [[nodiscard]] int sign_of(Expr node) const {
    if (node.type() != Type::integer) return 0;
    if (node.kind() == Kind::constant) return node.value().integer().sign() < 0 ? -1 : 1;
    const Range* range = ranges_.noted(node);
    if (range == nullptr) return 0;
    return range->integer().lo().sign() >= 0 ? 1
                                             : -static_cast<int>(range->integer().hi().sign() <= 0);
  }

  void use(Expr node, Pull pull) {
    if (node.kind() != Kind::constant && (node.shared() || node.kind() != Kind::symbol))
      pending_.push_back({node.id(), pull});
  }

  void descend_product(Expr node, Pull pull) {
    if (node.arity() == 2 && node.operand(0).kind() == Kind::constant) {
      return use(node.operand(1), times_sign(pull, sign_of(node.operand(0))));
    }
    int sign = 1;
    for (const Expr factor : node.operands()) sign *= sign_of(factor);
    for (const Expr factor : node.operands()) use(factor, times_sign(pull, sign * sign_of(factor)));
  }

  void descend(Expr node, Pull pull) {
    const Kind kind = node.kind();
    if (kind == Kind::mul) return descend_product(node, pull);
    if (kind == Kind::user) return use(node.expansion(), pull);
    for (std::uint32_t i = 0; i < node.arity(); ++i) use(node.operand(i), pull_on(node, i, pull));
  }

  [[nodiscard]] Pull pull_on(Expr node, std::uint32_t operand, Pull pull) const {
    switch (node.kind()) {
      case Kind::add:
      case Kind::minimum:
      case Kind::maximum:
      case Kind::identity:
      case Kind::to_float:
      case Kind::floor_to_int:
      case Kind::ceil_to_int:
      case Kind::trunc_to_int:
      case Kind::round_to_int:
        return pull;
      case Kind::neg:
        return reversed(pull);
      case Kind::pow_by_natural:
        return times_sign(pull, operand == 0 && sign_of(node.operand(0)) > 0 ? 1 : 0);
      // Sides that move one way may still step over each other, but finding that is a proof's job.
      case Kind::eq:
      case Kind::ne:
      case Kind::lt:
      case Kind::le:
      case Kind::gt:
      case Kind::ge:
        return operand == 0 ? pull : reversed(pull);
      case Kind::floordiv:
      case Kind::clean_div:
      case Kind::ceildiv:
      case Kind::int_truediv:
        return times_sign(pull,
                          operand == 0 ? sign_of(node.operand(1)) : -sign_of(node.operand(0)));
      case Kind::mod:
      case Kind::modular_indexing:
        return operand + 1 < node.arity() ? wrapped(pull) : pull;
      default:
        return times_sign(pull, 0);
    }
  }

  const RangeWalk& ranges_;
  std::uint32_t allowance_;
  std::uint32_t price_ = 0;
  bool conflict_ = false;
  bool wraps_twice_ = false;
  detail::SmallVector<Use, 32> pending_;
  detail::StackTable<Pull, 16> seen_;
};

}  // namespace

bool is_worth_correlating(Expr expr, const RangeWalk& ranges, std::uint32_t steps) {
  constexpr std::uint32_t steps_per_price = 800;
  return expr.depth() > 0 && ranges.may_have_met_twice() &&
         Pulls(ranges, steps / steps_per_price).conflict(expr);
}

}  // namespace symwalk::algebra
