#include "commands/given_options.hpp"

#include <cmath>
#include <istream>
#include <limits>

#include "symwalk/evaluate.hpp"

namespace symwalk::cli {
namespace {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::pair<std::string_view, std::string_view> split(std::string_view text, std::string_view mark,
                                                    const char* form) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) fail(Errc::syntax, "write ", form);
  return {trimmed(text.substr(0, at)), trimmed(text.substr(at + mark.size()))};
}

/// One end of a `--range`: absent, a constant, or an expression of other symbols.
struct End {
  explicit End(std::string_view written) : text(written) {
    if (text.empty()) return;
    Program scratch;
    const Expr expr = scratch.parse(text);
    if (symbols_of(expr).empty()) value = evaluate(expr);
  }

  [[nodiscard]] bool symbolic() const { return !text.empty() && !value; }
  /// An infinity bounds an integer too, so it says nothing of the type.
  [[nodiscard]] Type type() const {
    const bool infinite = value && value->type() == Type::real && std::isinf(value->real());
    return value && !infinite ? value->type() : Type::integer;
  }

  std::string_view text;
  std::optional<Scalar> value;
};

struct Span {
  std::string_view option;
  Expr symbol;
  End lo;
  End hi;
};

/// A name as an expression would spell it, or else as it stands, like `x.size(0)` of a guard.
std::string name_from(std::string_view text) {
  if (text.empty()) fail(Errc::syntax, "the symbol's name is missing");
  try {
    Program scratch;
    if (const Expr expr = scratch.parse(text); expr.kind() == Kind::symbol) return expr.name();
  } catch (const Error&) {
    if (text.find_first_of(", ") < text.find_first_of("([")) {
      fail(Errc::syntax, "give one name, and repeat the option for each of the others");
    }
  }
  return std::string(text);
}

Expr symbol_for(Program& program, std::string_view name, Type type) {
  const Expr known = program.find_symbol(name);
  return known.valid() ? known : program.symbol(name, type);
}

Span read_span(Program& program, std::string_view option) {
  constexpr const char* form = "NAME=LO..HI, as in i=0..127, n=1.. or i=0..n-1";
  const auto [name, ends] = split(option, "=", form);
  if (ends.contains("...")) fail(Errc::syntax, "write ", form);
  const auto [first, last] = split(ends, "..", form);
  const End lo(first);
  const End hi(last);
  return {option, symbol_for(program, name_from(name), std::max(lo.type(), hi.type())), lo, hi};
}

void add_span(Givens& givens, const Span& span) {
  Program& program = span.symbol.program();
  givens.bound(span.symbol, span.lo.value, span.hi.value);
  if (span.lo.symbolic()) {
    givens.assume(program.apply(Kind::ge, {span.symbol, program.parse(span.lo.text)}));
  }
  if (span.hi.symbolic()) {
    givens.assume(program.apply(Kind::le, {span.symbol, program.parse(span.hi.text)}));
  }
}

void add_value(Program& program, Givens& givens, Point& values, std::string_view option) {
  const auto [written, text] = split(option, "=", "NAME=VALUE, as in i=3");
  const std::string name = name_from(written);
  if (values.find(name) != nullptr) fail(Errc::name_clash, name, " already has a value");
  const Scalar value = evaluate(Program().parse(text));
  const Expr symbol = symbol_for(program, name, value.type());
  givens.ranges.emplace_back(symbol, declared_range(symbol, Range::point(value)));
  values.set(name, value);
}

}  // namespace

void GivenOptions::declare_values(Options& options) {
  options.add("-a,--at", "NAME=VALUE", at_, "A symbol's value, which also gives its type");
  options.add("--float", "NAME", floats_, "A symbol that is a float, not an integer");
  options.add("--bool", "NAME", bools_, "A symbol that is a boolean");
}

void GivenOptions::declare(Options& options) {
  options.add("-r,--range", "NAME=LO..HI", ranges_,
              "Inclusive bounds; each may be left out, or use other symbols");
  options.add("-f,--fact", "CONDITION", facts_, "A condition that may be assumed");
  declare_values(options);
}

Givens GivenOptions::read(Program& program) {
  Givens givens;
  for (const std::string& name : floats_) {
    reading([&] { program.symbol(name_from(name), Type::real); }, "--float ", name);
  }
  for (const std::string& name : bools_) {
    reading([&] { program.symbol(name_from(name), Type::boolean); }, "--bool ", name);
  }
  for (const std::string& option : at_) {
    reading([&] { add_value(program, givens, values_, option); }, "--at ", option);
  }
  // Every symbol has its type before a bound mentions it.
  std::vector<Span> spans;
  spans.reserve(ranges_.size());
  for (const std::string& option : ranges_) {
    spans.push_back(reading([&] { return read_span(program, option); }, "--range ", option));
  }
  for (const Span& span : spans) reading([&] { add_span(givens, span); }, "--range ", span.option);
  for (const std::string& fact : facts_) {
    reading([&] { givens.assume(program.parse(fact)); }, "--fact");
  }
  return givens;
}

Expr parse_argument(Program& program, const std::string& text) {
  if (text != "-") return program.parse(text);
  std::ostringstream input;
  input << open_input(text)->rdbuf();
  return program.parse(without_byte_order_mark(input.view()));
}

void Question::declare(Options& options) {
  options.add("EXPR", "", text_, "The expression, or - for standard input");
  givens_.declare(options);
  declare_own(options);
  options.add("--steps", steps_, 0, std::numeric_limits<std::uint32_t>::max(),
              "The effort for one question");
}

Exit Question::run(std::ostream& out) {
  Analyzer analyzer({.steps = static_cast<std::uint32_t>(steps_)});
  const Givens givens = givens_.read(analyzer.program());
  const Expr expr = parse_argument(analyzer.program(), text_);
  givens.load(analyzer);
  analyzer.require_consistent();
  return answer(analyzer, expr, out);
}

}  // namespace symwalk::cli
