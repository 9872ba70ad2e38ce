#include "reference.hpp"

#include <cln/integer_io.h>
#include <cln/rational.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <set>
#include <sstream>
#include <stdexcept>

namespace reference {

using Node = Expression::Node;
using Result = std::optional<Value>;
using Values = std::vector<Value>;

struct Operation {
  std::string_view spellings;  ///< Separated by spaces.
  Form form;
  std::optional<Type> result;  ///< Empty for the type of the first operand.
  Result (*run)(const Values&);
};

namespace {

constexpr long most_bits = 1L << 14;
constexpr auto undefined = std::nullopt;
struct TooBig {};

const Int& whole(const Value& value) { return std::get<Int>(value); }
double real(const Value& value) { return std::get<double>(value); }
bool is_real(const Value& value) { return type_of(value) == Type::real; }
long bits(const Int& value) { return static_cast<long>(cln::integer_length(cln::abs(value))); }
cln::cl_RA two_to(long exponent) { return cln::expt(cln::cl_RA(2), static_cast<int>(exponent)); }

/// The nearest double, ties to even; undefined if that is an infinity.
Result nearest(const cln::cl_RA& exact) {
  const cln::cl_RA size = cln::abs(exact);
  long unit = bits(cln::numerator(size)) - bits(cln::denominator(size)) - 53;
  if (size >= two_to(unit + 53)) ++unit;
  unit = std::max(unit, -1074L);
  const auto digits = static_cast<double>(cln::cl_I_to_long(cln::round1(size / two_to(unit))));
  const double rounded = std::ldexp(digits, static_cast<int>(unit));
  if (std::isinf(rounded)) return undefined;
  return cln::minusp(exact) ? -rounded : rounded;
}

Result to_float(const Value& value) {
  if (is_real(value)) return value;
  if (bits(whole(value)) <= 53) return static_cast<double>(cln::cl_I_to_long(whole(value)));
  return nearest(whole(value));
}

cln::cl_RA exactly(double finite) {
  int exponent = 0;
  const auto digits = static_cast<long>(std::ldexp(std::frexp(finite, &exponent), 53));
  return Int(digits) * two_to(exponent - 53);
}

template <Int (*Round)(const cln::cl_RA&)>
Result to_integer(const Values& v) {
  if (!is_real(v[0])) return v[0];
  if (!std::isfinite(real(v[0]))) return undefined;
  return Round(exactly(real(v[0])));
}

/// Python's divmod on floats: the remainder is exact, and the quotient is made to agree with it.
std::pair<double, double> float_divmod(double a, double b) {
  const double toward_zero = std::fmod(a, b);
  const bool wraps = toward_zero != 0 && (toward_zero < 0) != (b < 0);
  const double rest = wraps ? toward_zero + b : toward_zero;
  const double near = (a - toward_zero) / b - (wraps ? 1 : 0);
  const double below = std::floor(near);
  const double quotient = near - below > 0.5 ? below + 1 : below;
  return {near == 0 ? std::copysign(0.0, a / b) : quotient,
          toward_zero == 0 ? std::copysign(0.0, b) : rest};
}

bool is_zero(const Value& v) { return is_real(v) ? real(v) == 0 : cln::zerop(whole(v)); }

Result floor_quotient(const Values& v) {
  if (is_zero(v[1])) return undefined;
  if (is_real(v[0])) return float_divmod(real(v[0]), real(v[1])).first;
  return cln::floor1(whole(v[0]), whole(v[1]));
}

Result floor_remainder(const Values& v) {
  if (is_zero(v[1])) return undefined;
  if (is_real(v[0])) return float_divmod(real(v[0]), real(v[1])).second;
  return cln::mod(whole(v[0]), whole(v[1]));
}

template <Int (*Divide)(const Int&, const Int&)>
Result division(const Values& v) {
  if (is_zero(v[1])) return undefined;
  return Divide(whole(v[0]), whole(v[1]));
}

Result clean_quotient(const Values& v) {
  const Result rest = floor_remainder(v);
  return rest && is_zero(*rest) ? floor_quotient(v) : undefined;
}

Result modular_indexing(const Values& v) {
  const Result quotient = floor_quotient(v);
  return quotient ? floor_remainder({*quotient, v[2]}) : undefined;
}

Result true_quotient(const Values& v) {
  if (is_zero(v[1])) return undefined;
  if (is_real(v[0])) return real(v[0]) / real(v[1]);
  if (is_zero(v[0])) return cln::minusp(whole(v[1])) ? -0.0 : 0.0;
  return nearest(cln::cl_RA(whole(v[0])) / whole(v[1]));
}

Result natural_power(const Values& v) {
  const Int& base = whole(v[0]);
  const Int& exponent = whole(v[1]);
  if (cln::minusp(exponent)) return undefined;
  if (cln::zerop(exponent)) return Int(1);
  if (bits(base) <= 1) return cln::oddp(exponent) ? base : cln::abs(base);
  if (exponent * bits(base) > most_bits) throw TooBig();
  return cln::expt_pos(base, exponent);
}

Result shift_left(const Values& v) {
  if (cln::minusp(whole(v[1]))) return undefined;
  if (whole(v[1]) > most_bits) throw TooBig();
  return cln::ash(whole(v[0]), whole(v[1]));
}

Result shift_right(const Values& v) {
  if (cln::minusp(whole(v[1]))) return undefined;
  return cln::ash(whole(v[0]), -cln::min(whole(v[1]), Int(bits(whole(v[0])) + 1)));
}

Result round_decimal(const Values& v) {
  if (is_real(v[0]) && !std::isfinite(real(v[0]))) return v[0];
  // Beyond this many digits either way, every value in reach is unchanged or 0.
  const long digits = cln::cl_I_to_long(cln::max(Int(-5000), cln::min(whole(v[1]), Int(400))));
  const cln::cl_RA scale = cln::expt(cln::cl_RA(10), static_cast<int>(digits));
  const cln::cl_RA exact = is_real(v[0]) ? exactly(real(v[0])) : cln::cl_RA(whole(v[0]));
  Result rounded = nearest(cln::round1(exact * scale) / scale);
  if (!rounded || !is_real(v[0])) return rounded;
  return std::copysign(real(*rounded), real(v[0]));
}

/// Python raises where a NaN comes from numbers, or an infinity from finite ones.
Result checked(double result, const Values& v) {
  const auto any = [&](auto test) { return std::ranges::any_of(v, test); };
  if (std::isnan(result) && !any([](const Value& x) { return std::isnan(real(x)); })) return {};
  if (std::isinf(result) && !any([](const Value& x) { return !std::isfinite(real(x)); })) return {};
  return result;
}

template <double (*Function)(double)>
Result math(const Values& v) {
  return checked(Function(real(v[0])), v);
}

/// Python takes the logarithm of an integer that no double holds from its mantissa and exponent.
template <double (*Log)(double)>
Result logarithm(const Values& v) {
  if (const Result converted = to_float(v[0])) return math<Log>({*converted});
  if (cln::minusp(whole(v[0]))) return undefined;
  const long length = bits(whole(v[0]));
  int carry = 0;
  const double mantissa = std::frexp(real(nearest(whole(v[0]) / two_to(length)).value()), &carry);
  return Log(mantissa) + Log(2.0) * static_cast<double>(length + carry);
}

Result dense_indicator(const Values& v) {
  const std::size_t rank = v.size() / 2;
  if (rank == 1) return Int(whole(v[0]) < 2 || whole(v[1]) == 1 ? 1 : 0);
  std::multiset<std::pair<Int, Int>> dimensions;
  for (std::size_t i = 0; i < rank; ++i) dimensions.emplace(whole(v[rank + i]), whole(v[i]));
  Int covered = 1;
  for (const auto& [stride, size] : dimensions) {
    if (size != 1 && stride != covered) return Int(0);
    covered = covered * size;
  }
  return Int(1);
}

bool less(const Value& a, const Value& b) {
  return is_real(a) ? real(a) < real(b) : whole(a) < whole(b);
}
bool equal(const Value& a, const Value& b) { return is_real(a) ? real(a) == real(b) : same(a, b); }

template <class Combine>
Result arithmetic(const Values& v) {
  Value total = v[0];
  for (std::size_t i = 1; i < v.size(); ++i) {
    total = is_real(total) ? Value(Combine()(real(total), real(v[i])))
                           : Value(Int(Combine()(whole(total), whole(v[i]))));
  }
  return total;
}

template <bool Least>
Result extreme(const Values& v) {
  Value best = v[0];
  for (const Value& next : v) {
    if (Least ? less(next, best) : less(best, next)) best = next;
  }
  return best;
}

template <Int (*Combine)(const Int&, const Int&)>
Result bitwise(const Values& v) {
  return Combine(whole(v[0]), whole(v[1]));
}

Result first(const Values& v) { return v[0]; }
Result negative(const Values& v) { return is_real(v[0]) ? Value(-real(v[0])) : -whole(v[0]); }
Result magnitude(const Values& v) {
  return is_real(v[0]) ? Value(std::fabs(real(v[0]))) : cln::abs(whole(v[0]));
}

// Adapters, since CLN's functions return `const` values.
Int floor_of(const cln::cl_RA& x) { return cln::floor1(x); }
Int ceiling_of(const cln::cl_RA& x) { return cln::ceiling1(x); }
Int truncation_of(const cln::cl_RA& x) { return cln::truncate1(x); }
Int rounding_of(const cln::cl_RA& x) { return cln::round1(x); }
Int ceiling_quotient(const Int& a, const Int& b) { return cln::ceiling1(a, b); }
Int c_quotient(const Int& a, const Int& b) { return cln::truncate1(a, b); }
Int c_remainder(const Int& a, const Int& b) { return cln::rem(a, b); }
Int bits_and(const Int& a, const Int& b) { return cln::logand(a, b); }
Int bits_or(const Int& a, const Int& b) { return cln::logior(a, b); }
Int bits_xor(const Int& a, const Int& b) { return cln::logxor(a, b); }

constexpr std::optional<Type> like_operands;
constexpr auto operations = std::to_array<Operation>({
    {"Add", Form::mixed, like_operands, arithmetic<std::plus<>>},
    {"Sub", Form::mixed, like_operands, arithmetic<std::minus<>>},
    {"Mul", Form::mixed, like_operands, arithmetic<std::multiplies<>>},
    {"Neg", Form::plain, like_operands, negative},
    {"Abs abs", Form::plain, like_operands, magnitude},
    {"Min min", Form::mixed, like_operands, extreme<true>},
    {"Max max", Form::mixed, like_operands, extreme<false>},
    {"Identity", Form::plain, like_operands, first},
    {"FloorDiv", Form::mixed, like_operands, floor_quotient},
    {"Mod PythonMod", Form::mixed, like_operands, floor_remainder},
    {"CleanDiv", Form::plain, Type::integer, clean_quotient},
    {"CeilDiv", Form::plain, Type::integer, division<ceiling_quotient>},
    {"ModularIndexing", Form::plain, Type::integer, modular_indexing},
    {"TruncDiv", Form::plain, Type::integer, division<c_quotient>},
    {"TruncMod", Form::plain, Type::integer, division<c_remainder>},
    {"PowByNatural", Form::plain, Type::integer, natural_power},
    {"LShift", Form::plain, Type::integer, shift_left},
    {"RShift", Form::plain, Type::integer, shift_right},
    {"BitwiseFn_bitwise_and", Form::plain, Type::integer, bitwise<bits_and>},
    {"BitwiseFn_bitwise_or", Form::plain, Type::integer, bitwise<bits_or>},
    {"BitwiseFn_bitwise_xor", Form::plain, Type::integer, bitwise<bits_xor>},
    {"Invert", Form::plain, Type::integer,
     [](const Values& v) -> Result { return cln::lognot(whole(v[0])); }},
    {"Eq", Form::mixed, Type::boolean, [](const Values& v) -> Result { return equal(v[0], v[1]); }},
    {"Ne", Form::mixed, Type::boolean,
     [](const Values& v) -> Result { return !equal(v[0], v[1]); }},
    {"Lt", Form::mixed, Type::boolean, [](const Values& v) -> Result { return less(v[0], v[1]); }},
    {"Gt", Form::mixed, Type::boolean, [](const Values& v) -> Result { return less(v[1], v[0]); }},
    {"Le", Form::mixed, Type::boolean,
     [](const Values& v) -> Result { return less(v[0], v[1]) || equal(v[0], v[1]); }},
    {"Ge", Form::mixed, Type::boolean,
     [](const Values& v) -> Result { return less(v[1], v[0]) || equal(v[0], v[1]); }},
    {"Not", Form::plain, Type::boolean,
     [](const Values& v) -> Result { return !std::get<bool>(v[0]); }},
    {"And", Form::conjunction, Type::boolean, nullptr},
    {"Or", Form::disjunction, Type::boolean, nullptr},
    {"Piecewise", Form::choice, like_operands, nullptr},
    {"TrueDiv IntTrueDiv FloatTrueDiv", Form::mixed, Type::real, true_quotient},
    {"ToFloat", Form::plain, Type::real, [](const Values& v) { return to_float(v[0]); }},
    {"FloatPow", Form::real, Type::real,
     [](const Values& v) { return checked(std::pow(real(v[0]), real(v[1])), v); }},
    {"TruncToFloat", Form::real, Type::real, math<std::trunc>},
    {"RoundDecimal", Form::plain, Type::real, round_decimal},
    {"FloorToInt", Form::plain, Type::integer, to_integer<floor_of>},
    {"CeilToInt", Form::plain, Type::integer, to_integer<ceiling_of>},
    {"TruncToInt", Form::plain, Type::integer, to_integer<truncation_of>},
    {"RoundToInt Round", Form::plain, Type::integer, to_integer<rounding_of>},
    {"floor", Form::exact_floor, Type::integer, nullptr},
    {"ceiling", Form::exact_ceiling, Type::integer, nullptr},
    {"sqrt", Form::real, Type::real, math<std::sqrt>},
    {"exp", Form::real, Type::real, math<std::exp>},
    {"log", Form::plain, Type::real, logarithm<std::log>},
    {"log2", Form::plain, Type::real, logarithm<std::log2>},
    {"sin", Form::real, Type::real, math<std::sin>},
    {"cos", Form::real, Type::real, math<std::cos>},
    {"tan", Form::real, Type::real, math<std::tan>},
    {"sinh", Form::real, Type::real, math<std::sinh>},
    {"cosh", Form::real, Type::real, math<std::cosh>},
    {"tanh", Form::real, Type::real, math<std::tanh>},
    {"asin", Form::real, Type::real, math<std::asin>},
    {"acos", Form::real, Type::real, math<std::acos>},
    {"atan", Form::real, Type::real, math<std::atan>},
    {"IsNonOverlappingAndDenseIndicator", Form::plain, Type::integer, dense_indicator},
});

const Operation& operation_named(std::string_view spelling) {
  static const auto by_spelling = [] {
    std::map<std::string, const Operation*, std::less<>> table;
    for (const Operation& operation : operations) {
      std::istringstream words{std::string(operation.spellings)};
      for (std::string word; words >> word;) table[word] = &operation;
    }
    return table;
  }();
  const auto found = by_spelling.find(spelling);
  if (found == by_spelling.end()) throw std::runtime_error("no function " + std::string(spelling));
  return *found->second;
}

bool is(const Node& node, std::string_view spelling) {
  return node.operation == &operation_named(spelling);
}

/// Whether the node is made of integers by sums, products and quotients alone.
bool is_rational(const Node& node) {
  if (node.type == Type::integer) return true;
  const bool exact = is(node, "Add") || is(node, "Sub") || is(node, "Mul") || is(node, "Neg") ||
                     is(node, "TrueDiv");
  return exact && std::ranges::all_of(node.operands, is_rational);
}

class Evaluation {
 public:
  Evaluation(const Point& point, Outcome& outcome) : point_(point), outcome_(outcome) {}

  Result value(const Node& node) {
    Result result = node.operation != nullptr ? operation(node)
                    : node.symbol.empty()     ? node.constant
                                              : point_.at(node.symbol);
    if (result && type_of(*result) == Type::integer) {
      outcome_.width = std::max(outcome_.width, cln::integer_length(whole(*result)) + 1);
      if (outcome_.width > most_bits) throw TooBig();
    }
    return result;
  }

 private:
  Result value_as(Type type, const Node& node) {
    const Result result = value(node);
    return result && type == Type::real ? to_float(*result) : result;
  }

  Result operation(const Node& node) {
    const Form form = node.operation->form;
    if (form == Form::conjunction || form == Form::disjunction) {
      return logic(node, form == Form::disjunction);
    }
    if (form == Form::choice) return choice(node);
    if (form == Form::exact_floor || form == Form::exact_ceiling) {
      const std::optional<cln::cl_RA> exact = rational(node.operands[0]);
      if (!exact) return undefined;
      return form == Form::exact_floor ? cln::floor1(*exact) : cln::ceiling1(*exact);
    }
    const bool mixed = std::ranges::any_of(
        node.operands, [](const Node& operand) { return operand.type == Type::real; });
    const bool floats = form == Form::real || (form == Form::mixed && mixed);
    Values values;
    values.reserve(node.operands.size());
    for (const Node& operand : node.operands) {
      Result next = value_as(floats ? Type::real : operand.type, operand);
      if (!next) return undefined;
      values.push_back(std::move(*next));
    }
    return node.operation->run(values);
  }

  Result logic(const Node& node, bool decisive) {
    for (const Node& operand : node.operands) {
      Result truth = value(operand);
      if (!truth || std::get<bool>(*truth) == decisive) return truth;
    }
    return !decisive;
  }

  Result choice(const Node& node) {
    for (std::size_t i = 0; i < node.operands.size(); i += 2) {
      const Result truth = value(node.operands[i + 1]);
      if (!truth) return undefined;
      if (std::get<bool>(*truth)) return value_as(node.type, node.operands[i]);
    }
    return undefined;
  }

  std::optional<cln::cl_RA> rational(const Node& node) {
    if (node.type == Type::integer) {
      const Result result = value(node);
      return result ? std::optional<cln::cl_RA>(whole(*result)) : undefined;
    }
    std::optional<cln::cl_RA> total = rational(node.operands[0]);
    if (total && is(node, "Neg")) return -*total;
    for (std::size_t i = 1; total && i < node.operands.size(); ++i) {
      const std::optional<cln::cl_RA> next = rational(node.operands[i]);
      if (!next || (is(node, "TrueDiv") && cln::zerop(*next))) return undefined;
      if (is(node, "Add")) total = *total + *next;
      if (is(node, "Sub")) total = *total - *next;
      if (is(node, "Mul")) total = *total * *next;
      if (is(node, "TrueDiv")) total = *total / *next;
    }
    return total;
  }

  const Point& point_;
  Outcome& outcome_;
};

void collect_symbols(const Node& node, std::set<std::string>& names) {
  if (!node.symbol.empty()) names.insert(node.symbol);
  for (const Node& operand : node.operands) collect_symbols(operand, names);
}

}  // namespace

Node Expression::apply(std::string_view spelling, std::vector<Node> operands) {
  if ((spelling == "floor" || spelling == "ceiling") && !is_rational(operands.at(0))) {
    spelling = spelling == "floor" ? "FloorToInt" : "CeilToInt";
  }
  const Operation& operation = operation_named(spelling);
  Type type = operands.at(0).type;
  for (const Node& operand : operands) {
    if (operand.type == Type::real) type = Type::real;
  }
  return {&operation, operation.result.value_or(type), std::move(operands), {}, {}};
}

Outcome Expression::at(const Point& point) const {
  Outcome outcome;
  try {
    outcome.value = Evaluation(point, outcome).value(root_);
  } catch (const TooBig&) {
    outcome.too_big = true;
  }
  return outcome;
}

std::vector<std::string> Expression::symbols() const {
  std::set<std::string> names;
  collect_symbols(root_, names);
  return {names.begin(), names.end()};
}

bool fits_int64(const Int& value) { return cln::integer_length(value) < 64; }

bool same(const Value& a, const Value& b) {
  if (type_of(a) != type_of(b)) return false;
  if (type_of(a) == Type::integer) return whole(a) == whole(b);
  if (type_of(a) == Type::boolean) return std::get<bool>(a) == std::get<bool>(b);
  if (std::isnan(real(a))) return std::isnan(real(b));
  return real(a) == real(b) && std::signbit(real(a)) == std::signbit(real(b));
}

std::string to_text(const Value& value) {
  if (type_of(value) == Type::boolean) return std::get<bool>(value) ? "True" : "False";
  if (type_of(value) == Type::integer) {
    if (fits_int64(whole(value))) return std::to_string(cln::cl_I_to_long(whole(value)));
    std::ostringstream out;
    out << whole(value);
    return out.str();
  }
  if (std::isnan(real(value))) return "nan";
  if (std::isinf(real(value))) return real(value) < 0 ? "-oo" : "oo";
  std::array<char, 32> buffer{};
  const std::string text(buffer.data(),
                         std::to_chars(buffer.begin(), buffer.end(), real(value)).ptr);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string to_text(const Point& point) {
  std::string text;
  for (const auto& [name, value] : point) {
    text += (text.empty() ? "" : ", ") + name + " = " + to_text(value);
  }
  return text;
}

}  // namespace reference
