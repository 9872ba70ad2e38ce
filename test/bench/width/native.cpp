// Every feature through Program and `ex`, on the inputs that width.py makes.
#include <CLI/CLI.hpp>
#include <chrono>
#include <functional>
#include <iostream>
#include <nlohmann/json.hpp>

#include <benchmark/benchmark.h>
#include "batch/stopwatch.hpp"
#include "symwalk/guard_set.hpp"
#include "symwalk/symwalk.hpp"

namespace {

using namespace symwalk;
using benchmark::DoNotOptimize;
using Features = std::vector<std::pair<std::string, std::function<void()>>>;

struct Depth {
  using Value = int;
  static int constant(const Scalar& /*value*/) { return 0; }
  static int symbol(Expr /*symbol*/) { return 0; }
  static int otherwise(const OpInfo& /*op*/, std::span<const int> operands) {
    return 1 + std::ranges::max(operands);
  }
};

/// One input in one form, an Expr or an `ex`.
template <class Form>
class Subject {
 public:
  explicit Subject(const nlohmann::json& input)
      : text_(input.at("index")),
        index_(read(text_)),
        goal_(read(input.at("goal"))),
        i_(read("i")),
        j_(read("j")) {
    for (const auto& [name, ends] : input.at("ranges").items()) {
      ranges_.set(name, Range(ends.at(0).template get<int>(), ends.at(1).template get<int>()));
      point_.set(name, input.at("point").at(name).template get<int>());
    }
    for (const std::string line : input.at("guards")) guards_.push_back(read(line));
  }

  Features features() {
    const auto in_scope = [this](const auto& question) {
      return [this, question] {
        const std::uint32_t nodes = program_.size();
        {
          const auto scope = analyzer_.scope();
          analyzer_.bound(ranges_);
          DoNotOptimize(question(analyzer_));
        }
        program_.truncate(nodes);
      };
    };
    return {
        {"parse", [this] { parse_afresh(); }},
        {"to_text", [this] { DoNotOptimize(to_text(index_)); }},
        {"evaluate", [this] { DoNotOptimize(evaluate(index_, point_)); }},
        {"substitute", in_scope([this](Analyzer&) { return substitute(index_, {{"i", j_}}); })},
        {"interp", [this] { DoNotOptimize(interp(Depth{}, {}, index_)); }},
        {"range_of", [this] { DoNotOptimize(range_of(index_, ranges_)); }},
        {"range", in_scope([this](Analyzer& a) { return a.range(index_); })},
        {"prove", in_scope([this](Analyzer& a) { return a.prove(goal_); })},
        {"counterexample", in_scope([this](Analyzer& a) { return a.counterexample(goal_); })},
        {"simplify", in_scope([this](Analyzer& a) { return a.simplify(index_); })},
        {"expand", in_scope([this](Analyzer& a) { return a.expand(index_); })},
        {"multiple_of", in_scope([this](Analyzer& a) { return a.multiple_of(index_, 4); })},
        {"solve", in_scope([this](Analyzer& a) { return a.solve(goal_, i_); })},
        {"symbolic_bounds",
         in_scope([this](Analyzer& a) { return a.symbolic_bounds(index_, std::array{i_, j_}); })},
        {"stride", in_scope([this](Analyzer& a) { return a.stride(index_, i_); })},
        {"vector_stride", in_scope([this](Analyzer& a) { return a.vector_stride(index_, i_, 8); })},
        {"check_width", in_scope([this](Analyzer& a) { return check_width(index_, 32, a); })},
        {"print_c", in_scope([this](Analyzer& a) { return print_c_function(index_, a); })},
        {"print_python", [this] { DoNotOptimize(print_python_function(index_)); }},
        {"smt", in_scope([this](Analyzer& a) { return smt_proof(goal_, a); })},
        {"compile", in_scope([this](Analyzer& a) { return compile(index_, a); })},
        {"tabulate", [this] { tabulate(); }},
        {"guards", [this] { minimise_guards(); }},
    };
  }

  [[nodiscard]] std::uint32_t nodes() const {
    Program program;
    program.parse(text_);
    return program.size();
  }

 private:
  static constexpr bool is_program = std::same_as<Form, Expr>;

  Form read(const std::string& text) {
    if constexpr (is_program) {
      return program_.parse(text);
    } else {
      return parse(text);
    }
  }

  void parse_afresh() const {
    if constexpr (is_program) {
      DoNotOptimize(Program().parse(text_));
    } else {
      DoNotOptimize(parse(text_));
    }
  }

  void tabulate() const {
    std::vector<Word> table(1024);
    const Point sizes{{"n", *point_.find("n")}, {"w", *point_.find("w")}};
    compile(index_).tabulate({{"i", 32}, {"j", 32}}, sizes, {table});
    DoNotOptimize(table);
  }

  void minimise_guards() const {
    Program scratch;
    std::vector<ShapeGuard> guards;
    std::vector<Expr> conditions;
    for (const Form& guard : guards_) {
      conditions.push_back(AnyExpr(guard).lowered(scratch));
      guards.push_back({conditions.back()});
    }
    std::vector<ShapeSymbol> sizes;
    for (const Expr size : symbols_of(conditions)) {
      sizes.push_back({.name = size.name(), .range = Range::at_least(0)});
    }
    DoNotOptimize(GuardSet(sizes, guards));
  }

  Program program_;
  Analyzer analyzer_{program_};
  std::string text_;
  Form index_;
  Form goal_;
  Form i_;
  Form j_;
  std::vector<Form> guards_;
  Ranges ranges_;
  Point point_;
};

/// The least nanoseconds of the calls that fill 50 ms; three at least, within a second.
double least_time(const std::function<void()>& action) {
  using namespace std::chrono_literals;
  std::chrono::nanoseconds least = std::chrono::nanoseconds::max();
  std::chrono::nanoseconds total{};
  for (int calls = 0; total < (calls < 3 ? 1000ms : 50ms); ++calls) {
    const cli::Stopwatch watch;
    action();
    const std::chrono::nanoseconds time = watch.elapsed();
    least = std::min(least, time);
    total += time;
  }
  return static_cast<double>(least.count());
}

template <class Form>
nlohmann::ordered_json times_of(const nlohmann::json& input, const std::string& only) {
  Subject<Form> subject(input);
  nlohmann::ordered_json times{{"nodes", subject.nodes()}};
  for (const auto& [name, action] : subject.features()) {
    if (only.empty() || name == only) times[name] = least_time(action);
  }
  return times;
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Reads an input as JSON, and writes each feature's nanoseconds in both forms.");
  std::string only;
  app.add_option("--feature", only, "Time this one alone");
  CLI11_PARSE(app, argc, argv);
  const auto input = nlohmann::json::parse(std::cin);
  std::cout << nlohmann::ordered_json{{"Program", times_of<Expr>(input, only)},
                                      {"ex", times_of<GiNaC::ex>(input, only)}}
            << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
