#include "symwalk/sym_node.hpp"

#include <algorithm>
#include <ostream>

#include "env/trace.hpp"
#include "symwalk/evaluate.hpp"
#include "symwalk/primitives.hpp"
#include "values/nested_int.hpp"

namespace symwalk {
namespace {

const detail::SymBody& symbolic_body(const SymNode& node) {
  if (!node.is_symbolic()) {
    fail(Errc::invalid_argument, node, " is not symbolic, so it has no ShapeEnv or expression");
  }
  return *node.body().get();
}

Scalar apply_to_constants(Kind kind, std::span<const SymNode> operands) {
  detail::SmallVector<Scalar, 3> values;
  for (const SymNode& operand : operands) values.push_back(operand.constant());
  if (std::optional<Scalar> value = fold_constants(kind, values.from(0))) return std::move(*value);
  // Building and evaluating the op says what is wrong with it.
  Program scratch;
  std::vector<Expr> exprs;
  for (const SymNode& operand : operands) exprs.push_back(scratch.constant(operand.constant()));
  return evaluate(scratch.apply(kind, exprs));
}

}  // namespace

void detail::retain(const SymBody* body) noexcept {
  body->references.fetch_add(1, std::memory_order_relaxed);
}

void detail::release(const SymBody* body) noexcept {
  if (body->references.fetch_sub(1, std::memory_order_acq_rel) == 1) delete body;
}

SymNode::SymNode(NestedInt nested) : body_(new detail::SymBody{.nested = nested}) {}

SymNode SymNode::apply(Kind kind, std::span<const SymNode> operands, Location where) {
  if (kind >= Kind::constant)
    fail(Errc::invalid_argument, info(kind).name, " is no op of the table");
  detail::Trace* trace = nullptr;
  for (const SymNode& operand : operands) {
    if (operand.is_constant()) continue;
    if (operand.body_.get()->nested) return detail::apply_to_nested(kind, operands);
    if (trace == nullptr) trace = operand.body_.get()->trace.get();
  }
  return trace != nullptr ? trace->apply(kind, operands, where)
                          : SymNode(apply_to_constants(kind, operands));
}

Type SymNode::type() const {
  if (is_constant()) return constant_.type();
  return is_symbolic() ? body_.get()->value.expr.type() : Type::integer;
}

bool SymNode::is_symbolic() const { return !is_constant() && body_.get()->trace != nullptr; }

std::optional<NestedInt> SymNode::nested() const {
  return is_constant() ? std::nullopt : body_.get()->nested;
}

std::optional<Scalar> SymNode::hint() const {
  return is_constant() ? constant_ : body_.get()->value.hint;
}

bool SymNode::is(const SymNode& other) const {
  if (is_constant() || other.is_constant()) {
    return is_constant() == other.is_constant() && constant_ == other.constant_;
  }
  return nested() == other.nested() && body_.get()->value.expr.is(other.body_.get()->value.expr);
}

std::size_t SymNode::identity_hash() const {
  if (const std::optional<NestedInt> ragged = nested()) {
    return detail::mix(Integer(ragged->id).hash(), static_cast<std::uint64_t>(ragged->coefficient));
  }
  if (is_symbolic()) return detail::mix(0, expr().id());
  // All NaNs are identical, whatever their bits.
  return type() == Type::real ? detail::hash_text(constant_.to_string())
                              : constant_.integer().hash();
}

ShapeEnv SymNode::env() const { return ShapeEnv(symbolic_body(*this).trace); }
Expr SymNode::expr() const { return symbolic_body(*this).value.expr; }

SymNode SymNode::simplified() const {
  return is_symbolic() ? body_.get()->trace->simplified(body_.get()->value) : *this;
}

Scalar SymNode::guard(Location where) const {
  if (is_constant()) return constant_;
  if (!is_symbolic()) fail(Errc::unsupported, "the nested int ", *this, " has no one value");
  return body_.get()->trace->decide(body_.get()->value, where);
}

const SymNode& SymNode::as(Type wanted) const {
  if (type() != wanted) fail(Errc::type, *this, " is of type ", type(), ", not ", wanted);
  return *this;
}

std::ostream& operator<<(std::ostream& out, const SymNode& node) {
  if (const std::optional<NestedInt> nested = node.nested()) {
    const std::string factor = nested->coefficient == 1 ? "" : concat(nested->coefficient, '*');
    return out << concat(factor, 'j', nested->id);
  }
  const SymNode simple = node.simplified();
  return simple.is_constant() ? out << simple.constant() : out << simple.expr();
}

}  // namespace symwalk
