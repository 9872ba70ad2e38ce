#include "code.hpp"

namespace symwalk::machine {

void prune(Code& code) {
  const auto live = [&](const Instruction& instruction) {
    const Instruction& owner = is_marker(instruction.op) ? code[instruction.choice] : instruction;
    return owner.effect || owner.uses != 0;
  };
  for (Instruction& instruction : code.instructions) instruction.uses = 0;

  // A choice's value is used only after its `close`, so its fate is known by then.
  detail::SmallVector<Id, 64> places;
  places.resize(code.size(), no_value);
  for (Id id = code.size(); id-- > 0;) {
    if (!live(code[id])) continue;
    places[id] = 0;
    for (const Id operand : code[id].arguments()) ++code[operand].uses;
  }

  Id kept = 0;
  for (Id id = 0; id < code.size(); ++id) {
    if (places[id] == no_value) continue;
    places[id] = kept;
    if (kept != id) code[kept] = code[id];
    Instruction& moved = code[kept++];
    for (std::size_t i = 0; i < moved.arity; ++i) moved.operands[i] = places[moved.operands[i]];
    if (is_marker(moved.op)) moved.choice = places[moved.choice];
  }
  code.instructions.truncate(kept);
}

}  // namespace symwalk::machine
