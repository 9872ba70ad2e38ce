#include "harness.hpp"

#include <algorithm>
#include <cstdio>
#include <format>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <print>
#include <stdexcept>
#include <string_view>

namespace bench {
namespace {

class Collector : public benchmark::ConsoleReporter {
 public:
  explicit Collector(std::map<std::string, double>& figures)
      : ConsoleReporter(OO_None), figures_(figures) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration || run.error_occurred) continue;
      const std::string& arguments = run.run_name.args;
      const std::string name =
          run.run_name.function_name + (arguments.empty() ? "" : "/" + arguments);
      keep_least(name, run.cpu_accumulated_time * 1e9 / static_cast<double>(run.iterations));
      const std::string prefix = name + ":";
      for (const auto& [counter, value] : run.counters) keep_least(prefix + counter, value);
    }
    ConsoleReporter::ReportRuns(runs);
  }

 private:
  void keep_least(const std::string& name, double figure) {
    double& kept = figures_.try_emplace(name, figure).first->second;
    kept = std::min(kept, figure);
  }

  std::map<std::string, double>& figures_;
};

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return word + "'";
}

std::string last_line_of(const std::string& command) {
  std::FILE* pipe = popen(command.c_str(), "r");
  if (pipe == nullptr) throw std::runtime_error("cannot run " + command);
  std::string output;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
  if (pclose(pipe) != 0 || output.empty()) throw std::runtime_error(command + " failed");
  return output.substr(output.rfind('\n', output.size() - 2) + 1);
}

}  // namespace

std::filesystem::path bench_file(const std::string& name) {
  return std::filesystem::path(SYMWALK_BENCH_ROOT) / name;
}

std::vector<std::string> lines_of(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

Report::Report(int& argc, char** argv) { benchmark::Initialize(&argc, argv); }

void Report::run_benchmarks() {
  Collector collector(figures_);
  benchmark::RunSpecifiedBenchmarks(&collector);
}

void Report::run_peer(const std::string& script, const std::vector<std::string>& arguments) {
  if (std::string_view(SYMWALK_PEER_PYTHON).empty()) {
    std::cout << script << " is left out: there is no environment with the peers\n";
    return;
  }
  std::string command =
      shell_word(SYMWALK_PEER_PYTHON) + " " + shell_word(bench_file(script).c_str());
  for (const std::string& argument : arguments) command += " " + shell_word(argument);
  const auto measured = nlohmann::json::parse(last_line_of(command));
  for (const auto& [name, value] : measured.items()) set(name, value.get<double>());
}

std::optional<double> Report::find(const std::string& name) const {
  return figures_.contains(name) ? std::optional(figures_.at(name)) : std::nullopt;
}

void Report::ratio(const std::string& key, const std::string& ours, const std::string& peer) {
  if (find(ours) && find(peer)) publish_ratio(key, *find(ours), *find(peer));
}

void Report::publish_ratio(const std::string& key, double ours, double peer) {
  rows_.push_back({key, peer / ours, std::format("{:.1f} / {:.1f}", peer, ours)});
}

void Report::figure(const std::string& key, const std::string& name) {
  if (figures_.contains(name)) rows_.push_back({key, figures_.at(name), ""});
}

void Report::print() const {
  auto line = nlohmann::ordered_json::object();
  for (const Row& row : rows_) {
    std::println("{:40} {:12.2f}   {}", row.key, row.value, row.working);
    line[row.key] = row.value;
  }
  std::println("{}", line.dump());
}

}  // namespace bench
