#include "symwalk/guard_set.hpp"

#include <algorithm>
#include <numeric>
#include <ostream>

#include "guards/guard_set_state.hpp"
#include "guards/minimize.hpp"
#include "symwalk/analyzer.hpp"
#include "symwalk/builders.hpp"
#include "symwalk/limits.hpp"

namespace symwalk {
namespace {

/// The places of some of the guards that are contradictory by themselves. Runs of guards are left
/// out while the rest stay so, the runs halving down to single guards.
std::vector<std::size_t> contradictory_core(std::span<const Expr> guards, const auto& satisfiable) {
  std::vector<std::size_t> core(guards.size());
  std::ranges::iota(core, 0);
  for (std::size_t run = core.size(); run > 1;) {
    run = (run + 1) / 2;
    for (std::size_t end = core.size(); end > 0;) {
      const std::size_t first = end - std::min(run, end);
      std::vector<std::size_t> rest;
      std::vector<Expr> exprs;
      for (std::size_t i = 0; i < core.size(); ++i) {
        if (i >= first && i < end) continue;
        rest.push_back(core[i]);
        exprs.push_back(guards[core[i]]);
      }
      if (!satisfiable(exprs)) core = std::move(rest);
      end = first;
    }
  }
  return core;
}

Expr imported_condition(GuardSet::State& state, Expr condition) {
  const Expr own = state.symbols.import(state.program, condition);
  if (own.type() != Type::boolean) {
    fail(Errc::type, "a guard or a fact must be a condition, but ", excerpt(own), " is of type ",
         own.type(), "; compare it with a value");
  }
  return own;
}

}  // namespace

GuardSet::GuardSet(std::vector<ShapeSymbol> symbols, std::span<const ShapeGuard> guards,
                   std::span<const Expr> facts) {
  const auto state = std::make_shared<State>();
  for (ShapeSymbol& symbol : symbols) {
    declared_range(state->program.symbol(symbol.name, symbol.range.type()), symbol.range);
    state->symbols.add(std::move(symbol));
  }

  // Reasoning makes many nodes, which need not be kept.
  Program scratch;
  std::vector<Expr> known;
  std::vector<Expr> given;
  for (const Expr fact : facts) {
    state->facts.push_back(imported_condition(*state, fact));
    known.push_back(scratch.import(state->facts.back()));
  }
  for (const ShapeGuard& guard : guards) {
    state->given.push_back({imported_condition(*state, guard.expr), guard.stack});
    given.push_back(scratch.import(state->given.back().expr));
  }

  const auto minimize = [&](std::span<const Expr> some) {
    return detail::minimize(scratch, state->symbols, known, some);
  };
  if (auto minimal = minimize(given)) {
    state->guards = std::move(*minimal);
  } else {
    state->contradictory = true;
    state->guards = {{scratch.constant(false), contradictory_core(given, minimize)}};
  }
  state->fates.assign(given.size(), Fate::redundant);
  for (Guard& guard : state->guards) {
    guard.expr = state->program.import(guard.expr);
    for (const std::size_t origin : guard.origins) {
      state->fates[origin] = state->contradictory ? Fate::contradictory : Fate::kept;
    }
  }
  state_ = state;
}

std::span<const GuardSet::Guard> GuardSet::guards() const { return state_->guards; }
std::span<const ShapeSymbol> GuardSet::symbols() const { return state_->symbols.all(); }
std::span<const ShapeGuard> GuardSet::given() const { return state_->given; }
std::span<const GuardSet::Fate> GuardSet::fates() const { return state_->fates; }
bool GuardSet::contradictory() const { return state_->contradictory; }

std::string GuardSet::describe(Expr expr) const {
  return state_->symbols.describe(expr, limits::text_bytes / 64);
}

std::vector<Range> GuardSet::implied_ranges() const {
  Analyzer analyzer;
  const std::vector<Expr> symbols = state_->symbols.declare_in(analyzer.program());
  for (const Expr symbol : symbols) analyzer.bound(symbol, state_->symbols[symbol].range);
  for (const Expr fact : state_->facts) analyzer.assume(fact);
  if (!contradictory()) {
    for (const Guard& guard : guards()) analyzer.assume(guard.expr);
  }
  std::vector<Range> ranges;
  ranges.reserve(symbols.size());
  for (const Expr symbol : symbols) {
    ranges.push_back(contradictory() ? Range::none(symbol.type()) : analyzer.range(symbol));
  }
  return ranges;
}

std::vector<GuardSet::State::Test> GuardSet::State::tests_in(Program& scratch) const {
  std::vector<Test> tests;
  const std::vector<Expr> declared = symbols.declare_in(scratch);
  for (std::size_t i = 0; i < declared.size(); ++i) {
    const Range& range = symbols.all()[i].range;
    for (const Expr bound :
         detail::range_conditions(declared[i], range, Range::all(range.type()))) {
      tests.push_back({bound, true, i});
    }
  }
  for (std::size_t i = 0; i < guards.size(); ++i) {
    tests.push_back({scratch.import(guards[i].expr), false, i});
  }
  return tests;
}

std::vector<SymbolName> GuardSet::State::parameters() const {
  std::vector<SymbolName> names;
  for (const ShapeSymbol& symbol : symbols.all()) names.emplace_back(symbol.name);
  return names;
}

Expr GuardSet::State::conjunction_in(Program& scratch) const {
  std::vector<Expr> conditions;
  for (const Test& test : tests_in(scratch)) conditions.push_back(test.condition);
  return conditions.empty() ? scratch.constant(true) : and_(conditions);
}

std::ostream& operator<<(std::ostream& out, const GuardSet& set) {
  for (const GuardSet::Guard& guard : set.guards()) {
    out << set.describe(guard.expr);
    const Stack& stack = set.given()[guard.origins.front()].stack;
    if (!stack.empty()) out << "  # " << to_text(stack);
    out << '\n';
  }
  return out;
}

}  // namespace symwalk
