#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/bridge.hpp"
#include "support/catch.hpp"
#include "symwalk/handler_table.hpp"
#include "symwalk/primitives.hpp"

using namespace symwalk;

namespace {

using Text = std::string;
using Texts = std::span<const Text>;
using Maybe = std::optional<Scalar>;

Text call(std::string_view name, Texts operands) {
  Text text = concat(name, '(');
  for (const Text& operand : operands) text += operand + ",";
  text.back() = ')';
  return text;
}

/// Writes down what reaches it, and has no cases of its own.
struct Leaves {
  using Value = Text;
  static Text constant(const Scalar& value) { return value.to_string(); }
};

struct CatchAll : Leaves {
  std::vector<Text> calls;
  static Text symbol(Expr symbol) { return symbol.name(); }
  Text otherwise(const OpInfo& op, Texts operands) {
    return calls.emplace_back(call(op.name, operands));
  }
};

struct Cases : CatchAll {
  Text operator()(const op::add& /*at*/, const Text& a, const Text& b) {
    return "[" + a + "+" + b + "]";
  }
  Text operator()(const op::maximum& /*at*/, Texts all) { return call("MAX", all); }
  Text operator()(const op::ceildiv& /*at*/, const Text& a, const Text& b) { return a + "^" + b; }
  Text operator()(const UserOp& op, Texts operands) { return call(op.name(), operands); }
};

/// Walks both arms of a choice, keeping or forgetting what it finds in them.
template <bool Keeps>
struct BothArms : CatchAll {
  Text operator()(const op::where& /*at*/, const Text& condition, const Arm<Text>& yes,
                  const Arm<Text>& no) {
    const Text first = Keeps ? yes.shared() : yes();
    return "{" + condition + "?" + first + ":" + (Keeps ? no.shared() : no()) + "}";
  }
};

/// Counts the arms of a conjunction, and walks none after the first.
struct FirstArm : CatchAll {
  Text operator()(const op::and_& /*at*/, const Text& left, const Arm<Text>& right) {
    return left + "&<" + to_text(right.node()) + ">";
  }
};

template <class H>
Text walked(const char* text, H&& handler = {}) {
  Program program;
  return interp(handler, {}, program.parse(text));
}

/// Computes the ops that have no expansion, and notes which those were.
HandlerTable<Maybe> primitives_only(std::set<Kind>& seen) {
  HandlerTable<Maybe> table([](const Scalar& value) { return value; });
  table.on_others([&](const Site& site, std::span<const Maybe> operands) -> Maybe {
    seen.insert(site.kind);
    std::vector<Scalar> values;
    for (const Maybe& operand : operands) {
      if (!operand) return operand;
      if (site.kind == Kind::where) return operands[operand->boolean() ? 1 : 2];
      if (is_lazy(site.kind) && operand->boolean() == (site.kind == Kind::or_)) return operand;
      values.push_back(*operand);
    }
    return compute(site, values);
  });
  return table;
}

}  // namespace

TEST_CASE("each expansion is defined and equal wherever its op is defined", "[walker]") {
  std::set<Kind> seen;
  const HandlerTable<Maybe> table = primitives_only(seen);
  for (std::uint64_t seed = 0; seed < 2500; ++seed) {
    const reference::Query query = reference::random_query(seed, {.depth = 1, .points = 8});
    Program program;
    const Expr expr = testing::parse_query(program, query);
    const reference::Expression meaning = query.expression();
    for (const reference::Point& point : query.points) {
      const reference::Outcome wanted = meaning.at(point);
      if (!wanted.value) continue;
      Env<Maybe> env;
      env.set_default([&](Expr symbol) { return testing::to_scalar(point.at(symbol.name())); });
      Maybe found;
      // A right shift by a huge count expands to a power that is past the limit.
      const auto error = testing::error_from([&] { found = interp(table, env, expr); });
      if (error ? error->code() == Errc::limit : found == testing::to_scalar(*wanted.value))
        continue;
      FAIL(query.text << " at " << reference::to_text(point));
    }
  }
  for (const Kind derived :
       {Kind::identity, Kind::neg, Kind::abs, Kind::clean_div, Kind::ceildiv,
        Kind::modular_indexing, Kind::trunc_div, Kind::trunc_mod, Kind::lshift, Kind::rshift,
        Kind::bitwise_not, Kind::ne, Kind::gt, Kind::ge, Kind::ceil_to_int, Kind::trunc_to_int,
        Kind::round_to_int, Kind::piecewise, Kind::is_non_overlapping_and_dense_indicator}) {
    CHECK(seen.insert(derived).second);
  }
  CHECK(seen.size() == op_count);
}

TEST_CASE("every op reaches a handler as itself if it has a case for it", "[walker]") {
  std::set<Kind> seen;
  HandlerTable<int> table([](const Scalar&) { return 0; });
  for (const OpInfo& op : std::span(op_table).first(op_count)) {
    table.on(op.name, [&, own = op.kind](const Site& site, std::span<const int>) {
      if (site.kind == own && site.node.kind() == own) seen.insert(own);
      return 0;
    });
  }
  Env<int> env;
  env.set_default([](Expr) { return 0; });
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    Program program;
    interp(table, env,
           testing::parse_query(program, reference::random_query(seed, {.depth = 2, .points = 1})));
  }
  CHECK(seen.size() == op_count);
}

TEST_CASE("a handler's case comes before the expansion, and that before its catch-all",
          "[walker]") {
  CHECK(walked<Cases>("CeilDiv(a, b)") == "a^b");
  CHECK(walked<CatchAll>("ModularIndexing(a, 4, 8)") == "mod(floordiv(a,4),8)");
  CHECK(walked<Cases>("~a") == "[-1+mul(-1,a)]");
  CHECK(walked<CatchAll>("sqrt(a)") == "sqrt(to_float(a))");
  CHECK_ERROR(walked<Leaves>("ModularIndexing(9, 4, 8)"), unsupported,
              "no case for floordiv, needed by ModularIndexing(9, 4, 8)");
}

TEST_CASE("a folded op comes pairwise unless the handler takes it whole", "[walker]") {
  CHECK(walked<Cases>("a + b + c + d") == "[[[a+b]+c]+d]");
  CHECK(walked<Cases>("Max(a, b, c)") == "MAX(a,b,c)");
  CHECK(walked<Cases>("Min(a, b, c)") == "minimum(a,b,c)");
}

TEST_CASE("operands come from left to right, and a shared one once", "[walker]") {
  CatchAll handler;
  walked("(a % 2)*(b // 3) + (b // 3)", handler);
  CHECK(handler.calls == std::vector<Text>{"mod(a,2)", "floordiv(b,3)",
                                           "mul(mod(a,2),floordiv(b,3))",
                                           "add(mul(mod(a,2),floordiv(b,3)),floordiv(b,3))"});

  Program program;
  const std::array roots{program.parse("a % 2"), program.parse("(a % 2) // 5"),
                         program.parse("a % 2")};
  handler.calls.clear();
  CHECK(interp(handler, {}, roots) ==
        std::vector<Text>{"mod(a,2)", "floordiv(mod(a,2),5)", "mod(a,2)"});
  CHECK(handler.calls.size() == 2);
}

TEST_CASE("a node is visited once however its sharing came about", "[walker]") {
  Program program;
  const Expr a = program.symbol("a");
  Expr prefix = mod(a, 100) + 1;
  for (int n = 0; n < 12; ++n) {
    prefix = prefix + mod(a, n);
    CatchAll handler;
    interp(handler, {}, minimum(prefix + 1, prefix + 2, prefix));
    CHECK(std::ranges::count(handler.calls, "mod(a,100)") == 1);
    CHECK(std::ranges::count(handler.calls, concat("mod(a,", n, ")")) == 1);
  }
}

TEST_CASE("what is found inside an arm does not leave it", "[walker]") {
  const auto visits = [](const char* text, auto handler) {
    walked(text, handler);
    return std::ranges::count(handler.calls, "mod(a,b)");
  };
  CHECK(visits("Where(b < 1, a % b, 2*(a % b)) + a % b", BothArms<false>()) == 3);
  CHECK(visits("Where(b < 1, a % b, 2*(a % b)) + a % b", BothArms<true>()) == 1);
  CHECK(visits("Where(b < 1, (a % b)*(a % b), 0)", BothArms<false>()) == 1);
  CHECK(visits("a % b + Where(b < 1, a % b, 0)", BothArms<false>()) == 1);
  CHECK(visits("Where(a % b < 1, a % b, 0) + a % b", BothArms<false>()) == 1);
}

TEST_CASE("an arm that is not called is not walked", "[walker]") {
  FirstArm handler;
  CHECK(walked("a < 1 and b < 2 and c < 3", handler) == "lt(a,1)&<b < 2>&<c < 3>");
  CHECK(handler.calls.size() == 1);
}

TEST_CASE("a Piecewise is as lazy as the handler's Where", "[walker]") {
  CHECK(walked<BothArms<false>>("Piecewise((1, a < 0), (2, a < 5), (3, True))") ==
        "{lt(a,0)?1:{lt(a,5)?2:3}}");

  constexpr int pairs = 40;
  Program program;
  std::vector<Expr> operands;
  for (int n = 0; n < pairs; ++n) {
    operands.push_back(floordiv(program.constant(n), 1));
    operands.push_back(program.symbol("a") <= n);
  }
  int values_computed = 0;
  HandlerTable<Scalar> table([](const Scalar& value) { return value; });
  table.on_lazy(Kind::where, [](const Site&, std::span<const Arm<Scalar>> arms) {
    return arms[arms[0]().boolean() ? 1 : 2]();
  });
  table.on_others([&](const Site& site, std::span<const Scalar> values) {
    values_computed += site.kind == Kind::floordiv ? 1 : 0;
    return compute(site, values).value_or(-1);
  });
  for (int n = 0; n < pairs; ++n) CHECK(interp(table, {{"a", n}}, piecewise(operands)) == n);
  CHECK(values_computed == pairs);
}

TEST_CASE("a user's op is expanded unless the handler has a case for it", "[walker]") {
  const UserOp half("Half", {{"n"}}, "n // 2");
  Program program;
  const Expr expr = half(program.symbol("a"));
  CHECK(interp(CatchAll(), {}, expr) == "floordiv(a,2)");
  CHECK(interp(Cases(), {}, expr) == "Half(a)");

  HandlerTable<Text> table(Leaves::constant);
  table.on_others([](const Site& site, Texts operands) { return call(site.op().name, operands); });
  CHECK(interp(table, {{"a", "A"}}, expr) == "floordiv(A,2)");
  table.on(half, [](Texts operands) { return operands[0] + "/2"; });
  CHECK(interp(table, {{"a", "A"}}, expr) == "A/2");
}

TEST_CASE("a symbol takes its binding, else the default, else the handler's value", "[walker]") {
  Program program;
  const Expr expr = program.parse("a*b");
  Env<Text> env{{"a", "old"}};
  env.set(program.symbol("a"), "A");
  CHECK(interp(CatchAll(), env, expr) == "mul(A,b)");
  CHECK_ERROR(interp(Leaves(), env, expr), unbound_symbol, "the symbol b");
  env.set_default([](Expr symbol) { return "<" + symbol.name() + ">"; });
  CHECK(interp(CatchAll(), env, expr) == "mul(A,<b>)");
}

TEST_CASE("a HandlerTable is filled at run time", "[walker]") {
  Program program;
  const auto named = [](const Site& site, Texts operands) {
    return call(site.op().name, operands);
  };
  HandlerTable<Text> table(Leaves::constant);
  table.on("add", named).on(Kind::mul, named, Takes::all_values);
  CHECK(interp(table, {}, program.parse("1 + 2 + 3*4*5")) == "add(add(1,2),mul(3,4,5))");
  CHECK_ERROR(interp(table, {}, program.parse("1 % 2")), unsupported, "mod, needed by 1 % 2");
  CHECK_ERROR(table.on("modulo", named), unknown_function, "modulo");
  CHECK_ERROR(table.on(Kind::symbol, named), invalid_argument, "not an op");
  CHECK_ERROR(table.on(Kind::where, named, Takes::arms), invalid_argument, "on_lazy");
  CHECK_ERROR(table.on_lazy(Kind::add, {}), invalid_argument, "no arms");
}

TEST_CASE("a handler's exception passes through, and the walker stays usable", "[walker]") {
  HandlerTable<int> table([](const Scalar& value) {
    if (value == 13) throw std::domain_error("unlucky");
    return static_cast<int>(value.integer().to_int64());
  });
  table.on("add", [](const Site&, std::span<const int> values) { return values[0] + values[1]; });
  Program program;
  Walker walker(table);
  CHECK_THROWS_AS(walker(program.parse("(1 + 2) + (3 + 13)")), std::domain_error);
  CHECK(walker(program.parse("4 + (1 + 2)")) == 7);
}
