#include <algorithm>

#include "builder.hpp"
#include "semantics.hpp"

namespace symwalk::machine {
namespace {

/// Below this, an integer is a double, and a quotient that is not whole never rounds to be so.
constexpr Bounds exact_in_double{1 - (Word{1} << 53), (Word{1} << 53) - 1};

}  // namespace

Id Builder::real(Op op, std::initializer_list<Id> operands) {
  return emit(op, Type::real, operands, {});
}

Id Builder::to_float(Id a) { return code_[a].type == Type::real ? a : real(Op::to_float, {a}); }

Id Builder::true_quotient(Id a, Id b) {
  if (code_[a].type == Type::real) {
    fail_if(compare(Kind::eq, b, constant(0, Type::real)), Errc::undefined);
    return real(Op::fdiv, {a, b});
  }
  if (!require_divisor(b)) return to_float(a);
  const auto exact = [&](Id value) { return exact_in_double.contains(bounds(value)); };
  for (const Id operand : {a, b}) {
    if (target_.checks != Checks::deferring || exact(operand)) continue;
    // Larger operands are rare enough to leave to the reference evaluator.
    const Bounds known = bounds(operand);
    if (known.lo > exact_in_double.hi || known.hi < exact_in_double.lo) continue;
    require(operand, Kind::ge, exact_in_double.lo, Errc::overflow);
    require(operand, Kind::le, exact_in_double.hi, Errc::overflow);
  }
  if (exact(a) && exact(b)) return real(Op::ratio, {a, b});
  return library(Kind::int_truediv, Type::real, {a, b});
}

Id Builder::square_root(Id a) {
  fail_if(compare(Kind::lt, a, constant(0, Type::real)), Errc::undefined);
  return real(Op::fsqrt, {a});
}

Id Builder::to_integer(Op rounding, Id a) {
  const Op source = code_[a].op;
  const Id first = code_[a].operands[0];
  const Id second = code_[a].operands[1];
  if (source == Op::to_float && exact_in_double.contains(bounds(first))) return first;
  if (source == Op::ratio && rounding != Op::fround) {
    if (rounding == Op::ftrunc) return trunc_quotient(first, second);
    return rounding == Op::ffloor ? floor_quotient(first, second) : ceil_quotient(first, second);
  }

  const Id whole = rounding == Op::ftrunc ? a : real(rounding, {a});
  const auto least = static_cast<double>(word_.lo);
  // Where the least word is the only double in (least - 1, least], its predecessor is the limit.
  const double below = std::min(least - 1, std::nextafter(least, 2 * least));
  const Id above = compare(Kind::gt, whole, constant(word_of(below), Type::real));
  const Id within = compare(Kind::lt, whole, constant(word_of(-least), Type::real));
  if (is(above, 0) || is(within, 0)) {
    const bool finite = std::isfinite(real_of(code_[whole].immediate));
    return never(finite ? Errc::overflow : Errc::undefined);
  }
  fail_if(logical_not(above), Errc::overflow);
  fail_if(logical_not(within), Errc::overflow);
  return integer(Op::to_int, {whole}, word_);
}

Id Builder::library(Kind kind, Type type, std::initializer_list<Id> operands, Bounds bounds) {
  const Id* const given = operands.begin();
  const Type operand_type = code_[given[0]].type;
  if (operand_type == Type::real && (kind == Kind::floordiv || kind == Kind::mod)) {
    fail_if(compare(Kind::eq, given[1], constant(0, Type::real)), Errc::undefined);
  }
  const auto call = std::bit_cast<Word>(
      LibraryCall{kind, type, operand_type, static_cast<std::uint8_t>(operands.size())});
  if (std::ranges::all_of(operands, [&](Id operand) { return is_constant(operand); })) {
    std::array<Word, 3> words{};
    std::ranges::transform(operands, words.begin(), [&](Id id) { return code_[id].immediate; });
    if (!call_library(call, words.data()) || (type != Type::real && !word_.contains(words[0]))) {
      return never(type == Type::real ? Errc::undefined : Errc::overflow, type);
    }
    return constant(words[0], type);
  }
  if (type == Type::integer) code_.may_overflow = true;
  return emit(Op::library, type, operands, bounds, call);
}

}  // namespace symwalk::machine
