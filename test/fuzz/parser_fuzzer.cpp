// Any bytes as expression text. They must be refused with an Error, or give an expression that
// prints to text that parses back, and that the analyses can take.

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string_view>

#include "symwalk/analyzer.hpp"
#include "symwalk/evaluate.hpp"

using namespace symwalk;

namespace {

void require(bool right, const char* claim, Expr expr) {
  if (right) return;
  std::cerr << "not so: " << claim << ", for " << excerpt(expr) << '\n';
  std::abort();
}

void check(Analyzer& analyzer, Expr expr) {
  require(analyzer.program().parse(to_text(expr)).is(expr), "the text parses back", expr);
  Point at{{"u", -1.5}, {"p", true}};
  at.set_default([](Expr symbol) { return static_cast<int>(symbol.name_hash() % 9) - 3; });
  const Range range = analyzer.range(expr);
  const Expr simple = analyzer.simplify(expr);
  if (const std::optional<Scalar> value = try_evaluate(expr, at)) {
    require(range.contains(*value), "the range holds the value", expr);
    require(try_evaluate(simple, at) == value, "simplify keeps the value", expr);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  Analyzer analyzer;
  analyzer.program().symbol("u", Type::real);
  analyzer.program().symbol("p", Type::boolean);
  Expr expr;
  try {
    expr = analyzer.program().parse({bytes, size});
    check(analyzer, expr);
  } catch (const Error& error) {
    require(!expr.valid() || error.code() == Errc::limit, error.what(), expr);
  }
  return 0;
}
