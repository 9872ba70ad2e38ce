#include "plan.hpp"

#include <algorithm>

#include "flatten.hpp"
#include "slots.hpp"

namespace symwalk::machine {
namespace {

/// Each instruction may need a block of lanes of its own, so this bounds a plan's memory.
constexpr Id most_instructions = 1U << 14U;
/// Rows narrower than this are not worth storing one by one.
constexpr std::size_t narrowest_row = 12;
/// In wider rows than this, a pattern of words would crowd the cache more than it saves.
constexpr std::size_t widest_pattern = 128;

bool suits_narrow_lanes(const Code& code) {
  return !code.may_overflow && std::ranges::none_of(code.instructions, [](const Instruction& each) {
    return each.type == Type::real;
  });
}

}  // namespace

/// Gives each value its lanes, and each instruction its step.
class Plan::Layout {
 public:
  Layout(Plan& plan, Code& code)
      : plan_(plan), code_(code), places_(code.size()), spreads_(code.size()) {
    if (plan.columns_ >= narrowest_row) defer_row_terms();
    assign_places();
    for (Id id = 0; id < code.size(); ++id) {
      const Instruction& instruction = code[id];
      const auto number = static_cast<std::size_t>(instruction.immediate);
      if (instruction.op == Op::constant) {
        fill(places_[id], group_lanes, instruction.immediate);
      } else if (instruction.op == Op::input) {
        plan.inputs_[number].lanes = places_[id];
      } else if (instruction.op == Op::output) {
        plan.outputs_[number] = output_of(instruction);
      } else {
        add_step(id);
      }
    }
  }

 private:
  /// An output that is some value plus a row's term takes the two as its operands.
  void defer_row_terms() {
    for (Instruction& output : code_.instructions) {
      if (output.op != Op::output) continue;
      const Instruction& sum = code_[output.operands[0]];
      if (sum.op != Op::add || sum.varies != with_both) continue;
      auto [rest, term, third, fourth] = sum.operands;
      if (code_[rest].varies == with_row) std::swap(rest, term);
      if (code_[term].varies != with_row) continue;
      output.operands = {rest, term};
      output.arity = 2;
    }
    prune(code_);
  }

  /// Values that are used up by their own list of steps share lanes.
  void assign_places() {
    std::vector<bool> lasting(code_.size());
    for (Id id = 0; id < code_.size(); ++id) {
      const Instruction& user = code_[id];
      lasting[id] = user.op == Op::input;
      for (const Id operand : user.arguments()) {
        if (user.op == Op::output || user.varies != code_[operand].varies) lasting[operand] = true;
      }
    }
    const Slots slots = assign_slots(code_, [&](Id id) { return !lasting[id]; });
    std::vector<std::byte*> shared(slots.count + 1);
    for (std::byte*& lanes : shared) lanes = plan_.allocate(block_lanes);
    for (Id id = 0; id < code_.size(); ++id) {
      if (!has_value(code_[id].op) || slots.of[id] != detail::absent) {
        places_[id] = shared[std::min(slots.of[id], slots.count)];
      } else {
        places_[id] = plan_.allocate(code_.is_constant(id) ? group_lanes : block_lanes);
      }
    }
  }

  void fill(std::byte* lanes, std::size_t count, Word value) const {
    const auto narrow = static_cast<std::int32_t>(value);
    plan_.transfers_.spread(plan_.bits_ == 32 ? static_cast<const void*>(&narrow) : &value, 1,
                            count, lanes);
  }

  const std::byte* at_each_point(Id value) {
    const bool constant = code_.is_constant(value);
    if (!constant && code_[value].varies != with_row) return places_[value];
    if (spreads_[value] == nullptr) {
      spreads_[value] = plan_.allocate(block_lanes);
      if (constant) {
        fill(spreads_[value], block_lanes, code_[value].immediate);
      } else {
        plan_.spreads_.push_back({places_[value], spreads_[value]});
      }
    }
    return spreads_[value];
  }

  Output output_of(const Instruction& instruction) {
    Output output{at_each_point(instruction.operands[0])};
    if (instruction.arity == 1) return output;
    output.terms = places_[instruction.operands[1]];
    if (code_[instruction.operands[0]].varies == with_column && plan_.columns_ <= widest_pattern) {
      const std::size_t lanes = widest_pattern * sizeof(Word) / plan_.lane_bytes();
      output.pattern = reinterpret_cast<Word*>(plan_.allocate(lanes));
    }
    return output;
  }

  void add_step(Id id) {
    const Instruction& instruction = code_[id];
    KernelCall call{.result = places_[id],
                    .arity = instruction.arity,
                    .immediate = instruction.immediate,
                    .failures = &plan_.failures_};
    call.operands.fill(places_[instruction.operands[0]]);
    for (std::size_t i = 0; i < instruction.arity; ++i) {
      const Id operand = instruction.operands[i];
      const bool constant = code_.is_constant(operand);
      call.operands[i] =
          constant || instruction.varies != with_both ? places_[operand] : at_each_point(operand);
      call.strides[i] = constant ? 0 : group_lanes;
    }
    const bool shifts = instruction.op == Op::sar || instruction.op == Op::mulshift;
    const bool suits = !shifts || code_.is_constant(instruction.arguments().back());
    const Kernel kernel = suits ? vector_kernel(instruction.op, plan_.bits_) : nullptr;
    plan_.steps_[instruction.varies].push_back(
        {kernel != nullptr ? kernel : scalar_kernel(instruction.op, plan_.bits_), call});
  }

  Plan& plan_;
  Code& code_;
  std::vector<std::byte*> places_;
  std::vector<std::byte*> spreads_;
};

Plan::Plan(std::span<const Expr> roots, std::span<const Input> inputs, std::size_t columns)
    : columns_(columns), outputs_(roots.size()) {
  Code flat;
  for (const int bits : {32, 64}) {
    Code code;
    const Target target{
        .checks = Checks::deferring, .bits = bits, .multiply_shift = true, .has_loops = true};
    lower(roots, inputs, target, nullptr, code);
    if (code.size() > most_instructions) fail(Errc::limit, "too many instructions for lanes");
    if (bits == 32 && !suits_narrow_lanes(code)) continue;
    flatten(code, inputs.size(), flat);
    break;
  }
  bits_ = flat.bits;
  transfers_ = transfers(bits_);
  for (const Input& input : inputs) inputs_.push_back({nullptr, input.bounds});
  const Layout layout(*this, flat);
  run_steps(0, block_lanes);
}

// The line between blocks takes stray writes, and keeps blocks out of the same cache sets.
std::byte* Plan::allocate(std::size_t lanes) {
  const std::size_t lines = lanes * lane_bytes() / sizeof(Line) + 1;
  if (lines > lines_left_) lines_left_ = storage_.emplace_back(4 * (block_lanes / 8 + 1)).size();
  lines_left_ -= lines;
  return storage_.back()[lines_left_].bytes.data();
}

bool Plan::load(std::size_t input, const InputColumn& array, std::size_t first, std::size_t count) {
  prefetch();
  Port& port = inputs_[input];
  if (port.lanes == nullptr) port.lanes = allocate(block_lanes);
  if (array.type() != Type::boolean) {
    return transfers_.load(static_cast<const Word*>(array.data()) + first, count, port.bounds,
                           port.lanes);
  }
  const auto* const truths = static_cast<const bool*>(array.data()) + first;
  if (bits_ == 32) {
    std::copy_n(truths, count, reinterpret_cast<std::int32_t*>(port.lanes));
  } else {
    std::copy_n(truths, count, reinterpret_cast<Word*>(port.lanes));
  }
  return true;
}

void Plan::expect(const void* memory, std::size_t bytes) {
  expected_.emplace_back(static_cast<const std::byte*>(memory), bytes);
  // Each array is loaded or stored once.
  passes_left_ = expected_.size() + steps_[with_column].size();
}

void Plan::prefetch() {
  if (passes_left_ == 0) return;
  for (std::span<const std::byte>& memory : expected_) {
    const std::size_t share = memory.size() / sizeof(Line) / passes_left_ * sizeof(Line);
    for (std::size_t at = 0; at < share; at += sizeof(Line)) __builtin_prefetch(&memory[at], 0, 2);
    memory = memory.subspan(share);
  }
  --passes_left_;
}

void Plan::run_steps(Loops varies, std::size_t lanes) {
  const std::size_t whole_groups = (lanes + group_lanes - 1) / group_lanes * group_lanes;
  for (const Step& step : steps_[varies]) {
    prefetch();
    step.kernel(step.call, whole_groups);
  }
}

void Plan::run_rows(std::size_t counter, std::size_t first, std::size_t rows) {
  if (std::byte* const lanes = inputs_[counter].lanes) {
    transfers_.count(static_cast<Word>(first), 1, rows, lanes);
  }
  run_steps(with_row, rows);
}

void Plan::run_columns(std::size_t counter, std::size_t first, Tile tile) {
  if (std::byte* const lanes = inputs_[counter].lanes) {
    transfers_.count(static_cast<Word>(first), tile.rows, tile.width, lanes);
  }
  run_steps(with_column, tile.lanes());
  for (const Output& output : outputs_) {
    if (output.pattern != nullptr) transfers_.store(output.lanes, tile.width, output.pattern);
  }
}

const Failures& Plan::run_tile(std::size_t row, Tile tile, std::span<const OutputColumn> results,
                               std::size_t first) {
  if (std::exchange(failures_.any, false)) failed_lanes_.fill(0);
  const std::size_t offset = row * lane_bytes();
  for (const auto& [rows, points] : spreads_) {
    transfers_.spread(rows + offset, tile.rows, tile.width, points);
  }
  run_steps(with_both, tile.lanes());
  for (std::size_t i = 0; i < results.size(); ++i) {
    prefetch();
    const auto [lanes, terms, pattern] = outputs_[i];
    if (results[i].type() == Type::boolean) {
      transfers_.store_booleans(lanes, tile.lanes(), static_cast<bool*>(results[i].data()) + first);
      continue;
    }
    Word* const to = static_cast<Word*>(results[i].data()) + first;
    if (terms == nullptr) {
      transfers_.store(lanes, tile.lanes(), to);
    } else if (pattern == nullptr) {
      // The next tile of wide rows lies a whole row on, where the processor does not expect it.
      const bool leaps =
          tile.width < columns_ && first + tile.width + columns_ <= results[i].size();
      transfers_.store_sums(lanes, terms + offset, tile.rows, tile.width, to, leaps ? columns_ : 0);
    } else {
      transfers_.store_pattern(pattern, terms + offset, tile.rows, tile.width, to);
    }
  }
  expected_.clear();
  return failures_;
}

}  // namespace symwalk::machine
