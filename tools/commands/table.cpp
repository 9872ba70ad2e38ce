#include <algorithm>
#include <array>
#include <charconv>
#include <ostream>

#include "commands/given_options.hpp"
#include "symwalk/compile.hpp"
#include "symwalk/evaluate.hpp"

namespace symwalk::cli {
namespace {

/// Points are computed and written this many at a time, so any table streams.
constexpr std::size_t chunk_points = 8192;

std::string csv_field(const std::string& text) {
  if (text.find_first_of("\",\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

void append_number(Word value, std::string& out) {
  std::array<char, 24> digits{};
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
}

/// The rows of a table, in order.
class Rows {
 public:
  Rows(Expr expr, const std::vector<Loop>& loops, const Point& fixed)
      : code_(compile(expr)), loops_(loops), fixed_(fixed), counters_(loops.size()) {
    tabulate(0, 0);  // A mistake in the arguments shows before any output.
  }

  void write(std::size_t first, std::size_t count, std::ostream& out) {
    // Machine words may not hold the values, and the rows before an undefined point still count.
    bool in_words = true;
    try {
      tabulate(first, count);
    } catch (const Error&) {
      in_words = false;
    }
    std::string text;
    for (std::size_t i = 0; i < count; ++i) {
      const Scalar value = in_words ? tabulated(i) : exact_value(first + i);
      append_row(value, text);
      if (!in_words) out << std::exchange(text, {});
    }
    out << text;
  }

 private:
  void tabulate(std::size_t first, std::size_t count) {
    const std::array<OutputColumn, 3> by_type{
        {{integers_.data(), count}, {reals_.data(), count}, {truths_.data(), count}}};
    code_.tabulate_from(first, loops_, fixed_, {by_type[static_cast<std::size_t>(type())]});
  }
  [[nodiscard]] Type type() const { return code_.result_types()[0]; }
  [[nodiscard]] Scalar tabulated(std::size_t i) const {
    if (type() == Type::integer) return integers_[i];
    return type() == Type::real ? Scalar(reals_[i]) : Scalar(truths_[i]);
  }
  [[nodiscard]] Scalar exact_value(std::size_t point) const {
    Point at = fixed_;
    for (std::size_t k = 0; k < loops_.size(); ++k) at.set(loops_[k].symbol, counters_[k]);
    return reading([&] { return code_.evaluate(at)[0]; }, "at point ", point);
  }

  void append_row(const Scalar& value, std::string& out) {
    for (const Word counter : counters_) {
      append_number(counter, out);
      out += ',';
    }
    if (value.type() == Type::integer && value.integer().fits_int64()) {
      append_number(value.integer().to_int64(), out);
    } else {
      out += value.to_string();
    }
    out += '\n';
    for (std::size_t k = counters_.size(); k-- > 0;) {
      if (++counters_[k] < loops_[k].extent) break;
      counters_[k] = 0;
    }
  }

  Compiled code_;
  const std::vector<Loop>& loops_;
  const Point& fixed_;
  std::vector<Word> counters_;
  std::vector<Word> integers_ = std::vector<Word>(chunk_points);
  std::vector<double> reals_ = std::vector<double>(chunk_points);
  std::array<bool, chunk_points> truths_{};
};

class TableCommand : public Command {
 public:
  void declare(Options& options) override {
    options.describe("Write an expression's values over a loop nest as CSV",
                     "  symwalk table '(i + j) % 3' --loop i=2 --loop j=4\n"
                     "  symwalk table 'i % w*h + i // w' --loop 'i=h*w' --at h=3 --at w=5");
    options.add("EXPR", "", text_, "The expression, or - for standard input");
    options.add("-l,--loop", "NAME=EXTENT", loops_, "A loop from 0 to EXTENT - 1; outermost first");
    options.flag("--no-header", no_header_, "Leave out the line of column names");
    givens_.declare_values(options);
  }

  Exit run(std::ostream& out) override {
    Program program;
    givens_.read(program);
    const Expr expr = parse_argument(program, text_);
    std::vector<Loop> loops;
    std::string header;
    for (const std::string& option : loops_) {
      loops.push_back(reading([&] { return read_loop(program, option); }, "--loop ", option));
      header += csv_field(loops.back().symbol.text()) + ',';
    }
    const std::size_t points = count_points(loops);
    Rows rows(expr, loops, givens_.values());
    if (!no_header_) out << header << "value\n";
    for (std::size_t first = 0; first < points && out.good(); first += chunk_points) {
      rows.write(first, std::min(chunk_points, points - first), out);
    }
    return Exit::ok;
  }

 private:
  [[nodiscard]] Loop read_loop(Program& program, std::string_view option) const {
    const std::size_t equals = option.find('=');
    const Expr name =
        equals == std::string_view::npos ? Expr() : program.parse(option.substr(0, equals));
    if (!name.valid() || name.kind() != Kind::symbol) {
      fail(Errc::syntax, "write NAME=EXTENT, as in i=8 or i=2*n");
    }
    const Scalar extent = evaluate(program.parse(option.substr(equals + 1)), givens_.values());
    if (extent.type() != Type::integer) fail(Errc::type, "the extent ", extent, " is no integer");
    return {name, extent.integer().to_int64()};
  }

  std::string text_;
  std::vector<std::string> loops_;
  bool no_header_ = false;
  GivenOptions givens_;
};

}  // namespace

std::unique_ptr<Command> table_command() { return std::make_unique<TableCommand>(); }

}  // namespace symwalk::cli
