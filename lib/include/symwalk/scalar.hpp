#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <utility>

#include "symwalk/integer.hpp"

namespace symwalk {

/// The static type of an expression: an unbounded integer, an IEEE double or a truth value.
enum class Type : std::uint8_t { integer, real, boolean };

/// "integer", "float" or "boolean".
SYMWALK_API std::string_view type_name(Type type);
SYMWALK_API std::ostream& operator<<(std::ostream& out, Type type);

/// A value of any of the three types. Each accessor expects the value to have its type.
class SYMWALK_API Scalar {
 public:
  Scalar() = default;
  Scalar(Integer value) : payload_(std::move(value)) {}
  template <MachineInteger T>
  Scalar(T value) : payload_(value) {}
  Scalar(double value) : payload_(std::bit_cast<std::int64_t>(value)), type_(Type::real) {}
  template <std::same_as<bool> T>
  Scalar(T value) : payload_(value ? 1 : 0), type_(Type::boolean) {}

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] const Integer& integer() const { return payload_; }
  [[nodiscard]] double real() const { return std::bit_cast<double>(payload_.saturated()); }
  [[nodiscard]] bool boolean() const { return payload_.saturated() != 0; }

  /// Expression text that parses back to this value: `7`, `7.0`, `-oo`, `True`.
  [[nodiscard]] std::string to_string() const;

  /// Identity, not arithmetic equality: 2 is not 2.0, 0.0 is not -0.0, and NaN is NaN.
  friend bool operator==(const Scalar& a, const Scalar& b) {
    return a.type_ == b.type_ && (a.payload_ == b.payload_ || (a.is_nan() && b.is_nan()));
  }

 private:
  [[nodiscard]] bool is_nan() const { return type_ == Type::real && __builtin_isnan(real()) != 0; }

  Integer payload_;
  Type type_ = Type::integer;
};

SYMWALK_API std::ostream& operator<<(std::ostream& out, const Scalar& value);

}  // namespace symwalk
