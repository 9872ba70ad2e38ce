// The lowering keeps bounds for each value, and drops what they make needless. Clamping an op's
// result from both sides shows a wrong bound as a wrong value.

#include <algorithm>
#include <map>
#include <vector>

#include "support/bridge.hpp"
#include "support/catch.hpp"
#include "symwalk/builders.hpp"
#include "symwalk/compile.hpp"

using namespace symwalk;

namespace {

constexpr Word reach = 3;
using Pair = std::pair<Word, Word>;

std::vector<Pair> small_intervals() {
  std::vector<Pair> intervals;
  for (Word lo = -reach; lo <= reach; ++lo) {
    for (Word hi = lo + 1; hi <= reach; ++hi) intervals.emplace_back(lo, hi);
  }
  return intervals;
}

/// The value at each (a, b) where there is one.
std::map<Pair, Word> table_of(const std::string& text) {
  const reference::Expression meaning(text);
  std::map<Pair, Word> table;
  for (Word a = -reach; a <= reach; ++a) {
    for (Word b = -reach; b <= reach; ++b) {
      const auto value =
          meaning.at({{"a", reference::integer(a)}, {"b", reference::integer(b)}}).value;
      if (value) table[{a, b}] = testing::to_scalar(*value).integer().to_int64();
    }
  }
  return table;
}

}  // namespace

TEST_CASE("the lowering's bounds hold for each op on every pair of small intervals", "[compile]") {
  const std::string text =
      GENERATE("a + b", "a - b", "a*b", "Abs(a) - b", "a // b", "a % b", "CeilDiv(a, b)",
               "TruncDiv(a, b)", "TruncMod(a, b)", "CleanDiv(a, b)", "a << b", "a >> b", "a & b",
               "a | b", "a ^ ~b", "Min(a, b)", "Max(a, b)", "PowByNatural(a, b)");
  const std::map<Pair, Word> table = table_of(text);
  Program program;
  const std::vector<Pair> clamps{{-1, 0}, {0, 1}, {-2, 2}};
  std::vector<Expr> clamped;
  clamped.reserve(clamps.size());
  for (const auto& [lo, hi] : clamps)
    clamped.push_back(minimum(maximum(program.parse(text), lo), hi));

  std::vector<Word> results(clamps.size());
  for (const Pair& a : small_intervals()) {
    for (const Pair& b : small_intervals()) {
      const Compiled compiled =
          compile(clamped, {{"a", {a.first, a.second}}, {"b", {b.first, b.second}}},
                  {.backend = Backend::vm});
      for (const auto& [at, value] : table) {
        if (at.first < a.first || at.first > a.second || at.second < b.first ||
            at.second > b.second)
          continue;
        compiled.run(std::array{at.first, at.second}, results);
        for (std::size_t i = 0; i < clamps.size(); ++i) {
          if (results[i] == std::clamp(value, clamps[i].first, clamps[i].second)) continue;
          FAIL(clamped[i] << " is " << results[i] << " at " << at.first << ", " << at.second);
        }
      }
    }
  }
  CHECK(table.size() > 20);
}
