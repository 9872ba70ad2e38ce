#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "symwalk/scalar.hpp"

/// The op table. A row is: the name that handlers and builders use; the operand count; the typing
/// rule; the spellings in text, the printed one first. Derived ops have their expansion in
/// expansions.hpp.
// clang-format off
#define SYMWALK_OPS(ROW)                                                               \
  ROW(add,              folded, arithmetic, "Add")                                     \
  ROW(mul,              folded, arithmetic, "Mul")                                     \
  ROW(neg,              one,    arithmetic, "Neg")                                     \
  ROW(abs,              one,    arithmetic, "Abs abs")                                 \
  ROW(minimum,          folded, arithmetic, "Min min")                                 \
  ROW(maximum,          folded, arithmetic, "Max max")                                 \
  ROW(identity,         one,    unchanged,  "Identity")                                \
  ROW(floordiv,         two,    arithmetic, "FloorDiv")                                \
  ROW(mod,              two,    arithmetic, "Mod PythonMod")                           \
  ROW(clean_div,        two,    integral,   "CleanDiv")                                \
  ROW(ceildiv,          two,    integral,   "CeilDiv")                                 \
  ROW(modular_indexing, three,  integral,   "ModularIndexing")                         \
  ROW(trunc_div,        two,    integral,   "TruncDiv")                                \
  ROW(trunc_mod,        two,    integral,   "TruncMod")                                \
  ROW(pow_by_natural,   two,    integral,   "PowByNatural")                            \
  ROW(lshift,           two,    integral,   "LShift")                                  \
  ROW(rshift,           two,    integral,   "RShift")                                  \
  ROW(bitwise_and,      two,    integral,   "BitwiseFn_bitwise_and")                   \
  ROW(bitwise_or,       two,    integral,   "BitwiseFn_bitwise_or")                    \
  ROW(bitwise_xor,      two,    integral,   "BitwiseFn_bitwise_xor")                   \
  ROW(bitwise_not,      one,    integral,   "Invert")                                  \
  ROW(eq,               two,    equality,   "Eq")                                      \
  ROW(ne,               two,    equality,   "Ne")                                      \
  ROW(lt,               two,    ordering,   "Lt")                                      \
  ROW(le,               two,    ordering,   "Le")                                      \
  ROW(gt,               two,    ordering,   "Gt")                                      \
  ROW(ge,               two,    ordering,   "Ge")                                      \
  ROW(not_,             one,    logical,    "Not")                                     \
  ROW(and_,             folded, logical,    "And")                                     \
  ROW(or_,              folded, logical,    "Or")                                      \
  ROW(where,            three,  choice,     "Where")                                   \
  ROW(piecewise,        pairs,  choice,     "Piecewise")                               \
  ROW(int_truediv,      two,    quotient,   "IntTrueDiv")                              \
  ROW(truediv,          two,    quotient,   "FloatTrueDiv TrueDiv")                    \
  ROW(to_float,         one,    measure,    "ToFloat")                                 \
  ROW(pow,              two,    real,       "FloatPow")                                \
  ROW(trunc,            one,    real,       "TruncToFloat")                            \
  ROW(round_decimal,    two,    measure,    "RoundDecimal")                            \
  ROW(floor_to_int,     one,    rounding,   "FloorToInt floor")                        \
  ROW(ceil_to_int,      one,    rounding,   "CeilToInt ceiling")                       \
  ROW(trunc_to_int,     one,    rounding,   "TruncToInt")                              \
  ROW(round_to_int,     one,    rounding,   "RoundToInt Round")                        \
  ROW(sqrt,             one,    real,       "sqrt OpaqueUnaryFn_sqrt")                 \
  ROW(exp,              one,    real,       "exp OpaqueUnaryFn_exp")                   \
  ROW(log,              one,    measure,    "log OpaqueUnaryFn_log")                   \
  ROW(log2,             one,    measure,    "log2 OpaqueUnaryFn_log2")                 \
  ROW(sin,              one,    real,       "sin OpaqueUnaryFn_sin")                   \
  ROW(cos,              one,    real,       "cos OpaqueUnaryFn_cos")                   \
  ROW(tan,              one,    real,       "tan OpaqueUnaryFn_tan")                   \
  ROW(sinh,             one,    real,       "sinh OpaqueUnaryFn_sinh")                 \
  ROW(cosh,             one,    real,       "cosh OpaqueUnaryFn_cosh")                 \
  ROW(tanh,             one,    real,       "tanh OpaqueUnaryFn_tanh")                 \
  ROW(asin,             one,    real,       "asin OpaqueUnaryFn_asin")                 \
  ROW(acos,             one,    real,       "acos OpaqueUnaryFn_acos")                 \
  ROW(atan,             one,    real,       "atan OpaqueUnaryFn_atan")                 \
  ROW(is_non_overlapping_and_dense_indicator,                                          \
                        pairs,  integral,   "IsNonOverlappingAndDenseIndicator")
// clang-format on

namespace symwalk {

/// What a node is: an operation of the table, a leaf, or a user's operation.
enum class Kind : std::uint8_t {
#define SYMWALK_ROW(name, ...) name,
  SYMWALK_OPS(SYMWALK_ROW)
#undef SYMWALK_ROW
      constant,
  symbol,
  user,
};

inline constexpr std::size_t op_count = static_cast<std::size_t>(Kind::constant);

enum class Arity : std::uint8_t {
  none,
  one,
  two,
  three,
  folded,  ///< Two or more, combined from left to right.
  pairs,   ///< An even number.
};

/// How operand types give the result's. Where an integer meets a float, building the node wraps
/// it in `to_float`, so a handler sees only the operand types listed here.
enum class Typing : std::uint8_t {
  arithmetic,  ///< All integers or all floats, giving the same.
  integral,    ///< Integers, giving an integer.
  real,        ///< Floats, giving a float.
  measure,     ///< An integer or a float (then any integers), giving a float.
  quotient,    ///< Two integers (`int_truediv`) or two floats (`truediv`), giving a float.
  rounding,    ///< A float, giving an integer.
  equality,    ///< Two of one type, giving a boolean.
  ordering,    ///< Two integers or two floats, giving a boolean.
  logical,     ///< Booleans, giving a boolean.
  choice,      ///< Boolean conditions, and values of the result's type.
  unchanged,   ///< Anything, giving the same.
};

struct OpInfo {
  Kind kind;
  std::string_view name;
  Arity arity;
  Typing typing;
  std::string_view spellings;  ///< Separated by spaces.

  [[nodiscard]] constexpr std::string_view spelling() const {
    return spellings.substr(0, spellings.find(' '));
  }
};

inline constexpr std::array<OpInfo, op_count + 3> op_table{{
#define SYMWALK_ROW(name, arity, typing, spellings) \
  {Kind::name, #name, Arity::arity, Typing::typing, spellings},
    SYMWALK_OPS(SYMWALK_ROW)
#undef SYMWALK_ROW
        {Kind::constant, "constant", Arity::none, Typing::unchanged, ""},
    {Kind::symbol, "symbol", Arity::none, Typing::unchanged, ""},
    {Kind::user, "user", Arity::none, Typing::unchanged, ""},
}};

constexpr const OpInfo& info(Kind kind) { return op_table[static_cast<std::size_t>(kind)]; }

/// Whether the op evaluates only the operands that it needs.
constexpr bool is_lazy(Kind kind) { return kind >= Kind::and_ && kind <= Kind::piecewise; }
constexpr bool is_comparison(Kind kind) { return kind >= Kind::eq && kind <= Kind::ge; }

/// The comparison that holds exactly when `kind` does not, NaN aside.
constexpr Kind negated_comparison(Kind kind) {
  constexpr std::array table{Kind::ne, Kind::eq, Kind::ge, Kind::gt, Kind::le, Kind::lt};
  return table[static_cast<std::size_t>(kind) - static_cast<std::size_t>(Kind::eq)];
}
/// The comparison that says the same with its operands swapped.
constexpr Kind mirrored_comparison(Kind kind) {
  constexpr std::array table{Kind::eq, Kind::ne, Kind::gt, Kind::ge, Kind::lt, Kind::le};
  return table[static_cast<std::size_t>(kind) - static_cast<std::size_t>(Kind::eq)];
}

/// The op of that name (`modular_indexing`), or null.
SYMWALK_API const OpInfo* find_op(std::string_view name);
/// The op with that spelling in text (`ModularIndexing`), or null.
SYMWALK_API const OpInfo* find_spelling(std::string_view spelling);

}  // namespace symwalk
