#include <algorithm>

#include "builder.hpp"

namespace symwalk::machine {
namespace {

constexpr Bounds truth_values{0, 1};
/// A mispredicted branch costs more than this many simple instructions.
constexpr Id most_speculated = 12;

}  // namespace

std::optional<bool> Builder::decide(Kind kind, Id a, Id b) const {
  if (kind == Kind::gt || kind == Kind::ge) {
    kind = mirrored_comparison(kind);
    std::swap(a, b);
  }
  if (a == b) return kind == Kind::eq || kind == Kind::le;
  const Bounds x = bounds(a);
  const Bounds y = bounds(b);
  if (kind == Kind::lt && (x.hi < y.lo || x.lo >= y.hi)) return x.hi < y.lo;
  if (kind == Kind::le && (x.hi <= y.lo || x.lo > y.hi)) return x.hi <= y.lo;
  if (kind == Kind::lt || kind == Kind::le) return std::nullopt;

  // Compilers warn of a comparison that a constant mask settles, so it must not be printed.
  const auto masked_apart = [&](Id masked, Id other) {
    const Instruction& bits = code_[masked];
    if ((bits.op != Op::bit_and && bits.op != Op::bit_or) || !is_constant(other)) return false;
    const Word value = code_[other].immediate;
    return std::ranges::any_of(bits.arguments(), [&](Id mask) {
      const Word given = code_[mask].immediate;
      return is_constant(mask) && (bits.op == Op::bit_and ? value & given : value | given) != value;
    });
  };
  if (x.hi < y.lo || y.hi < x.lo || masked_apart(a, b) || masked_apart(b, a)) {
    return kind == Kind::ne;
  }
  return std::nullopt;
}

Id Builder::compare(Kind kind, Id a, Id b) {
  const Type type = code_[a].type;
  if (type == Type::real) {
    return emit(comparison_op(kind, Op::feq), Type::boolean, {a, b}, truth_values);
  }
  if (const auto truth = decide(kind, a, b)) return constant(*truth ? 1 : 0, Type::boolean);
  if (type == Type::boolean && (is_constant(a) || is_constant(b))) {
    if (is_constant(a)) std::swap(a, b);
    return is(b, 1) == (kind == Kind::eq) ? a : logical_not(a);
  }
  return emit(comparison_op(kind), Type::boolean, {a, b}, truth_values);
}

Id Builder::logical_not(Id a) {
  const Op op = code_[a].op;
  const auto operands = code_[a].operands;
  if (op == Op::logical_not) return operands[0];
  if (is_int_comparison(op)) {
    return compare(negated_comparison(comparison_kind(op)), operands[0], operands[1]);
  }
  return emit(Op::logical_not, Type::boolean, {a}, truth_values);
}

Id Builder::select(Id condition, Id yes, Id no) {
  if (is_constant(condition) || yes == no) return is(condition, 0) ? no : yes;
  const Type type = code_[yes].type;
  if (type == Type::boolean && is_constant(yes) && is_constant(no)) {
    return is(yes, 1) ? condition : logical_not(condition);
  }
  const Bounds x = bounds(yes);
  const Bounds y = bounds(no);
  return emit(Op::select, type, {condition, yes, no}, {std::min(x.lo, y.lo), std::max(x.hi, y.hi)});
}

void Builder::assume_comparison(Kind kind, Id a, Id b) {
  if (kind == Kind::gt || kind == Kind::ge) {
    kind = mirrored_comparison(kind);
    std::swap(a, b);
  }
  const Bounds x = bounds(a);
  const Bounds y = bounds(b);
  if (kind == Kind::ne) {
    const auto without = [](Bounds from, Bounds point) -> WideBounds {
      if (!point.is_point()) return from;
      return {Wide{from.lo} + (from.lo == point.lo ? 1 : 0),
              Wide{from.hi} - (from.hi == point.lo ? 1 : 0)};
    };
    narrow(a, without(x, y));
    narrow(b, without(y, x));
  } else if (kind == Kind::eq) {
    narrow(a, y);
    narrow(b, x);
  } else {
    const int gap = kind == Kind::lt ? 1 : 0;
    narrow(a, {x.lo, Wide{y.hi} - gap});
    narrow(b, {Wide{x.lo} + gap, y.hi});
  }
}

void Builder::assume(Id condition, bool truth) {
  narrow(condition, truth ? WideBounds{1, 1} : WideBounds{0, 0});
  const Instruction& test = code_[condition];
  if (!is_int_comparison(test.op)) return;
  const Kind kind = comparison_kind(test.op);
  assume_comparison(truth ? kind : negated_comparison(kind), test.operands[0], test.operands[1]);
}

void Builder::rewind(Mark to) {
  scoped_.truncate(to.shared);
  for (; undo_.size() > to.undo; undo_.pop_back()) {
    const Narrowing& last = undo_.back();
    code_[last.value].bounds = last.bounds;
    code_[last.value].narrowed = last.narrowed;
  }
}

Id Builder::marker(Op op, Id choice, Id operand) {
  Instruction instruction{.op = op, .nested = true, .choice = choice};
  if (operand != no_value) {
    instruction.operands[instruction.arity++] = operand;
    instruction.varies = code_[operand].varies;
  }
  if (op == Op::yield) {
    Bounds& all = code_[choice].bounds;
    const Bounds one = bounds(operand);
    const bool first = choices_.back().second.arms++ == 0;
    all = first ? one : Bounds{std::min(all.lo, one.lo), std::max(all.hi, one.hi)};
  }
  return append(instruction);
}

Id Builder::open(Type type) {
  const Id choice = append({.op = Op::open, .type = type, .nested = !choices_.empty()});
  choices_.push_back({choice, {.outside = mark()}});
  return choice;
}

void Builder::begin_arm(Id choice, Id condition, bool truth) {
  OpenChoice& current = choices_.back().second;
  current.branch = marker(truth ? Op::when : Op::unless, choice, condition);
  current.arm = mark();
  assume(condition, truth);
}

void Builder::end_arm(Id choice, Id value) {
  OpenChoice& current = choices_.back().second;
  if (current.arms == 0) {
    current.first_branch = current.branch;
    current.first_value = value;
  }
  marker(Op::yield, choice, value);
  rewind(current.arm);
  assume(code_[current.branch].operands[0], code_[current.branch].op == Op::unless);
}

// In our own back ends an instruction that neither fails nor divides is harmless on any operands.
bool Builder::is_worth_speculating(Id choice) const {
  if (target_.checks != Checks::deferring || code_.size() - choice > most_speculated) return false;
  return std::ranges::none_of(
      std::span<const Instruction>(code_.instructions).subspan(choice + 1),
      [](const Instruction& inner) { return can_fail(inner.op) || is_division(inner.op); });
}

Id Builder::close(Id choice, Id value) {
  marker(Op::yield, choice, value);
  const OpenChoice current = choices_.back().second;
  const bool speculate = current.arms == 2 && is_worth_speculating(choice);
  marker(Op::close, choice, no_value);
  rewind(current.outside);
  choices_.pop_back();
  if (!choices_.empty()) {
    Instruction& outer = code_[choices_.back().first];
    outer.varies |= code_[choice].varies;
    outer.effect = outer.effect || code_[choice].effect;
  }
  if (!speculate) return settled(choice);

  // Unused, the markers are pruned, which leaves both arms to run. Each arm's bounds hold only
  // where it is taken, so neither value may stand in for the select.
  code_[choice].effect = false;
  const Id condition = code_[current.first_branch].operands[0];
  const bool direct = code_[current.first_branch].op == Op::when;
  return emit(
      Op::select, code_[choice].type,
      {condition, direct ? current.first_value : value, direct ? value : current.first_value},
      bounds(choice));
}

}  // namespace symwalk::machine
