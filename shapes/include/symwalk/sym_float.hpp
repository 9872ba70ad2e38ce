#pragma once

#include <concepts>

#include "symwalk/sym_int.hpp"

namespace symwalk {

/// A double that may be symbolic. Operations keep their order and their rounding, and are errors
/// where Python's are, as in a division by 0.0. An integer that meets one is converted first.
class SYMWALK_API SymFloat {
  using Operand = const detail::Located<SymFloat>&;

 public:
  SymFloat() = default;
  template <class T>
    requires std::floating_point<T> || MachineInteger<T>
  SymFloat(T value) : node_(static_cast<double>(value)) {}
  SymFloat(const SymInt& value, Location where = Location::current())
      : node_(SymNode::apply(Kind::to_float, {value.node()}, where)) {}
  explicit SymFloat(const SymNode& node) : node_(node.as(Type::real)) {}

  [[nodiscard]] bool is_symbolic() const { return !node_.is_constant(); }
  [[nodiscard]] std::optional<double> maybe_as_float() const {
    return is_symbolic() ? std::nullopt : hint();
  }
  /// The concrete value; an error if it is symbolic.
  [[nodiscard]] double expect_float() const;
  [[nodiscard]] std::optional<double> hint() const {
    const std::optional<Scalar> value = node_.hint();
    return value ? std::optional(value->real()) : std::nullopt;
  }
  /// The value at the hints, with a guard that it stays so.
  [[nodiscard]] double guard_float(Location where = Location::current()) const {
    return node_.guard(where).real();
  }
  [[nodiscard]] const SymNode& node() const { return node_; }
  [[nodiscard]] GiNaC::ex ex() const;
  [[nodiscard]] bool is(const SymFloat& other) const { return node_.is(other.node_); }

  friend SymFloat operator-(const SymFloat& a) {
    return SymFloat(SymNode::apply(Kind::neg, {a.node_}));
  }
  friend SymFloat operator+(Operand a, Operand b) { return SymFloat(apply(Kind::add, a, b)); }
  friend SymFloat operator-(Operand a, Operand b) { return a + -b.value; }
  friend SymFloat operator*(Operand a, Operand b) { return SymFloat(apply(Kind::mul, a, b)); }
  friend SymFloat operator/(Operand a, Operand b) { return SymFloat(apply(Kind::truediv, a, b)); }
  SymFloat& operator+=(Operand other) { return *this = *this + other; }
  SymFloat& operator-=(Operand other) { return *this = *this - other; }
  SymFloat& operator*=(Operand other) { return *this = *this * other; }
  SymFloat& operator/=(Operand other) { return *this = *this / other; }

#define SYMWALK_OPERATOR(token, kind)                   \
  friend SymBool operator token(Operand a, Operand b) { \
    return SymBool(apply(Kind::kind, a, b), b.where);   \
  }
  SYMWALK_OPERATOR(==, eq)
  SYMWALK_OPERATOR(!=, ne)
  SYMWALK_OPERATOR(<, lt)
  SYMWALK_OPERATOR(<=, le)
  SYMWALK_OPERATOR(>, gt)
  SYMWALK_OPERATOR(>=, ge)
#undef SYMWALK_OPERATOR

 private:
  static SymNode apply(Kind kind, Operand a, Operand b) {
    return SymNode::apply(kind, {a.value.node_, b.value.node_}, b.where);
  }

  SymNode node_{0.0};
};

template <std::same_as<SymFloat> A>
std::ostream& operator<<(std::ostream& out, const A& a) {
  return out << a.node();
}

// A SymInt with a plain double, as in `size * 1.5`.
#define SYMWALK_OPERATOR(token)                                \
  template <std::floating_point F>                             \
  auto operator token(const detail::Located<SymInt>& a, F b) { \
    using Real = detail::Located<SymFloat>;                    \
    return Real(a.value, a.where) token Real(b, a.where);      \
  }                                                            \
  template <std::floating_point F>                             \
  auto operator token(F a, const detail::Located<SymInt>& b) { \
    using Real = detail::Located<SymFloat>;                    \
    return Real(a, b.where) token Real(b.value, b.where);      \
  }
SYMWALK_OPERATOR(+)
SYMWALK_OPERATOR(-)
SYMWALK_OPERATOR(*)
SYMWALK_OPERATOR(/)
SYMWALK_OPERATOR(==)
SYMWALK_OPERATOR(!=)
SYMWALK_OPERATOR(<)
SYMWALK_OPERATOR(<=)
SYMWALK_OPERATOR(>)
SYMWALK_OPERATOR(>=)
#undef SYMWALK_OPERATOR

/// The quotient of two integers, rounded once to a float.
template <class A, class B>
  requires SymIntOperands<A, B>
SymFloat truediv(const A& a, const B& b, Location where = Location::current()) {
  return SymFloat(SymNode::apply(Kind::int_truediv, {SymInt(a).node(), SymInt(b).node()}, where));
}

template <class A, class B>
concept SymFloatOperands = (std::same_as<A, SymFloat> || std::same_as<B, SymFloat>) &&
                           std::convertible_to<A, SymFloat> && std::convertible_to<B, SymFloat>;

#define SYMWALK_FUNCTION(name, kind)                                                              \
  template <class A, class B>                                                                     \
    requires SymFloatOperands<A, B>                                                               \
  SymFloat name(const A& a, const B& b, Location where = Location::current()) {                   \
    return SymFloat(SymNode::apply(Kind::kind, {SymFloat(a).node(), SymFloat(b).node()}, where)); \
  }
SYMWALK_FUNCTION(floordiv, floordiv)
SYMWALK_FUNCTION(mod, mod)
SYMWALK_FUNCTION(pow, pow)
SYMWALK_FUNCTION(min, minimum)
SYMWALK_FUNCTION(max, maximum)
#undef SYMWALK_FUNCTION

// `SymNode::apply` gives the rest of the op table.
#define SYMWALK_FUNCTION(Result, name)                            \
  template <std::same_as<SymFloat> A>                             \
  Result name(const A& a, Location where = Location::current()) { \
    return Result(SymNode::apply(Kind::name, {a.node()}, where)); \
  }
SYMWALK_FUNCTION(SymFloat, abs)
SYMWALK_FUNCTION(SymFloat, sqrt)
SYMWALK_FUNCTION(SymFloat, exp)
SYMWALK_FUNCTION(SymFloat, log)
SYMWALK_FUNCTION(SymFloat, log2)
SYMWALK_FUNCTION(SymInt, floor_to_int)
SYMWALK_FUNCTION(SymInt, ceil_to_int)
SYMWALK_FUNCTION(SymInt, trunc_to_int)
SYMWALK_FUNCTION(SymInt, round_to_int)
#undef SYMWALK_FUNCTION

}  // namespace symwalk
