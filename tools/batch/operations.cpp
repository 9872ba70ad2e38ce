#include "batch/operations.hpp"

#include "symwalk/evaluate.hpp"
#include "symwalk/print_c.hpp"

namespace symwalk::cli {
namespace {

/// Takes in the ranges and facts and asks a question, on the clock.
auto ask(const Query& query, Analyzer& analyzer, Answer& answer, const auto& question) {
  return answer.timed([&] {
    query.givens().load(analyzer);
    return question();
  });
}

std::array<std::optional<Scalar>, 2> ends_of(const Range& range) {
  std::array<std::optional<Scalar>, 2> ends;
  if (range.type() == Type::boolean) {
    ends = {!range.boolean().may_be_false, range.boolean().may_be_true};
  } else if (range.type() == Type::integer) {
    if (range.integer().lo().finite()) ends[0] = range.integer().lo().value();
    if (range.integer().hi().finite()) ends[1] = range.integer().hi().value();
  } else if (range.real().has_numbers()) {
    if (range.real().lo != -FloatRange::infinity) ends[0] = range.real().lo;
    if (range.real().hi != FloatRange::infinity) ends[1] = range.real().hi;
  }
  return ends;
}

}  // namespace

void answer_range(const Query& query, Analyzer& analyzer, Answer& answer) {
  const Expr expr = query.expr();
  const Range range = ask(query, analyzer, answer, [&] { return analyzer.range(expr); });
  answer.set_list("range", ends_of(require_values(expr, range)));
}

void answer_prove(const Query& query, Analyzer& analyzer, Answer& answer) {
  const Expr goal = require_condition(query.expr());
  const Verdict verdict = ask(query, analyzer, answer, [&] { return analyzer.prove(goal); });
  answer.set("verdict", verdict == Verdict::unknown
                            ? std::nullopt
                            : std::optional<Scalar>(verdict == Verdict::always));
}

void answer_simplify(const Query& query, Analyzer& analyzer, Answer& answer) {
  const Expr expr = query.expr();
  const Expr simpler = ask(query, analyzer, answer, [&] { return analyzer.simplify(expr); });
  answer.set_text("expr", to_text(simpler));
}

void answer_eval(const Query& query, Analyzer& /*analyzer*/, Answer& answer) {
  const Expr expr = query.expr();
  const Point at = query.point("at");
  answer.set("value", answer.timed([&] { return evaluate(expr, at); }));
}

void answer_c(const Query& query, Analyzer& analyzer, Answer& answer) {
  const Expr expr = query.expr();
  answer.set_text("c",
                  ask(query, analyzer, answer, [&] { return print_c_function(expr, analyzer); }));
}

}  // namespace symwalk::cli
