#pragma once

#include <benchmark/benchmark.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace bench {

/// A file under test/bench.
std::filesystem::path bench_file(const std::string& name);
std::vector<std::string> lines_of(const std::filesystem::path& path);

/// The figures of one run, by name, and the ratios that are published from them.
class Report {
 public:
  /// Takes Google Benchmark's options out of the arguments.
  Report(int& argc, char** argv);

  /// Runs the registered benchmarks. Each gives the figure `NAME`, the least CPU nanoseconds an
  /// iteration over its repetitions, and `NAME:COUNTER` for each of its counters.
  void run_benchmarks();
  /// Runs a script under test/bench with the peers' Python, if there is one. Its last line of
  /// output is a JSON object of further figures.
  void run_peer(const std::string& script, const std::vector<std::string>& arguments = {});
  void set(const std::string& name, double figure) { figures_[name] = figure; }
  [[nodiscard]] std::optional<double> find(const std::string& name) const;

  /// Publishes `peer / ours`, how many times faster we are, if both were measured.
  void ratio(const std::string& key, const std::string& ours, const std::string& peer);
  void publish_ratio(const std::string& key, double ours, double peer);
  /// Publishes a figure itself, if it was measured.
  void figure(const std::string& key, const std::string& name);
  /// A table of what is published, then the same as one line of JSON.
  void print() const;

 private:
  struct Row {
    std::string key;
    double value;
    std::string working;
  };

  std::map<std::string, double> figures_;
  std::vector<Row> rows_;
};

}  // namespace bench
