#include <array>
#include <vector>

#include "../machine/semantics.hpp"
#include "runnable.hpp"
#include "slots.hpp"

namespace symwalk::machine {
namespace {

/// Each machine op comes in two forms: on slots, and with a constant for its last operand.
enum class Opcode : std::uint8_t {
#define SYMWALK_ROW(name, arity) name, name##_constant,
  SYMWALK_MACHINE_OPS(SYMWALK_ROW)
#undef SYMWALK_ROW
      library,
  constant,
  input,
  output,
  last_output,
  fail_if,
  when,
  unless,
  yield,
};

struct Step {
  Opcode opcode;
  std::uint32_t result = 0;
  std::array<std::uint32_t, 3> operands{};
  /// How many steps a jump skips, or the number of an input or output.
  std::uint32_t place = 0;
  Word immediate = 0;
  /// An input is from `immediate` to this much more.
  Unsigned span = 0;
};

template <Op Which, int Arity, bool EndsInConstant>
[[gnu::always_inline]] inline bool execute(const Step& now, Word* frame) {
  const auto operand = [&](int index) -> Word {
    if (index >= Arity) return 0;
    return EndsInConstant && index == Arity - 1 ? now.immediate : frame[now.operands[index]];
  };
  return step<Which>(operand(0), operand(1), operand(2), frame[now.result]);
}

[[gnu::noinline]] bool execute_library(const Step& now, Word* frame) {
  std::array<Word, 3> words{};
  for (std::size_t i = 0; i < std::bit_cast<LibraryCall>(now.immediate).arity; ++i) {
    words[i] = frame[now.operands[i]];
  }
  const bool defined = call_library(now.immediate, words.data());
  frame[now.result] = words[0];
  return defined;
}

// Each step jumps straight to the next one's code. With a jump of its own for every opcode, the
// processor predicts them far better than the single jump of a switch.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
// NOLINTBEGIN(*-avoid-goto, *-cognitive-complexity, *-function-size, bugprone-macro-parentheses)
Compiled::Answer interpret(const Step* now, const Word* arguments, Word* results, Word* frame) {
#define SYMWALK_ROW(name, arity) &&name, &&name##_constant,
  static const std::array labels{SYMWALK_MACHINE_OPS(SYMWALK_ROW) && library,
                                 &&constant,
                                 &&input,
                                 &&output,
                                 &&last_output,
                                 &&fail_if,
                                 &&when,
                                 &&unless,
                                 &&yield};
#undef SYMWALK_ROW
#define SYMWALK_NEXT goto* labels[static_cast<std::size_t>((++now)->opcode)]
  goto* labels[static_cast<std::size_t>(now->opcode)];

  // clang-format off
#define SYMWALK_ROW(name, arity)                                        \
  name:                                                                 \
    if (!execute<Op::name, arity, false>(*now, frame)) return {};       \
    SYMWALK_NEXT;                                                       \
  name##_constant:                                                      \
    if (!execute<Op::name, arity, true>(*now, frame)) return {};        \
    SYMWALK_NEXT;
  SYMWALK_MACHINE_OPS(SYMWALK_ROW)
#undef SYMWALK_ROW
  // clang-format on

library:
  if (!execute_library(*now, frame)) return {};
  SYMWALK_NEXT;
constant:
  frame[now->result] = now->immediate;
  SYMWALK_NEXT;
input: {
  const Word value = arguments[now->place];
  if (static_cast<Unsigned>(value) - static_cast<Unsigned>(now->immediate) > now->span) return {};
  frame[now->result] = value;
  SYMWALK_NEXT;
}
output:
  results[now->place] = frame[now->operands[0]];
  SYMWALK_NEXT;
last_output:
  return {frame[now->operands[0]], true};
fail_if:
  if (frame[now->operands[0]] != 0) return {};
  SYMWALK_NEXT;
when:
  if (frame[now->operands[0]] == 0) now += now->place;
  SYMWALK_NEXT;
unless:
  if (frame[now->operands[0]] != 0) now += now->place;
  SYMWALK_NEXT;
yield:
  frame[now->result] = frame[now->operands[0]];
  now += now->place;
  SYMWALK_NEXT;
#undef SYMWALK_NEXT
}
// NOLINTEND(*-avoid-goto, *-cognitive-complexity, *-function-size, bugprone-macro-parentheses)
#pragma GCC diagnostic pop

template <std::size_t FrameSize>
Compiled::Answer enter(const Word* arguments, Word* results, const void* steps) {
  std::array<Word, FrameSize> frame;  // NOLINT(*-member-init): each slot is written first.
  return interpret(static_cast<const Step*>(steps), arguments, results, frame.data());
}

class Assembler {
 public:
  Assembler(const Code& code, const Slots& slots) : code_(code), slots_(slots) {
    steps_.reserve(code.size());
    for (Id id = 0; id < code.size(); ++id) {
      if (!code.is_constant(id)) add(id);
    }
    steps_.back().opcode = Opcode::last_output;
  }

  [[nodiscard]] std::vector<Step> steps() && { return std::move(steps_); }

 private:
  /// The jumps of an open choice that have no target yet.
  struct Jumps {
    std::size_t branch = 0;
    std::vector<std::size_t> yields{};
  };

  /// Constants are loaded into the three slots past the others.
  void add_with_operands(Step step, std::span<const Id> operands) {
    for (std::uint32_t i = 0; i < operands.size(); ++i) {
      step.operands[i] = slots_.of[operands[i]];
      if (!code_.is_constant(operands[i])) continue;
      step.operands[i] = slots_.count + i;
      steps_.push_back({.opcode = Opcode::constant,
                        .result = step.operands[i],
                        .immediate = code_[operands[i]].immediate});
    }
    steps_.push_back(step);
  }

  void add_operation(Id id) {
    Instruction instruction = code_[id];
    auto& operands = instruction.operands;
    if (commutes(instruction.op) && code_.is_constant(operands[0])) {
      std::swap(operands[0], operands[1]);
    }
    const Id last = instruction.arguments().back();
    const std::uint32_t constants = code_.is_constant(last) ? 1 : 0;
    const auto opcode =
        static_cast<Opcode>(2 * static_cast<std::uint32_t>(instruction.op) + constants);
    add_with_operands(
        {.opcode = opcode, .result = slots_.of[id], .immediate = code_[last].immediate},
        instruction.arguments().first(instruction.arity - constants));
  }

  void land(std::size_t jump) {
    steps_[jump].place = static_cast<std::uint32_t>(steps_.size() - jump - 1);
  }

  void add(Id id) {
    const Instruction& instruction = code_[id];
    const auto operands = instruction.arguments();
    const auto place = static_cast<std::uint32_t>(instruction.immediate);
    const auto [lo, hi] = instruction.bounds;
    switch (instruction.op) {
      case Op::library:
        return add_with_operands({.opcode = Opcode::library,
                                  .result = slots_.of[id],
                                  .immediate = instruction.immediate},
                                 operands);
      case Op::input:
        return steps_.push_back({.opcode = Opcode::input,
                                 .result = slots_.of[id],
                                 .place = place,
                                 .immediate = lo,
                                 .span = static_cast<Unsigned>(hi) - static_cast<Unsigned>(lo)});
      case Op::output:
        return add_with_operands({.opcode = Opcode::output, .place = place}, operands);
      case Op::fail_if:
        return add_with_operands({Opcode::fail_if}, operands);
      case Op::open:
        return choices_.push_back({});
      case Op::when:
      case Op::unless:
        add_with_operands({instruction.op == Op::when ? Opcode::when : Opcode::unless}, operands);
        choices_.back().branch = steps_.size();
        return;
      case Op::yield:
        add_with_operands({Opcode::yield, slots_.of[instruction.choice]}, operands);
        choices_.back().yields.push_back(steps_.size() - 1);
        if (const std::size_t branch = std::exchange(choices_.back().branch, 0)) land(branch - 1);
        return;
      case Op::close:
        for (const std::size_t jump : choices_.back().yields) land(jump);
        return choices_.pop_back();
      default:
        return add_operation(id);
    }
  }

  const Code& code_;
  const Slots& slots_;
  std::vector<Step> steps_;
  std::vector<Jumps> choices_;
};

}  // namespace

Runnable make_vm(const Code& code) {
  constexpr std::size_t small_frame = 64;
  const Slots slots = assign_slots(code, [](Id) { return true; });
  const std::size_t needed = slots.count + 3;
  if (needed > most_slots) return {};
  const auto steps = std::make_shared<const std::vector<Step>>(Assembler(code, slots).steps());
  return {needed <= small_frame ? enter<small_frame> : enter<most_slots>, {steps, steps->data()}};
}

}  // namespace symwalk::machine
