// The families of reasoning that compilers need. cases/*.jsonl are queries for `symwalk batch`,
// each with the answer wanted; those are model-labelled, and checked here against the reference.
// One marked "beyond_reach" is answered less well than its label, so only its soundness is checked.

#include <algorithm>
#include <array>
#include <fstream>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/bridge.hpp"
#include "support/context.hpp"
#include "support/property.hpp"

using namespace symwalk;
using nlohmann::json;
using testing::Context;

namespace {

reference::Query query_of(const json& line) {
  reference::Query query{{}, line.at("expr"), line.value("facts", std::vector<std::string>()), {}};
  reference::Types types;
  for (const std::string name : line.value("bools", json::array())) {
    types[name] = reference::Type::boolean;
  }
  std::vector<std::string> texts = query.facts;
  texts.push_back(query.text);
  for (const std::string& text : texts) {
    for (const std::string& name : reference::Expression(text, types).symbols()) types[name];
  }
  for (const auto& [name, type] : types) {
    const json ends = line.value(json::json_pointer("/ranges/" + name), json{nullptr, nullptr});
    const auto end = [&](std::size_t i) -> std::optional<reference::Value> {
      if (ends[i].is_null()) return std::nullopt;
      return reference::integer(ends[i]);
    };
    query.symbols.push_back({name, type, end(0), end(1)});
  }
  reference::Choices choices(1);
  query.points = sample_points(query, choices, 40);
  return query;
}

Range wanted_range(const json& ends) {
  const auto end = [&](std::size_t i, int sign) {
    return ends[i].is_null() ? Bound::infinity(sign) : Bound(ends[i].get<std::int64_t>());
  };
  return {end(0, -1), end(1, 1)};
}

/// The label, as a condition that must hold wherever the query's expression is defined.
std::string claim_of(const json& line) {
  const std::string expr = "(" + line.at("expr").get<std::string>() + ")";
  const json& want = line.at("want");
  if (want.contains("expr")) return expr + " == (" + want.at("expr").get<std::string>() + ")";
  if (want.contains("range")) {
    const IntRange range = wanted_range(want.at("range")).integer();
    return concat(range.lo(), " <= ", expr, " <= ", range.hi());
  }
  if (want.at("verdict").is_null()) return "True";
  return want.at("verdict") ? expr : "not " + expr;
}

/// Our answer if it is worse than the one wanted, else nothing.
std::string shortfall(const json& line, const reference::Query& query) {
  Context context;
  const Expr expr = testing::take_in(context.analyzer, query);
  const json& want = line.at("want");
  if (want.contains("range")) {
    const Range found = context.analyzer.range(expr);
    const Interval wanted = wanted_range(want.at("range")).integer().interval();
    return wanted.contains(found.integer().interval()) ? "" : concat(found);
  }
  if (want.contains("verdict")) {
    const std::string found = concat(context.analyzer.prove(expr));
    return found == (want.at("verdict").is_null() ? "unknown" : want.at("verdict").dump()) ? ""
                                                                                           : found;
  }
  const Expr found = context.analyzer.simplify(expr);
  Cost allowed = cost_of(context[want.at("expr")]);
  // Factored and expanded forms of one polynomial differ by a sign or a product.
  allowed.arithmetic += 1 + allowed.arithmetic / 4;
  return cost_of(found) <= allowed ? "" : to_text(found);
}

/// A row-major layout: `i0`, `i1` and so on run over the sizes.
struct Layout {
  Layout(reference::Choices& choices, std::size_t rank) {
    static constexpr std::array forms{"#", "#", "(2*#)", "(# + 1)", "3", "8"};
    for (std::size_t axis = 0; axis < rank; ++axis) {
      std::string size = choices.among(forms);
      const std::string symbol = concat('n', choices.one_in(4) ? 0 : axis);
      if (size.contains('#')) size.replace(size.find('#'), 1, symbol);
      sizes.push_back(size);
      context.analyzer.bound(context[symbol], Range::at_least(1));
    }
    nested = choices.one_in(2);
  }

  /// The product of the sizes from `axis` on.
  [[nodiscard]] std::string span(std::size_t axis) const {
    std::string product = "1";
    for (std::size_t i = axis; i < sizes.size(); ++i) product += "*" + sizes[i];
    return "(" + product + ")";
  }
  [[nodiscard]] std::string flattened(const auto& coordinate) const {
    std::string index = "0";
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      index = nested ? concat('(', index, ")*", sizes[axis], " + ", coordinate(axis))
                     : concat(index, " + ", coordinate(axis), '*', span(axis + 1));
    }
    return "(" + index + ")";
  }
  [[nodiscard]] std::string digit(const std::string& index, std::size_t axis) const {
    return nested ? concat("ModularIndexing(", index, ", ", span(axis + 1), ", ", sizes[axis], ')')
                  : concat('(', index, " % ", span(axis), " // ", span(axis + 1), ')');
  }
  /// The flat index of the loops, of which the one numbered `overrun` takes one step too many.
  std::string loops(std::size_t overrun = SIZE_MAX) {
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      context.assume(concat("0 <= i", axis, axis == overrun ? " <= " : " < ", sizes[axis]));
    }
    return flattened([](std::size_t axis) { return concat('i', axis); });
  }

  Context context;
  std::vector<std::string> sizes;
  bool nested = false;
};

void for_each_layout(const auto& check) {
  reference::Choices choices(1);
  for (std::size_t n = 0; n < 120; ++n) {
    Layout layout(choices, 2 + n % 4);
    CAPTURE(layout.sizes, layout.nested);
    check(layout);
  }
}

}  // namespace

TEST_CASE("each case is answered soundly, and as well as its label", "[analyzer]") {
  std::ifstream file(
      concat(CASES_FOLDER, '/', GENERATE("algebra", "indexing", "logic", "variants"), ".jsonl"));
  REQUIRE(file.is_open());
  for (std::string text; std::getline(file, text);) {
    INFO(text);
    const json line = json::parse(text);
    const reference::Query query = query_of(line);
    const reference::Expression meaning = query.expression();
    const reference::Expression claim(claim_of(line), query.types());
    REQUIRE(std::ranges::all_of(query.points, [&](const reference::Point& point) {
      return !meaning.at(point).value || claim.at(point).is_true();
    }));
    testing::require_no_fault(testing::fault_in_reasoning, query);
    if (!line.contains("beyond_reach")) CHECK_THAT(shortfall(line, query), Catch::Equals(""));
  }
}

TEST_CASE("two thin strips are proved apart only if no integer point lies in both", "[analyzer]") {
  reference::Choices choices(1);
  int proved = 0;
  for (int round = 0; round < 1500; ++round) {
    const auto draw = [&](std::int64_t lo, std::int64_t hi) { return choices.between(lo, hi); };
    const auto [a, b, c, d] = std::array{draw(2, 12), draw(2, 12), draw(2, 12), draw(2, 12)};
    const auto [u, v] = std::array{draw(-40, 40), draw(-40, 40)};
    const auto [du, dv] = std::array{draw(1, 9), draw(1, 9)};
    // Cramer's rule, at each pair of values that the two sums may have.
    bool meet = false;
    for (std::int64_t p = u; p <= u + du; ++p) {
      for (std::int64_t q = v; q <= v + dv; ++q) {
        const std::int64_t determinant = a * d + b * c;
        meet = meet || ((p * d + q * b) % determinant == 0 && (p * c - q * a) % determinant == 0);
      }
    }
    const std::string both = concat(u, " <= ", a, "*x + ", b, "*y <= ", u + du, " and ", v,
                                    " <= ", c, "*x - ", d, "*y <= ", v + dv);
    const Verdict verdict = Context().prove(both);
    CAPTURE(both);
    REQUIRE((verdict == Verdict::unknown || (verdict == Verdict::never && !meet)));
    proved += verdict == Verdict::never ? 1 : 0;
  }
  CHECK(proved > 800);
}

TEST_CASE("a small polygon around an integer point is never proved empty", "[analyzer]") {
  reference::Choices choices(2);
  for (int round = 0; round < 6000; ++round) {
    const auto [x, y] = std::array{choices.between(-9, 9), choices.between(-9, 9)};
    std::string inside = "True";
    for (const auto [right, up] : {std::array{1, 1}, {-1, 1}, {1, -1}, {-1, -1}}) {
      const std::int64_t a = right * choices.between(2, 9);
      const std::int64_t b = up * choices.between(2, 9);
      inside += concat(" and ", a, "*x + ", b, "*y >= ", a * x + b * y - choices.between(0, 6));
    }
    CAPTURE(inside);
    REQUIRE(Context().prove(inside) == Verdict::unknown);
  }
}

TEST_CASE("a flat index is in bounds, and gives its digits back", "[analyzer]") {
  for_each_layout([](Layout& layout) {
    const std::string index = layout.loops();
    CHECK(layout.context.prove(concat("0 <= ", index, " < ", layout.span(0))) == Verdict::always);
    for (std::size_t axis = 0; axis < layout.sizes.size(); ++axis) {
      CHECK(layout.context.simplify(layout.digit(index, axis)) == concat('i', axis));
    }
  });
}

TEST_CASE("the digits of an index recombine", "[analyzer]") {
  for_each_layout([](Layout& layout) {
    const std::string again =
        layout.flattened([&](std::size_t axis) { return layout.digit("x", axis); });
    layout.context.assume("0 <= x < " + layout.span(0));
    CHECK(layout.context.simplify(again) == "x");
  });
}

TEST_CASE("a layout that is off by one stays undecided", "[analyzer]") {
  for_each_layout([](Layout& layout) {
    Context& context = layout.context;
    for (std::size_t axis = 0; axis < layout.sizes.size(); ++axis) {
      const auto scope = context.analyzer.scope();
      const std::string index = layout.loops(axis);
      CHECK(context.prove(concat(index, " < ", layout.span(0))) == Verdict::unknown);
      CHECK(context.prove(concat(layout.digit(index, axis), " == i", axis)) == Verdict::unknown);
    }
    const std::string index = layout.loops();
    CHECK(context.prove(concat(index, " < ", layout.span(0), " - 1")) != Verdict::always);
    CHECK(context.prove(index + " > 0") == Verdict::unknown);
    context.assume("0 <= x <= " + layout.span(0));
    const std::string again =
        layout.flattened([&](std::size_t axis) { return layout.digit("x", axis); });
    CHECK(context.prove(again + " == x") == Verdict::unknown);
  });
}
