// Each law with side conditions, on every point of a small signed box. Where the conditions hold
// and the left side is defined, the right side is defined and equal, and the simplifier finds it.
// Each condition is needed: without it the law is false somewhere, and the simplifier holds back.

#include <optional>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/reference.hpp"
#include "symwalk/analyzer.hpp"

using namespace symwalk;

namespace {

struct Law {
  std::string from;
  std::string to;
  std::vector<std::string> conditions;
};

const std::vector<Law>& laws() {
  static const std::vector<Law> all{
      {"(d*w + r) // d", "w", {"0 <= r", "r < d"}},
      {"(d*w + r) % d", "r", {"0 <= r", "r < d"}},
      {"(d*w + y) % d", "y % d", {}},
      {"(g*a + b) // (g*3)", "a // 3", {"0 <= b", "b < g"}},
      {"(3*a + b) // (3*e)", "a // e", {"0 <= b", "b < 3", "e > 0"}},
      {"(g*a) // (g*e)", "a // e", {}},
      {"x // a // b", "x // (a*b)", {"b > 0"}},
      {"x % (a*b) % a", "x % a", {}},
      {"(2*(x % 3) + y) % 6", "(2*x + y) % 6", {}},
      {"x % d + d*(x // d)", "x", {}},
      {"x - d*(x // d)", "x % d", {}},
      {"x % 2 + 2*(x // 2 % b)", "x % (2*b)", {"b > 0"}},
      {"x // 2 - b*(x // (2*b))", "x // 2 % b", {"b > 0"}},
      {"x % d + (-x - 1) % d", "d - 1", {"d > 0"}},
      {"d*(x // d)", "x", {"x % d == 0"}},
      {"x // d >= r", "x >= d*r", {"d > 0"}},
      {"3*i + j < 6", "i < 2", {"0 <= j", "j < 3"}},
      {"m*q >= m", "q >= 1", {"m > 0"}},
      {"m*q == m", "q == 1", {"m != 0"}},
      {"Max(a, b)", "a", {"a >= b"}},
      {"Max(m*a, m*b)", "m*Max(a, b)", {"m >= 0"}},
      {"Max(x // d, y // d)", "Max(x, y) // d", {"d > 0"}},
      {"Max(Min(a, b), Min(a, c))", "Min(a, Max(b, c))", {}},
      {"Min(a, b + 1)*Max(b + 1, a)", "a*(b + 1)", {}},
      {"TruncDiv(x, 3) - x // 3", "0", {"x >= 0"}},
      {"TruncMod(x, 3)", "x", {"-3 < x", "x < 3"}},
      {"(s + s % 2) // 2", "(s + 1) // 2", {}},
      {"d*TruncDiv(x, d) + TruncMod(x, d)", "x", {}},
      {"(4*a) | b", "4*a + b", {"0 <= b", "b < 4"}},
      {"2**(n + 1) - 2**Abs(n)", "2**n", {"n >= 0"}},
      {"Where(a >= c, a, b)", "Max(a, b)", {"b == c"}},
      {"Min(a, b)", "b", {"Max(a, b) == a"}},
      {"a*b // 2", "2*c", {"a*b == 4*c"}},
      {"(s + 3) % 4 != 3", "s % 4 != 0", {}},
      {"-s % 4 >= 1", "s % 4 != 0", {}},
      {"(x // 3*4 + x % 3) % 4", "x % 3", {}},
      {"(x // n*(n + 2) + x % n) // (n + 2)", "x // n", {"n > 0"}},
      {"x // 2*8 + x % 2 < 8", "x < 2", {}},
      {"(a + b + 2) // 3", "1", {"a + b >= 1", "a + b <= 3"}},
      {"a*b*e // (c*c)", "e", {"a*b == c*c"}},
      {"a*b // c", "d", {"a*b >= c*d", "a*b <= c*d"}},
      {"i*n + j < m*n", "i < m", {"0 <= j", "j < n"}},
      {"2*a + 3*b >= 2", "a + b >= 1", {"a >= 0", "b >= 0"}},
      {"x == 1 or x == 2 or x > 2", "x >= 1", {}},
      {"Where(a < 1, b, 0)*Where(a < 1, 0, c)", "0", {}},
      {"TruncDiv(9*a - 5, 2)", "4*a - 2", {"a >= 0", "a <= 1"}},
      {"(a ^ b) ^ b", "a", {}},
      {"(a | b) & a", "a", {}},
      {"(a & 5) & 6", "a & 4", {}},
      {"(a & b) <= a", "True", {"a >= 0"}},
      {"(a | b) >= a", "True", {"b >= 0"}},
  };
  return all;
}

struct Tally {
  int points = 0;
  int differences = 0;
};

Tally compare_on_box(const std::string& from, const std::string& to, const std::string& condition) {
  constexpr int reach = 4;
  const reference::Expression left(from);
  const reference::Expression right(to);
  const reference::Expression given(condition);
  const auto names =
      reference::Expression(condition + " and (" + from + ") == (" + to + ")").symbols();
  Tally tally;
  std::vector<int> values(names.size(), -reach);
  for (std::size_t carry = 0; carry < names.size();) {
    reference::Point point;
    for (std::size_t i = 0; i < names.size(); ++i) point[names[i]] = reference::integer(values[i]);
    const std::optional<reference::Value> wanted =
        given.at(point).is_true() ? left.at(point).value : std::nullopt;
    if (wanted) {
      const std::optional<reference::Value> found = right.at(point).value;
      ++tally.points;
      tally.differences += found && reference::same(*found, *wanted) ? 0 : 1;
    }
    for (carry = 0; carry < names.size() && values[carry] == reach; ++carry) values[carry] = -reach;
    if (carry < names.size()) ++values[carry];
  }
  return tally;
}

/// The conditions but the one at `dropped`.
std::string conjunction(const Law& law, std::size_t dropped) {
  std::string text = "True";
  for (std::size_t i = 0; i < law.conditions.size(); ++i) {
    if (i != dropped) text += " and " + law.conditions[i];
  }
  return text;
}

std::string simplified(const std::string& text, const std::string& condition) {
  Program program;
  Analyzer analyzer(program);
  analyzer.assume(program.parse(condition));
  return to_text(analyzer.simplify(program.parse(text)));
}

}  // namespace

TEST_CASE("each law holds under its conditions, and is applied", "[laws]") {
  for (const Law& law : laws()) {
    const std::string condition = conjunction(law, law.conditions.size());
    const std::string result = simplified(law.from, condition);
    CAPTURE(law.from, law.to, condition, result);
    const Tally tally = compare_on_box(law.from, law.to, condition);
    CHECK(tally.points > 0);
    CHECK(tally.differences == 0);
    CHECK(compare_on_box(law.from, result, condition).differences == 0);
    Program program;
    CHECK(cost_of(program.parse(result)) <= cost_of(program.parse(law.to)));
  }
}

TEST_CASE("no law is applied without each of its conditions", "[laws]") {
  for (const Law& law : laws()) {
    for (std::size_t dropped = 0; dropped < law.conditions.size(); ++dropped) {
      const std::string condition = conjunction(law, dropped);
      const std::string result = simplified(law.from, condition);
      CAPTURE(law.from, law.to, condition, result);
      CHECK(compare_on_box(law.from, law.to, condition).differences > 0);
      CHECK(compare_on_box(law.from, result, condition).differences == 0);
    }
  }
}
