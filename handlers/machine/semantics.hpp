#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>

#include "code.hpp"
#include "symwalk/machine_float.hpp"

/// The meaning of each machine op on words: what constant folding, the VM and the batch
/// evaluator's scalar lanes run, and what the JIT, the SIMD kernels and the C text must match.
namespace symwalk::machine {

using Unsigned = std::uint64_t;

constexpr double real_of(Word word) { return std::bit_cast<double>(word); }
constexpr Word word_of(double value) { return std::bit_cast<Word>(value); }
constexpr Word word_of(bool value) { return value ? 1 : 0; }
constexpr Word word_of(Unsigned value) { return static_cast<Word>(value); }

Scalar scalar_of(Word word, Type type);
/// Empty for an integer that does not fit.
std::optional<Word> word_of(const Scalar& value);

/// For a divisor d >= 1 and n >= 0, `mulshift(n, reciprocal(d), ceil_log2(d))` is n // d.
///
/// With l = ceil_log2(d) and k = bits - 1 + l, the reciprocal m = ceil(2**k / d) is below 2**bits,
/// and m*d exceeds 2**k by less than 2**l. So n*m / 2**k exceeds n/d by less than 1/d, which is too
/// little to reach the next integer.
constexpr Word ceil_log2(Word divisor) {
  return divisor <= 1 ? 0 : static_cast<Word>(std::bit_width(static_cast<Unsigned>(divisor - 1)));
}
template <int Bits>
constexpr Word reciprocal(Word divisor) {
  if (divisor < 1) return 0;
  const Wide multiplier = ((Wide{1} << (Bits - 1 + ceil_log2(divisor))) - 1) / divisor + 1;
  return Bits == 32 ? static_cast<std::int32_t>(multiplier) : static_cast<Word>(multiplier);
}
template <int Bits>
constexpr Word mulshift(Word n, Word multiplier, Word shift) {
  if constexpr (Bits == 32) {
    const Unsigned product =
        Unsigned{static_cast<std::uint32_t>(n)} * static_cast<std::uint32_t>(multiplier);
    return word_of(product >> (31 + (shift & 31)));
  } else {
    __extension__ using Product = unsigned __int128;
    const Unsigned twice = static_cast<Unsigned>(n) * 2;
    const Product product = Product{twice} * static_cast<Unsigned>(multiplier);
    return word_of(static_cast<Unsigned>(product >> 64U) >> (shift & 63));
  }
}

namespace meaning {

template <Op Which>
constexpr Word of_division(Word a, Word b) {
  if constexpr (Which == Op::udiv || Which == Op::umod) {
    if (b == 0) return 0;
    const auto x = static_cast<Unsigned>(a);
    const auto y = static_cast<Unsigned>(b);
    return word_of(Which == Op::udiv ? x / y : x % y);
  } else {
    constexpr bool remainder = Which == Op::rem || Which == Op::floormod;
    if (b == 0 || b == -1) return remainder ? 0 : word_of(-static_cast<Unsigned>(a));
    if constexpr (remainder) return Which == Op::rem ? a % b : mod(a, b);
    if constexpr (Which == Op::quot) return a / b;
    return Which == Op::floordiv ? floordiv(a, b) : ceildiv(a, b);
  }
}

template <class T>
constexpr Word of_comparison(Kind kind, T a, T b) {
  if (kind == Kind::eq || kind == Kind::ne) return word_of(kind == Kind::eq ? a == b : a != b);
  if (kind == Kind::lt || kind == Kind::le) return word_of(kind == Kind::lt ? a < b : a <= b);
  return word_of(kind == Kind::gt ? a > b : a >= b);
}

template <Op Which, int Bits>
constexpr Word of_integers(Word a, Word b, Word c) {
  const auto x = static_cast<Unsigned>(a);
  const auto y = static_cast<Unsigned>(b);
  constexpr Bounds word = Bounds::of_width(Bits);
  // clang-format off
  switch (Which) {
    case Op::add:            return word_of(x + y);
    case Op::sub:            return word_of(x - y);
    case Op::mul:            return word_of(x * y);
    case Op::saturating_mul: return word.contains(Wide{a} * b) ? word_of(x * y) : word.lo;
    case Op::mul_add:        return word_of(static_cast<Unsigned>(c) + x * y);
    case Op::mul_sub:        return word_of(static_cast<Unsigned>(c) - x * y);
    case Op::neg:            return word_of(-x);
    case Op::abs:            return word_of(a < 0 ? -x : x);
    case Op::min:            return b < a ? b : a;
    case Op::max:            return b > a ? b : a;
    case Op::bit_and:        return a & b;
    case Op::bit_or:         return a | b;
    case Op::bit_xor:        return a ^ b;
    case Op::bit_not:        return ~a;
    case Op::shl:            return word_of(x << (b & 63));
    case Op::sar:            return a >> (b & 63);
    case Op::mulshift:       return mulshift<Bits>(a, b, c);
    case Op::reciprocal:     return reciprocal<Bits>(a);
    case Op::ceil_log2:      return ceil_log2(a);
    case Op::logical_not:    return a ^ 1;
    case Op::select:         return a != 0 ? b : c;
    default:                 return of_comparison(comparison_kind(Which), a, b);
  }
  // clang-format on
}

template <Op Which>
Word of_floats(Word a, Word b) {
  const double x = real_of(a);
  const double y = real_of(b);
  // clang-format off
  switch (Which) {
    case Op::fadd:     return word_of(x + y);
    case Op::fsub:     return word_of(x - y);
    case Op::fmul:     return word_of(x * y);
    case Op::fdiv:     return word_of(x / y);
    case Op::fmin:     return word_of(float_min(x, y));
    case Op::fmax:     return word_of(float_max(x, y));
    case Op::fneg:     return word_of(-x);
    case Op::fabs:     return word_of(std::fabs(x));
    case Op::fsqrt:    return word_of(std::sqrt(x));
    case Op::fround:   return word_of(round_half_even(x));
    case Op::ffloor:   return word_of(std::floor(x));
    case Op::fceil:    return word_of(std::ceil(x));
    case Op::ftrunc:   return word_of(std::trunc(x));
    case Op::to_float: return word_of(static_cast<double>(a));
    case Op::to_int:   return x >= -0x1p63 && x < 0x1p63 ? static_cast<Word>(x) : 0;
    case Op::ratio:    return word_of(static_cast<double>(a) / static_cast<double>(b));
    default:           return of_comparison(comparison_kind(Which), x, y);
  }
  // clang-format on
}

}  // namespace meaning

/// False if a checked op overflows. No op traps, whatever its operands: a lane in an untaken branch
/// may hold anything. The builder sees to it that those which count are in the op's domain.
template <Op Which, int Bits = 64>
[[gnu::always_inline]] inline bool step(Word a, Word b, [[maybe_unused]] Word c, Word& result) {
  if constexpr (Which == Op::checked_add) {
    return !__builtin_add_overflow(a, b, &result);
  } else if constexpr (Which == Op::checked_sub) {
    return !__builtin_sub_overflow(a, b, &result);
  } else if constexpr (Which == Op::checked_mul) {
    return !__builtin_mul_overflow(a, b, &result);
  } else if constexpr (is_division(Which)) {
    result = meaning::of_division<Which>(a, b);
  } else if constexpr (Which < Op::fadd) {
    result = meaning::of_integers<Which, Bits>(a, b, c);
  } else {
    result = meaning::of_floats<Which>(a, b);
  }
  return true;
}

/// `step` for an op that is known only at run time and is not checked.
Word fold(Op op, int bits, Word a, Word b, Word c);

/// Runs a LibraryCall on `words`, and leaves the result in the first. False if the op is undefined
/// there, or its value does not fit.
bool call_library(Word call, Word* words) noexcept;

}  // namespace symwalk::machine
