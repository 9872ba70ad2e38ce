#include <algorithm>
#include <istream>

#include "commands/given_options.hpp"
#include "symwalk/guard_log.hpp"
#include "symwalk/print_c.hpp"
#include "symwalk/print_python.hpp"

namespace symwalk::cli {
namespace {

using Compilation = GuardLog::Compilation;

std::string counted(std::size_t count, const char* noun) {
  return concat(count, ' ', noun, count == 1 ? "" : "s");
}

/// `line 4`, or `lines 3, 5-9`.
std::string lines_at(const Compilation& compilation, const std::vector<std::size_t>& places) {
  std::vector<std::size_t> numbers;
  numbers.reserve(places.size());
  for (const std::size_t place : places) numbers.push_back(compilation.lines[place].number);
  std::ranges::sort(numbers);
  std::string text = numbers.size() == 1 ? "line " : "lines ";
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    text += concat(first == 0 ? "" : ", ", numbers[first]);
    if (last > first) text += concat('-', numbers[last]);
  }
  return text;
}

std::string range_in_words(const Range& range) {
  if (range.type() != Type::integer) return concat("in ", range);
  const Interval& interval = range.integer().interval();
  if (interval.is_point()) return concat("is ", interval.lo);
  const auto [modulus, residue] = range.integer().congruence();
  if (modulus == 1) return concat("in ", interval);
  return concat("in ", interval, ", ", residue == 0 ? "" : concat(residue, " more than "),
                "a multiple of ", modulus);
}

void report_contradiction(const Compilation& compilation, std::ostream& out) {
  const std::vector<std::size_t>& culprits = compilation.guards.guards()[0].origins;
  out << (culprits.size() == 1 ? "no input satisfies this line:\n"
                               : "these lines contradict each other:\n");
  for (const std::size_t place : culprits) {
    out << "  " << lines_at(compilation, {place}) << ": " << compilation.lines[place].text << '\n';
  }
}

void report_minimal(const Compilation& compilation, std::ostream& out) {
  const GuardSet& set = compilation.guards;
  const std::vector<Range> ranges = set.implied_ranges();
  out << "symbols:\n";
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const ShapeSymbol& symbol = set.symbols()[i];
    out << "  "
        << (symbol.source.empty() ? symbol.name : concat(symbol.source, " (", symbol.name, ')'))
        << ' ' << range_in_words(ranges[i]) << '\n';
  }
  out << "minimal guards: " << set.guards().size() << '\n';
  for (const GuardSet::Guard& guard : set.guards()) {
    out << "  " << set.describe(guard.expr) << "  # " << lines_at(compilation, guard.origins);
    const Stack& stack = set.given()[guard.origins.front()].stack;
    out << (stack.empty() ? "" : "; " + to_text(stack)) << '\n';
  }
  std::vector<std::size_t> redundant;
  for (std::size_t i = 0; i < set.fates().size(); ++i) {
    if (set.fates()[i] == GuardSet::Fate::redundant) redundant.push_back(i);
  }
  out << "redundant: " << (redundant.empty() ? "none" : lines_at(compilation, redundant)) << '\n';
}

/// What the options say of each symbol: its bounds, or only its type.
Ranges ranges_from(Program& program, const Givens& givens) {
  Ranges ranges;
  for (std::uint32_t id = 0; id < program.size(); ++id) {
    const Expr node(program, id);
    if (node.kind() == Kind::symbol) ranges.set(node, Range::all(node.type()));
  }
  for (const auto& [symbol, range] : givens.ranges) {
    ranges.set(symbol, meet(*ranges.find(symbol.name()), range));
  }
  return ranges;
}

void require_used(const Ranges& ranges, const GuardLog& log) {
  for (std::uint32_t i = 0; i < ranges.size(); ++i) {
    const std::string& name = ranges[i].symbol.text();
    const auto uses = [&](const Compilation& compilation) {
      return std::ranges::any_of(compilation.guards.symbols(), [&](const ShapeSymbol& symbol) {
        return symbol.name == name || symbol.source == name;
      });
    };
    if (std::ranges::none_of(log.compilations, uses)) {
      fail(Errc::unbound_symbol, "an option names ", name, ", but no guard has that symbol");
    }
  }
}

class GuardsCommand : public Command {
 public:
  void declare(Options& options) override {
    options.describe("Minimise guards: one a line, or a log of PyTorch's",
                     "  TORCH_LOGS=guards python model.py 2> guards.log\n"
                     "  symwalk guards guards.log\n"
                     "  symwalk guards guards.txt --range n=2.. --c > check.c");
    options.add(
        "FILE", "", path_,
        "Guards, or the output of TORCH_LOGS=guards or TORCH_LOGS=dynamic; - for standard input");
    givens_.declare(options);
    options.flag("--c", c_, "Print a checker in C, in place of the report");
    options.flag("--python", python_, "Print a checker in Python, in place of the report");
    options.flag("--other", other_, "List the lines that are about other things");
  }

  Exit run(std::ostream& out) override {
    if ((c_ && python_) || (other_ && (c_ || python_))) {
      fail(Errc::invalid_argument, "give only one of --c, --python and --other");
    }
    Program program;
    const Givens givens = givens_.read(program);
    const Ranges ranges = ranges_from(program, givens);
    const auto input = open_input(path_);
    const GuardLog log =
        read_guard_log(std::string(std::istreambuf_iterator(*input), {}), ranges, givens.facts);
    require_used(ranges, log);
    if (c_ || python_) {
      print_checkers(log, out);
    } else {
      report(log, out);
    }
    const auto contradictory = [](const Compilation& each) { return each.guards.contradictory(); };
    return std::ranges::any_of(log.compilations, contradictory) ? Exit::refuted : Exit::ok;
  }

 private:
  void print_checkers(const GuardLog& log, std::ostream& out) const {
    if (log.compilations.empty()) fail(Errc::invalid_argument, path_, " has no shape guards");
    for (std::size_t i = 0; i < log.compilations.size(); ++i) {
      const auto& [label, set, lines] = log.compilations[i];
      const std::string name =
          log.compilations.size() == 1 ? "check_guards" : concat("check_guards_", i + 1);
      out << (i == 0 ? "" : "\n");
      if (!label.empty()) out << (c_ ? "//" : "#") << " Frame " << label << ".\n";
      out << (c_ ? set.to_c({.function = name}) : set.to_python({.function = name}));
    }
  }

  void report(const GuardLog& log, std::ostream& out) const {
    if (log.compilations.empty()) out << "no shape guards\n";
    for (const Compilation& compilation : log.compilations) {
      out << (&compilation == log.compilations.data() ? "" : "\n");
      if (!compilation.label.empty()) out << "frame " << compilation.label << ": ";
      out << counted(compilation.lines.size(), "guard") << " read\n";
      (compilation.guards.contradictory() ? report_contradiction : report_minimal)(compilation,
                                                                                   out);
    }
    if (log.other_lines.empty()) return;
    out << '\n'
        << counted(log.other_lines.size(), "line") << " about other things"
        << (other_ ? ":\n" : "; --other lists them\n");
    if (!other_) return;
    for (const auto& [number, text] : log.other_lines)
      out << "  line " << number << ": " << text << '\n';
  }

  std::string path_;
  GivenOptions givens_;
  bool c_ = false;
  bool python_ = false;
  bool other_ = false;
};

}  // namespace

std::unique_ptr<Command> guards_command() { return std::make_unique<GuardsCommand>(); }

}  // namespace symwalk::cli
