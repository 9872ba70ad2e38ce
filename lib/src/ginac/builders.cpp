#include <cln/float.h>
#include <cln/rational.h>
#include <cln/real.h>

#include <cmath>

#include "ginac/borrow.hpp"
#include "graph/typing.hpp"
#include "symwalk/any_expr.hpp"
#include "symwalk/ginac.hpp"

namespace symwalk {
namespace {

using borrow::Class;

/// CLN's own conversion gives 0 for what a double holds as a subnormal.
double nearest_double(const GiNaC::numeric& inexact) {
  const double flushed = inexact.to_double();
  const cln::cl_N number = inexact.to_cl_N();
  const auto& value = cln::the<cln::cl_F>(number);
  if (flushed != 0 || cln::float_exponent(value) < -1100) return flushed;
  const cln::cl_RA exact = cln::rational(value);
  return Integer::ratio(ClnBridge::from_cln(cln::numerator(exact)),
                        ClnBridge::from_cln(cln::denominator(exact)));
}

/// An inexact `numeric` becomes our leaf before GiNaC can take it for an equal integer.
GiNaC::ex make_operation(Kind kind, std::span<const GiNaC::ex> operands, const UserOp* user) {
  detail::SmallVector<GiNaC::ex, 3> kept;
  for (const GiNaC::ex& operand : operands) {
    const bool inexact =
        borrow::classify(operand) == Class::number && borrow::Number::is_inexact(operand);
    const std::optional<Scalar> value = inexact ? constant_value(operand) : std::nullopt;
    kept.push_back(value ? constant(*value) : operand);
  }
  // Evaluated on the stack, so that nothing leaks if it proves too deep.
  return Operation(kind, kept, user);
}

}  // namespace

std::recursive_mutex& ginac_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

GiNaC::ex symbol(std::string_view name, Type type) {
  if (name.empty()) fail(Errc::invalid_argument, "a symbol's name must not be empty");
  return GiNaC::dynallocate<TypedSymbol>(name, type);
}

GiNaC::ex constant(const Scalar& value) {
  if (value.type() != Type::integer) return GiNaC::dynallocate<ExactLeaf>(value);
  if (value.integer().fits_int64()) return value.integer().saturated();
  return GiNaC::dynallocate<GiNaC::numeric>(ClnBridge::to_cln(value.integer()));
}

std::optional<Scalar> constant_value(const GiNaC::ex& expr) {
  const Class what = borrow::classify(expr);
  if (what == Class::leaf) return GiNaC::ex_to<ExactLeaf>(expr).value();
  if (what != Class::number) return std::nullopt;
  if (std::int64_t small = 0; borrow::Number::small(expr, small)) return small;
  const auto& number = GiNaC::ex_to<GiNaC::numeric>(expr);
  if (number.is_integer()) return borrow::integer_of(number);
  // A fraction is no double, and under floor it has to stay exact.
  if (number.is_rational() || !number.is_real()) return std::nullopt;
  return nearest_double(number);
}

GiNaC::ex build(Kind kind, std::span<const GiNaC::ex> operands) {
  const bool folded = info(kind).arity == Arity::folded;
  if (folded && operands.size() == 1) return operands[0];
  require_count(kind, operands.size());
  if (folded && operands.size() == 2 && borrow::classify(operands[0]) == Class::operation) {
    // As in Program::extend, one more operand adds no depth.
    if (const auto& left = GiNaC::ex_to<Operation>(operands[0]); left.kind() == kind) {
      detail::SmallVector<GiNaC::ex, 8> all(left.operands());
      all.push_back(operands[1]);
      return make_operation(kind, all, nullptr);
    }
  }
  return make_operation(kind, operands, nullptr);
}

GiNaC::ex UserOp::build(std::span<const GiNaC::ex> operands) const {
  if (operands.size() != parameters().size()) {
    fail(Errc::arity, name(), " takes ", parameters().size(), " operand(s), not ", operands.size());
  }
  return make_operation(Kind::user, operands, this);
}

std::string SymbolName::name_of(const GiNaC::ex& symbol) {
  const Class what = borrow::classify(symbol);
  if (what != Class::typed_symbol && what != Class::plain_symbol) {
    Program program;
    fail(Errc::invalid_argument, excerpt(program.lower(symbol)), " is not a symbol");
  }
  return borrow::Symbol::name_of(symbol);
}

Expr AnyExpr::expr() const {
  if (!expr_.valid()) detail::fail_invalid_expr();
  return expr_;
}

GiNaC::ex AnyExpr::ginac() const {
  if (!is_ginac()) return to_ex(expr_);
  return ex_ != nullptr ? *ex_ : GiNaC::ex(*basic_);
}

Expr AnyExpr::lowered(Program& scratch, const SymbolTypes& types) const {
  return is_ginac() ? scratch.lower(ginac(), types) : expr();
}

GiNaC::ex parse(std::string_view text, const Env<Type>& types) {
  Program program;
  for (std::uint32_t i = 0; i < types.size(); ++i) {
    program.symbol(types[i].symbol.text(), types[i].value);
  }
  return to_ex(program.parse(text));
}

std::string to_text(const GiNaC::ex& expr) {
  Program program;
  return to_text(program.lower(expr));
}

GiNaC::ex substitute(const GiNaC::ex& expr, const Env<GiNaC::ex>& replacements) {
  Program program;
  GinacBridge bridge(program);
  Env<Expr> lowered;
  for (std::uint32_t i = 0; i < replacements.size(); ++i) {
    lowered.set(replacements[i].symbol, bridge.lower(replacements[i].value));
  }
  if (const auto& make = replacements.default_value()) {
    lowered.set_default([&](Expr symbol) { return bridge.lower(make(symbol)); });
  }
  return bridge.raise(substitute(bridge.lower(expr, plain_symbol_types(lowered)), lowered));
}

}  // namespace symwalk
