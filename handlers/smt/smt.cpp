// Each node becomes two terms: its value, and the condition under which it is defined. SMT-LIB's
// functions are total, so the value is arbitrary where that condition fails, and a lazy op can take
// its operands eagerly. Every term is named, which keeps the script linear in the graph.

#include "symwalk/smt.hpp"

#include <algorithm>
#include <bit>
#include <bitset>
#include <iomanip>
#include <set>

#include "symwalk/interp.hpp"

namespace symwalk {
namespace {

using Text = std::string;

struct Term {
  Text value;
  Type type = Type::integer;
  Text defined = "true";
  std::optional<Integer> constant{};
};

Text form(std::string_view head, const auto&... operands) {
  Text text = "(" + Text(head);
  ((text += ' ', text += operands), ...);
  return text + ')';
}

std::string_view sort_of(Type type) {
  if (type == Type::real) return "Float64";
  return type == Type::integer ? "Int" : "Bool";
}

Text number(const Integer& value) {
  return value.sign() < 0 ? form("-", (-value).to_string()) : value.to_string();
}

Text float_number(double value) {
  const Text bits = std::bitset<64>(std::bit_cast<std::uint64_t>(value)).to_string();
  return form("fp", "#b" + bits.substr(0, 1), "#b" + bits.substr(1, 11), "#b" + bits.substr(12));
}

/// The `$` keeps a name apart from SMT-LIB's own and from ours.
Text symbol_name(std::string_view name) {
  Text text = "|$";
  for (const char letter : name) {
    const bool plain =
        letter > ' ' && letter <= '~' && letter != '|' && letter != '\\' && letter != '%';
    const int byte = static_cast<unsigned char>(letter);
    text += plain ? Text(1, letter) : concat('%', std::hex, std::setfill('0'), std::setw(2), byte);
  }
  return text + '|';
}

Text is_finite(const Text& real) {
  return form("not", form("or", form("fp.isNaN", real), form("fp.isInfinite", real)));
}

/// Ops that have no case here are written through their expansion, or as an unknown function.
class SmtWriter {
 public:
  using Value = Term;
  using T = const Term&;
  using Terms = std::span<const Term>;

  explicit SmtWriter(Analyzer& context) : context_(context) {}

  void require(const Text& condition) {
    if (condition != "true") script_.text += form("assert", condition) + '\n';
  }
  SmtScript finish() && {
    script_.text += "(check-sat)\n";
    return std::move(script_);
  }

  static Term constant(const Scalar& value) {
    if (value.type() == Type::real) return {float_number(value.real()), Type::real};
    if (value.type() == Type::boolean) return {value.boolean() ? "true" : "false", Type::boolean};
    return {number(value.integer()), Type::integer, "true", value.integer()};
  }
  Term symbol(Expr symbol) {
    const Text name = symbol_name(symbol.name());
    script_.text += form("declare-const", name, sort_of(symbol.type())) + '\n';
    const Range range = context_.bounds_of(symbol);
    if (range.type() == Type::integer) bound(name, range.integer());
    if (range.type() == Type::real) bound(name, range.real());
    if (range.type() == Type::boolean) bound(name, range.boolean());
    return {name, symbol.type()};
  }

  Term operator()(const op::add& at, T a, T b) { return either(at, "+", "fp.add RNE", a, b); }
  Term operator()(const op::mul& at, T a, T b) { return either(at, "*", "fp.mul RNE", a, b); }
  Term operator()(const op::eq& at, T a, T b) { return either(at, "=", "fp.eq", a, b); }
  Term operator()(const op::lt& at, T a, T b) { return either(at, "<", "fp.lt", a, b); }
  Term operator()(const op::le& at, T a, T b) { return either(at, "<=", "fp.leq", a, b); }
  Term operator()(const op::neg& at, T a) {
    if (a.constant) return constant(-*a.constant);
    return strict(at, form(at.type == Type::real ? "fp.neg" : "-", a.value), {a});
  }
  Term operator()(const op::minimum& at, T a, T b) { return second_if(at, b, a, a, b); }
  Term operator()(const op::maximum& at, T a, T b) { return second_if(at, a, b, a, b); }

  // SMT-LIB's division is the floor for a positive divisor, and a // b is -a // -b.
  Term operator()(const op::floordiv& at, T a, T b) {
    if (at.type == Type::real) return unknown(at, std::array{a, b}, nonzero(b));
    const Text flipped = form("div", form("-", a.value), form("-", b.value));
    return strict(at, by_sign(b, form("div", a.value, b.value), flipped), {a, b}, nonzero(b));
  }
  Term operator()(const op::mod& at, T a, T b) {
    if (at.type == Type::real) return unknown(at, std::array{a, b}, nonzero(b));
    const Text flipped = form("-", form("mod", form("-", a.value), form("-", b.value)));
    return strict(at, by_sign(b, form("mod", a.value, b.value), flipped), {a, b}, nonzero(b));
  }
  Term operator()(const op::clean_div& at, T a, T b) {
    const Text exact = form("and", nonzero(b), form("=", form("mod", a.value, b.value), "0"));
    return strict(at, form("div", a.value, b.value), {a, b}, exact);
  }
  Term operator()(const op::pow_by_natural& at, T a, T n) {
    constexpr int most_factors = 128;
    if (!n.constant || n.constant->sign() < 0 || *n.constant > most_factors) {
      return unknown(at, std::array{a, n}, form(">=", n.value, "0"));
    }
    if (a.constant && a.constant->fits_int64()) {
      return constant(pow_by_natural(*a.constant, *n.constant));
    }
    Text product = "(* 1 1";
    for (int i = 0; i < *n.constant; ++i) product += ' ' + a.value;
    return strict(at, product + ')', {a});
  }

  // a | b and a ^ b are the sum, less their common bits once or twice.
  Term operator()(const op::bitwise_and& at, T a, T b) { return common_bits(at, a, b); }
  Term operator()(const op::bitwise_or& at, T a, T b) { return sum_less_common(at, a, b, "1"); }
  Term operator()(const op::bitwise_xor& at, T a, T b) { return sum_less_common(at, a, b, "2"); }

  Term operator()(const op::not_& at, T a) { return strict(at, form("not", a.value), {a}); }
  Term operator()(const op::and_& at, T a, T b) { return choice(at, a, b, constant(false)); }
  Term operator()(const op::or_& at, T a, T b) { return choice(at, a, constant(true), b); }
  Term operator()(const op::where& at, T condition, T a, T b) {
    return choice(at, condition, a, b);
  }
  Term operator()(const op::piecewise& at, Terms pairs) {
    Term rest{pairs[0].value, at.type, "false"};
    for (std::size_t i = pairs.size(); i > 0; i -= 2) {
      rest = choice(at, pairs[i - 1], pairs[i - 2], rest);
    }
    return rest;
  }

  Term operator()(const op::to_float& at, T a) {
    const Text real = named(Type::real, form("(_ to_fp 11 53) RNE", form("to_real", a.value)));
    return strict(at, real, {a}, is_finite(real));
  }
  // A real number has no -0.0, so the sign is applied after the rounding.
  Term operator()(const op::int_truediv& at, T a, T b) {
    const auto size = [](T term) { return form("to_real", form("abs", term.value)); };
    const Text real = named(Type::real, form("(_ to_fp 11 53) RNE", form("/", size(a), size(b))));
    const Text negative = form("xor", form("<", a.value, "0"), form("<", b.value, "0"));
    return strict(at, form("ite", negative, form("fp.neg", real), real), {a, b},
                  form("and", nonzero(b), is_finite(real)));
  }
  Term operator()(const op::truediv& at, T a, T b) {
    return strict(at, form("fp.div RNE", a.value, b.value), {a, b}, nonzero(b));
  }
  Term operator()(const op::sqrt& at, T a) {
    return strict(at, form("fp.sqrt RNE", a.value), {a},
                  form("not", form("fp.lt", a.value, float_number(0))));
  }
  Term operator()(const op::trunc& at, T a) {
    return strict(at, form("fp.roundToIntegral RTZ", a.value), {a});
  }
  Term operator()(const op::floor_to_int& at, T a) {
    return strict(at, form("to_int", form("fp.to_real", a.value)), {a}, is_finite(a.value));
  }

  Term otherwise(const Site& site, Terms operands) {
    return unknown(site, operands, unknown_call("defined.", site, operands, Type::boolean));
  }

 private:
  void bound(const Text& name, const IntRange& values) {
    if (values.lo().finite()) require(form("<=", number(values.lo().value()), name));
    if (values.hi().finite()) require(form("<=", name, number(values.hi().value())));
    if (const auto [modulus, residue] = values.congruence(); modulus > 1) {
      require(form("=", form("mod", name, number(modulus)), number(residue)));
    }
  }
  void bound(const Text& name, const FloatRange& values) {
    const auto [lo, hi, nan] = values;
    const Text within = form("fp.leq", float_number(lo), name, float_number(hi));
    require(nan ? form("or", form("fp.isNaN", name), within) : within);
  }
  void bound(const Text& name, BoolRange values) {
    if (!values.may_be_false) require(name);
    if (!values.may_be_true) require(form("not", name));
  }

  Text named(Type type, const Text& term) {
    if (!term.starts_with('(')) return term;
    Text name = "t" + std::to_string(names_++);
    script_.text += form("define-fun", name, "()", sort_of(type), term) + '\n';
    return name;
  }

  /// An op that needs all its operands, and `condition` besides.
  Term strict(const Site& site, const Text& value, std::initializer_list<Term> operands,
              const Text& condition = "true") {
    return {named(site.type, value), site.type, all_defined(operands, condition)};
  }
  Text all_defined(Terms operands, Text condition) {
    for (T operand : operands) {
      if (operand.defined == "true" || operand.defined == condition) continue;
      condition = condition == "true" ? operand.defined : form("and", condition, operand.defined);
    }
    return named(Type::boolean, condition);
  }

  Term either(const Site& site, const char* exact, const char* rounded, T a, T b) {
    return strict(site, form(a.type == Type::real ? rounded : exact, a.value, b.value), {a, b});
  }
  /// `b` if `lesser < greater`, else `a`: a tie or a NaN keeps the first operand.
  Term second_if(const Site& site, T lesser, T greater, T a, T b) {
    const Text test = form(site.type == Type::real ? "fp.lt" : "<", lesser.value, greater.value);
    return strict(site, form("ite", test, b.value, a.value), {a, b});
  }
  Term choice(const Site& site, T condition, T a, T b) {
    const Text taken =
        a.defined == b.defined ? a.defined : form("ite", condition.value, a.defined, b.defined);
    return strict(site, form("ite", condition.value, a.value, b.value), {condition}, taken);
  }

  static Text nonzero(T b) {
    if (b.constant) return b.constant->sign() != 0 ? "true" : "false";
    return form("not", b.type == Type::real ? form("fp.isZero", b.value) : form("=", b.value, "0"));
  }
  static Text by_sign(T b, const Text& if_positive, const Text& if_negative) {
    if (b.constant) return b.constant->sign() > 0 ? if_positive : if_negative;
    return form("ite", form(">", b.value, "0"), if_positive, if_negative);
  }

  // A run of ones in a mask, from bit i to below bit j, keeps x % 2**j - x % 2**i. A negative
  // mask's last run never ends, and x itself stands for its first term.
  Term common_bits(Site site, T a, T b) {
    const std::optional<Integer>& mask = b.constant ? b.constant : a.constant;
    site.kind = Kind::bitwise_and;
    if (!mask || mask->bits() > 128) return unknown(site, std::array{a, b}, "true");
    const Text& x = b.constant ? a.value : b.value;
    Text sum = "(+ 0 " + (mask->sign() < 0 ? x : "0");
    const Integer edges = *mask ^ (*mask << 1);
    for (Integer bit = 1; bit <= edges; bit *= 2) {
      if ((edges & bit) == 0) continue;
      const Text low = form("mod", x, number(bit));
      sum += ' ' + ((*mask & bit) == 0 ? low : form("-", low));
    }
    return strict(site, sum + ')', {a, b});
  }
  Term sum_less_common(const Site& site, T a, T b, const char* times) {
    const Text common = form("*", times, common_bits(site, a, b).value);
    return strict(site, form("-", form("+", a.value, b.value), common), {a, b});
  }

  Term unknown(const Site& site, Terms operands, const Text& condition) {
    return {named(site.type, unknown_call("value.", site, operands, site.type)), site.type,
            all_defined(operands, condition)};
  }
  Text unknown_call(std::string_view role, const Site& site, Terms operands, Type result) {
    script_.exact = false;
    const Text name = concat(role, site.op().name, '.', operands[0].type);
    Text sorts;
    Text values;
    for (T operand : operands) {
      sorts += concat(sorts.empty() ? "" : " ", sort_of(operand.type));
      values += ' ' + operand.value;
    }
    if (functions_.insert(name).second) {
      script_.text += form("declare-fun", name, "(" + sorts + ")", sort_of(result)) + '\n';
    }
    return "(" + name + values + ")";
  }

  Analyzer& context_;
  SmtScript script_;
  std::set<Text> functions_;
  std::uint64_t names_ = 0;
};

/// Asks for a point where the first of `roots` is defined and `refutation` of their terms is true.
SmtScript script_for(std::vector<Expr> roots, Analyzer& context,
                     Text (*refutation)(std::span<const Term>)) {
  const std::size_t count = roots.size();
  roots.append_range(context.facts());
  SmtWriter writer(context);
  const std::vector<Term> terms = interp(writer, {}, roots);
  for (const Term& fact : std::span(terms).subspan(count)) {
    writer.require(fact.defined);
    writer.require(fact.value);
  }
  writer.require(terms[0].defined);
  writer.require(refutation(terms));
  return std::move(writer).finish();
}

}  // namespace

SmtScript smt_proof(AnyExpr goal, Analyzer& context) {
  const Expr lowered = context.lower(goal);
  if (lowered.type() != Type::boolean) {
    fail(Errc::type, "a goal must be a condition, but ", excerpt(lowered), " is of type ",
         lowered.type());
  }
  return script_for({lowered}, context,
                    [](std::span<const Term> terms) { return form("not", terms[0].value); });
}

SmtScript smt_rewrite(AnyExpr before, AnyExpr after, Analyzer& context) {
  const std::vector<Expr> sides{context.lower(before), context.lower(after)};
  if (sides[0].type() != sides[1].type()) {
    fail(Errc::type, excerpt(sides[0]), " is of type ", sides[0].type(), ", but ",
         excerpt(sides[1]), " is of type ", sides[1].type());
  }
  return script_for(sides, context, [](std::span<const Term> terms) {
    return form("not", form("and", terms[1].defined, form("=", terms[0].value, terms[1].value)));
  });
}

}  // namespace symwalk
