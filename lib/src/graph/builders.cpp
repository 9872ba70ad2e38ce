#include "symwalk/builders.hpp"

#include "graph/typing.hpp"
#include "symwalk/interp.hpp"
#include "symwalk/user_op.hpp"

namespace symwalk {
namespace {

/// Builds each node again in `target`.
struct Rebuilder {
  using Value = Expr;
  using Values = std::span<const Expr>;
  static constexpr bool keeps_derived_ops = true;

  Program& target;
  const Env<Expr>& replacements;

  [[nodiscard]] Expr constant(const Scalar& value) const { return target.constant(value); }
  [[nodiscard]] Expr symbol(Expr symbol) const {
    const Expr* bound = replacements.find(symbol.name(), symbol.name_hash());
    if (bound == nullptr && !replacements.default_value()) {
      return target.symbol(symbol.name(), symbol.type());
    }
    const Expr value =
        target.import(bound != nullptr ? *bound : replacements.default_value()(symbol));
    if (value.type() == symbol.type()) return value;
    if (value.type() == Type::integer && symbol.type() == Type::real) return to_float(value);
    fail(Errc::type, "the ", symbol.type(), " symbol ", symbol, " cannot stand for ",
         excerpt(value), ", whose type is ", value.type());
  }
  Expr operator()(const UserOp& op, Values operands) const { return target.apply(op, operands); }
  [[nodiscard]] Expr otherwise(const Site& site, Values operands) const {
    return target.apply(site.kind, operands);
  }
};

}  // namespace

void detail::fail_invalid_expr() {
  fail(Errc::invalid_argument, "an Expr was used that is not a node of any Program");
}

Expr build(Kind kind, std::span<const Expr> operands) {
  if (operands.empty()) {
    fail(Errc::arity, info(kind).name, " was given no operands, and so no Program to build in");
  }
  Program& program = detail::program_of(operands[0]);
  if (info(kind).arity != Arity::folded || operands.size() > 2)
    return program.apply(kind, operands);
  return operands.size() == 1 ? operands[0] : program.extend(kind, operands[0], operands[1]);
}

Expr subtract(Expr a, Expr b) {
  if (!a.valid() || !b.valid()) detail::fail_invalid_expr();
  return add(a, neg(a.type() == Type::real && b.type() == Type::integer ? to_float(b) : b));
}

Expr power(Expr a, Expr b) {
  if (!a.valid() || !b.valid()) detail::fail_invalid_expr();
  const bool real = a.type() == Type::real || b.type() == Type::real ||
                    (b.kind() == Kind::constant && b.value().integer().sign() < 0);
  return real ? pow(a, b) : pow_by_natural(a, b);
}

Expr substitute(Program& target, Expr expr, const Env<Expr>& replacements) {
  if (!expr.valid()) detail::fail_invalid_expr();
  Rebuilder rebuilder{target, replacements};
  return Walker(rebuilder)(expr);
}

}  // namespace symwalk
