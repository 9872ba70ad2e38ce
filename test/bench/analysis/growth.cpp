// How the Analyzer's time grows with the size of a question. A weaker answer gives no figure.
#include <iostream>

#include "harness.hpp"
#include "symwalk/analyzer.hpp"
#include "symwalk/builders.hpp"

namespace {

using namespace symwalk;

/// Takes in the facts and asks; true if the answer is the exact one.
using Question = std::function<bool(Analyzer&)>;
/// Builds a question about `sizes`, each of which is from 1 to 8.
using Pose = Question (*)(Program& program, const std::vector<Expr>& sizes);

Question sum(Program& /*program*/, const std::vector<Expr>& sizes) {
  return [total = add(sizes), want = Range(sizes.size(), 8 * sizes.size())](Analyzer& analyzer) {
    return analyzer.range(total) == want;
  };
}

Question largest(Program& /*program*/, const std::vector<Expr>& sizes) {
  return [goal = maximum(sizes) >= sizes[sizes.size() / 2]](Analyzer& analyzer) {
    return analyzer.holds(goal);
  };
}

Question quotient(Program& program, const std::vector<Expr>& sizes) {
  const Expr row = program.symbol("row");
  const Expr total = add(sizes);
  return [row, index = floordiv(row * total + sizes[0], total)](Analyzer& analyzer) {
    return analyzer.simplify(index).is(row);
  };
}

Question prefix(Program& program, const std::vector<Expr>& sizes) {
  const Expr total = program.symbol("total");
  const std::span half = std::span(sizes).first(sizes.size() / 2);
  return [fact = add(sizes) == total, goal = add(half) < total](Analyzer& analyzer) {
    analyzer.assume(fact);
    return analyzer.holds(goal);
  };
}

Question facts(Program& program, const std::vector<Expr>& sizes) {
  std::vector<Expr> known;
  known.reserve(sizes.size() + 3);
  for (const Expr size : sizes) known.push_back(program.symbol("i_" + size.name()) < size);
  for (const char* link : {"a < b", "b <= c", "c < d"}) {
    known.insert(known.begin() + std::ssize(known) / 2, program.parse(link));
  }
  return [known, goal = program.parse("a + 2 <= d")](Analyzer& analyzer) {
    for (const Expr fact : known) analyzer.assume(fact);
    return analyzer.holds(goal);
  };
}

Question stays_positive_and_small(Expr expr) {
  return [expr, goal = expr > 0](Analyzer& analyzer) {
    return analyzer.holds(goal) && cost_of(analyzer.simplify(expr)) <= cost_of(expr);
  };
}

Question product(Program& /*program*/, const std::vector<Expr>& sizes) {
  std::vector<Expr> sums;
  for (std::size_t i = 0; i < sizes.size(); i += 2) sums.push_back(sizes[i] + sizes[i + 1]);
  return stays_positive_and_small(mul(sums));
}

Question power_500(Program& /*program*/, const std::vector<Expr>& sizes) {
  return stays_positive_and_small(pow_by_natural(add(sizes), 500));
}

/// A long-lived Analyzer, as in `symwalk batch`, keeps its memory between questions and nothing
/// else. A new one each time also pays for the pages that the allocator gave back to the system.
enum class Lifetime : std::uint8_t { long_lived, fresh };

void time_question(benchmark::State& state, Pose pose, Lifetime lifetime) {
  Program program;
  std::vector<Expr> sizes;
  sizes.reserve(static_cast<std::size_t>(state.range()));
  for (int i = 0; i < state.range(); ++i) sizes.push_back(program.symbol(concat('s', i)));
  const Question question = pose(program, sizes);
  Analyzer analyzer(program);
  while (state.KeepRunning()) {
    if (lifetime == Lifetime::fresh) analyzer = Analyzer(program);
    const Analyzer::Scope scope = analyzer.scope();
    for (const Expr size : sizes) analyzer.bound(size, {1, 8});
    if (!question(analyzer)) state.SkipWithError("the answer is not the exact one");
  }
}

}  // namespace

int main(int argc, char** argv) try {
  bench::Report report(argc, argv);
  const std::vector<std::pair<std::string, Pose>> growing{
      {"sum", sum}, {"max", largest}, {"quotient", quotient}, {"prefix", prefix}, {"facts", facts}};
  for (const auto& [name, pose] : growing) {
    for (const Lifetime lifetime : {Lifetime::long_lived, Lifetime::fresh}) {
      const std::string title = lifetime == Lifetime::fresh ? name + "_fresh" : name;
      benchmark::RegisterBenchmark(title.c_str(), time_question, pose, lifetime)
          ->Arg(1000)
          ->Arg(10'000);
    }
  }
  benchmark::RegisterBenchmark("product", time_question, product, Lifetime::long_lived)->Arg(120);
  benchmark::RegisterBenchmark("power", time_question, power_500, Lifetime::long_lived)->Arg(3);
  report.run_benchmarks();
  for (const auto& [name, pose] : growing) {
    for (const std::string& title : {name, name + "_fresh"}) {
      report.ratio("growth_" + title, title + "/1000", title + "/10000");
    }
  }
  report.figure("product_of_60_sums_ns", "product/120");
  report.figure("power_500_ns", "power/3");
  report.print();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
