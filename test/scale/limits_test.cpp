// Nothing here is timed: work that grew exponentially would never end.

#include <malloc.h>

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/context.hpp"
#include "symwalk/compile.hpp"
#include "symwalk/evaluate.hpp"
#include "symwalk/ginac.hpp"
#include "symwalk/limits.hpp"
#include "symwalk/print_c.hpp"
#include "symwalk/print_python.hpp"
#include "symwalk/smt.hpp"
#include "symwalk/width.hpp"

using namespace symwalk;
using testing::Context;

namespace {

std::optional<Error> error_on_small_stack(const std::function<void()>& action) {
  return testing::error_on_stack(STACK_KILOBYTES, action);
}

/// An expression over x and y, with what is known of them and one point.
struct Sample : Context {
  Sample() { analyzer.bound(ranges); }

  /// The expression as a condition, and as an integer.
  [[nodiscard]] Expr goal() const { return expr.type() == Type::boolean ? expr : expr >= y; }
  [[nodiscard]] Expr index() const {
    if (expr.type() == Type::integer) return expr;
    return expr.type() == Type::real ? floor_to_int(expr) : where(expr, x, y);
  }
  [[nodiscard]] Scalar value() const { return evaluate(expr, at); }
  void require(bool right) const {
    if (!right) fail(Errc::invalid_argument, "the answer is wrong");
  }

  Ranges ranges{{"x", {0, 100}}, {"y", {1, 9}}};
  Point at{{"x", 17}, {"y", 3}};
  Expr x = (*this)["x"];
  Expr y = (*this)["y"];
  Expr expr;
};

struct Operation {
  const char* name;
  void (*run)(Sample&);
  /// Its result may be past a limit where the expression is not.
  bool may_refuse = false;
};

// clang-format off
constexpr auto operations = std::to_array<Operation>({
  {"evaluate", [](Sample& s) { s.require(try_evaluate(s.expr, s.at).has_value()); }},
  {"range_of", [](Sample& s) { s.require(range_of(s.expr, s.ranges).contains(s.value())); }},
  {"to_text", [](Sample& s) { s.require(s[to_text(s.expr)].is(s.expr)); }, true},
  {"excerpt", [](Sample& s) { s.require(excerpt(s.expr).size() <= 203); }},
  {"import", [](Sample& s) { s.require(evaluate(Program().import(s.expr), s.at) == s.value()); }},
  {"compare", [](Sample& s) { s.require(std::is_neq(compare(s.expr, substitute(s.expr, {{s.x, s["z"]}})))); }},
  {"ex", [](Sample& s) { s.require(evaluate(substitute(to_ex(s.expr), {{"x", 17}}), s.at) == s.value()); }},
  {"range", [](Sample& s) { s.require(s.analyzer.range(s.expr).contains(s.value())); }},
  {"simplify", [](Sample& s) { s.require(evaluate(s.analyzer.simplify(s.expr), s.at) == s.value()); }},
  {"expand", [](Sample& s) { s.require(evaluate(s.analyzer.expand(s.expr), s.at) == s.value()); }},
  {"prove", [](Sample& s) { s.require(s.analyzer.prove(s.goal()) != (evaluate(s.goal(), s.at).boolean() ? Verdict::never : Verdict::always)); }},
  {"counterexample", [](Sample& s) { if (auto at = s.analyzer.counterexample(s.goal())) s.require(evaluate(s.goal(), *at) == false); }},
  {"assume", [](Sample& s) { s.analyzer.assume(s.goal() == evaluate(s.goal(), s.at)); s.analyzer.require_consistent(); s.require(s.analyzer.range(s.x).contains(17)); }},
  {"multiple_of", [](Sample& s) { s.require(s.analyzer.multiple_of(s.index(), 1) != Verdict::never); }},
  {"solve", [](Sample& s) { static_cast<void>(s.analyzer.solve(s.index() < 5, s.x)); }},
  {"symbolic_bounds", [](Sample& s) { static_cast<void>(s.analyzer.symbolic_bounds(s.index(), std::array{s.x})); }},
  {"stride", [](Sample& s) { s.require(s.analyzer.stride(s.index(), s.x).valid()); }, true},
  {"vector_stride", [](Sample& s) { static_cast<void>(s.analyzer.vector_stride(s.index(), s.x, 4)); }, true},
  {"check_width", [](Sample& s) { s.require(!check_width(s.expr, 4, s.analyzer)); }},
  {"smt", [](Sample& s) { s.require(!smt_proof(s.goal(), s.analyzer).text.empty()); }},
  {"print_c", [](Sample& s) { s.require(!print_c_function(s.expr, s.analyzer).empty()); }, true},
  {"print_python", [](Sample& s) { s.require(!print_python_function(s.expr).empty()); }, true},
  {"compile", [](Sample& s) { s.require(compile(s.expr, s.analyzer).evaluate(s.at)[0] == s.value()); }},
});
// clang-format on

void check_every_operation(const std::string& shape, const std::function<Expr(Sample&)>& build) {
  for (const Operation& operation : operations) {
    DYNAMIC_SECTION(operation.name << " of " << shape) {
      Sample sample;
      sample.expr = build(sample);
      const std::optional<Error> error = error_on_small_stack([&] { operation.run(sample); });
      if (error && (!operation.may_refuse || error->code() != Errc::limit)) FAIL(error->what());
      CHECK(sample.prove("4*y > 3") == Verdict::always);
    }
  }
}

/// `step` applied to its own result, in which `k` counts the levels, while there is room for what
/// the operations put around it. The result so far is `e`, `p` or `u`, by its type.
Expr nested(Sample& sample, const std::string& step, int most_levels) {
  Program& program = sample.analyzer.program();
  program.symbol("p", Type::boolean);
  program.symbol("u", Type::real);
  const Expr pattern = sample[step];
  Expr expr =
      sample[std::array{"x", "0.5*x", "x > 4"}.at(static_cast<std::size_t>(pattern.type()))];
  for (int k = 0; k < most_levels && expr.depth() + pattern.depth() + 3 < limits::nesting; ++k) {
    expr = substitute(pattern, {{"e", expr}, {"p", expr}, {"u", expr}, {"k", program.constant(k)}});
  }
  return expr;
}

void check_flat_expressions(int count) {
  for (const Kind kind : {Kind::add, Kind::maximum, Kind::and_, Kind::piecewise}) {
    check_every_operation(std::string(info(kind).name), [&](Sample& sample) {
      std::vector<Expr> operands;
      for (int k = 2; k < count; ++k) {
        const Expr term = floordiv(sample.x + k, sample.y);
        if (kind != Kind::and_) operands.push_back(term);
        if (is_lazy(kind)) operands.push_back(term != k % 50);
      }
      return build(kind, operands);
    });
  }
}

std::string repeated(const std::string& piece, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += piece;
  return text;
}

}  // namespace

TEST_CASE("the deepest expressions fit a small stack", "[limits]") {
  for (const char* step :
       {"(e + k) // 2", "(e + 1)*y", "Max(Min(e, y + k), x - k)", "Abs(e)", "(-e) // 2",
        "Where(x > k, e, y)", "Where(e < y, x, k)", "(p and x != k) or y == k",
        "Piecewise((k, x == k), (e, True))", "sin(u)"}) {
    check_every_operation(step, [&](Sample& sample) { return nested(sample, step, 1000); });
  }
}

TEST_CASE("a graph that doubles sixty times is never walked as a tree", "[limits]") {
  for (const char* step :
       {"e*y + e", "e // 2 + e % 3", "(e + 1)*(e + 2) % 1009", "Min(e, y) + Max(e, k)",
        "Where(e < y, e + 1, e - k)", "(p and x != k) or (y == k and not p)", "u*0.5 + sin(u)"}) {
    check_every_operation(step, [&](Sample& sample) { return nested(sample, step, 60); });
  }
}

TEST_CASE("a flat expression is not nesting", "[limits]") { check_flat_expressions(5000); }

TEST_CASE("a million operands", "[.]") { check_flat_expressions(1'000'000); }

TEST_CASE("text that nests too deeply is refused", "[limits]") {
  constexpr int count = 200'000;
  Context context;
  for (const std::string& text :
       {repeated("(", count) + "x" + repeated(")", count), repeated("Abs(", count),
        repeated("-", count) + "x", repeated("not ", count) + "x < 1",
        "x" + repeated(" // 2", count), "x" + repeated("**x", count),
        repeated("x if x < 1 else ", count) + "x"}) {
    CAPTURE(text.substr(0, 20));
    CHECK(testing::is_error(error_on_small_stack([&] { context[text]; }), Errc::limit, "1000"));
  }
  CHECK(context[repeated("Abs(", 1000) + "x" + repeated(")", 1000)].depth() == limits::nesting);
}

TEST_CASE("an ex that nests too deeply is refused", "[limits]") {
  const GiNaC::ex y = symbol("y");
  GiNaC::ex ours = y;
  for (std::uint32_t level = 0; level < limits::nesting; ++level) ours = floordiv(ours, y);
  CHECK_ERROR(floordiv(ours, y), limit, "nested");
  GiNaC::ex native = y;
  for (std::uint32_t level = 0; level < 2 * limits::nesting; ++level) native = (native + 1) * y;
  CHECK(testing::is_error(error_on_small_stack([&] { range_of(native); }), Errc::limit, "nested"));
}

TEST_CASE("a huge number is refused by evaluation, and bounded by the analyses", "[limits]") {
  Context context;
  CHECK_ERROR(context[repeated("7", 2'000'000)], limit, "2000000 digits");
  for (const std::string text :
       {"2**(10**12)", "9**9**9**9**9", "1 << (1 << 40)", "(3**600000)**2"}) {
    CAPTURE(text);
    const Expr huge = context[text];
    CHECK_ERROR(evaluate(huge), limit, "bits");
    CHECK(context.prove("(" + text + ") > 1000") == Verdict::always);
    CHECK(cost_of(context.analyzer.simplify(huge)) <= cost_of(huge));
    CHECK(range_of(to_ex(huge)).integer().lo() > 1000);
  }
}

TEST_CASE("an Analyzer does not grow as scopes open and close", "[limits]") {
  Context context{"0 <= i < n"};
  const std::array facts{context["n <= 8"], context["n == 4*m"], context["i % 2 == 1"]};
  const Expr index = context["(i + 8*n) % 8"];
  const auto heap_after = [&](std::size_t scopes) {
    for (std::size_t round = 0; round < scopes; ++round) {
      const auto scope = context.analyzer.scope();
      context.analyzer.assume(facts.at(round % facts.size()));
      context.analyzer.bound(index.program().find_symbol("n"), Range::at_most(round + 100));
      if (round % 100 == 0) static_cast<void>(context.analyzer.simplify(index));
    }
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
  };
  const std::size_t warm = heap_after(1000);
  CHECK(heap_after(1'000'000) < warm + 16'384);
}
