// How a trace decides questions, and what it records for them.

#include <algorithm>

#include "env/trace.hpp"
#include "symwalk/builders.hpp"
#include "symwalk/evaluate.hpp"

namespace symwalk::detail {
namespace {

/// Where a signature's parameters begin. Other parentheses may come first: in a result type such
/// as `function<int()>`, and in Clang's `(anonymous namespace)`.
std::size_t parameters_at(std::string_view signature) {
  int angles = 0;
  for (std::size_t i = 0; i < signature.size(); ++i) {
    const std::string_view rest = signature.substr(i);
    angles += static_cast<int>(rest[0] == '<') - static_cast<int>(rest[0] == '>');
    if (rest[0] == '(' && angles <= 0 && !rest.starts_with("(anonymous ")) return i;
  }
  return signature.find('(');
}

/// `forward`, from the compiler's `Sizes Net::forward(const Sizes&) const`.
std::string function_name(std::string_view signature) {
  signature = signature.substr(0, parameters_at(signature));
  if (signature.ends_with('>')) return std::string(signature);
  return std::string(signature.substr(signature.find_last_of(" :*&") + 1));
}

}  // namespace

std::uint64_t Trace::push_frame(Frame frame) {
  frames_.emplace(frames_pushed_, std::move(frame));
  return frames_pushed_++;
}

Stack Trace::stack_at(Location where) const {
  Stack stack = options_.host_stack ? options_.host_stack() : Stack();
  for (const auto& [key, frame] : frames_) stack.push_back(frame);
  if (where.line() != 0) {
    stack.push_back({where.file_name(), where.line(), function_name(where.function_name())});
  }
  return stack;
}

bool Trace::is_backed(Expr expr) const {
  return hints_.size() == symbols_.all().size() ||
         std::ranges::all_of(symbols_of(expr),
                             [&](Expr symbol) { return symbols_[symbol].hint.has_value(); });
}

void Trace::record(Expr condition, Location where,
                   const std::optional<std::string_view>& assertion) {
  const Stack stack = stack_at(where);
  const bool backed = is_backed(condition);
  if (backed) {
    using Cause = Premise::Cause;
    premises_.push_back({{condition, stack}, assertion ? Cause::assertion : Cause::branch});
  }
  if (backed && !assertion) {
    guards_.push_back({condition, stack});
  } else {
    assertions_.push_back({condition, stack, std::string(assertion.value_or(""))});
  }
  // First, since an equality that is a fact solves to True.
  if (!backed && condition.kind() == Kind::eq) learn_definition(condition);
  analyzer_.assume(condition);
  known_.insert(condition);
}

void Trace::learn_definition(Expr equality) {
  equality = substitute(equality, definitions_);
  std::vector<Expr> unbacked = symbols_of(equality);
  std::erase_if(unbacked, [&](Expr symbol) { return symbols_[symbol].hint.has_value(); });
  if (unbacked.size() != 1 || equality.operand(0).type() != Type::integer) return;
  const std::optional<Expr> solved = analyzer_.solve(equality, unbacked[0]);
  if (solved && solved->kind() == Kind::eq && solved->operand(0).is(unbacked[0]) &&
      is_backed(solved->operand(1))) {
    definitions_.set(unbacked[0], solved->operand(1));
  }
}

// A proof holds only where the condition is defined. So a proved condition may still leave its
// domain to be recorded, while a recorded one enforces its domain itself.
void Trace::rely_on(Expr condition, Location where,
                    const std::optional<std::string_view>& assertion) {
  if (suppressions_ > 0 || known_.contains(condition)) return;
  const Domain domain = domains_.of(condition);
  if (domain.complete && analyzer_.holds(condition)) {
    for (const Expr needed : domain.conditions) {
      if (!known_.contains(needed) && !analyzer_.holds(needed)) record(needed, where, assertion);
    }
  } else {
    record(condition, where, assertion);
    for (const Expr needed : domain.conditions) analyzer_.assume(needed);
  }
  known_.insert(condition);
  domains_.settle(condition);
}

void Trace::require_defined(const Traced& value, Location where) {
  if (suppressions_ > 0) return;
  const Expr expr = value.expr;
  const Domain domain = domains_.of(expr);
  for (const Expr needed : domain.conditions) {
    if (is_backed(needed)) {
      if (!try_evaluate(needed, hints_).value_or(false).boolean()) {
        rely_on(has_value(needed, false), where, std::nullopt);
        fail(Errc::undefined, symbols_.describe(expr),
             " is undefined: ", describe_falsehood(needed));
      }
      rely_on(needed, where, std::nullopt);
    } else if (!expect({needed, std::nullopt}, "an operation must be defined", where)) {
      fail(Errc::undefined, symbols_.describe(expr), " is undefined: ", describe_falsehood(needed));
    }
  }
  if (!domain.complete) {
    // True wherever the expression is defined, even for NaN.
    record(expr.type() == Type::real ? not_(lt(expr, expr)) : eq(expr, expr), where, std::nullopt);
  }
  domains_.settle(expr);
}

// A host may catch the error and trace on, so the way to it is guarded like any other branch.
void Trace::fail_undefined(Expr expr, Location where) {
  const auto is_false = [&](Expr needed) { return try_evaluate(needed, hints_) == Scalar(false); };
  const std::vector<Expr> conditions = domains_.of(expr).conditions;
  if (const auto culprit = std::ranges::find_if(conditions, is_false);
      culprit != conditions.end()) {
    rely_on(has_value(*culprit, false), where, std::nullopt);
  } else {
    // No condition says where a float overflows, so only these very inputs are known to fail.
    for (const Expr symbol : symbols_of(expr)) {
      rely_on(has_value(symbol, evaluate(symbol, hints_)), where, std::nullopt);
    }
  }
  evaluate(expr, hints_);
  fail(Errc::undefined, symbols_.describe(expr), " is undefined at the hints");
}

std::optional<Scalar> Trace::try_decide(const Traced& value, Location where) {
  if (value.hint) {
    rely_on(has_value(value.expr, *value.hint), where, std::nullopt);
    return value.hint;
  }
  if (known_.contains(value.expr)) return true;
  require_defined(value, where);
  const Expr defined = definitions_.size() == 0 ? value.expr : substitute(value.expr, definitions_);
  if (is_backed(defined)) return try_decide(with_hint(defined, where), where);
  if (defined.type() == Type::boolean) {
    const Verdict verdict = analyzer_.prove(defined);
    if (verdict != Verdict::unknown) return verdict == Verdict::always;
  } else if (std::optional<Scalar> only = analyzer_.range(defined).single_value()) {
    return only;
  }
  const Expr simple = analyzer_.simplify(defined);
  return is_backed(simple) ? try_decide(with_hint(simple, where), where) : std::nullopt;
}

Scalar Trace::decide(const Traced& value, Location where) {
  std::optional<Scalar> decided = try_decide(value, where);
  if (!decided) fail_undecided(value.expr, where);
  return std::move(*decided);
}

void Trace::fail_undecided(Expr expr, Location where) {
  constexpr std::size_t most_symbols = 12;
  std::string text = concat("cannot decide ", excerpt(expr), " at ", to_text(stack_at(where)),
                            ": it depends on a value that is known only at run time");
  std::vector<Expr> symbols = symbols_of(expr);
  std::ranges::stable_partition(symbols, [&](Expr symbol) { return !symbols_[symbol].hint; });
  symbols.resize(std::min(symbols.size(), most_symbols));
  for (const Expr symbol : symbols) {
    const ShapeSymbol& known = symbols_[symbol];
    text += concat("\n  ", symbol, " is ", shown_name(known), ", in ", analyzer_.range(symbol),
                   known.hint ? concat(", with the hint ", *known.hint) : ", with no hint",
                   ", made at ", to_text(known.stack));
  }
  if (expr.type() == Type::boolean) {
    text += concat("\ncheck(", excerpt(expr), ") or check(", excerpt(has_value(expr, false)),
                   ") would settle it; guard_or_false and guard_or_true take a default instead");
  } else {
    text += concat("\ncheck(", excerpt(expr), " == VALUE) would settle it");
  }
  throw Error(Errc::indeterminate, text);
}

bool Trace::proves(Expr condition) {
  if (known_.contains(condition)) return true;
  const Domain domain = domains_.of(condition);
  const auto holds = [&](Expr goal) { return analyzer_.holds(goal); };
  if (!domain.complete || !holds(condition) || !std::ranges::all_of(domain.conditions, holds)) {
    return false;
  }
  known_.insert(condition);
  return true;
}

bool Trace::expect(const Traced& condition, std::string_view message, Location where) {
  const Expr expr = condition.expr;
  if (condition.hint) {
    if (!condition.hint->boolean()) return decide(condition, where).boolean();
  } else if (!known_.contains(expr)) {
    if (analyzer_.holds(has_value(expr, false))) return false;
    Env<Expr> at_hints;
    for (const Expr symbol : symbols_of(expr)) {
      const std::optional<Scalar>& hint = symbols_[symbol].hint;
      if (hint) at_hints.set(symbol, program_.constant(*hint));
    }
    const Expr defined = substitute(expr, definitions_);
    if (is_backed(defined) && !with_hint(defined, where).hint.value_or(true).boolean()) {
      return decide({defined, false}, where).boolean();
    }
    // Such a fact would rule out the hints, and no guard on inputs says exactly why.
    if (at_hints.size() > 0 && analyzer_.holds(has_value(substitute(expr, at_hints), false))) {
      fail(Errc::contradiction, "the check ", describe_falsehood(expr));
    }
  }
  rely_on(expr, where, message);
  return true;
}

std::string Trace::describe_falsehood(Expr condition) const {
  constexpr std::size_t most_symbols = 12;
  std::string values;
  std::size_t shown = 0;
  for (const Expr symbol : symbols_of(condition)) {
    const ShapeSymbol& known = symbols_[symbol];
    if (!known.hint || shown == most_symbols) continue;
    values += concat(shown++ == 0 ? " at " : ", ", shown_name(known), " = ", *known.hint);
  }
  return concat(symbols_.describe(condition), " is false", values,
                is_backed(condition) ? "" : " by the ranges and checks so far");
}

}  // namespace symwalk::detail
