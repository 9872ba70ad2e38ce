#include "symwalk/print_python.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "../machine/sharing.hpp"
#include "../machine/signature.hpp"
#include "names.hpp"
#include "symwalk/interp.hpp"
#include "symwalk/layout.hpp"

namespace symwalk {
namespace {

/// What the text may need, in the order in which it is written. `@` is the prefix.
enum class Need : std::uint8_t {
  functools,
  math,
  operators,
  clean_div,
  trunc_div,
  trunc_mod,
  pow,
  round_int,
  dense,
  no_case,
};
constexpr std::array<std::string_view, 10> definitions{
    "import functools\n",
    "import math\n",
    "import operator\n",
    R"(

def @clean_div(a, b):
    quotient, rest = divmod(a, b)
    if rest != 0:
        raise ValueError("CleanDiv with a remainder")
    return quotient
)",
    R"(

def @trunc_div(a, b):
    return a // b if (a < 0) == (b < 0) else -(-a // b)
)",
    R"(

def @trunc_mod(a, b):
    return a % b if (a < 0) == (b < 0) else -(-a % b)
)",
    R"(

def @pow(base, exponent):
    if exponent < 0:
        raise ValueError("PowByNatural with a negative exponent")
    return base**exponent
)",
    R"(

def @round_int(a, decimals):
    return float(round(a, max(decimals, -a.bit_length() - 1)))
)",
    R"(

def @dense(*layout):
    sizes, strides = layout[:len(layout) // 2], layout[len(layout) // 2:]
    if len(sizes) == 1 and sizes[0] < 2:
        return 1
    dimensions = sorted(pair for pair in zip(strides, sizes) if pair[1] != 1)
    extents = [size for _, size in dimensions]
    return int(all(d[0] == math.prod(extents[:i]) for i, d in enumerate(dimensions)))
)",
    R"(

def @no_case():
    raise ValueError("Piecewise with no true condition")
)",
};

/// CPython refuses 200 nested parentheses, and its compiler recurses on each operator.
constexpr std::uint32_t most_height = 180;
constexpr std::size_t longest_chain = 32;
/// A repeated subexpression with a longer text is given a name.
constexpr std::uint32_t longest_repeated = 40;

void require_shallow(std::uint32_t height) {
  if (height > most_height) {
    fail(Errc::limit, "Python cannot read an expression nested more than ", most_height, " deep");
  }
}

class PythonPrinter {
 public:
  struct Value {
    Fragment fragment;
    std::uint32_t height = 0;
    /// Of a negation, what is negated.
    std::optional<Fragment> subtrahend{};
  };
  using Values = std::span<const Value>;
  using Arms = std::span<const Arm<Value>>;
  static constexpr bool keeps_derived_ops = true;

  PythonPrinter(Expr root, const Env<std::string>& texts, std::string_view prefix)
      : sharing_({&root, 1}), texts_(texts), prefix_(prefix) {}

  [[nodiscard]] std::string text(const Value& value) const { return layout_.text(value.fragment); }
  [[nodiscard]] std::string helpers() const {
    std::string out;
    for (std::size_t i = 0; i < definitions.size(); ++i) {
      if ((needs_ >> i & 1U) == 0) continue;
      for (const char letter : definitions[i]) out += letter == '@' ? prefix_ : std::string{letter};
    }
    return out.erase(0, out.find_first_not_of('\n'));
  }

  static bool takes(const UserOp& /*op*/) { return false; }
  [[nodiscard]] const Value* known(Expr node) const { return memo_.get(node.id()); }
  /// Python evaluates in the order in which the walker visits, so the first use assigns the name.
  void visited(Expr node, Value& value) {
    sharing_.count_visit();
    require_shallow(value.height);
    if (!sharing_.is_repeated(node)) return;
    if (value.fragment.length <= longest_repeated || node.depth() == 0) {
      memo_.push(node.id(), value);
      return;
    }
    const Fragment name = layout_.atom(concat(prefix_, "t", temporaries_++));
    memo_.push(node.id(), Value{name});
    value = {layout_.join(Precedence::atom, {"(", name, " := ", value.fragment, ")"}),
             value.height + 1};
  }

  Value symbol(Expr node) { return {layout_.atom(*texts_.find(node.name(), node.name_hash()))}; }
  Value constant(const Scalar& value) {
    if (value.type() == Type::integer && value.integer().bits() > 14'000) {
      return huge(value.integer());
    }
    if (value.type() != Type::real || std::isfinite(value.real())) {
      return {layout_.number(value.to_string())};
    }
    need(Need::math);
    if (std::isnan(value.real())) return {layout_.atom("math.nan")};
    return {layout_.number(value.real() < 0 ? "-math.inf" : "math.inf")};
  }

  Value operator()(op::add /*op*/, Values terms) {
    if (terms.size() > longest_chain) return reduce("operator.add", terms);
    Value sum = terms[0];
    for (const Value& term : terms.subspan(1)) {
      sum = term.subtrahend ? infix(sum, " - ", {*term.subtrahend, term.height}, Precedence::sum)
                            : infix(sum, " + ", term, Precedence::sum);
    }
    return sum;
  }
  Value operator()(op::mul /*op*/, Values factors) {
    if (factors.size() > longest_chain) return reduce("operator.mul", factors);
    Value product = factors[0];
    for (const Value& factor : factors.subspan(1)) {
      product = infix(product, "*", factor, Precedence::product);
    }
    return product;
  }
  Value operator()(op::neg /*op*/, const Value& a) {
    Value negated = prefix("-", a);
    negated.subtrahend = a.fragment;
    return negated;
  }
  Value operator()(op::and_ /*op*/, Arms arms) {
    return connective(arms, " and ", Precedence::conjunction);
  }
  Value operator()(op::or_ /*op*/, Arms arms) {
    return connective(arms, " or ", Precedence::disjunction);
  }
  Value operator()(op::where /*op*/, Arms arms) {
    const Nesting nesting(*this);
    const std::array parts{arms[0](), in_arm(arms[1]), in_arm(arms[2])};
    return conditional(parts[0], parts[1], parts[2]);
  }
  Value operator()(op::piecewise /*op*/, Arms arms) {
    const Nesting nesting(*this);
    std::vector<Value> tests{arms[1]()};
    std::vector<Value> values{in_arm(arms[0])};
    const std::uint32_t remembered = memo_.size();
    for (std::size_t i = 2; i < arms.size(); i += 2) {
      tests.push_back(arms[i + 1]());
      values.push_back(in_arm(arms[i]));
    }
    memo_.truncate(remembered);
    const Expr last = arms.back().node();
    return cases(tests, values, last.kind() == Kind::constant && last.value().boolean());
  }

  Value otherwise(const Site& site, Values all) {
    const Value& a = all[0];
    const Value& b = all[all.size() > 1 ? 1 : 0];
    const Precedence product = Precedence::product;
    // clang-format off
    switch (site.kind) {
      case Kind::identity:         return a;
      case Kind::abs:              return call("abs", all);
      case Kind::minimum:          return call("min", all);
      case Kind::maximum:          return call("max", all);
      case Kind::floordiv:         return infix(a, " // ", b, product);
      case Kind::mod:              return infix(a, " % ", b, product);
      case Kind::modular_indexing: return infix(infix(a, " // ", b, product), " % ", all[2], product);
      case Kind::ceildiv:          return prefix("-", infix(prefix("-", a), " // ", b, product));
      case Kind::clean_div:        return helper(Need::clean_div, "clean_div", all);
      case Kind::trunc_div:        return helper(Need::trunc_div, "trunc_div", all);
      case Kind::trunc_mod:        return helper(Need::trunc_mod, "trunc_mod", all);
      case Kind::pow_by_natural:   return power(site.node.operand(1), all);
      case Kind::lshift:           return infix(a, " << ", b, Precedence::shift);
      case Kind::rshift:           return infix(a, " >> ", b, Precedence::shift);
      case Kind::bitwise_and:      return infix(a, " & ", b, Precedence::bit_and);
      case Kind::bitwise_or:       return infix(a, " | ", b, Precedence::bit_or);
      case Kind::bitwise_xor:      return infix(a, " ^ ", b, Precedence::bit_xor);
      case Kind::bitwise_not:      return prefix("~", a);
      case Kind::eq:               return comparison(a, " == ", b);
      case Kind::ne:               return comparison(a, " != ", b);
      case Kind::lt:               return comparison(a, " < ", b);
      case Kind::le:               return comparison(a, " <= ", b);
      case Kind::gt:               return comparison(a, " > ", b);
      case Kind::ge:               return comparison(a, " >= ", b);
      case Kind::not_:             return prefix("not ", a, Precedence::negation);
      case Kind::int_truediv:
      case Kind::truediv:          return infix(a, " / ", b, product);
      case Kind::to_float:         return call("float", all);
      case Kind::trunc:            return subscript(math("modf", all), "[1]");
      case Kind::round_decimal:
        // Python's own `round` of an integer computes 10**-decimals, however large.
        return site.operand_type == Type::real ? call("round", all)
                                               : helper(Need::round_int, "round_int", all);
      case Kind::floor_to_int:     return math("floor", all);
      case Kind::ceil_to_int:      return math("ceil", all);
      case Kind::trunc_to_int:     return math("trunc", all);
      case Kind::round_to_int:     return call("round", all);
      case Kind::is_non_overlapping_and_dense_indicator:
        need(Need::math);
        return helper(Need::dense, "dense", all);
      default:                     return math(site.op().name, all);
    }
    // clang-format on
  }

 private:
  /// Refuses deep branches on the way down, before the walk's frames fill the stack.
  class Nesting {
   public:
    explicit Nesting(PythonPrinter& printer) : depth_(printer.branch_depth_) {
      require_shallow(++depth_);
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth_; }

   private:
    std::uint32_t& depth_;
  };

  void need(Need what) { needs_ |= 1U << static_cast<unsigned>(what); }

  static std::uint32_t above(Values operands) {
    return 1 + std::ranges::max(operands, {}, &Value::height).height;
  }
  Value infix(const Value& a, std::string_view token, const Value& b, Precedence level) {
    return {layout_.infix(a.fragment, token, b.fragment, level), 1 + std::max(a.height, b.height)};
  }
  /// Neither side may be a comparison, which would make a chain.
  Value comparison(Value a, std::string_view token, const Value& b) {
    a.fragment = layout_.join(Precedence::atom, {{a.fragment, tighter(Precedence::comparison)}});
    return infix(a, token, b, Precedence::comparison);
  }
  Value prefix(std::string_view token, const Value& a, Precedence level = Precedence::prefix) {
    return {layout_.join(level, {token, {a.fragment, level}}), a.height + 1};
  }
  Value subscript(const Value& a, std::string_view index) {
    return {layout_.join(Precedence::atom, {{a.fragment, Precedence::atom}, index}), a.height + 1};
  }
  Value call(std::string_view name, Values arguments) {
    std::vector<Fragment> fragments;
    for (const Value& argument : arguments) fragments.push_back(argument.fragment);
    return {layout_.call(name, fragments), above(arguments)};
  }
  Value math(std::string_view name, Values arguments) {
    need(Need::math);
    return call("math." + std::string(name), arguments);
  }
  Value helper(Need what, std::string_view name, Values arguments) {
    need(what);
    return call(prefix_ + std::string(name), arguments);
  }
  /// From left to right, which `sum` is not for floats.
  Value reduce(std::string_view operation, Values operands) {
    need(Need::functools);
    need(Need::operators);
    return call("functools.reduce", std::array{Value{layout_.atom(operation)}, call("", operands)});
  }
  Value power(Expr exponent, Values all) {
    if (exponent.kind() != Kind::constant || exponent.value().integer().sign() < 0) {
      return helper(Need::pow, "pow", all);
    }
    return {layout_.join(Precedence::power,
                         {{all[0].fragment, Precedence::atom}, "**", all[1].fragment}),
            above(all)};
  }
  /// Python limits the digits of a decimal literal, and not of a hexadecimal one.
  Value huge(const Integer& value) {
    std::string text = value.sign() < 0 ? "-0x" : "0x";
    append_hexadecimal(abs(value), (value.bits() + 3) / 4, text);
    return {layout_.number(text)};
  }
  static void append_hexadecimal(const Integer& value, std::uint64_t digits, std::string& out) {
    if (digits == 1) {
      out += std::string_view("0123456789abcdef")[static_cast<std::size_t>(value.to_int64())];
      return;
    }
    const Integer low_bits = digits / 2 * 4;
    const Integer high = value >> low_bits;
    append_hexadecimal(high, digits - digits / 2, out);
    append_hexadecimal(value - (high << low_bits), digits / 2, out);
  }

  /// A name assigned in an arm is not used after it.
  Value in_arm(const Arm<Value>& arm) {
    const std::uint32_t remembered = memo_.size();
    const Value value = arm();
    memo_.truncate(remembered);
    return value;
  }
  Value chain(Values operands, std::string_view token, Precedence level) {
    std::vector<Layout::Part> parts;
    for (const Value& operand : operands) {
      if (!parts.empty()) parts.emplace_back(token);
      parts.emplace_back(operand.fragment, tighter(level));
    }
    return {layout_.join(level, parts), above(operands)};
  }
  Value connective(Arms arms, std::string_view token, Precedence level) {
    const Nesting nesting(*this);
    std::vector<Value> operands{arms[0]()};
    const std::uint32_t remembered = memo_.size();
    for (const Arm<Value>& arm : arms.subspan(1)) operands.push_back(arm());
    memo_.truncate(remembered);
    return chain(operands, token, level);
  }
  Value conditional(const Value& test, const Value& yes, const Value& no) {
    const Precedence inner = tighter(Precedence::conditional);
    return {layout_.join(
                Precedence::conditional,
                {{yes.fragment, inner}, " if ", {test.fragment, inner}, " else ", no.fragment}),
            above(std::array{test, yes, no})};
  }
  Value cases(Values tests, Values values, bool exhaustive) {
    if (!exhaustive) need(Need::no_case);
    const Value none{layout_.join(Precedence::atom, {prefix_, "no_case()"})};
    if (tests.size() > longest_chain) {
      // A tuple is true whatever it holds, so this chain stays flat however long it is.
      std::vector<Value> options;
      for (std::size_t i = 0; i < tests.size(); ++i) {
        const Value boxed{layout_.join(Precedence::atom, {"(", values[i].fragment, ",)"}),
                          values[i].height + 1};
        options.push_back(infix(tests[i], " and ", boxed, Precedence::conjunction));
      }
      if (!exhaustive) options.push_back(none);
      return subscript(chain(options, " or ", Precedence::disjunction), "[0]");
    }
    Value rest = exhaustive ? values.back() : none;
    for (std::size_t i = tests.size() - (exhaustive ? 1 : 0); i-- > 0;) {
      rest = conditional(tests[i], values[i], rest);
    }
    return rest;
  }

  Layout layout_;
  machine::Sharing sharing_;
  const Env<std::string>& texts_;
  std::string prefix_;
  detail::StackTable<Value> memo_;
  std::uint32_t needs_ = 0;
  std::uint32_t temporaries_ = 0;
  std::uint32_t branch_depth_ = 0;
};

PythonCode translate(Expr root, std::span<const Expr> symbols, const print::Names& names,
                     const PythonOptions& options) {
  PythonCode code;
  Env<std::string> texts;
  for (const Expr symbol : symbols) {
    const std::string* const own = options.symbols.find(symbol.name());
    std::string text = own == nullptr ? names.identifier(symbol.name(), code.symbols.size()) : *own;
    if (!print::is_postfix_expression(text)) text = concat("(", text, ")");
    texts.set(symbol, text);
    code.symbols.push_back({symbol.name(), symbol.type(), std::move(text)});
  }
  PythonPrinter printer(root, texts, options.prefix);
  code.expression = printer.text(Walker(printer)(root));
  code.helpers = printer.helpers();
  return code;
}

std::string_view python_type(Type type) {
  if (type == Type::integer) return "int";
  return type == Type::real ? "float" : "bool";
}

}  // namespace

PythonCode print_python(AnyExpr expr, Analyzer& analyzer, const PythonOptions& options) {
  const print::Names names(print::is_reserved_in_python, options.function, options.prefix);
  const Expr root = analyzer.lower(expr);
  return translate(root, symbols_of(root), names, options);
}

std::string print_python_function(AnyExpr expr, Analyzer& analyzer, const PythonOptions& options) {
  const print::Names names(print::is_reserved_in_python, options.function, options.prefix);
  const Expr root = analyzer.lower(expr);
  const std::vector<Expr> symbols = symbols_of(root);
  const PythonCode code = translate(root, symbols, names, options);

  std::string parameters;
  std::size_t number = symbols.size();
  for (const auto& [name, type, symbol] :
       machine::parameters_of(symbols, options.parameters, analyzer.program(), options.symbols)) {
    if (!parameters.empty()) parameters += ", ";
    parameters +=
        symbol != detail::absent ? code.symbols[symbol].text : names.identifier(name, number++);
    parameters.append(": ").append(python_type(type));
  }
  return concat(code.helpers, code.helpers.empty() ? "" : "\n\n", "def ", options.function, "(",
                parameters, ") -> ", python_type(root.type()), ":\n    return ", code.expression,
                "\n");
}

PythonCode print_python(AnyExpr expr, const Ranges& ranges, const PythonOptions& options) {
  Analyzer analyzer = machine::analyzer_for(expr, ranges);
  return print_python(expr, analyzer, options);
}

std::string print_python_function(AnyExpr expr, const Ranges& ranges,
                                  const PythonOptions& options) {
  Analyzer analyzer = machine::analyzer_for(expr, ranges);
  return print_python_function(expr, analyzer, options);
}

}  // namespace symwalk
