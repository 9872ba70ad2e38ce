#include <array>
#include <string>
#include <utility>

#include "support/bridge.hpp"
#include "support/property.hpp"
#include "symwalk/builders.hpp"
#include "symwalk/evaluate.hpp"

using namespace symwalk;

namespace {

/// `u` is a float and `p` a boolean.
std::string reprinted(const std::string& text) {
  Program program;
  program.symbol("u", Type::real);
  program.symbol("p", Type::boolean);
  return to_text(program.parse(text));
}

Scalar value_of(const std::string& text) {
  Program program;
  return evaluate(program.parse(text));
}

/// Operators in a row with no parentheses, so that only their precedence groups them.
std::string unbracketed(reference::Choices& choices) {
  const auto number = [&] {
    static constexpr std::array signs{"", "", "", "-", "~", "+", "- -", "-~"};
    static constexpr std::array operands{"a", "b", "c", "3", "a**2", "2**2**2"};
    static constexpr std::array operators{"+", "-", "*", "//", "%", "&", "|", "^", ">>", "+", "-"};
    std::string text;
    for (std::size_t more = choices.below(5);; --more) {
      text += choices.among(signs);
      text += choices.among(operands);
      if (more == 0) return text;
      text += choices.among(operators);
    }
  };
  const auto condition = [&] {
    static constexpr std::array comparisons{"<", "<=", ">", ">=", "==", "!="};
    std::string text;
    for (std::size_t more = choices.below(4);; --more) {
      text += choices.one_in(3) ? "not " : "";
      text += number();
      for (std::size_t links = 1 + choices.below(2); links > 0; --links) {
        text += choices.among(comparisons);
        text += number();
      }
      if (more == 0) return text;
      text += choices.one_in(2) ? " and " : " or ";
    }
  };
  std::string text = number();
  for (std::size_t more = choices.below(3); more > 0; --more) {
    text += " if " + condition();
    text += " else " + number();
  }
  return text;
}

}  // namespace

TEST_CASE("operators group as in Python", "[parser]") {
  reference::Choices choices(1);
  for (int i = 0; i < 400; ++i) {
    reference::Query query = reference::random_query(choices, {.depth = 0, .edges = false});
    query.text = unbracketed(choices);
    testing::require_no_fault(testing::fault_in_evaluation, query);
    testing::require_no_fault(testing::fault_in_printing, query);
  }
  CHECK(value_of("-2**2") == -4);
  CHECK(value_of("2**-1*4") == 2.0);
  CHECK(value_of("1 << 2 + 1") == 8);
  CHECK(value_of("12/4/2") == 1.5);
}

TEST_CASE("literals are read exactly", "[parser]") {
  CHECK(value_of("1_000 + 0x1F + 0o17 + 0b11") == 1049);
  CHECK(value_of("18446744073709551617") == (Integer(1) << 64) + 1);
  CHECK(value_of("1e-05") == 1e-05);
  CHECK(value_of(".5 + 5. + 1E+2") == 105.5);
  CHECK(value_of("5e-324") == 0x1p-1074);
  CHECK(value_of("1e999") == HUGE_VAL);
  CHECK(value_of("-1e-999") == -0.0);
  CHECK(value_of("nan != nan") == true);
}

TEST_CASE("every spelling names its op", "[parser]") {
  for (const OpInfo& op : std::span(op_table).first(op_count)) {
    CHECK(find_op(op.name)->kind == op.kind);
    std::istringstream spellings{std::string(op.spellings)};
    for (std::string spelling; spellings >> spelling;) {
      CHECK(find_spelling(spelling)->kind == op.kind);
    }
  }
  CHECK(find_op("constant") == nullptr);
  CHECK(find_spelling("") == nullptr);
}

TEST_CASE("spacing does not matter, and a name may be in any script", "[parser]") {
  CHECK(reprinted("\uFEFF\tMin (\r\n a ,\u00A0b , )\r\n") == "Min(a, b)");
  CHECK(reprinted("größe*長さ + θ_1") == "größe*長さ + θ_1");
}

TEST_CASE("a syntax error names its column and its cause", "[parser]") {
  static constexpr auto cases = std::to_array<std::pair<const char*, const char*>>({
      {"", "column 1: the expression is empty"},
      {"a +", "column 4: an operand is missing"},
      {"a + * b", "column 5: expected an operand, not '*'"},
      {"a b", "column 3: expected an operator before 'b'"},
      {"2*(a + b", "column 3: this parenthesis is never closed"},
      {"a + b)", "column 6: this parenthesis was never opened"},
      {"()", "column 2: expected an operand"},
      {"(a, b)", "column 3: a comma belongs"},
      {"Min(a,, b)", "column 7: expected an operand"},
      {"a if p", "column 3: this if has no else"},
      {"a else b", "column 3: this else has no if"},
      {"a if p if p else a", "column 8: expected else"},
      {"a + and", "column 5: expected an operand, not 'and'"},
      {"2x", "column 1: '2x' is not a number; a product needs its *"},
      {"017", "leading zero"},
      {"0xZ", "column 1"},
      {"a = 1", "column 3: unexpected character '='; write =="},
      {"p && p", "write and"},
      {"p || p", "write or"},
      {"!p", "write not"},
      {"größe \u2212 1", "column 7: unexpected character '\u2212' (U+2212), a typographic minus"},
      {"a \u00D7 b", "write *"},
      {"a \u2264 b", "write <="},
      {"x[0]", "Symbol(\"name\")"},
      {"a + \xFF", "column 5: the text is not valid UTF-8"},
      {"Symbol(\"a", "never closed"},
      {"Symbol(a)", "in quotation marks"},
      {R"(Symbol("\q"))", "escapes"},
      {"Piecewise(a, p)", "column 11: Piecewise takes (value, condition) pairs"},
      {"Piecewise((a, p, a))", "pairs"},
      {"Piecewise((a, p) + 1)", "pairs"},
  });
  for (const auto& [text, message] : cases) {
    CAPTURE(text);
    CHECK_ERROR(reprinted(text), syntax, message);
  }
  CHECK_ERROR(reprinted("a + $ + b"), syntax, "\n  a + $ + b\n      ^");
  CHECK_ERROR(reprinted(std::string(5000, 'a') + " $"), syntax, "column 5002");
}

TEST_CASE("an unknown function gets the nearest spelling", "[parser]") {
  CHECK_ERROR(reprinted("1 + FlorDiv(a, 2)"), unknown_function, "column 5");
  CHECK_ERROR(reprinted("FlorDiv(a, 2)"), unknown_function, "did you mean FloorDiv?");
  CHECK_ERROR(reprinted("where(p, a, b)"), unknown_function, "did you mean Where?");
  CHECK_ERROR(reprinted("sqtr(a)"), unknown_function, "did you mean sqrt?");
  CHECK_ERROR(reprinted("modular_indexing(a, 1, 2)"), unknown_function, "ModularIndexing?");
  const auto far = testing::error_from([] { reprinted("fibonacci(a)"); });
  REQUIRE(far.has_value());
  CHECK(!std::string(far->what()).contains("did you mean"));
}

TEST_CASE("type and arity errors show the operand and the way out", "[parser]") {
  CHECK_ERROR(reprinted("1 + (a < b)"), type, "a < b is a boolean; Where(c, 1, 0)");
  CHECK_ERROR(reprinted("a and p"), type, "a is an integer");
  CHECK_ERROR(reprinted("Where(a, 1, 2)"), type, "needs a boolean");
  CHECK_ERROR(reprinted("Where(p, p, 2)"), type, "boolean");
  CHECK_ERROR(reprinted("CeilDiv(u, 2)"), type, "u is a float");
  CHECK_ERROR(reprinted("u ^ 2"), type, "^ is XOR");
  CHECK_ERROR(reprinted("p < p"), type, "a number");
  CHECK_ERROR(reprinted("RoundDecimal(u, u)"), type, "an integer");
  CHECK_ERROR(reprinted("1 + FloorDiv(a)"), arity, "column 5: FloorDiv takes 2 operands, not 1");
  CHECK_ERROR(reprinted("Max(a)"), arity, "two or more");
  CHECK_ERROR(reprinted("Abs()"), arity, "1 operand, not 0");
  CHECK_ERROR(reprinted("IsNonOverlappingAndDenseIndicator(a, b, 1)"), arity, "as many strides");
}

TEST_CASE("text that fails leaves nothing in the Program", "[parser]") {
  Program program;
  program.parse("a + 1");
  const auto size = program.size();
  CHECK_ERROR(program.parse("a*scale + (2"), syntax, "never closed");
  CHECK(program.size() == size);
  CHECK(program.symbol("scale", Type::real).type() == Type::real);
}

TEST_CASE("the printer keeps what was written, with few parentheses", "[printer]") {
  for (const char* text : {"a + b - 3*c", "a - (b - c)", "-(a + b)", "(-a)**2", "-a**2", "a*b // c",
                           "a*(b // c)", "(a // b) % c", "a < b and (p or not p)", "(a < b) == p",
                           "u + a", "ToFloat(a) + b", "u - 0.0", "PowByNatural(a, -1)",
                           "Piecewise((a, p), (b, True))", "Where(p, ToFloat(a), b)"}) {
    CHECK(reprinted(text) == text);
  }
}

TEST_CASE("any name is printed so that it parses back", "[printer]") {
  using namespace std::string_literals;
  for (const std::string& name : {"L['x'].size()[0]"s, "and"s, "oo"s, "1st"s, "a b"s, "a\"\\\n"s,
                                  "a\0b"s, "\xFF"s, "Min"s, "Symbol"s, "a\u2212b"s}) {
    Program program;
    const Expr expr = program.symbol(name) * (program.symbol(name) + 1);
    CAPTURE(name);
    CHECK(program.parse(to_text(expr)).is(expr));
  }
}

TEST_CASE("an excerpt is cut to length", "[printer]") {
  Program program;
  CHECK(excerpt(program.parse("alpha + beta + gamma"), 10) == "alpha + be...");
  CHECK(excerpt(program.parse("alpha"), 5) == "alpha");
}

TEST_CASE("random expressions are printed so that they parse back", "[printer]") {
  testing::require_no_fault(testing::fault_in_printing, {.points = 4}, 3000);
}
