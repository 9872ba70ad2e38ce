#include "builder.hpp"

#include <algorithm>

#include "semantics.hpp"

namespace symwalk::machine {

Builder::Builder(Code& code, const Target& target)
    : code_(code), target_(target), word_(Bounds::of_width(target.bits)) {
  code.bits = target.bits;
}

Id Builder::append(const Instruction& instruction) {
  if (!choices_.empty()) {
    Instruction& choice = code_[choices_.back().first];
    choice.varies |= instruction.varies;
    choice.effect = choice.effect || instruction.effect;
  }
  code_.instructions.push_back(instruction);
  return code_.size() - 1;
}

Id Builder::intern(Instruction& instruction, bool may_leave_arm) {
  const auto& [a, b, c, unused] = instruction.operands;
  const Unsigned header =
      static_cast<Unsigned>(instruction.op) | Unsigned{a} << 8U | Unsigned{b ^ (c << 12U)} << 36U;
  const std::uint32_t hash = detail::mix(detail::mix(0, header), instruction.immediate);
  const auto same = [&](Id id) {
    const Instruction& other = code_[id];
    return other.op == instruction.op && other.operands == instruction.operands &&
           other.immediate == instruction.immediate && other.type == instruction.type;
  };
  if (const auto at = lasting_.find(hash, same); at != detail::absent) return lasting_[at];
  if (const auto at = scoped_.find(hash, same); at != detail::absent) return scoped_[at];

  instruction.nested = !choices_.empty() && !may_leave_arm;
  const Id id = append(instruction);
  if (instruction.nested) {
    scoped_.push(hash, id);
  } else {
    lasting_.push(hash, id);
  }
  return id;
}

// Only what would be right and harmless without the branch's condition leaves its arm.
bool Builder::may_leave_arm(const Instruction& instruction) const {
  const Op op = instruction.op;
  if (!target_.has_loops || target_.checks == Checks::deferring || instruction.varies != 0) {
    return false;
  }
  const bool needs_promise = (is_division(op) && op != Op::udiv && op != Op::umod) ||
                             op == Op::shl || op == Op::to_int || op == Op::ratio || op == Op::fdiv;
  if (can_fail(op) || needs_promise) return false;
  const bool total = op == Op::reciprocal || op == Op::ceil_log2;
  return std::ranges::none_of(instruction.arguments(), [&](Id operand) {
    return code_[operand].nested || (code_[operand].narrowed && !total);
  });
}

Id Builder::emit(Op op, Type type, std::initializer_list<Id> operands, Bounds bounds,
                 Word immediate) {
  Instruction instruction{.op = op, .type = type, .immediate = immediate, .bounds = bounds};
  bool all_constant = true;
  for (const Id operand : operands) {
    instruction.operands[instruction.arity++] = operand;
    instruction.varies |= code_[operand].varies;
    all_constant = all_constant && is_constant(operand);
  }
  if (all_constant && !can_fail(op)) {
    const auto word = [&](std::size_t i) { return code_[instruction.operands[i]].immediate; };
    return constant(fold(op, target_.bits, word(0), word(1), word(2)), type);
  }
  instruction.effect = can_fail(op) && target_.checks != Checks::none;
  const bool known = type != Type::real && bounds.is_point();
  if (known && !instruction.effect) return constant(bounds.lo, type);

  const Id id = intern(instruction, !choices_.empty() && may_leave_arm(instruction));
  if (known) return constant(bounds.lo, type);
  // An instruction met again may be known better here than where it was made.
  if (type != Type::real && !bounds.contains(code_[id].bounds)) narrow(id, bounds);
  return id;
}

Id Builder::integer(Op op, std::initializer_list<Id> operands, WideBounds bounds) {
  return emit(op, Type::integer, operands, clamped(bounds));
}

Bounds Builder::clamped(WideBounds bounds) const {
  if (fits(bounds)) return {static_cast<Word>(bounds.lo), static_cast<Word>(bounds.hi)};
  const auto clamp = [&](Wide value) {
    return static_cast<Word>(std::clamp<Wide>(value, word_.lo, word_.hi));
  };
  return {clamp(bounds.lo), clamp(bounds.hi)};
}

Id Builder::constant(Word value, Type type) {
  Instruction instruction{.type = type, .immediate = value, .bounds = {value, value}};
  return intern(instruction, true);
}

Id Builder::input(std::size_t position, Type type, WideBounds bounds, Loops varies) {
  if (type == Type::integer && !fits(bounds)) {
    if (bounds.lo > word_.hi || bounds.hi < word_.lo) return never(Errc::overflow);
    code_.may_overflow = true;
  }
  const Bounds allowed = type == Type::real ? Bounds{} : clamped(bounds);
  const bool deferring = target_.checks == Checks::deferring;
  Instruction instruction{.op = Op::input,
                          .type = type,
                          .varies = varies,
                          .effect = deferring && !target_.has_loops && allowed != Bounds{},
                          .immediate = static_cast<Word>(position),
                          .bounds = allowed};
  return intern(instruction, !deferring);
}

void Builder::output(std::size_t position, Id value) {
  append({.op = Op::output,
          .type = code_[value].type,
          .arity = 1,
          .varies = code_[value].varies,
          .effect = true,
          .operands = {value},
          .immediate = static_cast<Word>(position)});
}

Id Builder::never(Errc reason, Type type) {
  fail_if(constant(1, Type::boolean), reason);
  return constant(type == Type::real ? word_of(1.0) : 1, type);
}

Id Builder::settled(Id value) {
  const Instruction& instruction = code_[value];
  const bool known = instruction.op != Op::constant && instruction.type != Type::real &&
                     instruction.bounds.is_point();
  return known ? constant(instruction.bounds.lo, instruction.type) : value;
}

void Builder::narrow(Id value, WideBounds known) {
  Instruction& instruction = code_[value];
  const Wide lo = std::max<Wide>(instruction.bounds.lo, known.lo);
  const Wide hi = std::min<Wide>(instruction.bounds.hi, known.hi);
  // If nothing is left, no point gets here, and the old bounds are as good as any.
  if (lo > hi || (lo == instruction.bounds.lo && hi == instruction.bounds.hi)) return;
  if (!choices_.empty()) {
    undo_.push_back({value, instruction.bounds, instruction.narrowed});
    instruction.narrowed = true;
  }
  instruction.bounds = {static_cast<Word>(lo), static_cast<Word>(hi)};
}

void Builder::fail_if(Id condition, Errc reason) {
  if (is(condition, 0)) return;
  if (is(condition, 1) && choices_.empty() && !doom_) doom_ = reason;
  if (reason == Errc::overflow) code_.may_overflow = true;
  if (target_.checks != Checks::none) emit(Op::fail_if, Type::boolean, {condition}, {0, 1});
}

void Builder::require(Id a, Kind kind, Word limit, Errc reason) {
  if (kind == Kind::ne && !bounds(a).contains(limit)) return;
  const Id bound = constant(limit);
  fail_if(compare(negated_comparison(kind), a, bound), reason);
  assume_comparison(kind, a, bound);
}

}  // namespace symwalk::machine
