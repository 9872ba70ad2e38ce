#include "contests.hpp"
#include "native.hpp"
#include "symwalk/print_c.hpp"

namespace bench {
namespace {

using namespace symwalk;

constexpr double calls_per_run = call_points * call_repeats;

std::string c_source(Workload& workload, std::size_t number) {
  std::string arguments;
  for (std::size_t i = 0; i < workload.symbols.size(); ++i) {
    arguments += concat(i == 0 ? "" : ", ", "at[", i, "]");
  }
  const COptions options{.function = concat("f", number),
                         .function_qualifiers = "static __attribute__((noipa))"};
  return concat(print_c_function(workload.expr, workload.analyzer, options), "int64_t run", number,
                "(const int64_t *calls) {\n  int64_t sum = 0;\n  for (int i = 0; i < ",
                call_repeats, "; ++i)\n    for (const int64_t *at = calls; at != calls + ",
                workload.calls.size(), "; at += ", workload.symbols.size(), ")\n      sum += f",
                number, "(", arguments, ");\n  return sum;\n}\n");
}

/// Like gcc's function, each expression is called from a place of its own: a processor is slower to
/// follow a call that has led to many places.
template <std::size_t Site>
[[gnu::noinline]] Word run_calls(const Compiled& code, std::span<const Word> calls) {
  const std::size_t count = calls.size() / call_points;
  Word sum = Site;  // Keeps the copies from being merged.
  for (int i = 0; i < call_repeats; ++i) {
    for (std::size_t at = 0; at != calls.size(); at += count) sum += code(calls.subspan(at, count));
  }
  return sum;
}

constexpr auto call_sites = []<std::size_t... Sites>(std::index_sequence<Sites...>) {
  return std::array{run_calls<Sites>...};
}(std::make_index_sequence<128>());

}  // namespace

void time_calls(WorkloadList workloads, Times& times) {
  std::string source;
  for (std::size_t i = 0; i < workloads.size(); ++i) source += c_source(*workloads[i], i);
  const Native native(source, "-x c -O2");

  for (std::size_t i = 0; i < workloads.size(); ++i) {
    Workload& workload = *workloads[i];
    const auto run = native.function<Word(const Word*)>(concat("run", i));
    const Word want = run(workload.calls.data());
    Contenders contenders{{"gcc", [&] { run(workload.calls.data()); }}};
    for (const Backend backend : {Backend::jit, Backend::vm}) {
      const auto make = [&] { return compile(workload.expr, workload.analyzer, {{}, backend}); };
      const std::size_t site = (2 * i + static_cast<std::size_t>(backend)) % call_sites.size();
      contenders[std::string(backend_name(backend))] = [&, site, code = make()] {
        if (call_sites[site](code, workload.calls) - static_cast<Word>(site) != want) {
          fail(Errc::invalid_argument, workload.id, ": the contenders disagree");
        }
      };
      times[backend == Backend::jit ? "compile" : "compile_vm"].push_back(least_time(5, make));
    }
    race(contenders, calls_per_run, times);
  }
}

}  // namespace bench
