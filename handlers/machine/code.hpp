#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>

#include "symwalk/program.hpp"

/// Machine code: what an expression is lowered to, once, for every back end.
///
/// It is a list of instructions on words, each of which names earlier ones as its operands. All
/// reasoning is over by then: the op says which form of division is enough, and a check is there
/// only if it could not be proved away.
///
/// A choice is written `open, (condition.. when arm.. yield)*, last arm.. yield, close`. The `open`
/// stands for its value. What an arm computes is visible only in that arm; what a condition
/// computes, until the `close`.
namespace symwalk::machine {

/// A value of any type: an integer, 0 or 1, or the bits of a double.
using Word = std::int64_t;
/// An instruction's place in its Code, and so the name of its value.
using Id = std::uint32_t;
__extension__ using Wide = __int128;

inline constexpr Id no_value = detail::absent;

/// The ops that compute a value from operands, with their number. semantics.hpp has their meaning.
// clang-format off
#define SYMWALK_MACHINE_OPS(ROW)                                                                  \
  ROW(add, 2) ROW(sub, 2) ROW(mul, 2) ROW(checked_add, 2) ROW(checked_sub, 2) ROW(checked_mul, 2) \
  ROW(saturating_mul, 2) ROW(neg, 1) ROW(abs, 1) ROW(min, 2) ROW(max, 2)                          \
  ROW(bit_and, 2) ROW(bit_or, 2) ROW(bit_xor, 2) ROW(bit_not, 1) ROW(shl, 2) ROW(sar, 2)          \
  ROW(udiv, 2) ROW(umod, 2) ROW(quot, 2) ROW(rem, 2)                                              \
  ROW(floordiv, 2) ROW(floormod, 2) ROW(ceildiv, 2)                                               \
  ROW(mulshift, 3) ROW(reciprocal, 1) ROW(ceil_log2, 1) ROW(mul_add, 3) ROW(mul_sub, 3)           \
  ROW(eq, 2) ROW(ne, 2) ROW(lt, 2) ROW(le, 2) ROW(gt, 2) ROW(ge, 2)                               \
  ROW(logical_not, 1) ROW(select, 3)                                                              \
  ROW(fadd, 2) ROW(fsub, 2) ROW(fmul, 2) ROW(fdiv, 2) ROW(fmin, 2) ROW(fmax, 2)                   \
  ROW(fneg, 1) ROW(fabs, 1) ROW(fsqrt, 1)                                                         \
  ROW(fround, 1) ROW(ffloor, 1) ROW(fceil, 1) ROW(ftrunc, 1)                                      \
  ROW(feq, 2) ROW(fne, 2) ROW(flt, 2) ROW(fle, 2) ROW(fgt, 2) ROW(fge, 2)                         \
  ROW(to_float, 1) ROW(to_int, 1) ROW(ratio, 2)
// clang-format on

enum class Op : std::uint8_t {
#define SYMWALK_ROW(name, arity) name,
  SYMWALK_MACHINE_OPS(SYMWALK_ROW)
#undef SYMWALK_ROW
      library,  ///< An op of the expression language that is too rare or long to lower.
  constant,     ///< The word `immediate`. It is visible everywhere, and is never executed.
  input,        ///< Input number `immediate`, checked against its bounds.
  output,       ///< The operand is result number `immediate`.
  fail_if,
  open,
  when,    ///< Skips past the next `yield` of its choice if the operand is false.
  unless,  ///< The same if the operand is true.
  yield,   ///< The operand is the choice's value; skips to the `close`.
  close,
};

constexpr bool is_checked(Op op) { return op >= Op::checked_add && op <= Op::checked_mul; }
constexpr bool is_division(Op op) { return op >= Op::udiv && op <= Op::ceildiv; }
constexpr bool is_int_comparison(Op op) { return op >= Op::eq && op <= Op::ge; }
/// Whether it belongs to a choice that an earlier `open` began.
constexpr bool is_marker(Op op) { return op >= Op::when; }
constexpr bool has_value(Op op) { return op <= Op::input || op == Op::open; }
/// Whether it can stop the code from giving an answer.
constexpr bool can_fail(Op op) { return is_checked(op) || op == Op::library || op == Op::fail_if; }
constexpr bool commutes(Op op) {
  return op == Op::add || op == Op::mul || op == Op::checked_add || op == Op::checked_mul ||
         (op >= Op::min && op <= Op::bit_xor) || op == Op::eq || op == Op::ne;
}

/// Comparisons come in the same order among kinds, integer ops and float ops.
constexpr Op comparison_op(Kind kind, Op first = Op::eq) {
  return static_cast<Op>(static_cast<int>(first) + static_cast<int>(kind) -
                         static_cast<int>(Kind::eq));
}
constexpr Kind comparison_kind(Op op) {
  const Op first = is_int_comparison(op) ? Op::eq : Op::feq;
  return static_cast<Kind>(static_cast<int>(Kind::eq) + static_cast<int>(op) -
                           static_cast<int>(first));
}

/// The `immediate` of a library call.
struct LibraryCall {
  Kind kind;
  Type type;
  Type operand_type;
  std::uint8_t arity;
  std::uint32_t padding = 0;
};

/// The words from `lo` to `hi`; never empty.
struct Bounds {
  Word lo = std::numeric_limits<Word>::min();
  Word hi = std::numeric_limits<Word>::max();

  static constexpr Bounds of_width(int bits) {
    const Word most = std::numeric_limits<Word>::max() >> (64 - bits);
    return {~most, most};
  }
  [[nodiscard]] constexpr bool contains(Wide value) const { return lo <= value && value <= hi; }
  [[nodiscard]] constexpr bool contains(Bounds other) const {
    return lo <= other.lo && other.hi <= hi;
  }
  [[nodiscard]] constexpr bool is_point() const { return lo == hi; }
  friend constexpr bool operator==(Bounds, Bounds) = default;
};

/// What a value varies with, as bits; with nothing, it is invariant. A batch sees its points as a
/// table. To C, all loops are columns.
using Loops = std::uint8_t;
inline constexpr Loops with_column = 1;
inline constexpr Loops with_row = 2;
inline constexpr Loops with_both = with_column | with_row;

struct Instruction {
  Op op = Op::constant;
  Type type = Type::integer;
  std::uint8_t arity = 0;
  Loops varies = 0;
  bool nested = false;    ///< It must stay inside the choice where it stands.
  bool effect = false;    ///< It must run even if its value is not used.
  bool narrowed = false;  ///< While building: `bounds` holds only in the current arm.
  std::array<Id, 4> operands{};
  std::uint32_t uses = 0;
  Id choice = no_value;  ///< A marker's `open`.
  Word immediate = 0;
  /// Of an integer or a boolean, while building; of an input afterwards, the bounds to check.
  Bounds bounds{};

  [[nodiscard]] std::span<const Id> arguments() const { return {operands.data(), arity}; }
};

struct Code {
  detail::SmallVector<Instruction, 48> instructions;
  int bits = 64;
  /// Whether some integer is not proved to fit in `bits`.
  bool may_overflow = false;

  [[nodiscard]] Id size() const { return static_cast<Id>(instructions.size()); }
  Instruction& operator[](Id id) { return instructions[id]; }
  const Instruction& operator[](Id id) const { return instructions[id]; }
  [[nodiscard]] bool is_constant(Id id) const { return instructions[id].op == Op::constant; }
};

/// Drops the instructions that nothing needs, and counts the uses of the others.
void prune(Code& code);

}  // namespace symwalk::machine
