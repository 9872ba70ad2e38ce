#include "algebra/emitter.hpp"
#include "algebra/normalizer.hpp"
#include "algebra/prover.hpp"
#include "algebra/rules.hpp"
#include "algebra/state.hpp"
#include "symwalk/interp.hpp"

namespace symwalk {
namespace {

using algebra::Context;
using algebra::Emitter;
using algebra::FactBase;
using algebra::Reach;
using Built = Emitter::Built;

/// The cost of an expression, and the spellings that it uses.
struct Survey {
  using Value = Cost;
  static constexpr bool keeps_derived_ops = true;
  Emitter::Style style;

  static bool takes(const UserOp& /*op*/) { return false; }
  static Cost constant(const Scalar& /*value*/) { return {}; }
  static Cost symbol(Expr /*symbol*/) { return {}; }
  Cost otherwise(const Site& site, std::span<const Cost> operands) {
    style.modular_indexing = style.modular_indexing || site.kind == Kind::modular_indexing;
    style.ceildiv = style.ceildiv || site.kind == Kind::ceildiv;
    style.truncating = style.truncating || site.kind == Kind::trunc_mod;
    style.right_shifts = style.right_shifts || site.kind == Kind::rshift;
    if (site.kind == Kind::floordiv || site.kind == Kind::mod) {
      const Expr divisor = site.node.operand(1);
      style.negative_divisors = style.negative_divisors || (divisor.kind() == Kind::constant &&
                                                            divisor.value().integer().sign() < 0);
    }
    Cost total = own_cost(site.node);
    for (const Cost& operand : operands) total = total + operand;
    return total;
  }
};

class Simplifier {
 public:
  explicit Simplifier(Analyzer::State& state) : state_(state) {}

  /// One trip to the normal form and back. Empty if it meets a limit.
  std::optional<Built> rewritten(Expr expr, Emitter::Style style, Reach reach, bool eager) {
    const FactBase::Question question(state_.base, reach);
    Context& cx = question.cx;
    state_.check(cx);
    cx.eager = eager;
    try {
      const algebra::Poly p = algebra::Normalizer(cx, algebra::Normalizer::Use::writing)(expr);
      constexpr std::size_t newest = 64;
      const std::span<algebra::Fact* const> facts = cx.facts;
      has_equation_ = std::ranges::any_of(
          facts.last(std::min(newest, facts.size())), [&](const algebra::Fact* fact) {
            return fact->form == algebra::Form::zero &&
                   (symbols_in(fact->poly) & symbols_in(p)) != 0 && weight_of(fact->poly) > 2.5;
          });
      cx.earn(state_.options.steps);
      return Emitter(cx, state_.program, style)(p, expr.type());
    } catch (const algebra::TooLarge&) {
      return std::nullopt;
    } catch (const Error& error) {
      if (error.code() != Errc::limit) throw;
      return std::nullopt;
    }
  }

  /// `current`, or a cheaper equal.
  Built improved(const Built& current, Emitter::Style style) {
    Built best = current;
    const auto attempt = [&](Reach reach, bool eager) {
      const std::uint32_t nodes = state_.program.size();
      const std::optional<Built> other = rewritten(best.expr, style, reach, eager);
      if (other && other->cost < best.cost) {
        best = *other;
      } else {
        state_.program.truncate(nodes);
      }
    };
    // A short list of facts is taken whole. Of a long one, a polynomial needs only the values, and
    // a division the simple facts; the rest are for comparisons and choices that outlast those.
    const std::size_t facts = state_.base.assumptions().size();
    const bool polynomial = current.cost.divisions + current.cost.others == 0;
    Reach reach = polynomial ? Reach::values : Reach::simple_facts;
    if (facts <= (polynomial ? 2U : 8U)) reach = Reach::all_facts;
    attempt(reach, false);
    if (best.cost.others > 0 && state_.base.lacks(Reach::all_facts)) {
      reach = Reach::all_facts;
      attempt(reach, false);
    }
    // An equation that makes text longer can still make a division exact.
    if (has_equation_ && best.cost.divisions + best.cost.others > 0) attempt(reach, true);
    return best;
  }

 private:
  Analyzer::State& state_;
  bool has_equation_ = false;
};

}  // namespace

// Only a cheaper result is taken, and the loop ends on one that the same steps cannot improve.
// That makes `simplify` never costlier and idempotent, whatever the laws do.
Expr Analyzer::State::simplify(Expr expr) {
  if (expr.kind() == Kind::constant) return expr;
  Survey survey;
  Built best{expr, Walker(survey)(expr)};
  Simplifier simplifier(*this);
  if (expr.kind() == Kind::symbol) {
    const std::optional<Built> value = simplifier.rewritten(
        expr, {}, base.assumptions().size() > 2 ? Reach::values : Reach::all_facts, false);
    return value && value->expr.kind() == Kind::constant ? value->expr : expr;
  }
  while (best.expr.arity() > 0) {
    const Built next = simplifier.improved(best, survey.style);
    if (next.expr.is(best.expr)) break;
    survey = {};
    best = {next.expr, Walker(survey)(next.expr)};
  }
  return best.expr.kind() == Kind::symbol ? simplify(best.expr) : best.expr;
}

Expr Analyzer::State::expand(Expr expr) {
  Survey survey;
  Walker{survey}(expr);
  survey.style.factored = false;
  survey.style.ceildiv = false;
  const Reach reach = base.assumptions().empty() ? Reach::ranges : Reach::all_facts;
  const Expr simple = simplify(expr);
  const std::optional<Built> full = Simplifier(*this).rewritten(simple, survey.style, reach, false);
  // A sum that stays whole is repeated in every term around it, so text can grow exponentially.
  const bool fits = full && full->cost.arithmetic -
                                    std::min<std::uint64_t>(full->cost.arithmetic, options.steps) <=
                                cost_of(simple).arithmetic;
  return fits ? full->expr : simple;
}

}  // namespace symwalk
