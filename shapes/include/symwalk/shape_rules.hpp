#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "symwalk/sym_int.hpp"

namespace symwalk {

using Sizes = std::vector<SymInt>;

/// `[s0, 3, (s1 + 1)//2]`.
SYMWALK_API std::string to_text(const Sizes& sizes);

}  // namespace symwalk

/// The result sizes of common tensor operations, with PyTorch's conventions. None branches on a
/// symbolic size: each checks that its operands are valid, at the caller's line, and gives sizes
/// that are right wherever they are. Invalid operands are `Errc::invalid_argument`. A negative
/// dimension counts from the end.
namespace symwalk::shape_rules {

/// How a kernel moves. Each list has one value for all spatial dimensions, or one for each.
struct Window {
  Sizes stride{};  ///< By default 1 in a convolution, and the kernel's size in a pooling.
  Sizes padding{0};
  Sizes dilation{1};
};

SYMWALK_API SymInt numel(const Sizes& sizes);
SYMWALK_API Sizes contiguous_strides(const Sizes& sizes);

SYMWALK_API Sizes broadcast(const Sizes& a, const Sizes& b, Location where = Location::current());
/// Vectors, matrices, and batches of matrices, which broadcast.
SYMWALK_API Sizes matmul(const Sizes& a, const Sizes& b, Location where = Location::current());
/// `input` is `[batch, channels, ...]`, perhaps without the batch; `weight` is `[out_channels,
/// channels / groups, ...]`.
SYMWALK_API Sizes convolution(const Sizes& input, const Sizes& weight, const Window& window = {},
                              const SymInt& groups = 1, Location where = Location::current());
/// Over the last `kernel.size()` dimensions.
SYMWALK_API Sizes pooling(const Sizes& input, const Sizes& kernel, const Window& window = {},
                          bool ceil_mode = false, Location where = Location::current());
/// One size may be the constant -1, which stands for what is left.
SYMWALK_API Sizes reshape(const Sizes& input, Sizes sizes, Location where = Location::current());
SYMWALK_API Sizes cat(std::span<const Sizes> inputs, std::int64_t dim,
                      Location where = Location::current());
/// `input[start:end:step]` along `dim`, clamped as in Python. The step must be positive.
SYMWALK_API Sizes slice(Sizes input, std::int64_t dim, const std::optional<SymInt>& start,
                        const std::optional<SymInt>& end, const SymInt& step = 1,
                        Location where = Location::current());
SYMWALK_API Sizes transpose(Sizes input, std::int64_t dim0, std::int64_t dim1);
SYMWALK_API Sizes permute(const Sizes& input, const std::vector<std::int64_t>& dims);
/// Over `dims`, or over all dimensions if there are none.
SYMWALK_API Sizes reduction(const Sizes& input, const std::vector<std::int64_t>& dims = {},
                            bool keepdim = false);

}  // namespace symwalk::shape_rules
