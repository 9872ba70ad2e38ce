#include <algorithm>
#include <fstream>
#include <iostream>

#include "codegen/foreign.hpp"
#include "harness.hpp"
#include "symwalk/guard_log.hpp"
#include "symwalk/shapes.hpp"

namespace {

using namespace symwalk;

// peer.py has the same network, questions and input.
const std::vector<std::int64_t> input{2, 3, 224, 192};
constexpr int layers = 20;
constexpr int operations_per_layer = 11;
constexpr int questions_per_layer = 6;

struct Layer {
  SymInt height;
  SymInt width;
  SymInt elements;
};

std::vector<Layer> network(const Sizes& x) {
  std::vector<Layer> all;
  all.reserve(layers);
  SymInt height = x[2];
  SymInt width = x[3];
  for (int i = 0; i < layers; ++i) {
    const int kernel = 3 + 2 * (i % 2);
    const int padding = kernel / 2;
    const int stride = i % 4 == 0 ? 2 : 1;
    height = floordiv(height + 2 * padding - kernel, stride) + 1;
    width = floordiv(width + 2 * padding - kernel, stride) + 1;
    all.push_back({height, width, x[0] * (16 + 8 * i) * height * width});
  }
  return all;
}

std::vector<SymBool> questions(const Sizes& x) {
  std::vector<SymBool> all;
  for (const auto& [height, width, elements] : network(x)) {
    all.insert(all.end(), {height == 1, width == 1, height * width > 1, elements == 0,
                           elements < INT32_MAX, mod(width, 2) == 0});
  }
  return all;
}

/// Times `action` alone, each time on what `prepare` makes from a new ShapeEnv's sizes.
void on_new_traces(benchmark::State& state, int count, const auto& prepare, const auto& action) {
  while (state.KeepRunningBatch(count)) {
    state.PauseTiming();
    {
      ShapeEnv env({.specialize_zero_one = true});
      const auto prepared = prepare(env.create_tensor("x", input).sizes);
      state.ResumeTiming();
      benchmark::DoNotOptimize(action(prepared));
      state.PauseTiming();
    }
    state.ResumeTiming();
  }
}

void arithmetic(benchmark::State& state) {
  on_new_traces(state, layers * operations_per_layer, std::identity(), network);
}

void evaluate(benchmark::State& state) {
  on_new_traces(state, layers * questions_per_layer, questions, [](const auto& all) {
    return std::ranges::count_if(all,
                                 [](const SymBool& question) { return question.guard_bool(); });
  });
}

/// Ways to ask `count` questions, of which each is recorded.
void ask_chain(ShapeEnv& env, int count) {
  SymInt last = env.create_symbol("first", 1);
  for (int i = 0; i < count; ++i) {
    const SymInt next = env.create_symbol(std::to_string(i), i + 2);
    benchmark::DoNotOptimize((last < next).guard_bool());
    last = next;
  }
}

void ask_tensors(ShapeEnv& env, int count) {
  const SymInt batch = env.create_symbol("batch", 8);
  for (int i = 0; i < count / 4; ++i) {
    const Sizes x = env.create_tensor(std::to_string(i), {8, 64}).sizes;
    for (const SymBool& question :
         {x[0] == batch, mod(x[1], 8) == 0, floordiv(x[1] - 1, 16) + 1 != 1, x[0] * x[1] <= 4096}) {
      benchmark::DoNotOptimize(question.guard_bool());
    }
  }
}

void ask_bounds(ShapeEnv& env, int count) {
  const Sizes x = env.create_tensor("x", {100'000, 100'000}).sizes;
  for (int i = 1; i <= count; ++i) {
    benchmark::DoNotOptimize((floordiv(x[i % 2], 3) > i).guard_bool());
  }
}

void ask_exclusions(ShapeEnv& env, int count) {
  const SymInt size = env.create_symbol("size", 1);
  for (int i = 1; i <= count; ++i) benchmark::DoNotOptimize((size != 3 * i).guard_bool());
}

/// Traces, minimises and compiles.
template <void (*Ask)(ShapeEnv&, int)>
void growth(benchmark::State& state) {
  while (state.KeepRunning()) {
    ShapeEnv env;
    Ask(env, static_cast<int>(state.range(0)));
    benchmark::DoNotOptimize(env.guard_set().compile());
  }
}

/// A checker for the guards that PyTorch logged, and the input that it traced.
void register_checker(const std::string& model, const std::filesystem::path& log) {
  std::ifstream file(log);
  if (!file) return;
  const GuardChecker checker = read_guard_log(std::string(std::istreambuf_iterator(file), {}))
                                   .compilations.at(0)
                                   .guards.compile();
  Point values;
  const Sizes strides = shape_rules::contiguous_strides({input.begin(), input.end()});
  for (std::size_t i = 0; i < input.size(); ++i) {
    values.set(concat("L['x'].size()[", i, ']'), input[i]);
    values.set(concat("L['x'].stride()[", i, ']'), strides[i].expect_int());
  }
  const std::vector<Word> inputs = checker.inputs_from(values);
  if (!checker(inputs)) throw std::logic_error("the checker rejects the traced input");
  benchmark::RegisterBenchmark(("checker/" + model).c_str(),
                               [=](benchmark::State& state) {
                                 while (state.KeepRunning())
                                   benchmark::DoNotOptimize(checker(inputs));
                               })
      ->MinTime(0.1)
      ->Repetitions(3);
}

BENCHMARK(arithmetic)->MinTime(0.1)->Repetitions(3);
BENCHMARK(evaluate)->MinTime(0.1)->Repetitions(3);
#define SYMWALK_GROWTH(family)    \
  BENCHMARK(growth<ask_##family>) \
      ->Name("growth/" #family)   \
      ->Arg(500)                  \
      ->Arg(5000)                 \
      ->MinTime(0.1)              \
      ->Repetitions(2)
SYMWALK_GROWTH(chain);
SYMWALK_GROWTH(tensors);
SYMWALK_GROWTH(bounds);
SYMWALK_GROWTH(exclusions);

}  // namespace

int main(int argc, char** argv) try {
  bench::Report report(argc, argv);
  const std::vector<std::string> models{"resnet18", "squeezenet1_1"};
  const testing::Folder folder;
  const std::filesystem::path logs = folder.run("pwd").at(0);
  std::vector<std::string> arguments{logs};
  arguments.append_range(models);
  report.run_peer("shapes/peer.py", arguments);
  for (const std::string& model : models) register_checker(model, logs / model);
  report.run_benchmarks();

  for (const std::string kernel : {"numel", "storage", "convolution", "contiguity"}) {
    report.ratio("symint_time_over_int64_" + kernel, "int64/" + kernel, "symint/" + kernel);
  }
  report.ratio("symbolic_arithmetic_vs_pytorch", "arithmetic", "pytorch/arithmetic");
  report.ratio("evaluate_vs_pytorch", "evaluate", "pytorch/evaluate");
  for (const std::string family : {"chain", "tensors", "bounds", "exclusions"}) {
    const std::string name = "growth/" + family;
    report.ratio("guards_5000_time_over_500_" + family, name + "/500", name + "/5000");
  }
  for (const std::string& model : models) {
    report.ratio("checker_vs_pytorch_" + model, "checker/" + model, "pytorch/guards/" + model);
    report.ratio("checker_vs_pytorch_on_ints_" + model, "checker/" + model,
                 "pytorch/int_guards/" + model);
  }
  report.print();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
