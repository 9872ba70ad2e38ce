// Compiled evaluation and generated C, beside their peers. The last line printed is JSON.
#include <CLI/CLI.hpp>
#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>
#include <print>

#include "contests.hpp"
#include "harness.hpp"

namespace {

struct Ratio {
  const char* key;
  const char* ours;
  const char* peer;
};

constexpr std::array ratios{
    Ratio{"jit_vs_exprtk", "jit", "exprtk"},
    Ratio{"jit_vs_gcc", "jit", "gcc"},
    Ratio{"vm_vs_exprtk", "vm", "exprtk"},
    Ratio{"batch_vs_numpy", "nest", "numpy_nest"},
    Ratio{"batch_vs_gcc", "nest", "gcc_nest"},
    Ratio{"arrays_vs_numpy", "arrays", "numpy_arrays"},
    Ratio{"arrays_vs_gcc", "arrays", "gcc_arrays"},
    Ratio{"c_vs_inductor", "kernel_c", "inductor"},
    Ratio{"compile_vs_symengine", "compile", "symengine"},
};

double geometric_mean(const std::vector<double>& values) {
  double logs = 0;
  for (const double value : values) logs += std::log(value);
  return std::exp(logs / static_cast<double>(values.size()));
}

void report(const bench::Times& times) {
  nlohmann::ordered_json summary;
  std::println("{:22} {:>12} {:>12} {:>8} {:>8} {:>8}", "", "ours, ns", "peer, ns", "ratio",
               "worst", "best");
  for (const auto& [key, ours, peer] : ratios) {
    if (!times.contains(peer)) continue;
    std::vector<double> each;
    std::ranges::transform(times.at(peer), times.at(ours), std::back_inserter(each),
                           std::divides());
    const auto [worst, best] = std::ranges::minmax(each);
    std::println("{:22} {:12.2f} {:12.2f} {:8.2f} {:8.2f} {:8.2f}", key,
                 geometric_mean(times.at(ours)), geometric_mean(times.at(peer)),
                 geometric_mean(each), worst, best);
    summary[key] = geometric_mean(each);
    summary[std::string(key) + "_worst"] = worst;
  }
  std::println("{}", summary.dump());
}

void list(const bench::Times& times, bench::WorkloadList workloads,
          std::initializer_list<const char*> contenders) {
  for (std::size_t i = 0; i < workloads.size(); ++i) {
    for (const char* name : contenders) {
      if (times.contains(name)) std::print("{} {:6.2f}  ", name, times.at(name)[i]);
    }
    std::print("{}", workloads[i]->id);
    for (const symwalk::Loop& loop : workloads[i]->loops) std::print(" {}", loop.extent);
    std::println("{}", workloads[i]->divides_in_loop ? " (divides in the loop)" : "");
  }
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Times compiled evaluation and generated C beside their peers.");
  std::string queries = bench::bench_file("codegen/divisions.jsonl");
  std::uint64_t seed = 1;
  std::size_t count = 50;
  bool each = false;
  app.add_option("--queries", queries, "A file of c queries")->check(CLI::ExistingFile);
  app.add_option("--seed", seed, "Chooses the expressions and their sizes");
  app.add_option("--count", count, "Expressions to draw")->check(CLI::PositiveNumber);
  app.allow_extras();  // Other benchmarks' options.
  app.add_flag("--each", each, "List each expression's times");
  CLI11_PARSE(app, argc, argv);

  const bench::Workloads workloads = bench::draw_workloads(queries, seed, count);
  bench::Times times;
  bench::time_calls(workloads.calls, times);
  bench::time_batches(workloads.nests, times);
#ifdef SYMWALK_PEER_PYTHON
  bench::time_exprtk(workloads.calls, times);
  bench::time_python_peers(workloads, SYMWALK_PEER_PYTHON, times);
#else
  std::println("ExprTk, NumPy and SymEngine are left out: there is no environment with the peers");
#endif
  if (each) {
    list(times, workloads.calls, {"jit", "gcc", "vm", "exprtk", "compile", "compile_vm"});
    list(times, workloads.nests,
         {"nest", "gcc_nest", "arrays", "gcc_arrays", "kernel_c", "inductor"});
  }
  report(times);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
