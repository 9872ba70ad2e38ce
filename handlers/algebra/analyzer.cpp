#include "symwalk/analyzer.hpp"

#include <ostream>

#include "range/range_walk.hpp"
#include "symwalk/ginac.hpp"

namespace symwalk {

struct Analyzer::State {
  explicit State(Program* given) : program(given != nullptr ? *given : own), bridge(program) {}
  struct Level {
    RangeWalk::Mark declared;
    RangeWalk::Mark ranges;
    std::size_t facts;
  };
  Program own;
  Program& program;
  GinacBridge bridge;
  RangeWalk declared;
  RangeWalk ranges;
  std::vector<Expr> facts;
  std::vector<Level> levels;
};

std::ostream& operator<<(std::ostream& out, Verdict verdict) {
  if (verdict == Verdict::unknown) return out << "unknown";
  return out << (verdict == Verdict::always ? "true" : "false");
}

Analyzer::Analyzer() : state_(std::make_unique<State>(nullptr)) {}
Analyzer::Analyzer(Options) : Analyzer() {}
Analyzer::Analyzer(Program& program) : state_(std::make_unique<State>(&program)) {}
Analyzer::Analyzer(Program& program, Options) : Analyzer(program) {}
Analyzer::Analyzer(Analyzer&&) noexcept = default;
Analyzer& Analyzer::operator=(Analyzer&&) noexcept = default;
Analyzer::~Analyzer() = default;

Program& Analyzer::program() { return state_->program; }
Expr Analyzer::lower(AnyExpr e) {
  return e.is_ginac() ? state_->bridge.lower(e.ginac()) : program().import(e.expr());
}
GiNaC::ex Analyzer::raise(Expr e) { return state_->bridge.raise(e); }
void Analyzer::push() {
  state_->levels.push_back({state_->declared.mark(), state_->ranges.mark(), state_->facts.size()});
}
void Analyzer::pop() { pop_to(depth() - 1); }
std::size_t Analyzer::depth() const { return state_->levels.size(); }
void Analyzer::pop_to(std::size_t depth) noexcept {
  if (depth >= state_->levels.size()) return;
  state_->declared.restore(state_->levels[depth].declared);
  state_->ranges.restore(state_->levels[depth].ranges);
  state_->facts.resize(state_->levels[depth].facts);
  state_->levels.resize(depth);
}
void Analyzer::bound(AnyExpr symbol, const Range& range) {
  const Expr node = lower(symbol);
  state_->declared.note(node, declared_range(node, range));
  state_->ranges.note(node, declared_range(node, range));
}
void Analyzer::bound(const Ranges& ranges) {
  for (std::uint32_t i = 0; i < ranges.size(); ++i) {
    const Expr known = program().find_symbol(ranges[i].symbol.text());
    bound(known.valid() ? known : program().symbol(ranges[i].symbol.text(), ranges[i].value.type()),
          ranges[i].value);
  }
}
void Analyzer::assume(AnyExpr fact) {
  state_->facts.push_back(lower(fact));
  suppose(state_->facts.back());
}
void Analyzer::suppose(AnyExpr condition, bool truth) {
  state_->ranges.assume(lower(condition), Range::point(truth));
}
std::vector<Expr> Analyzer::facts() const { return state_->facts; }
Range Analyzer::bounds_of(AnyExpr symbol) { return quick_range(symbol); }
std::vector<Expr> Analyzer::contradiction() { return {}; }
void Analyzer::require_consistent() {}
Range Analyzer::range(AnyExpr e) { return state_->ranges.of(lower(e)); }
Range Analyzer::quick_range(AnyExpr e) { return state_->declared.of(lower(e)); }
Verdict Analyzer::prove(AnyExpr goal) {
  const BoolRange truth = range(goal).boolean();
  if (!truth.may_be_false) return Verdict::always;
  return truth.may_be_true ? Verdict::unknown : Verdict::never;
}
bool Analyzer::holds(AnyExpr goal) { return prove(goal) == Verdict::always; }
bool Analyzer::holds(AnyExpr a, Kind comparison, const Integer& b) {
  return holds(a, comparison, program().constant(b));
}
bool Analyzer::holds(AnyExpr a, Kind comparison, AnyExpr b) {
  return holds(program().apply(comparison, {lower(a), lower(b)}));
}
std::optional<Point> Analyzer::counterexample(AnyExpr) { return std::nullopt; }
Verdict Analyzer::multiple_of(AnyExpr e, const Integer& d) {
  return multiple_of(e, program().constant(d));
}
Verdict Analyzer::multiple_of(AnyExpr e, AnyExpr d) { return prove(mod(lower(e), lower(d)) == 0); }
Expr Analyzer::simplify(Expr e) { return lower(e); }
GiNaC::ex Analyzer::simplify(const GiNaC::ex& e) { return e; }
Expr Analyzer::expand(Expr e) { return lower(e); }
GiNaC::ex Analyzer::expand(const GiNaC::ex& e) { return e; }
std::optional<Expr> Analyzer::solve(Expr, Expr) { return std::nullopt; }
std::optional<GiNaC::ex> Analyzer::solve(const GiNaC::ex&, const GiNaC::ex&) {
  return std::nullopt;
}

}  // namespace symwalk
