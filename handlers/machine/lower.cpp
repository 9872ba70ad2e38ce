#include "lower.hpp"

#include "lowering.hpp"
#include "symwalk/interp.hpp"

namespace symwalk::machine {

struct LoweringWalker : Walker<Lowering> {
  using Walker::Walker;
};

Lowered Lowering::walk(Expr node) { return (*walker_)(node); }

Input Input::of(Expr symbol, const Range& range) {
  Input input{symbol};
  if (range.type() == Type::boolean) {
    const BoolRange truth = range.boolean();
    input.bounds = {truth.may_be_false ? 0 : 1, truth.may_be_true || !truth.may_be_false ? 1 : 0};
  } else if (range.type() == Type::integer && !range.empty()) {
    const Bound& lo = range.integer().lo();
    const Bound& hi = range.integer().hi();
    input.too_wide = lo > input.bounds.hi || hi < input.bounds.lo;
    if (lo.finite()) input.bounds.lo = lo.value().saturated();
    if (hi.finite()) input.bounds.hi = hi.value().saturated();
  }
  return input;
}

void Input::tighten(Analyzer& analyzer) {
  if (symbol.type() == Type::integer) bounds = of(symbol, analyzer.range(symbol)).bounds;
}

void lower(std::span<const Expr> roots, std::span<const Input> inputs, const Target& target,
           Analyzer* analyzer, Code& code) {
  Lowering lowering(roots, inputs, target, analyzer, code);
  LoweringWalker walker(lowering);
  lowering.run(walker);
  // A failed check narrows an input for what follows it, but not for the input's own check.
  for (Instruction& instruction : code.instructions) {
    if (instruction.op == Op::input) instruction.bounds = inputs[instruction.immediate].bounds;
  }
  prune(code);
}

}  // namespace symwalk::machine
