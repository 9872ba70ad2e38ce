#include "semantics.hpp"

#include <array>
#include <exception>

#include "symwalk/primitives.hpp"

namespace symwalk::machine {

Scalar scalar_of(Word word, Type type) {
  if (type == Type::integer) return word;
  return type == Type::real ? Scalar(real_of(word)) : Scalar(word != 0);
}

std::optional<Word> word_of(const Scalar& value) {
  if (value.type() == Type::real) return word_of(value.real());
  if (value.type() == Type::boolean) return word_of(value.boolean());
  if (!value.integer().fits_int64()) return std::nullopt;
  return value.integer().saturated();
}

Word fold(Op op, int bits, Word a, Word b, Word c) {
  Word result = 0;
  switch (op) {
#define SYMWALK_ROW(name, arity)                                                          \
  case Op::name:                                                                          \
    (bits == 32 ? step<Op::name, 32>(a, b, c, result) : step<Op::name>(a, b, c, result)); \
    break;
    SYMWALK_MACHINE_OPS(SYMWALK_ROW)
#undef SYMWALK_ROW
    default:
      break;
  }
  return result;
}

bool call_library(Word call, Word* words) noexcept {
  const auto [kind, type, operand_type, arity, padding] = std::bit_cast<LibraryCall>(call);
  std::array<Scalar, 3> operands;
  for (std::size_t i = 0; i < arity; ++i) {
    const bool digits = kind == Kind::round_decimal && i == 1;
    operands[i] = scalar_of(words[i], digits ? Type::integer : operand_type);
  }
  try {
    const auto value = compute({kind, type, operand_type, Expr()}, {operands.data(), arity});
    const auto word = value ? word_of(*value) : std::nullopt;
    words[0] = word.value_or(0);
    return word.has_value();
  } catch (const std::exception&) {
    // Generated code cannot be unwound. The reference evaluator runs next, and throws it again.
    return false;
  }
}

}  // namespace symwalk::machine
