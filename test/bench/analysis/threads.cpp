// How independent Analyzers scale: two threads each answer all the queries, against one thread.
#include <chrono>
#include <iostream>
#include <thread>

#include "batch/query.hpp"
#include "harness.hpp"

namespace {

using namespace symwalk;

void answer_all(const std::vector<std::string>& lines) {
  cli::JsonReader reader;
  Program program;
  Analyzer analyzer(program);
  for (const std::string& line : lines) {
    program.truncate(0);
    const cli::Query query(reader.read_object(line), program);
    const Expr expr = query.expr();
    const auto scope = analyzer.scope();
    for (const auto& [symbol, range] : query.givens().ranges) analyzer.bound(symbol, range);
    for (const Expr fact : query.givens().facts) analyzer.assume(fact);
    benchmark::DoNotOptimize(analyzer.range(expr));
    benchmark::DoNotOptimize(analyzer.simplify(expr));
  }
}

/// Nanoseconds by the wall clock, for each thread to answer everything once.
double time_on_threads(const std::vector<std::string>& lines, int count) {
  const auto start = std::chrono::steady_clock::now();
  {
    std::vector<std::jthread> threads;
    threads.reserve(static_cast<std::size_t>(count));
    for (int i = 0; i < count; ++i) threads.emplace_back(answer_all, std::cref(lines));
  }
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) try {
  bench::Report report(argc, argv);
  const std::vector<std::string> lines =
      bench::lines_of(bench::bench_file("analysis/queries.jsonl"));
  double one = time_on_threads(lines, 1);
  double two = time_on_threads(lines, 2);
  for (int pass = 0; pass < 15; ++pass) {
    one = std::min(one, time_on_threads(lines, 1));
    two = std::min(two, time_on_threads(lines, 2));
  }
  report.publish_ratio("two_threads_vs_one", two / 2, one);
  report.print();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
