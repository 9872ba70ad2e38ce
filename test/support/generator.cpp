#include "generator.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <ostream>
#include <utility>

namespace reference {
namespace {

using Patterns = std::vector<std::string_view>;

// In a pattern, a capital after `$` stands for random text: I an integer, F a float, N either, B a
// boolean, C a comparison operator, D a divisor, K a constant, P a positive constant, E a small
// count, S an integer symbol. `$1` is the same text as the pattern's first such hole.
// clang-format off
const Patterns& patterns_of(Type type, Vocabulary vocabulary) {
  static const std::array<std::array<Patterns, 3>, 3> table{{
    {{{"($I + $I)", "($I + $I)", "($I - $I)", "($I + $K)", "($K*$I)", "($I*$I)", "(-$I)",
       "($K*$S + $I)", "($P*$S + $P*$S + $K)", "($S*$S + $I)", "($I // $D)", "($I // $P)",
       "($I % $D)", "($I % $P)", "ModularIndexing($I, $D, $D)", "ModularIndexing($I, $P, $P)",
       "CeilDiv($I, $D)", "Min($I, $I)", "Max($I, $I)", "Min($I, $K)", "Max($K, $I)",
       "Where($B, $I, $I)", "($I // $D*$2)", "($I // $D*$2 + $1 % $2)", "($I - $1 % $D)",
       "($I % $D + $2*($1 // $2 % $D))", "(($I + $D - 1) // $2*$2)", "(($I*$D + $I) // $2)",
       "(($I*$D + $I) % $2)", "($I % ($D*$D) // $2)", "($I % ($D*$D) % $3)",
       "(($I // $D + $K) // $D)", "($I // ($D*$D)*$3 + $1 // $2 % $3)", "Min($I + $I, $1 + $I)",
       "(Max($I, $I) - $1)", "Max(Min($I, $I), $1 + $K)", "TruncDiv($I, $D)", "TruncMod($I, $D)",
       "Where($I $C $I, $1, $3)", "Abs($I)", "($I >> $E)", "($I & (2**$P - 1))",
       "(Min($I, $I) + Max($1, $2 + $E))", "Max(Min($I, Max($I, $I)), $2 + $K)",
       "Min(Where($B, $I, $I), $2 + $E)", "Where($B, $I // $D, $I // $3)",
       "Max(TruncDiv($I, $D), -TruncDiv($I, $2))", "($I // $P - ($1 + $K) // $2)",
       "(TruncMod(TruncDiv($I, $D), $D)*$2 + TruncMod($1, $2))", "TruncDiv(TruncMod($I, $D*$D), $2)",
       "($I % ($D*$D) - $1 // $2 % $3*$2)", "($I % -$P + $I // -$P)"},
      {"($I + $I + $I)", "($I*$I*$I)", "abs($I)", "min($I, $I, $I)", "max($I, $I, $I)",
       "Identity($I)", "(+$I)", "FloorDiv($I, $D)", "Mod($I, $D)", "PythonMod($I, $D)",
       "CleanDiv($I, $D)", "CleanDiv($I*$D, $2)", "PowByNatural($I, $E)", "($I**2)", "($I**3)",
       "PowByNatural($K, $E)", "($I << $E)", "LShift($I, $E)", "RShift($I, $E)", "($I >> $I)",
       "($I & $I)", "($I | $I)", "($I ^ $I)", "(~$I)", "BitwiseFn_bitwise_and($I, $K)",
       "BitwiseFn_bitwise_or($I, $K)", "BitwiseFn_bitwise_xor($K, $I)", "($I if $B else $I)",
       "Piecewise(($I, $B), ($I, True))", "Piecewise(($I, $B), ($I, $B))",
       "Piecewise(($I, $B), ($I, $B), ($I, True))", "Where(Ne($I, 0), $I // $1, $I)",
       "floor($I/$D)", "ceiling($I/$P + $K/$P)", "floor($I*($I/$D) - $I/$D)",
       "IsNonOverlappingAndDenseIndicator($I, $I)",
       "IsNonOverlappingAndDenseIndicator($I, $I, $2, $E)",
       "IsNonOverlappingAndDenseIndicator($S, $S, $E, $E, $1*$3, $1)"},
      {"FloorToInt($F)", "CeilToInt($F)", "TruncToInt($F)", "RoundToInt($F)", "Round($N)",
       "floor($N)", "ceiling($F)", "FloorToInt($I/$D)", "CeilToInt($I/$D)", "TruncToInt($F*$I)",
       "TruncToInt($N)", "RoundToInt($I/2)"}}},
    {{{}, {},
      {"($F + $N)", "($N - $F)", "($F - $N)", "($N*$F)", "($N + $N + $F)", "(-$F)", "Abs($F)",
       "Min($F, $N)", "Max($N, $F)", "Min($N, $N, $F)", "Identity($F)", "($F // $N)", "($N % $F)",
       "($N / $N)", "($I / $D)", "IntTrueDiv($I, $D)", "FloatTrueDiv($F, $F)", "TrueDiv($N, $N)",
       "ToFloat($I)", "ToFloat($N)", "FloatPow($N, $N)", "($F**2)", "($N**-2)", "($N**0.5)",
       "TruncToFloat($N)", "RoundDecimal($N, $E)", "RoundDecimal($N, -$E)", "Where($B, $F, $N)",
       "Where($F $C $N, $1, $3)", "Piecewise(($N, $B), ($F, True))", "sqrt($N)", "exp($N)",
       "log($N)", "log2($N)", "sin($N)", "cos($N)", "tan($N)", "sinh($N)", "cosh($N)", "tanh($N)",
       "asin($N)", "acos($N)", "atan($N)", "OpaqueUnaryFn_sqrt(Abs($N))"}}},
    {{{"($I $C $I)", "($I $C $I)", "($I $C $K)", "($I $C $K)", "($S $C $I)", "($I + $I $C $1 + $I)",
       "($I % $D == 0)", "($I % $P $C $E)", "($I // $D $C $I)", "(0 <= $I < $I)", "($B and $B)",
       "($B or $B)", "(not $B)", "($I $C $K and $1 $C $K)", "($I $C $I or $3 $C $1)",
       "($I $C $I and $B and $1 $2 $I)", "($I $C $I or $I $2 $3)"},
      {"Eq($I, $I)", "Ne($I, $I)", "Lt($I, $I)", "Le($I, $I)", "Gt($I, $I)", "Ge($I, $I)",
       "And($B, $B, $B)", "Or($B, $B, $B)", "Not($B)", "($B & $B)", "($B | $B)", "($B ^ $B)",
       "(~$B)", "Eq($B, $B)", "Where($B, $B, $B)", "Piecewise(($B, $B), ($B, $B))", "Identity($B)",
       "And(Ne($I, 0), Eq($I % $1, 0))", "($I $C $I $C $I)"},
      {"($F $C $N)", "($N $C $F)", "($F $C $F)", "($F $C $1)", "(not $F $C $N)",
       "($F $C $N and $1 $C $N)"}}},
  }};
  return table.at(static_cast<std::size_t>(type)).at(static_cast<std::size_t>(vocabulary));
}
// clang-format on

Int random_integer(Choices& choices, bool edges) {
  if (!edges || !choices.one_in(5)) {
    return choices.one_in(4) ? choices.between(-40, 70) : choices.between(-4, 8);
  }
  static constexpr std::array powers{7, 16, 31, 31, 32, 53, 62, 63, 63, 63, 64, 100};
  const Int edge = cln::ash(1, choices.among(powers));
  const Int size = choices.one_in(4) ? cln::mod(Int(choices.word()), edge) : edge;
  const Int offset = choices.between(-2, 1);
  return choices.one_in(2) ? size + offset : -size - offset;
}

double random_float(Choices& choices, bool edges) {
  using Limits = std::numeric_limits<double>;
  static constexpr std::array specials{0.0,
                                       Limits::infinity(),
                                       Limits::quiet_NaN(),
                                       Limits::max(),
                                       Limits::denorm_min(),
                                       1e-300,
                                       1e16,
                                       0x1p53,
                                       0x1p63,
                                       710.0,
                                       0.49999999999999994,
                                       1e200};
  if (edges && choices.one_in(5)) {
    const double special = choices.among(specials);
    return choices.one_in(2) ? special : -special;
  }
  const auto whole = static_cast<double>(choices.between(-12, 20));
  return whole / choices.among(std::array{1.0, 2.0, 2.0, 4.0, 10.0, 3.0, 16.0});
}

bool is_below(const Value& a, const Value& b) {
  return type_of(a) == Type::real ? std::get<double>(a) < std::get<double>(b)
                                  : std::get<Int>(a) < std::get<Int>(b);
}

bool is_nan(const Value& value) {
  return type_of(value) == Type::real && std::isnan(std::get<double>(value));
}

bool within(const Symbol& symbol, const Value& value) {
  if (!symbol.lo && !symbol.hi) return true;
  return !is_nan(value) && !(symbol.lo && is_below(value, *symbol.lo)) &&
         !(symbol.hi && is_below(*symbol.hi, value));
}

Value any_value(Choices& choices, Type type, bool edges) {
  if (type == Type::boolean) return choices.one_in(2);
  return type == Type::real ? Value(random_float(choices, edges)) : random_integer(choices, edges);
}

/// A value within the symbol's bounds, often at or near one.
Value value_of(Choices& choices, const Symbol& symbol, bool edges) {
  Value value = any_value(choices, symbol.type, edges);
  if (!symbol.lo && !symbol.hi) return value;
  if (within(symbol, value) && choices.one_in(2)) return value;
  const bool from_below = symbol.lo && (!symbol.hi || choices.one_in(2));
  const Value& end = from_below ? symbol.lo.value() : symbol.hi.value();
  if (choices.one_in(4)) return end;
  if (symbol.type == Type::real) {
    const double step = std::fabs(std::get<double>(value));
    value = std::get<double>(end) + (from_below ? step : -step);
  } else {
    Int step = cln::abs(std::get<Int>(value));
    if (symbol.lo && symbol.hi) {
      const Int size = std::get<Int>(*symbol.hi) - std::get<Int>(*symbol.lo) + 1;
      step = cln::mod(choices.one_in(2) ? Int(choices.word()) : step, size);
    }
    value = std::get<Int>(end) + (from_below ? step : -step);
  }
  return within(symbol, value) ? value : end;
}

Symbol random_symbol(Choices& choices, const char* name, Type type, bool edges) {
  if (type == Type::boolean) return {name, type, {}, {}};
  Value lo = any_value(choices, type, edges);
  Value hi = any_value(choices, type, edges);
  if (is_nan(lo) || is_nan(hi)) return {name, type, {}, {}};
  if (type == Type::integer && choices.one_in(2)) {
    lo = integer(choices.between(0, 2));
    if (choices.one_in(2)) hi = std::get<Int>(lo) + cln::ash(1, choices.between(0, 5)) - 1;
  }
  if (is_below(hi, lo)) std::swap(lo, hi);
  switch (choices.below(8)) {
    case 0:
      return {name, type, {}, {}};
    case 1:
      return {name, type, {}, hi};
    case 2:
    case 3:
      return {name, type, lo, {}};
    default:
      return {name, type, lo, hi};
  }
}

std::string literal(const Value& value) {
  const std::string text = to_text(value);
  return text.starts_with('-') ? "(" + text + ")" : text;
}

class Writer {
 public:
  Writer(Choices& choices, const Recipe& recipe) : choices_(choices), recipe_(recipe) {}

  std::string expression(Type type, int depth) {
    std::vector<std::string>& earlier = written_.at(static_cast<std::size_t>(type));
    if (depth <= 0) return leaf(type);
    if (!earlier.empty() && choices_.one_in(6)) return choices_.among(earlier);
    auto vocabulary =
        static_cast<Vocabulary>(choices_.below(static_cast<std::size_t>(recipe_.vocabulary) + 1));
    if (type == Type::real) vocabulary = Vocabulary::all;
    std::string text = expanded(choices_.among(patterns_of(type, vocabulary)), depth - 1);
    if (text.size() < 80) earlier.push_back(text);
    return text;
  }

  /// A condition that is true at `anchor`, or nothing.
  std::optional<std::string> fact(const Types& types, const Point& anchor) {
    std::string text;
    if (choices_.one_in(2)) {
      text = expression(Type::boolean, 1 + static_cast<int>(choices_.one_in(3)));
    } else {
      // A comparison that is tight at the anchor, or nearly.
      static const Patterns sides{"$I", "$S - $S", "$S - $I", "$I % $D", "$S - $S*$S"};
      text = expanded(choices_.among(sides), 1);
      const Outcome side = Expression(text, types).at(anchor);
      if (!side.value || side.width > 128) return std::nullopt;
      const Int slack = choices_.one_in(2) ? 0 : choices_.between(-2, 2);
      text += expanded(" $C ", 0) + literal(std::get<Int>(*side.value) + slack);
    }
    const Outcome truth = Expression(text, types).at(anchor);
    if (!truth.value) return std::nullopt;
    return truth.is_true() ? text : "not " + text;
  }

 private:
  std::string leaf(Type type) {
    if (choices_.one_in(type == Type::boolean ? 8 : 4)) {
      return literal(any_value(choices_, type, recipe_.edges));
    }
    if (type == Type::real) return choices_.one_in(3) ? "v" : "u";
    if (type == Type::integer) return hole('S', 0);
    if (choices_.one_in(4)) return choices_.one_in(2) ? "p" : "q";
    return expanded("($S $C $I)", 0);
  }

  std::string expanded(std::string_view pattern, int depth) {
    std::string text;
    std::vector<std::string> holes;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      if (pattern[i] != '$') {
        text += pattern[i];
      } else if (const char letter = pattern[++i]; letter <= '9') {
        text += holes.at(static_cast<std::size_t>(letter - '1'));
      } else {
        text += holes.emplace_back(hole(letter, depth - static_cast<int>(choices_.one_in(3))));
      }
    }
    return text;
  }

  std::string hole(char letter, int depth) {
    static constexpr std::array symbols{"a", "a", "a", "b", "b", "c", "c", "d"};
    static constexpr std::array comparisons{"<", "<=", ">", ">=", "==", "!=", "<", "<="};
    static constexpr std::array positives{1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 8, 12, 16, 32};
    switch (letter) {
      case 'I':
        return expression(Type::integer, depth);
      case 'F':
        return expression(Type::real, depth);
      case 'B':
        return expression(Type::boolean, depth);
      case 'N':
        return hole(choices_.one_in(3) ? 'I' : 'F', depth);
      case 'S':
        return choices_.among(symbols);
      case 'C':
        return choices_.among(comparisons);
      case 'K':
        return literal(random_integer(choices_, recipe_.edges));
      case 'P':
        return std::to_string(choices_.among(positives));
      case 'E':
        return choices_.one_in(3) ? hole('S', 0) : std::to_string(choices_.below(5));
      default:
        return hole(choices_.among(std::string_view("PPPKSSI")), depth - 1);
    }
  }

  Choices& choices_;
  const Recipe& recipe_;
  std::array<std::vector<std::string>, 3> written_;
};

/// Every point of the box, if it has at most `most`.
std::optional<std::vector<Point>> whole_box(const std::vector<Symbol>& symbols, std::size_t most) {
  std::vector<Point> points(1);
  for (const Symbol& symbol : symbols) {
    std::vector<Value> values{false, true};
    if (symbol.type != Type::boolean) {
      if (symbol.type == Type::real || !symbol.lo || !symbol.hi) return std::nullopt;
      values.clear();
      for (Int x = std::get<Int>(*symbol.lo); x <= std::get<Int>(*symbol.hi); x = x + 1) {
        values.emplace_back(x);
        if (values.size() > most) return std::nullopt;
      }
    }
    if (values.size() * points.size() > most) return std::nullopt;
    for (const Point& point : std::exchange(points, {})) {
      for (const Value& value : values) points.emplace_back(point)[symbol.name] = value;
    }
  }
  return points;
}

std::vector<Point> sampled(const Query& query, Choices& choices, std::size_t count, bool edges) {
  std::vector<Expression> facts;
  facts.reserve(query.facts.size());
  for (const std::string& fact : query.facts) facts.emplace_back(fact, query.types());
  const auto fails = [&](const Point& point) {
    return std::ranges::any_of(facts, [&](const auto& fact) { return !fact.at(point).is_true(); });
  };
  if (std::optional<std::vector<Point>> box = whole_box(query.symbols, count)) {
    std::erase_if(*box, fails);
    return std::move(*box);
  }
  std::vector<Point> points = query.points;
  for (std::size_t tries = 0; tries < 4 * count && points.size() < count; ++tries) {
    const bool fresh = points.empty() || facts.empty() || choices.one_in(3);
    Point point = fresh ? Point() : choices.among(points);
    for (const Symbol& symbol : query.symbols) {
      if (fresh || choices.one_in(4)) {
        point[symbol.name] = value_of(choices, symbol, edges);
      } else if (symbol.type == Type::integer && choices.one_in(4)) {
        const Value moved = std::get<Int>(point[symbol.name]) + (choices.one_in(2) ? 1 : -1);
        if (within(symbol, moved)) point[symbol.name] = moved;
      }
    }
    if (!fails(point)) points.push_back(std::move(point));
  }
  return points;
}

std::string json_bound(const std::optional<Value>& bound) {
  if (!bound) return "null";
  const bool plain = type_of(*bound) == Type::real ? std::isfinite(std::get<double>(*bound))
                                                   : fits_int64(std::get<Int>(*bound));
  return plain ? to_text(*bound) : '"' + to_text(*bound) + '"';
}

}  // namespace

// SplitMix64.
std::uint64_t Choices::word() {
  std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15U;
  mixed = (mixed ^ (mixed >> 30U)) * 0xBF58476D1CE4E5B9U;
  mixed = (mixed ^ (mixed >> 27U)) * 0x94D049BB133111EBU;
  return mixed ^ (mixed >> 31U);
}

std::size_t Choices::below(std::size_t count) {
  if (bytes_.empty() || count > 256) return word() % count;
  const std::uint8_t byte = bytes_.front();
  bytes_ = bytes_.subspan(1);
  return byte % count;
}

std::int64_t Choices::between(std::int64_t lo, std::int64_t hi) {
  return lo + static_cast<std::int64_t>(below(static_cast<std::size_t>(hi - lo + 1)));
}

Types Query::types() const {
  Types types;
  for (const Symbol& symbol : symbols) types[symbol.name] = symbol.type;
  return types;
}

bool Query::admits(const Point& point) const {
  const auto bounded = [&](const Symbol& symbol) { return within(symbol, point.at(symbol.name)); };
  const auto holds = [&](const std::string& fact) {
    return Expression(fact, types()).at(point).is_true();
  };
  return std::ranges::all_of(symbols, bounded) && std::ranges::all_of(facts, holds);
}

std::ostream& operator<<(std::ostream& out, const Query& query) {
  std::string ranges;
  std::array<std::string, 3> names;
  std::string facts;
  const auto append = [](std::string& list, const std::string& item, const std::string& rest = "") {
    list += (list.empty() ? "\"" : ", \"") + item + '"' + rest;
  };
  for (const Symbol& symbol : query.symbols) {
    append(names.at(static_cast<std::size_t>(symbol.type)), symbol.name);
    if (!symbol.lo && !symbol.hi) continue;
    append(ranges, symbol.name, ": [" + json_bound(symbol.lo) + ", " + json_bound(symbol.hi) + "]");
  }
  for (const std::string& fact : query.facts) append(facts, fact);
  return out << R"({"expr": ")" << query.text << R"(", "ranges": {)" << ranges << R"(}, "facts": [)"
             << facts << R"(], "floats": [)" << names[1] << R"(], "bools": [)" << names[2] << "]}";
}

std::vector<Point> sample_points(const Query& query, Choices& choices, std::size_t count) {
  return sampled(query, choices, count, true);
}

Query random_query(Choices& choices, const Recipe& recipe) {
  const bool floats = recipe.vocabulary == Vocabulary::all;
  Query query;
  Point anchor;
  for (const char* name : {"a", "b", "c", "d", "p", "q", "u", "v"}) {
    const Type type = *name < 'p' ? Type::integer : *name < 'u' ? Type::boolean : Type::real;
    if (type == Type::real && !floats) continue;
    query.symbols.push_back(random_symbol(choices, name, type, recipe.edges));
    anchor[name] = value_of(choices, query.symbols.back(), recipe.edges);
  }
  static constexpr std::array types{Type::integer, Type::integer, Type::boolean, Type::real};
  const Type type = recipe.type.value_or(types.at(choices.below(floats ? 4 : 3)));
  Writer writer(choices, recipe);
  query.text = writer.expression(type, recipe.depth);
  for (std::size_t wanted = choices.below(recipe.most_facts + 1); wanted > 0; --wanted) {
    if (auto fact = writer.fact(query.types(), anchor)) query.facts.push_back(std::move(*fact));
  }
  query.points = {anchor};
  query.points = sampled(query, choices, recipe.points, recipe.edges);
  return query;
}

}  // namespace reference
