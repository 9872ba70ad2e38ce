#include "algebra/comparison.hpp"
#include "algebra/emitter.hpp"
#include "algebra/facts.hpp"
#include "algebra/mentions.hpp"
#include "algebra/normalizer.hpp"
#include "algebra/search.hpp"
#include "algebra/state.hpp"
#include "symwalk/builders.hpp"

namespace symwalk {
namespace algebra {
namespace {

/// Moves everything but one symbol to the right of each comparison.
class Solver {
 public:
  Solver(Context& cx, Program& program, Expr symbol)
      : cx_(cx),
        emit_(cx, program, {.equations = false}),
        symbol_(symbol),
        unknown_(cx.symbol(symbol)) {}

  std::optional<Expr> solve(const Poly& condition) {
    if (!occurs(unknown_, condition)) return without_symbol(condition, Type::boolean);
    const Context::Deeper deeper(cx_);
    const Node& node = *condition.terms[0].node;
    if (node.form == Form::nonnegative) return inequality(node.operands[0]);
    if (node.form == Form::zero || node.form == Form::nonzero)
      return equation(node.operands[0], node.form == Form::zero);
    if (node.form != Form::all && node.form != Form::any) return std::nullopt;
    return joined(node.form == Form::all, node.operands,
                  [&](const Poly& clause) { return solve(clause); });
  }

 private:
  std::optional<Expr> joined(bool all, std::span<const Poly> parts, const auto& solve_one) {
    std::vector<Expr> solved;
    for (const Poly& part : parts) {
      const std::optional<Expr> one = cx_.step() ? solve_one(part) : std::nullopt;
      if (!one) return one;
      if (one->kind() == Kind::constant && one->value().boolean() != all) return one;
      if (one->kind() != Kind::constant) solved.push_back(*one);
    }
    if (solved.empty()) return symbol_.program().constant(all);
    return all ? and_(solved) : or_(solved);
  }

  std::optional<Expr> without_symbol(const Poly& p, Type type) {
    const Expr written = emit_(p, type).expr;
    return mentions(written, symbol_) ? std::nullopt : std::optional(written);
  }

  std::optional<Expr> compared(Kind kind, const Poly& value) {
    return without_symbol(value, Type::integer).transform([&](Expr right) {
      return build(kind, std::array{symbol_, right});
    });
  }

  [[nodiscard]] bool is_alone(const Split& parts) const {
    return !occurs(unknown_, parts.multiple) && !occurs(unknown_, parts.rest);
  }

  std::optional<Expr> inequality(const Poly& given) {
    const Context::Deeper deeper(cx_);
    const Poly p = cx_.tighten(given);
    if (!occurs(unknown_, p)) return solve(nonnegative(cx_, p));
    if (const Split parts = cx_.split(p, unknown_); is_alone(parts)) {
      if (is_nonnegative(cx_, parts.multiple.offset(-1)))
        return compared(Kind::ge, cx_.negate(quotient(cx_, parts.rest, parts.multiple)));
      if (!is_nonnegative(cx_, cx_.complement(parts.multiple))) return std::nullopt;
      return compared(Kind::le, quotient(cx_, parts.rest, cx_.negate(parts.multiple)));
    }
    for (const Term& term : p.terms) {
      const Node& atom = *term.node;
      if (!occurs(unknown_, atom.poly())) continue;
      const Poly rest = cx_.subtract(p, cx_.term(term.coefficient, term.node));
      if (atom.form == Form::maximum) {
        return joined(term.coefficient < 0, atom.operands, [&](const Poly& operand) {
          return inequality(cx_.combine(rest, 1, operand, term.coefficient));
        });
      }
      if (atom.form != Form::quotient ||
          (std::abs(term.coefficient) != 1 && occurs(unknown_, rest)))
        continue;
      // k*q + rest >= 0 is q + rest // k >= 0.
      const Term unit{sign_of(term.coefficient), term.node};
      const Poly reduced = cx_.add(cx_.term(unit.coefficient, unit.node),
                                   quotient(cx_, rest, constant(std::abs(term.coefficient))));
      if (const std::optional<Poly> plain = without_quotient(cx_, reduced, unit))
        return inequality(*plain);
    }
    return std::nullopt;
  }

  std::optional<Expr> equation(const Poly& p, bool equal) {
    const Split parts = cx_.split(p, unknown_);
    if (is_alone(parts) &&
        (parts.multiple.is_constant() || bounds(cx_, parts.multiple).excludes_zero())) {
      if (remainder(cx_, parts.rest, parts.multiple).is(0)) {
        return compared(equal ? Kind::eq : Kind::ne,
                        cx_.negate(quotient(cx_, parts.rest, parts.multiple)));
      }
    }
    const std::array sides =
        equal ? std::array{p, cx_.negate(p)} : std::array{p.offset(-1), cx_.complement(p)};
    return joined(equal, sides, [&](const Poly& side) { return inequality(side); });
  }

  Context& cx_;
  Emitter emit_;
  Expr symbol_;
  Node& unknown_;
};

}  // namespace
}  // namespace algebra

std::optional<Expr> Analyzer::State::solve(Expr comparison, Expr symbol) {
  const algebra::FactBase::Question question(base, algebra::Reach::all_facts);
  algebra::Context& cx = question.cx;
  check(cx);
  cx.eager = false;
  try {
    return algebra::Solver(cx, program, symbol)
        .solve(algebra::Normalizer(cx, algebra::Normalizer::Use::writing)(comparison));
  } catch (const algebra::TooLarge&) {
    return std::nullopt;
  }
}

}  // namespace symwalk
