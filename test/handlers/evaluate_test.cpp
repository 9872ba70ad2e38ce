#include "symwalk/evaluate.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "support/bridge.hpp"
#include "support/property.hpp"

using namespace symwalk;

namespace {

/// `u` is a float.
Scalar value_of(const std::string& text, const Point& at = {}) {
  Program program;
  program.symbol("u", Type::real);
  return evaluate(program.parse(text), at);
}

/// A query at every pair of the values, for `a` and `b`.
reference::Query at_all_pairs(const std::string& text,
                              const std::vector<reference::Value>& values) {
  const reference::Type type = reference::type_of(values[0]);
  reference::Query query{{{"a", type, {}, {}}, {"b", type, {}, {}}}, text, {}, {}};
  for (const reference::Value& a : values) {
    for (const reference::Value& b : values) query.points.push_back({{"a", a}, {"b", b}});
  }
  return query;
}

constexpr std::array on_numbers{"a + b",
                                "a - b",
                                "a*b",
                                "a / b",
                                "a // b",
                                "a % b",
                                "Min(a, b)",
                                "Max(a, b)",
                                "a < b",
                                "a >= b",
                                "a == b",
                                "a != b",
                                "Abs(a)",
                                "FloatPow(a, b)",
                                "ToFloat(a)",
                                "FloorToInt(a)",
                                "CeilToInt(a)",
                                "TruncToInt(a)",
                                "RoundToInt(a)",
                                "TruncToFloat(a)",
                                "sqrt(a)",
                                "exp(a)",
                                "log(a)",
                                "log2(a)",
                                "tan(a)",
                                "cosh(a)",
                                "asin(a)",
                                "RoundDecimal(a, 1)",
                                "RoundDecimal(a, -1)",
                                "RoundDecimal(a, -308)"};

}  // namespace

// These pin the reference as well, since the rest of the tests take its word.
TEST_CASE("values are those that Python gives", "[evaluate]") {
  static constexpr auto cases = std::to_array<std::pair<const char*, const char*>>({
      {"-7 // 2", "-4"},
      {"7 % -2", "-1"},
      {"TruncDiv(-7, 2)", "-3"},
      {"TruncMod(-7, 2)", "-1"},
      {"CeilDiv(-7, 2)", "-3"},
      {"ModularIndexing(-7, 2, 3)", "2"},
      {"-9223372036854775808 // -1", "9223372036854775808"},
      {"-5 >> 1", "-3"},
      {"-6 & 11", "10"},
      {"0**0", "1"},
      {"2**-2", "0.25"},
      {"0 / -5", "-0.0"},
      {"2.0 // 0.2", "9.0"},
      {"-1e-30 % 2.0", "2.0"},
      {"-4.0 % 2.0", "0.0"},
      {"-1.0 // oo", "-1.0"},
      {"oo // 2", "nan"},
      {"-0.0 - 0", "-0.0"},
      {"Min(nan, 1)", "nan"},
      {"Min(1, nan)", "1.0"},
      {"RoundToInt(2.5)", "2"},
      {"RoundToInt(-3.5)", "-4"},
      {"RoundDecimal(2.675, 2)", "2.67"},
      {"RoundDecimal(25, -1)", "20.0"},
      {"(2**53 + 1) + 1 + 0.0 == 2**53 + 2", "True"},
      {"0.0 + (2**53 + 1) + 1 == 2**53", "True"},
      {"floor((2**60 + 3)/2 - 1/2)", "576460752303423489"},
      {"FloorToInt((2**60 + 3) / 2)", "576460752303423488"},
      {"log2(2**2000)", "2000.0"},
      {"Where(1 < 2, 3, 1 // 0)", "3"},
      {"Piecewise((1 // 0, False), (2, True), (0.5, 1 // 0 < 1))", "2.0"},
      {"1 < 0 < 1 // 0", "False"},
      {"IsNonOverlappingAndDenseIndicator(2, 1, 3, 1, 99, 2)", "1"},
      {"IsNonOverlappingAndDenseIndicator(2, 3, 4, 1)", "0"},
  });
  for (const auto& [text, wanted] : cases) {
    CAPTURE(text);
    CHECK(value_of(text).to_string() == wanted);
    CHECK(reference::to_text(reference::Expression(text).at({}).value.value_or(false)) == wanted);
  }
}

TEST_CASE("every op on integers agrees with the reference at the edges", "[evaluate]") {
  std::vector<reference::Value> values;
  for (const int power : {0, 1, 3, 53, 63, 64, 1024}) {
    for (const int offset : {-1, 0, 1}) {
      values.emplace_back(cln::ash(1, power) + offset);
      values.emplace_back(-cln::ash(1, power) - offset);
    }
  }
  std::vector<const char*> texts{"CleanDiv(a, b)",
                                 "CeilDiv(a, b)",
                                 "TruncDiv(a, b)",
                                 "TruncMod(a, b)",
                                 "a**b",
                                 "a << b",
                                 "a >> b",
                                 "a & b",
                                 "a | b",
                                 "a ^ b",
                                 "ModularIndexing(a, b, -3)",
                                 "RoundDecimal(a, b)"};
  texts.append_range(on_numbers);
  for (const char* text : texts) {
    testing::require_no_fault(testing::fault_in_evaluation, at_all_pairs(text, values));
  }
}

TEST_CASE("every op on floats agrees with the reference at the edges", "[evaluate]") {
  using Limits = std::numeric_limits<double>;
  std::vector<reference::Value> values{Limits::quiet_NaN()};
  for (const double size : {0.0, Limits::denorm_min(), 0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 45.0,
                            710.0, 0x1p53, 0x1p63, Limits::max(), Limits::infinity()}) {
    values.insert(values.end(), {size, -size});
  }
  for (const char* text : on_numbers) {
    testing::require_no_fault(testing::fault_in_evaluation, at_all_pairs(text, values));
  }
}

TEST_CASE("random expressions agree with the reference", "[evaluate]") {
  testing::require_no_fault(testing::fault_in_evaluation, {.points = 8}, 5000);
}

TEST_CASE("an undefined point shows the subexpression and the values", "[evaluate]") {
  const Point at{{"a", 3}, {"b", 4}, {"z", 0}, {"u", -1.5}};
  CHECK_ERROR(value_of("z + CleanDiv(a*b, 8)", at), undefined,
              "CleanDiv(a*b, 8) is undefined at a = 3, b = 4: 12 divided by 8 leaves 4");
  CHECK_ERROR(value_of("a % z + b // z", at), undefined, "a % z is undefined at a = 3, z = 0");
  CHECK_ERROR(value_of("0*(u / z)", at), undefined, "division by zero");
  CHECK_ERROR(value_of("floor(a/(b/z))", at), undefined, "division by zero");
  CHECK_ERROR(value_of("a**(-b)", at), undefined, "the exponent -4 is negative");
  CHECK_ERROR(value_of("a << -b", at), undefined, "the shift count -4");
  CHECK_ERROR(value_of("sqrt(u)", at), undefined, "at u = -1.5");
  CHECK_ERROR(value_of("FloorToInt(u*oo)", at), undefined, "-oo");
  CHECK_ERROR(value_of("ToFloat(a**1000)", at), undefined, "too large for a float");
  CHECK_ERROR(value_of("Piecewise((1, a > b))", at), undefined, "no condition is true");
  CHECK_ERROR(value_of("a**(b**20)", at), limit, "at a = 3, b = 4");
}

TEST_CASE("a point must give each symbol that is reached a value of its type", "[evaluate]") {
  CHECK(value_of("u", {{"u", 2}}) == 2.0);
  CHECK(value_of("Where(a > 0, a, b)", {{"a", 1}}) == 1);
  CHECK(value_of("a + b", Point().set("a", 1).set_default([](Expr) { return 5; })) == 6);
  CHECK_ERROR(value_of("a + b", {{"a", 1}}), unbound_symbol, "the symbol b");
  CHECK_ERROR(value_of("a", {{"a", 1.5}}), type, "the integer symbol a cannot have the value 1.5");
  CHECK_ERROR(value_of("u", {{"u", true}}), type, "True");
  CHECK_ERROR(evaluate(Expr()), invalid_argument, "not a node");
}
