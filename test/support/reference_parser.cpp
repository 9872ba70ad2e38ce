#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <limits>
#include <stdexcept>
#include <utility>

#include "reference.hpp"

namespace reference {
namespace {

using Node = Expression::Node;
using Operators = std::vector<std::pair<std::string_view, std::string_view>>;

Node constant(const Value& value) { return {nullptr, type_of(value), {}, {}, value}; }
bool is_constant(const Node& node) { return node.operation == nullptr && node.symbol.empty(); }
bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }
bool is_letter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

template <class... Nodes>
std::vector<Node> list(Nodes... nodes) {
  std::vector<Node> all;
  (all.push_back(std::move(nodes)), ...);
  return all;
}

/// Rewrites the spellings whose meaning depends on their operands, or that stand for another.
Node make(std::string_view name, std::vector<Node> operands) {
  static const std::map<std::string_view, std::string_view> on_booleans{
      {"BitwiseFn_bitwise_and", "And"},
      {"BitwiseFn_bitwise_or", "Or"},
      {"BitwiseFn_bitwise_xor", "Ne"},
      {"Invert", "Not"}};
  constexpr std::string_view opaque = "OpaqueUnaryFn_";
  if (name.starts_with(opaque)) name.remove_prefix(opaque.size());
  if (operands.at(0).type == Type::boolean && on_booleans.contains(name)) {
    name = on_booleans.at(name);
  }
  if (name == "Where") {
    return Expression::apply("Piecewise", list(std::move(operands.at(1)), std::move(operands[0]),
                                               std::move(operands.at(2)), constant(true)));
  }
  if (name == "**") {
    const bool floats = operands[0].type == Type::real || operands[1].type == Type::real ||
                        (is_constant(operands[1]) && std::get<Int>(operands[1].constant) < 0);
    name = floats ? "FloatPow" : "PowByNatural";
  }
  const bool literal = name == "Neg" && is_constant(operands[0]);
  if (literal && operands[0].type == Type::real) {
    return constant(-std::get<double>(operands[0].constant));
  }
  if (literal) return constant(-std::get<Int>(operands[0].constant));
  return Expression::apply(name, std::move(operands));
}

/// Python's grammar of expressions, one method a level.
class Parser {
 public:
  Parser(std::string_view text, const Types& types) : text_(text), types_(types) { advance(); }

  Node whole() {
    Node node = conditional();
    expect("");
    return node;
  }

 private:
  void advance() {
    const auto at = [&](std::size_t i) { return i < text_.size() ? text_[i] : '\0'; };
    while (at(next_) == ' ') ++next_;
    const std::size_t start = next_;
    if (is_digit(at(start)) || at(start) == '.') {
      while (is_letter(at(next_)) || at(next_) == '.') {
        const bool sign_follows = at(next_ + 1) == '-' || at(next_ + 1) == '+';
        next_ += at(next_) == 'e' && sign_follows ? 2 : 1;
      }
    } else if (is_letter(at(start))) {
      while (is_letter(at(next_))) ++next_;
    } else if (start < text_.size()) {
      static const std::vector<std::string_view> pairs{"**", "//", "<<", ">>",
                                                       "<=", ">=", "==", "!="};
      next_ += 1 + static_cast<std::size_t>(std::ranges::count(pairs, text_.substr(start, 2)));
    }
    token_ = text_.substr(start, next_ - start);
  }
  bool accept(std::string_view token) {
    if (token_ != token) return false;
    advance();
    return true;
  }
  void expect(std::string_view token) {
    if (!accept(token)) reject();
  }
  [[noreturn]] void reject() const {
    throw std::runtime_error("unexpected '" + std::string(token_) + "' in " + std::string(text_));
  }
  /// The name of the operator that comes next; empty if it is none of these.
  std::string_view accept_one(const Operators& operators) {
    for (const auto& [token, name] : operators) {
      if (accept(token)) return name;
    }
    return {};
  }

  Node conditional() {
    Node value = disjunction();
    if (!accept("if")) return value;
    Node condition = disjunction();
    expect("else");
    return make("Where", list(std::move(condition), std::move(value), conditional()));
  }
  Node disjunction() {
    Node left = conjunction();
    return accept("or") ? make("Or", list(std::move(left), disjunction())) : left;
  }
  Node conjunction() {
    Node left = negation();
    return accept("and") ? make("And", list(std::move(left), conjunction())) : left;
  }
  Node negation() { return accept("not") ? make("Not", list(negation())) : comparison(); }

  Node comparison() {
    static const Operators operators{{"<", "Lt"},  {"<=", "Le"}, {">", "Gt"},
                                     {">=", "Ge"}, {"==", "Eq"}, {"!=", "Ne"}};
    Node left = binary(0);
    std::vector<Node> links;
    for (std::string_view name; !(name = accept_one(operators)).empty();) {
      Node right = binary(0);
      links.push_back(make(name, list(std::move(left), right)));
      left = std::move(right);
    }
    if (links.empty()) return left;
    return links.size() == 1 ? std::move(links[0]) : make("And", std::move(links));
  }

  Node binary(std::size_t level) {
    static const std::vector<Operators> levels{
        {{"|", "BitwiseFn_bitwise_or"}},
        {{"^", "BitwiseFn_bitwise_xor"}},
        {{"&", "BitwiseFn_bitwise_and"}},
        {{"<<", "LShift"}, {">>", "RShift"}},
        {{"+", "Add"}, {"-", "Sub"}},
        {{"*", "Mul"}, {"/", "TrueDiv"}, {"//", "FloorDiv"}, {"%", "Mod"}}};
    if (level == levels.size()) return prefix();
    Node left = binary(level + 1);
    for (std::string_view name; !(name = accept_one(levels[level])).empty();) {
      left = make(name, list(std::move(left), binary(level + 1)));
    }
    return left;
  }

  Node prefix() {
    static const Operators operators{{"-", "Neg"}, {"+", "Identity"}, {"~", "Invert"}};
    if (const std::string_view name = accept_one(operators); !name.empty()) {
      return make(name, list(prefix()));
    }
    Node base = atom();
    return accept("**") ? make("**", list(std::move(base), prefix())) : base;
  }

  Node atom() {
    if (accept("(")) {
      Node inner = conditional();
      expect(")");
      return inner;
    }
    const std::string word(token_);
    if (word.empty() || (!is_letter(word[0]) && word[0] != '.')) reject();
    advance();
    if (std::ranges::all_of(word, is_digit)) return constant(Int(word.c_str()));
    if (is_digit(word[0]) || word[0] == '.') return constant(std::strtod(word.c_str(), nullptr));
    if (word == "True" || word == "False") return constant(word == "True");
    if (word == "oo") return constant(std::numeric_limits<double>::infinity());
    if (word == "nan") return constant(std::numeric_limits<double>::quiet_NaN());
    if (accept("(")) return make(word, arguments(word == "Piecewise"));
    return {nullptr, types_.contains(word) ? types_.at(word) : Type::integer, {}, word, {}};
  }

  std::vector<Node> arguments(bool in_pairs) {
    std::vector<Node> all;
    for (bool more = true; more; more = accept(",")) {
      if (in_pairs) {
        expect("(");
        for (Node& half : arguments(false)) all.push_back(std::move(half));
      } else {
        all.push_back(conditional());
      }
    }
    expect(")");
    return all;
  }

  std::string_view text_;
  const Types& types_;
  std::size_t next_ = 0;
  std::string_view token_;
};

}  // namespace

Expression::Expression(std::string_view text, const Types& types)
    : root_(Parser(text, types).whole()) {}

}  // namespace reference
