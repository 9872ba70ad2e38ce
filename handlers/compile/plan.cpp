#include "plan.hpp"

#include <algorithm>

#include "slots.hpp"

namespace symwalk::machine {
namespace {

/// Each instruction may need a block of lanes of its own, so this bounds a plan's memory.
constexpr Id most_instructions = 1U << 14U;

/// Turns choices into selects, and gives each op that can fail the condition under which it counts.
class Flattener {
 public:
  Flattener(const Code& code, std::size_t inputs, Code& flat) : flat_(flat), places_(code.size()) {
    flat.bits = code.bits;
    reached_ = emit({.type = Type::boolean, .immediate = 1}, {});
    always_ = reached_;
    std::vector<Id> input_places(inputs, no_value);
    for (Id id = 0; id < code.size(); ++id) {
      const Instruction& instruction = code[id];
      if (instruction.op == Op::open || is_marker(instruction.op)) {
        follow(instruction);
      } else if (instruction.op == Op::input) {
        Id& place = input_places[static_cast<std::size_t>(instruction.immediate)];
        if (place == no_value) place = emit(instruction, {});
        places_[id] = place;
      } else {
        places_[id] = copy(instruction);
      }
    }
    prune(flat);
  }

 private:
  struct Arm {
    Id condition = no_value;
    bool truth = true;
    Id value = no_value;
  };
  struct Choice {
    Id outside;  ///< Whether the choice is reached.
    Id rest;     ///< Whether no arm so far was taken.
    std::vector<Arm> arms{Arm{}};
  };

  Id emit(Instruction instruction, std::span<const Id> operands) {
    instruction.arity = static_cast<std::uint8_t>(operands.size());
    std::ranges::copy(operands, instruction.operands.begin());
    // Failures are gathered afresh in each block.
    if (instruction.op != Op::input) instruction.varies = can_fail(instruction.op) ? with_both : 0;
    for (const Id operand : operands) instruction.varies |= flat_[operand].varies;
    flat_.instructions.push_back(instruction);
    return flat_.size() - 1;
  }

  Id copy(const Instruction& instruction) {
    detail::SmallVector<Id, 4> operands;
    for (const Id operand : instruction.arguments()) operands.push_back(places_[operand]);
    if (can_fail(instruction.op)) operands.push_back(reached_);
    return emit(instruction, operands);
  }

  Id both(Id reached, Id condition, bool truth) {
    if (!truth) condition = emit({.op = Op::logical_not}, std::array{condition});
    return reached == always_ ? condition
                              : emit({.op = Op::bit_and}, std::array{reached, condition});
  }

  void follow(const Instruction& instruction) {
    if (instruction.op == Op::open) return choices_.push_back({reached_, reached_});
    Choice& choice = choices_.back();
    Arm& arm = choice.arms.back();
    if (instruction.op == Op::yield) {
      arm.value = places_[instruction.operands[0]];
      reached_ = choice.rest;
      if (arm.condition != no_value) choice.arms.emplace_back();
    } else if (instruction.op != Op::close) {
      arm = {places_[instruction.operands[0]], instruction.op == Op::when};
      reached_ = both(choice.rest, arm.condition, arm.truth);
      choice.rest = both(choice.rest, arm.condition, !arm.truth);
    } else {
      Id value = arm.value;
      for (choice.arms.pop_back(); !choice.arms.empty(); choice.arms.pop_back()) {
        const auto [condition, truth, taken] = choice.arms.back();
        value = emit({.op = Op::select},
                     std::array{condition, truth ? taken : value, truth ? value : taken});
      }
      places_[instruction.choice] = value;
      reached_ = choice.outside;
      choices_.pop_back();
    }
  }

  Code& flat_;
  std::vector<Id> places_;
  std::vector<Choice> choices_;
  Id always_;
  Id reached_;
};

bool suits_narrow_lanes(const Code& code) {
  return !code.may_overflow && std::ranges::none_of(code.instructions, [](const Instruction& each) {
    return each.type == Type::real;
  });
}

std::size_t whole_groups(std::size_t lanes) {
  return (lanes + group_lanes - 1) / group_lanes * group_lanes;
}

}  // namespace

Plan::Plan(std::span<const Expr> roots, std::span<const Input> inputs) : outputs_(roots.size()) {
  Code flat;
  for (const int bits : {32, 64}) {
    Code code;
    const Target target{
        .checks = Checks::deferring, .bits = bits, .multiply_shift = true, .has_loops = true};
    lower(roots, inputs, target, nullptr, code);
    if (code.size() > most_instructions) fail(Errc::limit, "too many instructions for lanes");
    if (bits == 32 && !suits_narrow_lanes(code)) continue;
    const Flattener flattener(code, inputs.size(), flat);
    break;
  }
  bits_ = flat.bits;
  transfers_ = transfers(bits_);
  add_ = vector_kernel(Op::add, bits_);
  if (add_ == nullptr) add_ = scalar_kernel(Op::add, bits_);
  for (const Input& input : inputs) inputs_.push_back({nullptr, input.varies, input.bounds});
  lay_out(flat);
}

// The odd line between blocks keeps them from falling into the same cache sets.
std::byte* Plan::allocate(std::size_t lanes) {
  const std::size_t lines = lanes * static_cast<std::size_t>(bits_ / 8) / sizeof(Line) + 1;
  if (lines > lines_left_) lines_left_ = storage_.emplace_back(4 * (block_lanes / 8 + 1)).size();
  lines_left_ -= lines;
  return storage_.back()[lines_left_].bytes.data();
}

void Plan::fill(std::byte* lanes, std::size_t count, Word value) const {
  if (bits_ == 32) {
    std::fill_n(reinterpret_cast<std::int32_t*>(lanes), count, static_cast<std::int32_t>(value));
  } else {
    std::fill_n(reinterpret_cast<Word*>(lanes), count, value);
  }
}

void Plan::lay_out(const Code& code) {
  // An input is set before the steps run, and an output is read after them, so neither shares.
  const Slots slots = assign_slots(code, [](const Instruction& each) {
    return each.varies == with_both && each.op != Op::input;
  });
  std::vector<std::byte*> shared(slots.count);
  for (std::byte*& lanes : shared) lanes = allocate(block_lanes);
  std::vector<bool> is_result(code.size());
  for (const Instruction& each : code.instructions) {
    if (each.op == Op::output) is_result[each.operands[0]] = true;
  }

  std::byte* const unread = allocate(block_lanes);
  std::vector<std::byte*> places(code.size());
  for (Id id = 0; id < code.size(); ++id) {
    const Instruction& instruction = code[id];
    const auto number = static_cast<std::size_t>(instruction.immediate);
    const bool uniform = (instruction.varies & with_lane) == 0;
    if (instruction.op == Op::output) {
      outputs_[number] = places[instruction.operands[0]];
      if (!uniform) continue;
      // Adding 0 spreads one group over the block.
      std::byte* const spread = allocate(block_lanes);
      const std::byte* const zero = allocate(group_lanes);
      steps_[with_both].push_back({add_, {spread, {outputs_[number], zero, zero, zero}}});
      outputs_[number] = spread;
      continue;
    }
    if (instruction.op == Op::fail_if) {
      add_step(code, id, places, unread);
      continue;
    }
    const bool shares = slots.of[id] != detail::absent && !is_result[id];
    places[id] = shares ? shared[slots.of[id]] : allocate(uniform ? group_lanes : block_lanes);
    if (instruction.op == Op::constant) {
      fill(places[id], group_lanes, instruction.immediate);
    } else if (instruction.op == Op::input) {
      inputs_[number].lanes = places[id];
    } else {
      add_step(code, id, places, places[id]);
    }
  }
}

void Plan::add_step(const Code& code, Id id, std::span<std::byte* const> places, void* result) {
  const Instruction& instruction = code[id];
  KernelCall call{.result = result,
                  .arity = instruction.arity,
                  .immediate = instruction.immediate,
                  .failures = &failures_};
  call.operands.fill(places[instruction.operands[0]]);
  for (std::size_t i = 0; i < instruction.arity; ++i) {
    const Id operand = instruction.operands[i];
    call.operands[i] = places[operand];
    call.strides[i] = (code[operand].varies & with_lane) != 0 ? group_lanes : 0;
  }
  const bool shifts = instruction.op == Op::sar || instruction.op == Op::mulshift;
  const bool suits = !shifts || code.is_constant(instruction.arguments().back());
  const Kernel kernel = suits ? vector_kernel(instruction.op, bits_) : nullptr;
  steps_[instruction.varies].push_back(
      {kernel != nullptr ? kernel : scalar_kernel(instruction.op, bits_), call});
}

bool Plan::load(std::size_t input, const InputColumn& column, std::size_t first,
                std::size_t count) {
  Port& port = inputs_[input];
  if (port.lanes == nullptr) port.lanes = allocate(block_lanes);
  if (column.type() != Type::boolean) {
    return transfers_.load(static_cast<const Word*>(column.data()) + first, count, port.bounds,
                           port.lanes);
  }
  const auto* const truths = static_cast<const bool*>(column.data()) + first;
  if (bits_ == 32) {
    std::copy_n(truths, count, reinterpret_cast<std::int32_t*>(port.lanes));
  } else {
    std::copy_n(truths, count, reinterpret_cast<Word*>(port.lanes));
  }
  return true;
}

void Plan::set_pattern(std::size_t input, std::span<const Word> pattern) {
  Port& port = inputs_[input];
  if (port.varies == with_both) {
    port.pattern = allocate(block_lanes);
    port.base = allocate(group_lanes);
  }
  transfers_.load(pattern.data(), pattern.size(), {},
                  port.pattern != nullptr ? port.pattern : port.lanes);
}

void Plan::place(std::size_t input, Word base) {
  const Port& port = inputs_[input];
  if (port.pattern == nullptr) return fill(port.lanes, group_lanes, base);
  fill(port.base, group_lanes, base);
  add_({port.lanes, {port.pattern, port.base, port.base, port.base}, {group_lanes}}, block_lanes);
}

void Plan::prepare() {
  for (const Step& step : steps_[0]) step.kernel(step.call, group_lanes);
  for (const Step& step : steps_[with_lane]) step.kernel(step.call, block_lanes);
}

void Plan::run(std::size_t count) {
  if (std::exchange(failures_.any, false)) failed_lanes_.fill(0);
  const std::size_t lanes = whole_groups(count);
  for (const Step& step : steps_[with_block]) step.kernel(step.call, group_lanes);
  for (const Step& step : steps_[with_both]) step.kernel(step.call, lanes);
}

void Plan::store(std::size_t output, std::size_t lane, std::size_t count,
                 const OutputColumn& column, std::size_t first) const {
  const std::byte* const lanes = outputs_[output] + lane * static_cast<std::size_t>(bits_ / 8);
  if (column.type() == Type::boolean) {
    transfers_.store_booleans(lanes, count, static_cast<bool*>(column.data()) + first);
  } else {
    transfers_.store(lanes, count, static_cast<Word*>(column.data()) + first);
  }
}

}  // namespace symwalk::machine
