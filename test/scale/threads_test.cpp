// These check that threads get the answers that one thread gets. ThreadSanitizer checks the rest.

#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "support/bridge.hpp"
#include "support/catch.hpp"
#include "support/faults.hpp"
#include "symwalk/compile.hpp"
#include "symwalk/evaluate.hpp"
#include "symwalk/ginac.hpp"
#include "symwalk/shapes.hpp"
#include "symwalk/user_op.hpp"

using namespace symwalk;

namespace {

void check_on_eight_threads(const std::function<std::string()>& work) {
  std::vector<std::string> answers(8);
  {
    std::vector<std::jthread> threads;
    threads.reserve(answers.size());
    for (std::string& answer : answers) threads.emplace_back([&] { answer = work(); });
  }
  const std::string alone = work();
  CHECK(alone.size() > 100);
  for (const std::string& answer : answers) CHECK(answer == alone);
}

/// Random queries in a finished Program. The reference's own numbers must stay on one thread.
struct SharedQueries {
  struct Query {
    Expr expr;
    std::vector<Expr> facts;
    Ranges ranges;
    Point at;
  };

  SharedQueries() {
    for (std::uint64_t number = 0; number < 160; ++number) {
      const reference::Query query = testing::campaign_query(number);
      queries.push_back({testing::parse_query(program, query),
                         {},
                         testing::ranges_of(query),
                         testing::to_point(query.points[0])});
      for (const std::string& fact : query.facts)
        queries.back().facts.push_back(program.parse(fact));
    }
  }

  Program program;
  std::vector<Query> queries;
};

}  // namespace

TEST_CASE_METHOD(SharedQueries, "threads read one Program, each with its own Analyzer",
                 "[threads]") {
  check_on_eight_threads([&] {
    std::string answers;
    for (const auto& [expr, facts, ranges, at] : queries) {
      Analyzer analyzer;
      analyzer.bound(ranges);
      for (const Expr fact : facts) analyzer.assume(fact);
      answers +=
          concat(expr, range_of(expr, ranges), analyzer.range(expr), analyzer.simplify(expr));
      if (expr.type() == Type::boolean) answers += concat(analyzer.prove(expr));
      if (expr.depth() < 4) answers += concat(try_evaluate(expr, at).value_or(false));
    }
    return answers;
  });
}

TEST_CASE("threads share big integers and a user's op", "[threads]") {
  const Integer big = pow_by_natural(3, 70'000);
  const UserOp scaled("Scaled", {{"n"}}, "n*10**30 + 123456789012345678901234567890");
  check_on_eight_threads([&] {
    Program program;
    const Expr expr = scaled(program.parse(big.to_string() + " // n"));
    return evaluate(expr, {{"n", big >> 1000}}).to_string();
  });
}

TEST_CASE("threads trace with their own ShapeEnvs, and share a guard set", "[threads]") {
  const auto trace = [] {
    ShapeEnv env({.duck_sizing = true});
    const SymLayout x = env.create_tensor("x", {8, 3, 224, 224});
    SymInt height = x.sizes[2];
    while (height > 7) height = floordiv(height - 1, 2) + 1;
    // This constant has a body on the heap, and the product is past 64 bits.
    env.check(x.strides[0] * SymInt(INT64_MIN) < mod(height, 5));
    return env.guard_set();
  };
  const GuardSet shared = trace();
  const GuardChecker checker = shared.compile();
  check_on_eight_threads([&] {
    std::string answers = concat(trace(), shared, shared.to_c(), shared.to_python());
    for (Word height = 100; height < 300; height += 20) {
      const auto failure = checker.explain({8, 3, height, height});
      answers += failure ? concat(*failure) : "accepted";
    }
    return answers;
  });
}

TEST_CASE("threads share one compiled evaluator", "[threads]") {
  Program program;
  const Backend backend = GENERATE(Backend::jit, Backend::vm, Backend::exact);
  // Large arguments overflow a word, and so take the exact path too.
  const Compiled compiled =
      compile(program.parse("(i*i*i + j) // 7 % 1000"), {}, {.backend = backend});
  check_on_eight_threads([&] {
    std::string answers;
    for (int shift = 0; shift < 62; ++shift)
      answers += concat(compiled({Word{1} << shift, -shift}), ' ');
    std::vector<std::int64_t> table(backend == Backend::exact ? 1000 : 300'000);
    compiled.tabulate({{"i", std::ssize(table) / 20}, {"j", 20}}, {}, {table}, {.threads = 2});
    return answers + concat(table[777], ' ', table.back());
  });
}

TEST_CASE("threads use GiNaC under the lock", "[threads]") {
  const GiNaC::ex n = symbol("n");
  check_on_eight_threads([&] {
    std::string answers;
    for (int k = 2; k < 60; ++k) {
      Analyzer analyzer;
      Expr index;
      {
        const std::scoped_lock lock(ginac_mutex());
        index = analyzer.program().lower(floordiv(k * n + constant(Integer(k) << 70), k));
      }
      index = analyzer.simplify(index);
      const std::scoped_lock lock(ginac_mutex());
      answers += to_text(to_ex(index) - n);
    }
    return answers;
  });
}
