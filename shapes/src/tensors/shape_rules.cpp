#include "symwalk/shape_rules.hpp"

#include <algorithm>

namespace symwalk {

std::string to_text(const Sizes& sizes) {
  std::string text = "[";
  for (const SymInt& size : sizes) text += concat(text.size() == 1 ? "" : ", ", size);
  return text + ']';
}

namespace shape_rules {
namespace {

/// Sizes as they are at the hints, since an error is about those.
std::string at_hints(const Sizes& sizes) {
  Sizes shown;
  for (const SymInt& size : sizes) shown.push_back(size.hint() ? size.hint().value_or(0) : size);
  return to_text(shown);
}

/// Checks the operands of one use of a rule, and shows them if they are invalid.
class Checks {
 public:
  Checks(std::string_view rule, std::vector<const Sizes*> operands, Location where)
      : rule_(rule), operands_(std::move(operands)), where_(where) {}

  void operator()(const SymBool& condition, std::string_view requirement) const {
    if (expect_true(condition, requirement, where_)) return;
    std::string shown;
    for (const Sizes* sizes : operands_) shown += (shown.empty() ? "" : " and ") + at_hints(*sizes);
    fail(Errc::invalid_argument, rule_, " of ", shown, ": ", requirement);
  }

 private:
  std::string_view rule_;
  std::vector<const Sizes*> operands_;
  Location where_;
};

std::size_t place_of(std::int64_t dim, const Sizes& sizes) {
  const std::int64_t rank = std::ssize(sizes);
  if (dim < -rank || dim >= rank) {
    fail(Errc::invalid_argument, at_hints(sizes), " has no dimension ", dim, "; its rank is ",
         rank);
  }
  return static_cast<std::size_t>(dim < 0 ? dim + rank : dim);
}

/// Which dimensions are listed; none may be listed twice.
std::vector<bool> mask_of(const std::vector<std::int64_t>& dims, const Sizes& sizes) {
  std::vector<bool> listed(sizes.size());
  for (const std::int64_t dim : dims) {
    const std::size_t place = place_of(dim, sizes);
    if (listed[place]) fail(Errc::invalid_argument, "the dimension ", place, " is listed twice");
    listed[place] = true;
  }
  return listed;
}

/// A tensor of rank 0 takes the dimensions 0 and -1 in a transpose or a reduction.
bool is_scalar_dim(const Sizes& sizes, std::int64_t dim) {
  return sizes.empty() && (dim == 0 || dim == -1);
}

/// Of two sizes that are equal, a concrete one if there is any.
const SymInt& plainer(const SymInt& a, const SymInt& b) { return b.maybe_as_int() ? b : a; }

SymInt broadcast_size(const SymInt& a, const SymInt& b, const Checks& require) {
  if (a.is(b) || b.maybe_as_int() == 1) return a;
  if (a.maybe_as_int() == 1) return b;
  require((a == b) | (a == 1) | (b == 1), "sizes that meet must be equal, or one must be 1");
  if (a.maybe_as_int() || b.maybe_as_int()) return plainer(a, b);
  return where(a == 1, b, a).simplified();
}

Sizes broadcast_all(std::span<const SymInt> a, std::span<const SymInt> b, const Checks& require) {
  if (a.size() < b.size()) std::swap(a, b);
  Sizes result(a.begin(), a.end());
  const std::size_t extra = a.size() - b.size();
  for (std::size_t i = 0; i < b.size(); ++i) {
    result[extra + i] = broadcast_size(a[extra + i], b[i], require);
  }
  return result;
}

/// One spatial dimension of a Window.
struct Motion {
  SymInt stride;
  SymInt padding;
  SymInt extent;  ///< From the kernel's first element to its last.
};

Motion motion_of(const Window& window, std::span<const SymInt> kernel, std::size_t i,
                 const SymInt& default_stride, const Checks& require) {
  const auto pick = [&](const Sizes& values) -> const SymInt& {
    require(values.size() == 1 || values.size() == kernel.size(),
            "a stride, padding or dilation has one value, or one for each spatial dimension");
    return values[values.size() == 1 ? 0 : i];
  };
  const SymInt stride = window.stride.empty() ? default_stride : pick(window.stride);
  require(kernel[i] >= 1, "the kernel must not be empty");
  require(stride >= 1, "the stride must be positive");
  require(pick(window.dilation) >= 1, "the dilation must be positive");
  require(pick(window.padding) >= 0, "the padding must not be negative");
  return {stride, pick(window.padding), pick(window.dilation) * (kernel[i] - 1) + 1};
}

}  // namespace

SymInt numel(const Sizes& sizes) {
  if (std::ranges::any_of(sizes, [](const SymInt& size) { return size.is(0); })) return 0;
  SymInt product = 1;
  for (const SymInt& size : sizes) product *= size;
  return product;
}

Sizes contiguous_strides(const Sizes& sizes) {
  Sizes strides(sizes.size(), 1);
  for (std::size_t i = sizes.size(); i-- > 1;) {
    strides[i - 1] =
        strides[i] * (statically_known_true(sizes[i] >= 1) ? sizes[i] : max(sizes[i], 1));
  }
  return strides;
}

Sizes broadcast(const Sizes& a, const Sizes& b, Location where) {
  return broadcast_all(a, b, Checks("broadcast", {&a, &b}, where));
}

Sizes matmul(const Sizes& a, const Sizes& b, Location where) {
  const Checks require("matmul", {&a, &b}, where);
  require(!a.empty() && !b.empty(), "each operand needs a dimension");
  const std::size_t a_batch = a.size() - std::min<std::size_t>(a.size(), 2);
  const std::size_t b_batch = b.size() - std::min<std::size_t>(b.size(), 2);
  require(a.back() == b[b_batch], "the inner sizes must be equal");
  Sizes result = broadcast_all({a.data(), a_batch}, {b.data(), b_batch}, require);
  if (a.size() > 1) result.push_back(a[a_batch]);
  if (b.size() > 1) result.push_back(b.back());
  return result;
}

Sizes convolution(const Sizes& input, const Sizes& weight, const Window& window,
                  const SymInt& groups, Location where) {
  const Checks require("convolution", {&input, &weight}, where);
  require(weight.size() >= 3, "the weight needs two channel dimensions and a spatial one");
  require(input.size() == weight.size() || input.size() + 1 == weight.size(),
          "the input must have the weight's rank, or one less");
  const auto kernel = std::span(weight).subspan(2);
  const std::size_t channels = input.size() - kernel.size() - 1;
  require(groups >= 1, "the number of groups must be positive");
  require(mod(weight[0], groups, where) == 0, "the groups must divide the output channels");
  require(input[channels] == weight[1] * groups,
          "the input's channels must be the weight's times the groups");
  Sizes result = input;
  result[channels] = weight[0];
  for (std::size_t i = 0; i < kernel.size(); ++i) {
    const Motion motion = motion_of(window, kernel, i, 1, require);
    SymInt& size = result[channels + 1 + i];
    require(size >= 1, "a spatial dimension must not be empty");
    const SymInt room = size + (2 * motion.padding - motion.extent);
    require(room >= 0, "the kernel must fit in the padded input");
    size = (floordiv(room, motion.stride, where) + 1).simplified();
  }
  return result;
}

Sizes pooling(const Sizes& input, const Sizes& kernel, const Window& window, bool ceil_mode,
              Location where) {
  const Checks require("pooling", {&input, &kernel}, where);
  require(!kernel.empty() && kernel.size() <= input.size(),
          "the kernel needs a dimension, and no more than the input has");
  Sizes result = input;
  for (std::size_t i = 0; i < kernel.size(); ++i) {
    const Motion motion = motion_of(window, kernel, i, kernel[i], require);
    require(2 * motion.padding <= kernel[i], "the padding must be at most half the kernel");
    SymInt& size = result[input.size() - kernel.size() + i];
    require(size >= 1, "a pooled dimension must not be empty");
    const SymInt room = size + (2 * motion.padding - motion.extent);
    // Rounding up never adds a window that would start in the padding after the input.
    const SymInt last = ceil_mode ? min(ceildiv(room, motion.stride, where),
                                        floordiv(size + (motion.padding - 1), motion.stride, where))
                                  : floordiv(room, motion.stride, where);
    require(last >= 0, "the kernel must fit in the padded input");
    size = (last + 1).simplified();
  }
  return result;
}

Sizes reshape(const Sizes& input, Sizes sizes, Location where) {
  const Sizes wanted = sizes;
  const Checks require("reshape", {&input, &wanted}, where);
  SymInt* inferred = nullptr;
  for (SymInt& size : sizes) {
    if (size.maybe_as_int() == -1) {
      require(inferred == nullptr, "only one size may be -1");
      inferred = &size;
      size = 1;
    }
    require(size >= 0, "a size must be -1, or at least 0");
  }
  const SymInt total = numel(input);
  const SymInt given = numel(sizes);
  if (inferred == nullptr) {
    require(total == given, "the number of elements must stay the same");
  } else {
    require(given != 0, "-1 could be any size where the others hold no elements");
    require(mod(total, given, where) == 0, "the other sizes must divide the number of elements");
    *inferred = floordiv(total, given, where).simplified();
  }
  return sizes;
}

Sizes cat(std::span<const Sizes> inputs, std::int64_t dim, Location where) {
  if (inputs.empty()) fail(Errc::invalid_argument, "cat needs at least one input");
  // An empty vector, with which code often starts a list, fits any shape.
  const auto is_empty_vector = [](const Sizes& sizes) {
    return sizes.size() == 1 && sizes[0].is(0);
  };
  while (inputs.size() > 1 && is_empty_vector(inputs[0])) inputs = inputs.subspan(1);
  Sizes result = inputs[0];
  if (is_empty_vector(result)) return result;
  const std::size_t joined = place_of(dim, result);
  for (const Sizes& next : inputs.subspan(1)) {
    if (is_empty_vector(next)) continue;
    const Checks require("cat", {inputs.data(), &next}, where);
    require(next.size() == result.size(), "the inputs must have one rank");
    for (std::size_t i = 0; i < next.size(); ++i) {
      if (i == joined) {
        result[i] += next[i];
      } else {
        require(result[i] == next[i], "the inputs may differ only in the joined dimension");
        result[i] = plainer(result[i], next[i]);
      }
    }
  }
  return result;
}

Sizes slice(Sizes input, std::int64_t dim, const std::optional<SymInt>& start,
            const std::optional<SymInt>& end, const SymInt& step, Location where) {
  Checks("slice", {&input}, where)(step >= 1, "the step must be positive");
  SymInt& size = input[place_of(dim, input)];
  const auto clamped = [&](const SymInt& index) {
    if (const std::optional<std::int64_t> known = index.maybe_as_int()) {
      return *known < 0 ? max(size + index, 0) : min(size, index);
    }
    return symwalk::where(index < 0, max(size + index, 0), min(size, index));
  };
  const SymInt length = (end ? clamped(*end) : size) - (start ? clamped(*start) : 0);
  size = ceildiv(max(length, 0), step, where).simplified();
  return input;
}

Sizes transpose(Sizes input, std::int64_t dim0, std::int64_t dim1) {
  if (is_scalar_dim(input, dim0) && is_scalar_dim(input, dim1)) return input;
  std::swap(input[place_of(dim0, input)], input[place_of(dim1, input)]);
  return input;
}

Sizes permute(const Sizes& input, const std::vector<std::int64_t>& dims) {
  if (mask_of(dims, input).size() != dims.size()) {
    fail(Errc::invalid_argument, "permute of ", at_hints(input), " must list every dimension");
  }
  Sizes result;
  for (const std::int64_t dim : dims) result.push_back(input[place_of(dim, input)]);
  return result;
}

Sizes reduction(const Sizes& input, const std::vector<std::int64_t>& dims, bool keepdim) {
  if (dims.size() == 1 && is_scalar_dim(input, dims[0])) return input;
  const std::vector<bool> listed = mask_of(dims, input);
  Sizes result;
  for (std::size_t i = 0; i < input.size(); ++i) {
    if (!dims.empty() && !listed[i]) {
      result.push_back(input[i]);
    } else if (keepdim) {
      result.emplace_back(1);
    }
  }
  return result;
}

}  // namespace shape_rules
}  // namespace symwalk
