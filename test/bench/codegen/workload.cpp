#include "workload.hpp"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "symwalk/evaluate.hpp"

namespace bench {
namespace {

using namespace symwalk;
using nlohmann::json;

constexpr double fewest_points = 0.8e6;
constexpr double most_points = 1.25e6;

/// Inductor calls its loop variables x0, x1 and so on. Other symbols are sizes, or loaded values.
bool is_loop_variable(const std::string& name) { return name.size() > 1 && name[0] == 'x'; }

bool uses_a_loop(Expr expr) {
  return std::ranges::any_of(symbols_of(expr), is_loop_variable, &Expr::name);
}

bool divides(Expr expr, bool in_loop) {
  if (in_loop && !uses_a_loop(expr)) return false;
  bool found = expr.kind() >= Kind::floordiv && expr.kind() <= Kind::trunc_mod;
  for (const Expr operand : expr.operands()) found = found || divides(operand, in_loop);
  return found;
}

/// Walks from the recorded sizes toward larger ones, keeping every range and fact true.
class SizeSearch {
 public:
  SizeSearch(Workload& workload, const json& query, std::mt19937_64& random)
      : workload_(workload), random_(random) {
    for (const auto& [name, value] : query["hints"].items()) {
      at_.set(name, value.get<Word>());
      if (!is_loop_variable(name)) size_names_.push_back(name);
    }
  }

  void run() {
    std::vector<Point> visited{at_};
    for (int step = 0; step < 2000 && points() < fewest_points && !size_names_.empty(); ++step) {
      const std::string& name = size_names_[random_() % size_names_.size()];
      const Word old = at_.find(name)->integer().to_int64();
      at_.set(name, old + 1 + static_cast<Word>(random_() % static_cast<std::uint64_t>(old + 1)));
      if (old < 1'000'000 && is_allowed(name) && points() <= most_points) {
        visited.push_back(at_);
      } else {
        at_.set(name, old);
      }
    }
    if (points() >= fewest_points && points() <= most_points) keep_nest();
    for (std::size_t row = 0; row < call_points; ++row) {
      at_ = visited[row * visited.size() / call_points];
      add_call();
    }
  }

 private:
  [[nodiscard]] bool is_allowed(const std::string& name) const {
    Analyzer& analyzer = workload_.analyzer;
    return analyzer.bounds_of(workload_.program.symbol(name)).contains(*at_.find(name)) &&
           std::ranges::all_of(analyzer.facts(),
                               [&](Expr fact) { return try_evaluate(fact, at_) == Scalar(true); });
  }

  [[nodiscard]] Bound declared_extent(const std::string& loop) const {
    return workload_.analyzer.bounds_of(workload_.program.symbol(loop)).integer().hi() + 1;
  }

  [[nodiscard]] Word extent(const std::string& loop) const {
    Bound least = declared_extent(loop);
    for (const Expr fact : workload_.analyzer.facts()) {
      if (fact.kind() == Kind::lt && fact.operand(0).is(workload_.program.symbol(loop))) {
        least = std::min<Bound>(least, evaluate(fact.operand(1), at_).integer());
      }
    }
    return least.finite() ? least.value().saturated() : 1;
  }

  [[nodiscard]] double points() const {
    double product = 1;
    for (const std::string& name : workload_.symbols) {
      if (is_loop_variable(name)) product *= static_cast<double>(extent(name));
    }
    return product;
  }

  void keep_nest() {
    for (const std::string& name : workload_.symbols) {
      if (is_loop_variable(name)) {
        workload_.loops.push_back({name, extent(name)});
        workload_.has_fixed_extent.push_back(declared_extent(name) == extent(name));
      }
    }
    for (const std::string& name : size_names_) workload_.sizes.set(name, *at_.find(name));
  }

  void add_call() {
    for (const std::string& name : workload_.symbols) {
      workload_.calls.push_back(
          is_loop_variable(name)
              ? static_cast<Word>(random_() % static_cast<std::uint64_t>(extent(name)))
              : at_.find(name)->integer().to_int64());
    }
  }

  Workload& workload_;
  std::mt19937_64& random_;
  Point at_;
  std::vector<std::string> size_names_;
};

Bound bound_of(const json& value, int sign) {
  return value.is_number_integer() ? Bound(value.get<Word>()) : Bound::infinity(sign);
}

std::shared_ptr<Workload> read_workload(const json& query, std::mt19937_64& random) {
  if (query.contains("floats") || query.contains("bools")) return nullptr;
  auto workload = std::make_shared<Workload>();
  workload->id = query["id"];
  workload->text = query["expr"];
  workload->inductor_text = query["peer"]["text"];
  workload->expr = workload->program.parse(workload->text);
  if (workload->expr.type() != Type::integer || !divides(workload->expr, false)) {
    return nullptr;
  }
  for (const Expr symbol : symbols_of(workload->expr)) workload->symbols.push_back(symbol.name());
  for (const auto& [name, range] : query["ranges"].items()) {
    workload->analyzer.bound(workload->program.symbol(name),
                             {bound_of(range[0], -1), bound_of(range[1], 1)});
  }
  for (const std::string& fact : query.value("facts", std::vector<std::string>())) {
    workload->analyzer.assume(workload->program.parse(fact));
  }
  workload->divides_in_loop = divides(workload->expr, true);
  SizeSearch(*workload, query, random).run();
  return workload;
}

}  // namespace

Workloads draw_workloads(const std::string& path, std::uint64_t seed, std::size_t count) {
  std::ifstream file(path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  std::mt19937_64 random(seed);
  std::ranges::shuffle(lines, random);

  Workloads drawn;
  for (const std::string& line : lines) {
    const auto workload = read_workload(json::parse(line), random);
    if (workload == nullptr) continue;
    if (drawn.calls.size() < count) drawn.calls.push_back(workload);
    if (!workload->loops.empty()) drawn.nests.push_back(workload);
    if (drawn.nests.size() == count) return drawn;
  }
  fail(Errc::invalid_argument, path, " gives only ", drawn.nests.size(), " of ", count,
       " loop nests");
}

}  // namespace bench
