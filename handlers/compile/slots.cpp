#include "slots.hpp"

#include <functional>
#include <queue>

namespace symwalk::machine {

// Control only ever moves forward, so a value is needed from its instruction to its last use.
Slots assign_slots(const Code& code, const std::function<bool(Id)>& needs_slot) {
  std::vector<Id> last_use(code.size());
  for (Id id = 0; id < code.size(); ++id) {
    last_use[id] = id;
    for (const Id operand : code[id].arguments()) last_use[operand] = id;
    if (is_marker(code[id].op)) last_use[code[id].choice] = id;
  }

  Slots slots{std::vector(code.size(), detail::absent)};
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> vacant;
  const auto release = [&](Id value, Id at) {
    if (last_use[value] != at || slots.of[value] == detail::absent) return;
    vacant.push(slots.of[value]);
    last_use[value] = no_value;
  };
  for (Id id = 0; id < code.size(); ++id) {
    const Instruction& instruction = code[id];
    for (const Id operand : instruction.arguments()) release(operand, id);
    if (instruction.op == Op::close) release(instruction.choice, id);
    if (!has_value(instruction.op) || code.is_constant(id) || !needs_slot(id)) continue;
    if (vacant.empty()) vacant.push(slots.count++);
    slots.of[id] = vacant.top();
    vacant.pop();
    release(id, id);
  }
  return slots;
}

}  // namespace symwalk::machine
