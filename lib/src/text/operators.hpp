#pragma once

#include <array>
#include <string_view>

#include "symwalk/layout.hpp"
#include "symwalk/ops.hpp"

namespace symwalk {

struct Operator {
  std::string_view token;
  Kind kind;
  Precedence precedence;
};

/// The binary operators of expression text. `a - b` is a sum with a negated operand.
inline constexpr std::array<Operator, 20> infix_operators{{
    {"*", Kind::mul, Precedence::product},
    {"+", Kind::add, Precedence::sum},
    {"-", Kind::add, Precedence::sum},
    {"//", Kind::floordiv, Precedence::product},
    {"%", Kind::mod, Precedence::product},
    {"/", Kind::truediv, Precedence::product},
    {"<", Kind::lt, Precedence::comparison},
    {"<=", Kind::le, Precedence::comparison},
    {">", Kind::gt, Precedence::comparison},
    {">=", Kind::ge, Precedence::comparison},
    {"==", Kind::eq, Precedence::comparison},
    {"!=", Kind::ne, Precedence::comparison},
    {"and", Kind::and_, Precedence::conjunction},
    {"or", Kind::or_, Precedence::disjunction},
    {"**", Kind::pow_by_natural, Precedence::power},
    {"<<", Kind::lshift, Precedence::shift},
    {">>", Kind::rshift, Precedence::shift},
    {"&", Kind::bitwise_and, Precedence::bit_and},
    {"|", Kind::bitwise_or, Precedence::bit_or},
    {"^", Kind::bitwise_xor, Precedence::bit_xor},
}};

inline constexpr std::array<Operator, 4> prefix_operators{{
    {"-", Kind::neg, Precedence::prefix},
    {"+", Kind::identity, Precedence::prefix},
    {"~", Kind::bitwise_not, Precedence::prefix},
    {"not", Kind::not_, Precedence::negation},
}};

}  // namespace symwalk
