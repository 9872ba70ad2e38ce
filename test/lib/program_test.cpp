#include "symwalk/program.hpp"

#include <string>
#include <vector>

#include "support/bridge.hpp"
#include "support/catch.hpp"
#include "symwalk/builders.hpp"
#include "symwalk/evaluate.hpp"
#include "symwalk/user_op.hpp"

using namespace symwalk;

namespace {

struct Symbols {
  Program program;
  Expr i = program.symbol("i");
  Expr j = program.symbol("j");
  Expr u = program.symbol("u", Type::real);
  Expr p = program.symbol("p", Type::boolean);
};

}  // namespace

TEST_CASE_METHOD(Symbols, "equal structure is one node, and nothing else is", "[program]") {
  const Expr index = modular_indexing(4 * i + j, 2, 8);
  const auto size = program.size();
  CHECK(program.parse("ModularIndexing(4*i + j, 2, 8)").is(index));
  CHECK(program.size() == size);
  CHECK_FALSE((i + j).is(j + i));
  CHECK_FALSE(program.constant(2).is(program.constant(2.0)));
  CHECK_FALSE(program.constant(1).is(program.constant(true)));
  CHECK_FALSE(program.constant(0.0).is(program.constant(-0.0)));
  CHECK(program.constant(Integer(1) << 80).is(program.parse("1208925819614629174706176")));
  CHECK_FALSE(program.constant(Integer(1) << 80).is(program.constant(Integer(1) << 81)));
  CHECK(to_text(floordiv(i, 0) - floordiv(i, 0)) == "i // 0 - i // 0");
}

TEST_CASE_METHOD(Symbols, "a node tells what it is", "[program]") {
  const Expr expr = where(i < 3, u, j);
  CHECK(expr.kind() == Kind::where);
  CHECK(expr.type() == Type::real);
  CHECK(expr.arity() == 3);
  CHECK(expr.depth() == 2);
  CHECK(expr.operand(0).operand(1).value() == 3);
  CHECK(expr.operand(2).kind() == Kind::to_float);
  CHECK(expr.operand(1).name() == "u");
  std::string names;
  for (const Expr symbol : symbols_of(expr)) names += symbol.name();
  CHECK(names == "iju");
}

TEST_CASE_METHOD(Symbols, "builders pick the op that the types call for", "[program]") {
  CHECK(truediv(i, j).kind() == Kind::int_truediv);
  CHECK(int_truediv(i, u).kind() == Kind::truediv);
  CHECK(bitwise_and(p, i < j).kind() == Kind::and_);
  CHECK(bitwise_xor(p, true).kind() == Kind::ne);
  CHECK(floor_to_int(i).is(i));
  CHECK(to_float(u).is(u));
  CHECK(power(i, j).kind() == Kind::pow_by_natural);
  CHECK(power(i, program.constant(-1)).kind() == Kind::pow);
  CHECK(maximum(std::vector{i}).is(i));
  CHECK(maximum(std::vector{i, j, i}).is(program.parse("Max(i, j, i)")));
  CHECK((u - j).is(program.parse("u - j")));
  CHECK((1 - i >= -j).is(program.parse("1 - i >= -j")));
  CHECK(piecewise(i, p, 0, true).is(program.parse("Piecewise((i, p), (0, True))")));
}

TEST_CASE_METHOD(Symbols, "misuse is an error that names it", "[program]") {
  Program other;
  CHECK_ERROR(i + p, type, "p is a boolean");
  CHECK_ERROR(program.symbol("i", Type::real), name_clash, "one name has one type");
  CHECK_ERROR(program.symbol(""), invalid_argument, "empty");
  CHECK_ERROR(i + other.symbol("k"), invalid_argument, "another Program");
  CHECK_ERROR(i + Expr(), invalid_argument, "not a node");
  CHECK_ERROR(Expr() + i, invalid_argument, "not a node");
  CHECK_ERROR(mod(i, j, i), arity, "2 operands, not 3");
  CHECK_ERROR(add(std::vector<Expr>{}), arity, "no operands");
  CHECK_ERROR(program.apply(Kind::symbol, {i}), invalid_argument, "not an op");
  CHECK_ERROR(Point({{i + 1, 0}}), invalid_argument, "i + 1 is not a symbol");
  CHECK_FALSE(program.find_symbol("k").valid());
}

TEST_CASE_METHOD(Symbols, "a sum built term by term is flat, and keeps its prefixes", "[program]") {
  std::vector<Expr> sums{i + 0};
  for (int n = 1; n <= 3000; ++n) sums.push_back(sums.back() + n);
  CHECK(sums.back().depth() == 1);
  CHECK(program.bytes() / program.size() < 128);
  // Each of these wants a slot that a longer sum has taken.
  for (int n = 0; n < 40; ++n) {
    CHECK(evaluate(sums[n] + j, {{i, 0}, {j, -1}}) == n * (n + 1) / 2 - 1);
    CHECK(evaluate(sums[n + 1], {{i, 0}}) == (n + 1) * (n + 2) / 2);
    CHECK(program.parse(to_text(sums[n])).is(sums[n]));
  }
}

TEST_CASE_METHOD(Symbols, "truncating forgets the later nodes and no others", "[program]") {
  Expr sum = i + j;
  for (int n = 0; n < 20; ++n) sum = sum + n;
  const std::string text = to_text(sum);
  const auto size = program.size();
  for (int round = 0; round < 3; ++round) {
    const Expr later = program.symbol("later", round == 1 ? Type::real : Type::integer);
    const Integer big = Integer(1) << (70 + round);
    CHECK(to_text(sum + big) == concat(text, " + ", big));
    CHECK((later * later).valid());
    program.truncate(size);
    CHECK_FALSE(program.find_symbol("later").valid());
  }
  CHECK(program.parse(text).is(sum));
  CHECK(program.size() == size);
}

TEST_CASE("import copies structure, and the order of nodes depends on nothing else", "[program]") {
  Program forward;
  Program backward;
  std::vector<Expr> nodes(60);
  for (std::size_t seed = 0; seed < nodes.size(); ++seed) {
    nodes[seed] = testing::parse_query(forward, reference::random_query(seed, {.depth = 1}));
  }
  for (std::size_t n = nodes.size(); n-- > 0;) {
    REQUIRE(to_text(backward.import(nodes[n])) == to_text(nodes[n]));
  }
  for (const Expr a : nodes) {
    for (const Expr b : nodes) {
      const std::strong_ordering order = compare(a, b);
      REQUIRE(std::is_eq(order) == a.is(b));
      REQUIRE(std::is_lt(order) == std::is_gt(compare(b, a)));
      REQUIRE(std::is_lt(order) == std::is_lt(compare(backward.import(a), backward.import(b))));
    }
  }
}

TEST_CASE_METHOD(Symbols, "substitution is simultaneous and typed", "[program]") {
  CHECK(to_text(substitute(i - 2 * j, {{i, j}, {j, i + 1}})) == "j - 2*(i + 1)");
  CHECK(substitute(sqrt(u), {{u, i}}).is(sqrt(i)));
  CHECK_ERROR(substitute(i + 1, {{i, u}}), type, "the integer symbol i cannot stand for u");
}

TEST_CASE_METHOD(Symbols, "a user's op is built, printed, parsed and analysed", "[user op]") {
  const UserOp align_up("AlignUp", {{"a"}, {"b"}}, "CeilDiv(a, b)*b");
  const UserOp padding("Padding", {{"n"}},
                       [&](std::span<const Expr> n) { return align_up(n[0], 16) - n[0]; });
  const Expr expr = padding(i + 1);
  CHECK(to_text(expr) == "Padding(i + 1)");
  CHECK(program.parse("Padding(i + 1)").is(expr));
  CHECK(evaluate(expr, {{i, 4}}) == 11);
  CHECK(range_of(align_up(i, 16), {{i, {1, 40}}}) == IntRange({16, 48}, {16, 0}));
  CHECK(to_text(substitute(expr, {{i, j}}).expansion()) == "AlignUp(j + 1, 16) - (j + 1)");

  Program other;
  CHECK_ERROR(other.parse("AlignUp(i, 4)"), unknown_function, "AlignUp");
  other.declare(align_up);
  CHECK_ERROR(other.parse("AlingUp(i, 4)"), unknown_function, "did you mean AlignUp?");
  CHECK(evaluate(other.parse("AlignUp(5, 4)")) == 8);

  CHECK_ERROR(align_up(i), arity, "AlignUp takes 2");
  CHECK_ERROR(align_up(u, 2), type, "parameter a");
  CHECK_ERROR(UserOp("AlignUp", {{"a"}}, "a")(i), name_clash, "two different ops");
  CHECK_ERROR(UserOp("Max", {{"a"}}, "a"), name_clash, "Max");
  CHECK_ERROR(UserOp("Twice", {{"a"}, {"a"}}, "a"), name_clash, "two parameters");
  CHECK_ERROR(UserOp("Loose", {{"a"}}, "a + b"), unbound_symbol, "uses b");
}
