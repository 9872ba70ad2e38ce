#include "algebra/state.hpp"
#include "symwalk/ginac.hpp"

namespace symwalk {
namespace {

std::optional<GiNaC::ex> raised(Analyzer::State& state, const std::optional<Expr>& expr) {
  return expr.transform([&](Expr found) { return state.ginac().raise(found); });
}

}  // namespace

GinacBridge& Analyzer::State::ginac() {
  if (!bridge) bridge = std::make_shared<GinacBridge>(program);
  return *bridge;
}

Expr Analyzer::State::lower_ginac(AnyExpr expr, const SymbolTypes& types) {
  return ginac().lower(expr.ginac(), types);
}

std::uint32_t Analyzer::State::bridge_mark() const { return bridge->mark(); }

void Analyzer::State::forget_bridge(std::uint32_t mark) const noexcept {
  bridge->forget_since(mark);
}

GiNaC::ex Analyzer::raise(Expr expr) { return state_->ginac().raise(expr); }

GiNaC::ex Analyzer::simplify(const GiNaC::ex& expr) {
  const Expr input = state_->lower(expr);
  const Expr result = state_->simplify(input);
  if (result.is(input)) return expr;
  // GiNaC multiplies a number into a sum, which may undo what was gained.
  GiNaC::ex raised = raise(result);
  return result.arity() == 0 || cost_of(raised) < cost_of(input) ? raised : expr;
}

GiNaC::ex Analyzer::expand(const GiNaC::ex& expr) {
  return raise(state_->expand(state_->lower(expr)));
}

std::optional<GiNaC::ex> Analyzer::solve(const GiNaC::ex& comparison, const GiNaC::ex& symbol) {
  const Expr unknown = state_->lower_symbol(symbol, "solve");
  return raised(*state_, state_->solve(state_->lower(comparison, Type::boolean, "solve"), unknown));
}

SymbolicBounds<GiNaC::ex> Analyzer::symbolic_bounds(const GiNaC::ex& expr,
                                                    std::span<const GiNaC::ex> loops) {
  std::vector<Expr> symbols;
  for (const GiNaC::ex& loop : loops)
    symbols.push_back(state_->lower_symbol(loop, "symbolic_bounds"));
  const auto [lo, hi] =
      state_->symbolic_bounds(state_->lower(expr, Type::integer, "symbolic_bounds"), symbols);
  return {raised(*state_, lo), raised(*state_, hi)};
}

GiNaC::ex Analyzer::stride(const GiNaC::ex& expr, const GiNaC::ex& variable) {
  const Expr symbol = state_->lower_symbol(variable, "stride");
  return raise(state_->stride(state_->lower(expr, Type::integer, "stride"), symbol));
}

VectorStride<GiNaC::ex> Analyzer::vector_stride(const GiNaC::ex& expr, const GiNaC::ex& variable,
                                                std::int64_t lanes) {
  const Expr symbol = state_->lower_symbol(variable, "vector_stride");
  const auto found =
      state_->vector_stride(state_->lower(expr, Type::integer, "vector_stride"), symbol, lanes);
  return {found.lanes, raised(*state_, found.stride)};
}

}  // namespace symwalk
