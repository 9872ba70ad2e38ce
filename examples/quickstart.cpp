#include <iostream>
#include <symwalk/symwalk.hpp>

int main() {
  using namespace symwalk;
  const GiNaC::ex i = symbol("i"), j = symbol("j"), n = symbol("n");
  const GiNaC::ex index = 32 * floordiv(i * n + j, n) + mod(j, 32);

  Analyzer known;
  known.bound({{i, {0, 127}}, {j, Range::at_least(0)}});
  known.assume(j < n);
  std::cout << evaluate(index, {{i, 3}, {j, 5}, {n, 8}}) << '\n'            // 101
            << known.range(index) << '\n'                                   // [0, 4095]
            << known.prove(index < 4096) << '\n'                            // true
            << print_c(known.simplify(index), known).expression() << '\n';  // 32*i + (j & 31)
}
