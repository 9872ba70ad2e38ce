#pragma once

#include <cstdint>
#include <iosfwd>
#include <limits>
#include <optional>
#include <variant>

#include "symwalk/any_expr.hpp"
#include "symwalk/interval.hpp"

namespace symwalk {

/// The integers `residue + k*modulus`. Modulus 1 says nothing, and modulus 0 gives one value;
/// otherwise `0 <= residue < modulus`.
struct Congruence {
  std::int64_t modulus = 1;
  std::int64_t residue = 0;

  [[nodiscard]] bool contains(const Integer& value) const {
    return modulus == 0 ? value == residue : mod(value, modulus) == residue;
  }
  friend bool operator==(const Congruence&, const Congruence&) = default;
};

/// The integers of an interval that satisfy a congruence. Each tightens the other on construction.
class SYMWALK_API IntRange {
 public:
  IntRange() = default;
  IntRange(Interval interval, Congruence congruence = {});
  /// Of one value.
  explicit IntRange(std::int64_t value) : interval_{value, value}, congruence_{0, value} {}

  [[nodiscard]] const Interval& interval() const { return interval_; }
  [[nodiscard]] const Bound& lo() const { return interval_.lo; }
  [[nodiscard]] const Bound& hi() const { return interval_.hi; }
  [[nodiscard]] Congruence congruence() const { return congruence_; }
  [[nodiscard]] bool empty() const { return interval_.empty(); }
  [[nodiscard]] bool contains(const Integer& value) const {
    return interval_.contains(value) && congruence_.contains(value);
  }
  friend bool operator==(const IntRange&, const IntRange&) = default;

 private:
  Interval interval_;
  Congruence congruence_;
};

/// The doubles from `lo` to `hi`, infinities included and both zeros alike, and perhaps NaN.
struct FloatRange {
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  double lo = -infinity;
  double hi = infinity;
  bool nan = true;

  static FloatRange none() { return {infinity, -infinity, false}; }
  [[nodiscard]] bool has_numbers() const { return lo <= hi; }
  [[nodiscard]] bool empty() const { return !has_numbers() && !nan; }
  [[nodiscard]] bool contains(double value) const {
    return __builtin_isnan(value) != 0 ? nan : lo <= value && value <= hi;
  }
  friend bool operator==(const FloatRange& a, const FloatRange& b) {
    return a.nan == b.nan && (a.has_numbers() ? a.lo == b.lo && a.hi == b.hi : !b.has_numbers());
  }
};

struct BoolRange {
  bool may_be_false = true;
  bool may_be_true = true;

  [[nodiscard]] bool empty() const { return !may_be_false && !may_be_true; }
  [[nodiscard]] bool contains(bool value) const { return value ? may_be_true : may_be_false; }
  friend bool operator==(const BoolRange&, const BoolRange&) = default;
};

/// The values that an expression may take where it is defined; empty if it never is.
class SYMWALK_API Range {
 public:
  Range() = default;
  Range(IntRange range) : values_(std::move(range)) {}
  Range(Interval interval) : values_(IntRange(std::move(interval))) {}
  Range(FloatRange range) : values_(range) {}
  Range(BoolRange range) : values_(range) {}
  /// The integers from `lo` to `hi`.
  Range(Bound lo, Bound hi) : Range(Interval{std::move(lo), std::move(hi)}) {}

  static Range at_least(Bound lo) { return Interval::at_least(std::move(lo)); }
  static Range at_most(Bound hi) { return Interval::at_most(std::move(hi)); }
  /// The doubles from `lo` to `hi`, without NaN.
  static Range reals(double lo, double hi);
  static Range all(Type type);
  static Range none(Type type);
  static Range point(const Scalar& value);

  [[nodiscard]] Type type() const { return static_cast<Type>(values_.index()); }
  /// Each is `Errc::type` on a range of another type.
  [[nodiscard]] const IntRange& integer() const { return as<IntRange>(Type::integer); }
  [[nodiscard]] const FloatRange& real() const { return as<FloatRange>(Type::real); }
  [[nodiscard]] const BoolRange& boolean() const { return as<BoolRange>(Type::boolean); }

  [[nodiscard]] bool empty() const {
    if (type() == Type::integer) return integer().empty();
    return type() == Type::real ? real().empty() : boolean().empty();
  }
  [[nodiscard]] bool contains(const Scalar& value) const;
  /// The only value, if there is just one. A float zero is two values.
  [[nodiscard]] std::optional<Scalar> single_value() const;
  friend bool operator==(const Range&, const Range&) = default;

 private:
  template <class T>
  [[nodiscard]] const T& as(Type wanted) const {
    const T* values = std::get_if<T>(&values_);
    if (values == nullptr) fail_type(wanted);
    return *values;
  }
  [[noreturn]] void fail_type(Type wanted) const;

  std::variant<IntRange, FloatRange, BoolRange> values_;
};

/// Of two ranges of one type: what lies in both; the least range that holds both.
SYMWALK_API Range meet(const Range& a, const Range& b);
SYMWALK_API Range hull(const Range& a, const Range& b);
/// `[0, 12] step 4`, `[0.5, oo] or nan`, `{False, True}`, `empty`.
SYMWALK_API std::ostream& operator<<(std::ostream& out, const Range& range);

/// A range for each symbol; one that is not listed is unbounded.
using Ranges = Env<Range>;

/// Bounds `expr` from its symbols' ranges, node by node; a branch's condition narrows its arms.
/// `Analyzer::range` also uses facts and the correlation between terms.
SYMWALK_API Range range_of(AnyExpr expr, const Ranges& ranges = {});

/// `range` as the declared range of `symbol`: integer bounds suit a float symbol too. Any other
/// mismatch of types, and an empty range, is an error that names the symbol.
SYMWALK_API Range declared_range(Expr symbol, const Range& range);

}  // namespace symwalk
