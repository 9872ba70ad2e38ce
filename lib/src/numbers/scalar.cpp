#include "symwalk/scalar.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <ostream>

namespace symwalk {

std::string_view type_name(Type type) {
  if (type == Type::integer) return "integer";
  return type == Type::real ? "float" : "boolean";
}

std::ostream& operator<<(std::ostream& out, Type type) { return out << type_name(type); }

std::string Scalar::to_string() const {
  if (type_ == Type::integer) return payload_.to_string();
  if (type_ == Type::boolean) return boolean() ? "True" : "False";
  const double value = real();
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value < 0 ? "-oo" : "oo";
  // The shortest digits that read back, in the notation that Python would choose.
  const double size = std::fabs(value);
  const bool plain = size == 0 || (size >= 1e-4 && size < 1e16);
  std::array<char, 40> digits{};
  const auto written =
      std::to_chars(digits.data(), digits.data() + digits.size(), value,
                    plain ? std::chars_format::fixed : std::chars_format::scientific);
  std::string text(digits.data(), written.ptr);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text;
}

std::ostream& operator<<(std::ostream& out, const Scalar& value) {
  return out << value.to_string();
}

}  // namespace symwalk
