#include <algorithm>
#include <ostream>
#include <unordered_set>

#include "commands/given_options.hpp"

namespace symwalk::cli {
namespace {

std::size_t columns_of(std::string_view text) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80; };
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

constexpr std::uint64_t longest_end_bits = 256;

bool is_long(const Bound& end) { return end.finite() && end.value().bits() > longest_end_bits; }

/// `side` is -1 for a lower end and 1 for an upper. A long one is moved out to a power of two.
std::string end_text(const Bound& end, int side) {
  if (!is_long(end)) return concat(end);
  const std::uint64_t bits = abs(end.value()).bits();
  return concat(end.sign() < 0 ? "-" : "", "2**", end.sign() == side ? bits : bits - 1);
}

std::string range_text(const Range& range) {
  if (range.type() != Type::integer || range.empty()) return concat(range);
  const Interval& ends = range.integer().interval();
  if (!is_long(ends.lo) && !is_long(ends.hi)) return concat(range);
  return concat('[', end_text(ends.lo, -1), ", ", end_text(ends.hi, 1), ']');
}

/// An expression drawn as a tree, with each node's range under the branches that lead to it.
class Tree {
 public:
  Tree(Analyzer& analyzer, Expr root) : analyzer_(analyzer) { draw(root, ""); }

  void print(std::ostream& out) const {
    std::size_t width = 0;
    for (const auto& row : rows_) width = std::max(width, columns_of(row.first));
    width = std::min(width, widest);
    for (const auto& [label, range] : rows_) {
      out << label << std::string(width - std::min(width, columns_of(label)) + 2, ' ') << range
          << '\n';
    }
  }

 private:
  static constexpr std::size_t widest = 72;
  static constexpr std::size_t longest_text = 56;

  // The operands of a shared node are drawn once, or a small graph could fill any screen.
  void draw(Expr node, std::string_view branch) {
    const bool again = node.arity() != 0 && !drawn_.insert(node.id()).second;
    rows_.emplace_back(concat(indent_, branch, excerpt(node, longest_text)),
                       concat(range_text(analyzer_.range(node)), again ? "  (drawn above)" : ""));
    if (again || node.arity() == 0) return;

    const std::size_t margin = indent_.size();
    if (!branch.empty()) indent_ += branch == last_branch ? "   " : "│  ";
    const auto scope = analyzer_.scope();
    for (std::uint32_t i = 0; i < node.arity(); ++i) {
      draw_operand(node, i, i + 1 == node.arity() ? last_branch : "├─ ");
    }
    indent_.resize(margin);
  }

  void draw_operand(Expr node, std::uint32_t i, std::string_view branch) {
    const Kind kind = node.kind();
    const bool is_value_of_piecewise = kind == Kind::piecewise && i % 2 == 0;
    if (is_value_of_piecewise || (kind == Kind::where && i > 0)) {
      const auto scope = analyzer_.scope();
      analyzer_.suppose(node.operand(is_value_of_piecewise ? i + 1 : 0),
                        is_value_of_piecewise || i == 1);
      draw(node.operand(i), branch);
      return;
    }
    draw(node.operand(i), branch);
    // What follows is reached only if this condition did not settle the result.
    if (is_lazy(kind) && kind != Kind::where)
      analyzer_.suppose(node.operand(i), kind == Kind::and_);
  }

  static constexpr std::string_view last_branch = "└─ ";

  Analyzer& analyzer_;
  std::string indent_;
  std::unordered_set<std::uint32_t> drawn_;
  std::vector<std::pair<std::string, std::string>> rows_;
};

class ExplainCommand : public Question {
  void declare_own(Options& options) override {
    options.describe("Draw an expression's tree, with the range of each node",
                     "  symwalk explain '32*ModularIndexing(i, 4, 8) + Min(j, 7)' -r j=0..\n"
                     "  symwalk explain 'Where(i < 8, 2*i, i - 8)' -r i=0..23");
  }

  Exit answer(Analyzer& analyzer, Expr expr, std::ostream& out) override {
    Tree(analyzer, expr).print(out);
    return Exit::ok;
  }
};

}  // namespace

std::unique_ptr<Command> explain_command() { return std::make_unique<ExplainCommand>(); }

}  // namespace symwalk::cli
