#include "graph/exact_rounding.hpp"

#include "symwalk/builders.hpp"
#include "symwalk/interp.hpp"

namespace symwalk {
namespace {

/// top / (scale * bottom), with scale > 0. It is defined exactly where `bottom` is not 0.
struct Fraction {
  Expr top;
  Integer scale;
  Expr bottom;
};

class Fractions {
 public:
  using Value = Fraction;
  using F = const Fraction&;

  explicit Fractions(Program& program) : program_(program), one_(program.constant(1)) {}

  const Fraction* known(Expr node) {
    if (node.type() != Type::integer) return memo_.get(node.id());
    whole_ = {node, 1, one_};
    return &whole_;
  }
  void visited(Expr node, F value) { memo_.push(node.id(), value); }

  Fraction constant(const Scalar& value) {
    return {program_.constant(Integer::from_double(value.real())), 1, one_};
  }
  Fraction operator()(const op::to_float& /*at*/, F a) { return a; }
  Fraction operator()(const op::neg& /*at*/, F a) { return {neg(a.top), a.scale, a.bottom}; }
  Fraction operator()(const op::add& /*at*/, F a, F b) {
    const Integer scale = floordiv(a.scale, gcd(a.scale, b.scale)) * b.scale;
    const bool alike = a.bottom.is(b.bottom);
    const auto widened = [&](F term, Expr by) {
      return times(scaled(floordiv(scale, term.scale), term.top), alike ? one_ : by);
    };
    return {add(widened(a, b.bottom), widened(b, a.bottom)), scale,
            alike ? a.bottom : times(a.bottom, b.bottom)};
  }
  Fraction operator()(const op::mul& /*at*/, F a, F b) {
    return {times(a.top, b.top), a.scale * b.scale, times(a.bottom, b.bottom)};
  }
  Fraction operator()(const op::int_truediv& /*at*/, F a, F b) { return quotient(a, b); }
  Fraction operator()(const op::truediv& /*at*/, F a, F b) { return quotient(a, b); }
  Fraction operator()(const op::pow& /*at*/, F a, F exponent) {
    const Integer n = exponent.top.value().integer();
    const Fraction base = n.sign() < 0 ? inverse(a) : a;
    const auto raised = [&](Expr e) {
      return e.is(one_) || abs(n) == 1 ? e : pow_by_natural(e, abs(n));
    };
    return {raised(base.top), pow_by_natural(base.scale, abs(n)), raised(base.bottom)};
  }

  Expr scaled(const Integer& factor, Expr expr) { return times(program_.constant(factor), expr); }

 private:
  Expr times(Expr a, Expr b) {
    if (a.is(one_) || b.is(one_)) return a.is(one_) ? b : a;
    if (a.kind() == Kind::constant && b.kind() == Kind::constant) {
      return program_.constant(a.value().integer() * b.value().integer());
    }
    return b.kind() == Kind::neg ? neg(times(a, b.operand(0))) : mul(a, b);
  }
  // The old bottom stays below the line too, or the inverse would be 0 where it is undefined.
  Fraction inverse(F a) {
    const Expr top = scaled(a.scale, times(a.bottom, a.bottom));
    if (a.top.kind() == Kind::constant && a.top.value().integer().sign() > 0) {
      return {top, a.top.value().integer(), a.bottom};
    }
    return {top, 1, times(a.top, a.bottom)};
  }
  Fraction quotient(F a, F b) { return (*this)(op::mul{}, a, inverse(b)); }

  Program& program_;
  Expr one_;
  Fraction whole_;
  detail::StackTable<Fraction> memo_;
};

}  // namespace

Expr round_exactly(Kind rounding, Expr rational) {
  Fractions fractions(rational.program());
  const Fraction value = Walker(fractions)(rational);
  const Expr divisor = fractions.scaled(value.scale, value.bottom);
  if (divisor.kind() == Kind::constant && divisor.value() == 1) return value.top;
  return rounding == Kind::floor_to_int ? floordiv(value.top, divisor)
                                        : ceildiv(value.top, divisor);
}

}  // namespace symwalk
