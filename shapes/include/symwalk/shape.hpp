#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "symwalk/export.hpp"

/// A row is the enumerator and the printed name.
#define SYMWALK_SCALAR_TYPES(ROW) \
  ROW(undefined, "Undefined")     \
  ROW(boolean, "Bool")            \
  ROW(uint8, "Byte")              \
  ROW(int8, "Char")               \
  ROW(int16, "Short")             \
  ROW(int32, "Int")               \
  ROW(int64, "Long")              \
  ROW(float16, "Half")            \
  ROW(bfloat16, "BFloat16")       \
  ROW(float32, "Float")           \
  ROW(float64, "Double")          \
  ROW(complex32, "ComplexHalf")   \
  ROW(complex64, "ComplexFloat")  \
  ROW(complex128, "ComplexDouble")

namespace symwalk {

/// The type of a tensor's elements.
enum class ScalarType : std::uint8_t {
#define SYMWALK_ROW(name, text) name,
  SYMWALK_SCALAR_TYPES(SYMWALK_ROW)
#undef SYMWALK_ROW
};

/// "Float", "Long" and so on, as PyTorch prints them.
SYMWALK_API std::string_view scalar_type_name(ScalarType type);
SYMWALK_API std::ostream& operator<<(std::ostream& out, ScalarType type);

/// A scalar type and sizes. The size of a symbolic dimension is an upper bound.
class SYMWALK_API Shape {
 public:
  /// Which dimensions are symbolic. Absent means unknown, which differs from all false.
  using Mask = std::optional<std::vector<bool>>;

  Shape() = default;
  /// A negative size, or a mask of another length than the sizes, is an error.
  Shape(ScalarType type, std::vector<std::int64_t> sizes, Mask symbolic_dims = std::nullopt);

  [[nodiscard]] ScalarType scalar_type() const { return type_; }
  void set_scalar_type(ScalarType type) { type_ = type; }

  [[nodiscard]] std::int64_t dim() const { return static_cast<std::int64_t>(sizes_.size()); }
  [[nodiscard]] const std::vector<std::int64_t>& sizes() const { return sizes_; }
  /// A dimension outside `[0, dim())` is an error.
  [[nodiscard]] std::int64_t size(std::int64_t dimension) const;
  void set_size(std::int64_t dimension, std::int64_t size);
  /// The product of the sizes; `Errc::overflow` if that does not fit.
  [[nodiscard]] std::int64_t numel() const;

  [[nodiscard]] const Mask& symbolic_dims() const { return symbolic_dims_; }
  [[nodiscard]] Shape with_symbolic_dims(Mask symbolic_dims) const {
    return {type_, sizes_, std::move(symbolic_dims)};
  }

  /// Of the type and the sizes or, if they are not baked in, the type and the rank. It is the same
  /// in every process.
  [[nodiscard]] std::uint64_t hash(bool bake_in_sizes) const;
  /// `Float[2,3]`.
  [[nodiscard]] std::string to_string() const;

  /// It ignores the masks.
  friend bool operator==(const Shape& a, const Shape& b) {
    return a.type_ == b.type_ && a.sizes_ == b.sizes_;
  }

 private:
  [[nodiscard]] std::size_t place_of(std::int64_t dimension) const;

  ScalarType type_ = ScalarType::undefined;
  std::vector<std::int64_t> sizes_;
  Mask symbolic_dims_;
};

SYMWALK_API std::ostream& operator<<(std::ostream& out, const Shape& shape);

}  // namespace symwalk
