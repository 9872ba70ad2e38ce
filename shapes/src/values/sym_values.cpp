// The parts of SymInt, SymBool and SymFloat that are not inline.

#include <bit>

#include "env/trace.hpp"

namespace symwalk {
namespace {

using detail::BodyPtr;
using detail::SymBody;

// A body is aligned, so dropping its two low bits makes room for the mark in any address.
constexpr std::uint64_t mark = std::uint64_t{1} << 63U;
static_assert(alignof(SymBody) >= 4 && sizeof(std::uintptr_t) <= 8);

std::int64_t word_for(const SymBody* body) {
  return static_cast<std::int64_t>(std::uint64_t{std::bit_cast<std::uintptr_t>(body)} >> 2U | mark);
}

const SymBody* body_at(std::int64_t word) {
  return std::bit_cast<const SymBody*>(
      static_cast<std::uintptr_t>(static_cast<std::uint64_t>(word) << 2U));
}

/// An operand of arithmetic. It has a hint only if it is direct, or symbolic with a direct hint.
struct Side {
  detail::Trace* trace = nullptr;
  const detail::Traced* value = nullptr;
  std::optional<std::int64_t> hint{};
};

Side side_of(std::int64_t word) {
  if (SymInt::check_range(word)) return {.hint = word};
  const SymBody& body = *body_at(word);
  if (body.trace == nullptr || !body.value.hint) return {};
  const Integer& hint = body.value.hint->integer();
  if (!hint.fits_int64() || !SymInt::check_range(hint.saturated())) return {};
  return {body.trace.get(), &body.value, hint.saturated()};
}

[[noreturn]] void fail_not_concrete(const SymNode& node, std::string_view guard) {
  if (node.nested()) fail(Errc::type, "a plain integer was expected, not the nested int ", node);
  fail(Errc::type, "a concrete ", node.type(), " was expected, but ", excerpt(node.expr()),
       " is symbolic; ", guard, " gives its value under a guard");
}

}  // namespace

void SymInt::retain(std::int64_t word) noexcept { detail::retain(body_at(word)); }
void SymInt::release(std::int64_t word) noexcept { detail::release(body_at(word)); }

std::int64_t SymInt::boxed(std::int64_t value) {
  return word_for(new SymBody{.value = {Expr(), value}});
}

std::optional<std::int64_t> SymInt::unboxed(std::int64_t word) {
  const SymBody& body = *body_at(word);
  if (body.trace != nullptr || !body.value.hint) return std::nullopt;
  return body.value.hint->integer().saturated();
}

std::int64_t SymInt::expected(std::int64_t word) {
  const std::optional<std::int64_t> value = unboxed(word);
  if (!value) fail_not_concrete(node_of(word), "guard_int");
  return *value;
}

SymNode SymInt::node_of(std::int64_t word) {
  if (check_range(word)) return SymNode(word);
  if (const std::optional<std::int64_t> value = unboxed(word)) return SymNode(*value);
  retain(word);
  return SymNode(BodyPtr(body_at(word)));
}

std::int64_t SymInt::word_of(SymNode node) {
  if (!node.as(Type::integer).is_constant()) return word_for(std::move(node).body().detach());
  const std::int64_t value = node.constant().integer().to_int64();
  return check_range(value) ? value : boxed(value);
}

std::int64_t SymInt::apply_to_words(Kind kind, std::int64_t a, std::int64_t b, Location where,
                                    bool owns_a, bool owns_b) {
  const SymInt owned_a(Adopt{}, owns_a ? a : 0);
  const SymInt owned_b(Adopt{}, owns_b ? b : 0);
  const Side left = side_of(a);
  const Side right = side_of(b);
  detail::Trace* const trace = left.trace != nullptr ? left.trace : right.trace;
  const bool total = kind == Kind::neg || info(kind).arity == Arity::folded ||
                     (right.value == nullptr && kind != Kind::clean_div);
  std::int64_t hint = 0;
  if (total && trace != nullptr && left.hint && right.hint &&
      (right.trace == nullptr || right.trace == trace) &&
      in_words(kind, *left.hint, *right.hint, hint)) {
    const std::int64_t constant = left.value == nullptr ? a : b;
    if (auto quick = trace->apply_total(kind, left.value, right.value, constant, hint))
      return word_of(std::move(*quick));
  }

  std::array operands{node_of(a), node_of(b)};
  if (kind == Kind::neg) operands[1] = SymNode::apply(Kind::neg, {operands[1]});
  SymNode result = SymNode::apply(kind == Kind::neg ? Kind::add : kind, operands, where);
  if (result.is_constant() && !result.constant().integer().fits_int64()) {
    fail(Errc::overflow, kind == Kind::neg ? "the difference" : info(kind).name, " of ", node_of(a),
         " and ", node_of(b), " does not fit in 64 bits");
  }
  return word_of(std::move(result));
}

SymNode SymInt::compare_words(Kind kind, std::int64_t a, std::int64_t b) {
  return SymNode::apply(kind, {node_of(a), node_of(b)}, {});
}

std::optional<std::int64_t> SymInt::hint() const {
  const std::optional<Scalar> value = node().hint();
  return value ? std::optional(value->integer().to_int64()) : std::nullopt;
}

SymInt where(const SymBool& condition, const SymInt& yes, const SymInt& no) {
  if (const std::optional<bool> known = condition.maybe_as_bool()) return *known ? yes : no;
  return SymInt(SymNode::apply(Kind::where, {condition.node(), yes.node(), no.node()}, {}));
}

bool SymBool::decide(const SymBody* body, Location where) {
  return body->trace->decide(body->value, where).boolean();
}

SymBool SymBool::combine(Kind kind, const SymBool& a, const SymBool& b) {
  const Location where = a.is_symbolic() ? a.where_ : b.where_;
  return SymBool(kind == Kind::not_ ? SymNode::apply(kind, {a.node()}, where)
                                    : SymNode::apply(kind, {a.node(), b.node()}, where),
                 where);
}

bool SymBool::expect_bool() const {
  if (is_symbolic()) fail_not_concrete(node(), "guard_bool");
  return value_;
}

std::optional<bool> SymBool::hint() const {
  const std::optional<Scalar> value = node().hint();
  return value ? std::optional(value->boolean()) : std::nullopt;
}

double SymFloat::expect_float() const {
  if (is_symbolic()) fail_not_concrete(node_, "guard_float");
  return node_.constant().real();
}

bool statically_known_true(const SymBool& condition) {
  return condition.is_symbolic() ? condition.node().env().statically_known_true(condition)
                                 : condition.expect_bool();
}

bool guard_or_false(const SymBool& condition, Location where) {
  return condition.is_symbolic() ? condition.node().env().guard_or_false(condition, where)
                                 : condition.expect_bool();
}

bool guard_or_true(const SymBool& condition, Location where) {
  return !guard_or_false(!condition, where);
}

bool expect_true(const SymBool& condition, std::string_view message, Location where) {
  if (!condition.is_symbolic()) return condition.expect_bool();
  const SymNode node = condition.node();
  const SymBody& body = *node.body().get();
  return body.trace->expect(body.value, message, where);
}

void check(const SymBool& condition, std::string_view message, Location where) {
  if (condition.is_symbolic()) {
    condition.node().env().check(condition, message, where);
  } else if (!condition.expect_bool()) {
    fail(Errc::contradiction, message, message.empty() ? "" : ": ", "the check is false");
  }
}

}  // namespace symwalk
