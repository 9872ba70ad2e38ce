// The same shape code on SymInts that hold plain integers, and on `int64_t` with the same checks.

#include <benchmark/benchmark.h>

#include <stdexcept>
#include <vector>

#include "symwalk/sym_int.hpp"

namespace {

using symwalk::SymInt;

[[noreturn, gnu::cold, gnu::noinline]] void out_of_range() { throw std::range_error("int64_t"); }

struct Checked {
  std::int64_t value = 0;

  Checked(std::int64_t given) : value(given) {}
  friend Checked operator+(Checked a, Checked b) {
    if (__builtin_add_overflow(a.value, b.value, &a.value)) out_of_range();
    return a;
  }
  friend Checked operator-(Checked a, Checked b) {
    if (__builtin_sub_overflow(a.value, b.value, &a.value)) out_of_range();
    return a;
  }
  friend Checked operator*(Checked a, Checked b) {
    if (__builtin_mul_overflow(a.value, b.value, &a.value)) out_of_range();
    return a;
  }
  friend Checked floordiv(Checked a, Checked b) {
    if (b.value == 0 || (b.value == -1 && a.value == INT64_MIN)) out_of_range();
    return symwalk::machine::floordiv(a.value, b.value);
  }
  friend Checked max(Checked a, Checked b) { return a.value < b.value ? b : a; }
  friend bool operator==(Checked a, Checked b) { return a.value == b.value; }
  [[nodiscard]] std::int64_t expect_int() const { return value; }
};

// Each kernel is a call of its own on a tensor's sizes and strides.
template <class Int>
struct Kernels {
  [[gnu::noinline]] static std::int64_t numel(const Int* sizes, int rank) {
    Int product = 1;
    for (int i = 0; i < rank; ++i) product = product * sizes[i];
    return product.expect_int();
  }
  [[gnu::noinline]] static std::int64_t storage(const Int* layout, int rank) {
    Int extent = 1;
    for (int i = 0; i < rank; ++i) extent = extent + (layout[i] - 1) * layout[rank + i];
    return extent.expect_int();
  }
  [[gnu::noinline]] static std::int64_t convolution(const Int* given, int /*rank*/) {
    const Int room = given[0] + 2 * given[1] - given[2] * (given[3] - 1) - 1;
    return (floordiv(room, given[4]) + 1).expect_int();
  }
  [[gnu::noinline]] static std::int64_t contiguity(const Int* layout, int rank) {
    Int expected = 1;
    int matches = 0;
    for (int i = rank; i-- > 0;) {
      if (layout[rank + i] == expected) ++matches;
      expected = expected * max(layout[i], Int(1));
    }
    return matches;
  }
};

template <class Int, std::int64_t (*Kernel)(const Int*, int)>
void run(benchmark::State& state) {
  int rank = 4;
  benchmark::DoNotOptimize(rank);
  std::vector<Int> values;
  values.reserve(std::size_t{256} * 2 * rank);
  for (int i = 0; i < 256 * 2 * rank; ++i) {
    values.emplace_back(i % (2 * rank) == 0 ? 64 + i % 449 : 2 + i * i % 7);
  }
  while (state.KeepRunningBatch(256)) {
    for (std::size_t i = 0; i < values.size(); i += std::size_t{2} * rank) {
      benchmark::DoNotOptimize(Kernel(&values[i], rank));
    }
  }
}

#define SYMWALK_PAIR(kernel)                        \
  BENCHMARK(run<Checked, Kernels<Checked>::kernel>) \
      ->Name("int64/" #kernel)                      \
      ->MinTime(0.01)                               \
      ->Repetitions(25);                            \
  BENCHMARK(run<SymInt, Kernels<SymInt>::kernel>)   \
      ->Name("symint/" #kernel)                     \
      ->MinTime(0.01)                               \
      ->Repetitions(25)
SYMWALK_PAIR(numel);
SYMWALK_PAIR(storage);
SYMWALK_PAIR(convolution);
SYMWALK_PAIR(contiguity);

}  // namespace
