#include <algorithm>

#include "codegen/foreign.hpp"
#include "support/bridge.hpp"
#include "support/catch.hpp"
#include "support/rounds.hpp"
#include "symwalk/print_c.hpp"
#include "symwalk/shapes.hpp"

using namespace symwalk;

namespace {

using Texts = std::vector<std::string>;
using Fates = std::vector<GuardSet::Fate>;
using Places = std::vector<std::size_t>;
using enum GuardSet::Fate;

/// Over the sizes `a` and `b`, which are at least 2, any integer `k` and any float `x`.
GuardSet set_of(const Texts& texts) {
  Program program;
  program.symbol("x", Type::real);
  std::vector<ShapeGuard> guards;
  for (const std::string& text : texts) guards.push_back({program.parse(text)});
  return {{{"a", "", Range::at_least(2)},
           {"b", "", Range::at_least(2)},
           {"k"},
           {"x", "*/ \\\n", FloatRange{}}},
          guards};
}

Texts minimal(const Texts& given) {
  const GuardSet set = set_of(given);
  Texts texts;
  for (const GuardSet::Guard& guard : set.guards()) texts.push_back(to_text(guard.expr));
  return texts;
}

Fates fates_of(const Texts& given) {
  const GuardSet set = set_of(given);
  return {set.fates().begin(), set.fates().end()};
}

}  // namespace

TEST_CASE("bounds merge, implied guards go and equalities are solved", "[GuardSet]") {
  CHECK(minimal({}).empty());
  CHECK(minimal({"Max(a, 24) >= 24", "a*b > 1"}).empty());
  CHECK(minimal({"a > 4", "a < 100", "a > 9", "2*a <= 50"}) == Texts{"a >= 10", "a <= 25"});
  CHECK(minimal({"(a - 1)//2 + 1 != 1", "(a - 1)//16 + 1 != 1"}) == Texts{"a >= 17"});
  CHECK(minimal({"k >= 3", "k != 3", "k != 4"}) == Texts{"k >= 5"});
  CHECK(minimal({"a >= 7", "a <= 7"}) == Texts{"a == 7"});
  CHECK(minimal({"a % 4 == 0", "a % 6 == 0"}) == Texts{"a % 12 == 0"});
  CHECK(minimal({"a*b <= 4096", "a == 4"}) == Texts{"b <= 1024", "a == 4"});
  CHECK(minimal({"b - 2*a == 0", "b % 2 == 0", "b > a"}) == Texts{"b == 2*a"});
  CHECK(minimal({"a == b", "b == a", "a <= 512", "b <= 512"}).size() == 2);
  CHECK(minimal({"TruncToInt(1.5*ToFloat(a))//2 >= 5"}) == Texts{"a >= 7"});
  CHECK(minimal({"2**CeilToInt(log2(a)) >= 64", "a <= 4096"}) == Texts{"a >= 33", "a <= 4096"});
}

TEST_CASE("a guard's domain survives it", "[GuardSet]") {
  CHECK(minimal({"a % k < Abs(k) + 1"}).size() == 1);
  CHECK(minimal({"0*(a // k) == 0"}) == Texts{"k != 0"});
  CHECK(minimal({"CleanDiv(a, 4) >= 0"}) == Texts{"a % 4 == 0"});
  CHECK(minimal({"2**k >= 1"}) == Texts{"k >= 0"});
  CHECK(minimal({"k != 0", "a % k == 0"}) == Texts{"a % k == 0"});
  CHECK(minimal({"k == 0 or 0*(a // k) == 0"}).empty());
  CHECK(minimal({"not (exp(x) < 0.0)"}).size() == 1);
}

TEST_CASE("a guard that is true wherever it is defined accepts just there", "[GuardSet]") {
  for (const std::string value :
       {"a // k", "a % k", "CeilDiv(a, k)", "TruncDiv(a, k)", "TruncMod(a, k)", "CleanDiv(a, k)",
        "ModularIndexing(a, k, 3)", "ModularIndexing(a, 3, k)", "a << k", "a >> k", "a / k",
        "a / x", "sqrt(x)", "log(x)", "log2(k)", "asin(x)", "acos(x)", "FloorToInt(x)", "tan(x)"}) {
    const std::string guard = concat("(", value, ") < 0 or True");
    const GuardChecker checker = set_of({guard}).compile();
    const reference::Expression meaning(guard, {{"x", reference::Type::real}});
    for (const Word k : {-2, 0, 1, 4}) {
      for (const double x : {-1.5, -1.0, 0.0, 0.5, 2.0, FloatRange::infinity}) {
        const reference::Point at{
            {"a", reference::integer(6)}, {"k", reference::integer(k)}, {"x", x}};
        CAPTURE(guard, k, x);
        CHECK(checker({6, 2, k, real_to_word(x)}) == meaning.at(at).is_true());
      }
    }
  }
}

TEST_CASE("an input that makes an integer too large is rejected", "[GuardSet]") {
  const GuardChecker checker = set_of({"3**a > b"}).compile();
  CHECK((checker({100, 5, 0, 0}) && !checker({1'000'000'000, 5, 0, 0})));
  CHECK(checker.explain({1'000'000'000, 5, 0, 0}).value().undefined);
}

TEST_CASE("each guard has a fate, and each survivor its origins", "[GuardSet]") {
  CHECK(fates_of({"a > 4", "a > 9", "a > 9", "b > 1"}) ==
        Fates{redundant, kept, redundant, redundant});
  const GuardSet merged = set_of({"b < 9", "k >= 3", "k != 3"});
  CHECK((merged.guards()[0].origins == Places{0} && merged.guards()[1].origins.size() == 2));
  CHECK(concat(merged.implied_ranges()[2]) == "[4, oo]");
  CHECK(concat(set_of({"a % 8 == 0", "a < 70"}).implied_ranges()[0]) == "[8, 64] step 8");

  const GuardSet none = set_of({"k > 0", "a < b", "a < 90", "b < 5", "a % 2 == 0", "a > 7"});
  CHECK((none.contradictory() && none.guards()[0].origins == Places{1, 3, 5}));
  CHECK(!none.compile()({8, 9, 1, 0}));
  CHECK(fates_of({"b > 3", "a < 2"}) == Fates{redundant, contradictory});
  CHECK_ERROR(set_of({"a + 1"}), type, "must be a condition");
  CHECK_ERROR(set_of({"z > 1"}), unbound_symbol, "z");
}

TEST_CASE("the printed C and Python accept what the guards do", "[GuardSet]") {
  const GuardSet set = set_of({"a % k == 0", "b <= 4*a", "TruncToInt(sqrt(x)) < a"});
  const GuardChecker checker = set.compile();
  std::string c = "#include <math.h>\n#include <stdio.h>\n" + set.to_c() + "int main(void) {\n";
  std::string python = set.to_python() + "NAN, INFINITY = float('nan'), float('inf')\n";
  Texts wanted;
  for (const Word a : {1, 6}) {
    for (const Word k : {-3, 0, 4}) {
      for (const char* x : {"2.0", "-1.0", "49.0", "NAN", "INFINITY"}) {
        const std::string call = concat("check_guards(", a, ", 3, ", k, ", ", x, ')');
        c += concat(R"(  printf("%d\n", )", call, ");\n");
        python += concat("print(int(", call, "))\n");
        const bool passes = a == 6 && k == -3 && x == std::string_view("2.0");
        CHECK(checker({a, 3, k, real_to_word(std::stod(x))}) == passes);
        wanted.emplace_back(passes ? "1" : "0");
      }
    }
  }
  const testing::Folder folder;
  folder.write("guards.c", c + "  return 0;\n}\n");
  folder.write("guards.py", python);
  CHECK(folder.run(concat(testing::as_c99, " guards.c -lm -o guards && ./guards")) == wanted);
  CHECK(folder.run("python3 guards.py") == wanted);
  CHECK(set.to_c({.function = "fits", .symbols = {{"a", "sizes[0]"}}}).contains("fits(int64_t b,"));
}

TEST_CASE("random guards and their minimal set accept the same points", "[GuardSet]") {
  using reference::Vocabulary;
  const std::uint64_t count = 400 * testing::rounds();
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    reference::Choices choices(seed);
    reference::Query query = reference::random_query(
        choices, {.vocabulary = seed % 3 == 0 ? Vocabulary::all : Vocabulary::index,
                  .depth = 2,
                  .edges = false,
                  .most_facts = 5,
                  .type = reference::Type::boolean});
    Texts texts = std::exchange(query.facts, {});
    texts.push_back(query.text);
    CAPTURE(seed, query, texts);

    Program program;
    testing::parse_query(program, query);
    const Ranges ranges = testing::ranges_of(query);
    std::vector<ShapeSymbol> symbols;
    for (const reference::Symbol& symbol : query.symbols) {
      const Range* range = ranges.find(symbol.name);
      symbols.push_back(
          {symbol.name, "", range != nullptr ? *range : Range::all(testing::to_type(symbol.type))});
    }
    std::vector<ShapeGuard> guards;
    std::vector<reference::Expression> given;
    for (const std::string& text : texts) {
      guards.push_back({program.parse(text)});
      given.emplace_back(text, query.types());
    }
    const GuardSet set(symbols, guards);
    std::vector<reference::Expression> found;
    for (const GuardSet::Guard& guard : set.guards())
      found.emplace_back(to_text(guard.expr), query.types());
    std::vector<reference::Expression> needed;
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (set.fates()[i] != redundant) needed.push_back(given[i]);
    }
    CAPTURE(set);
    for (const reference::Point& point : reference::sample_points(query, choices, 60)) {
      bool too_big = false;
      const auto accepts = [&](const reference::Expression& guard) {
        const reference::Outcome outcome = guard.at(point);
        too_big = too_big || outcome.too_big;
        return outcome.is_true();
      };
      const bool wanted = std::ranges::all_of(given, accepts);
      const bool exact = std::ranges::all_of(found, accepts) == wanted &&
                         std::ranges::all_of(needed, accepts) == wanted;
      if (!exact && !too_big) FAIL("they differ at " << reference::to_text(point));
    }
  }
}
