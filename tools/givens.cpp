#include "givens.hpp"

#include <cmath>

namespace symwalk::cli {
namespace {

[[noreturn]] void fail_bound(Expr symbol, const Scalar& end) {
  fail(Errc::type, end, " cannot bound the ", symbol.type(), " symbol ", symbol,
       symbol.type() == Type::integer ? concat("; write an integer, or declare it a ", end.type())
                                      : "");
}

// In these three, `side` is -1 for the lower end and 1 for the upper.
Bound integer_end(Expr symbol, const std::optional<Scalar>& end, int side) {
  if (!end || *end == Scalar(side * FloatRange::infinity)) return Bound::infinity(side);
  if (end->type() != Type::integer) fail_bound(symbol, *end);
  return end->integer();
}

// No double lies between an integer and its nearest double, so that loses no point.
double real_end(Expr symbol, const std::optional<Scalar>& end, int side) {
  if (!end) return side * FloatRange::infinity;
  if (end->type() == Type::integer) return end->integer().to_double();
  if (end->type() != Type::real || std::isnan(end->real())) fail_bound(symbol, *end);
  return end->real();
}

bool boolean_end(Expr symbol, const std::optional<Scalar>& end, int side) {
  if (!end) return side > 0;
  if (end->type() != Type::boolean && *end != Scalar(0) && *end != Scalar(1)) {
    fail_bound(symbol, *end);
  }
  return end->boolean();
}

Range range_between(Expr symbol, const std::optional<Scalar>& lo, const std::optional<Scalar>& hi) {
  if (symbol.type() == Type::integer) {
    return {integer_end(symbol, lo, -1), integer_end(symbol, hi, 1)};
  }
  if (symbol.type() == Type::real) {
    return FloatRange{real_end(symbol, lo, -1), real_end(symbol, hi, 1), !lo && !hi};
  }
  return BoolRange{!boolean_end(symbol, lo, -1), boolean_end(symbol, hi, 1)};
}

}  // namespace

void Givens::bound(Expr symbol, const std::optional<Scalar>& lo, const std::optional<Scalar>& hi) {
  ranges.emplace_back(symbol, declared_range(symbol, range_between(symbol, lo, hi)));
}

void Givens::assume(Expr fact) { facts.push_back(require_condition(fact)); }

void Givens::load(Analyzer& analyzer) const {
  for (const auto& [symbol, range] : ranges) analyzer.bound(symbol, range);
  for (const Expr fact : facts) analyzer.assume(fact);
}

Range require_values(Expr expr, Range range) {
  if (range.empty()) {
    fail(Errc::undefined, excerpt(expr), " is undefined at every point of the ranges and facts");
  }
  return range;
}

Expr require_condition(Expr expr) {
  if (expr.type() != Type::boolean) {
    fail(Errc::type, "the ", expr.type(), " expression ", excerpt(expr),
         " is not a condition; compare it with something, or declare a symbol boolean");
  }
  return expr;
}

}  // namespace symwalk::cli
