#include <algorithm>
#include <array>

#include "faults.hpp"
#include "subject.hpp"
#include "symwalk/analyzer.hpp"
#include "symwalk/compile.hpp"

namespace testing {
namespace {

using reference::Int;
using reference::Outcome;
using reference::Query;
using reference::Value;
using symwalk::Expr;
using symwalk::Kind;
using symwalk::Verdict;

class Reasoning {
 public:
  Reasoning(Subject& subject, symwalk::Analyzer::Options options)
      : subject_(subject), analyzer_(subject.program, options) {
    take_in(analyzer_, query_);
  }

  void check() {
    subject_.require_within(analyzer_.range(expr_), "range");
    subject_.require_within(analyzer_.quick_range(expr_), "quick_range");
    check_simplify();
    subject_.require_equivalent(analyzer_.expand(expr_), "expand");
    if (expr_.type() == symwalk::Type::boolean) check_condition();
    if (expr_.type() == symwalk::Type::integer) check_integer();
    require(query_.points.empty() || analyzer_.contradiction().empty(),
            "facts that have a point are called contradictory");
  }

 private:
  void check_simplify() {
    const Expr simple = analyzer_.simplify(expr_);
    subject_.require_equivalent(simple, "simplify");
    require(cost_of(simple) <= cost_of(expr_), "simplify gives the costlier ", simple);
    const Expr again = analyzer_.simplify(simple);
    require(again.is(simple), "simplify gives ", simple, " and then ", again);
  }

  void check_condition() {
    const Verdict verdict = analyzer_.prove(expr_);
    const bool holds = analyzer_.holds(expr_);
    subject_.at_each_value([&](const reference::Point&, const Value& value) {
      const bool truth = std::get<bool>(value);
      require(verdict != (truth ? Verdict::never : Verdict::always), "prove gives ", verdict);
      require(truth || !holds, "holds says so");
    });
    if (const auto found = analyzer_.counterexample(expr_); found && !query_.points.empty()) {
      reference::Point point = query_.points[0];
      for (std::uint32_t i = 0; i < found->size(); ++i) {
        point[(*found)[i].symbol.text()] = to_value((*found)[i].value);
      }
      const Outcome outcome = subject_.meaning.at(point);
      const bool unknown =
          outcome.too_big || std::ranges::any_of(query_.facts, [&](const auto& fact) {
            return reference::Expression(fact, query_.types()).at(point).too_big;
          });
      require(unknown || (query_.admits(point) && outcome.value && !outcome.is_true()),
              reference::to_text(point), " is no counterexample");
    }
    if (!is_comparison(expr_.kind()) || !variable_.valid()) return;
    if (const auto solved = analyzer_.solve(expr_, variable_)) {
      subject_.require_equivalent(*solved, "solve");
    }
  }

  void check_integer() {
    std::vector<symwalk::Integer> values;
    subject_.at_each_value([&](const reference::Point&, const Value& value) {
      values.push_back(to_scalar(value).integer());
    });
    if (values.empty()) return;
    // Random goals are seldom nearly true. These three are false by the least possible margin.
    const auto [least, most] = std::ranges::minmax(values);
    require(!analyzer_.holds(expr_, Kind::gt, least), "it is proved above its value ", least);
    require(!analyzer_.holds(expr_, Kind::lt, most), "it is proved below its value ", most);
    require(!analyzer_.holds(expr_, Kind::ne, values[0]), "it is proved never to be ", values[0]);
    const int divisor = 2 + static_cast<int>(query_.text.size() % 5);
    const Verdict multiple = analyzer_.multiple_of(expr_, divisor);
    for (const symwalk::Integer& value : values) {
      require(multiple != (mod(value, divisor) == 0 ? Verdict::never : Verdict::always),
              "multiple_of ", divisor, " gives ", multiple, ", but a value is ", value);
    }
    if (!variable_.valid()) return;
    const auto bounds = analyzer_.symbolic_bounds(expr_, std::array{variable_});
    if (bounds.lo) check_bound(*bounds.lo, 1);
    if (bounds.hi) check_bound(*bounds.hi, -1);
    check_stride(analyzer_.stride(expr_, variable_), 0);
    constexpr int lanes = 4;
    const auto vector = analyzer_.vector_stride(expr_, variable_, lanes);
    if (vector.stride) check_stride(*vector.stride, lanes);
  }

  void check_bound(Expr bound, int side) {
    const reference::Expression theirs = subject_.reread(bound);
    require(std::ranges::count(theirs.symbols(), "a") == 0, "the bound ", bound, " mentions a");
    subject_.at_each_value([&](const reference::Point& point, const Value& value) {
      const Outcome end = theirs.at(point);
      require(end.too_big ||
                  (end.value && (std::get<Int>(value) - std::get<Int>(*end.value)) * side >= 0),
              "symbolic_bounds gives ", bound, side > 0 ? " below" : " above");
    });
  }

  /// The value with `a` moved to `to`, if that is a point and it is defined there.
  [[nodiscard]] std::optional<Value> moved(reference::Point point, const Int& to) const {
    point["a"] = to;
    return query_.admits(point) ? subject_.meaning.at(point).value : std::nullopt;
  }

  /// With `lanes`, only between neighbours in an aligned vector whose lanes are all points.
  void check_stride(Expr stride, int lanes) {
    const reference::Expression theirs = subject_.reread(stride);
    int tries = 6;
    subject_.at_each_value([&](const reference::Point& point, const Value& value) {
      const Int& here = std::get<Int>(point.at("a"));
      if (--tries < 0 || (lanes > 0 && cln::mod(here + 1, lanes) == 0)) return;
      const std::optional<Value> next = moved(point, here + 1);
      if (!next) return;
      const Outcome step = theirs.at(point);
      const Value wanted = std::get<Int>(*next) - std::get<Int>(value);
      if (step.too_big || (step.value && reference::same(*step.value, wanted))) return;
      for (int lane = 0; lane < lanes; ++lane) {
        if (!moved(point, here - cln::mod(here, lanes) + lane)) return;
      }
      require(false, lanes > 0 ? "vector_stride" : "stride", " gives ", stride,
              " and the next value is ", shown(next));
    });
  }

  Subject& subject_;
  const Query& query_ = subject_.query;
  Expr expr_ = subject_.expr;
  Expr variable_ = subject_.program.find_symbol("a");
  symwalk::Analyzer analyzer_;
};

}  // namespace

std::string fault_under_budget(const Query& query, std::uint32_t steps) {
  return fault_found(query, [steps](Subject& subject) { Reasoning(subject, {steps}).check(); });
}

std::string fault_in_reasoning(const Query& query) {
  return fault_under_budget(query, symwalk::Analyzer::Options().steps);
}

std::string fault_in_compiled(const Query& query) {
  return fault_found(query, [&](Subject& subject) {
    symwalk::Analyzer analyzer(subject.program);
    take_in(analyzer, query);
    for (const auto backend : {symwalk::Backend::jit, symwalk::Backend::vm}) {
      const symwalk::Compiled compiled = compile(subject.expr, analyzer, {.backend = backend});
      subject.at_each_value([&](const reference::Point& point, const Value& value) {
        const symwalk::Scalar found = compiled.evaluate(to_point(point))[0];
        require(found == to_scalar(value), backend_name(backend), " gives ", found);
      });
    }
  });
}

std::string any_fault(const Query& query) {
  for (const auto find : {fault_in_evaluation, fault_in_printing, fault_in_ginac, fault_in_range,
                          fault_in_reasoning}) {
    if (std::string fault = find(query); !fault.empty()) return fault;
  }
  return fault_in_compiled(query);
}

}  // namespace testing
