#pragma once

#include <algorithm>
#include <compare>
#include <iosfwd>
#include <utility>

#include "symwalk/integer.hpp"

namespace symwalk {

/// An end of an interval: an integer or an infinity.
class Bound {
 public:
  Bound() = default;
  Bound(Integer value) : value_(std::move(value)) {}
  template <MachineInteger T>
  Bound(T value) : value_(value) {}
  /// `sign` is 1 or -1.
  static Bound infinity(int sign) {
    Bound bound(sign);
    bound.infinite_ = sign;
    return bound;
  }

  [[nodiscard]] bool finite() const { return infinite_ == 0; }
  /// Of a finite bound.
  [[nodiscard]] const Integer& value() const { return value_; }
  [[nodiscard]] int sign() const { return value_.sign(); }

  friend bool operator==(const Bound& a, const Bound& b) = default;
  friend std::strong_ordering operator<=>(const Bound& a, const Bound& b) {
    return (a.infinite_ | b.infinite_) != 0 ? a.infinite_ <=> b.infinite_ : a.value_ <=> b.value_;
  }
  friend Bound operator-(const Bound& a) {
    return a.finite() ? Bound(-a.value_) : infinity(-a.infinite_);
  }
  /// The two must not be opposite infinities.
  friend Bound operator+(const Bound& a, const Bound& b) {
    if (a.finite() && b.finite()) return a.value_ + b.value_;
    return infinity(a.finite() ? b.infinite_ : a.infinite_);
  }
  friend Bound operator-(const Bound& a, const Bound& b) { return a + -b; }
  /// An infinity stands for large finite values, so 0 times it is 0.
  friend Bound operator*(const Bound& a, const Bound& b) {
    if (a.finite() && b.finite()) return a.value_ * b.value_;
    const int sign = a.sign() * b.sign();
    return sign == 0 ? Bound() : infinity(sign);
  }

 private:
  Integer value_;
  int infinite_ = 0;
};

/// The integers from `lo` to `hi`. It may be unbounded, or empty.
struct Interval {
  Bound lo = Bound::infinity(-1);
  Bound hi = Bound::infinity(1);

  static Interval all() { return {}; }
  static Interval none() { return {1, 0}; }
  static Interval point(const Integer& value) { return {value, value}; }
  static Interval at_least(Bound lo) { return {std::move(lo), Bound::infinity(1)}; }
  static Interval at_most(Bound hi) { return {Bound::infinity(-1), std::move(hi)}; }

  [[nodiscard]] bool empty() const { return lo > hi; }
  [[nodiscard]] bool is_point() const { return lo == hi; }
  [[nodiscard]] bool bounded() const { return lo.finite() && hi.finite(); }
  [[nodiscard]] bool contains(const Integer& value) const { return lo <= value && value <= hi; }
  [[nodiscard]] bool contains(const Interval& other) const {
    return other.empty() || (lo <= other.lo && other.hi <= hi);
  }
  friend bool operator==(const Interval& a, const Interval& b) {
    return a.empty() ? b.empty() : a.lo == b.lo && a.hi == b.hi;
  }
};

inline Interval meet(const Interval& a, const Interval& b) {
  return {std::max(a.lo, b.lo), std::min(a.hi, b.hi)};
}
inline Interval hull(const Interval& a, const Interval& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  return {std::min(a.lo, b.lo), std::max(a.hi, b.hi)};
}

SYMWALK_API std::ostream& operator<<(std::ostream& out, const Bound& bound);
SYMWALK_API std::ostream& operator<<(std::ostream& out, const Interval& interval);

}  // namespace symwalk
