#include <cmath>
#include <limits>
#include <thread>

#include "support/catch.hpp"
#include "symwalk/builders.hpp"
#include "symwalk/ginac.hpp"
#include "symwalk/shapes.hpp"

using namespace symwalk;

namespace {

using Texts = std::vector<std::string>;

Texts texts_of(const auto& guards) {
  Texts texts;
  for (const auto& guard : guards) texts.push_back(to_text(guard.expr));
  return texts;
}

std::function<bool()> branch_on(const SymInt& n) {
  return [large = static_cast<bool>(n > 3)] { return large; };
}

}  // namespace

TEST_CASE("evaluate records what the facts leave open, and learns it", "[ShapeEnv]") {
  ShapeEnv env;
  const SymInt n = env.create_symbol("n", 12, Range(2, 100));
  CHECK(n >= 2);
  CHECK(n > 10);
  CHECK(n > 5);
  CHECK(!(n > 50));
  CHECK(n < 60);
  CHECK((n + 1).guard_int() == 13);
  CHECK(n.guard_int() == 12);
  CHECK(texts_of(env.guards()) == Texts{"s0 > 10", "s0 <= 50", "s0 + 1 == 13"});
  CHECK(texts_of(env.guard_set().guards()) == Texts{"s0 == 12"});
  CHECK(concat(n) == "12");
}

TEST_CASE("evaluate takes text, Expr and ex", "[ShapeEnv]") {
  ShapeEnv env;
  const SymInt n = env.create_symbol("n", 12);
  CHECK(env.evaluate(env.parse("s0 % 4 == 0")) == Scalar(true));
  CHECK(env.evaluate(mod(n.ex(), 2)) == Scalar(0));
  CHECK(env.statically_known_true(mod(n.node().expr(), 2) == 0));
  CHECK(env.guards().size() == 1);
  CHECK((n + n).ex().is_equal(2 * symbol("s0")));
  CHECK_ERROR(env.parse("s9 > 1"), unbound_symbol, "s9");
  CHECK_ERROR(env.check(n), type, "no condition");
}

TEST_CASE("a guard names its function, whatever else the signature holds", "[ShapeEnv]") {
  ShapeEnv env;
  CHECK(branch_on(env.create_symbol("n", 12))());
  CHECK(env.guards()[0].stack.back().function == "branch_on");
}

TEST_CASE("a guard knows its line and the host's frames", "[ShapeEnv]") {
  ShapeEnv env({.host_stack = [] { return Stack{{"main.py", 3, "main"}}; }});
  const SymInt n = env.create_symbol("n", 12);
  {
    const auto frame = env.push_frame({"model.py", 7, "forward"});
    CHECK((n > 3));
  }
  const std::uint32_t line = __LINE__;
  CHECK((n < 30));
  CHECK(floordiv(100, n - 5).hint() == 14);
  REQUIRE(env.guards().size() == 3);
  const Stack& first = env.guards()[0].stack;
  REQUIRE(first.size() == 3);
  CHECK((first[0].file == "main.py" && first[1] == Frame{"model.py", 7, "forward"}));
  CHECK((first[2].file.ends_with("env_test.cpp") && first[2].line == line - 2));
  CHECK((env.guards()[1].stack.size() == 2 && env.guards()[1].stack[1].line == line + 1));
  CHECK(env.guards()[2].stack[1].line == line + 2);
}

TEST_CASE("a suppression records nothing and learns nothing", "[ShapeEnv]") {
  ShapeEnv env;
  const SymInt n = env.create_symbol("n", 12);
  SymInt quotient;
  {
    const auto outer = env.suppress_guards();
    {
      const auto inner = env.suppress_guards();
    }
    CHECK((n > 3));
    check(n < 20);
    quotient = floordiv(0, n);
  }
  CHECK((env.guards().empty() && env.assertions().empty()));
  CHECK((!statically_known_true(n > 3) && !statically_known_true(n < 20)));
  CHECK(quotient.guard_int() == 0);
  CHECK(texts_of(env.guard_set().guards()) == Texts{"s0 >= 1"});
}

TEST_CASE("what could be undefined is guarded, even if it is always true", "[ShapeEnv]") {
  ShapeEnv env;
  const SymInt a = env.create_symbol("a", 12);
  env.create_symbol("b", 3);
  const Expr x = a.node().expr();
  const Expr y = x.program().find_symbol("s1");
  CHECK(env.evaluate(clean_div(x, y) >= 0) == Scalar(true));
  const GuardChecker checker = env.guard_set().compile();
  CHECK((checker({8, 4}) && checker({0, 1}) && !checker({8, 3}) && !checker({8, 0})));
}

TEST_CASE("an integer that meets a float is guarded to fit one", "[ShapeEnv]") {
  ShapeEnv env;
  const SymInt power = pow_by_natural(SymInt(2), env.create_symbol("n", 3));
  CHECK(SymNode::apply(Kind::mul, {power.node(), SymNode(1.5)}).hint() == Scalar(12.0));
  const GuardChecker checker = env.guard_set().compile();
  CHECK((checker({1000}) && !checker({1024})));
}

TEST_CASE("unbacked symbols are decided by facts alone", "[ShapeEnv]") {
  ShapeEnv env;
  const SymInt n = env.create_symbol("x.size(0)", 8);
  const SymInt count = env.create_unbacked("mask.nonzero().size(0)", Range::at_least(0));
  CHECK((!count.hint() && count >= 0 && !guard_or_false(count > 3) && guard_or_true(count > 3)));
  for (const char* words : {"u0 > s0", "u0 is mask.nonzero().size(0), in [0, oo]", "env_test.cpp",
                            "s0 is x.size(0)", "check(u0 <= s0)"}) {
    CHECK_ERROR((count > n).guard_bool(), indeterminate, words);
  }
  CHECK_ERROR(count.guard_int(), indeterminate, "check(u0 == VALUE)");
  check(count <= n, "no more than the input");
  CHECK(!(count > n));
  CHECK_ERROR(check(count < 0, "impossible"), contradiction, "impossible");
  CHECK_ERROR(check(count > 2 * n + 5), contradiction, "false");
  CHECK(floordiv(n, count + 1).is_symbolic());
  CHECK(floordiv(n, count).is_symbolic());
  CHECK(texts_of(env.assertions()) == Texts{"u0 <= s0", "u0 != 0"});
  CHECK(env.assertions()[0].message == "no more than the input");
  CHECK((env.guards().empty() && env.guard_set().symbols().size() == 1));
  CHECK(guard_or_false(n > 4));
  CHECK(env.guards().size() == 1);
}

TEST_CASE("a check can give an unbacked symbol in terms of inputs", "[ShapeEnv]") {
  ShapeEnv env;
  const SymInt n = env.create_symbol("n", 8);
  const SymInt count = env.create_unbacked("count");
  check(count == n + 1);
  CHECK(count > 5);
  CHECK(texts_of(env.guard_set().guards()) == Texts{"s0 >= 5"});
}

TEST_CASE("a check on inputs is an assertion that the checker also tests", "[ShapeEnv]") {
  ShapeEnv env;
  const SymInt n = env.create_symbol("n", 8);
  check(mod(n, 4) == 0);
  CHECK((env.guards().empty() && env.assertions().size() == 1));
  CHECK(statically_known_true(mod(n, 2) == 0));
  CHECK_ERROR(check(n > 10, "too few"), contradiction,
              "too few: the check n > 10 is false at n = 8");
  const GuardChecker checker = env.guard_set().compile();
  CHECK((checker({4}) && !checker({6}) && !checker({12})));
}

TEST_CASE("bad symbols are refused, and leave the ShapeEnv usable", "[ShapeEnv]") {
  ShapeEnv env;
  env.create_symbol("n", 8);
  CHECK_ERROR(env.create_symbol("n", 8), name_clash, "n already has a symbol");
  CHECK_ERROR(env.create_symbol("m", -1), invalid_argument, "outside its range");
  CHECK_ERROR(env.create_symbol("m", 1, Range(3, 2)), contradiction, "empty");
  CHECK_ERROR(env.create_symbol("m", 1, Range::reals(0, 2)), type, "float");
  CHECK_ERROR(env.create_tensor("x", {2, 3}, {1}), invalid_argument, "2 sizes but 1 strides");
  CHECK(concat(env.create_symbol("m", 1)) == "s1");
}

TEST_CASE("duck sizing and 0/1 specialisation are part of the guard set", "[ShapeEnv]") {
  ShapeEnv env({.duck_sizing = true, .specialize_zero_one = true});
  const Sizes x = env.create_tensor("x", {5, 1, 5, 7}).sizes;
  CHECK((x[0].is(x[2]) && x[1].is(1) && !x[0].is(x[3]) && statically_known_true(x[3] >= 2)));
  CHECK(env.guards().empty());
  const GuardChecker checker = env.guard_set().compile();
  CHECK((checker({9, 1, 9, 2}) && checker({3, 1, 3, 3})));
  CHECK((!checker({9, 1, 8, 2}) && !checker({9, 2, 9, 2}) && !checker({9, 1, 9, 1})));
}

TEST_CASE("strides are given by sizes where their hints allow", "[ShapeEnv]") {
  ShapeEnv env;
  const SymLayout last = env.create_tensor("x", {2, 3, 4}, {12, 1, 3});
  const SymLayout padded = env.create_tensor("y", {5, 6}, {8, 1});
  CHECK(to_text(last.strides) == "[s1*s2, 1, s1]");
  CHECK(to_text(padded.strides) == "[s8, 1]");
  CHECK(env.symbols()[8].source == "y.stride(0)");
  const GuardChecker checker = env.guard_set().compile();
  CHECK(checker({7, 5, 2, 10, 1, 5, 1, 2, 99, 1}));
  CHECK(!checker({7, 5, 2, 10, 2, 1, 1, 2, 99, 1}));
  CHECK(env.create_tensor("z", {2, 0, 4}).strides[0].hint() == 4);
}

TEST_CASE("a checker outlives its ShapeEnv, is shared by threads and explains", "[checker]") {
  std::uint32_t line = 0;
  const GuardChecker checker = [&] {
    ShapeEnv env;
    const SymInt height = env.create_symbol("x.size(2)", 32, Range(2, 1000));
    const SymInt groups = env.create_symbol("groups", 4, Range());
    line = __LINE__ + 1;
    CHECK((floordiv(height - 1, 16) + 1 != 1));
    CHECK(mod(height, groups) == 0);
    return env.guard_set().compile();
  }();
  const auto accepted = [&] {
    int count = 0;
    for (Word height = 0; height < 2000; ++height) count += checker({height, 10}) ? 1 : 0;
    return count;
  };
  int theirs = 0;
  std::thread other([&] { theirs = accepted(); });
  CHECK(accepted() == 99);
  other.join();
  CHECK(theirs == 99);

  CHECK(!checker.explain({20, 5}));
  const GuardFailure small = checker.explain({9, 3}).value();
  CHECK((small.index == 0 && small.origin.back().line == line));
  CHECK(concat(small).starts_with("x.size(2) >= 17 is false at x.size(2) = 9; it comes from "));
  CHECK(checker.explain({20, 0}).value().undefined);
  CHECK(concat(checker.explain({1001, 1}).value()).starts_with("x.size(2) <= 1000 is false"));
  CHECK(checker.inputs_from({{"groups", 5}, {"s0", 20}}) == std::vector<Word>{20, 5});
  CHECK_ERROR(checker.inputs_from({{"groups", 5}}), unbound_symbol, "x.size(2)");
  CHECK(testing::error_from([&] { return checker({20}); }));
}

TEST_CASE("NaN fails every ordered comparison", "[checker]") {
  const Word nan = real_to_word(std::numeric_limits<double>::quiet_NaN());
  for (const double hint : {0.5, 2.0, std::nan("")}) {
    ShapeEnv env;
    const bool below = static_cast<bool>(env.create_float("p", hint) < 1.0);
    const GuardChecker checker = env.guard_set().compile();
    CHECK(checker({nan}) == !below);
    CHECK(checker({real_to_word(0.0)}) == below);
  }
  ShapeEnv env;
  env.create_float("p", 0.5, Range::reals(0, INFINITY));
  CHECK(std::isnan(env.create_float("q", std::nan("")).guard_float()));
  const GuardChecker checker = env.guard_set().compile();
  CHECK((checker({0, nan}) && !checker({nan, nan}) && !checker({0, 0})));
}

TEST_CASE("the manual's first trace", "[ShapeEnv]") {
  ShapeEnv env;
  const SymInt height = env.create_symbol("x.size(2)", 224, Range::at_least(2));
  const SymInt rows = floordiv(height - 1, 16) + 1;
  const char* kernel = rows == 1 ? "row" : "tile";               // Records a guard.
  if (rows > 0 && mod(height, 8) == 0) kernel = "aligned tile";  // Records one more.

  const GuardSet guards = env.guard_set();  // x.size(2) >= 17, x.size(2) % 8 == 0
  const GuardChecker checker = guards.compile();
  CHECK(checker({64}));
  CHECK(checker.explain({16})->guard == "x.size(2) >= 17");
  CHECK((env.guards().size() == 2 && std::string_view(kernel) == "aligned tile"));
  CHECK(guards.describe(guards.guards()[1].expr) == "x.size(2) % 8 == 0");
}
