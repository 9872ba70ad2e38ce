// A handler that estimates the cycles along an expression's longest path.
#include <algorithm>
#include <iostream>
#include <symwalk/ginac.hpp>

using namespace symwalk;

struct Latency {
  using Value = int;
  int constant(const Scalar&) const { return 0; }
  int operator()(op::mul, int a, int b) const { return 3 + std::max(a, b); }
  int operator()(op::floordiv, int a, int b) const { return 20 + std::max(a, b); }
  int operator()(op::mod, int a, int b) const { return 20 + std::max(a, b); }
  int otherwise(const OpInfo&, std::span<const int> operands) const {
    return 1 + std::ranges::max(operands);
  }
};

int main() {
  const GiNaC::ex i = symbol("i");
  // With no case for modular_indexing, the handler gets its expansion: a floordiv, then a mod.
  std::cout << interp(Latency{}, {{i, 0}}, modular_indexing(i, 4, 8) + 1) << '\n';  // 41
}
