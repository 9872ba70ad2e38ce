// Every back end against the reference, on the same random queries and at the int64 edges.
// SYMWALK_ROUNDS=N repeats each test with N sets of seeds.
#include <hwy/targets.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <sstream>

#include "foreign.hpp"
#include "support/bridge.hpp"
#include "support/catch.hpp"
#include "support/faults.hpp"
#include "support/rounds.hpp"
#include "symwalk/compile.hpp"
#include "symwalk/evaluate.hpp"
#include "symwalk/print_c.hpp"
#include "symwalk/print_python.hpp"
#include "symwalk/width.hpp"

namespace {

using namespace symwalk;
using reference::Outcome;
using reference::Query;

using testing::rounds;

/// Each integer op on its own, over every pair of edge values.
std::vector<Query> edge_queries() {
  constexpr std::int64_t least = INT64_MIN;
  constexpr std::int64_t most = INT64_MAX;
  std::vector<Query> queries;
  for (const char* text : {"a + b",
                           "a - b",
                           "a*b",
                           "-a + Abs(b)",
                           "a // b",
                           "a % b",
                           "CeilDiv(a, b)",
                           "TruncDiv(a, b)",
                           "TruncMod(a, b)",
                           "CleanDiv(a, b)",
                           "ModularIndexing(a, b, 7)",
                           "ModularIndexing(a, -1, b)",
                           "a // 7 - b % 10",
                           "CeilDiv(a, 3) ^ (b // -5)",
                           "a << b",
                           "a >> b",
                           "PowByNatural(a, b)",
                           "a / b",
                           "CeilToInt(a / b)",
                           "RoundDecimal(a, b)",
                           "RoundDecimal(a / 8, b)",
                           "TruncToInt(ToFloat(a)) - b",
                           "a - (-9223372036854775808) + b",
                           "a < 2**63 and b > -2**70",
                           "IsNonOverlappingAndDenseIndicator(a, a, 2, 1, a, b)"}) {
    Query& query =
        queries.emplace_back(Query{{{"a", {}, {}, {}}, {"b", {}, {}, {}}}, text, {}, {}});
    const std::vector<std::int64_t> edges{least, least + 1, -(1LL << 53) - 1, -19, -2, -1, 0, 1, 3,
                                          63,    64,        1LL << 32,        most};
    for (const std::int64_t a : edges) {
      for (const std::int64_t b : edges) {
        query.points.push_back({{"a", reference::integer(a)}, {"b", reference::integer(b)}});
      }
    }
  }
  return queries;
}

std::vector<Query> queries(std::uint64_t round, std::uint64_t count) {
  std::vector<Query> all = round == 0 ? edge_queries() : std::vector<Query>();
  for (std::uint64_t seed = round * count; seed < (round + 1) * count; ++seed) {
    all.push_back(
        reference::random_query(seed, {.vocabulary = static_cast<reference::Vocabulary>(seed % 3),
                                       .depth = 2 + static_cast<int>(seed / 3 % 3),
                                       .edges = seed / 9 % 2 == 0,
                                       .most_facts = seed % 4 == 0 ? 3U : 0U}));
  }
  return all;
}

/// A query, parsed, with its ranges and facts.
struct Subject {
  explicit Subject(const Query& given)
      : query(given), meaning(given.expression()), expr(testing::parse_query(program, given)) {
    analyzer.bound(testing::ranges_of(query));
    for (const std::string& fact : query.facts) analyzer.assume(program.parse(fact));
    for (const reference::Symbol& symbol : query.symbols) parameters.emplace_back(symbol.name);
  }

  [[nodiscard]] bool has_floats() {
    for (std::uint32_t id = 0; id <= expr.id(); ++id) {
      const Expr node(program, id);
      if (node.type() == Type::real && node.kind() != Kind::symbol) return true;
    }
    return false;
  }

  const Query& query;
  reference::Expression meaning;
  Program program;
  Expr expr;
  Analyzer analyzer{program};
  std::vector<SymbolName> parameters;
};

std::optional<Word> word_of(const reference::Value& value) {
  const Scalar scalar = testing::to_scalar(value);
  if (scalar.type() == Type::real) return real_to_word(scalar.real());
  if (scalar.type() == Type::boolean) return scalar.boolean() ? 1 : 0;
  return scalar.integer().fits_int64() ? std::optional(scalar.integer().to_int64()) : std::nullopt;
}

/// In the order of the symbols' names; empty if one does not fit.
std::optional<std::vector<Word>> words_of(const reference::Point& point) {
  std::vector<Word> words;
  for (const auto& [name, value] : point) {
    const std::optional<Word> word = word_of(value);
    if (!word) return std::nullopt;
    words.push_back(*word);
  }
  return words;
}

bool is_value(Word got, const Outcome& want) {
  if (!want.value) return false;
  if (std::holds_alternative<double>(*want.value)) {
    return reference::same(word_to_real(got), *want.value);
  }
  return word_of(*want.value) == got;
}

/// The error that code which gives words owes at a point, if any.
std::optional<Errc> error_for(const Outcome& want) {
  if (!want.value) return Errc::undefined;
  return word_of(*want.value) ? std::nullopt : std::optional(Errc::overflow);
}

void check_call(const Compiled& compiled, const reference::Point& point, const Outcome& want) {
  const auto arguments = words_of(point);
  if (want.too_big || !arguments) return;
  Word got = 0;
  const auto error = testing::error_from([&] { got = compiled(*arguments); });
  if (error ? error->code() == error_for(want) : is_value(got, want)) return;
  FAIL(backend_name(compiled.backend()) << " at " << reference::to_text(point) << " gives "
                                        << (error ? error->what() : std::to_string(got)));
}

/// An array of any of the three types.
class Array {
 public:
  Array(Type type, std::size_t size) : type_(type), integers_(size), reals_(size) {
    truths_ = std::make_unique<bool[]>(size);  // NOLINT(*-avoid-c-arrays)
  }
  void set(std::size_t i, Word word) {
    integers_[i] = word;
    reals_[i] = word_to_real(word);
    truths_[i] = word != 0;
  }
  [[nodiscard]] Word get(std::size_t i) const {
    if (type_ == Type::boolean) return truths_[i] ? 1 : 0;
    return type_ == Type::real ? real_to_word(reals_[i]) : integers_[i];
  }
  template <class Column>
  Column as() {
    if (type_ == Type::boolean) return {truths_.get(), integers_.size()};
    return type_ == Type::real ? Column(reals_) : Column(integers_);
  }

 private:
  Type type_;
  std::vector<Word> integers_;
  std::vector<double> reals_;
  std::unique_ptr<bool[]> truths_;  // NOLINT(*-avoid-c-arrays)
};

struct Expected {
  Word word = 0;
  std::optional<Errc> error{};
};

/// Runs `batch` on every SIMD target. It must give `want`, or fail at the first point that has to.
void check_batch(Type type, const std::vector<Expected>& want, std::size_t first,
                 const auto& batch) {
  std::size_t bad = 0;
  while (bad < want.size() && !want[bad].error) ++bad;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    Array got(type, want.size());
    const auto error = testing::error_from([&] { batch(got.as<OutputColumn>()); });
    hwy::SetSupportedTargetsForTest(0);
    CAPTURE(hwy::TargetName(target));
    if (bad < want.size()) {
      REQUIRE(testing::is_error(error, *want[bad].error, concat(" ", first + bad, ": ")));
      continue;
    }
    if (error) FAIL(error->what());
    for (std::size_t i = 0; i < want.size(); ++i) {
      const Word word = got.get(i);
      if (word != want[i].word &&
          (type != Type::real ||
           !reference::same(word_to_real(word), word_to_real(want[i].word)))) {
        FAIL("point " << first + i << " gives " << word << ", not " << want[i].word);
      }
    }
  }
}

void check_map(const Subject& subject, const Compiled& compiled) {
  std::vector<std::pair<std::vector<Word>, Expected>> good;
  std::vector<std::pair<std::vector<Word>, Expected>> bad;
  for (const reference::Point& point : subject.query.points) {
    const Outcome outcome = subject.meaning.at(point);
    const auto words = words_of(point);
    if (!words || outcome.too_big) continue;
    const std::optional<Errc> error = error_for(outcome);
    (error ? bad : good)
        .emplace_back(*words, Expected{error ? 0 : *word_of(*outcome.value), error});
  }
  for (std::size_t failing = 0; failing <= std::min<std::size_t>(bad.size(), 1); ++failing) {
    if (good.empty()) return;
    constexpr std::size_t rows = 301;
    std::vector<Array> arrays;
    std::vector<NamedColumn> columns;
    std::vector<Expected> want(rows);
    for (const auto& [name, type] : compiled.parameters()) {
      Array& array = arrays.emplace_back(type, rows);
      for (std::size_t row = 0; row < rows; ++row) {
        const auto& [words, outcome] = failing != 0 && row > 77 ? bad[0] : good[row % good.size()];
        array.set(row, words[columns.size()]);
        want[row] = outcome;
      }
      columns.push_back({name, array.as<InputColumn>()});
    }
    check_batch(subject.expr.type(), want, 0,
                [&](const OutputColumn& results) { compiled.map(columns, {}, {results}); });
  }
}

/// A window of a nest over a, b and c. Single calls stand in for the reference, which is too slow
/// for so many points; the first test holds them to it.
void check_tabulate(const Subject& subject, const Compiled& compiled, reference::Choices& choices) {
  const std::array<std::array<Word, 3>, 6> shapes{
      {{3, 9, 40}, {70, 5, 3}, {2, 1, 1100}, {1, 1300, 1}, {1100, 2, 1}, {4, 30, 9}}};
  const auto [outer, middle, inner] = choices.among(shapes);
  const Word points = outer * middle * inner;
  const Word first = choices.one_in(2) ? 0 : choices.between(0, points - 300);
  const Word last = choices.one_in(2) ? points : choices.between(first + 300, points);
  reference::Point point = subject.query.points[0];
  auto words = words_of(point);
  if (!words || point.size() < 3) return;
  for (const char* loop : {"a", "b", "c"}) point.erase(loop);

  std::vector<Expected> want;
  for (Word i = first; i < last && (want.empty() || !want.back().error); ++i) {
    std::ranges::copy(std::array{i / inner / middle, i / inner % middle, i % inner},
                      words->begin());
    Expected& each = want.emplace_back();
    const auto error = testing::error_from([&] { each.word = compiled(*words); });
    if (error) each.error = error->code();
  }
  want.resize(static_cast<std::size_t>(last - first));
  const auto start = static_cast<std::size_t>(first);
  check_batch(subject.expr.type(), want, start, [&](const OutputColumn& results) {
    compiled.tabulate_from(start, {{"a", outer}, {"b", middle}, {"c", inner}},
                           testing::to_point(point), {results});
  });
}

/// Generated functions, the calls to make of them, and what each must give.
class CProgram {
 public:
  void add(Subject& subject, COptions options) {
    options.function = concat("f", functions_);
    options.parameters = subject.parameters;
    options.on_failure = "longjmp(failure, 1);";
    std::string text;
    const auto error = testing::error_from(
        [&] { text = print_c_function(subject.expr, subject.analyzer, options); });
    // The subexpressions of `floor(a/2 + b/3)` are those of the integer quotient that it is read
    // as.
    const reference::Expression as_read(to_text(subject.expr), subject.query.types());
    const bool has_rationals = testing::has_rationals(subject.query);
    for (const reference::Point& point : subject.query.points) {
      Outcome want = subject.meaning.at(point);
      if (has_rationals) want.width = std::max(want.width, as_read.at(point).width);
      const bool promised = want.value && want.width <= 64;
      if (promised && error && words_of(point)) FAIL(error->what());
      // The checks do not cover the domains of float functions.
      const bool must_fail = options.check_overflow && !subject.has_floats() && !want.too_big;
      if (!error && words_of(point) && (promised || must_fail))
        add_call(point, want, text, subject);
    }
    if (!error) add_function(subject, text);
  }

  void check(const std::string& compiler) const {
    const testing::Folder folder;
    folder.write("main.c",
                 concat(prologue, source_, "static int64_t (*const functions[])(void) = {", table_,
                        "};\n", epilogue));
    folder.write("calls", input_);
    const auto lines = folder.run(compiler + " main.c -lm && (./a.out < calls; true) 2> crash");
    if (lines.size() < calls_.size()) FAIL(calls_[lines.size()].second << " traps");
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const auto& [want, description] = calls_[i];
      const bool right = lines[i] == "fails" ? !want.value || want.width > 64
                                             : is_value(std::stoll(lines[i]), want);
      if (!right) FAIL(compiler << "\n" << description << " gives " << lines[i]);
    }
  }

 private:
  static constexpr const char* prologue = R"(#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
static jmp_buf failure;
static int64_t words[8];
static inline double real_of(int64_t word) { double x; memcpy(&x, &word, 8); return x; }
static inline int64_t word_of(double x) { int64_t word; memcpy(&word, &x, 8); return word; }
)";
  static constexpr const char* epilogue = R"(int main(void) {
  static long long which, count, word, i;
  while (scanf("%lld %lld", &which, &count) == 2) {
    for (i = 0; i < count && scanf("%lld", &word) == 1; ++i) words[i] = word;
    if (setjmp(failure) == 0) printf("%lld\n", (long long)functions[which]()); else puts("fails");
    fflush(stdout);
  }
  return 0;
}
)";

  void add_call(const reference::Point& point, const Outcome& want, const std::string& text,
                const Subject& subject) {
    input_ += concat(functions_, " ", point.size());
    const auto words = words_of(point);
    for (const Word word : *words) input_ += concat(" ", word);
    input_ += "\n";
    calls_.emplace_back(want, concat(subject.query, "\n", text, "at ", reference::to_text(point)));
  }

  void add_function(const Subject& subject, const std::string& text) {
    std::string arguments;
    std::size_t position = 0;
    for (const reference::Symbol& symbol : subject.query.symbols) {
      arguments +=
          concat(position == 0 ? "" : ", ", symbol.type == reference::Type::real ? "real_of" : "",
                 "(words[", position, "])");
      ++position;
    }
    source_ += concat(text, "static int64_t call", functions_, "(void) { return ",
                      subject.expr.type() == Type::real ? "word_of" : "", "(f", functions_, "(",
                      arguments, ")); }\n");
    table_ += concat("call", functions_++, ",");
  }

  std::size_t functions_ = 0;
  std::string source_;
  std::string table_;
  std::string input_;
  std::vector<std::pair<Outcome, std::string>> calls_;
};

}  // namespace

TEST_CASE("compiled code agrees with the reference, inside and outside the ranges", "[compile]") {
  for (std::uint64_t round = 0; round < rounds(); ++round) {
    const std::vector<Query> all = queries(round, 1500);
    for (std::size_t i = 0; i < all.size(); ++i) {
      CAPTURE(all[i]);
      Subject subject(all[i]);
      std::vector<reference::Point> points = all[i].points;
      for (const reference::Point& stranger : all[(i + 1) % all.size()].points) {
        if (stranger.size() == points[0].size()) points.push_back(stranger);
      }
      const auto make = [&](Backend backend) {
        return compile(subject.expr, subject.analyzer, {subject.parameters, backend});
      };
      const std::array backends{make(Backend::jit), make(Backend::vm)};
      REQUIRE(backends[0].backend() == (SYMWALK_HAS_JIT ? Backend::jit : Backend::vm));
      REQUIRE(backends[1].backend() == Backend::vm);
      for (const reference::Point& point : points) {
        const Outcome want = subject.meaning.at(point);
        for (const Compiled& compiled : backends) check_call(compiled, point, want);
      }
    }
  }
}

TEST_CASE("batches agree with the reference on every SIMD target", "[batch]") {
  for (std::uint64_t round = 0; round < rounds(); ++round) {
    reference::Choices choices(round);
    for (const Query& query : queries(round, 400)) {
      CAPTURE(query);
      Subject subject(query);
      const Compiled compiled = compile(subject.expr, subject.analyzer, {subject.parameters});
      check_map(subject, compiled);
      check_tabulate(subject, compiled, choices);
    }
  }
}

TEST_CASE("C agrees with the reference, under UBSan and as C++", "[c]") {
  for (std::uint64_t round = 0; round < rounds(); ++round) {
    CProgram program;
    reference::Choices choices(round);
    for (const Query& query : queries(round, 300)) {
      CAPTURE(query);
      Subject subject(query);
      program.add(subject, {});
      program.add(subject, {.loops = {"a", choices.one_in(2) ? "c" : "p"},
                            .narrow = choices.one_in(2),
                            .multiply_shift = !choices.one_in(4),
                            .check_overflow = query.symbols.size() == 2 || choices.one_in(2)});
    }
    program.check(testing::as_c99);
    program.check(testing::as_c23);
    program.check(testing::as_cpp);
  }
}

TEST_CASE("C regroups a sum or a product by loop only where that cannot overflow", "[c]") {
  CProgram program;
  const reference::Value zero = reference::integer(0);
  for (const char* text : {"a - b - c", "a - b + c", "a + b - c", "a + b + c", "a*b*c"}) {
    Query query{{{"a", {}, zero, {}}, {"b", {}, zero, {}}, {"c", {}, zero, {}}}, text, {}, {}};
    const std::array values{zero, reference::integer(2), reference::integer(INT64_MAX)};
    for (std::size_t i = 0; i < 27; ++i) {
      query.points.push_back(
          {{"a", values[i / 9]}, {"b", values[i / 3 % 3]}, {"c", values[i % 3]}});
    }
    Subject subject(query);
    for (const char* loop : {"a", "b", "c"}) program.add(subject, {.loops = {loop}});
  }
  program.check(testing::as_c99);
}

TEST_CASE("Python agrees with the reference", "[python]") {
  for (std::uint64_t round = 0; round < rounds(); ++round) {
    std::string script = R"(from math import inf as oo, nan
def show(*arguments):
    try:
        print(str(f(*arguments)).replace("inf", "oo"))
    except (ArithmeticError, ValueError):
        print("undefined")
import sys
getattr(sys, "set_int_max_str_digits", id)(0)
)";
    std::vector<std::pair<Outcome, std::string>> calls;
    for (const Query& query : queries(round, 600)) {
      Subject subject(query);
      const std::string text =
          print_python_function(subject.expr, subject.analyzer, {.parameters = subject.parameters});
      script += text;
      for (const reference::Point& point : query.points) {
        const Outcome want = subject.meaning.at(point);
        if (want.too_big) continue;
        script += "show(";
        for (const auto& [name, value] : point) script += reference::to_text(value) + ", ";
        script += ")\n";
        calls.emplace_back(want, concat(query.text, "\n", text, "at ", reference::to_text(point)));
      }
    }
    const testing::Folder folder;
    folder.write("calls.py", script);
    const auto lines = folder.run("timeout 60 python3 -W error calls.py");
    REQUIRE(lines.size() == calls.size());
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const auto& [want, description] = calls[i];
      const bool right =
          want.value && lines[i] != "undefined"
              ? reference::same(*reference::Expression(lines[i]).at({}).value, *want.value)
              : !want.value && lines[i] == "undefined";
      if (!right) FAIL(description << " gives " << lines[i]);
    }
  }
}

TEST_CASE("no value exceeds a width that the check accepts", "[width]") {
  std::size_t accepted = 0;
  for (std::uint64_t round = 0; round < rounds(); ++round) {
    for (const Query& query : queries(round, 1000)) {
      CAPTURE(query);
      Subject subject(query);
      for (const int bits : {6, 9, 32, 64}) {
        // The parser turns a literal into a float, or gives it the sign before it, at once.
        const std::string edge = (Integer(1) << (bits - 1)).to_string();
        if (subject.has_floats() || query.text.contains(edge)) continue;
        if (!check_width(subject.expr, bits, subject.analyzer)) continue;
        ++accepted;
        for (const reference::Point& point : query.points) {
          const Outcome outcome = subject.meaning.at(point);
          if (outcome.value && std::cmp_greater(outcome.width, bits)) {
            FAIL(bits << " bits are too few at " << reference::to_text(point));
          }
        }
      }
    }
  }
  CHECK(accepted > 500);
}
