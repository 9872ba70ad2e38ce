#include "foreign.hpp"
#include "support/catch.hpp"
#include "symwalk/builders.hpp"
#include "symwalk/print_c.hpp"
#include "symwalk/print_python.hpp"
#include "symwalk/width.hpp"

namespace {

using namespace symwalk;
using Catch::Contains;

const Ranges& sizes() {
  static const Ranges ranges{{"i", Range::at_least(0)},
                             {"j", Range::at_least(0)},
                             {"m", Range::at_least(1)},
                             {"n", Range::at_least(1)}};
  return ranges;
}

/// Parses with the floats u and v and the booleans p and q.
Expr parse(Program& program, std::string_view text) {
  for (const char* name : {"u", "v"}) program.symbol(name, Type::real);
  for (const char* name : {"p", "q"}) program.symbol(name, Type::boolean);
  return program.parse(text);
}

CCode c_of(std::string_view text, const Ranges& ranges = sizes(), const COptions& options = {}) {
  Program program;
  return print_c(parse(program, text), ranges, options);
}

std::string python_of(std::string_view text) {
  Program program;
  return print_python(parse(program, text)).expression;
}

std::string width_of(std::string_view text, int bits, const Ranges& ranges) {
  Program program;
  return concat(check_width(program.parse(text), bits, ranges));
}

}  // namespace

TEST_CASE("C uses the plainest operator that the ranges allow", "[c]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"i + 8*j - 1", "i + 8*j - 1"},
      {"i // n + j % 3", "i / n + j % 3"},
      {"a // n + a % 3", "sw_floordiv(a, n) + sw_mod(a, 3)"},
      {"ModularIndexing(a, 4, 8)", "(a >> 2) & 7"},
      {"-5*(i % n)", "-5*(i % n)"},
      {"(i // n)*m", "(i / n)*m"},
      {"a - (b - c)", "a - (b - c)"},
      {"CleanDiv(a, b)", "a / b"},
      {"CeilDiv(i, n)", "sw_floordiv(i - 1, n) + 1"},
      {"Where(a >= 0, a // 3, 0)", "a >= 0 ? a / 3 : 0"},
      {"2**i", "(int64_t)1 << i"},
      {"100000*Where(p, 100000, 7)", "(int64_t)100000*(p ? 100000 : 7)"},
      {"p and (a < b or not q)", "p && (a < b || !q)"},
      {"Max(i, -3) + (i % 4) // 4", "i"},
      {"a < 2**64", "true"},
      {"u*v", "u*v"},
      {"u*v - 1", "sw_rounded(u*v) - 1.0"},
      {"u / 2 + v / 3", "sw_rounded(u / 2.0) + v / 3.0"},
      {"0.0 - a", "sw_rounded(0.0) - (double)a"},
      {"0.0 - u + (a + 0.5)", "0.0 - u + ((double)a + 0.5)"},
      {"u**2 - v", "sw_fpow(u, 2.0) - v"},
  };
  for (const auto& [text, c] : cases) CHECK(c_of(text).expression() == c);
}

TEST_CASE("a temporary stays in the branch that guards it", "[c]") {
  const CCode code = c_of("Where(Ne(j, 0), (i // j)*(i // j), 0)");
  CHECK(code.body ==
        "int64_t sw_t1;\n"
        "if (j != 0) {\n"
        "  const int64_t sw_t0 = i / j;\n"
        "  sw_t1 = sw_t0*sw_t0;\n"
        "} else {\n"
        "  sw_t1 = 0;\n"
        "}\n");
  CHECK(code.expression() == "sw_t1");
  CHECK(c_of("Where(p, i*j, 0) + i*j").body == "const int64_t sw_t0 = i*j;\n");
}

TEST_CASE("a whole function has every symbol for a parameter", "[c]") {
  Program program;
  CHECK(print_c_function(parse(program, "Where(p, u, 0*a)")) ==
        "#include <stdbool.h>\n#include <stdint.h>\n\n"
        "double f(int64_t a, bool p, double u) {\n  (void)a;\n  return p ? u : 0.0;\n}\n");
  const Expr sum = program.parse("a + b");
  CHECK_THAT(print_c_function(sum, {}, {.function = "g", .parameters = {"b", "z", "a"}}),
             Contains("int64_t g(int64_t b, int64_t z, int64_t a) {"));
  CHECK_ERROR(print_c_function(sum, {}, {.parameters = {"a"}}), unbound_symbol, "b");
  CHECK_ERROR(print_c_function(sum, {}, {.parameters = {"a", "a", "b"}}), name_clash, "twice");
  CHECK_ERROR(print_c_function(sum, {}, {.function = "f(){"}), invalid_argument, "f(){");
  CHECK_ERROR(print_c(sum, {}, {.prefix = ""}), invalid_argument, "prefix");
}

TEST_CASE("the caller chooses symbols' text and the helpers' names", "[c]") {
  const CCode code = c_of("(a - b) // 3", {},
                          {.symbols = {{"a", "threadIdx.x"}, {"b", "k + 1"}},
                           .prefix = "my_",
                           .helper_qualifiers = "static __device__"});
  CHECK(code.expression() == "my_floordiv((int64_t)threadIdx.x - (int64_t)(k + 1), 3)");
  CHECK_THAT(code.helpers, Contains("static __device__ int64_t my_floordiv(int64_t a"));
}

TEST_CASE("no name becomes code", "[c][python]") {
  Program program;
  std::vector<Expr> terms;
  std::string arguments;
  for (const char* name :
       {"int", "f", "exp", "a;b", "a b", "sw_t0", "NAN", "INT64_MAX", "linux", "class", "lambda",
        "math", "abs", "x*/", "é", "int64_t", "__LINE__", "1"}) {
    terms.push_back(program.symbol(name));
    arguments += arguments.empty() ? "1" : ", 1";
  }
  const Expr sum = add(terms);
  const Expr total = abs(sum) * sum + floor_to_int(exp(to_float(sum - 18)));
  const testing::Folder folder;
  folder.write("f.c", print_c_function(total) + "int main(void) { return f(" + arguments +
                          ") != 18*18 + 1; }\n");
  folder.write("f.py", print_python_function(total) + "print(f(" + arguments + "))\n");
  CHECK(folder.run(concat(testing::as_c99, " f.c -lm && ./a.out && ", testing::as_cpp,
                          " f.c && ./a.out && python3 f.py")) == std::vector<std::string>{"325"});
}

TEST_CASE("no name hides what a helper calls", "[c][python]") {
  Program program;
  CHECK_ERROR(print_c_function(parse(program, "u % v"), {}, {.function = "fmod"}), invalid_argument,
              "fmod");
  const PythonCode code =
      print_python(program.parse("IsNonOverlappingAndDenseIndicator(len, all, all, 1) + "
                                 "CleanDiv(divmod, zip) + sorted*enumerate"));
  std::string script = code.helpers;
  for (const PythonCode::Symbol& symbol : code.symbols) script += symbol.text + " = 2\n";
  const testing::Folder folder;
  folder.write("f.py", script + "print(" + code.expression + ")\n");
  CHECK(folder.run("python3 f.py") == std::vector<std::string>{"6"});
}

TEST_CASE("a sum of zeros keeps its sign in C", "[c]") {
  std::string source = "#include <math.h>\n";
  std::string wrong = "0";
  int count = 0;
  for (const char* text :
       {"0.0 - a", "0.0 - Abs(u)", "-ToFloat(a) + 0.0", "0.0 + -Abs(u)", "-Abs(u) - -0.0",
        "0.0 - Where(p, 1.0, 0.0)", "0.0 - Where(u < 3, Abs(u), 1.0)", "0.0 - a / 1",
        "ToFloat(b + 1 - b - 1) - a", "0.0 - TruncToFloat(ToFloat(a))"}) {
    Program program;
    const std::string name = concat("f", count++);
    source += print_c_function(parse(program, text), {{"a", {-9, 9}}},
                               {.function = name, .parameters = {"a", "b", "p", "u"}});
    wrong += concat(" || signbit(", name, "(0, 0, false, 0.0))");
  }
  const testing::Folder folder;
  folder.write("f.c", concat(source, "int main(void) { return ", wrong, "; }\n"));
  CHECK(folder
            .run(concat(testing::as_c99, " f.c -lm && ./a.out && ", testing::as_cpp,
                        " f.c && ./a.out"))
            .empty());
}

TEST_CASE("the set-up block takes what depends on sizes alone", "[c]") {
  const CCode code = c_of("i + m + j*(n // 3)*4 + n", sizes(), {.loops = {"i", "j"}});
  CHECK(code.setup ==
        "const int64_t sw_t0 = sw_saturating_mul(n / 3, 4);\n"
        "const int64_t sw_t1 = m + n;\n");
  CHECK(code.expression() == "sw_t1 + (i + sw_t0*j)");

  const CCode guarded = c_of("Where(i < a, i + m // n + n // a, 0)", sizes(), {.loops = {"i"}});
  CHECK(guarded.setup == "const int64_t sw_t0 = m / n;\n");
  CHECK_THAT(guarded.expression(), Contains("n / a"));
}

TEST_CASE("kernels may multiply for a division, and compute in 32 bits", "[c]") {
  const COptions options{.loops = {"i"}, .narrow = true, .multiply_shift = true};
  const CCode small = c_of("i // n", {{"i", {0, 1000000}}, {"n", {1, 1000}}}, options);
  CHECK(small.bits == 32);
  CHECK(small.expression() == "sw_mulshift32((int32_t)i, sw_t0, sw_t1)");
  CHECK(c_of("i // n", sizes(), options).bits == 64);
  CHECK(c_of("i // 7", {{"i", {0, 99}}}, options).expression() == "(147*(int32_t)i) >> 10");
}

TEST_CASE("checks remain only where they cannot be proved away", "[c]") {
  const COptions options{.check_overflow = true};
  CHECK(c_of("i*n + 1", {{"i", {0, 99}}, {"n", {0, 99}}}, options).body.empty());
  CHECK(c_of("i*n // j", sizes(), options).body ==
        "int64_t sw_t0;\n"
        "if (__builtin_mul_overflow(i, n, &sw_t0)) { abort(); }\n"
        "if (j == 0) { abort(); }\n");
  for (const char* statement : {"continue;", "failed = true; break;"}) {
    CHECK_ERROR(c_of("i // j", sizes(), {.check_overflow = true, .on_failure = statement}),
                invalid_argument, "return or goto");
  }
  CHECK_THAT(
      c_of("i // j", sizes(), {.check_overflow = true, .on_failure = "__debugbreak();"}).body,
      Contains("__debugbreak();"));
}

TEST_CASE("an expression with no value in C is refused", "[c]") {
  CHECK_ERROR(c_of("a + 2**70"), overflow, "more than 64 bits");
  CHECK_ERROR(c_of("a // (n - n)"), undefined, "a // (n - n)");
  CHECK(c_of("Where(p, a // 0, b)").expression() == "p ? a : b");
}

TEST_CASE("Python reads as Python", "[python]") {
  CHECK(python_of("ModularIndexing(a - b, 4, 8)*-c") == "(a - b) // 4 % 8*-c");
  CHECK(python_of("Eq(a < b, p)") == "(a < b) == p");
  CHECK(python_of("Where(p, (-a)**2, FloorToInt(u))") == "(-a)**2 if p else math.floor(u)");
  const std::string inner = "alpha*beta + gamma*delta + epsilon*zeta + eta";
  CHECK(python_of("Max(" + inner + ", -(" + inner + "))") ==
        "max((sw_t0 := " + inner + "), -sw_t0)");
  Program program;
  CHECK(print_python(program.parse("2*s"), {}, {.symbols = {{"s", "x.size(0)"}}}).expression ==
        "2*x.size(0)");
}

TEST_CASE("the width check names the first value that may not fit", "[width]") {
  const Ranges big{{"a", {0, 1 << 30}}, {"b", {0, 1 << 30}}, {"c", {1 << 30, 1 << 30}}};
  CHECK(width_of("a - c + b", 32, big) == "fits in 32 bits");
  CHECK(width_of("a + b - c", 32, big) ==
        "a + b may not fit in 32 bits: its range is [0, 2147483648]");
  CHECK_THAT(width_of("a*b*0", 32, big), Contains("a*b may not"));
  CHECK(width_of("a*b", 64, big) == "fits in 64 bits");
  CHECK(width_of("Where(a < 100, a*a, 0)", 32, big) == "fits in 32 bits");
  CHECK_THAT(width_of("Where(a < 100, a*a, 0) + a*a % 2", 32, big), Contains("a*a may not"));
  CHECK_THAT(width_of("z % 2", 64, big), Contains("z may not"));
  CHECK(width_of("-1 - a", 32, {{"a", {INT32_MIN, 0}}}) == "fits in 32 bits");
  CHECK_ERROR(width_of("a", 65, big), invalid_argument, "65");
}

TEST_CASE("what both arms need is computed once", "[c]") {
  Program program;
  const auto doubled = [&](std::string_view step) {
    Expr expr = program.symbol("e");
    for (int k = 0; k < 60; ++k) {
      expr = substitute(program.parse(step), {{"e", expr}, {"k", program.symbol(concat("k", k))}});
    }
    return expr;
  };
  CHECK(print_c_function(doubled("Where(k < 0, e + 1, e ^ 5)")).size() < 10'000);
  CHECK(print_c_function(doubled("Where(k < 0, e, 0) + e")).size() < 10'000);
  // Here no one place is sure to need `e`, and it may not be computed where none does.
  const Expr scattered = doubled("Where(k < 0, e, 0) + Where(k % 2 == 0, e, 1)");
  CHECK_ERROR(print_c(scattered), limit, "separate branches");
  CHECK_ERROR(print_python(scattered), limit, "separate branches");
}

TEST_CASE("facts remove floor corrections", "[c]") {
  Program program;
  Analyzer analyzer(program);
  analyzer.bound(sizes());
  const Expr index = program.parse("(n - 1 - i) // 3");
  CHECK(print_c(index, analyzer).expression() == "sw_floordiv(n - 1 - i, 3)");
  analyzer.assume(program.parse("i < n"));
  CHECK(print_c(index, analyzer).expression() == "(n - 1 - i) / 3");
}

TEST_CASE("the width check uses facts", "[width]") {
  Program program;
  Analyzer analyzer(program);
  analyzer.bound(sizes());
  const Expr index = program.parse("i*n + j");
  for (const char* fact : {"i < m", "j < n"}) analyzer.assume(program.parse(fact));
  CHECK_FALSE(check_width(index, 32, analyzer));
  analyzer.assume(program.parse("m*n < 2**31"));
  CHECK(check_width(index, 32, analyzer));
}
