#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "c_writer.hpp"

namespace symwalk::print {
namespace {

using machine::Op;
using machine::Word;

// C ranks the bitwise operators and shifts in ways that few remember and compilers warn about, so
// they are parenthesised inside any other operator, and so are their operands.
constexpr Precedence bitwise = Precedence::comparison;
// A cast needs no parentheses under a sign.
constexpr Precedence postfix = Precedence::power;

std::string_view comparison_token(Op op) {
  constexpr std::array<std::string_view, 6> tokens{" == ", " != ", " < ", " <= ", " > ", " >= "};
  return tokens[static_cast<std::size_t>(machine::comparison_kind(op)) -
                static_cast<std::size_t>(Kind::eq)];
}

/// Compilers fuse a product with a sum, and make products of `x / 2.0` and `x + x` first.
bool may_become_product(const machine::Code& code, const machine::Instruction& instruction) {
  const auto [a, b, third, fourth] = instruction.operands;
  if (instruction.op == Op::fdiv && code.is_constant(b)) {
    int exponent = 0;
    return std::abs(std::frexp(std::bit_cast<double>(code[b].immediate), &exponent)) == 0.5;
  }
  return instruction.op == Op::fmul || (instruction.op == Op::fadd && a == b);
}

}  // namespace

std::string_view CWriter::type_name(Type type) const {
  if (type == Type::integer) return code_.bits == 32 ? "int32_t" : "int64_t";
  return type == Type::real ? "double" : "bool";
}

Fragment CWriter::cast(std::string_view type, const Fragment& value) {
  return layout_.join(postfix, {"(", type, ")", {value, Precedence::prefix}});
}

Fragment CWriter::prefix(std::string_view token, const Fragment& value) {
  // `!a == b` draws a warning, so a negation is parenthesised like a comparison.
  return layout_.join(token == "!" ? Precedence::negation : Precedence::prefix,
                      {token, {value, postfix}});
}

Fragment CWriter::conditional(const Fragment& test, const Fragment& yes, const Fragment& no) {
  const Precedence inner = tighter(Precedence::conditional);
  return layout_.join(Precedence::conditional, {{test, inner}, " ? ", {yes, inner}, " : ", no});
}

Fragment CWriter::call(std::string_view prefix, std::string_view name,
                       const Instruction& instruction, const Fragment* last) {
  detail::SmallVector<Layout::Part, 12> parts{prefix, name, "("};
  for (std::size_t i = 0; i < instruction.arity; ++i) {
    if (i != 0) parts.emplace_back(", ");
    parts.emplace_back(operand(instruction, i));
  }
  if (last != nullptr) parts.append(std::array<Layout::Part, 2>{", &", *last});
  parts.emplace_back(")");
  return layout_.join(Precedence::atom, parts);
}

Fragment CWriter::call(CHelper helper, const Instruction& instruction) {
  return call(options_.prefix, library_.use(helper), instruction);
}

Fragment CWriter::call_math(std::string_view name, const Instruction& instruction) {
  library_.include(CLibrary::math);
  return call("", name, instruction);
}

CWriter::Text CWriter::spell_constant(Word value, Type type) {
  if (type == Type::boolean) return {layout_.atom(value != 0 ? "true" : "false")};
  if (type == Type::real) {
    const auto real = std::bit_cast<double>(value);
    if (std::isfinite(real)) {
      return {.fragment = layout_.number(Scalar(real).to_string()), .transparent = true};
    }
    library_.include(CLibrary::math);
    if (std::isnan(real)) return {cast("double", layout_.atom("NAN"))};
    return {layout_.number(real < 0 ? "-HUGE_VAL" : "HUGE_VAL")};
  }
  if (value == machine::Bounds::of_width(code_.bits).lo) {
    return {layout_.atom(code_.bits == 32 ? "INT32_MIN" : "INT64_MIN")};
  }
  std::array<char, 24> digits{};
  const char* const end = std::to_chars(digits.begin(), digits.end(), value).ptr;
  return {.fragment = layout_.number({digits.data(), end}),
          .plain_int = code_.bits == 64 && machine::Bounds::of_width(32).contains(value)};
}

Fragment CWriter::spell_input(const Instruction& instruction) {
  Input& input = inputs_[static_cast<std::size_t>(instruction.immediate)];
  input.used = true;
  const Fragment text = layout_.atom(input.text);
  const bool converts = input.mapped || (code_.bits == 32 && instruction.type == Type::integer);
  return converts ? cast(type_name(instruction.type), text) : text;
}

// An operator computes in the wider type of its operands, and a shift in that of the left one.
Fragment CWriter::left_operand(const Instruction& instruction) {
  const bool shifts = instruction.op == Op::shl || instruction.op == Op::sar;
  const auto plain = [&](Id id) { return texts_[id].plain_int; };
  const bool widens =
      shifts ? plain(instruction.operands[0]) : std::ranges::all_of(instruction.arguments(), plain);
  return widens ? cast("int64_t", operand(instruction, 0)) : operand(instruction, 0);
}

Fragment CWriter::rounded(const Fragment& value) {
  return layout_.join(Precedence::atom,
                      {options_.prefix, library_.use(CHelper::rounded), "(", value, ")"});
}

// GCC 12 turns `0.0 - x` and `-x + 0.0` into `-x` if x is never -0.0, as with `(double)i` and
// `fabs(u)`. Where x is 0.0, that is -0.0 for 0.0.
bool CWriter::may_lose_sign_of_zero(const Instruction& sum) const {
  return sum.type == Type::real && std::ranges::all_of(sum.arguments(), [&](Id id) {
           return texts_[id].transparent &&
                  (!code_.is_constant(id) || std::bit_cast<double>(code_[id].immediate) == 0);
         });
}

Fragment CWriter::spell_sum(const Instruction& instruction, bool subtracts) {
  Fragment right = operand(instruction, 1);
  const Instruction& term = code_[instruction.operands[1]];
  const Word least = machine::Bounds::of_width(term.type == Type::real ? 64 : code_.bits).lo;
  if (term.op == Op::constant && term.immediate < 0 && term.immediate != least) {
    // A double's sign is its top bit.
    const Word opposite = term.type == Type::real ? term.immediate ^ least : -term.immediate;
    right = spell_constant(opposite, term.type).fragment;
    subtracts = !subtracts;
  }
  Fragment left = left_operand(instruction);
  if (may_lose_sign_of_zero(instruction)) left = rounded(left);
  return layout_.infix(left, subtracts ? " - " : " + ", right, Precedence::sum);
}

Fragment CWriter::spell_operation(const Instruction& instruction) {
  const auto product = [&](std::string_view token) {
    // `a / b*c` would mislead.
    const bool after_division =
        token == "*" && machine::is_division(code_[instruction.operands[0]].op);
    return layout_.join(
        Precedence::product,
        {{left_operand(instruction), after_division ? Precedence::prefix : Precedence::product},
         token,
         {operand(instruction, 1), Precedence::prefix}});
  };
  const auto bits = [&](std::string_view token) {
    return layout_.join(bitwise, {{left_operand(instruction), Precedence::prefix},
                                  token,
                                  {operand(instruction, 1), Precedence::prefix}});
  };
  const bool narrow = code_.bits == 32;
  // clang-format off
  switch (instruction.op) {
    case Op::add: case Op::checked_add: case Op::fadd: return spell_sum(instruction, false);
    case Op::sub: case Op::checked_sub: case Op::fsub: return spell_sum(instruction, true);
    case Op::mul: case Op::checked_mul: case Op::fmul: return product("*");
    case Op::udiv: case Op::quot: case Op::fdiv:       return product(" / ");
    case Op::umod: case Op::rem:                       return product(" % ");
    case Op::neg: case Op::fneg:                       return prefix("-", left_operand(instruction));
    case Op::bit_not:        return prefix("~", left_operand(instruction));
    case Op::logical_not:    return prefix("!", operand(instruction, 0));
    case Op::bit_and:        return bits(" & ");
    case Op::bit_or:         return bits(" | ");
    case Op::bit_xor:        return bits(" ^ ");
    case Op::shl:            return bits(" << ");
    case Op::sar:            return bits(" >> ");
    case Op::abs:            return call(CHelper::abs, instruction);
    case Op::min:            return call(CHelper::min, instruction);
    case Op::max:            return call(CHelper::max, instruction);
    case Op::floordiv:       return call(CHelper::floordiv, instruction);
    case Op::floormod:       return call(CHelper::mod, instruction);
    case Op::ceildiv:        return call(CHelper::ceildiv, instruction);
    case Op::saturating_mul: return call(CHelper::saturating_mul, instruction);
    case Op::ceil_log2:      return call(CHelper::ceil_log2, instruction);
    case Op::reciprocal:     return call(narrow ? CHelper::reciprocal32 : CHelper::reciprocal, instruction);
    case Op::mulshift:       return call(narrow ? CHelper::mulshift32 : CHelper::mulshift, instruction);
    case Op::library:        return spell_library_call(instruction);
    case Op::select:
      return conditional(operand(instruction, 0), operand(instruction, 1), operand(instruction, 2));
    default:                 return spell_float_operation(instruction);
  }
  // clang-format on
}

Fragment CWriter::spell_float_operation(const Instruction& instruction) {
  const auto as_double = [&](std::size_t index) {
    return cast("double", operand(instruction, index));
  };
  // clang-format off
  switch (instruction.op) {
    case Op::fmin:     return call(CHelper::fmin, instruction);
    case Op::fmax:     return call(CHelper::fmax, instruction);
    case Op::fabs:     return call_math("fabs", instruction);
    case Op::fsqrt:    return call_math("sqrt", instruction);
    case Op::fround:   return call_math("rint", instruction);
    case Op::ffloor:   return call_math("floor", instruction);
    case Op::fceil:    return call_math("ceil", instruction);
    case Op::ftrunc:   return call_math("trunc", instruction);
    case Op::to_float: return as_double(0);
    case Op::to_int:   return cast(type_name(Type::integer), operand(instruction, 0));
    case Op::ratio: {
      const Fragment dividend = as_double(0);
      return layout_.infix(dividend, " / ", as_double(1), Precedence::product);
    }
    default:
      return layout_.join(Precedence::comparison, {{operand(instruction, 0), Precedence::sum},
                                                   comparison_token(instruction.op),
                                                   {operand(instruction, 1), Precedence::sum}});
  }
  // clang-format on
}

Fragment CWriter::spell_library_call(const Instruction& instruction) {
  const auto called = std::bit_cast<machine::LibraryCall>(instruction.immediate);
  const bool real = called.operand_type == Type::real;
  // clang-format off
  switch (called.kind) {
    case Kind::pow_by_natural:   return call(CHelper::pow, instruction);
    case Kind::lshift:           return call(CHelper::shift, instruction);
    case Kind::modular_indexing: return call(CHelper::modular_indexing, instruction);
    case Kind::int_truediv:      return call(CHelper::ratio, instruction);
    case Kind::pow:              return call(CHelper::fpow, instruction);
    case Kind::floordiv:         return call(CHelper::ffloordiv, instruction);
    case Kind::mod:              return call(CHelper::fmod, instruction);
    case Kind::round_decimal:    return call(real ? CHelper::round_float : CHelper::round_int, instruction);
    default:                     return call_math(info(called.kind).name, instruction);
  }
  // clang-format on
}

CWriter::Text CWriter::spell(const Instruction& instruction) {
  if (instruction.op == Op::constant)
    return spell_constant(instruction.immediate, instruction.type);
  if (instruction.op == Op::input) return {spell_input(instruction)};
  Text text{spell_operation(instruction)};
  const bool all_transparent =
      std::ranges::all_of(instruction.arguments(), [&](Id id) { return texts_[id].transparent; });
  if (has_float_sum_ && may_become_product(code_, instruction)) {
    text.fragment = rounded(text.fragment);
  } else if (instruction.op == Op::fadd || instruction.op == Op::fsub) {
    text.transparent = all_transparent && !may_lose_sign_of_zero(instruction);
  } else {
    text.transparent = all_transparent || instruction.op == Op::to_float ||
                       instruction.op == Op::ratio || instruction.op == Op::fabs ||
                       instruction.op == Op::select;
  }
  for (const Id id : instruction.arguments())
    text.height = std::max(text.height, texts_[id].height);
  ++text.height;
  text.plain_int = instruction.op == Op::select && texts_[instruction.operands[1]].plain_int &&
                   texts_[instruction.operands[2]].plain_int;
  return text;
}

}  // namespace symwalk::print
