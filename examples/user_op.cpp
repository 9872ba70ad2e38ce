// An op that is defined by its expansion, and so works in every analysis.
#include <iostream>
#include <symwalk/symwalk.hpp>

int main() {
  using namespace symwalk;
  const UserOp align_up("AlignUp", {{"a"}, {"b"}}, "(a + b - 1) // b * b");
  const GiNaC::ex n = symbol("n");
  const GiNaC::ex padded = align_up(n, 16);

  const Ranges ranges{{n, {1, 100}}};
  std::cout << to_text(padded) << '\n'              // AlignUp(n, 16)
            << evaluate(padded, {{n, 33}}) << '\n'  // 48
            << range_of(padded, ranges) << '\n'     // [16, 112] step 16
            << print_c(padded, ranges).expression() << '\n';

  Program program;
  program.declare(align_up);
  std::cout << evaluate(program.parse("AlignUp(5, 4) + 1")) << '\n';  // 9
}
