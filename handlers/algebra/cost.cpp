#include "algebra/cost.hpp"

#include "symwalk/interp.hpp"

namespace symwalk {
namespace {

struct Counter {
  using Value = Cost;
  static constexpr bool keeps_derived_ops = true;

  static bool takes(const UserOp& /*op*/) { return false; }
  static Cost constant(const Scalar& /*value*/) { return {}; }
  static Cost symbol(Expr /*symbol*/) { return {}; }
  static Cost otherwise(const Site& site, std::span<const Cost> operands) {
    Cost total = own_cost(site.node);
    for (const Cost& operand : operands) total = total + operand;
    return total;
  }
};

}  // namespace

Cost operator+(const Cost& a, const Cost& b) {
  constexpr std::uint64_t most = std::uint64_t{1} << 62U;
  return {std::min(a.divisions + b.divisions, most), std::min(a.others + b.others, most),
          std::min(a.arithmetic + b.arithmetic, most)};
}

Cost own_cost(Expr node) {
  const std::uint64_t links = node.arity() - 1;
  switch (node.kind()) {
    case Kind::add: {
      // a - b is one operation, which its negated operand has been charged for.
      std::uint64_t subtractions = 0;
      for (std::uint32_t i = 1; i < node.arity(); ++i)
        subtractions += node.operand(i).kind() == Kind::neg ? 1 : 0;
      return {0, 0, links - subtractions};
    }
    case Kind::mul:
      return {0, 0, links};
    case Kind::neg:
    case Kind::pow_by_natural:
      return {0, 0, 1};
    case Kind::identity:
      return {};
    case Kind::modular_indexing: {
      const Expr divisor = node.operand(1);
      return {divisor.kind() == Kind::constant && divisor.value() == 1 ? 1U : 2U, 0, 0};
    }
    case Kind::floordiv:
    case Kind::mod:
    case Kind::clean_div:
    case Kind::ceildiv:
    case Kind::trunc_div:
    case Kind::trunc_mod:
    case Kind::rshift:
    case Kind::bitwise_and:
      return {1, 0, 0};
    default:
      return {0, info(node.kind()).arity == Arity::folded ? links : 1, 0};
  }
}

Cost cost_of(AnyExpr expr) {
  Program scratch;
  Counter counter;
  return Walker(counter)(expr.lowered(scratch));
}

}  // namespace symwalk
