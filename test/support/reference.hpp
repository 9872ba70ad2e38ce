#pragma once

#include <cln/integer.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

/// The meaning of expression text, written for clarity and sharing no code with the library: it has
/// its own parser, tree and arithmetic. It expects well-typed text, and throws std::runtime_error
/// on text that it cannot read. Like CLN's big numbers, it is for one thread.
namespace reference {

enum class Type : std::uint8_t { integer, real, boolean };
using Int = cln::cl_I;
using Value = std::variant<Int, double, bool>;
using Point = std::map<std::string, Value>;
/// A symbol that is not listed is an integer.
using Types = std::map<std::string, Type>;

inline Value integer(std::int64_t value) { return Int(value); }
inline Type type_of(const Value& value) { return static_cast<Type>(value.index()); }
bool fits_int64(const Int& value);
/// Identity: 2 is not 2.0, 0.0 is not -0.0, and NaN is NaN.
bool same(const Value& a, const Value& b);
/// Expression text: `-7`, `7.0`, `oo`, `True`.
std::string to_text(const Value& value);
/// `x = 1, y = 2.5`.
std::string to_text(const Point& point);

struct Outcome {
  /// Empty where the expression is undefined, or `too_big`.
  std::optional<Value> value;
  /// An integer outgrew what the reference is willing to compute, so nothing is known.
  bool too_big = false;
  /// The two's complement width of the widest integer met on the way, leaves included.
  std::uint64_t width = 1;

  [[nodiscard]] bool is_true() const { return value && std::get<bool>(*value); }
  [[nodiscard]] bool undefined() const { return !value && !too_big; }
};

/// How an operation treats its operands before `run` sees them.
enum class Form : std::uint8_t {
  plain,  ///< As they are.
  mixed,  ///< All become floats if one is.
  real,   ///< All become floats.
  conjunction,
  disjunction,
  choice,  ///< (value, condition) pairs.
  exact_floor,
  exact_ceiling,
};

struct Operation;

class Expression {
 public:
  explicit Expression(std::string_view text, const Types& types = {});

  [[nodiscard]] Type type() const { return root_.type; }
  /// Every symbol that is reached must have a value of its own type.
  [[nodiscard]] Outcome at(const Point& point) const;
  /// In the order of their names.
  [[nodiscard]] std::vector<std::string> symbols() const;

  struct Node {  // NOLINT(bugprone-exception-escape): CLN's numbers are copied, never moved.
    const Operation* operation = nullptr;  ///< Null for a leaf.
    Type type = Type::integer;
    std::vector<Node> operands;
    std::string symbol;  ///< Empty for a constant.
    Value constant;
  };
  /// The operation with that spelling, on operands that are converted as its type calls for.
  static Node apply(std::string_view spelling, std::vector<Node> operands);

 private:
  Node root_;
};

}  // namespace reference
