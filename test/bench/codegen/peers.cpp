#include <nlohmann/json.hpp>

#include "codegen/foreign.hpp"
#include "contests.hpp"
#include "exprtk_peer.hpp"
#include "harness.hpp"
#include "symwalk/interp.hpp"

namespace bench {
namespace {

using namespace symwalk;

struct ExprTkText {
  using Value = std::string;
  /// Whether a remainder is ExprTk's `%`, which is C's, or is written with `floor`.
  bool native_remainder;

  static Value constant(const Scalar& value) { return "(" + value.to_string() + ")"; }
  static Value symbol(Expr node) { return node.name(); }
  Value operator()(op::add /*op*/, const Value& a, const Value& b) const {
    return b.starts_with("(-(") ? "(" + a + b.substr(1) : "(" + a + "+" + b + ")";
  }
  Value operator()(op::neg /*op*/, const Value& a) const { return "(-(" + a + "))"; }
  Value operator()(op::mod /*op*/, const Value& a, const Value& b) const {
    return native_remainder ? concat("(", a, "%", b, ")")
                            : concat("(", a, "-", b, "*floor(", a, "/", b, "))");
  }
  Value operator()(op::ceil_to_int /*op*/, const Value& a) const { return "ceil(" + a + ")"; }
  Value operator()(op::trunc_to_int /*op*/, const Value& a) const { return "trunc(" + a + ")"; }

  static Value otherwise(const Site& site, std::span<const Value> operands) {
    static const std::map<Kind, std::array<const char*, 3>> spellings{
        {Kind::mul, {"(", "*", ")"}},         {Kind::floordiv, {"floor(", "/", ")"}},
        {Kind::int_truediv, {"(", "/", ")"}}, {Kind::truediv, {"(", "/", ")"}},
        {Kind::minimum, {"min(", ",", ")"}},  {Kind::maximum, {"max(", ",", ")"}},
        {Kind::where, {"if(", ",", ")"}},     {Kind::pow_by_natural, {"(", "^", ")"}},
        {Kind::lt, {"(", "<", ")"}},          {Kind::le, {"(", "<=", ")"}},
        {Kind::eq, {"(", "==", ")"}},         {Kind::not_, {"not(", "", ")"}},
        {Kind::and_, {"(", " and ", ")"}},    {Kind::or_, {"(", " or ", ")"}},
        {Kind::to_float, {"", "", ""}},       {Kind::floor_to_int, {"floor(", "", ")"}},
        {Kind::sqrt, {"sqrt(", "", ")"}},     {Kind::log2, {"log2(", "", ")"}}};
    if (!spellings.contains(site.kind)) fail_unsupported(site);
    const auto [before, between, after] = spellings.at(site.kind);
    std::string text = before + operands[0];
    for (const Value& operand : operands.subspan(1)) text += between + operand;
    return text + after;
  }
};

}  // namespace

void time_exprtk(WorkloadList workloads, Times& times) {
  constexpr int repeats = call_repeats / 10;
  for (const auto& workload : workloads) {
    const std::vector<double> calls(workload->calls.begin(), workload->calls.end());
    const auto run = [&](bool native_remainder) {
      return run_exprtk(interp(ExprTkText{native_remainder}, {}, workload->expr), workload->symbols,
                        calls, repeats);
    };
    const ExprTkRun floored = run(false);
    const ExprTkRun native = run(true);
    // `%` counts only where no operand is negative, so that it is right.
    const double time = native.sum == floored.sum
                            ? std::min(native.nanoseconds, floored.nanoseconds)
                            : floored.nanoseconds;
    times["exprtk"].push_back(time / (call_points * repeats));
  }
}

void time_python_peers(const Workloads& workloads, const std::string& python, Times& times) {
  nlohmann::json job;
  for (const auto& workload : workloads.calls) {
    job["calls"].push_back({{"expr", workload->text}, {"symbols", workload->symbols}});
  }
  for (const auto& workload : workloads.nests) {
    std::vector<Word> table(count_points(workload->loops));
    compile(workload->expr).tabulate(workload->loops, workload->sizes, {table});
    std::uint64_t sum = 0;
    for (const Word value : table) sum += static_cast<std::uint64_t>(value);
    nlohmann::json nest{{"expr", workload->text}, {"sum", static_cast<Word>(sum)}};
    nest["sizes"] = nlohmann::json::object();
    for (const Loop& loop : workload->loops) nest["loops"][loop.symbol.text()] = loop.extent;
    for (std::uint32_t i = 0; i < workload->sizes.size(); ++i) {
      nest["sizes"][workload->sizes[i].symbol.text()] =
          workload->sizes[i].value.integer().to_int64();
    }
    job["nests"].push_back(nest);
  }
  const testing::Folder folder;
  folder.write("job.json", job.dump());
  const std::string command =
      concat("'", python, "' '", bench_file("codegen/peers.py").string(), "' job.json");
  times.merge(nlohmann::json::parse(folder.run(command).back()).get<Times>());
}

}  // namespace bench
