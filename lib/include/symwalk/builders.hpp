#pragma once

#include <array>
#include <concepts>
#include <span>
#include <type_traits>
#include <vector>

#include "symwalk/env.hpp"
#include "symwalk/program.hpp"

/// One builder for each op, under the op's name: `modular_indexing(i, 4, 8)`. With an Expr among
/// its operands it gives an Expr, and with a GiNaC object (include ginac.hpp) an `ex`. The other
/// operands may be plain numbers and booleans. A vector or span gives all operands at once.
namespace symwalk {

template <class T>
concept Number = std::is_arithmetic_v<T> || std::same_as<T, Integer> || std::same_as<T, Scalar>;

template <class... Args>
concept ExprOperands =
    (std::same_as<Args, Expr> || ...) && ((std::same_as<Args, Expr> || Number<Args>) && ...);

template <class... Args>
concept GinacOperands = (GinacObject<Args> || ...) && ((GinacObject<Args> || Number<Args>) && ...);

template <class... Args>
concept OperandList =
    sizeof...(Args) == 1 && ((std::same_as<typename Args::value_type, Expr> ||
                              std::same_as<typename Args::value_type, GiNaC::ex>) &&
                             ...);

template <class... Args>
concept Operands = ExprOperands<Args...> || GinacOperands<Args...> || OperandList<Args...>;

/// A folded op with one operand is that operand.
SYMWALK_API Expr build(Kind kind, std::span<const Expr> operands);
SYMWALK_API GiNaC::ex build(Kind kind, std::span<const GiNaC::ex> operands);

namespace detail {

template <class Ex>
struct ExMaker;  // In ginac.hpp.

inline Expr as_expr(Program& /*program*/, Expr expr) { return expr; }
inline Expr as_expr(Program& program, const Scalar& value) { return program.constant(value); }

[[noreturn]] SYMWALK_API void fail_invalid_expr();

template <class First, class... Rest>
Program& program_of(const First& first, const Rest&... rest) {
  if constexpr (std::same_as<First, Expr>) {
    if (!first.valid()) fail_invalid_expr();
    return first.program();
  } else {
    return program_of(rest...);
  }
}

/// The operands as one sequence of Expr or of `ex`.
template <class... Args>
decltype(auto) gathered(const Args&... args) {
  if constexpr (OperandList<Args...>) {
    return (args, ...);
  } else if constexpr (ExprOperands<Args...>) {
    Program& program = program_of(args...);
    return std::array<Expr, sizeof...(Args)>{as_expr(program, args)...};
  } else {
    // Spelled so that it depends on Args, since `ex` is incomplete here.
    using Ex = std::enable_if_t<sizeof...(Args) != 0, GiNaC::ex>;
    return std::array<Ex, sizeof...(Args)>{ExMaker<Ex>::make(args)...};
  }
}

}  // namespace detail

#define SYMWALK_ROW(name, ...)                           \
  template <class... Args>                               \
    requires Operands<Args...>                           \
  auto name(const Args&... args) {                       \
    return build(Kind::name, detail::gathered(args...)); \
  }
SYMWALK_OPS(SYMWALK_ROW)
#undef SYMWALK_ROW

/// `a - b`, with the sign applied after any conversion to float.
SYMWALK_API Expr subtract(Expr a, Expr b);
/// `a ** b` of the text: `pow` if either is a float or b a negative constant, else
/// `pow_by_natural`.
SYMWALK_API Expr power(Expr a, Expr b);

#define SYMWALK_OPERATOR(token, builder)        \
  template <class A, class B>                   \
    requires ExprOperands<A, B>                 \
  Expr operator token(const A& a, const B& b) { \
    return builder(a, b);                       \
  }
SYMWALK_OPERATOR(+, add)
SYMWALK_OPERATOR(*, mul)
SYMWALK_OPERATOR(==, eq)
SYMWALK_OPERATOR(!=, ne)
SYMWALK_OPERATOR(<, lt)
SYMWALK_OPERATOR(<=, le)
SYMWALK_OPERATOR(>, gt)
SYMWALK_OPERATOR(>=, ge)
#undef SYMWALK_OPERATOR

template <class A, class B>
  requires ExprOperands<A, B>
Expr operator-(const A& a, const B& b) {
  const auto both = detail::gathered(a, b);
  return subtract(both[0], both[1]);
}
inline Expr operator-(Expr a) { return neg(a); }

/// `expr` with the bound symbols replaced, built in `target`. It visits shared nodes once.
SYMWALK_API Expr substitute(Program& target, Expr expr, const Env<Expr>& replacements);
inline Expr substitute(Expr expr, const Env<Expr>& replacements) {
  return substitute(expr.program(), expr, replacements);
}

}  // namespace symwalk
