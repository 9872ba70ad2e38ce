#include "range/transfer.hpp"

#include <algorithm>

#include "range/float_ranges.hpp"
#include "range/int_ranges.hpp"
#include "symwalk/detail/dispatch.hpp"
#include "symwalk/primitives.hpp"

namespace symwalk {
namespace {

namespace ints = int_ranges;
namespace floats = float_ranges;
using R = const Range&;

bool is_real(R a) { return a.type() == Type::real; }

BoolRange less(R a, R b, bool or_equal) {
  const auto decide = [or_equal](const auto& a_lo, const auto& a_hi, const auto& b_lo,
                                 const auto& b_hi) {
    return or_equal ? BoolRange{a_hi > b_lo, a_lo <= b_hi} : BoolRange{a_hi >= b_lo, a_lo < b_hi};
  };
  if (!is_real(a)) {
    return decide(a.integer().lo(), a.integer().hi(), b.integer().lo(), b.integer().hi());
  }
  const FloatRange& x = a.real();
  const FloatRange& y = b.real();
  if (!x.has_numbers() || !y.has_numbers()) return {true, false};
  const BoolRange on_numbers = decide(x.lo, x.hi, y.lo, y.hi);
  return {on_numbers.may_be_false || x.nan || y.nan, on_numbers.may_be_true};
}

BoolRange equal(R a, R b) {
  const Range both = meet(a, b);
  if (!is_real(a)) return {!a.single_value() || !b.single_value() || both.empty(), !both.empty()};
  const FloatRange either = floats::hull(a.real(), b.real());
  return {either.nan || either.lo != either.hi, both.real().has_numbers()};
}

/// No operand is empty. What has no case here is bounded through its expansion.
struct Transfer {
  using Value = Range;

  static Range constant(const Scalar& value) { return Range::point(value); }

#define SYMWALK_ON_NUMBERS(name)                                     \
  Range operator()(const op::name&, R a, R b) const {                \
    return is_real(a) ? Range(floats::name(a.real(), b.real()))      \
                      : Range(ints::name(a.integer(), b.integer())); \
  }

  SYMWALK_ON_NUMBERS(add)
  SYMWALK_ON_NUMBERS(mul)
  SYMWALK_ON_NUMBERS(minimum)
  SYMWALK_ON_NUMBERS(maximum)
  SYMWALK_ON_NUMBERS(floordiv)
  SYMWALK_ON_NUMBERS(mod)
#undef SYMWALK_ON_NUMBERS

#define SYMWALK_ON_INTEGERS(name, function) \
  Range operator()(const op::name&, R a, R b) const { return function(a.integer(), b.integer()); }
  SYMWALK_ON_INTEGERS(clean_div, ints::clean_div)
  SYMWALK_ON_INTEGERS(trunc_div, ints::trunc_div)
  SYMWALK_ON_INTEGERS(trunc_mod, ints::trunc_mod)
  SYMWALK_ON_INTEGERS(pow_by_natural, ints::power)
  SYMWALK_ON_INTEGERS(bitwise_and, ints::bit_and)
  SYMWALK_ON_INTEGERS(bitwise_or, ints::bit_or)
  SYMWALK_ON_INTEGERS(bitwise_xor, ints::bit_xor)
  SYMWALK_ON_INTEGERS(int_truediv, floats::ratio)
#undef SYMWALK_ON_INTEGERS

  Range operator()(const op::neg& /*at*/, R a) const {
    return is_real(a) ? Range(floats::neg(a.real())) : Range(ints::neg(a.integer()));
  }
  Range operator()(const op::abs& /*at*/, R a) const {
    return is_real(a) ? Range(floats::abs(a.real())) : Range(ints::abs(a.integer()));
  }
  Range operator()(const op::eq& /*at*/, R a, R b) const { return equal(a, b); }
  Range operator()(const op::lt& /*at*/, R a, R b) const { return less(a, b, false); }
  Range operator()(const op::le& /*at*/, R a, R b) const { return less(a, b, true); }
  Range operator()(const op::not_& /*at*/, R a) const {
    return BoolRange{a.boolean().may_be_true, a.boolean().may_be_false};
  }

  Range operator()(const op::truediv& /*at*/, R a, R b) const {
    return floats::divide(a.real(), b.real());
  }
  Range operator()(const op::pow& /*at*/, R a, R b) const {
    return floats::pow(a.real(), b.real());
  }
  Range operator()(const op::to_float& /*at*/, R a) const {
    return floats::from_integers(a.integer());
  }
  Range operator()(const op::trunc& /*at*/, R a) const { return floats::trunc(a.real()); }
  Range operator()(const op::round_decimal& /*at*/, R a, R digits) const {
    if (is_real(a)) return floats::round_decimal(a.real(), digits.integer());
    const FloatRange values = floats::from_integers(a.integer());
    if (digits.integer().lo().sign() >= 0) return values;
    // An integer is rounded before its conversion, which the ends must have survived.
    const bool exact = values.has_numbers() && -0x1p53 < values.lo && values.hi < 0x1p53;
    if (exact) return floats::round_decimal(values, digits.integer());
    const IntRange twice = ints::mul(a.integer(), Interval{0, 2});
    return floats::from_integers(twice.interval());
  }

  template <class Op>
    requires(info(Op::id).typing == Typing::rounding)
  Range operator()(const Op& at, R a) const {
    return floats::to_integers(at.kind, a.real());
  }
  template <class Op>
    requires(Op::id >= Kind::sqrt && Op::id <= Kind::atan)
  Range operator()(const Op& at, R a) const {
    return is_real(a) ? floats::math(at.kind, a.real()) : floats::logarithm(at.kind, a.integer());
  }

  // These two serve the density indicator's expansion.
  Range operator()(const op::or_& /*at*/, R a, R b) const {
    return BoolRange{a.boolean().may_be_false && b.boolean().may_be_false,
                     a.boolean().may_be_true || b.boolean().may_be_true};
  }
  Range operator()(const op::where& /*at*/, R condition, R a, R b) const {
    if (!condition.boolean().may_be_false) return a;
    return condition.boolean().may_be_true ? hull(a, b) : b;
  }
};

/// A float function of single values has a single value, with no margin around it.
std::optional<Range> at_single_values(const Site& site, std::span<const Range> operands) {
  detail::SmallVector<Scalar, 2> values;
  for (const Range& operand : operands) {
    std::optional<Scalar> value = operand.single_value();
    if (!value) return std::nullopt;
    values.push_back(std::move(*value));
  }
  const std::optional<Scalar> value = compute(site, values);
  return value ? Range::point(*value) : Range::none(site.type);
}

}  // namespace

Range transfer(const Site& site, std::span<const Range> operands) {
  if (std::ranges::any_of(operands, &Range::empty)) return Range::none(site.type);
  if (site.type == Type::real) {
    if (std::optional<Range> exact = at_single_values(site, operands)) return std::move(*exact);
  }
  Transfer handler;
  return detail::Dispatch<Transfer>::apply(handler, site, operands);
}

Range square(const Site& product, const Range& factor) {
  const Range size = transfer({Kind::abs, product.type, product.type, product.node}, {&factor, 1});
  const Range natural = transfer(product, std::array{size, size});
  if (product.type == Type::integer)
    return meet(natural, transfer(product, std::array{factor, factor}));
  return FloatRange{natural.real().lo, natural.real().hi, factor.real().nan};
}

}  // namespace symwalk
