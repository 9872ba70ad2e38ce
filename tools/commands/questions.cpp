// The commands that are one call of the library.
#include <iostream>
#include <map>

#include "commands/given_options.hpp"
#include "symwalk/evaluate.hpp"
#include "symwalk/print_c.hpp"
#include "symwalk/width.hpp"

namespace symwalk::cli {
namespace {

class EvalCommand : public Command {
 public:
  void declare(Options& options) override {
    options.describe("Compute an expression's exact value",
                     "  symwalk eval '(i - 9) // 4 % 8' --at i=2\n"
                     "  symwalk eval 'FloorToInt(n*scale)' --at n=2**40 --at scale=0.75");
    options.add("EXPR", "", text_, "The expression, or - for standard input");
    givens_.declare_values(options);
  }

  Exit run(std::ostream& out) override {
    Program program;
    givens_.read(program);
    out << evaluate(parse_argument(program, text_), givens_.values()) << '\n';
    return Exit::ok;
  }

 private:
  std::string text_;
  GivenOptions givens_;
};

class RangeCommand : public Question {
  void declare_own(Options& options) override {
    options.describe("Bound an expression",
                     "  symwalk range 'x - x % 12' -r x=0..1000\n"
                     "  symwalk range 'i*n + j' -r i=0..4095 -r n=1..2**20 -r j=0..n-1 --bits 32");
    options.add("--loop", "NAME", loops_, "A loop variable; gives bounds in the other symbols");
    options.add("--bits", bits_, 2, 64, "Also check that every intermediate value fits this width");
  }

  Exit answer(Analyzer& analyzer, Expr expr, std::ostream& out) override {
    const Range range = require_values(expr, analyzer.range(expr));
    out << (loops_.empty() ? concat(range) : in_terms_of_sizes(analyzer, expr)) << '\n';
    if (bits_ == 0) return Exit::ok;
    const WidthCheck check = check_width(expr, static_cast<int>(bits_), analyzer);
    out << check << '\n';
    return check.fits ? Exit::ok : Exit::unknown;
  }

  std::string in_terms_of_sizes(Analyzer& analyzer, Expr expr) const {
    std::vector<Expr> loops;
    for (const std::string& name : loops_) {
      loops.push_back(analyzer.program().find_symbol(name));
      if (!loops.back().valid()) fail(Errc::unbound_symbol, "--loop ", name, ": no such symbol");
    }
    const auto [lo, hi] = analyzer.symbolic_bounds(expr, loops);
    return concat('[', lo ? to_text(*lo) : "-oo", ", ", hi ? to_text(*hi) : "oo", ']');
  }

  std::int64_t bits_ = 0;
  std::vector<std::string> loops_;
};

class ProveCommand : public Question {
  void declare_own(Options& options) override {
    options.describe("Decide whether a condition always holds, or show where it does not",
                     "  symwalk prove 'i*n + j < m*n' -r i=0..m-1 -r j=0..n-1\n"
                     "  symwalk prove '(n + 3) // 4 * 4 == n' -r n=1.. -f 'n % 2 == 0'");
  }

  Exit answer(Analyzer& analyzer, Expr expr, std::ostream& out) override {
    const Verdict verdict = analyzer.prove(require_condition(expr));
    if (verdict != Verdict::unknown) {
      out << verdict << '\n';
      return verdict == Verdict::always ? Exit::ok : Exit::refuted;
    }
    const std::optional<Point> against = analyzer.counterexample(expr);
    if (!against) {
      out << verdict << '\n';
      return Exit::unknown;
    }
    out << "not always\n";
    show(analyzer.program(), "false", *against, out);
    if (const auto witness =
            analyzer.counterexample(analyzer.program().apply(Kind::not_, {expr}))) {
      show(analyzer.program(), "true", *witness, out);
    }
    return Exit::refuted;
  }

  static void show(Program& program, const char* truth, const Point& point, std::ostream& out) {
    std::map<std::string_view, Scalar> by_name;
    for (std::uint32_t i = 0; i < point.size(); ++i)
      by_name[point[i].symbol.text()] = point[i].value;
    out << truth;
    const char* separator = " at ";
    for (const auto& [name, value] : by_name) {
      out << std::exchange(separator, ", ") << program.find_symbol(name) << " = " << value;
    }
    out << '\n';
  }
};

class SimplifyCommand : public Question {
  void declare_own(Options& options) override {
    options.describe("Find an equal expression with fewer divisions",
                     "  symwalk simplify '(i*n + j) // n' -r j=0..n-1\n"
                     "  symwalk simplify 'x % 4 + 4*(x // 4 % 8)'");
    options.flag("--expand", expand_, "Multiply out products of sums");
  }

  Exit answer(Analyzer& analyzer, Expr expr, std::ostream& out) override {
    out << to_text(expand_ ? analyzer.expand(expr) : analyzer.simplify(expr)) << '\n';
    return Exit::ok;
  }

  bool expand_ = false;
};

class CCommand : public Question {
  void declare_own(Options& options) override {
    options.describe("Print C99 that computes an expression",
                     "  symwalk c '(i - 1) // n' -r n=1..4096\n"
                     "  symwalk c 'i // (h*w) + i % w' -r i=0.. -r h=1.. -r w=1.. --loop i");
    options.add("--name", "NAME", options_.function, "The function's name");
    options.add("--prefix", "TEXT", options_.prefix, "Starts the names of helpers and temporaries");
    options.flag("--bare", bare_, "Print an expression and the lines it needs, not a function");
    options.add("--loop", "NAME", loops_,
                "A loop variable; what depends on none is set up apart. Implies --bare");
    options.flag("--narrow", options_.narrow, "Compute in 32 bits if everything is proved to fit");
    options.flag("--multiply-shift", options_.multiply_shift,
                 "Divide by invariants with a multiplication");
    options.flag("--check-overflow", options_.check_overflow,
                 "Abort on overflow and on division by zero");
  }

  Exit answer(Analyzer& analyzer, Expr expr, std::ostream& out) override {
    if (!bare_ && loops_.empty()) {
      out << print_c_function(expr, analyzer, options_);
      return Exit::ok;
    }
    options_.loops.assign(loops_.begin(), loops_.end());
    const CCode code = print_c(expr, analyzer, options_);
    for (const CCode::Symbol& symbol : code.symbols) {
      if (symbol.text == symbol.name) continue;
      // Not in a comment of the C, where a name could end it.
      std::clog << "symwalk: the C calls " << analyzer.program().find_symbol(symbol.name) << ' '
                << symbol.text << '\n';
    }
    out << code.includes << code.helpers;
    if (!code.setup.empty()) out << "/* Before the loops: */\n" << code.setup << "/* Inside: */\n";
    out << code.body << code.expression() << '\n';
    return Exit::ok;
  }

  COptions options_;
  std::vector<std::string> loops_;
  bool bare_ = false;
};

}  // namespace

std::unique_ptr<Command> eval_command() { return std::make_unique<EvalCommand>(); }
std::unique_ptr<Command> range_command() { return std::make_unique<RangeCommand>(); }
std::unique_ptr<Command> prove_command() { return std::make_unique<ProveCommand>(); }
std::unique_ptr<Command> simplify_command() { return std::make_unique<SimplifyCommand>(); }
std::unique_ptr<Command> c_command() { return std::make_unique<CCommand>(); }

}  // namespace symwalk::cli
