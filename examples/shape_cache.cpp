// Traces the shapes of a small convolutional network, caches each trace under its guards, and says
// why an input needs a new one.

#include <iostream>
#include <string>
#include <symwalk/shapes.hpp>
#include <vector>

using namespace symwalk;
namespace rules = symwalk::shape_rules;

namespace {

/// What a compiler would generate code from.
struct Plan {
  std::string kernels;
  std::string output;
};

/// Ordinary shape code: it neither knows nor cares that the sizes are symbolic.
Plan network(Sizes x) {
  std::string kernels;
  for (const int channels : {16, 32, 64}) {
    x = rules::convolution(x, {channels, channels == 16 ? 3 : channels / 2, 3, 3},
                           {.stride = {2}, .padding = {1}});
    kernels += x[3] >= 8 ? "wide " : "narrow ";
  }
  x = rules::pooling(x, {2, 2});
  kernels += mod(x[0], 4) == 0 ? "batch4" : "batch1";
  return {kernels, to_text(x)};
}

struct Entry {
  GuardChecker checker;
  Plan plan;
};

Entry trace(const std::vector<std::int64_t>& sizes) {
  ShapeEnv env;
  const Plan plan = network(env.create_tensor("x", sizes).sizes);
  const GuardSet guards = env.guard_set();
  std::cout << "  traced: " << plan.kernels << ", giving " << plan.output << ", while\n";
  for (const GuardSet::Guard& guard : guards.guards()) {
    std::cout << "    " << guards.describe(guard.expr) << '\n';
  }
  return {guards.compile(), plan};
}

void call(std::vector<Entry>& cache, const std::vector<std::int64_t>& sizes) {
  std::cout << Shape(ScalarType::float32, sizes) << '\n';
  for (const Entry& entry : cache) {
    if (entry.checker(sizes)) {
      std::cout << "  reused: " << entry.plan.kernels << '\n';
      return;
    }
  }
  for (const Entry& entry : cache) {
    const GuardFailure why = entry.checker.explain(sizes).value();
    std::cout << "  recompiling: " << why.guard << ", from line " << why.origin.back().line
              << " in " << why.origin.back().function << ", fails at " << why.values[0].value
              << '\n';
  }
  cache.push_back(trace(sizes));
}

}  // namespace

int main() try {
  std::vector<Entry> cache;
  call(cache, {8, 3, 224, 224});
  call(cache, {32, 3, 97, 640});
  call(cache, {8, 3, 224, 40});
  call(cache, {4, 3, 20, 33});
  call(cache, {1, 3, 224, 224});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
