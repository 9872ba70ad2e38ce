#include "faults.hpp"

#include <array>

#include "subject.hpp"
#include "symwalk/evaluate.hpp"
#include "symwalk/ginac.hpp"

namespace testing {
namespace {

using reference::Query;
using reference::Value;
using symwalk::Expr;

void check_evaluation(Subject& subject) {
  require(subject.expr.type() == to_type(subject.meaning.type()), "the type is ",
          subject.expr.type());
  for (std::size_t i = 0; i < subject.outcomes.size(); ++i) {
    if (subject.outcomes[i].too_big) continue;
    const std::optional<Value>& wanted = subject.outcomes[i].value;
    std::optional<symwalk::Scalar> found;
    try {
      found = try_evaluate(subject.expr, to_point(subject.query.points[i]));
    } catch (const symwalk::Error& error) {
      // The exact quotient that floor(a/b + c/d) is read as divides last. So where a divisor is 0
      // and another operand is too large, either error may come first.
      if (wanted || !has_rationals(subject.query) || error.code() != symwalk::Errc::limit) throw;
    }
    if (found ? wanted && *found == to_scalar(*wanted) : !wanted) continue;
    require(false, "evaluate gives ", found ? found->to_string() : "undefined", ", not ",
            shown(wanted), ", at ", reference::to_text(subject.query.points[i]));
  }
}

void check_printing(Subject& subject) {
  const Expr again = subject.program.parse(to_text(subject.expr));
  require(again.is(subject.expr), subject.expr, " parses back as another node: ", again);
  subject.require_equivalent(subject.expr, "to_text");
}

void check_ginac(Subject& subject) {
  const GiNaC::ex raised = to_ex(subject.expr);
  subject.require_equivalent(subject.program.lower(raised), "the trip through GiNaC");
  subject.at_each_value([&](const reference::Point& point, const Value& value) {
    const symwalk::Scalar found = symwalk::evaluate(raised, to_point(point));
    require(found == to_scalar(value), "evaluating the ex gives ", found);
  });
}

void check_range(Subject& subject) {
  subject.require_within(range_of(subject.expr, ranges_of(subject.query)), "range_of");
}

}  // namespace

std::string fault_in_evaluation(const Query& query) { return fault_found(query, check_evaluation); }
std::string fault_in_printing(const Query& query) { return fault_found(query, check_printing); }
std::string fault_in_ginac(const Query& query) { return fault_found(query, check_ginac); }
std::string fault_in_range(const Query& query) { return fault_found(query, check_range); }
Query campaign_query(std::uint64_t number) {
  using reference::Vocabulary;
  static constexpr std::array<reference::Recipe, 8> recipes{{
      {Vocabulary::index, 1, false, 3, 24},
      {Vocabulary::index, 2, false, 0, 24},
      {Vocabulary::index, 2, false, 3, 24},
      {Vocabulary::index, 3, false, 2},
      {Vocabulary::index, 2, true, 2},
      {Vocabulary::integers, 2, false, 2},
      {Vocabulary::integers, 2, true, 1},
      {Vocabulary::all, 2, true, 2},
  }};
  return reference::random_query(number, recipes.at(number % recipes.size()));
}

bool has_rationals(const Query& query) {
  return query.text.contains("floor(") || query.text.contains("ceiling(");
}

}  // namespace testing
