#include <array>
#include <cmath>
#include <limits>
#include <memory>

#include "support/bridge.hpp"
#include "support/catch.hpp"
#include "symwalk/shapes.hpp"

using namespace symwalk;

namespace {

constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t edge = std::int64_t{1} << 62;

using Int = const SymInt&;

struct Operation {
  const char* text;
  SymInt (*run)(Int a, Int b);
};

const std::array<Operation, 18> operations{{
    {"a + b", [](Int a, Int b) { return a + b; }},
    {"a - b", [](Int a, Int b) { return a - b; }},
    {"a * b", [](Int a, Int b) { return a * b; }},
    {"a // b", [](Int a, Int b) { return floordiv(a, b); }},
    {"a % b", [](Int a, Int b) { return mod(a, b); }},
    {"CeilDiv(a, b)", [](Int a, Int b) { return ceildiv(a, b); }},
    {"TruncDiv(a, b)", [](Int a, Int b) { return trunc_div(a, b); }},
    {"TruncMod(a, b)", [](Int a, Int b) { return trunc_mod(a, b); }},
    {"CleanDiv(a, b)", [](Int a, Int b) { return clean_div(a, b); }},
    {"Min(a, b)", [](Int a, Int b) { return min(a, b); }},
    {"Max(a, b)", [](Int a, Int b) { return max(a, b); }},
    {"(a & b) ^ (a | ~b)", [](Int a, Int b) { return (a & b) ^ (a | ~b); }},
    {"a << b % 70", [](Int a, Int b) { return a << mod(b, 70); }},
    {"a >> b", [](Int a, Int b) { return a >> b; }},
    {"PowByNatural(a, b % 5)", [](Int a, Int b) { return pow_by_natural(a, mod(b, 5)); }},
    {"-a", [](Int a, Int) { return -a; }},
    {"Abs(a)", [](Int a, Int) { return abs(a); }},
    {"Where(a < b, a, b)", [](Int a, Int b) { return where(a < b, a, b); }},
}};

constexpr std::array<std::int64_t, 14> integers{
    least, least + 1, -edge - 1, -edge, -edge + 1, -7, -2, -1, 0, 1, 3, 63, edge, most};

}  // namespace

TEST_CASE("a concrete SymInt is its integer, at every edge", "[SymInt]") {
  CHECK(SymInt().expect_int() == 0);
  for (const std::int64_t value : integers) {
    const SymInt held = value;
    SymInt copy;
    copy = held;
    CHECK(SymInt::check_range(value) == (value >= -edge));
    CHECK((!copy.is_symbolic() && !copy.is_nested() && copy.is(value)));
    CHECK((copy.expect_int() == value && copy.as_int_unchecked() == value));
    CHECK((copy.maybe_as_int() == value && copy.hint() == value && copy.guard_int() == value));
    CHECK(SymInt(copy.node()).is(held));
    CHECK(concat(copy) == std::to_string(value));
  }
  CHECK_ERROR(SymInt(std::uint64_t{1} << 63U), overflow, "9223372036854775808");
}

TEST_CASE("arithmetic agrees with the reference, concrete and symbolic", "[SymInt]") {
  for (const auto& [text, run] : operations) {
    const reference::Expression expression(text);
    for (const std::int64_t a : integers) {
      for (const std::int64_t b : integers) {
        CAPTURE(text, a, b);
        const auto wanted =
            expression.at({{"a", reference::integer(a)}, {"b", reference::integer(b)}});
        if (wanted.too_big) continue;
        ShapeEnv env;
        const SymInt x = env.create_symbol("a", a, Range());
        const SymInt y = env.create_symbol("b", b, Range());
        if (!wanted.value) {
          CHECK_ERROR(run(a, b), undefined, "undefined");
          CHECK_ERROR(run(x, y), undefined, "undefined");
          continue;
        }
        const Scalar value = testing::to_scalar(*wanted.value);
        CHECK(run(x, y).node().hint() == value);
        CHECK(run(x, b).node().hint() == value);
        if (value.integer().fits_int64()) {
          CHECK(run(a, b).maybe_as_int() == value.integer().to_int64());
        } else {
          CHECK_ERROR(run(a, b), overflow, "64 bits");
        }
      }
    }
  }
}

TEST_CASE("arithmetic uses up temporaries, and leaves named values alone", "[SymInt]") {
  ShapeEnv env;
  const SymInt n = env.create_symbol("n", 6);
  SymInt total = n;
  total += total;
  total = (total + least) - (n + least) * 1;
  CHECK(((++total).hint() == 7 && n.hint() == 6));
  SymInt large = most;
  CHECK_ERROR(large += 1, overflow, "64 bits");
  CHECK_ERROR((n + 1) * (SymInt(least) - 1), overflow, "64 bits");
  CHECK(large.is(most));
}

TEST_CASE("comparisons of concrete values are concrete", "[SymInt]") {
  for (const std::int64_t a : integers) {
    for (const std::int64_t b : integers) {
      const SymInt x = a;
      const std::array ours{x == b, x != b, b > x, x <= b, b < x, x >= SymInt(b)};
      const std::array wanted{a == b, a != b, a<b, a <= b, a> b, a >= b};
      for (std::size_t i = 0; i < ours.size(); ++i) CHECK(ours[i].maybe_as_bool() == wanted[i]);
    }
  }
}

TEST_CASE("a symbolic value has an expression and a hint, but no value", "[SymInt]") {
  ShapeEnv env;
  const SymInt n = env.create_symbol("x.size(0)", 6);
  const SymInt twice = 2 * n;
  CHECK((twice.is_symbolic() && !twice.maybe_as_int() && twice.hint() == 12));
  CHECK_ERROR(twice.expect_int(), type, "guard_int");
  CHECK_ERROR((n > 1).expect_bool(), type, "guard_bool");
  CHECK_ERROR(SymInt((n > 1).node()), type, "boolean");
  CHECK(concat(twice) == "2*s0");
  CHECK((twice.is(2 * n) && !twice.is(n + n) && !twice.is(12) && SymInt(twice.node()).is(twice)));
  CHECK(twice.node().identity_hash() == (2 * n).node().identity_hash());
  CHECK((n * 0).maybe_as_int() == 0);
  CHECK((twice - n - n).simplified().maybe_as_int() == 0);
  CHECK(env.guards().empty());
}

TEST_CASE("values outlive their ShapeEnv, and free it when they go", "[SymInt]") {
  auto token = std::make_shared<int>();
  const std::weak_ptr<int> alive = token;
  SymInt survivor;
  {
    ShapeEnv env({.host_stack = [held = std::move(token)] { return Stack(); }});
    survivor = env.create_symbol("n", 5) + 1;
  }
  CHECK(survivor * 2 > 11);
  CHECK(survivor.node().env().guards().size() == 1);
  CHECK(!alive.expired());
  survivor = 0;
  CHECK(alive.expired());
}

TEST_CASE("values of two ShapeEnvs do not mix", "[SymInt]") {
  ShapeEnv one;
  ShapeEnv other;
  const SymInt a = one.create_symbol("a", 2);
  const SymInt b = other.create_symbol("b", 2);
  CHECK_ERROR(a + b, invalid_argument, "b belongs to another ShapeEnv");
  CHECK_ERROR(a == b, invalid_argument, "another ShapeEnv");
  CHECK_ERROR(one.evaluate(b), invalid_argument, "another ShapeEnv");
  CHECK(!a.is(b));
}

TEST_CASE("a long chain of layers stays within the limit on nesting", "[SymInt]") {
  ShapeEnv env;
  const SymInt input = env.create_symbol("n", 10);
  SymInt size = input;
  for (int layer = 0; layer < 2000; ++layer) size = floordiv(2 * size + 1, 2);
  CHECK(size.simplified().is(input));
}

TEST_CASE("a nested int is neither symbolic nor constant", "[nested]") {
  const SymInt j = SymInt::nested(1);
  CHECK((j.is_nested() && !j.is_symbolic() && !j.maybe_as_int() && !j.hint()));
  CHECK((concat(j) == "j1" && concat(3 * j) == "3*j1" && concat(j * 2 * 3) == "6*j1"));
  CHECK_ERROR(j.expect_int(), type, "nested int j1");
  CHECK_ERROR(j.guard_int(), unsupported, "nested int");
  CHECK_ERROR(j * j, unsupported, "multiplied by a constant");
  CHECK_ERROR(j * most * 2, overflow, "64 bits");
  for (const auto& [text, run] : operations) {
    CAPTURE(text);
    if (std::string_view(text) != "a * b") CHECK(testing::error_from([&] { run(j, 3); }));
  }
}

TEST_CASE("nested ints compare by the rules, and never guard", "[nested]") {
  ShapeEnv env;
  const SymInt n = env.create_symbol("n", 1);
  const SymInt j = SymInt::nested(1);
  const SymInt k = SymInt::nested(2);
  CHECK((j == SymInt::nested(1) && j != k && j != 2 * j && j != 1 && 1 != j && j != n && n != j));
  CHECK((j >= j && j <= j && !(j < j) && !(j > j) && 2 * j > j && j < 2 * j && !(j >= 2 * j)));
  CHECK((j >= 2 && j > 1 && j >= least && 2 <= j && 1 < j && !(j < 2) && !(j <= 1) && !(1 >= j)));
  constexpr const char* open = "relation is indeterminate";
  CHECK_ERROR(j > 2, indeterminate, open);
  CHECK_ERROR(j >= 3, indeterminate, open);
  CHECK_ERROR(2 >= j, indeterminate, open);
  CHECK_ERROR(j < k, indeterminate, open);
  CHECK_ERROR(j >= n, indeterminate, open);
  CHECK_ERROR(0 * j >= 1, indeterminate, open);
  CHECK_ERROR(j > -1 * j, indeterminate, open);
  CHECK_ERROR(j * n, unsupported, "nested int");
  CHECK((0 * j == 0 * j && 0 * j != 0));
  CHECK(env.guards().empty());
}

TEST_CASE("floats keep their order and rounding", "[SymFloat]") {
  ShapeEnv env;
  const SymInt n = env.create_symbol("n", 7);
  const SymFloat scale = env.create_float("scale", 0.1, Range::reals(0, 4));
  CHECK(((scale + 0.2) - 0.2).hint() == (0.1 + 0.2) - 0.2);
  CHECK((truediv(n, 2).hint() == 3.5 && round_to_int(truediv(n, 2)).hint() == 4));
  CHECK(trunc_to_int(n * 1.5).hint() == 10);
  CHECK((SymFloat(1) / 4).expect_float() == 0.25);
  CHECK_ERROR(scale.expect_float(), type, "guard_float");
  CHECK_ERROR(SymFloat(1) / 0.0, undefined, "division by zero");
  CHECK(env.guards().empty());
  CHECK(scale.guard_float() == 0.1);
  CHECK(to_text(env.guards()[0].expr) == "f0 == 0.1");
}

TEST_CASE("conditions combine without guards", "[SymBool]") {
  ShapeEnv env;
  const SymInt n = env.create_symbol("n", 7);
  const SymBool flag = env.create_bool("training", false);
  const SymBool either = ((n > 3) & !flag) | (n == 0);
  CHECK((either.is_symbolic() && either.hint() == true && (flag ^ (n > 3)).hint() == true));
  CHECK(((flag & false).maybe_as_bool() == false && (flag | true).maybe_as_bool() == true));
  CHECK(env.guards().empty());
  CHECK(either);
  const GuardChecker checker = env.guard_set().compile();
  CHECK((checker({4, 0}) && checker({0, 1}) && !checker({4, 1}) && !checker({3, 0})));
}
