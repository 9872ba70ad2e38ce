#include "symwalk/shape_registry.hpp"

#include <algorithm>
#include <initializer_list>

namespace symwalk {
namespace {

using Inputs = std::span<const Sizes>;
using Names = std::vector<std::string_view>;

/// Reads the attributes of a standard op.
class Attributes {
 public:
  /// One that is not `known` is an error, since a misspelt one would silently take its default.
  Attributes(const ShapeOp& op, const Names& known) : op_(op) {
    for (const auto& [name, values] : op.attributes) {
      if (std::ranges::contains(known, name)) continue;
      std::string list;
      for (const std::string_view each : known) list += concat(list.empty() ? "" : ", ", each);
      fail(Errc::invalid_argument, op.name, " has no attribute ", name, "; it takes ",
           list.empty() ? "none" : list);
    }
  }

  [[nodiscard]] Sizes list(std::string_view name,
                           const std::optional<Sizes>& otherwise = {}) const {
    const auto found = op_.attributes.find(name);
    if (found != op_.attributes.end()) return found->second;
    if (!otherwise) fail(Errc::invalid_argument, op_.name, " needs the attribute ", name);
    return *otherwise;
  }
  [[nodiscard]] std::optional<SymInt> maybe(std::string_view name) const {
    return op_.attributes.contains(name) ? std::optional(one(name)) : std::nullopt;
  }
  [[nodiscard]] SymInt one(std::string_view name) const {
    const Sizes values = list(name);
    if (values.size() != 1) {
      fail(Errc::invalid_argument, "the attribute ", name, " of ", op_.name,
           " must have one value, not ", values.size());
    }
    return values[0];
  }
  /// The value, or 0 if it is absent.
  [[nodiscard]] std::int64_t integer(std::string_view name) const {
    return maybe(name).value_or(0).guard_int();
  }
  [[nodiscard]] std::vector<std::int64_t> integers(std::string_view name) const {
    std::vector<std::int64_t> values;
    for (const SymInt& value : list(name, Sizes())) values.push_back(value.guard_int());
    return values;
  }
  [[nodiscard]] shape_rules::Window window() const {
    return {list("stride", Sizes()), list("padding", Sizes{0}), list("dilation", Sizes{1})};
  }

 private:
  const ShapeOp& op_;
};

/// A standard function, which has one result.
struct Rule {
  Names ops;
  std::size_t least_inputs;
  std::size_t most_inputs;
  Names attributes;
  Sizes (*result)(const Attributes& attributes, Inputs inputs);

  std::vector<Sizes> operator()(const ShapeOp& op, Inputs inputs) const {
    if (inputs.size() < least_inputs || inputs.size() > most_inputs) {
      fail(Errc::arity, op.name, " takes at ", inputs.size() < least_inputs ? "least " : "most ",
           std::clamp(inputs.size(), least_inputs, most_inputs), " input(s), not ", inputs.size());
    }
    return {result(Attributes(op, attributes), inputs)};
  }
};

Sizes broadcast_inputs(const Attributes& /*none*/, Inputs inputs) {
  Sizes result = inputs[0];
  for (const Sizes& next : inputs.subspan(1)) result = shape_rules::broadcast(result, next);
  return result;
}

Sizes convolve(const Attributes& given, Inputs inputs) {
  if (inputs.size() == 3 && !inputs[1].empty() &&
      (inputs[2].size() != 1 || !expect_true(inputs[2][0] == inputs[1][0]))) {
    fail(Errc::invalid_argument, "the bias ", to_text(inputs[2]),
         " of a convolution must have one element for each output channel");
  }
  return shape_rules::convolution(inputs[0], inputs[1], given.window(),
                                  given.maybe("groups").value_or(1));
}

std::vector<Rule> standard_rules() {
  namespace rules = shape_rules;
  constexpr std::size_t many = SIZE_MAX;
  return {
      {{"broadcast", "add", "sub", "mul", "div", "where", "relu"}, 1, many, {}, broadcast_inputs},
      {{"matmul"},
       2,
       2,
       {},
       [](const Attributes&, Inputs in) { return rules::matmul(in[0], in[1]); }},
      {{"convolution"}, 2, 3, {"stride", "padding", "dilation", "groups"}, convolve},
      {{"pooling", "max_pool", "avg_pool"},
       1,
       1,
       {"kernel_size", "stride", "padding", "dilation", "ceil_mode"},
       [](const Attributes& given, Inputs in) {
         return rules::pooling(in[0], given.list("kernel_size"), given.window(),
                               given.integer("ceil_mode") != 0);
       }},
      {{"reshape", "view"},
       1,
       1,
       {"shape"},
       [](const Attributes& given, Inputs in) {
         return rules::reshape(in[0], given.list("shape"));
       }},
      {{"cat"},
       1,
       many,
       {"dim"},
       [](const Attributes& given, Inputs in) { return rules::cat(in, given.integer("dim")); }},
      {{"slice"},
       1,
       1,
       {"dim", "start", "end", "step"},
       [](const Attributes& given, Inputs in) {
         return rules::slice(in[0], given.integer("dim"), given.maybe("start"), given.maybe("end"),
                             given.maybe("step").value_or(1));
       }},
      {{"transpose"},
       1,
       1,
       {"dim0", "dim1"},
       [](const Attributes& given, Inputs in) {
         const std::int64_t first = given.one("dim0").guard_int();
         return rules::transpose(in[0], first, given.one("dim1").guard_int());
       }},
      {{"permute"},
       1,
       1,
       {"dims"},
       [](const Attributes& given, Inputs in) {
         return rules::permute(in[0], given.integers("dims"));
       }},
      {{"reduction", "sum", "mean", "prod", "amax", "amin", "any", "all"},
       1,
       1,
       {"dim", "keepdim"},
       [](const Attributes& given, Inputs in) {
         return rules::reduction(in[0], given.integers("dim"), given.integer("keepdim") != 0);
       }},
  };
}

}  // namespace

const ShapeRegistry& ShapeRegistry::standard() {
  static const ShapeRegistry registry = [] {
    ShapeRegistry made;
    for (const Rule& rule : standard_rules()) {
      for (const std::string_view op : rule.ops) made.define(std::string(op), rule);
    }
    return made;
  }();
  return registry;
}

ShapeRegistry& ShapeRegistry::define(std::string name, ShapeFunction function) {
  if (!function) fail(Errc::invalid_argument, "the shape function for ", name, " is empty");
  functions_.insert_or_assign(std::move(name), std::move(function));
  return *this;
}

const ShapeFunction* ShapeRegistry::find(std::string_view name) const {
  const auto found = functions_.find(name);
  return found == functions_.end() ? nullptr : &found->second;
}

std::vector<std::string> ShapeRegistry::names() const {
  std::vector<std::string> names;
  names.reserve(functions_.size());
  for (const auto& [name, function] : functions_) names.push_back(name);
  return names;
}

std::vector<Sizes> ShapeRegistry::run(const ShapeOp& op, std::span<const Sizes> inputs) const {
  const ShapeFunction* function = find(op.name);
  if (function == nullptr) {
    fail(Errc::unknown_function, op.name, " has no shape function; ShapeRegistry::define adds one");
  }
  return (*function)(op, inputs);
}

}  // namespace symwalk
