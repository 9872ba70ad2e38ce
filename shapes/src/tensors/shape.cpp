#include "symwalk/shape.hpp"

#include <algorithm>
#include <array>
#include <ostream>
#include <utility>

#include "symwalk/error.hpp"

namespace symwalk {
namespace {

void require_size(std::int64_t size) {
  if (size < 0) fail(Errc::invalid_argument, "a size cannot be ", size, "; it must be at least 0");
}

/// A bijection of `hash + word` in which every bit affects all the others.
std::uint64_t absorb(std::uint64_t hash, std::uint64_t word) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  for (hash += word + 1; const unsigned shift : {32U, 29U, 32U}) {
    hash *= golden_ratio;
    hash ^= hash >> shift;
  }
  return hash;
}

}  // namespace

std::string_view scalar_type_name(ScalarType type) {
#define SYMWALK_ROW(name, text) text,
  static constexpr std::array names{SYMWALK_SCALAR_TYPES(SYMWALK_ROW)};
#undef SYMWALK_ROW
  return names.at(std::to_underlying(type));
}

std::ostream& operator<<(std::ostream& out, ScalarType type) {
  return out << scalar_type_name(type);
}

Shape::Shape(ScalarType type, std::vector<std::int64_t> sizes, Mask symbolic_dims)
    : type_(type), sizes_(std::move(sizes)), symbolic_dims_(std::move(symbolic_dims)) {
  std::ranges::for_each(sizes_, require_size);
  if (symbolic_dims_ && symbolic_dims_->size() != sizes_.size()) {
    fail(Errc::invalid_argument, *this, " has ", dim(), " dimension(s), but the mask has ",
         symbolic_dims_->size(), "; give one flag for each");
  }
}

std::size_t Shape::place_of(std::int64_t dimension) const {
  if (dimension < 0 || dimension >= dim()) {
    fail(Errc::invalid_argument, *this, " has no dimension ", dimension, "; its rank is ", dim());
  }
  return static_cast<std::size_t>(dimension);
}

std::int64_t Shape::size(std::int64_t dimension) const { return sizes_[place_of(dimension)]; }

void Shape::set_size(std::int64_t dimension, std::int64_t size) {
  require_size(size);
  sizes_[place_of(dimension)] = size;
}

std::int64_t Shape::numel() const {
  if (std::ranges::contains(sizes_, 0)) return 0;
  std::int64_t product = 1;
  for (const std::int64_t size : sizes_) {
    if (__builtin_mul_overflow(product, size, &product)) {
      fail(Errc::overflow, "the number of elements of ", *this, " does not fit in 64 bits");
    }
  }
  return product;
}

std::uint64_t Shape::hash(bool bake_in_sizes) const {
  std::uint64_t hash = absorb(absorb(0, static_cast<std::uint64_t>(type_)), sizes_.size());
  if (bake_in_sizes) {
    for (const std::int64_t size : sizes_) hash = absorb(hash, static_cast<std::uint64_t>(size));
  }
  return hash;
}

std::string Shape::to_string() const {
  std::string text = std::string(scalar_type_name(type_)) + '[';
  for (std::size_t i = 0; i < sizes_.size(); ++i) {
    text += (i == 0 ? "" : ",") + std::to_string(sizes_[i]);
  }
  return text + ']';
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << shape.to_string(); }

}  // namespace symwalk
