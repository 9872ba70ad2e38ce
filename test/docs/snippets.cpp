// The fragments of C++ that the docs show, each followed by checks of what the page says of it.
#include "support/catch.hpp"
#include "symwalk/symwalk.hpp"

using namespace symwalk;

// NOLINTBEGIN(readability-isolate-declaration)

TEST_CASE("expressions.md: the two forms") {
  const GiNaC::ex i = symbol("i"), scale = symbol("scale", Type::real);
  const GiNaC::ex index = 32 * modular_indexing(i, 4, 8) + floor_to_int(mul(i, scale));

  Program program;
  const Expr lowered = program.lower(index);
  const Expr parsed = program.parse("Max(i - 1, 0) // 2");
  const Expr built = floordiv(maximum(program.symbol("i") - 1, 0), 2);
  const GiNaC::ex raised = to_ex(parsed);

  CHECK(parsed.is(built));
  CHECK(evaluate(lowered, {{"i", 5}, {"scale", 0.5}}) == Scalar(34));
  CHECK(evaluate(raised, {{"i", 5}}) == Scalar(2));
}

TEST_CASE("expressions.md: errors") {
  std::string message;
  try {
    static_cast<void>(evaluate(parse("CleanDiv(n, 8)"), {{"n", 12}}));
  } catch (const Error& error) {
    if (error.code() == Errc::undefined) message = error.what();
  }
  CHECK(message.starts_with("CleanDiv(n, 8) is undefined at n = 12"));
}

TEST_CASE("handlers.md: a table filled at run time") {
  HandlerTable<int> divisions([](const Scalar&) { return 0; });
  divisions.on("floordiv", [](const Site&, std::span<const int> in) { return in[0] + in[1] + 1; });
  divisions.on_others([](const Site&, std::span<const int> in) { return std::ranges::max(in); });
  const int depth = interp(divisions, {{"i", 0}}, parse("CeilDiv(i // 2, 3) + 1"));  // 2

  CHECK(depth == 2);
}

TEST_CASE("api.md: the Analyzer") {
  Program program;
  Analyzer analyzer(program);
  const Expr i = program.symbol("i"), n = program.symbol("n");
  analyzer.bound(n, {1, 4096});
  {
    const auto loop = analyzer.scope();
    analyzer.assume(and_(i >= 0, i < n));
    CHECK(analyzer.prove(i < 4096) == Verdict::always);
  }
  CHECK(analyzer.prove(i < 4096) == Verdict::unknown);
}

// NOLINTEND(readability-isolate-declaration)
