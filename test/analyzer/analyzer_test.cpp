#include "symwalk/analyzer.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <type_traits>
#include <vector>

#include "support/bridge.hpp"
#include "support/context.hpp"
#include "support/property.hpp"
#include "symwalk/evaluate.hpp"
#include "symwalk/ginac.hpp"
#include "symwalk/user_op.hpp"

using namespace symwalk;
using testing::Context;

static_assert(!std::is_convertible_v<Verdict, bool>);

namespace {

std::string text_of(const std::optional<Expr>& expr) { return expr ? to_text(*expr) : "none"; }

/// `before` and `after` around each number from `first` to below `last`, with `between` them.
std::string series(const std::string& before, int first, int last, const std::string& between,
                   const std::string& after = "") {
  std::string text;
  for (int i = first; i < last; ++i) {
    text += concat(i == first ? "" : between, before, i, after);
  }
  return text;
}

}  // namespace

TEST_CASE("a slice of the random campaign finds nothing", "[analyzer]") {
  for (std::uint64_t number = 0; number < 4000; ++number) {
    testing::require_no_fault(testing::fault_in_reasoning, testing::campaign_query(number));
  }
}

TEST_CASE("the queries in which the whole campaign found a fault", "[analyzer]") {
  for (const std::uint64_t number : {75'989, 427'782, 3'007'965}) {
    testing::require_no_fault(testing::any_fault, testing::campaign_query(number));
  }
}

TEST_CASE("a spent budget makes answers weaker, never wrong", "[analyzer]") {
  for (const std::uint32_t steps : {0, 1, 5, 20, 100, 400}) {
    for (std::uint64_t number = 0; number < 300; ++number) {
      const reference::Query query = testing::campaign_query(number + steps);
      CAPTURE(query, steps);
      REQUIRE_THAT(testing::fault_under_budget(query, steps), Catch::Equals(""));
    }
  }
}

TEST_CASE("an answer does not depend on earlier questions or closed scopes", "[analyzer]") {
  Analyzer veteran;
  for (std::uint64_t number = 0; number < 600; ++number) {
    const reference::Query query = testing::campaign_query(number);
    const auto answers = [&](Analyzer& analyzer) {
      const auto scope = analyzer.scope();
      const Expr expr = testing::take_in(analyzer, query);
      std::string text = concat(analyzer.range(expr), ' ', analyzer.simplify(expr));
      if (expr.type() == Type::boolean) text += concat(' ', analyzer.prove(expr));
      return text;
    };
    Analyzer fresh;
    CAPTURE(query);
    REQUIRE(answers(veteran) == answers(fresh));
  }
}

TEST_CASE("closing a scope undoes its ranges and facts", "[analyzer]") {
  Context context{"i < n"};
  Analyzer& analyzer = context.analyzer;
  {
    const auto outer = analyzer.scope();
    analyzer.bound(context["n"], {0, 8});
    CHECK(context.range("i") == "[-oo, 7]");
    analyzer.push();
    context.assume("i == 4*k + 1");
    analyzer.bound(context["n"], {3, 20});
    CHECK(analyzer.depth() == 2);
    CHECK(analyzer.facts().size() == 2);
    CHECK(analyzer.bounds_of(context["n"]) == Range(3, 8));
    CHECK(context.simplify("i % 4") == "1");
    analyzer.pop();
    CHECK(context.simplify("i % 4") == "i % 4");
    CHECK(analyzer.bounds_of(context["n"]) == Range(0, 8));
    analyzer.push();  // Left open, for `outer` to close.
  }
  CHECK(analyzer.depth() == 0);
  CHECK(context.range("i") == "[-oo, oo]");
  CHECK(context.prove("i + 1 <= n") == Verdict::always);
  CHECK_ERROR(analyzer.pop(), invalid_argument, "scope");
}

TEST_CASE("nodes used in a closed scope may be truncated", "[analyzer]") {
  Program program;
  Analyzer analyzer(program);
  analyzer.assume(program.parse("0 <= i < n"));
  const std::uint32_t size = program.size();
  for (int k = 2; k < 30; ++k) {
    {
      const auto scope = analyzer.scope();
      analyzer.assume(program.parse(concat("n <= m", k, " + 1 <= ", k)));
      CHECK(analyzer.range(program.parse(concat("i + ", k))) == Range(k, 2 * k - 1));
    }
    program.truncate(size);
  }
}

TEST_CASE("a contradiction names the facts involved, and no others", "[analyzer]") {
  Context context{"a < b", "x >= 0", "b <= c", "y % 2 == 0"};
  Analyzer& analyzer = context.analyzer;
  CHECK(analyzer.contradiction().empty());
  const auto culprits = [&](const char* fact) {
    const auto scope = analyzer.scope();
    context.assume(fact);
    CHECK_ERROR(analyzer.require_consistent(), contradiction, fact);
    std::string text;
    for (const Expr culprit : analyzer.contradiction()) text += to_text(culprit) + "; ";
    return text;
  };
  CHECK(culprits("c <= a") == "a < b; b <= c; c <= a; ");
  CHECK(culprits("y % 4 == 1") == "y % 2 == 0; y % 4 == 1; ");
  CHECK(culprits("x < -5 or x == -1") == "x >= 0; x < -5 or x == -1; ");
  CHECK(culprits("2*z == 7") == "2*z == 7; ");
  CHECK(culprits("False") == "False; ");
  {
    const auto scope = analyzer.scope();
    context.assume("x < 0");
    CHECK_ERROR(context.range("x"), contradiction, "x < 0");
  }
  CHECK(context.prove("a < c") == Verdict::always);
}

TEST_CASE("a branch may be supposed, even one that is never taken", "[analyzer]") {
  Context context{"x >= 0"};
  context.analyzer.suppose(context["x > 9"], false);
  CHECK(context.range("x") == "[0, 9]");
  context.analyzer.suppose(context["x < 0"]);
  CHECK_NOTHROW(context.simplify("x % 3"));
  CHECK_NOTHROW(context.prove("x == 1"));
}

TEST_CASE("an argument of the wrong kind is an error, and changes nothing", "[analyzer]") {
  Context context{"x > 0"};
  Analyzer& analyzer = context.analyzer;
  CHECK_ERROR(context.assume("x + 1"), type, "x + 1");
  CHECK_ERROR(context.prove("x + 1"), type, "x + 1");
  CHECK_ERROR(analyzer.bound(context["x + 1"], {0, 1}), invalid_argument, "x + 1");
  CHECK_ERROR(analyzer.bound(context["x"], {1, 0}), contradiction, "x");
  CHECK_ERROR(analyzer.bound(context["x"], Range::reals(0, 1)), type, "x");
  CHECK_ERROR(analyzer.multiple_of(context["x < 1"], 2), type, "x < 1");
  CHECK_ERROR(analyzer.stride(context["x"], context["2*x"]), invalid_argument, "2*x");
  CHECK_ERROR(analyzer.vector_stride(context["x"], context["x"], 0), invalid_argument, "lane");
  CHECK_ERROR(analyzer.simplify(Expr()), invalid_argument, "not a node");
  CHECK(analyzer.facts().size() == 1);
  CHECK(context.range("x") == "[1, oo]");
}

TEST_CASE("range uses facts and correlation, and quick_range neither", "[analyzer]") {
  Context context{"x % 3 == 1"};
  context.analyzer.bound(context["x"], {0, 100});
  CHECK(context.analyzer.range(context["x - x % 12"]).integer().interval() == Interval{0, 96});
  CHECK(context.range("2*x") == "[2, 200] step 6");
  CHECK(context.range("x > 0") == "{True}");
  CHECK(context.analyzer.quick_range(context["x - x"]) == Range(-100, 100));
}

TEST_CASE("holds and multiple_of answer without building a goal", "[analyzer]") {
  Context context{"0 <= i < n", "n % 32 == 0", "k > 0"};
  Analyzer& analyzer = context.analyzer;
  CHECK(analyzer.holds(context["i + 1 <= n"]));
  CHECK_FALSE(analyzer.holds(context["i + 1 < n"]));
  CHECK(analyzer.holds(context["n"], Kind::ge, 32));
  CHECK_FALSE(analyzer.holds(context["n"], Kind::gt, 32));
  CHECK(analyzer.holds(context["i"], Kind::ne, context["n"]));
  CHECK(analyzer.holds(context["i // n"], Kind::eq, 0));
  CHECK(analyzer.multiple_of(context["n*k + 48"], 16) == Verdict::always);
  CHECK(analyzer.multiple_of(context["n + 8"], 16) == Verdict::never);
  CHECK(analyzer.multiple_of(context["n"], 64) == Verdict::unknown);
  CHECK(analyzer.multiple_of(context["n*k + 4*k"], context["2*k"]) == Verdict::always);
  CHECK(analyzer.multiple_of(context["n*k + 1"], context["n"]) == Verdict::never);
}

TEST_CASE("a goal that varies has a counterexample", "[analyzer]") {
  Context context{"0 <= i < n", "n % 4 == 0", "m == 2*n + 1"};
  for (const char* goal :
       {"i + 1 < n", "i < 1000", "m % 16 != 9", "i // 4 < n // 4 - 1", "i != 7"}) {
    CAPTURE(goal);
    const Point point = context.analyzer.counterexample(context[goal]).value_or(Point());
    REQUIRE(point.size() == 3);
    CHECK(evaluate(context[goal], point) == false);
    for (const Expr fact : context.analyzer.facts()) CHECK(evaluate(fact, point) == true);
  }
  CHECK_FALSE(context.analyzer.counterexample(context["i < m"]).has_value());
}

TEST_CASE("simplify factors, and expand gives one form to equal polynomials", "[analyzer]") {
  Context context;
  Analyzer& analyzer = context.analyzer;
  CHECK(cost_of(analyzer.simplify(context["a*b*c + a*b*d + a*b"])) == Cost{0, 0, 4});
  CHECK(analyzer.expand(context["(a + b)*(a - b) + (c + 1) // 2"])
            .is(analyzer.expand(context["1 + (c - 1) // 2 - b*b + a**2"])));
  CHECK(to_text(analyzer.expand(context["a*(b + c)"])) == "a*b + a*c");
  CHECK(cost_of(context["ModularIndexing(a, 2, 3) + Max(a, b, a >> 1)*2"]) == Cost{3, 2, 2});
}

TEST_CASE("a shift stays a shift, since its power may be too large to compute", "[analyzer]") {
  CHECK(Context().simplify("(x >> n) + (x >> n) + (x >> n)") == "3*(x >> n)");
  const Point at{{"a", 7}, {"b", 0}, {"n", 1 << 30}};
  for (const char* text : {"(-a) >> n >= b", "b == n >> n", "(b << n) + (b << n) + a - a"}) {
    Context context;
    const Expr expr = context[text];
    CHECK(evaluate(context.analyzer.simplify(expr), at) == evaluate(expr, at));
  }
}

TEST_CASE("a large exponent keeps its parity and its exact bound", "[analyzer]") {
  Context context{"3 <= n <= 100", "m >= 70000", "x < 0"};
  CHECK(context.prove("x**(2*m) > 0 and x**(2*m + 1) < 0") == Verdict::always);
  CHECK(context.prove("3**m > n") == Verdict::always);
  CHECK(context.range("3**n") == concat(Range(IntRange({27, pow_by_natural(3, 100)}, {54, 27}))));
}

TEST_CASE("floats are bounded, but never regrouped or cancelled", "[analyzer]") {
  Context context;
  context.analyzer.bound({{"u", FloatRange()}, {"v", Range::reals(0, 9)}});
  for (const char* text : {"u - u", "0.0*u", "(v + 1e+16) - 1e+16", "(v / 3.0)*3.0"}) {
    CHECK(context.simplify(text) == to_text(context[text]));
  }
  CHECK(context.prove("u == u") == Verdict::unknown);
  CHECK(context.prove("u < 1 or u >= 1") == Verdict::unknown);
  CHECK(context.prove("v*v <= 81") == Verdict::always);
  CHECK(context.prove("TruncToInt(ToFloat(n)) == n") == Verdict::unknown);
}

TEST_CASE("solve leaves the symbol alone on the left", "[analyzer]") {
  Context context{"k > 0"};
  const auto solved = [&](const char* text) {
    return text_of(context.analyzer.solve(context[text], context["x"]));
  };
  const auto same = [&](const char* text, const std::string& wanted) {
    CAPTURE(text, solved(text));
    CHECK(solved(text).starts_with("x "));
    CHECK(context.prove("(" + solved(text) + ") == (" + wanted + ")") == Verdict::always);
  };
  same("3*x + 2 < 12", "x <= 3");
  same("7 - 2*x <= y", "2*x >= 7 - y");
  same("x + y == 2*x - 3", "x == y + 3");
  same("(x - 1) // 4 + 1 > n", "x > 4*n");
  same("x // 4 == 2", "8 <= x <= 11");
  same("k*x <= n", "x <= n // k");
  CHECK(solved("2*x == 7") == "False");
  CHECK(solved("x + 1 > x") == "True");
  CHECK(solved("x*y < x % 5") == "none");
}

TEST_CASE("symbolic bounds eliminate the loop variables", "[analyzer]") {
  Context context{"0 <= i < n", "0 <= j < m"};
  const auto check = [&](const char* text, const std::string& lo, const std::string& hi) {
    const auto bounds =
        context.analyzer.symbolic_bounds(context[text], std::array{context["i"], context["j"]});
    CAPTURE(text, text_of(bounds.lo), text_of(bounds.hi));
    CHECK(context.prove(text_of(bounds.lo) + " == " + lo) == Verdict::always);
    CHECK(context.prove(text_of(bounds.hi) + " == " + hi) == Verdict::always);
  };
  check("i*m + j", "0", "n*m - 1");
  check("2*i - j + base", "base - m + 1", "2*n - 2 + base");
  check("(i + 3) // 4", "0", "(n + 2) // 4");
  check("Min(i + 1, w)", "Min(1, w)", "Min(n, w)");
  context.assume("i == b*b + c");
  const auto through_equation =
      context.analyzer.symbolic_bounds(context["i"], std::array{context["i"]});
  REQUIRE(through_equation.hi.has_value());
  for (const Expr symbol : symbols_of(*through_equation.hi)) CHECK(symbol.name() != "i");
  const auto open = context.analyzer.symbolic_bounds(context["Abs(k)"], std::array{context["k"]});
  CHECK(text_of(open.lo) == "0");
  CHECK(text_of(open.hi) == "none");
}

TEST_CASE("no equation brings a loop variable back into a bound", "[analyzer]") {
  Context context;
  context.analyzer.bound({{"a", {-1, 13}}, {"b", Range::at_most(2)}});
  const std::string tile = "floor(a*(8/8) - b/4)";
  const std::string scale = "Piecewise((8, a < c), (-4, True), (b, True))";
  context.assume(concat("not c - ", tile, " != -20"));
  context.assume(concat(tile, " >= ", scale, " and a // 6 <= a and ", tile, " >= max(7, c, 4)"));
  const Expr index = context[concat("a*", scale, "*ceiling(a/3 + 3/5)")];
  const auto [lo, hi] = context.analyzer.symbolic_bounds(index, std::array{context["a"]});
  const std::vector<Expr> symbols = symbols_of(std::array{lo.value(), hi.value()});
  CHECK(!std::ranges::contains(symbols, "a", &Expr::name));
}

TEST_CASE("strides are found along a loop and across a vector", "[analyzer]") {
  Context context{"i >= 0", "n > 0"};
  const Expr i = context["i"];
  const auto stride = [&](const char* text) {
    return to_text(context.analyzer.stride(context[text], i));
  };
  CHECK(stride("n*i + j") == "n");
  CHECK(stride("j // 3") == "0");
  CHECK(stride("i // 8*24 + i % 8*3") == "3");
  CHECK(stride("i // 8").contains('i'));

  const auto check = [&](const char* text, Lanes lanes, const char* wanted) {
    const auto found = context.analyzer.vector_stride(context[text], i, 8);
    CAPTURE(text);
    CHECK(found.lanes == lanes);
    CHECK(text_of(found.stride) == wanted);
  };
  check("i // 16 + j", Lanes::uniform, "0");
  check("ModularIndexing(i, 8, n)", Lanes::uniform, "0");
  check("i % 32 + 100*(i // 32)", Lanes::contiguous, "1");
  check("i % (8*n)", Lanes::contiguous, "1");
  check("n*(i % 8) + i // 8", Lanes::strided, "n");
  check("-i", Lanes::strided, "-1");
  check("i % 12", Lanes::unknown, "none");
  check("(i + 1) // 8", Lanes::unknown, "none");
}

TEST_CASE("every operation takes an ex, and answers in the caller's symbols", "[analyzer]") {
  const GiNaC::symbol i("i");
  const GiNaC::symbol n("n");
  const GiNaC::symbol scale("scale");
  Analyzer analyzer;
  analyzer.bound(i, Range::at_least(0));
  analyzer.bound(scale, Range::reals(0, 2));
  analyzer.assume(i < n);
  CHECK(analyzer.range(n - i) == Range::at_least(1));
  CHECK(analyzer.range(2 * scale) == Range::reals(0, 4));
  CHECK(analyzer.prove(n > 0) == Verdict::always);
  CHECK(analyzer.multiple_of(n * i + n, n) == Verdict::always);
  CHECK(analyzer.simplify(mod(3 * n + i, n)).is_equal(i));
  CHECK(analyzer.expand(i * (n + 1)).is_equal(i * n + i));
  CHECK(analyzer.stride(n * i + 4, i).is_equal(n));
  CHECK(analyzer.vector_stride(n * mod(i, 4), i, 4).stride.value_or(0).is_equal(n));
  CHECK(analyzer.solve(2 * i > 7, i).value_or(0).has(i));
  const std::array<GiNaC::ex, 1> loops{i};
  CHECK(analyzer.symbolic_bounds(2 * i + 2, loops).hi.value_or(0).is_equal(2 * n));
  CHECK(analyzer.raise(analyzer.lower(i + n)).is_equal(i + n));
  CHECK_ERROR(analyzer.range(GiNaC::symbol("n")), name_clash, "named n");
}

TEST_CASE("a user's op, and a node of another Program, are understood", "[analyzer]") {
  const UserOp align_up("AlignUp", {{"a"}, {"b"}}, "CeilDiv(a, b)*b");
  Program elsewhere;
  const Expr n = elsewhere.symbol("n");
  Analyzer analyzer;
  CHECK(analyzer.prove(align_up(n, 16) >= n) == Verdict::always);
  analyzer.assume(mod(n, 32) == 0);
  const Analyzer::Scope scope = analyzer.scope();
  CHECK(analyzer.simplify(align_up(n, 16)).is(analyzer.program().find_symbol("n")));
}

TEST_CASE("ten thousand sizes are reasoned about exactly", "[analyzer][growth]") {
  constexpr int count = 10'000;
  Context context;
  for (int i = 0; i < count; ++i) context.analyzer.bound(context[concat('s', i)], {1, 100});
  const std::string total = "(" + series("s", 0, count, " + ") + ")";
  const std::string prefix = "(" + series("s", 0, count / 2, " + ") + ")";
  const std::string largest = "Max(" + series("s", 0, count, ", ") + ")";
  CHECK(context.range(total) == "[10000, 1000000]");
  CHECK(context.simplify(total + " - (" + series("s", 1, count, " + ") + ")") == "s0");
  CHECK(context.range(largest) == "[1, 100]");
  CHECK(context.prove(largest + " >= s777") == Verdict::always);
  CHECK(context.simplify("Min(s5, " + largest + ")") == "s5");
  CHECK(context.simplify("(k*" + total + " + s1) // " + total) == "k");
  CHECK(context.simplify(prefix + " // " + total) == "0");
  context.assume(total + " == n");
  CHECK(context.prove(prefix + " <= n - 5000") == Verdict::always);
  CHECK(context.prove(prefix + " < n - 5000") == Verdict::unknown);
}

TEST_CASE("three facts are found among ten thousand", "[analyzer][growth]") {
  Context context{"a < b"};
  for (int i = 0; i < 10'000; ++i) {
    context.assume(concat('x', i, i % 2 == 0 ? " < x" : " != 2*x", i + 1));
    if (i == 5000) context.assume("b <= c");
  }
  context.assume("c + 2 <= d");
  CHECK(context.prove("a + 3 <= d") == Verdict::always);
  CHECK(context.prove("a + 3 < d") == Verdict::unknown);
}

TEST_CASE("a long product or a high power of sums is not multiplied out", "[analyzer][growth]") {
  Context context;
  for (int i = 0; i < 60; ++i) context.analyzer.bound(context[concat('s', i)], Range::at_least(0));
  for (const std::string& text :
       {series("(s", 0, 60, "*", " + 1)"), std::string("(s0 + s1 + 1)**500")}) {
    CHECK(context.prove(text + " >= 1") == Verdict::always);
    CHECK(context.simplify(concat(text, " + k - ", text)) == "k");
    CHECK(cost_of(context.analyzer.simplify(context[text])) <= cost_of(context[text]));
    CHECK(to_text(context.analyzer.expand(context[text])).size() < 1'000'000);
  }
}

TEST_CASE("a counterexample may lie beyond 64 bits", "[analyzer]") {
  Program program;
  Analyzer analyzer(program);
  analyzer.assume(program.parse("s >= 2"));
  const std::optional<Point> point =
      analyzer.counterexample(program.parse("s <= 9223372036854775807"));
  CHECK(*point.value_or(Point{{"s", 0}}).find("s") == Scalar(Integer(1) << 63));
}

TEST_CASE("a fact about the first lane is not taken for all lanes", "[analyzer]") {
  for (const char* aligned : {"i % 8 == 0", "i == 8*k", "i % 8 < 1"}) {
    CAPTURE(aligned);
    Program program;
    Analyzer analyzer(program);
    analyzer.assume(program.parse(aligned));
    const Expr i = program.symbol("i");
    CHECK(analyzer.vector_stride(program.parse("i // 4"), i, 8).lanes == Lanes::unknown);
    CHECK(analyzer.vector_stride(program.parse("i // 8"), i, 8).lanes == Lanes::uniform);
    CHECK(analyzer.vector_stride(program.parse("i % 16"), i, 8).lanes == Lanes::contiguous);
  }
}

TEST_CASE("atoms that hold their operand twice are not walked as trees", "[analyzer]") {
  Program program;
  const auto nested = [&](std::string text, int levels) {
    for (int i = 0; i < levels; ++i) text = concat("Abs(", text, " - y*", i + 2, ')');
    return text;
  };
  Analyzer analyzer(program);
  const Expr x = program.symbol("x");
  const Expr product = program.parse("(" + nested("x", 40) + " - 5)*" + nested("x + 1", 41));
  CHECK_FALSE(analyzer.symbolic_bounds(product, {&x, 1}).hi.has_value());
  analyzer.assume(program.parse(nested("x", 45) + " == z + 1"));
  CHECK(analyzer.prove(program.parse(nested("x", 45) + " > x")) == Verdict::unknown);
}

TEST_CASE("a clause of an arm is not moved to where the arm is not taken", "[analyzer]") {
  // The outer division shows that e >= 1, and only after the arms have been built.
  Context context{"d >= 0", "e >= 0"};
  const Expr given = context["Where(Where(p > 0, x % d + e >= 1 and q > 0, q <= 0), 6, 8) // e"];
  const Point at{{"p", 0}, {"q", 0}, {"x", 1}, {"d", 0}, {"e", 2}};
  CHECK(try_evaluate(context.analyzer.simplify(given), at) == Scalar(3));
}

TEST_CASE("a few clashing facts are found among many, and a long chain is given", "[analyzer]") {
  constexpr int length = 400;
  Context context{"s0 >= 0"};
  for (int i = 0; i < length; ++i) context.assume(concat('s', i, " < s", i + 1));
  {
    const auto scope = context.analyzer.scope();
    context.assume("s201 <= s200");
    CHECK(context.analyzer.contradiction().size() == 2);
  }
  context.assume(concat('s', length, " < ", length));
  CHECK(context.analyzer.contradiction().size() == length + 2);
}
