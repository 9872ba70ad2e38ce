#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <utility>

#include "symwalk/export.hpp"
#include "symwalk/machine_int.hpp"

namespace symwalk {

template <class T>
concept MachineInteger = std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8;

/// An integer of any size: a checked `int64_t`, which moves to CLN on overflow. Big values are
/// immutable limbs and never a shared `cl_I`, so threads may copy one Integer at the same time.
/// A result beyond `limits::integer_bits` is an error. Divisors must not be 0.
class SYMWALK_API Integer {
 public:
  Integer() = default;
  template <MachineInteger T>
  Integer(T value) : small_(static_cast<std::int64_t>(value)) {
    if constexpr (std::unsigned_integral<T> && sizeof(T) == 8) {
      if (small_ < 0) *this = Integer(small_) + (Integer(1) << 64);
    }
  }
  Integer(const Integer& other) : small_(other.small_), big_(other.big_) {
    if (big_ != nullptr) retain(big_);
  }
  Integer(Integer&& other) noexcept
      : small_(other.small_), big_(std::exchange(other.big_, nullptr)) {}
  Integer& operator=(const Integer& other) {
    if (this != &other) *this = Integer(other);
    return *this;
  }
  Integer& operator=(Integer&& other) noexcept {
    small_ = other.small_;
    std::swap(big_, other.big_);
    return *this;
  }
  ~Integer() {
    if (big_ != nullptr) release(big_);
  }

  /// Digits in base 2, 8, 10 or 16, after an optional sign.
  static Integer parse(std::string_view text, int base = 10);
  /// `value` rounded toward zero; it must be finite.
  static Integer from_double(double value);

  [[nodiscard]] bool fits_int64() const { return big_ == nullptr; }
  /// The value if it fits, else the nearer end of `int64_t`.
  [[nodiscard]] std::int64_t saturated() const { return small_; }
  /// The value; `Errc::overflow` if it does not fit.
  [[nodiscard]] std::int64_t to_int64() const {
    if (big_ != nullptr) fail_to_fit();
    return small_;
  }
  /// The nearest double, ties to even; an infinity if there is none.
  [[nodiscard]] double to_double() const {
    return big_ == nullptr ? static_cast<double>(small_) : ratio(*this, 1);
  }
  /// The double nearest to a / b, rounded once; an infinity if there is none.
  static double ratio(const Integer& a, const Integer& b);
  [[nodiscard]] std::string to_string() const;
  [[nodiscard]] int sign() const { return small_ < 0 ? -1 : static_cast<int>(small_ > 0); }
  /// The bits of the magnitude; 0 for 0.
  [[nodiscard]] std::uint64_t bits() const;
  [[nodiscard]] std::uint32_t hash() const;

  friend Integer operator+(const Integer& a, const Integer& b) {
    std::int64_t sum = 0;
    if (both_small(a, b) && !__builtin_add_overflow(a.small_, b.small_, &sum)) return sum;
    return compute(Operation::add, a, b);
  }
  friend Integer operator-(const Integer& a, const Integer& b) {
    std::int64_t rest = 0;
    if (both_small(a, b) && !__builtin_sub_overflow(a.small_, b.small_, &rest)) return rest;
    return compute(Operation::subtract, a, b);
  }
  friend Integer operator*(const Integer& a, const Integer& b) {
    std::int64_t product = 0;
    if (both_small(a, b) && !__builtin_mul_overflow(a.small_, b.small_, &product)) return product;
    return compute(Operation::multiply, a, b);
  }
  friend Integer operator-(const Integer& a) { return Integer() - a; }
  friend Integer operator~(const Integer& a) { return Integer(-1) - a; }
  friend Integer operator&(const Integer& a, const Integer& b) {
    return both_small(a, b) ? Integer(a.small_ & b.small_) : compute(Operation::bit_and, a, b);
  }
  friend Integer operator|(const Integer& a, const Integer& b) {
    return both_small(a, b) ? Integer(a.small_ | b.small_) : compute(Operation::bit_or, a, b);
  }
  friend Integer operator^(const Integer& a, const Integer& b) {
    return both_small(a, b) ? Integer(a.small_ ^ b.small_) : compute(Operation::bit_xor, a, b);
  }
  /// The count of a shift must not be negative.
  friend Integer operator<<(const Integer& a, const Integer& count) {
    if (count.small_ < 63) return a * Integer(std::int64_t{1} << count.small_);
    return compute(Operation::shift_left, a, count);
  }
  friend Integer operator>>(const Integer& a, const Integer& count) {
    if (a.big_ == nullptr) return a.small_ >> (count.small_ < 63 ? count.small_ : 63);
    return compute(Operation::shift_right, a, count);
  }
  Integer& operator+=(const Integer& other) { return *this = *this + other; }
  Integer& operator-=(const Integer& other) { return *this = *this - other; }
  Integer& operator*=(const Integer& other) { return *this = *this * other; }

  friend bool operator==(const Integer& a, const Integer& b) {
    return a.small_ == b.small_ && (both_small(a, b) || compare_big(a, b) == 0);
  }
  friend std::strong_ordering operator<=>(const Integer& a, const Integer& b) {
    return both_small(a, b) ? a.small_ <=> b.small_ : compare_big(a, b) <=> 0;
  }

  friend Integer floordiv(const Integer& a, const Integer& b);
  friend Integer mod(const Integer& a, const Integer& b);
  friend Integer gcd(const Integer& a, const Integer& b);

  struct Big;

 private:
  friend struct ClnBridge;
  enum class Operation : std::uint8_t {
    add,
    subtract,
    multiply,
    floordiv,
    mod,
    gcd,
    bit_and,
    bit_or,
    bit_xor,
    shift_left,
    shift_right,
  };

  static bool both_small(const Integer& a, const Integer& b) {
    return a.big_ == nullptr && b.big_ == nullptr;
  }
  [[gnu::cold]] static Integer compute(Operation operation, const Integer& a, const Integer& b);
  [[gnu::cold]] static int compare_big(const Integer& a, const Integer& b);
  [[gnu::cold]] static void retain(const Big* big) noexcept;
  [[gnu::cold]] static void release(const Big* big) noexcept;
  [[noreturn]] void fail_to_fit() const;

  std::int64_t small_ = 0;
  const Big* big_ = nullptr;
};

/// The quotient, rounded down.
inline Integer floordiv(const Integer& a, const Integer& b) {
  if (Integer::both_small(a, b) && b.small_ != -1) return machine::floordiv(a.small_, b.small_);
  return Integer::compute(Integer::Operation::floordiv, a, b);
}
/// The remainder of `floordiv`, which has the divisor's sign.
inline Integer mod(const Integer& a, const Integer& b) {
  if (Integer::both_small(a, b) && b.small_ != -1) return machine::mod(a.small_, b.small_);
  return Integer::compute(Integer::Operation::mod, a, b);
}
inline Integer gcd(const Integer& a, const Integer& b) {
  return Integer::compute(Integer::Operation::gcd, a, b);
}
inline Integer abs(const Integer& a) { return a.sign() < 0 ? -a : a; }
inline Integer ceildiv(const Integer& a, const Integer& b) { return -floordiv(-a, b); }
/// The quotient rounded toward zero, as in C.
inline Integer trunc_div(const Integer& a, const Integer& b) {
  return a.sign() == b.sign() ? floordiv(a, b) : ceildiv(a, b);
}
inline Integer trunc_mod(const Integer& a, const Integer& b) { return a - b * trunc_div(a, b); }
/// The exponent must not be negative.
SYMWALK_API Integer pow_by_natural(const Integer& base, const Integer& exponent);

SYMWALK_API std::ostream& operator<<(std::ostream& out, const Integer& value);

}  // namespace symwalk
