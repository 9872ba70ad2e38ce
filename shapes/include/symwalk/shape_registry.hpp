#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "symwalk/shape.hpp"
#include "symwalk/shape_rules.hpp"

namespace symwalk {

/// One use of a tensor operation: `{"convolution", {{"stride", {2}}, {"padding", {1}}}}`.
struct ShapeOp {
  std::string name;
  std::map<std::string, std::vector<SymInt>, std::less<>> attributes{};
};

/// The sizes of each result from those of each input. It may branch on them, and throws an Error
/// on operands that are not valid.
using ShapeFunction = std::function<std::vector<Sizes>(const ShapeOp&, std::span<const Sizes>)>;

/// Shape functions by the names of their ops. To extend the standard ones, copy `standard()`.
class SYMWALK_API ShapeRegistry {
 public:
  /// The functions of shape_rules.hpp, under the names that docs/shapes.md lists.
  static const ShapeRegistry& standard();

  /// Replaces any function of that name.
  ShapeRegistry& define(std::string name, ShapeFunction function);
  /// Null if there is none.
  [[nodiscard]] const ShapeFunction* find(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> names() const;
  /// Runs the op's function; `Errc::unknown_function` if it has none.
  [[nodiscard]] std::vector<Sizes> run(const ShapeOp& op, std::span<const Sizes> inputs) const;

  /// While inference is off, `apply_symbolic_shapes` does nothing.
  void set_inference(bool on) { inference_ = on; }
  [[nodiscard]] bool inference() const { return inference_; }

 private:
  std::map<std::string, ShapeFunction, std::less<>> functions_;
  bool inference_ = true;
};

/// Sets each result's mask: a dimension is symbolic unless it has one size for all valid sizes of
/// the inputs' symbolic dimensions, from 0 to their bounds. A mask is absent if the op has no
/// function, if it depends on an input's absent mask, or if the function has too many paths.
SYMWALK_API void apply_symbolic_shapes(const ShapeOp& op, const std::vector<Shape>& inputs,
                                       std::vector<Shape>& results,
                                       const ShapeRegistry& registry = ShapeRegistry::standard());

}  // namespace symwalk
