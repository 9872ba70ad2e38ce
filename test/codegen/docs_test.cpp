// The C++ that docs/c.md and docs/compile.md show, with checks of what they say of it.
#include "support/catch.hpp"
#include "symwalk/compile.hpp"
#include "symwalk/print_c.hpp"

using namespace symwalk;

TEST_CASE("c.md: splicing into a kernel", "[c]") {
  Program program;
  const Expr index = program.parse("(i - 1) // n");
  const CCode code = print_c(index, {{"i", Range::at_least(0)}, {"n", Range::at_least(1)}},
                             {.symbols = {{"i", "threadIdx.x"}, {"n", "sizes[0]"}},
                              .helper_qualifiers = "static inline __device__"});

  CHECK(code.expression() == "sw_floordiv((int64_t)threadIdx.x - 1, (int64_t)sizes[0])");
}

TEST_CASE("compile.md: calls and batches", "[compile]") {
  Program program;
  const Compiled index = compile(program.parse("i % w*h + i // w"),
                                 {{"i", Range::at_least(0)}, {"w", Range::at_least(1)}});
  const Word one = index({3, 7, 5});  // h, i, w: the symbols in name order.

  std::vector<Word> table(15);
  index.tabulate({{"i", 15}}, {{"h", 3}, {"w", 5}}, {table});

  const std::vector<Word> some{14, 7, 0};
  std::vector<Word> gathered(some.size());
  index.map({{"i", some}}, {{"h", 3}, {"w", 5}}, {gathered}, {.threads = 4});

  CHECK(one == 7);
  CHECK(table == std::vector<Word>{0, 3, 6, 9, 12, 1, 4, 7, 10, 13, 2, 5, 8, 11, 14});
  CHECK(gathered == std::vector<Word>{14, 7, 0});
}
