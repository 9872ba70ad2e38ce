#include "batch/operations.hpp"
#include "symwalk/evaluate.hpp"
#include "symwalk/guard_set.hpp"

namespace symwalk::cli {
namespace {

/// The symbols of the steps and the facts. Hints that are no point of the query are an error.
std::vector<ShapeSymbol> symbols_for(const Givens& givens, std::vector<Expr> exprs,
                                     const Point& hints) {
  Ranges ranges;
  for (const auto& [symbol, range] : givens.ranges) {
    const Range* earlier = ranges.find(symbol.name());
    ranges.set(symbol, earlier != nullptr ? meet(*earlier, range) : range);
  }
  exprs.append_range(givens.facts);
  std::vector<ShapeSymbol> symbols;
  for (const Expr symbol : symbols_of(exprs)) {
    const Range* range = ranges.find(symbol.name());
    symbols.push_back(
        {.name = symbol.name(), .range = range != nullptr ? *range : Range::all(symbol.type())});
    if (range == nullptr || hints.find(symbol.name()) == nullptr) continue;
    if (const Scalar hint = evaluate(symbol, hints); !range->contains(hint)) {
      fail(Errc::invalid_argument, "the hint ", hint, " of ", symbol, " is outside its range ",
           *range);
    }
  }
  for (const Expr fact : givens.facts) {
    if (try_evaluate(fact, hints) != Scalar(true)) {
      fail(Errc::invalid_argument, "the fact ", excerpt(fact), " does not hold at the hints");
    }
  }
  return symbols;
}

}  // namespace

void answer_guards(const Query& query, Analyzer& /*analyzer*/, Answer& answer) {
  const Point hints = query.point("hints");
  std::vector<Expr> steps;
  for (const Json& step : query.json().at("steps").array()) {
    steps.push_back(
        reading([&] { return query.program().parse(step.string()); }, "step ", steps.size() + 1));
  }
  std::vector<std::optional<Scalar>> values;
  const GuardSet set = answer.timed([&] {
    std::vector<ShapeGuard> guards;
    for (const Expr step : steps) {
      const Scalar value =
          reading([&] { return evaluate(step, hints); }, "step ", guards.size() + 1);
      guards.push_back({has_value(step, value)});
      values.emplace_back(value);
    }
    return GuardSet(symbols_for(query.givens(), steps, hints), guards, query.givens().facts);
  });
  std::vector<std::string> texts;
  for (const GuardSet::Guard& guard : set.guards()) texts.push_back(to_text(guard.expr));
  answer.set_list("values", values);
  answer.set_texts("guards", texts);
}

}  // namespace symwalk::cli
