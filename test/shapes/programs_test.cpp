// A random shape program is traced once with SymInts. Run on plain integers, with arithmetic of the
// test's own, it must take the trace's path exactly where the checker accepts.

#include <array>
#include <cmath>
#include <stdexcept>

#include "support/catch.hpp"
#include "support/generator.hpp"
#include "support/rounds.hpp"
#include "symwalk/shapes.hpp"

using namespace symwalk;

namespace {

using Plain = std::int64_t;
using Inputs = std::array<Plain, 3>;

enum class Step : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  remainder,
  least,
  greatest,
  convolve,
  pad,
  scale,
  split,
  if_less,
  if_equal,
  if_divides,
  if_either,
  specialize,
  require,
  count,
};

/// The operands `a` and `b` are registers, or `b` is `constant`. A branch skips the next step.
struct Instruction {
  Step step;
  std::size_t a;
  std::size_t b;
  bool uses_constant;
  Plain constant;
};

struct Stop {};
constexpr Plain stopped = -1;

Plain floordiv(Plain a, Plain b) {
  if (b == 0) throw Stop{};
  return static_cast<Plain>(std::floor(static_cast<long double>(a) / static_cast<long double>(b)));
}
Plain mod(Plain a, Plain b) { return a - b * floordiv(a, b); }
Plain clean_div(Plain a, Plain b) { return mod(a, b) == 0 ? a / b : throw Stop{}; }
Plain min(Plain a, Plain b) { return a < b ? a : b; }
Plain max(Plain a, Plain b) { return a < b ? b : a; }
Plain trunc_to_int(double a) { return static_cast<Plain>(a); }
Plain value_of(Plain a) { return a; }
Plain value_of(const SymInt& a) { return a.guard_int(); }
double real(Plain a) { return static_cast<double>(a); }
SymFloat real(const SymInt& a) { return a; }
bool either(bool a, bool b) { return a || b; }
SymBool either(const SymBool& a, const SymBool& b) { return a | b; }
void check(bool condition) {
  if (!condition) throw Stop{};
}

/// The decisions taken, and the step at which an error stopped the program.
template <class Int>
std::vector<Plain> run(const std::vector<Instruction>& program, std::vector<Int> values) {
  std::vector<Plain> path;
  std::size_t at = 0;
  const auto branch = [&](const auto& condition) {
    path.push_back(condition ? 1 : 0);
    at += static_cast<std::size_t>(path.back());
  };
  try {
    for (; at < program.size(); ++at) {
      const auto& [step, first, second, uses_constant, constant] = program[at];
      const Int a = values[first % values.size()];
      const Int b = uses_constant ? Int(constant) : values[second % values.size()];
      // clang-format off
      switch (step) {
        case Step::add:        values.push_back(a + b); break;
        case Step::subtract:   values.push_back(a - b); break;
        case Step::multiply:   values.push_back(a * values[second % 3]); break;
        case Step::divide:     values.push_back(floordiv(a, b)); break;
        case Step::remainder:  values.push_back(mod(a, b)); break;
        case Step::least:      values.push_back(min(a, b)); break;
        case Step::greatest:   values.push_back(max(a, b)); break;
        case Step::convolve:   values.push_back(floordiv(a + 2 - constant, Plain{2}) + 1); break;
        case Step::pad:        values.push_back(a + mod(-a, constant)); break;
        case Step::scale:      values.push_back(trunc_to_int(real(a) * (0.35 * real(constant)))); break;
        case Step::split:      values.push_back(clean_div(a, Plain{2})); break;
        case Step::if_less:    branch(a < b); break;
        case Step::if_equal:   branch(a == b); break;
        case Step::if_divides: branch(mod(a, b) == 0); break;
        case Step::if_either:  branch(either(a == 1, a >= b)); break;
        case Step::specialize: path.push_back(value_of(floordiv(a, constant + 2))); break;
        default:               check(a + 4 >= b);
      }
      // clang-format on
    }
  } catch (const Stop&) {
    path.push_back(stopped);
  } catch (const Error& error) {
    if (error.code() != Errc::undefined && error.code() != Errc::contradiction) throw;
    path.push_back(stopped);
  }
  path.push_back(static_cast<Plain>(at));
  return path;
}

std::vector<Instruction> random_program(reference::Choices& choices) {
  std::vector<Instruction> program(4 + choices.below(14));
  for (Instruction& instruction : program) {
    const bool branches = choices.one_in(4);
    const auto step = branches ? static_cast<std::size_t>(Step::if_less) + choices.below(2)
                               : choices.below(static_cast<std::size_t>(Step::count));
    instruction = {static_cast<Step>(step), choices.below(60), choices.below(60), choices.one_in(2),
                   choices.between(1, 6)};
  }
  return program;
}

/// Whether the input is like the hints in what the options take for granted.
bool suits(const ShapeEnvOptions& options, const Inputs& hints, const Inputs& input) {
  for (std::size_t i = 0; i < hints.size(); ++i) {
    if (options.specialize_zero_one && min(hints[i], 2) != min(input[i], 2)) return false;
    for (std::size_t j = 0; j < i; ++j) {
      if (options.duck_sizing && hints[i] == hints[j] && input[i] != input[j]) return false;
    }
  }
  return true;
}

}  // namespace

TEST_CASE("other sizes pass the guards exactly when they take the same path", "[programs]") {
  const std::uint64_t count = 500 * testing::rounds();
  std::uint64_t accepted = 0;
  std::uint64_t rejected = 0;
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    reference::Choices choices(seed);
    const std::vector<Instruction> program = random_program(choices);
    const Inputs hints{choices.between(0, 9), choices.between(0, 9), choices.between(0, 40)};
    const ShapeEnvOptions options{choices.one_in(4), choices.one_in(2)};
    ShapeEnv env(options);
    const Sizes sizes = env.create_tensor("x", {hints.begin(), hints.end()}).sizes;
    const std::vector<Plain> path = run(program, sizes);
    REQUIRE(path == run<Plain>(program, {hints.begin(), hints.end()}));

    const GuardSet set = env.guard_set();
    const GuardChecker checker = set.compile();
    for (int trial = 0; trial < 300; ++trial) {
      Inputs input = hints;
      for (Plain& size : input) {
        if (choices.one_in(2)) size = choices.between(0, choices.one_in(3) ? 60 : 10);
      }
      const bool same =
          suits(options, hints, input) && run<Plain>(program, {input.begin(), input.end()}) == path;
      if (checker(input) != same)
        FAIL(set << "is wrong at " << input[0] << ", " << input[1] << ", " << input[2]);
      ++(same ? accepted : rejected);
    }
  }
  CHECK(accepted > 30 * count);
  CHECK(rejected > 30 * count);
}
