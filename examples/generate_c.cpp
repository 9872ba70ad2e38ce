// Prints a C program around a generated function: generate_c | cc -x c - && ./a.out
#include <iostream>
#include <symwalk/print_c.hpp>

int main() {
  using namespace symwalk;
  Program program;
  // The source of each element of a row that is rolled right by `shift`. The base of the remainder
  // can be negative, where C's own % would index out of bounds.
  const Expr source = program.parse("(i - shift) % width");
  const Ranges ranges{{"i", Range::at_least(0)}, {"width", Range::at_least(1)}};

  std::cout << print_c_function(source, ranges, {.function = "source"}) << R"(
#include <stdio.h>

int main(void) {
  for (int i = 0; i < 7; ++i) putchar("symwalk"[source(i, 4, 7)]);
  putchar('\n');
  return 0;
}
)";
}
