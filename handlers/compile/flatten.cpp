#include "flatten.hpp"

#include <algorithm>
#include <vector>

namespace symwalk::machine {
namespace {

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
    // Failures are gathered afresh in each tile.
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

/// One pass over the lanes in place of two.
void fuse_products(Code& code) {
  for (Instruction& sum : code.instructions) {
    if (sum.op != Op::add && sum.op != Op::sub) continue;
    const auto fuses = [&](Id id) {
      return code[id].op == Op::mul && code[id].uses == 1 && code[id].varies == sum.varies;
    };
    if (sum.op == Op::add && !fuses(sum.operands[1])) std::swap(sum.operands[0], sum.operands[1]);
    if (!fuses(sum.operands[1])) continue;
    const Instruction& product = code[sum.operands[1]];
    sum.op = sum.op == Op::add ? Op::mul_add : Op::mul_sub;
    sum.arity = 3;
    sum.operands = {product.operands[0], product.operands[1], sum.operands[0]};
  }
}

}  // namespace

void flatten(const Code& code, std::size_t inputs, Code& flat) {
  const Flattener flattener(code, inputs, flat);
  prune(flat);
  fuse_products(flat);
  prune(flat);
}

}  // namespace symwalk::machine
