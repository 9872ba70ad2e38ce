#include <benchmark/benchmark.h>

#include "contenders.hpp"
#include "symwalk/evaluate.hpp"
#include "symwalk/ginac.hpp"
#include "symwalk/print_c.hpp"

namespace bench {
namespace {

using namespace symwalk;
using benchmark::DoNotOptimize;

/// The query's hints, if the expression has a value there.
std::optional<Point> point_of(const Task& task) {
  Point at = task.query.point("hints");
  for (const Expr symbol : symbols_of(task.expr)) {
    if (at.find(symbol.name()) == nullptr) return std::nullopt;
  }
  if (!try_evaluate(task.expr, at)) return std::nullopt;
  return at;
}

/// `convert` gives the form that is timed, an Expr or an `ex`.
Time time_in_form(const Task& task, const auto& convert) {
  const auto expr = convert(task.expr);
  if (task.op == "eval") {
    const std::optional<Point> at = point_of(task);
    return at ? time_of([&] { DoNotOptimize(evaluate(expr, *at)); }) : Time();
  }
  using Form = decltype(convert(task.expr));
  std::vector<std::pair<Form, Range>> ranges;
  std::vector<Form> facts;
  const cli::Givens& givens = task.query.givens();
  ranges.reserve(givens.ranges.size());
  for (const auto& [symbol, range] : givens.ranges) ranges.emplace_back(convert(symbol), range);
  std::ranges::transform(givens.facts, std::back_inserter(facts), convert);
  // An `ex` has to be lowered afresh, and must not find its nodes there already.
  if constexpr (!std::same_as<Form, Expr>) task.analyzer.program().truncate(0);

  Analyzer& analyzer = task.analyzer;
  return time_of([&] {
    const auto scope = analyzer.scope();
    for (const auto& [symbol, range] : ranges) analyzer.bound(symbol, range);
    for (const Form& fact : facts) analyzer.assume(fact);
    if (task.op == "range") {
      DoNotOptimize(analyzer.range(expr));
    } else if (task.op == "prove") {
      DoNotOptimize(analyzer.prove(expr));
    } else if (task.op == "simplify") {
      DoNotOptimize(analyzer.simplify(expr));
    } else {
      DoNotOptimize(print_c(expr, analyzer));
    }
  });
}

}  // namespace

Time time_program(const Task& task) {
  return time_in_form(task, [](Expr expr) { return expr; });
}

Time time_ex(const Task& task) { return time_in_form(task, to_ex); }

Time time_subs(const Task& task) {
  const std::optional<Point> at = point_of(task);
  if (!at) return {};
  const GiNaC::ex expr = to_ex(task.expr);
  GiNaC::exmap values;
  for (const Expr symbol : symbols_of(task.expr)) {
    values[to_ex(symbol)] = constant(*at->find(symbol.name()));
  }
  GiNaC::ex result;
  const double time = time_of([&] { result = expr.subs(values, GiNaC::subs_options::no_pattern); });
  if (constant_value(result) != evaluate(task.expr, *at)) {
    throw std::logic_error(concat("subs and evaluate disagree on ", task.expr));
  }
  return time;
}

}  // namespace bench
