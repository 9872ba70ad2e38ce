#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reference.hpp"

namespace reference {

/// A stream of decisions that is the same on every platform: from a seed, or from a fuzzer's bytes.
class Choices {
 public:
  explicit Choices(std::uint64_t seed) : state_(seed) {}
  /// Each small decision takes one byte while they last.
  explicit Choices(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  std::uint64_t word();
  std::size_t below(std::size_t count);
  std::int64_t between(std::int64_t lo, std::int64_t hi);
  bool one_in(std::size_t count) { return below(count) == 0; }
  template <class Items>
  const auto& among(const Items& items) {
    return items[below(items.size())];
  }

 private:
  std::uint64_t state_ = 0;
  std::span<const std::uint8_t> bytes_;
};

struct Symbol {
  std::string name;
  Type type = Type::integer;
  /// Inclusive, and of the symbol's type. A float with a bound is not NaN; a boolean has none.
  std::optional<Value> lo;
  std::optional<Value> hi;
};

/// An expression with what may be assumed of it, as text.
struct Query {
  std::vector<Symbol> symbols;  ///< In the order of their names. The text may not use them all.
  std::string text;
  std::vector<std::string> facts;
  /// Each is within the bounds and makes every fact true; `text` may be undefined there.
  std::vector<Point> points;

  [[nodiscard]] Types types() const;
  [[nodiscard]] Expression expression() const { return Expression(text, types()); }
  /// Whether the point is within the bounds and makes every fact true.
  [[nodiscard]] bool admits(const Point& point) const;
};

/// One line for `symwalk batch`, less its `op`.
std::ostream& operator<<(std::ostream& out, const Query& query);

/// Up to `count` points of the query: all of them if its box has no more, else ones that are
/// sampled, many of them by moving a point of `query.points` or one already found.
std::vector<Point> sample_points(const Query& query, Choices& choices, std::size_t count);

enum class Vocabulary : std::uint8_t {
  index,     ///< What index expressions and guards are made of, in the shapes that laws match.
  integers,  ///< Every operation on integers and booleans.
  all,       ///< Every operation, and every spelling.
};

struct Recipe {
  Vocabulary vocabulary = Vocabulary::all;
  int depth = 3;
  /// Whether constants, bounds and points go to the edges of int32, int64 and double, and past.
  bool edges = true;
  std::size_t most_facts = 0;
  std::size_t points = 16;
  std::optional<Type> type{};  ///< Of the expression; any if empty.
};

/// A well-typed query over the integers a to d, the floats u and v and the booleans p and q. It has
/// at least one point. Divisors may be zero or negative, and subexpressions repeat.
Query random_query(Choices& choices, const Recipe& recipe = {});
inline Query random_query(std::uint64_t seed, const Recipe& recipe = {}) {
  Choices choices(seed);
  return random_query(choices, recipe);
}

}  // namespace reference
