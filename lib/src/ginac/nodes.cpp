#include "ginac/nodes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ginac/borrow.hpp"
#include "graph/typing.hpp"
#include "symwalk/any_expr.hpp"
#include "symwalk/detail/fold_in_place.hpp"
#include "symwalk/ginac.hpp"
#include "symwalk/primitives.hpp"

namespace symwalk {

// NOLINTBEGIN(bugprone-throwing-static-initialization): GiNaC registers classes so.
// With hidden symbols GiNaC cannot find a class's parent, so each names its own print method.
GINAC_IMPLEMENT_REGISTERED_CLASS_OPT(TypedSymbol, symbol,
                                     print_func<GiNaC::print_context>(&TypedSymbol::do_print))
GINAC_IMPLEMENT_REGISTERED_CLASS_OPT(ExactLeaf, basic,
                                     print_func<GiNaC::print_context>(&ExactLeaf::write))
GINAC_IMPLEMENT_REGISTERED_CLASS_OPT(Operation, basic,
                                     print_func<GiNaC::print_context>(&Operation::write))
// NOLINTEND(bugprone-throwing-static-initialization)

namespace {

using borrow::Class;
using Flags = GiNaC::status_flags;

template <class T>
int three_way(const T& a, const T& b) {
  return a < b ? -1 : static_cast<int>(b < a);
}

[[noreturn]] void fail_archive() {
  fail(Errc::unsupported, "GiNaC archives cannot hold symwalk's nodes; store to_text(expr)");
}

std::string_view key_of(const UserOp* op) { return op == nullptr ? std::string_view() : op->key(); }

struct Survey {
  /// As Program counts it, but for conversions.
  std::uint32_t depth = 0;
  /// A hash of what GiNaC's comparison overlooks, or 0 if there is none. It takes 2 for 2.0, and
  /// `a < b` for `a > b` if the sides hash alike, as `2*x + 2` and `3*x + 3` do.
  std::uint32_t nuances = 0;
  std::uint32_t parts = 0;

  void take(const Survey& part) {
    depth = std::max(depth, part.depth);
    ++parts;
    if (part.nuances != 0) nuances = detail::mix(detail::mix(nuances, parts), part.nuances);
  }
};

/// Reads an op's operands down through GiNaC's own nodes, which cache nothing of ours.
class Surveyor {
 public:
  Survey of_operands(std::span<const GiNaC::ex> operands) {
    Survey all;
    for (const GiNaC::ex& operand : operands) all.take(of(operand, limits::nesting));
    return all;
  }

 private:
  struct Seen {
    const GiNaC::basic* node;
    Survey survey;
  };

  /// Descends at most `room` levels.
  Survey of(const GiNaC::ex& expr, std::uint32_t room) {
    const Class what = borrow::classify(expr);
    if (what == Class::operation) return {GiNaC::ex_to<Operation>(expr).depth()};
    if (what == Class::number) return {0, borrow::Number::is_inexact(expr) ? 1U : 0U};
    if (what == Class::typed_symbol || what == Class::plain_symbol || what == Class::leaf ||
        what == Class::other) {
      return {};
    }
    if (room == 0) fail_too_deep();
    const GiNaC::basic* const node = &borrow::node_of(expr);
    if (node->get_refcount() == 1 || ++shared_visits_ < visits_without_memo) {
      return of_native(expr, what, room - 1);
    }
    const std::uint32_t hash = detail::mix(0, reinterpret_cast<std::uintptr_t>(node));
    const std::uint32_t at = seen_.find(hash, [&](const Seen& seen) { return seen.node == node; });
    if (at != detail::absent) return seen_[at].survey;
    const Survey survey = of_native(expr, what, room - 1);
    seen_.push(hash, Seen{node, survey});
    return survey;
  }

  /// Terms and factors are no levels, as lowering may merge them; it applies the exact limit.
  Survey of_native(const GiNaC::ex& expr, Class what, std::uint32_t room) {
    Survey all;
    if (what == Class::sum || what == Class::product) {
      for (const GiNaC::expair& pair : borrow::Pairs::of(expr)) {
        all.take(of(pair.rest, room));
        all.take(of(pair.coeff, room));
      }
      all.take(of(borrow::Pairs::overall(expr), room));
      if (what == Class::sum || borrow::Pairs::of(expr).size() > 1) ++all.depth;
      return all;
    }
    if (what == Class::relation) {
      all.take({0, static_cast<std::uint32_t>(borrow::Relation::kind(expr))});
      all.take(of(borrow::Relation::left(expr), room));
      all.take(of(borrow::Relation::right(expr), room));
    } else if (what == Class::power) {
      all.take(of(borrow::Power::base_of(expr), room));
      all.take(of(borrow::Power::exponent_of(expr), room));
    } else {
      for (std::size_t i = 0; i < expr.nops(); ++i) all.take(of(expr.op(i), room));
    }
    // A function may be `conjugate`, which lowering drops.
    if (what != Class::function) ++all.depth;
    return all;
  }

  static constexpr std::uint32_t visits_without_memo = 32;

  std::uint32_t shared_visits_ = 0;
  detail::StackTable<Seen> seen_;
};

}  // namespace

Class borrow::classify_slowly(const GiNaC::basic& node) {
  using GiNaC::is_a;
  if (is_a<GiNaC::symbol>(node)) return Class::plain_symbol;
  if (is_a<GiNaC::function>(node)) return Class::function;
  // A type's address can differ between shared objects.
  if (is_a<GiNaC::numeric>(node)) return Class::number;
  if (is_a<GiNaC::add>(node)) return Class::sum;
  if (is_a<GiNaC::mul>(node)) return Class::product;
  if (is_a<GiNaC::power>(node)) return Class::power;
  return is_a<GiNaC::relational>(node) ? Class::relation : Class::other;
}

TypedSymbol::TypedSymbol() = default;

TypedSymbol::TypedSymbol(std::string_view text, Type type)
    : symbol(std::string(text)), text_hash_(detail::hash_text(text)), type_(type) {}

int TypedSymbol::compare_same_type(const GiNaC::basic& other) const {
  // `diff` and `series` come here with any symbol.
  if (typeid(other) != typeid(TypedSymbol)) return 1;
  const auto& that = static_cast<const TypedSymbol&>(other);
  const int order = name.compare(that.name);
  return order != 0 ? three_way(order, 0) : three_way(type_, that.type_);
}

bool TypedSymbol::is_equal_same_type(const GiNaC::basic& other) const {
  return compare_same_type(other) == 0;
}

unsigned TypedSymbol::calchash() const {
  hashvalue = text_hash_;
  setflag(Flags::hash_calculated);
  return hashvalue;
}

void TypedSymbol::archive(GiNaC::archive_node& /*node*/) const { fail_archive(); }

ExactLeaf::ExactLeaf() = default;

ExactLeaf::ExactLeaf(const Scalar& value)
    : value_(value.type() == Type::real && std::isnan(value.real())
                 ? Scalar(std::numeric_limits<double>::quiet_NaN())
                 : value) {
  setflag(Flags::evaluated | Flags::expanded);
}

int ExactLeaf::compare_same_type(const GiNaC::basic& other) const {
  const Scalar& that = static_cast<const ExactLeaf&>(other).value_;
  return three_way(std::pair(value_.type(), value_.integer().saturated()),
                   std::pair(that.type(), that.integer().saturated()));
}

unsigned ExactLeaf::calchash() const {
  hashvalue = value_.integer().hash();
  setflag(Flags::hash_calculated);
  return hashvalue;
}

void ExactLeaf::write(const GiNaC::print_context& context, unsigned level) const {
  const std::string text = value_.to_string();
  context.s << (level > 0 && text[0] == '-' ? "(" + text + ")" : text);
}

void ExactLeaf::archive(GiNaC::archive_node& /*node*/) const { fail_archive(); }

Operation::Operation() = default;

Operation::Operation(Kind kind, std::span<const GiNaC::ex> operands, const UserOp* user)
    : kind_(kind), operands_(operands) {
  if (user != nullptr) user_ = *user;
}

GiNaC::ex Operation::op(std::size_t index) const {
  if (index >= nops()) throw std::range_error("symwalk: operand index out of range");
  return operands_[index];
}

GiNaC::ex& Operation::let_op(std::size_t index) {
  if (index >= nops()) throw std::range_error("symwalk: operand index out of range");
  ensure_if_modifiable();
  return operands_[index];
}

// GiNaC's own `map` and `subs` leak their copy if something throws or if a pattern matches it.
GiNaC::ex Operation::map(GiNaC::map_function& function) const {
  const std::unique_ptr<Operation> changed = mapped(function);
  return changed ? *changed : *this;
}

GiNaC::ex Operation::subs(const GiNaC::exmap& replacements, unsigned options) const {
  auto replace = [&](const GiNaC::ex& operand) { return operand.subs(replacements, options); };
  const std::unique_ptr<Operation> changed = mapped(replace);
  return (changed ? *changed : *this).subs_one_level(replacements, options);
}

std::unique_ptr<Operation> Operation::mapped(auto& function) const {
  std::unique_ptr<Operation> changed;
  for (std::size_t i = 0; i < nops(); ++i) {
    const GiNaC::ex operand = function(operands_[i]);
    if (GiNaC::are_ex_trivially_equal(operand, operands_[i])) continue;
    if (!changed) changed = std::make_unique<Operation>(kind_, operands(), user_op());
    changed->operands_[i] = operand;
  }
  return changed;
}

std::optional<Scalar> Operation::folded() const {
  if ((kind_ == Kind::floor_to_int || kind_ == Kind::ceil_to_int) &&
      borrow::classify(operands_[0]) == Class::number) {
    if (const auto& number = GiNaC::ex_to<GiNaC::numeric>(operands_[0]); number.is_rational()) {
      const Integer top = borrow::integer_of(number.numer());
      const Integer bottom = borrow::integer_of(number.denom());
      return kind_ == Kind::floor_to_int ? floordiv(top, bottom) : ceildiv(top, bottom);
    }
  }
  detail::SmallVector<Scalar, 3> values;
  for (const GiNaC::ex& operand : operands_) {
    std::optional<Scalar> value = constant_value(operand);
    if (!value) return value;
    values.push_back(std::move(*value));
  }
  try {
    if (!user_) return fold_constants(kind_, values);
    Point arguments;
    for (std::size_t i = 0; i < values.size(); ++i)
      arguments.set(user_->parameters()[i], values[i]);
    return detail::fold_in_place(to_ex(user_->body()), arguments);
  } catch (const Error&) {
    // A power too large to compute still has a range, and may lie in a branch never taken.
    return std::nullopt;
  }
}

// `subs` and `map` come here with new operands, so whatever is cached is found again.
GiNaC::ex Operation::eval() const {
  if ((flags & Flags::evaluated) != 0) return *this;
  if (const std::optional<Scalar> value = folded()) return constant(*value);
  survey();
  if (depth_ > limits::nesting) fail_too_deep();
  return hold();
}

void Operation::survey() const {
  const Survey found = Surveyor().of_operands(operands_);
  const bool free_sign =
      kind_ == Kind::neg && !(borrow::classify(operands_[0]) == Class::operation &&
                              GiNaC::ex_to<Operation>(operands_[0]).kind() == Kind::neg);
  depth_ = found.depth + (free_sign ? 0 : 1);
  nuances_ = found.nuances;
}

GiNaC::ex Operation::derivative(const GiNaC::symbol& variable) const {
  if (!has(variable)) return 0;
  fail(Errc::unsupported, user_ ? user_->name() : symwalk::info(kind_).name,
       " has no derivative; Analyzer::stride gives the difference of neighbouring values");
}

bool Operation::match_same_type(const GiNaC::basic& other) const {
  const auto& that = static_cast<const Operation&>(other);
  return kind_ == that.kind_ && key_of(user_op()) == key_of(that.user_op());
}

int Operation::compare_same_type(const GiNaC::basic& other) const {
  const auto& that = static_cast<const Operation&>(other);
  const auto head = [](const Operation& node) {
    return std::tuple(node.kind_, node.nops(), node.nuances_, key_of(node.user_op()));
  };
  int order = three_way(head(*this), head(that));
  // `ex::compare` makes equal operands one object, which keeps this linear on shared graphs.
  for (std::size_t i = 0; order == 0 && i < nops(); ++i) {
    order = operands_[i].compare(that.operands_[i]);
  }
  return order;
}

unsigned Operation::calchash() const {
  // After `let_op` nothing evaluates the node again, and every comparison starts with its hash.
  if ((flags & Flags::evaluated) == 0) survey();
  std::uint32_t hash = detail::mix(nuances_, static_cast<std::uint32_t>(kind_));
  for (const GiNaC::ex& operand : operands_) {
    // GiNaC's hash of a number is weak: all integers near 2**62 share one.
    const bool whole = borrow::classify(operand) == Class::number &&
                       GiNaC::ex_to<GiNaC::numeric>(operand).is_integer();
    hash = detail::mix(
        hash, whole ? constant_value(operand).value_or(0).integer().hash() : operand.gethash());
  }
  if ((flags & Flags::evaluated) != 0) {
    hashvalue = hash;
    setflag(Flags::hash_calculated);
  }
  return hash;
}

void Operation::write(const GiNaC::print_context& context, unsigned /*level*/) const {
  const bool pairs = kind_ == Kind::piecewise;
  context.s << (user_ ? user_->info() : symwalk::info(kind_)).spelling() << '(';
  for (std::size_t i = 0; i < nops(); ++i) {
    context.s << (i > 0 ? ", " : "") << (pairs && i % 2 == 0 ? "(" : "");
    operands_[i].print(context);
    context.s << (pairs && i % 2 == 1 ? ")" : "");
  }
  context.s << ')';
}

void Operation::archive(GiNaC::archive_node& /*node*/) const { fail_archive(); }

}  // namespace symwalk
