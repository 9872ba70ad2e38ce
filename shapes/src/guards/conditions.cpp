#include "guards/conditions.hpp"

#include <cmath>
#include <ostream>
#include <unordered_set>

#include "symwalk/builders.hpp"
#include "symwalk/evaluate.hpp"

namespace symwalk {

std::ostream& operator<<(std::ostream& out, const Frame& frame) {
  out << frame.file << ':' << std::to_string(frame.line);
  return frame.function.empty() ? out : out << " in " << frame.function;
}

std::string to_text(const Stack& stack) {
  std::string text;
  for (std::size_t i = stack.size(); i-- > 0;)
    text += concat(text.empty() ? "" : ", from ", stack[i]);
  return text.empty() ? "an unknown place" : text;
}

Expr has_value(Expr expr, const Scalar& value) {
  if (value.type() == Type::real && std::isnan(value.real())) return ne(expr, expr);
  if (expr.type() != Type::boolean || value.type() != Type::boolean) return eq(expr, value);
  if (value.boolean()) return expr;
  const Kind kind = expr.kind();
  if (kind == Kind::constant) return expr.program().constant(!expr.value().boolean());
  if (kind == Kind::not_) return expr.operand(0);
  // With NaN, both of two opposite orderings are false.
  if (is_comparison(kind) && (kind <= Kind::ne || expr.operand(0).type() == Type::integer)) {
    return expr.program().apply(negated_comparison(kind), {expr.operand(0), expr.operand(1)});
  }
  return not_(expr);
}

namespace detail {
namespace {

std::vector<Expr> integer_conditions(Expr symbol, const IntRange& range, const IntRange& given) {
  if (range == given) return {};
  if (range.interval().is_point()) return {symbol == range.lo().value()};
  std::vector<Expr> conditions;
  if (range.lo() > given.lo()) conditions.push_back(symbol >= range.lo().value());
  if (range.hi() < given.hi()) conditions.push_back(symbol <= range.hi().value());
  const Congruence step = range.congruence();
  if (step.modulus > 1 && step != given.congruence()) {
    conditions.push_back(mod(symbol, step.modulus) == step.residue);
  }
  return conditions;
}

std::vector<Expr> float_conditions(Expr symbol, const FloatRange& range, const FloatRange& given) {
  if (!range.has_numbers()) return {ne(symbol, symbol)};
  std::vector<Expr> conditions;
  if (range.lo > given.lo) {
    conditions.push_back(range.nan ? not_(symbol < range.lo) : symbol >= range.lo);
  }
  if (range.hi < given.hi) {
    conditions.push_back(range.nan ? not_(symbol > range.hi) : symbol <= range.hi);
  }
  if (conditions.empty() && given.nan && !range.nan) conditions.push_back(eq(symbol, symbol));
  return conditions;
}

}  // namespace

std::vector<Expr> range_conditions(Expr symbol, const Range& range, const Range& given) {
  if (range.empty()) return {symbol.program().constant(false)};
  if (range.type() == Type::integer) {
    return integer_conditions(symbol, range.integer(), given.integer());
  }
  if (range.type() == Type::real) return float_conditions(symbol, range.real(), given.real());
  if (range == given || !range.single_value()) return {};
  return {has_value(symbol, range.boolean().may_be_true)};
}

// Splitting loses nothing of And's laziness: where a later operand is undefined and unreached, an
// earlier one is false, and either way the input is rejected.
void split_conjunction(Expr condition, std::vector<Expr>& parts) {
  std::unordered_set<std::uint32_t> seen;
  std::vector<Expr> pending{condition};
  while (!pending.empty()) {
    const Expr next = pending.back();
    pending.pop_back();
    const bool negated = next.kind() == Kind::not_;
    const Expr list = negated ? next.operand(0) : next;
    if (list.kind() == (negated ? Kind::or_ : Kind::and_)) {
      if (!seen.insert(next.id()).second) continue;
      for (std::uint32_t i = list.arity(); i-- > 0;) {
        pending.push_back(has_value(list.operand(i), !negated));
      }
    } else if (next.kind() != Kind::constant || !next.value().boolean()) {
      parts.push_back(next);
    }
  }
}

std::optional<Scalar> value_within_limits(Expr expr, const Point& at) {
  try {
    return try_evaluate(expr, at);
  } catch (const Error& error) {
    if (error.code() != Errc::limit) throw;
    return std::nullopt;
  }
}

void SymbolTable::add(ShapeSymbol symbol) {
  if (places_.find(symbol.name) != nullptr) {
    fail(Errc::name_clash, "two symbols are named ", symbol.name, "; rename one");
  }
  places_.set(symbol.name, symbols_.size());
  symbols_.push_back(std::move(symbol));
}

std::size_t SymbolTable::place_of(Expr symbol) const {
  const std::size_t* place = places_.find(symbol.name(), symbol.name_hash());
  if (place == nullptr) {
    fail(Errc::unbound_symbol, symbol, " is not one of the declared symbols; create it first");
  }
  return *place;
}

Expr SymbolTable::import(Program& program, Expr expr) const {
  Env<Expr> known;
  known.set_default([&](Expr symbol) {
    const Type type = (*this)[symbol].range.type();
    if (type != symbol.type()) {
      fail(Errc::type, "the ", type, " symbol ", symbol, " is used as ", symbol.type());
    }
    return program.symbol(symbol.name(), type);
  });
  return substitute(program, expr, known);
}

std::vector<Expr> SymbolTable::declare_in(Program& program) const {
  std::vector<Expr> declared;
  declared.reserve(symbols_.size());
  for (const ShapeSymbol& symbol : symbols_) {
    declared.push_back(program.symbol(symbol.name, symbol.range.type()));
  }
  return declared;
}

// The printer would quote a source that is no identifier, so it prints stand-ins. Nothing else in
// expression text has two underscores in a row.
std::string SymbolTable::describe(Expr expr, std::size_t most) const {
  constexpr std::string_view mark = "__";
  Program scratch;
  Env<Expr> stand_ins;
  stand_ins.set_default([&](Expr symbol) {
    return scratch.symbol(concat(mark, place_of(symbol), mark), symbol.type());
  });
  const std::string marked = excerpt(substitute(scratch, expr, stand_ins), most);
  std::string text;
  std::size_t done = 0;
  for (std::size_t open = marked.find(mark); open != std::string::npos;
       open = marked.find(mark, open + 1)) {
    const std::size_t digits = open + mark.size();
    const std::size_t close = marked.find_first_not_of("0123456789", digits);
    if (open < done || close == digits || close == std::string::npos) continue;
    if (marked.compare(close, mark.size(), mark) != 0) continue;
    text.append(marked, done, open - done);
    text += shown_name(symbols_.at(std::stoul(marked.substr(digits, close - digits))));
    done = close + mark.size();
  }
  return text.append(marked, done);
}

}  // namespace detail
}  // namespace symwalk
