#include "values/nested_int.hpp"

#include <algorithm>

namespace symwalk::detail {
namespace {

bool is_integer_constant(const SymNode& node) {
  return node.is_constant() && node.type() == Type::integer;
}

/// `a >= b`, where it is known. A ragged dimension is taken to be at least 2.
std::optional<bool> at_least(const SymNode& a, const SymNode& b) {
  const std::optional<NestedInt> left = a.nested();
  const std::optional<NestedInt> right = b.nested();
  if ((left && left->coefficient < 1) || (right && right->coefficient < 1)) return std::nullopt;
  if (left && right && left->id == right->id) return left->coefficient >= right->coefficient;
  if (is_integer_constant(b) && b.constant().integer() <= 2) return true;
  if (is_integer_constant(a) && a.constant().integer() < 2) return false;
  return std::nullopt;
}

bool compare(Kind kind, const SymNode& a, const SymNode& b) {
  if (kind == Kind::eq || kind == Kind::ne) return a.is(b) == (kind == Kind::eq);
  const bool swapped = kind == Kind::le || kind == Kind::gt;
  const std::optional<bool> known = swapped ? at_least(b, a) : at_least(a, b);
  if (!known) {
    fail(Errc::indeterminate, info(kind).spelling(), '(', a, ", ", b,
         "): the relation is indeterminate; of a nested int with a positive coefficient, it is "
         "known only that it is at least 2");
  }
  return *known == (kind == Kind::ge || kind == Kind::le);
}

}  // namespace

SymNode apply_to_nested(Kind kind, std::span<const SymNode> operands) {
  const SymNode& node = *std::ranges::find_if(
      operands, [](const SymNode& operand) { return operand.nested().has_value(); });
  if (operands.size() == 2) {
    if (is_comparison(kind)) return SymNode(compare(kind, operands[0], operands[1]));
    const SymNode& factor = operands[&node == operands.data() ? 1 : 0];
    if (kind == Kind::mul && is_integer_constant(factor)) {
      const NestedInt nested = node.nested().value_or(NestedInt{});
      return SymNode(
          NestedInt{nested.id, (factor.constant().integer() * nested.coefficient).to_int64()});
    }
  }
  fail(Errc::unsupported, info(kind).name, " is not defined on the nested int ", node,
       "; a nested int can only be compared, or multiplied by a constant");
}

}  // namespace symwalk::detail
