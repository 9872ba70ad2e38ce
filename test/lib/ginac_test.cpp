#include "symwalk/ginac.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <iostream>
#include <set>
#include <string>

#include "support/bridge.hpp"
#include "support/property.hpp"
#include "symwalk/analyzer.hpp"
#include "symwalk/evaluate.hpp"
#include "symwalk/handler_table.hpp"
#include "symwalk/user_op.hpp"

using namespace symwalk;
using GiNaC::ex;
using GiNaC::numeric;

// `==` on an `ex` builds a relation and takes 2 for 2.0, so these tests compare text and Scalars.
namespace {

struct Symbols {
  ex i = symbol("i");
  ex j = symbol("j");
  ex u = symbol("u", Type::real);
  ex p = symbol("p", Type::boolean);
  GiNaC::symbol x{"x"};
  GiNaC::symbol y{"y"};
  GiNaC::realsymbol r{"r"};
};

/// A polynomial that GiNaC arranges as it pleases, and its value at the symbols' `values`.
std::pair<ex, Integer> random_polynomial(reference::Choices& choices, std::span<const ex> symbols,
                                         std::span<const int> values, int depth) {
  if (depth == 0) {
    const std::size_t which = choices.below(symbols.size() + 1);
    const std::int64_t number = choices.between(-4, 4);
    if (which == symbols.size()) return {number, number};
    return {symbols[which], values[which]};
  }
  const auto [a, at_a] = random_polynomial(choices, symbols, values, depth - 1);
  const auto [b, at_b] = random_polynomial(choices, symbols, values, depth - 1);
  switch (choices.below(6)) {
    case 0:
      return {a + b, at_a + at_b};
    case 1:
      return {a * a * a - b, at_a * at_a * at_a - at_b};
    case 2:
      return {mod(a, 7) * b, mod(at_a, 7) * at_b};
    case 3:
      return {a * b, at_a * at_b};
    default:
      return {a - b, at_a - at_b};
  }
}

/// What this executable prints for the hidden test case below.
std::string answers_of_another_process(int seed) {
  const std::string command =
      concat(std::filesystem::read_symlink("/proc/self/exe"), " 'print answers' --rng-seed ", seed);
  FILE* const pipe = popen(command.c_str(), "r");  // NOLINT(cert-env33-c)
  REQUIRE(pipe != nullptr);
  std::string output;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
  REQUIRE(pclose(pipe) == 0);
  return output;
}

}  // namespace

TEST_CASE("print answers", "[.]") {
  // GiNaC's hashes follow the order in which symbols were made, as well as addresses.
  std::array<ex, 5> symbols;
  for (unsigned n = 0; n < 5; ++n)
    symbols.at(n) = GiNaC::symbol(concat('s', (n + Catch::rngSeed()) % 5));
  std::ranges::sort(symbols, {}, [](const ex& symbol) { return concat(symbol); });
  reference::Choices choices(7);
  std::string own_order;
  for (int n = 0; n < 200; ++n) {
    const ex expr = random_polynomial(choices, symbols, std::array{0, 0, 0, 0, 0}, 3).first;
    Analyzer analyzer;
    for (const ex& symbol : symbols) analyzer.bound(symbol, {-2, 9});
    std::cout << to_text(expr) << ' ' << analyzer.range(expr) << ' '
              << to_text(analyzer.simplify(expr)) << '\n';
    own_order += concat(expr);
  }
  std::cout << "GiNaC prints " << own_order;
}

TEST_CASE("two processes give the same bytes, though GiNaC does not", "[ginac]") {
  const std::string first = answers_of_another_process(1);
  const std::string second = answers_of_another_process(2);
  const auto ours = [](const std::string& all) { return all.substr(0, all.find("GiNaC prints")); };
  CHECK(std::ranges::count(ours(first), '\n') >= 200);
  CHECK(ours(first) == ours(second));
  CHECK(first.substr(first.find("GiNaC prints")) != second.substr(second.find("GiNaC prints")));
}

TEST_CASE("random expressions keep their values as an ex", "[ginac]") {
  testing::require_no_fault(testing::fault_in_ginac, {.points = 4}, 2500);
}

TEST_CASE_METHOD(Symbols, "GiNaC's own sums, products and powers are read rightly", "[ginac]") {
  reference::Choices choices(3);
  const Point at{{x, -3}, {y, 5}, {i, 1LL << 20}};
  for (int n = 0; n < 500; ++n) {
    const auto [expr, value] =
        random_polynomial(choices, std::array<ex, 3>{x, y, i}, std::array{-3, 5, 1 << 20}, 3);
    Program program;
    CAPTURE(to_text(expr));
    REQUIRE(evaluate(expr, at) == value);
    REQUIRE(evaluate(program.lower(expr), at) == value);
  }
}

TEST_CASE_METHOD(Symbols, "plain GiNaC expressions have a meaning", "[ginac]") {
  CHECK(to_text(y - 2 * x * x + 1) == "y - 2*x**2 + 1");
  CHECK(to_text(x <= y) == "x <= y");
  CHECK(to_text(x != y) == "x != y");
  CHECK(to_text(GiNaC::abs(ex(x))) == "Abs(x)");
  CHECK(to_text(GiNaC::pow(ex(x), numeric(1, 2))) == "sqrt(x)");
  CHECK(evaluate(GiNaC::pow(ex(x), ex(y)), {{x, 2}, {y, -1}}) == 0.5);
  CHECK(evaluate(GiNaC::exp(ex(r)), {{r, 0.5}}) == std::exp(0.5));
  CHECK(evaluate(GiNaC::atan(ex(x)), {{x, 2}}) == std::atan(2.0));
  CHECK(evaluate(GiNaC::pow(GiNaC::abs(ex(x)), ex(2)), {{x, -3}}) == 9);
  CHECK(evaluate(2 * r, {{r, 3}}) == 6.0);
  CHECK(evaluate(2 * x, {{x, 1.5}}) == 3.0);
  CHECK(range_of(2 * x, {{x, Range::reals(0, 1.5)}}) == Range::reals(0, 3));
  CHECK_ERROR(to_text(GiNaC::tgamma(ex(x))), unsupported, "tgamma(x)");
  CHECK_ERROR(to_text(x + GiNaC::I), unsupported, "I");
  CHECK_ERROR(to_text(GiNaC::lst{x, y}), unsupported, "lst");
  CHECK_ERROR(to_text(ex(x < y) + 1), type, "boolean");
  CHECK_ERROR(evaluate(p + 1, {{p, true}}), type, "boolean");
}

TEST_CASE_METHOD(Symbols, "a rational is a division, and exact under floor", "[ginac]") {
  CHECK(evaluate(x / 49, {{x, 49}}) == 1.0);  // 49*(1/49) is not.
  CHECK(evaluate(x / y, {{x, 49}, {y, 49}}) == 1.0);
  CHECK(evaluate(numeric(7, 2)) == 3.5);
  const Integer big = (Integer(1) << 70) + 3;
  CHECK(evaluate(floor_to_int(x / 2 - numeric(1, 2)), {{x, big}}) == floordiv(big, 2));
  CHECK(evaluate(ceil_to_int(x / y + y / 3), {{x, big}, {y, -1}}) == -big);
  CHECK(evaluate(floor_to_int(x / 2).subs(x == -7)) == -4);
  CHECK(evaluate(floor_to_int(truediv(x, 2)), {{x, big}}) == Integer(1) << 69);
  CHECK_ERROR(evaluate(floor_to_int(x / y), {{x, 1}, {y, 0}}), undefined, "division by zero");
}

TEST_CASE_METHOD(Symbols, "GiNaC cannot regroup or cancel floats", "[ginac]") {
  const Env<Type> types{{"u", Type::real}};
  CHECK(evaluate(parse("(u + 1e16) + 1.0 - 1e16", types), {{u, 0.0}}) == 0.0);
  CHECK(evaluate(parse("0.0*u", types), {{u, HUGE_VAL}}) == NAN);
  CHECK(evaluate(parse("u - u", types), {{u, HUGE_VAL}}) == NAN);
  CHECK(evaluate(add(u, 0.0), {{u, -0.0}}) == 0.0);
  CHECK(evaluate(mul(1.0, i), {{i, 3}}) == 3.0);
  CHECK(evaluate(mul(constant(1e308), 10)) == HUGE_VAL);
  for (const double special : {-0.0, 0x1p-1074, -HUGE_VAL, std::nan("")}) {
    CHECK(constant_value(constant(special)) == Scalar(special));
  }
  CHECK_FALSE(constant(0.0).is_equal(constant(-0.0)));
}

TEST_CASE_METHOD(Symbols, "GiNaC cannot take an integer for the equal float", "[ginac]") {
  const ex whole = minimum(i, 2000);
  for (const ex& real : {minimum(i, 2000.0), minimum(i, ex(2000.0))}) {
    CHECK(whole.compare(real) != 0);
    CHECK(to_text(whole) == "Min(i, 2000)");
    CHECK(evaluate(real, {{i, 3000}}) == 2000.0);
  }
  CHECK(evaluate(floordiv(i, 2).evalf(), {{i, 5}}) == 2);
  CHECK(evaluate(where(true, i, j), {{i, 1}, {j, 2}}) == 1);
  CHECK_FALSE(constant(true).is_equal(1));
}

TEST_CASE_METHOD(Symbols, "our nodes tell apart operands that GiNaC takes for equal", "[ginac]") {
  const ex huge = i + constant(Integer(1) << 62);
  for (const auto& [a, b] : {std::pair<ex, ex>{2 * i + 2, 3 * i + 3}, {huge, huge + 1}}) {
    CHECK(evaluate(where(a < b, 1, 0) - where(a > b, 1, 0), {{i, 0}}) == 1);
    CHECK(evaluate(where(a <= b, 1, 0) - where(a >= b, 1, 0), {{i, 0}}) == 1);
    CHECK(not_(a < b).is_equal(not_(a < b)));
    CHECK_FALSE(not_(ex(a < b) == p).is_equal(not_(ex(a > b) == p)));

    ex changed = not_(a > b);
    changed.let_op(0) = a < b;
    CHECK(changed.is_equal(not_(a < b)));
    CHECK_FALSE(changed.is_equal(not_(a > b)));
  }
  const ex rounded = where(i == ex(0x1p53), 1, 0) - where(i == ex(1L << 53), 1, 0);
  CHECK(evaluate(rounded, {{i, (1L << 53) + 1}}) == 1);
  const ex whole = floordiv(i + 2, 3);
  CHECK(whole.compare(floordiv(i + ex(2.0), 3)) != 0);
  CHECK(evaluate(whole, {{i, 4}}) == 2);
}

TEST_CASE_METHOD(Symbols, "GiNaC's floats may be subnormal as doubles", "[ginac]") {
  CHECK(constant_value(ex(0x1p-1000) * ex(-0x1.8p-73)) == Scalar(-0x1.8p-1073));
  CHECK(constant_value(ex(0x1p-1000) * ex(0x1p-1000)) == Scalar(0.0));
  CHECK(evaluate(minimum(i, ex(0x1p-1000) * ex(0x1p-74)), {{i, 1}}) == 0x1p-1074);
  CHECK(Program().lower(ex(0x1p-1000) * ex(0x1p-74)).value() == 0x1p-1074);
}

TEST_CASE_METHOD(Symbols, "the depth of GiNaC's own nodes counts, once for each", "[ginac]") {
  const auto nest = [&](const auto& step) {
    ex expr = i;
    for (int level = 0; level < 2000; ++level) expr = mod(step(expr), 7);
  };
  CHECK_ERROR(nest([](const ex& e) { return e * e; }), limit, "nest");
  CHECK_ERROR(nest([](const ex& e) { return GiNaC::pow(ex(2), e); }), limit, "nest");
  CHECK_ERROR(nest([](const ex& e) { return ex(GiNaC::abs(e)); }), limit, "nest");

  ex doubled = i;
  for (int level = 0; level < 60; ++level) doubled = i * (doubled + 1) + j * (doubled + 2);
  CHECK(evaluate(mod(doubled, 7), {{i, 1}, {j, 0}}) == 61 % 7);
}

TEST_CASE_METHOD(Symbols, "GiNaC's identities do not erase undefined points", "[ginac]") {
  CHECK(evaluate(pow_by_natural(ex(0), 0)) == 1);
  CHECK(evaluate(symwalk::sqrt(ex(4))) == 2.0);
  CHECK_ERROR(evaluate(floordiv(ex(1), 0)), undefined, "division by zero");
  CHECK_ERROR(evaluate(truediv(i, i), {{i, 0}}), undefined, "division by zero");
  CHECK_ERROR(evaluate(symwalk::sqrt(ex(-4))), undefined, "sqrt");
  CHECK_ERROR(evaluate(symwalk::exp(symwalk::log(u)), {{u, -1.0}}), undefined, "log");
  CHECK(evaluate(and_(j != 0, mod(i, j) == 0), {{i, 1}, {j, 0}}) == false);
  CHECK(range_of(pow_by_natural(ex(2), 1'000'000'000)).integer().lo() > 0);
}

TEST_CASE_METHOD(Symbols, "a symbol is its name and type", "[ginac]") {
  CHECK((symbol("i") - i).is_zero());
  CHECK_FALSE(symbol("i", Type::real).is_equal(i));
  CHECK(symbol("x").diff(GiNaC::symbol("x")).is_zero());
  CHECK(i.diff(GiNaC::ex_to<GiNaC::symbol>(symbol("i"))).is_equal(1));
  CHECK(evaluate(minimum(u, x).subs(x == 9), {{u, 2}}) == 2.0);
  CHECK_ERROR(to_text(symbol("i", Type::real) + i), name_clash, "one name has one type");
  const ex twins = x - GiNaC::symbol("x");
  CHECK_ERROR(to_text(twins), name_clash, "two different GiNaC symbols are named x");
  CHECK_ERROR(evaluate(twins, {{"x", 1}}), name_clash, "named x");
  CHECK_ERROR(Point({{i + 1, 0}}), invalid_argument, "not a symbol");
}

TEST_CASE_METHOD(Symbols, "integers cross the edges of int64 unharmed", "[ginac]") {
  for (const int power : {60, 61, 62, 63, 64, 200}) {
    for (const Integer& value : {Integer(1) << power, -(Integer(1) << power)}) {
      CHECK(constant_value(constant(value)) == Scalar(value));
      CHECK(evaluate(constant(value) * i - 1, {{i, -2}}) == value * -2 - 1);
    }
  }
  CHECK(evaluate(mod(ex(-7), 2)) == 1);
  std::set<unsigned> hashes;
  for (int n = 0; n < 1000; ++n) hashes.insert(mod(i, (Integer(1) << 62) + n).gethash());
  CHECK(hashes.size() > 990);
}

TEST_CASE_METHOD(Symbols, "subs, has, match and printing work through our nodes", "[ginac]") {
  const ex index = modular_indexing(4 * i + j, 2, 8) + 1;
  CHECK(index.has(j));
  CHECK_FALSE(index.has(u));
  CHECK(to_text(index.subs(j == i)) == "ModularIndexing(5*i, 2, 8) + 1");
  CHECK(constant_value(index.subs(GiNaC::exmap{{i, 5}, {j, 3}})) == Scalar(4));
  CHECK(to_text(floordiv(i * (j + 1) - i, 2).expand()) == "i*j // 2");
  CHECK(concat(piecewise(i, p, 0.5, true)) == "Piecewise((i, p), (0.5, True))");

  GiNaC::exmap found;
  REQUIRE(floordiv(i + 1, 4).match(floordiv(GiNaC::wild(), 4), found));
  CHECK(to_text(found.at(GiNaC::wild())) == "i + 1");
  CHECK_FALSE(mod(i + 1, 4).match(floordiv(GiNaC::wild(), 4)));
  const ex by_one = floordiv(GiNaC::wild(), 1) == GiNaC::wild();
  CHECK(floordiv(floordiv(i, 1), 1).subs(by_one).is_equal(i));
  CHECK((constant(0.5) * constant(1.5) * i).imag_part().is_zero());

  CHECK_ERROR(to_text(ceildiv(i, 2).subs(i == u)), type, "u is a float");
  CHECK_ERROR(floordiv(x, 2).diff(x), unsupported, "no derivative");
  CHECK(to_text((floordiv(y, 2) * x).diff(x)) == "y // 2");
  CHECK_ERROR(GiNaC::archive(index), unsupported, "archives");
  CHECK_ERROR(floordiv(i), arity, "2 operands");
}

TEST_CASE_METHOD(Symbols, "results come back in the caller's own symbols", "[ginac]") {
  Program program;
  GinacBridge bridge(program);
  const Expr lowered = bridge.lower(floordiv(x + y, 2) * r);
  CHECK(bridge.raise(program.parse("x - y")).is_equal(x - y));
  CHECK(bridge.raise(lowered).has(r));
  CHECK(substitute(mod(x, 4) + y, {{x, y + 1}, {y, x}}).is_equal(mod(y + 1, 4) + x));
  CHECK(to_ex(program.parse("2*(i + j) - i")).is_equal(i + 2 * j));
}

TEST_CASE_METHOD(Symbols, "a handler and a user's op work on an ex", "[ginac]") {
  const UserOp align_up("AlignUp", {{"a"}, {"b"}}, "CeilDiv(a, b)*b");
  const ex padded = align_up(x + 1, 16);
  CHECK(to_text(padded) == "AlignUp(x + 1, 16)");
  CHECK(constant_value(padded.subs(x == 16)) == Scalar(32));
  CHECK_FALSE(padded.is_equal(UserOp("Other", {{"a"}, {"b"}}, "a")(x + 1, 16)));

  HandlerTable<int> leaves([](const Scalar&) { return 0; });
  leaves.on_others([](const Site&, std::span<const int> below) { return below[0] + below[1]; });
  CHECK(interp(leaves, {{x, 1}, {y, 10}}, padded * y) == 11);
  CHECK_ERROR(interp(leaves, {{x, 1}}, padded * y), unbound_symbol, "y");
}
