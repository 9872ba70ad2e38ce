// Ranges, proofs, simplification, C and evaluation on recorded queries, beside the peers.
#include <CLI/CLI.hpp>
#include <iostream>
#include <numeric>

#include "contenders.hpp"
#include "harness.hpp"

namespace bench {
namespace {

using namespace symwalk;

struct Contest {
  std::string op;
  std::string recorded_op;  ///< The queries that it takes.
  std::vector<std::string> peers;
};

std::vector<Contest> contests() {
  return {{"range", "range", {"halide", "pytorch"}},
          {"prove", "prove", {"halide", "pytorch"}},
          {"simplify", "simplify", {"halide", "pytorch"}},
          {"c", "c", {"pytorch"}},
          {"eval", "c", {"subs"}}};
}

using Contender = Time (*)(const Task&);
/// The least time of each query that a contender answered, by its line's number.
using Times = std::map<std::size_t, double>;

double total_of(const std::vector<double>& times) {
  return std::accumulate(times.begin(), times.end(), 0.0);
}

double median_of(std::vector<double> times) {
  std::ranges::sort(times);
  return (times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2;
}

// A pass asks every query once, so no query finds caches and branch predictors trained on itself.
void run_passes(benchmark::State& state, const std::vector<std::string>& lines,
                const Contest& contest, Contender contender, Times& times) {
  cli::JsonReader reader;
  Program program;
  Analyzer analyzer(program);
  while (state.KeepRunning()) {
    double pass = 0;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const cli::Json& json = reader.read_object(lines[i]);
      if (json.at("op").string() != contest.recorded_op) continue;
      program.truncate(0);
      const cli::Query query(json, program);
      if (const Time time = contender({contest.op, query, query.expr(), analyzer})) {
        double& least = times.try_emplace(i, *time).first->second;
        least = std::min(least, *time);
        pass += *time;
      }
    }
    state.SetIterationTime(pass / 1e9);
  }
  state.counters["queries"] = static_cast<double>(times.size());
}

/// Publishes the ratios over the queries that both answered.
void compare(Report& report, const std::string& key, const Times& ours, const Times& peer) {
  std::vector<double> our_times;
  std::vector<double> peer_times;
  for (const auto& [line, time] : ours) {
    if (!peer.contains(line)) continue;
    our_times.push_back(time);
    peer_times.push_back(peer.at(line));
  }
  if (our_times.empty()) return;
  const auto count = static_cast<double>(our_times.size());
  report.publish_ratio(key + "_median", median_of(our_times), median_of(peer_times));
  report.publish_ratio(key + "_total", total_of(our_times) / count, total_of(peer_times) / count);
}

/// The worst, spare capacity included, while one Program takes in all queries.
double bytes_a_node(const std::vector<std::string>& lines) {
  constexpr std::uint32_t least_nodes = 1000;
  cli::JsonReader reader;
  Program program;
  double worst = 0;
  for (const std::string& line : lines) {
    const cli::Json& json = reader.read_object(line);
    // One name may have other types in other queries.
    if (json.find("floats") != nullptr || json.find("bools") != nullptr) continue;
    static_cast<void>(cli::Query(json, program).expr());
    if (program.size() < least_nodes) continue;
    worst = std::max(worst, static_cast<double>(program.bytes()) / program.size());
  }
  return worst;
}

void run(Report& report, const std::string& path, int passes, bool pytorch) {
  const std::map<std::string, Contender> contenders{
      {"program", time_program}, {"ex", time_ex}, {"halide", time_halide}, {"subs", time_subs}};
  const std::vector<std::string> lines = lines_of(path);
  std::map<std::string, std::map<std::string, Times>> times;
  for (const Contest& contest : contests()) {
    for (const std::string& name : {std::string("program"), std::string("ex"), contest.peers[0]}) {
      if (!contenders.contains(name)) continue;
      benchmark::RegisterBenchmark(concat(contest.op, '/', name).c_str(),
                                   [&, contest, name](benchmark::State& state) {
                                     run_passes(state, lines, contest, contenders.at(name),
                                                times[contest.op][name]);
                                   })
          ->Iterations(passes)
          ->UseManualTime()
          ->Unit(benchmark::kMicrosecond);
    }
  }
  report.run_benchmarks();
  if (pytorch) report.run_peer("analysis/pytorch_peer.py", {path, std::to_string(passes)});

  for (const Contest& contest : contests()) {
    std::map<std::string, Times>& by = times[contest.op];
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (const Time time = report.find(concat(contest.op, '/', i))) by["pytorch"][i] = *time;
    }
    for (const std::string& peer : contest.peers) {
      compare(report, concat(contest.op, "_vs_", peer), by["program"], by[peer]);
      compare(report, concat(contest.op, "_ex_vs_", peer), by["ex"], by[peer]);
    }
  }
  report.set("bytes", bytes_a_node(lines));
  report.figure("bytes_a_node", "bytes");
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  bench::Report report(argc, argv);
  CLI::App app("Times the analyses beside Halide, PyTorch and GiNaC.");
  std::string queries = bench::bench_file("analysis/queries.jsonl");
  int passes = 3;
  bool no_pytorch = false;
  app.add_option("--queries", queries, "A file for symwalk batch")->check(CLI::ExistingFile);
  app.add_option("--passes", passes, "A query's time is its least")->check(CLI::PositiveNumber);
  app.add_flag("--no-pytorch", no_pytorch, "Leave out PyTorch, which takes minutes");
  CLI11_PARSE(app, argc, argv);
  bench::run(report, queries, passes, !no_pytorch);
  report.print();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
