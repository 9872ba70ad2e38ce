#include "contests.hpp"
#include "native.hpp"
#include "symwalk/print_c.hpp"

namespace bench {
namespace {

using namespace symwalk;

/// Stand-ins for the two functions of PyTorch's that its text calls.
constexpr const char* prologue = R"(#include <algorithm>
#include <cmath>
#include <cstdint>
namespace c10 {
inline int64_t div_floor_integer(int64_t a, int64_t b) {
  return (a < 0) == (b < 0) ? a / b : a / b - (a % b != 0);
}
template <class A, class B> inline int64_t div_mod(A a, B b) {
  return a % b != 0 && (a % b < 0) != (b < 0) ? a % b + b : a % b;
}
}
)";

/// Takes the sizes, then the loops' extents; the loop variables' arrays; and the table to fill.
using Table = void(const Word*, const Word* const*, Word*);

std::string table_function(const std::string& name, const Workload& workload, const CCode& code,
                           bool over_arrays) {
  std::string text = concat(code.includes, code.helpers, "extern \"C\" void ", name,
                            "(const int64_t *given, const int64_t *const *arrays, "
                            "int64_t *__restrict out) {\n");
  std::size_t next = 0;
  for (; next < workload.sizes.size(); ++next) {
    text += concat("const int64_t ", workload.sizes[next].symbol.text(), " = given[", next, "];\n");
  }
  std::string points = "1";
  std::string loops;
  for (std::size_t i = 0; i < workload.loops.size(); ++i) {
    const std::string& x = workload.loops[i].symbol.text();
    const std::string extent = workload.has_fixed_extent[i] ? concat(workload.loops[i].extent)
                                                            : concat("given[", next + i, "]");
    text += concat("const int64_t n", x, " = ", extent, ", *const all", x, " = arrays[", i, "];\n");
    points += "*n" + x;
    loops += over_arrays ? concat("const int64_t ", x, " = all", x, "[i];\n")
                         : concat("for (int64_t ", x, " = 0; ", x, " < n", x, "; ++", x, ")\n");
  }
  loops =
      over_arrays ? concat("for (int64_t i = 0; i < ", points, "; ++i) {\n", loops) : loops + "{\n";
  return concat(text, code.setup, loops, code.body, "*out++ = ", code.expression(), ";\n}\n}\n");
}

std::string source_of(Workload& workload, std::size_t number) {
  COptions options{.narrow = true, .multiply_shift = true};
  for (const Loop& loop : workload.loops) options.loops.push_back(loop.symbol);
  const CCode plain = print_c(workload.expr, workload.analyzer);
  const CCode kernel =
      print_c(workload.analyzer.simplify(workload.expr), workload.analyzer, options);
  CCode inductor;
  inductor.expressions = {workload.inductor_text};
  return table_function(concat("gcc_nest", number), workload, plain, false) +
         table_function(concat("gcc_arrays", number), workload, plain, true) +
         table_function(concat("kernel_c", number), workload, kernel, false) +
         table_function(concat("inductor", number), workload, inductor, false);
}

void time_workload(const Native& native, Workload& workload, std::size_t number, Times& times) {
  const std::size_t points = count_points(workload.loops);
  std::vector<Word> given;
  given.reserve(workload.sizes.size() + workload.loops.size());
  for (std::uint32_t i = 0; i < workload.sizes.size(); ++i) {
    given.push_back(workload.sizes[i].value.integer().to_int64());
  }
  std::vector<std::vector<Word>> arrays;
  std::vector<const Word*> pointers;
  std::vector<NamedColumn> columns;
  for (const Loop& loop : workload.loops) {
    given.push_back(loop.extent);
    std::vector<Word>& array = arrays.emplace_back(points);
    compile(workload.program.symbol(loop.symbol.text())).tabulate(workload.loops, {}, {array});
    pointers.push_back(array.data());
    columns.push_back({loop.symbol, array});
  }

  std::vector<Word> table(points);
  Contenders contenders;
  for (const char* name : {"gcc_nest", "gcc_arrays", "kernel_c", "inductor"}) {
    contenders[name] = [&, fill = native.function<Table>(concat(name, number))] {
      fill(given.data(), pointers.data(), table.data());
    };
  }
  const Compiled code = compile(workload.expr, workload.analyzer);
  contenders["nest"] = [&] { code.tabulate(workload.loops, workload.sizes, {table}); };
  contenders["arrays"] = [&] { code.map(columns, workload.sizes, {table}); };

  contenders["gcc_nest"]();
  const std::vector<Word> want = table;
  for (const auto& [name, fill] : contenders) {
    std::ranges::fill(table, -1);
    fill();
    // PyTorch's text takes C's remainder of negative numbers, so it is wrong for some expressions.
    if (table != want && name != "inductor") {
      fail(Errc::invalid_argument, workload.id, ": ", name, " disagrees");
    }
  }
  race(contenders, static_cast<double>(points), times);
}

}  // namespace

void time_batches(WorkloadList workloads, Times& times) {
  std::string source = prologue;
  for (std::size_t i = 0; i < workloads.size(); ++i) source += source_of(*workloads[i], i);
  const Native native(source, "-x c++ -O3 -march=native");
  for (std::size_t i = 0; i < workloads.size(); ++i) time_workload(native, *workloads[i], i, times);
}

}  // namespace bench
