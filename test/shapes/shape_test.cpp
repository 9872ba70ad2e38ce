#include <algorithm>

#include "support/catch.hpp"
#include "symwalk/shapes.hpp"

using namespace symwalk;

namespace {

using Ints = std::vector<std::int64_t>;
constexpr ScalarType real = ScalarType::float32;

/// In `mask`, `s` is a symbolic dimension and `-` is a fixed one.
Shape shape(Ints sizes, std::string_view mask) {
  std::vector<bool> flags;
  for (const char flag : mask) flags.push_back(flag == 's');
  return {real, std::move(sizes), flags};
}

/// The mask that the op gives a result of that rank.
std::string inferred(const ShapeOp& op, const std::vector<Shape>& inputs, std::size_t rank,
                     const ShapeRegistry& registry = ShapeRegistry::standard()) {
  std::vector<Shape> results{Shape(real, Ints(rank, 1))};
  apply_symbolic_shapes(op, inputs, results, registry);
  if (!results[0].symbolic_dims()) return "absent";
  std::string mask;
  for (const bool flag : *results[0].symbolic_dims()) mask += flag ? 's' : '-';
  return mask;
}

std::string result_of(const ShapeOp& op, const std::vector<Sizes>& inputs) {
  return to_text(ShapeRegistry::standard().run(op, inputs).at(0));
}

}  // namespace

TEST_CASE("a Shape is a type, sizes and perhaps a mask", "[Shape]") {
  const Shape none;
  CHECK((none.scalar_type() == ScalarType::undefined && none.dim() == 0 && none.numel() == 1));
  Shape matrix(real, {2, 3});
  CHECK((concat(matrix) == "Float[2,3]" && matrix.numel() == 6 && !matrix.symbolic_dims()));
  const Shape masked = matrix.with_symbolic_dims(std::vector{false, false});
  CHECK((masked == matrix && masked.symbolic_dims() && !matrix.symbolic_dims()));
  CHECK(masked.hash(true) == matrix.hash(true));
  CHECK(Shape(real, {3, 2}).hash(true) != matrix.hash(true));
  CHECK(Shape(real, {7, 9}).hash(false) == matrix.hash(false));
  CHECK(Shape(real, {2}).hash(false) != matrix.hash(false));
  matrix.set_scalar_type(ScalarType::int64);
  CHECK((matrix != masked && matrix.hash(false) != masked.hash(false)));
  matrix.set_size(1, 5);
  CHECK((matrix.size(1) == 5 && matrix.sizes() == Ints{2, 5} && matrix.to_string() == "Long[2,5]"));
  CHECK_ERROR(matrix.size(2), invalid_argument, "no dimension 2");
  CHECK_ERROR(matrix.set_size(-1, 1), invalid_argument, "no dimension -1");
  CHECK_ERROR(matrix.set_size(0, -1), invalid_argument, "-1");
  CHECK_ERROR(matrix.with_symbolic_dims(std::vector{true}), invalid_argument, "the mask has 1");
  constexpr std::int64_t huge = std::int64_t{1} << 32;
  CHECK_ERROR(Shape(real, {huge, huge}).numel(), overflow, "64 bits");
  CHECK(Shape(real, {huge, huge, 0}).numel() == 0);
}

TEST_CASE("the standard functions give PyTorch's sizes", "[shape rules]") {
  CHECK(result_of({"add"}, {{5, 1, 4}, {3, 1}, {}}) == "[5, 3, 4]");
  CHECK(result_of({"matmul"}, {{7, 1, 2, 3}, {5, 3, 4}}) == "[7, 5, 2, 4]");
  CHECK(result_of({"matmul"}, {{3}, {5, 3, 4}}) == "[5, 4]");
  CHECK(result_of({"matmul"}, {{3}, {3}}) == "[]");
  CHECK(result_of({"convolution", {{"stride", {2, 1}}, {"padding", {4, 2}}, {"dilation", {3, 1}}}},
                  {{20, 16, 50, 100}, {33, 16, 3, 5}, {33}}) == "[20, 33, 26, 100]");
  CHECK(result_of({"convolution", {{"groups", {2}}}}, {{4, 9}, {6, 2, 3}}) == "[6, 7]");
  CHECK(result_of({"max_pool", {{"kernel_size", {3, 2}}}}, {{8, 10, 7}}) == "[8, 3, 3]");
  CHECK(result_of({"reshape", {{"shape", {-1, 4}}}}, {{2, 3, 4}}) == "[6, 4]");
  CHECK(result_of({"cat", {{"dim", {-1}}}}, {{2, 3}, {2, 0}, {2, 4}}) == "[2, 7]");
  CHECK(result_of({"cat", {{"dim", {1}}}}, {{0}, {2, 3}, {0}}) == "[2, 3]");
  CHECK(result_of({"transpose", {{"dim0", {0}}, {"dim1", {-1}}}}, {{2, 3, 4}}) == "[4, 3, 2]");
  CHECK(result_of({"permute", {{"dims", {1, 2, 0}}}}, {{2, 3, 4}}) == "[3, 4, 2]");
  CHECK(result_of({"sum", {{"dim", {0, -1}}, {"keepdim", {1}}}}, {{2, 3, 4}}) == "[1, 3, 1]");
  CHECK(result_of({"mean"}, {{2, 3}}) == "[]");

  CHECK_ERROR(result_of({"add"}, {{2}, {3}}), invalid_argument, "broadcast of [2] and [3]");
  CHECK_ERROR(result_of({"matmul"}, {{2, 3}, {4, 5}}), invalid_argument, "inner sizes");
  CHECK_ERROR(result_of({"matmul"}, {{2, 3}}), arity, "at least 2");
  CHECK_ERROR(result_of({"convolution"}, {{1, 3, 2}, {4, 3, 3}}), invalid_argument, "must fit");
  CHECK_ERROR(result_of({"convolution", {{"padding", {2}}}}, {{1, 3, 0}, {4, 3, 1}}),
              invalid_argument, "empty");
  CHECK_ERROR(result_of({"view", {{"shape", {-1, 0}}}}, {{0}}), invalid_argument, "any size");
  CHECK_ERROR(result_of({"view", {{"shape", {-1, -1}}}}, {{4}}), invalid_argument, "only one");
  CHECK_ERROR(result_of({"view", {{"shape", {-1, 3}}}}, {{4}}), invalid_argument, "divide");
  CHECK_ERROR(result_of({"cat", {{"axis", {1}}}}, {{2, 3}}), invalid_argument, "no attribute axis");
  CHECK_ERROR(result_of({"sum", {{"dim", {1, -1}}}}, {{2, 3}}), invalid_argument, "twice");
  CHECK_ERROR(result_of({"fft"}, {{2}}), unknown_function, "fft");
}

TEST_CASE("slices and pooling windows are counted as a loop would", "[shape rules]") {
  for (int size = 0; size <= 6; ++size) {
    for (int start = -8; start <= 8; ++start) {
      for (int end = -8; end <= 8; end += 2) {
        const auto place = [&](int index) {
          return std::clamp(index < 0 ? index + size : index, 0, size);
        };
        int count = 0;
        for (int i = place(start); i < place(end); i += 2) ++count;
        CHECK(shape_rules::slice({size}, 0, start, end, 2)[0].expect_int() == count);
      }
    }
  }
  for (int size = 4; size <= 12; ++size) {
    for (int stride = 1; stride <= 5; ++stride) {
      // With a kernel of 3 and padding 1, a window is added while the last one left some over.
      int count = 1;
      for (int first = -1; first + 3 < size + 1 && first + stride < size; first += stride) ++count;
      CHECK(shape_rules::pooling({size}, {3}, {{stride}, {1}}, true)[0].expect_int() == count);
    }
  }
}

TEST_CASE("a rule guards validity alone, at its caller's line", "[shape rules]") {
  ShapeEnv env;
  const Sizes x = env.create_tensor("x", {4, 6}).sizes;
  const SymInt rows = shape_rules::reshape(shape_rules::broadcast(x, {6}), {-1, 4})[0];
  const std::uint32_t line = __LINE__ - 1;
  CHECK(rows.hint() == 6);
  const GuardChecker checker = env.guard_set().compile();
  CHECK((checker({2, 6}) && checker({2, 1}) && !checker({3, 6}) && !checker({2, 2})));
  CHECK(checker.explain({2, 2}).value().origin.back().line == line);
}

TEST_CASE("symbolic dimensions pass through ops", "[apply_symbolic_shapes]") {
  const Shape image = shape({8, 3, 64, 64}, "s--s");
  CHECK(inferred({"convolution", {{"stride", {2}}}}, {image, shape({16, 3, 3, 3}, "----")}, 4) ==
        "s--s");
  CHECK(inferred({"max_pool", {{"kernel_size", {2, 2}}}}, {image}, 4) == "s--s");
  CHECK(inferred({"reshape", {{"shape", {-1, 192}}}}, {image}, 2) == "s-");
  CHECK(inferred({"sum", {{"dim", {0}}, {"keepdim", {1}}}}, {image}, 4) == "---s");
  CHECK(inferred({"transpose", {{"dim0", {0}}, {"dim1", {1}}}}, {image}, 4) == "-s-s");
  CHECK(inferred({"slice", {{"end", {4}}}}, {image}, 4) == "s--s");
  CHECK(inferred({"add"}, {shape({5, 5}, "ss"), shape({5, 1}, "--")}, 2) == "-s");
  CHECK(inferred({"cat"}, {shape({5, 3}, "ss"), shape({2, 3}, "--")}, 2) == "s-");
  // The upper bounds need not be valid operands themselves.
  CHECK(inferred({"matmul"}, {shape({4, 9}, "ss"), shape({5, 2}, "--")}, 2) == "s-");
  CHECK_ERROR(inferred({"matmul"}, {shape({4, 3}, "ss"), shape({5, 2}, "--")}, 2), invalid_argument,
              "inner");
  CHECK_ERROR(inferred({"relu"}, {image}, 3), invalid_argument, "rank 4");
}

TEST_CASE("a mask is absent where it is not known", "[apply_symbolic_shapes]") {
  const Shape unknown(real, {4, 5});
  CHECK(inferred({"fft"}, {shape({4}, "s")}, 1) == "absent");
  CHECK(inferred({"relu"}, {unknown}, 2) == "absent");
  CHECK(inferred({"add"}, {unknown, shape({4, 5}, "--")}, 2) == "--");
  ShapeRegistry registry = ShapeRegistry::standard();
  registry.set_inference(false);
  CHECK(inferred({"relu"}, {shape({4}, "s")}, 1, registry) == "absent");
}

TEST_CASE("a user's function may branch", "[apply_symbolic_shapes]") {
  ShapeRegistry registry = ShapeRegistry::standard();
  registry.define("top4", [](const ShapeOp&, std::span<const Sizes> inputs) {
    const SymInt& size = inputs[0][0];
    return std::vector<Sizes>{{size > 4 ? SymInt(4) : size, 2}};
  });
  registry.define("unrolled", [](const ShapeOp&, std::span<const Sizes> inputs) {
    return std::vector<Sizes>{{inputs[0][0].guard_int() == 2 ? 7 : 1}};
  });
  CHECK(inferred({"top4"}, {shape({9}, "s")}, 2, registry) == "s-");
  CHECK(inferred({"top4"}, {shape({9}, "-")}, 2, registry) == "--");
  CHECK(inferred({"unrolled"}, {shape({9}, "s")}, 1, registry) == "s");
  CHECK(inferred({"unrolled"}, {shape({900}, "s")}, 1, registry) == "absent");
}
