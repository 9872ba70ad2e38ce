// Halide at its best: its own index type where the numbers allow, its plain division wherever the
// divisor is not negative, the facts as a pipeline's assertions, and loop variables as intervals.
#include <benchmark/benchmark.h>
#include <halide14/Halide.h>

#include "contenders.hpp"
#include "symwalk/interp.hpp"

namespace bench {
namespace {

namespace ir = Halide::Internal;
using symwalk::Kind;
using symwalk::Scalar;
using Term = Halide::Expr;
using Intervals = ir::Scope<ir::Interval>;

/// A handler that builds Halide's expression. It asks symwalk only for the signs of divisors.
struct ToHalide {
  using Value = Term;
  static constexpr bool keeps_derived_ops = true;

  symwalk::Analyzer& analyzer;
  Halide::Type index;
  bool overflowed = false;

  [[nodiscard]] Halide::Type type_of(symwalk::Type type) const {
    if (type == symwalk::Type::integer) return index;
    return type == symwalk::Type::real ? Halide::Float(64) : Halide::Bool();
  }

  Term constant(const Scalar& value) {
    if (value.type() == symwalk::Type::real) return Term(value.real());
    if (value.type() == symwalk::Type::boolean) return ir::make_bool(value.boolean());
    // Half of the type is left for what the simplifier adds to a constant.
    overflowed |= std::cmp_greater(value.integer().bits() + 2, index.bits());
    return ir::make_const(index, value.integer().to_int64());
  }

  [[nodiscard]] Term symbol(symwalk::Expr node) const {
    return ir::Variable::make(type_of(node.type()), node.name());
  }

  [[nodiscard]] Term otherwise(const symwalk::Site& site, std::span<const Term> terms) const {
    if (terms.size() == 1) return unary(site, terms[0]);
    if (site.kind == Kind::where) return select(terms[0], terms[1], terms[2]);
    if (site.kind == Kind::modular_indexing) {
      const Term row = is_const_one(terms[1]) ? terms[0] : quotient(site, 1, terms[0], terms[1]);
      return remainder(site, 2, row, terms[2]);
    }
    Term folded = terms[0];
    for (const Term& term : terms.subspan(1)) folded = binary(site, folded, term);
    return folded;
  }

  // Halide's division is Euclidean, which is the floor unless the divisor is negative.
  [[nodiscard]] bool is_plain(const symwalk::Site& site, std::size_t divisor) const {
    if (site.type != symwalk::Type::integer) symwalk::fail_unsupported(site);
    return analyzer.holds(site.node.operand(divisor), Kind::ge, 0);
  }
  [[nodiscard]] Term quotient(const symwalk::Site& site, std::size_t divisor, const Term& a,
                              const Term& b) const {
    return is_plain(site, divisor) ? a / b : select(b < 0, -a / -b, a / b);
  }
  [[nodiscard]] Term remainder(const symwalk::Site& site, std::size_t divisor, const Term& a,
                               const Term& b) const {
    return is_plain(site, divisor) ? a % b : select(b < 0, -(-a % -b), a % b);
  }

  [[nodiscard]] Term unary(const symwalk::Site& site, const Term& a) const {
    // clang-format off
    switch (site.kind) {
      case Kind::neg: return -a;
      case Kind::not_: return !a;
      case Kind::abs: return cast(a.type(), abs(a));
      case Kind::to_float: return cast(Halide::Float(64), a);
      case Kind::floor_to_int: return cast(index, floor(a));
      case Kind::ceil_to_int: return cast(index, ceil(a));
      case Kind::round_to_int: return cast(index, round(a));
      case Kind::trunc_to_int: return cast(index, a);
      case Kind::sqrt: return sqrt(a);
      default: symwalk::fail_unsupported(site);
    }
    // clang-format on
  }

  [[nodiscard]] Term binary(const symwalk::Site& site, const Term& a, const Term& b) const {
    const auto* negated = b.as<ir::Sub>();
    const std::int64_t* number = as_const_int(b);
    // clang-format off
    switch (site.kind) {
      case Kind::add: return negated != nullptr && is_const_zero(negated->a) ? a - negated->b : a + b;
      case Kind::mul: return a * b;
      case Kind::minimum: return min(a, b);
      case Kind::maximum: return max(a, b);
      case Kind::floordiv:
      case Kind::clean_div: return quotient(site, 1, a, b);
      case Kind::ceildiv: return is_plain(site, 1) ? (a + b - 1) / b : -quotient(site, 1, -a, b);
      case Kind::mod: return remainder(site, 1, a, b);
      case Kind::int_truediv:
      case Kind::truediv: return cast(Halide::Float(64), a) / cast(Halide::Float(64), b);
      case Kind::bitwise_and: return a & b;
      case Kind::eq: return a == b;
      case Kind::ne: return a != b;
      case Kind::lt: return a < b;
      case Kind::le: return a <= b;
      case Kind::gt: return a > b;
      case Kind::ge: return a >= b;
      case Kind::and_: return a && b;
      case Kind::or_: return a || b;
      default: break;
    }
    // clang-format on
    if (site.kind != Kind::pow_by_natural || number == nullptr) symwalk::fail_unsupported(site);
    return ir::raise_to_integer_power(a, *number);
  }
};

struct Problem {
  Term expr;
  std::vector<std::pair<std::string, ir::Interval>> ranges;
  std::vector<Term> facts;
};

ir::Interval interval_of(ToHalide& handler, const symwalk::Range& range) {
  ir::Interval interval;
  if (range.type() == symwalk::Type::integer) {
    const symwalk::IntRange& ends = range.integer();
    if (ends.lo().finite() && ends.lo().value().fits_int64()) {
      interval.min = handler.constant(ends.lo().value());
    }
    if (ends.hi().finite() && ends.hi().value().fits_int64()) {
      interval.max = handler.constant(ends.hi().value());
    }
  } else if (range.type() == symwalk::Type::real) {
    if (std::isfinite(range.real().lo)) interval.min = Term(range.real().lo);
    if (std::isfinite(range.real().hi)) interval.max = Term(range.real().hi);
  }
  return interval;
}

Problem translate(const Task& task, int bits) {
  const symwalk::cli::Givens& givens = task.query.givens();
  ToHalide handler{task.analyzer, Halide::Int(bits)};
  Problem problem{symwalk::interp(handler, {}, task.expr),
                  {},
                  symwalk::interp(handler, {}, std::span(givens.facts))};
  for (const auto& [symbol, range] : givens.ranges) {
    problem.ranges.emplace_back(symbol.name(), interval_of(handler, range));
  }
  return handler.overflowed && bits < 64 ? translate(task, 64) : problem;
}

/// Halide's simplifier and bounds inference, told a problem's ranges and facts.
class Solver {
 public:
  explicit Solver(const Problem& problem) : problem_(problem) {
    for (const auto& [name, interval] : problem.ranges) ranges_.push(name, interval);
  }

  /// Halide 14 learns facts only from the assertions that precede a statement.
  [[nodiscard]] Term simplify(const Term& term) const {
    if (problem_.facts.empty()) return ir::simplify(term, true, ranges_);
    ir::Stmt code =
        ir::Evaluate::make(ir::Call::make(Halide::Int(32), "use", {term}, ir::Call::Extern));
    for (std::size_t i = problem_.facts.size(); i-- > 0;) {
      code = ir::Block::make(ir::AssertStmt::make(problem_.facts[i], 0), code);
    }
    code = ir::simplify(code, true, ranges_);
    while (const auto* block = code.as<ir::Block>()) code = ir::Stmt(block->rest);
    const auto* last = code.as<ir::Evaluate>();
    const auto* use = last == nullptr ? nullptr : last->value.as<ir::Call>();
    return use == nullptr ? term : use->args[0];
  }

  bool decides(const Term& goal) {
    const Term simpler = simplify(goal);
    return is_const(simpler) || (find_loops() && decides_over(simpler, loops_)) ||
           (!problem_.ranges.empty() && decides_over(simpler, ranges_));
  }

  ir::Interval range(const Term& term) {
    ir::Interval range = ir::Interval::make_intersection(ir::find_constant_bounds(term, ranges_),
                                                         constant_bounds(term));
    if (!find_loops()) return range;
    ir::Interval swept = ir::bounds_of_expr_in_scope(term, loops_);
    if (swept.has_lower_bound()) swept.min = constant_bounds(swept.min).min;
    if (swept.has_upper_bound()) swept.max = constant_bounds(swept.max).max;
    return ir::Interval::make_intersection(range, swept);
  }

 private:
  [[nodiscard]] ir::Interval constant_bounds(const Term& term) const {
    return ir::find_constant_bounds(simplify(term), ranges_);
  }

  [[nodiscard]] bool decides_over(const Term& goal, const Intervals& intervals) const {
    const ir::Interval truth = ir::bounds_of_expr_in_scope(goal, intervals);
    return (truth.has_lower_bound() && is_const_one(simplify(truth.min))) ||
           (truth.has_upper_bound() && is_const_zero(simplify(truth.max)));
  }

  /// Gives a symbolic interval to each variable that stands alone on the left of a fact.
  bool find_loops() {
    for (const Term& fact : problem_.facts) {
      add_loop(fact.as<ir::LT>(), &ir::Interval::max, -1);
      add_loop(fact.as<ir::LE>(), &ir::Interval::max, 0);
      add_loop(fact.as<ir::GT>(), &ir::Interval::min, 1);
      add_loop(fact.as<ir::GE>(), &ir::Interval::min, 0);
    }
    return loops_.cbegin() != loops_.cend();
  }

  void add_loop(const auto* fact, Term ir::Interval::* end, int offset) {
    const auto* variable = fact == nullptr ? nullptr : fact->a.template as<ir::Variable>();
    if (variable == nullptr || !variable->type.is_int()) return;
    const std::string& name = variable->name;
    ir::Interval interval;
    interval.*end = offset == 0 ? fact->b : fact->b + offset;
    const Intervals& known = loops_.contains(name) ? loops_ : ranges_;
    if (known.contains(name)) interval = ir::Interval::make_intersection(known.get(name), interval);
    loops_.push(name, interval);
  }

  const Problem& problem_;
  Intervals ranges_;
  Intervals loops_;
};

}  // namespace

Time time_halide(const Task& task) {
  Problem problem;
  try {
    const auto scope = task.analyzer.scope();
    task.query.givens().load(task.analyzer);
    problem = translate(task, 32);
  } catch (const symwalk::Error&) {
    return {};
  }
  return time_of([&] {
    Solver solver(problem);
    if (task.op == "range") {
      benchmark::DoNotOptimize(solver.range(problem.expr));
    } else if (task.op == "prove") {
      benchmark::DoNotOptimize(solver.decides(problem.expr));
    } else {
      benchmark::DoNotOptimize(solver.simplify(problem.expr));
    }
  });
}

}  // namespace bench
