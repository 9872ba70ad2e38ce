#include "symwalk/compile.hpp"

#include <array>
#include <future>

#include "support/catch.hpp"
#include "symwalk/builders.hpp"

namespace {

using namespace symwalk;

Compiled compiled(std::string_view text, const Ranges& ranges = {},
                  const CompileOptions& options = {}) {
  Program program;
  return compile(program.parse(text), ranges, options);
}

}  // namespace

TEST_CASE("a call gives the reference evaluator's results and errors", "[compile]") {
  const CompileOptions options{.backend = GENERATE(Backend::jit, Backend::vm, Backend::exact)};
  CHECK(compiled("a*b // c", {}, options)({INT64_MAX, 6, 7}) == 7905747460161236406);
  CHECK(compiled("a // 3", {{"a", {0, 10}}}, options)({-1}) == -1);
  CHECK_ERROR(compiled("a // b", {}, options)({1, 0}), undefined, "b = 0");
  CHECK_ERROR(compiled("a*a", {}, options)({INT64_MAX}), overflow, "a*a");
  CHECK_ERROR(compiled("a*b", {}, options)({1}), arity, "2 arguments, not 1");
  CHECK(compiled("a*a", {}, options).evaluate({{"a", Integer(1) << 40}}) ==
        std::vector<Scalar>{Integer(1) << 80});
  CHECK(compiled("a / 2", {}, options).evaluate({{"a", 3}}) == std::vector<Scalar>{1.5});
  CHECK_ERROR(compiled("a*b", {}, options).evaluate({{"a", 1}}), unbound_symbol, "b");

  Word result = 0;
  const Compiled guard = compiled("Eq(a % b, 0)", {}, options);
  CHECK_FALSE(guard.try_run(std::array<Word, 2>{4, 0}, {&result, 1}));
  CHECK((guard.try_run(std::array<Word, 2>{4, 2}, {&result, 1}) && result == 1));
}

TEST_CASE("several expressions take their arguments in the caller's order", "[compile]") {
  Program program;
  const Compiled both = compile({program.parse("a // b"), program.parse("a % b < 2")}, {},
                                {.parameters = {"b", "unused", "a"}});
  std::array<Word, 2> results{};
  both.run(std::array<Word, 3>{5, 0, -14}, results);
  CHECK(results == std::array<Word, 2>{-3, 1});
  CHECK(both.result_types()[1] == Type::boolean);
  CHECK_ERROR(both({5, 0, -14}), arity, "2 results");
  CHECK_ERROR(compile(std::vector<Expr>()), invalid_argument, "empty");
}

TEST_CASE("values beyond the registers live on the stack", "[compile]") {
  // Every term is needed until the second sum, and the library is called in between.
  const int count = GENERATE(4, 5, 6, 7, 11, 12, 13, 100, 5000, 17000);
  Program program;
  const Expr a = program.symbol("a");
  std::vector<Expr> terms;
  for (int k = 1; k <= count; ++k) terms.push_back(a + k);
  const Expr total = pow_by_natural(add(terms) - add(terms) + 3, a) + maximum(terms);
  for (const Backend backend : {Backend::jit, Backend::vm}) {
    const Compiled code = compile(total, {}, {.backend = backend});
    CHECK(code({4}) == 81 + 4 + count);
    CHECK((code.backend() == Backend::exact) == (count == 17000));
  }
}

TEST_CASE("division by a constant is exact at every multiple's edge", "[compile]") {
  for (const Word most : {Word{255}, Word{65535}, Word{INT32_MAX}, Word{1} << 40, INT64_MAX}) {
    for (const Word divisor : {3L, 7L, 10L, 641L, 1000003L, (1L << 31) - 1, (1L << 62) + 1}) {
      const Compiled code = compiled(concat("a // ", divisor), {{"a", {-most, most}}});
      std::vector<Word> points;
      for (Word k = 0; k < 100; ++k) {
        const Word multiple = std::max<Word>(most / divisor - k, 0) * divisor;
        points.insert(points.end(), {multiple, multiple - 1, -multiple, 1 - multiple, most - k});
      }
      std::vector<Word> batch(points.size());
      code.map({{"a", points}}, {}, {batch});
      for (std::size_t i = 0; i < points.size(); ++i) {
        const Word want = floordiv(Integer(points[i]), Integer(divisor)).to_int64();
        if (code({points[i]}) != want || batch[i] != want) FAIL(points[i] << " // " << divisor);
      }
    }
  }
}

TEST_CASE("threads share compiled code", "[compile]") {
  const Compiled code = compiled("a*a % 1000003");
  const auto sum = [&] {
    Word total = 0;
    // The second half overflows, and so runs the reference evaluator.
    for (Word k = 0; k < 200; ++k) total += code({k < 100 ? k : k << 40});
    return total;
  };
  auto other = std::async(std::launch::async, sum);
  CHECK(sum() == other.get());
}

TEST_CASE("a loop nest is tabulated in order, whatever its shape", "[batch]") {
  const Compiled code = compiled("ModularIndexing(i*n + j, 3, m)*1000 + k - i // 2");
  const auto [rows, columns, depth] = GENERATE(
      std::array<Word, 3>{3, 5, 2}, std::array<Word, 3>{700, 3, 5}, std::array<Word, 3>{2, 7, 600},
      std::array<Word, 3>{2, 2, 2049}, std::array<Word, 3>{1, 1025, 1},
      std::array<Word, 3>{4, 0, 3}, std::array<Word, 3>{30, 101, 100});
  std::vector<Word> want;
  for (Word i = 0; i < rows; ++i) {
    for (Word j = 0; j < columns; ++j) {
      for (Word k = 0; k < depth; ++k) want.push_back((i * 11 + j) / 3 % 7 * 1000 + k - i / 2);
    }
  }
  std::vector<Word> got(want.size());
  code.tabulate({{"i", rows}, {"j", columns}, {"k", depth}}, {{"n", 11}, {"m", 7}}, {got},
                {.threads = 2});
  CHECK((got == want));
}

TEST_CASE("a large nest is simplified only if no point of it can fail", "[batch]") {
  const std::string index = "ModularIndexing(i*n + j, n, m)*n + (i*n + j) % n + (i*n + j) // (m*n)";
  const std::vector<Loop> loops{{"i", 1000}, {"j", 999}};
  const Point sizes{{"m", 7}, {"n", 999}};
  std::vector<Word> got(count_points(loops));
  compiled(index).tabulate(loops, sizes, {got});
  std::vector<Word> want(got.size());
  for (Word k = 0; Word& value : want) {
    value = k % 6993 + k / 6993;
    ++k;
  }
  CHECK((got == want));
  CHECK_ERROR(compiled(index + " + 0*(1 // (i - 5))").tabulate(loops, sizes, {got}), undefined,
              "at point 4995: ");
}

TEST_CASE("a column may outgrow the bounds of its first rows", "[batch]") {
  std::vector<Word> column(6000);
  for (std::size_t i = 0; i < column.size(); ++i) {
    column[i] = i < 1100 ? 0 : (i % 2 == 0 ? 1 : -1) * (Word{1} << (i / 100));
  }
  std::vector<Word> got(column.size());
  compiled("Max(a, -a) // 3").map({{"a", column}}, {}, {got});
  for (Word& value : column) value = std::abs(value) / 3;
  CHECK((got == column));
}

TEST_CASE("a batch reports its first undefined point, and no untaken branch", "[batch]") {
  std::vector<Word> got(400'000);
  const std::vector<Loop> loops{{"i", 400}, {"j", 1000}};
  const BatchOptions options{.threads = GENERATE(1U, 3U)};
  compiled("Where(Ne(j, 5), 10 // (j - 5), 99)").tabulate(loops, {}, {got}, options);
  CHECK(std::vector(got.end() - 997, got.end() - 993) == std::vector<Word>{-5, -10, 99, 10});
  CHECK_ERROR(compiled("j // (i % 150 - 149)").tabulate(loops, {}, {got}, options), undefined,
              "at point 149000: ");
}

TEST_CASE("a batch refuses arrays that do not match", "[batch]") {
  const Compiled code = compiled("a + b");
  std::vector<Word> three(3);
  std::vector<Word> four(4);
  std::vector<Word> results(4);
  std::vector<double> reals(4);
  CHECK_ERROR(code.map({{"a", three}}, {{"b", 1}}, {results}), invalid_argument, "3 elements");
  CHECK_ERROR(code.map({{"a", four}}, {}, {results}), unbound_symbol, "b");
  CHECK_ERROR(code.map({{"a", four}}, {{"a", 1}, {"b", 1}}, {results}), name_clash, "a");
  CHECK_ERROR(code.map({{"a", reals}}, {{"b", 1}}, {results}), type, "a");
  CHECK_ERROR(code.map({{"a", four}}, {{"b", 1}}, {reals}), type, "result 0");
  CHECK_ERROR(code.map({{"a", four}}, {{"b", 1}}, {four}), invalid_argument, "overlaps");
  CHECK_ERROR(code.tabulate({{"a", 2}, {"b", 3}}, {}, {results}), invalid_argument, "6 points");
  CHECK_ERROR(code.tabulate_from(3, {{"a", 2}, {"b", 3}}, {}, {results}), invalid_argument, "6");
  CHECK_ERROR(count_points({{"a", -1}}), invalid_argument, "negative");
  CHECK_ERROR(count_points({{"a", INT64_MAX}, {"b", 2}}), limit, "2**63");
}
