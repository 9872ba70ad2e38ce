#include "symwalk/range.hpp"

#include <cmath>
#include <ostream>

#include "range/congruence.hpp"
#include "range/float_ranges.hpp"
#include "range/int_ranges.hpp"

namespace symwalk {

namespace {

/// Whether the ends are machine words that already agree with the congruence, as nearly all that
/// the transfer functions give do. For a single value, it also sets the congruence.
bool is_settled(const Interval& ends, Congruence& congruence) {
  if (!ends.lo.finite() || !ends.lo.value().fits_int64() || !ends.hi.value().fits_int64())
    return false;
  const std::int64_t lo = ends.lo.value().saturated();
  const std::int64_t hi = ends.hi.value().saturated();
  const auto [modulus, residue] = congruence;
  if (ends.hi.finite() && lo == hi && (modulus == 1 || (modulus == 0 && residue == lo))) {
    congruence = {0, lo};
    return true;
  }
  if (ends.hi.finite() ? lo >= hi : hi < 0) return false;
  if (modulus <= 1) return modulus == 1 && residue == 0;
  return machine::mod(lo, modulus) == residue &&
         (!ends.hi.finite() || machine::mod(hi, modulus) == residue);
}

}  // namespace

IntRange::IntRange(Interval interval, Congruence congruence)
    : interval_(std::move(interval)), congruence_(congruence) {
  if (is_settled(interval_, congruence_)) return;
  auto& [lo, hi] = interval_;
  if (congruence.modulus == 1) {
    congruence_.residue = 0;
  } else if (congruence.modulus == 0) {
    interval_ = meet(interval_, Interval::point(congruence.residue));
  } else {
    if (congruence.residue < 0 || congruence.residue >= congruence.modulus) {
      congruence_ = congruences::make(congruence.modulus, congruence.residue);
    }
    const auto [modulus, residue] = congruence_;
    if (lo.finite()) lo = lo.value() + mod(residue - lo.value(), modulus);
    if (hi.finite()) hi = hi.value() - mod(hi.value() - residue, modulus);
  }
  const std::strong_ordering order = lo <=> hi;
  if (order < 0) return;
  if (order > 0 || !lo.finite()) {
    interval_ = Interval::none();
    congruence_ = {};
  } else if (lo.value().fits_int64()) {
    congruence_ = {0, lo.value().saturated()};
  }
}

Range Range::reals(double lo, double hi) {
  if (std::isnan(lo) || std::isnan(hi)) fail(Errc::invalid_argument, "a range cannot end at nan");
  return FloatRange{lo, hi, false};
}

Range Range::all(Type type) {
  if (type == Type::integer) return {};
  return type == Type::real ? Range(FloatRange{}) : Range(BoolRange{});
}

Range Range::none(Type type) {
  if (type == Type::integer) return Interval::none();
  return type == Type::real ? Range(FloatRange::none()) : Range(BoolRange{false, false});
}

Range Range::point(const Scalar& value) {
  if (value.type() == Type::integer) return Interval::point(value.integer());
  if (value.type() == Type::boolean) return BoolRange{!value.boolean(), value.boolean()};
  return float_ranges::point(value.real());
}

bool Range::contains(const Scalar& value) const {
  if (value.type() != type()) return false;
  if (type() == Type::integer) return integer().contains(value.integer());
  return type() == Type::real ? real().contains(value.real()) : boolean().contains(value.boolean());
}

std::optional<Scalar> Range::single_value() const {
  if (type() == Type::integer) {
    if (integer().interval().is_point()) return integer().lo().value();
  } else if (type() == Type::boolean) {
    if (boolean().may_be_true != boolean().may_be_false) return boolean().may_be_true;
  } else if (real().nan) {
    if (!real().has_numbers()) return std::numeric_limits<double>::quiet_NaN();
  } else if (real().lo == real().hi && real().lo != 0) {
    return real().lo;
  }
  return std::nullopt;
}

void Range::fail_type(Type wanted) const {
  fail(Errc::type, "the range ", *this, " is of type ", type(), ", not ", wanted);
}

Range meet(const Range& a, const Range& b) {
  if (a.type() == Type::integer) return int_ranges::meet(a.integer(), b.integer());
  if (a.type() == Type::real) return float_ranges::meet(a.real(), b.real());
  return BoolRange{a.boolean().may_be_false && b.boolean().may_be_false,
                   a.boolean().may_be_true && b.boolean().may_be_true};
}

Range hull(const Range& a, const Range& b) {
  if (a.type() == Type::integer) return int_ranges::hull(a.integer(), b.integer());
  if (a.type() == Type::real) return float_ranges::hull(a.real(), b.real());
  return BoolRange{a.boolean().may_be_false || b.boolean().may_be_false,
                   a.boolean().may_be_true || b.boolean().may_be_true};
}

Range declared_range(Expr symbol, const Range& range) {
  if (range.empty()) {
    fail(Errc::contradiction, "the range of ", symbol,
         " is empty; its lower bound must not exceed its upper bound");
  }
  if (range.type() == symbol.type()) return range;
  if (range.type() != Type::integer || symbol.type() != Type::real) {
    fail(Errc::type, "the ", symbol.type(), " symbol ", symbol, " cannot have the ", range.type(),
         " range ", range);
  }
  const auto real = [](const Bound& bound) {
    return bound.finite() ? bound.value().to_double() : bound.sign() * FloatRange::infinity;
  };
  const Interval& ends = range.integer().interval();
  // With no bound at all, nothing has ruled NaN out.
  return FloatRange{real(ends.lo), real(ends.hi), ends == Interval::all()};
}

std::ostream& operator<<(std::ostream& out, const Bound& bound) {
  if (bound.finite()) return out << bound.value();
  return out << (bound.sign() < 0 ? "-oo" : "oo");
}

std::ostream& operator<<(std::ostream& out, const Interval& interval) {
  if (interval.empty()) return out << "empty";
  return out << '[' << interval.lo << ", " << interval.hi << ']';
}

std::ostream& operator<<(std::ostream& out, const Range& range) {
  if (range.empty()) return out << "empty";
  if (range.type() == Type::boolean) {
    const auto [no, yes] = range.boolean();
    return out << '{' << (no ? "False" : "") << (no && yes ? ", " : "") << (yes ? "True" : "")
               << '}';
  }
  if (range.type() == Type::real) {
    const FloatRange& real = range.real();
    if (!real.has_numbers()) return out << "nan";
    return out << '[' << Scalar(real.lo) << ", " << Scalar(real.hi)
               << (real.nan ? "] or nan" : "]");
  }
  const Interval& ends = range.integer().interval();
  const auto [modulus, residue] = range.integer().congruence();
  out << ends;
  if (modulus <= 1 || ends.is_point()) return out;
  out << " step " << Integer(modulus);
  return ends == Interval::all() ? out << " from " << Integer(residue) : out;
}

}  // namespace symwalk
