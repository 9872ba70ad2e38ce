// A handler that draws an expression's graph: graphviz 'x*x + x' | dot -Tsvg > graph.svg
#include <iomanip>
#include <iostream>
#include <symwalk/interp.hpp>

using namespace symwalk;

struct Dot {
  using Value = int;  // The number of a node of the drawing.
  // Draw ModularIndexing as itself, not as its expansion.
  static constexpr bool keeps_derived_ops = true;

  int constant(const Scalar& value) { return node(value.to_string(), "plain"); }
  int symbol(Expr symbol) { return node(symbol.name(), "box"); }
  int otherwise(const OpInfo& op, std::span<const int> operands) {
    const int self = node(op.name, "ellipse");
    for (const int operand : operands) std::cout << "  " << self << " -> " << operand << '\n';
    return self;
  }

  int node(std::string_view label, std::string_view shape) {
    std::cout << "  " << count << " [label=" << std::quoted(label) << " shape=" << shape << "]\n";
    return count++;
  }

  int count = 0;
};

int main(int argc, char** argv) {
  Program program;
  const Expr expr = program.parse(argc > 1 ? argv[1] : "ModularIndexing(i + j, 4, 8)*(i + j)");
  std::cout << "digraph {\n  ordering=out\n";
  interp(Dot(), {}, expr);
  std::cout << "}\n";
}
