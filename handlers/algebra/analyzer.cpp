#include "symwalk/analyzer.hpp"

#include <ostream>

#include "algebra/state.hpp"
#include "symwalk/builders.hpp"

namespace symwalk {

std::ostream& operator<<(std::ostream& out, Verdict verdict) {
  if (verdict == Verdict::unknown) return out << "unknown";
  return out << (verdict == Verdict::always ? "true" : "false");
}

Expr Analyzer::State::lower(AnyExpr expr, Type wanted, std::string_view operation) {
  const Expr node = lower(expr);
  if (node.type() != wanted) {
    fail(Errc::type, operation, " needs an expression of type ", wanted, ", but ", excerpt(node),
         " is of type ", node.type());
  }
  return node;
}

Expr Analyzer::State::lower_symbol(AnyExpr symbol, std::string_view operation) {
  const Expr node = lower(symbol, Type::integer, operation);
  if (node.kind() != Kind::symbol)
    fail(Errc::invalid_argument, operation, " needs a symbol, not ", excerpt(node));
  return node;
}

Analyzer::Analyzer() : Analyzer(Options{}) {}
Analyzer::Analyzer(Options options) : state_(std::make_unique<State>(nullptr, options)) {}
Analyzer::Analyzer(Program& program) : Analyzer(program, Options{}) {}
Analyzer::Analyzer(Program& program, Options options)
    : state_(std::make_unique<State>(&program, options)) {}
Analyzer::Analyzer(Analyzer&&) noexcept = default;
Analyzer& Analyzer::operator=(Analyzer&&) noexcept = default;
Analyzer::~Analyzer() = default;

Program& Analyzer::program() {
  state_->exposed = true;
  return state_->program;
}

Expr Analyzer::lower(AnyExpr expr) { return state_->expose(state_->lower(expr)); }

void Analyzer::push() {
  state_->scopes.push_back({state_->program.size(), state_->bridge ? state_->bridge_mark() : 0});
  state_->base.push();
}

void Analyzer::pop() {
  if (depth() == 0) fail(Errc::invalid_argument, "pop was called with no scope open");
  pop_to(depth() - 1);
}

std::size_t Analyzer::depth() const { return state_->scopes.size(); }

void Analyzer::pop_to(std::size_t depth) noexcept {
  if (!state_ || depth >= state_->scopes.size()) return;
  const State::Scope scope = state_->scopes[depth];
  state_->scopes.erase(state_->scopes.begin() + static_cast<std::ptrdiff_t>(depth),
                       state_->scopes.end());
  state_->base.pop_to(depth);
  if (state_->bridge) state_->forget_bridge(scope.bridge);
  if (!state_->exposed) state_->program.truncate(scope.nodes);
}

void Analyzer::bound(AnyExpr symbol, const Range& range) {
  const Expr node = symbol.is_ginac()
                        ? state_->lower(symbol, [&](std::string_view) { return range.type(); })
                        : state_->lower(symbol);
  if (node.kind() != Kind::symbol) {
    fail(Errc::invalid_argument, excerpt(node),
         " is not a symbol; to bound an expression, assume a comparison");
  }
  if (range.type() == node.type() && !range.empty()) {
    state_->base.bound(node, range);
  } else {
    state_->base.bound(node, declared_range(node, range));
  }
}

void Analyzer::bound(const Ranges& ranges) {
  for (std::uint32_t i = 0; i < ranges.size(); ++i) {
    const auto& [name, range] = ranges[i];
    const Expr known = state_->program.find_symbol(name.text());
    bound(known.valid() ? known : state_->program.symbol(name.text(), range.type()), range);
  }
}

void Analyzer::assume(AnyExpr fact) {
  state_->base.add(state_->lower(fact, Type::boolean, "assume"), true, false);
}

void Analyzer::suppose(AnyExpr condition, bool truth) {
  state_->base.add(state_->lower(condition, Type::boolean, "suppose"), truth, true);
}

std::vector<Expr> Analyzer::facts() const {
  std::vector<Expr> all;
  for (const auto& each : state_->base.assumptions()) {
    all.push_back(state_->expose(each.truth ? each.condition : not_(each.condition)));
  }
  return all;
}

Range Analyzer::bounds_of(AnyExpr symbol) {
  const Expr node = state_->lower(symbol);
  if (node.kind() != Kind::symbol) fail(Errc::invalid_argument, excerpt(node), " is not a symbol");
  return quick_range(node);
}

Range Analyzer::range(AnyExpr expr) { return state_->range(state_->lower(expr)); }

Range Analyzer::quick_range(AnyExpr expr) {
  return state_->base.declared().of(state_->lower(expr));
}

Verdict Analyzer::prove(AnyExpr goal) {
  return state_->prove(state_->lower(goal, Type::boolean, "prove"), true);
}

bool Analyzer::holds(AnyExpr goal) {
  return state_->prove(state_->lower(goal, Type::boolean, "holds"), false) == Verdict::always;
}

Expr Analyzer::simplify(Expr expr) { return state_->expose(state_->simplify(state_->lower(expr))); }

Expr Analyzer::expand(Expr expr) { return state_->expose(state_->expand(state_->lower(expr))); }

std::optional<Expr> Analyzer::solve(Expr comparison, Expr symbol) {
  state_->exposed = true;
  const Expr condition = state_->lower(comparison, Type::boolean, "solve");
  return state_->solve(condition, state_->lower_symbol(symbol, "solve"));
}

SymbolicBounds<Expr> Analyzer::symbolic_bounds(Expr expr, std::span<const Expr> loops) {
  state_->exposed = true;
  std::vector<Expr> symbols;
  for (const Expr loop : loops) symbols.push_back(state_->lower_symbol(loop, "symbolic_bounds"));
  return state_->symbolic_bounds(state_->lower(expr, Type::integer, "symbolic_bounds"), symbols);
}

Expr Analyzer::stride(Expr expr, Expr variable) {
  const Expr index = state_->lower(expr, Type::integer, "stride");
  return state_->expose(state_->stride(index, state_->lower_symbol(variable, "stride")));
}

VectorStride<Expr> Analyzer::vector_stride(Expr expr, Expr variable, std::int64_t lanes) {
  state_->exposed = true;
  const Expr index = state_->lower(expr, Type::integer, "vector_stride");
  return state_->vector_stride(index, state_->lower_symbol(variable, "vector_stride"), lanes);
}

}  // namespace symwalk
