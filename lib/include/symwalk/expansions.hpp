#pragma once

#include <cstddef>
#include <span>

#include "symwalk/site.hpp"

/// The meaning of each derived op in terms of others, for handlers with no case for it. An
/// expansion is defined and equal wherever its op is defined. `emit(tag, operands...)` applies an
/// op, and `emit.number(n, like)` is the constant n with the type of `like`.
namespace symwalk::op {

auto expand(identity /*op*/, auto& /*emit*/, const auto& a) { return a; }

auto expand(neg /*op*/, auto& emit, const auto& a) { return emit(mul{}, emit.number(-1, a), a); }

// 0 - a, not -a, so that both zeros give +0.0.
auto expand(abs /*op*/, auto& emit, const auto& a) {
  const auto zero = emit.number(0, a);
  const auto flips = emit(le{}, a, zero);
  return emit(where{}, flips, emit(add{}, zero, emit(neg{}, a)), a);
}

auto expand(clean_div /*op*/, auto& emit, const auto& a, const auto& b) {
  return emit(floordiv{}, a, b);
}

auto expand(ceildiv /*op*/, auto& emit, const auto& a, const auto& b) {
  return emit(neg{}, emit(floordiv{}, emit(neg{}, a), b));
}

auto expand(modular_indexing /*op*/, auto& emit, const auto& base, const auto& divisor,
            const auto& modulus) {
  return emit(mod{}, emit(floordiv{}, base, divisor), modulus);
}

auto expand(trunc_div /*op*/, auto& emit, const auto& a, const auto& b) {
  const auto zero = emit.number(0, a);
  const auto a_negative = emit(lt{}, a, zero);
  const auto same_sign = emit(eq{}, a_negative, emit(lt{}, b, zero));
  const auto down = emit(floordiv{}, a, b);
  return emit(where{}, same_sign, down, emit(ceildiv{}, a, b));
}

auto expand(trunc_mod /*op*/, auto& emit, const auto& a, const auto& b) {
  return emit(add{}, a, emit(neg{}, emit(mul{}, b, emit(trunc_div{}, a, b))));
}

auto expand(lshift /*op*/, auto& emit, const auto& a, const auto& count) {
  return emit(mul{}, a, emit(pow_by_natural{}, emit.number(2, a), count));
}

auto expand(rshift /*op*/, auto& emit, const auto& a, const auto& count) {
  return emit(floordiv{}, a, emit(pow_by_natural{}, emit.number(2, a), count));
}

auto expand(bitwise_not /*op*/, auto& emit, const auto& a) {
  const auto minus_one = emit.number(-1, a);
  return emit(add{}, minus_one, emit(neg{}, a));
}

auto expand(ne /*op*/, auto& emit, const auto& a, const auto& b) {
  return emit(not_{}, emit(eq{}, a, b));
}

auto expand(gt /*op*/, auto& emit, const auto& a, const auto& b) { return emit(lt{}, b, a); }

auto expand(ge /*op*/, auto& emit, const auto& a, const auto& b) { return emit(le{}, b, a); }

auto expand(ceil_to_int /*op*/, auto& emit, const auto& a) {
  return emit(neg{}, emit(floor_to_int{}, emit(neg{}, a)));
}

auto expand(trunc_to_int /*op*/, auto& emit, const auto& a) {
  const auto negative = emit(lt{}, a, emit.number(0, a));
  const auto up = emit(ceil_to_int{}, a);
  return emit(where{}, negative, up, emit(floor_to_int{}, a));
}

// The fraction is exact except just below 0, where any rounding of it still leads up to 0.
auto expand(round_to_int /*op*/, auto& emit, const auto& a) {
  const auto down = emit(floor_to_int{}, a);
  const auto fraction = emit(add{}, a, emit(neg{}, emit(to_float{}, down)));
  const auto half = emit.constant(0.5);
  const auto above = emit(lt{}, half, fraction);
  const auto tie = emit(eq{}, fraction, half);
  const auto odd = emit(mod{}, down, emit.number(2, down));
  const auto otherwise = emit(where{}, tie, odd, emit.number(0, down));
  return emit(add{}, down, emit(where{}, above, emit.number(1, down), otherwise));
}

// Where the Piecewise is defined and no earlier condition holds, the last one does.
template <class Term>
Term expand(piecewise /*op*/, auto& emit, std::span<const Term> pairs) {
  Term rest = pairs[pairs.size() - 2];
  for (std::size_t i = pairs.size() - 2; i > 0; i -= 2) {
    rest = emit(where{}, pairs[i - 1], pairs[i - 2], rest);
  }
  return rest;
}

// Dense means: each dimension of size other than 1 has for its stride the product of the sizes
// that sort before it by (stride, size, position).
template <class Term>
Term expand(is_non_overlapping_and_dense_indicator /*op*/, auto& emit, std::span<const Term> all) {
  const auto sizes = all.first(all.size() / 2);
  const auto strides = all.last(all.size() / 2);
  const Term one = emit.constant(1);
  const Term zero = emit.constant(0);
  Term dense = one;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    Term expected = one;
    for (std::size_t j = 0; j < sizes.size(); ++j) {
      if (j == i) continue;
      const Term tied = emit(eq{}, strides[j], strides[i]);
      const Term smaller = j < i ? emit(le{}, sizes[j], sizes[i]) : emit(lt{}, sizes[j], sizes[i]);
      const Term before = emit(where{}, tied, smaller, emit(lt{}, strides[j], strides[i]));
      expected = emit(mul{}, expected, emit(where{}, before, sizes[j], one));
    }
    const Term exempt = sizes.size() == 1 ? emit(le{}, sizes[i], one) : emit(eq{}, sizes[i], one);
    const Term fits = emit(or_{}, exempt, emit(eq{}, strides[i], expected));
    dense = emit(where{}, fits, dense, zero);
  }
  return dense;
}

}  // namespace symwalk::op
