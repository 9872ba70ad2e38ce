#include "symwalk/smt.hpp"

#include <z3.h>

#include <array>
#include <iostream>
#include <string>

#include "support/bridge.hpp"
#include "support/catch.hpp"
#include "support/context.hpp"
#include "symwalk/builders.hpp"

using namespace symwalk;
using reference::Vocabulary;
using testing::Context;

namespace {

/// Z3, with its effort counted in steps so that a busy machine changes no answer.
class Solver {
 public:
  Solver() { Z3_set_error_handler(context_, nullptr); }
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  ~Solver() { Z3_del_context(context_); }

  /// "sat", "unsat" or "unknown". Z3 must find no error in the script.
  std::string operator()(const SmtScript& script) {
    const std::string whole =
        "(push)(set-option :rlimit 20000)" + script.text + "(set-option :rlimit 0)(pop)";
    std::string answer = Z3_eval_smtlib2_string(context_, whole.c_str());
    if (answer != "sat\n" && answer != "unsat\n" && answer != "unknown\n") {
      FAIL(answer << script.text);
    }
    answer.pop_back();
    return answer;
  }

 private:
  Z3_context context_ = Z3_mk_context(nullptr);
};

/// What a loop scheduler must prove once it has split a loop of `n` steps into tiles: that the
/// region a tile touches lies in the region allocated. Both pass through the same producers, now
/// and then with a slip, so that some goals hold, some never do, and some vary.
class TilingGoals {
 public:
  explicit TilingGoals(std::uint64_t seed) : choices_(seed) {}

  std::string next(Context& context) {
    const int size = factor();
    if (choices_.one_in(2)) context.assume("n >= 1");
    if (!choices_.one_in(3)) context.assume(concat("0 <= t < (n + ", size - 1, ")//", size));
    const std::string start = choices_.among(
        std::array{concat("m + ", size, "*t"), concat("m + Min(", size, "*t, n - ", size, ")"),
                   concat("Max(m, m + Min(n - ", size, ", t*", size, "))")});
    Region tile{start, choices_.one_in(2) ? concat(start, " + ", size - 1)
                                          : concat("Min(", start, " + ", size, ", m + n) - 1")};
    Region whole = choices_.among(std::array<Region, 3>{
        {{"m", concat("m + (n - 1)//", size, "*", size, " + ", size - 1)},
         {concat("m + Min(n - ", size, ", 0)"), "m + n - 1"},
         {concat("Min(m, m + n - ", size, ")"), concat("Max(n, ", size, ") + m - 1")}}});
    for (std::size_t stages = choices_.below(4); stages > 0; --stages) {
      const std::size_t stage = choices_.below(6);
      const int k = factor();
      tile = through(stage, k, tile);
      if (!choices_.one_in(8)) whole = through(stage, k, whole);
    }
    const auto [small, large] = choices_.among(std::array<Region, 4>{
        {{whole.lo, tile.lo},
         {tile.hi, whole.hi},
         {tile.lo, tile.hi},
         {concat(tile.hi, " - (", tile.lo, ")"), concat(whole.hi, " - (", whole.lo, ")")}}});
    const int slip = choices_.among(std::array{0, 0, 0, 1, -1});
    return concat(small, " + ", slip, choices_.one_in(3) ? " > " : " <= ", large);
  }

 private:
  struct Region {
    std::string lo;
    std::string hi;
  };

  int factor() { return choices_.among(std::array{2, 2, 3, 4, 4, 8, 16}); }

  /// What a stencil, a resampling, a clamp or an aligned store needs of its input.
  static Region through(std::size_t stage, int k, const Region& region) {
    const std::string lo = "(" + region.lo + ")";
    const std::string hi = "(" + region.hi + ")";
    return std::array<Region, 6>{
        {{concat(lo, " - ", k), concat(hi, " + ", k)},
         {concat(lo, "//", k), concat("(", hi, " + 1)//", k)},
         {concat(lo, "*", k), concat(hi, "*", k, " + ", k - 1)},
         {concat("Max(Min(", lo, ", w - 1), 0)"), concat("Max(Min(", hi, ", w - 1), 0)")},
         {concat(lo, "//", k, "*", k), concat(hi, "//", k, "*", k, " + ", k - 1)},
         {concat("Min(", lo, ", ", hi, " - ", k - 1, ")"), hi}}}
        .at(stage);
  }

  reference::Choices choices_;
};

void check_tiling_goals(int count) {
  Solver z3;
  TilingGoals goals(1);
  int decidable = 0;
  int decided = 0;
  for (int i = 0; i < count; ++i) {
    Context context;
    const Expr goal = context[goals.next(context)];
    const Verdict verdict = context.analyzer.prove(goal);
    const std::string refuted = z3(smt_proof(goal, context.analyzer));
    const std::string met =
        refuted == "unsat" ? "sat" : z3(smt_proof(not_(goal), context.analyzer));
    CAPTURE(to_text(goal), verdict);
    REQUIRE((verdict != Verdict::always || refuted != "sat"));
    REQUIRE((verdict != Verdict::never || met != "sat"));
    if (refuted != "unsat" && met != "unsat") continue;
    ++decidable;
    decided += verdict != Verdict::unknown ? 1 : 0;
  }
  std::cout << "tiling goals: " << decided << " decided of the " << decidable
            << " that Z3 decides\n";
  CHECK(decidable > count / 3);
  CHECK(100 * decided >= 96 * decidable);
}

}  // namespace

TEST_CASE("at one point, a script means what the reference computes", "[smt]") {
  Solver z3;
  int settled = 0;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    const reference::Query query = reference::random_query(
        seed, {.vocabulary = seed % 2 == 0 ? Vocabulary::all : Vocabulary::integers,
               .depth = 1,
               .points = 1});
    const reference::Outcome outcome = query.expression().at(query.points[0]);
    if (outcome.too_big) continue;
    Context context;
    Program& program = context.analyzer.program();
    const Expr written = testing::parse_query(program, query);
    // Symbols are held by their ranges, or become constants, without which Z3 is slow on floats.
    Env<Expr> constants;
    for (const auto& [name, value] : query.points[0]) {
      const Scalar scalar = testing::to_scalar(value);
      if (seed % 2 == 0) {
        constants.set(name, program.constant(scalar));
      } else {
        context.analyzer.bound(program.find_symbol(name), Range::point(scalar));
      }
    }
    const Expr expr = substitute(written, constants);
    // It has the reference's value; or it is undefined, and then even a false claim about it holds.
    const SmtScript script = outcome.value
                                 ? smt_rewrite(program.constant(testing::to_scalar(*outcome.value)),
                                               expr, context.analyzer)
                                 : smt_proof(and_(eq(expr, expr), false), context.analyzer);
    const std::string answer = z3(script);
    CAPTURE(query.text, reference::to_text(query.points[0]), script.text);
    REQUIRE((answer != "sat" || !script.exact));
    settled += answer == "unsat" ? 1 : 0;
  }
  CHECK(settled > 450);
}

TEST_CASE("the manual's rewrite is confirmed", "[smt]") {
  Analyzer analyzer;
  Program& program = analyzer.program();
  analyzer.assume(program.parse("0 <= j < 8"));
  const Expr index = program.parse("(8*i + j) // 16");
  const SmtScript script = smt_rewrite(index, analyzer.simplify(index), analyzer);
  CHECK(Solver()(script) == "unsat");
}

TEST_CASE("a false claim is satisfiable", "[smt]") {
  Solver z3;
  Context context{"b != 0 or a > 0"};
  Analyzer& analyzer = context.analyzer;
  const auto rewrite = [&](const char* before, const char* after) {
    return z3(smt_rewrite(context[before], context[after], analyzer));
  };
  CHECK(rewrite("a // 3", "TruncDiv(a, 3)") == "sat");
  CHECK(rewrite("a % -3", "-(-a % 3)") == "unsat");
  CHECK(rewrite("0*(a // b)", "0") == "unsat");
  CHECK(rewrite("0", "0*(a // b)") == "sat");
  CHECK(rewrite("0", "Where(a <= 0, 0*(a // b), 0)") == "unsat");
  CHECK(rewrite("a // 2", "CleanDiv(a, 2)") == "sat");
  CHECK(rewrite("1", "Piecewise((1, a < 5))") == "sat");
  CHECK(rewrite("a & -4 | 1", "a // 4*4 + 1") == "unsat");

  analyzer.bound({{"k", IntRange({0, 9}, {4, 1})}, {"u", Range::reals(0, 1)}, {"v", FloatRange()}});
  CHECK(z3(smt_proof(context["k == 1 or k == 5 or k == 9"], analyzer)) == "unsat");
  CHECK(z3(smt_proof(context["k < 9"], analyzer)) == "sat");
  CHECK(z3(smt_proof(context["u <= 1"], analyzer)) == "unsat");
  CHECK(z3(smt_proof(context["v == v"], analyzer)) == "sat");

  const SmtScript opaque = smt_proof(context["a & b == b & a"], analyzer);
  CHECK_FALSE(opaque.exact);
  CHECK(z3(opaque) == "sat");
  CHECK_ERROR(smt_proof(context["a"], analyzer), type, "a condition");
  CHECK_ERROR(smt_rewrite(context["a"], context["u"], analyzer), type, "u is of type float");
}

TEST_CASE("any name is one symbol of the script, and no more", "[smt]") {
  using namespace std::string_literals;
  Analyzer analyzer;
  std::vector<Expr> symbols;
  for (const std::string& name : {"and"s, "t0"s, "a|b"s, "a%7cb"s, "a\\"s, "a b"s, "a\0b"s, "a\n;"s,
                                  "größe"s, "| Int)(assert false)(declare-const |x"s}) {
    symbols.push_back(analyzer.program().symbol(name));
    analyzer.bound(symbols.back(), {symbols.size(), symbols.size()});
  }
  Solver z3;
  CHECK(z3(smt_proof(add(symbols) == 55, analyzer)) == "unsat");
  CHECK(z3(smt_proof(add(symbols) == 54, analyzer)) == "sat");
}

TEST_CASE("Z3 refutes no verdict and no rewrite", "[smt][analyzer]") {
  Solver z3;
  int confirmed = 0;
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    const reference::Query query = reference::random_query(
        seed, {Vocabulary::index, 1 + static_cast<int>(seed % 2), false, 2, 1});
    Context context;
    const Expr expr = testing::take_in(context.analyzer, query);
    const Verdict verdict =
        expr.type() == Type::boolean ? context.analyzer.prove(expr) : Verdict::unknown;
    const Expr answer = verdict == Verdict::unknown
                            ? context.analyzer.simplify(expr)
                            : context.analyzer.program().constant(verdict == Verdict::always);
    if (answer.is(expr)) continue;
    const SmtScript script = smt_rewrite(expr, answer, context.analyzer);
    const std::string refuted = z3(script);
    CAPTURE(query, to_text(answer));
    REQUIRE((refuted != "sat" || !script.exact));
    confirmed += refuted == "unsat" ? 1 : 0;
  }
  CHECK(confirmed > 200);
}

TEST_CASE("tiling goals are decided nearly as often as by Z3", "[smt][analyzer]") {
  check_tiling_goals(200);
}

TEST_CASE("many tiling goals", "[.]") { check_tiling_goals(3000); }
