// Highway includes this file once more for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compile/vector_kernels.cpp"  // NOLINT(*-macro-usage)
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <cstring>

#include "kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace symwalk::machine::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Lane>
using Tag = hn::CappedTag<Lane, group_lanes>;

#if HWY_TARGET == HWY_SCALAR

Kernel kernel_for(Op /*op*/, int /*bits*/) { return nullptr; }

#else

template <Op Which, class D, class V>
HWY_INLINE auto compared(D /*d*/, V a, V b) {
  constexpr Kind kind = comparison_kind(Which);
  if constexpr (kind == Kind::eq) return hn::Eq(a, b);
  if constexpr (kind == Kind::ne) return hn::Not(hn::Eq(a, b));
  if constexpr (kind == Kind::lt) return hn::Lt(a, b);
  if constexpr (kind == Kind::gt) return hn::Lt(b, a);
  if constexpr (Which == Op::le) return hn::Not(hn::Lt(b, a));
  if constexpr (Which == Op::ge) return hn::Not(hn::Lt(a, b));
  if constexpr (Which == Op::fle) return hn::Le(a, b);
  if constexpr (Which == Op::fge) return hn::Le(b, a);
}

/// A quotient of 32-bit integers that is not whole is never rounded to be so in a double.
template <Op Which, class D, class V>
HWY_INLINE V divided(D d, V a, V b) {
  // A lane whose value is not used may divide 0 by 0, and converting that NaN would be undefined.
  b = hn::Sub(b, hn::VecFromMask(d, hn::Eq(b, hn::Zero(d))));
  const hn::Half<D> half;
  const hn::Rebind<double, decltype(half)> reals;
  auto lower = hn::Div(hn::PromoteTo(reals, hn::LowerHalf(half, a)),
                       hn::PromoteTo(reals, hn::LowerHalf(half, b)));
  auto upper = hn::Div(hn::PromoteTo(reals, hn::UpperHalf(half, a)),
                       hn::PromoteTo(reals, hn::UpperHalf(half, b)));
  if constexpr (Which == Op::floordiv || Which == Op::floormod) {
    lower = hn::Floor(lower);
    upper = hn::Floor(upper);
  } else if constexpr (Which == Op::ceildiv) {
    lower = hn::Ceil(lower);
    upper = hn::Ceil(upper);
  }
  const V quotient = hn::Combine(d, hn::DemoteTo(half, upper), hn::DemoteTo(half, lower));
  constexpr bool remainder = Which == Op::umod || Which == Op::rem || Which == Op::floormod;
  return remainder ? hn::Sub(a, hn::Mul(quotient, b)) : quotient;
}

/// `mulshift` in 32 bits. Even and odd lanes each give products of 64.
template <class D, class V>
HWY_INLINE V multiplied_and_shifted(D d, V a, V multiplier, int shift) {
  const hn::RebindToUnsigned<D> words;
  const hn::RepartitionToWide<decltype(words)> pairs;
  const auto factor = hn::BitCast(words, multiplier);
  const auto odd_lanes = hn::BitCast(words, hn::ShiftRight<32>(hn::BitCast(pairs, a)));
  const auto even = hn::ShiftRightSame(hn::MulEven(hn::BitCast(words, a), factor), 31 + shift);
  const auto odd = hn::ShiftRightSame(hn::MulEven(odd_lanes, factor), shift - 1);
  return hn::OddEven(hn::BitCast(d, odd), hn::BitCast(d, even));
}

template <Op Which, class D, class V>
HWY_INLINE V of_floats(D d, V first, V second) {
  const hn::Rebind<double, D> reals;
  const auto a = hn::BitCast(reals, first);
  const auto b = hn::BitCast(reals, second);
  if constexpr (Which == Op::fadd) return hn::BitCast(d, hn::Add(a, b));
  if constexpr (Which == Op::fsub) return hn::BitCast(d, hn::Sub(a, b));
  if constexpr (Which == Op::fmul) return hn::BitCast(d, hn::Mul(a, b));
  if constexpr (Which == Op::fdiv) return hn::BitCast(d, hn::Div(a, b));
  if constexpr (Which == Op::fmin) return hn::BitCast(d, hn::IfThenElse(hn::Lt(b, a), b, a));
  if constexpr (Which == Op::fmax) return hn::BitCast(d, hn::IfThenElse(hn::Lt(a, b), b, a));
  if constexpr (Which == Op::fsqrt) return hn::BitCast(d, hn::Sqrt(a));
  if constexpr (Which == Op::ffloor) return hn::BitCast(d, hn::Floor(a));
  if constexpr (Which == Op::fceil) return hn::BitCast(d, hn::Ceil(a));
  if constexpr (Which >= Op::feq) {
    return hn::And(hn::BitCast(d, hn::VecFromMask(reals, compared<Which>(reals, a, b))),
                   hn::Set(d, 1));
  }
}

/// `count` is the first lane of the last operand.
template <Op Which, class D, class V>
HWY_INLINE V apply(D d, V a, V b, [[maybe_unused]] V c, [[maybe_unused]] int count) {
  if constexpr (Which == Op::add) return hn::Add(a, b);
  if constexpr (Which == Op::sub) return hn::Sub(a, b);
  if constexpr (Which == Op::mul) return hn::Mul(a, b);
  if constexpr (Which == Op::mul_add) return hn::Add(c, hn::Mul(a, b));
  if constexpr (Which == Op::mul_sub) return hn::Sub(c, hn::Mul(a, b));
  if constexpr (Which == Op::neg) return hn::Neg(a);
  if constexpr (Which == Op::abs) return hn::Max(a, hn::Neg(a));
  if constexpr (Which == Op::min) return hn::Min(a, b);
  if constexpr (Which == Op::max) return hn::Max(a, b);
  if constexpr (Which == Op::bit_and) return hn::And(a, b);
  if constexpr (Which == Op::bit_or) return hn::Or(a, b);
  if constexpr (Which == Op::bit_xor) return hn::Xor(a, b);
  if constexpr (Which == Op::bit_not) return hn::Not(a);
  if constexpr (Which == Op::sar) return hn::ShiftRightSame(a, count);
  if constexpr (Which == Op::mulshift) return multiplied_and_shifted(d, a, b, count);
  if constexpr (Which == Op::logical_not) return hn::Xor(a, hn::Set(d, 1));
  if constexpr (Which == Op::select) return hn::IfThenElse(hn::Eq(a, hn::Zero(d)), c, b);
  if constexpr (is_division(Which)) return divided<Which>(d, a, b);
  if constexpr (is_int_comparison(Which)) {
    return hn::IfThenElseZero(compared<Which>(d, a, b), hn::Set(d, 1));
  }
  if constexpr (Which >= Op::fadd) return of_floats<Which>(d, a, b);
}

template <class Lane, Op Which>
void operation(const KernelCall& call, std::size_t lanes) {
  const Tag<Lane> d;
  const auto* a = static_cast<const Lane*>(call.operands[0]);
  const auto* b = static_cast<const Lane*>(call.operands[1]);
  const auto* c = static_cast<const Lane*>(call.operands[2]);
  const auto strides = call.strides;
  const int count = static_cast<int>(Which == Op::mulshift ? *c : *b);
  auto* result = static_cast<Lane*>(call.result);
  for (const Lane* const end = result + lanes; result != end; result += group_lanes) {
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < group_lanes; i += hn::Lanes(d)) {
      hn::Store(apply<Which>(d, hn::Load(d, a + i), hn::Load(d, b + i), hn::Load(d, c + i), count),
                d, result + i);
    }
    a += strides[0];
    b += strides[1];
    c += strides[2];
  }
}

/// Failure is rare, so look for any before looking for which.
template <class Lane>
void fail_if(const KernelCall& call, std::size_t lanes) {
  const Tag<Lane> d;
  const auto* fails = static_cast<const Lane*>(call.operands[0]);
  const auto* counts = static_cast<const Lane*>(call.operands[1]);
  auto any = hn::Zero(d);
  for (std::size_t first = 0; first < lanes; first += group_lanes) {
    for (std::size_t i = 0; i < group_lanes; i += hn::Lanes(d)) {
      any = hn::Or(any, hn::And(hn::Load(d, fails + i), hn::Load(d, counts + i)));
    }
    fails += call.strides[0];
    counts += call.strides[1];
  }
  if (!hn::AllTrue(d, hn::Eq(any, hn::Zero(d)))) {
    scalar_kernel(Op::fail_if, 8 * sizeof(Lane))(call, lanes);
  }
}

template <class Lane, Op... Ops>
Kernel one_of(Op op) {
  Kernel found = nullptr;
  ((found = op == Ops ? operation<Lane, Ops> : found), ...);
  return found;
}

template <class Lane>
Kernel common_kernel(Op op) {
  if (op == Op::fail_if) return fail_if<Lane>;
  return one_of<Lane, Op::add, Op::sub, Op::mul, Op::mul_add, Op::mul_sub, Op::neg, Op::abs,
                Op::min, Op::max, Op::bit_and, Op::bit_or, Op::bit_xor, Op::bit_not, Op::sar,
                Op::eq, Op::ne, Op::lt, Op::le, Op::gt, Op::ge, Op::logical_not, Op::select>(op);
}

Kernel kernel_for(Op op, int bits) {
  if (bits == 32 && (op == Op::mulshift || is_division(op))) {
    return one_of<std::int32_t, Op::mulshift, Op::udiv, Op::quot, Op::rem, Op::floordiv,
                  Op::floormod, Op::ceildiv>(op);
  }
  if (bits == 32) return common_kernel<std::int32_t>(op);
  if (op < Op::fadd || op == Op::fail_if) return common_kernel<Word>(op);
  return one_of<Word, Op::fadd, Op::fsub, Op::fmul, Op::fdiv, Op::fmin, Op::fmax, Op::fsqrt,
                Op::ffloor, Op::fceil, Op::feq, Op::fne, Op::flt, Op::fle, Op::fgt, Op::fge>(op);
}

#endif

// A caller's array may hold doubles, so single words move by memcpy.
template <class Lane>
bool load(const Word* from, std::size_t count, Bounds bounds, void* lanes) {
  const Tag<Word> d;
  auto* const to = static_cast<Lane*>(lanes);
  const auto lo = hn::Set(d, bounds.lo);
  auto offsets = hn::Zero(d);
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
    const auto words = hn::LoadU(d, from + i);
    offsets = hn::Or(offsets, hn::Sub(words, lo));
    if constexpr (sizeof(Lane) == sizeof(Word)) {
      hn::Store(words, d, to + i);
    } else {
      const hn::Rebind<std::uint32_t, decltype(d)> halves;
      const auto low =
          hn::TruncateTo(halves, hn::BitCast(hn::RebindToUnsigned<decltype(d)>(), words));
      hn::Store(low, halves, reinterpret_cast<std::uint32_t*>(to + i));
    }
  }
  const auto span = hn::Sub(hn::Set(d, bounds.hi), lo);
  bool inside = hn::AllTrue(d, hn::Eq(hn::AndNot(span, offsets), hn::Zero(d)));
  for (; i < count; ++i) {
    Word word = 0;
    std::memcpy(&word, from + i, sizeof word);
    inside = inside && bounds.contains(word);
    to[i] = static_cast<Lane>(word);
  }
  return inside;
}

template <class Lane>
void count_up(Word first, std::size_t rows, std::size_t width, void* lanes) {
  const hn::CappedTag<Lane, lane_alignment / sizeof(Lane)> d;
  const auto start = hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<Lane>(first)));
  const auto step = hn::Set(d, static_cast<Lane>(hn::Lanes(d)));
  auto* to = static_cast<Lane*>(lanes);
  for (std::size_t row = 0; row < rows; ++row, to += width) {
    auto counts = start;
    for (std::size_t i = 0; i < width; i += hn::Lanes(d), counts = hn::Add(counts, step)) {
      hn::StoreU(counts, d, to + i);
    }
  }
}

template <class Lane>
void spread(const void* values, std::size_t rows, std::size_t width, void* lanes) {
  const hn::CappedTag<Lane, lane_alignment / sizeof(Lane)> d;
  auto* to = static_cast<Lane*>(lanes);
  for (std::size_t row = 0; row < rows; ++row, to += width) {
    const auto value = hn::Set(d, static_cast<const Lane*>(values)[row]);
    for (std::size_t i = 0; i < width; i += hn::Lanes(d)) hn::StoreU(value, d, to + i);
  }
}

/// Writes `from[i] + term` to `to[i]`, for each i below `width`.
template <class From>
HWY_INLINE void store_row(const From* from, Word term, std::size_t width, Word* to,
                          std::size_t ahead = 0) {
  constexpr std::size_t worth_aligning = 64;
  const Tag<Word> d;
  const std::size_t step = hn::Lanes(d);
  const auto added = hn::Set(d, term);
  const auto put = [&](auto tag, std::size_t i, auto addend) HWY_ATTR {
    const auto values = hn::LoadU(hn::Rebind<From, decltype(tag)>(), from + i);
    if constexpr (sizeof(From) == sizeof(Word)) {
      hn::StoreU(hn::Add(values, addend), tag, to + i);
    } else {
      hn::StoreU(hn::Add(hn::PromoteTo(tag, values), addend), tag, to + i);
    }
  };
  if (width < step) {
    const hn::CappedTag<Word, 1> one;
    for (std::size_t i = 0; i < width; ++i) put(one, i, hn::Set(one, term));
    return;
  }
  // The first and last vectors overlap the others, so that those straddle no cache line.
  std::size_t i = 0;
  if (width >= worth_aligning) {
    put(d, 0, added);
    i = step - reinterpret_cast<std::uintptr_t>(to) / sizeof(Word) % step;
  }
  for (; i + 4 * step <= width; i += 4 * step) {
    if (ahead != 0) {
      __builtin_prefetch(to + ahead + i, 1);
      __builtin_prefetch(to + ahead + i + 2 * step, 1);
    }
    put(d, i, added);
    put(d, i + step, added);
    put(d, i + 2 * step, added);
    put(d, i + 3 * step, added);
  }
  for (; i + step <= width; i += step) put(d, i, added);
  if (i != width) put(d, width - step, added);
}

template <class Lane>
void store(const void* lanes, std::size_t count, Word* to) {
  store_row(static_cast<const Lane*>(lanes), 0, count, to);
}

template <class Lane>
void store_sums(const void* lanes, const void* terms, std::size_t rows, std::size_t width, Word* to,
                std::size_t ahead) {
  for (std::size_t row = 0; row < rows; ++row) {
    store_row(static_cast<const Lane*>(lanes) + row * width, static_cast<const Lane*>(terms)[row],
              width, to + row * width, ahead);
  }
}

template <class Lane>
void store_pattern(const Word* pattern, const void* terms, std::size_t rows, std::size_t width,
                   Word* to) {
  for (std::size_t row = 0; row < rows; ++row) {
    store_row(pattern, static_cast<const Lane*>(terms)[row], width, to + row * width);
  }
}

template <class Lane>
void store_booleans(const void* lanes, std::size_t count, bool* to) {
  const Tag<hwy::MakeUnsigned<Lane>> d;
  const hn::Rebind<std::uint8_t, decltype(d)> bytes;
  const auto* const from = static_cast<const hwy::MakeUnsigned<Lane>*>(lanes);
  // A lane that failed may hold anything, and a bool must not.
  const auto one = hn::Set(d, 1);
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
    hn::StoreU(hn::TruncateTo(bytes, hn::And(hn::LoadU(d, from + i), one)), bytes,
               reinterpret_cast<std::uint8_t*>(to + i));
  }
  for (; i < count; ++i) to[i] = from[i] != 0;
}

template <class Lane>
constexpr Transfers transfers_of{count_up<Lane>,      spread<Lane>,     load<Lane>,
                                 store<Lane>,         store_sums<Lane>, store_pattern<Lane>,
                                 store_booleans<Lane>};

Transfers transfers_for(int bits) {
  return bits == 32 ? transfers_of<std::int32_t> : transfers_of<Word>;
}

}  // namespace
}  // namespace symwalk::machine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace symwalk::machine {

HWY_EXPORT(kernel_for);
HWY_EXPORT(transfers_for);

Kernel vector_kernel(Op op, int bits) { return HWY_DYNAMIC_DISPATCH(kernel_for)(op, bits); }
Transfers transfers(int bits) { return HWY_DYNAMIC_DISPATCH(transfers_for)(bits); }

}  // namespace symwalk::machine
#endif
