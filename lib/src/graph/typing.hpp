#pragma once

#include <cstddef>
#include <string_view>

#include "symwalk/limits.hpp"
#include "symwalk/ops.hpp"

namespace symwalk {

/// What an op's typing rule makes of some operand types.
struct Signature {
  Kind kind;  ///< The op that those types call for.
  Type result = Type::integer;
  bool converts = false;  ///< Each integer operand becomes a float first.
  bool is_no_op = false;  ///< The result is the operand itself.
  std::size_t culprit = 0;
  std::string_view expected{};  ///< What operand `culprit` should have been; empty if all is well.

  [[nodiscard]] constexpr bool valid() const { return expected.empty(); }
};

/// In `i + j + 0.5`, as in Python, `i + j` is exact and is then converted.
constexpr bool combines_leading_integers(Kind kind) {
  return kind == Kind::add || kind == Kind::mul;
}

constexpr bool accepts_count(Kind kind, std::size_t count) {
  switch (info(kind).arity) {
    case Arity::folded:
      return count >= 2;
    case Arity::pairs:
      return count % 2 == 0 && (kind == Kind::piecewise ? count > 0 : count / 2 <= limits::rank);
    default:
      return kind < Kind::constant && count == static_cast<std::size_t>(info(kind).arity);
  }
}

constexpr bool is_condition(Kind kind, std::size_t index) {
  return kind == Kind::where ? index == 0 : kind == Kind::piecewise && index % 2 == 1;
}

constexpr Kind on_booleans(Kind kind) {
  switch (kind) {
    case Kind::bitwise_and:
      return Kind::and_;
    case Kind::bitwise_or:
      return Kind::or_;
    case Kind::bitwise_xor:
      return Kind::ne;
    case Kind::bitwise_not:
      return Kind::not_;
    default:
      return kind;
  }
}

/// The operands that are not conditions, by type: the index of the first one of each.
struct TypeCensus {
  static constexpr std::size_t none = SIZE_MAX;
  std::size_t integer = none;
  std::size_t real = none;
  std::size_t boolean = none;
};

constexpr Signature signature_of(Kind kind, const TypeCensus& first) {
  const bool integers = first.integer != TypeCensus::none;
  const bool reals = first.real != TypeCensus::none;
  const bool booleans = first.boolean != TypeCensus::none;
  const auto wrong = [&](std::size_t index, std::string_view expected) {
    return Signature{.kind = kind, .culprit = index, .expected = expected};
  };
  if (booleans && !integers && !reals) {
    kind = on_booleans(kind);
    const Typing typing = info(kind).typing;
    if (typing == Typing::logical || typing == Typing::equality || typing == Typing::choice ||
        typing == Typing::unchanged) {
      return {kind, Type::boolean};
    }
  }
  const Typing typing = info(kind).typing;
  if (typing == Typing::logical) return wrong(std::min(first.integer, first.real), "a boolean");
  if (typing == Typing::integral && (booleans || reals)) {
    return wrong(std::min(first.boolean, first.real), "an integer");
  }
  if (booleans) return wrong(first.boolean, "a number");
  switch (typing) {
    case Typing::real:
      return {kind, Type::real, integers};
    case Typing::measure:
      return {kind, Type::real, false, kind == Kind::to_float && reals};
    case Typing::quotient:
      return {reals ? Kind::truediv : Kind::int_truediv, Type::real, reals && integers};
    case Typing::rounding:
      return {kind, Type::integer, false, integers};
    case Typing::equality:
    case Typing::ordering:
      return {kind, Type::boolean, reals && integers};
    default:
      return {kind, reals ? Type::real : Type::integer, reals && integers};
  }
}

/// `count` must suit the op.
Signature signature_of(Kind kind, std::size_t count, const auto& type_at) {
  TypeCensus first;
  for (std::size_t i = count; i-- > 0;) {
    const Type type = type_at(i);
    if (is_condition(kind, i)) {
      if (type != Type::boolean) return {.kind = kind, .culprit = i, .expected = "a boolean"};
    } else if (type == Type::integer) {
      first.integer = i;
    } else {
      (type == Type::real ? first.real : first.boolean) = i;
    }
  }
  if (kind == Kind::round_decimal && type_at(1) != Type::integer) {
    return {.kind = kind, .culprit = 1, .expected = "an integer"};
  }
  return signature_of(kind, first);
}

/// Throws `Errc::arity` unless the op takes that many operands.
void require_count(Kind kind, std::size_t count);
[[noreturn]] void fail_too_deep();

}  // namespace symwalk
