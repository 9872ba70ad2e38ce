#include "symwalk/range.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "support/bridge.hpp"
#include "support/property.hpp"
#include "symwalk/builders.hpp"

using namespace symwalk;

namespace {

constexpr double infinity = FloatRange::infinity;
constexpr double largest = std::numeric_limits<double>::max();

/// Ranges to give an operand, each with the values in it that are tried.
struct Domain {
  struct Piece {
    Range range;
    std::vector<std::size_t> members;  ///< Places in `values`.
  };

  void add(const Range& range) {
    Piece piece{range, {}};
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (range.contains(values[i])) piece.members.push_back(i);
    }
    const auto repeats = [&](const Piece& other) { return other.range == range; };
    if (!piece.members.empty() && std::ranges::none_of(pieces, repeats)) pieces.push_back(piece);
  }

  std::vector<Scalar> values;
  std::vector<Piece> pieces;
};

/// Every interval within [-size, size], under every congruence with one of the moduli.
Domain small_integers(int size, std::initializer_list<int> moduli) {
  Domain domain;
  for (int value = -size; value <= size; ++value) domain.values.emplace_back(value);
  for (const int modulus : moduli) {
    for (int residue = 0; residue < modulus; ++residue) {
      for (int lo = -size; lo <= size; ++lo) {
        for (int hi = lo; hi <= size; ++hi) domain.add(IntRange({lo, hi}, {modulus, residue}));
      }
    }
  }
  return domain;
}

/// Intervals that end at the edges of int64, past them, or nowhere.
Domain edge_integers() {
  const Integer edge = Integer(1) << 63;
  const std::vector<Bound> ends{Bound::infinity(-1), -edge - 1, -edge, -1, 0, 2, edge - 1, edge,
                                Bound::infinity(1)};
  Domain domain;
  for (const Integer& size :
       std::initializer_list<Integer>{1, 3, 64, edge >> 1, edge, edge << 980}) {
    for (const Integer& value : {size - 1, size, -size, -size - 1})
      domain.values.emplace_back(value);
  }
  for (const Bound& lo : ends) {
    for (const Bound& hi : ends) domain.add(Range(lo, hi));
    domain.add(IntRange(Interval::at_least(lo), {INT64_MAX, 0}));
    domain.add(IntRange(Interval::at_most(lo), {std::int64_t{1} << 62, INT64_MAX >> 1}));
  }
  return domain;
}

/// Intervals between the `ends` of either sign, with and without NaN. They are tried at their ends
/// and at values where functions turn, jump or overflow.
Domain floats(std::initializer_list<double> ends) {
  Domain domain{{std::nan("")}, {}};
  std::vector<double> sizes{0x1p-1074, 1e-200, 0.1,        0.5, 1,    M_PI_2, 2,      2.5,
                            3,         M_PI,   3 * M_PI_2, 709, 1e17, 1e200,  largest};
  sizes.insert(sizes.end(), ends);
  for (const double size : sizes) domain.values.insert(domain.values.end(), {size, -size});
  for (const double a : ends) {
    for (const double b : ends) {
      for (const auto& [lo, hi] : {std::pair(a, b), {-a, b}, {-a, -b}}) {
        domain.add(FloatRange{lo, hi, false});
        if (lo == hi || hi == infinity) domain.add(FloatRange{lo, hi, true});
      }
    }
  }
  domain.add(Range::point(std::nan("")));
  return domain;
}

/// The domain of `b` where the text has no `b`.
Domain unused() { return {{0}, {{Range(0, 0), {0}}}}; }

enum class Claim : std::uint8_t { sound, tight };

/// The range of `text` holds the reference's value at all members of all pairs of pieces. If it is
/// claimed to be tight, both of its ends are such values.
void check(const std::string& text, const Domain& as, const Domain& bs, Claim claim) {
  const auto type = [](const Domain& d) {
    return reference::type_of(testing::to_value(d.values[0]));
  };
  const reference::Query query{{{"a", type(as), {}, {}}, {"b", type(bs), {}, {}}}, text, {}, {}};
  const reference::Expression meaning = query.expression();
  std::vector<std::optional<Scalar>> table;
  for (const Scalar& a : as.values) {
    for (const Scalar& b : bs.values) {
      const auto value =
          meaning.at({{"a", testing::to_value(a)}, {"b", testing::to_value(b)}}).value;
      table.push_back(value ? std::optional(testing::to_scalar(*value)) : std::nullopt);
    }
  }
  Program program;
  const Expr expr = testing::parse_query(program, query);
  for (const Domain::Piece& a : as.pieces) {
    Ranges ranges{{"a", a.range}};
    for (const Domain::Piece& b : bs.pieces) {
      const Range claimed = range_of(expr, ranges.set("b", b.range));
      const auto found = [&] {
        return concat(text, " is in ", claimed, " for a in ", a.range, " and b in ", b.range);
      };
      Range seen = Range::none(expr.type());
      for (const std::size_t i : a.members) {
        for (const std::size_t j : b.members) {
          const std::optional<Scalar>& value = table[i * bs.values.size() + j];
          if (!value) continue;
          if (!claimed.contains(*value)) {
            FAIL(found() << ", but is " << *value << " at " << as.values[i] << ", "
                         << bs.values[j]);
          }
          if (claim == Claim::tight) seen = hull(seen, Range::point(*value));
        }
      }
      if (claim == Claim::sound) continue;
      const bool whole = expr.type() == Type::integer;
      if (whole ? seen.integer().interval() != claimed.integer().interval() : seen != claimed) {
        FAIL(found() << ", but only " << seen << " occurs");
      }
    }
  }
  SUCCEED();
}

constexpr std::array tight_on_integers{
    "a + b",         "a - b",          "a*b",    "Min(a, b)", "Max(a, b)", "a // b",
    "CeilDiv(a, b)", "TruncDiv(a, b)", "a**b",   "a << b",    "a >> b",    "a & b",
    "a | b",         "a < b",          "a <= b", "a == b",    "a != b",    "a / b"};
constexpr std::array other_on_integers{"a % b",
                                       "TruncMod(a, b)",
                                       "CleanDiv(a, b)",
                                       "a ^ b",
                                       "ModularIndexing(a, b, 3)",
                                       "ModularIndexing(a, -2, b)",
                                       "RoundDecimal(7*a, b)",
                                       "IsNonOverlappingAndDenseIndicator(a, b)",
                                       "IsNonOverlappingAndDenseIndicator(a, 2, 1, b)"};
constexpr std::array math_functions{"sqrt(a)", "exp(a)",  "log(a)",  "log2(a)", "sin(a)",
                                    "cos(a)",  "tan(a)",  "sinh(a)", "cosh(a)", "tanh(a)",
                                    "asin(a)", "acos(a)", "atan(a)"};

/// `u` is a float.
std::string range_text(const std::string& text, const Ranges& ranges = {}) {
  Program program;
  program.symbol("u", Type::real);
  return concat(range_of(program.parse(text), ranges));
}

}  // namespace

TEST_CASE("integer ops are tight on every small interval", "[range]") {
  const Domain intervals = small_integers(5, {1});
  for (const char* text : tight_on_integers) check(text, intervals, intervals, Claim::tight);
  for (const char* text : other_on_integers) check(text, intervals, intervals, Claim::sound);
  for (const char* text :
       {"-a", "Abs(a)", "~a", "a*a", "Identity(a)", "ToFloat(a)", "a % 4", "a % -4"}) {
    check(text, small_integers(9, {1}), unused(), Claim::tight);
  }
}

TEST_CASE("integer ops are sound on every small interval with a congruence", "[range]") {
  const Domain as = small_integers(7, {3, 4, 6});
  const Domain bs = small_integers(5, {2, 3, 4});
  for (const char* text : tight_on_integers) check(text, as, bs, Claim::sound);
  for (const char* text : other_on_integers) check(text, as, bs, Claim::sound);
}

TEST_CASE("integer ops are sound at the edges of int64 and without bounds", "[range]") {
  const Domain edges = edge_integers();
  for (const char* text : tight_on_integers) check(text, edges, edges, Claim::sound);
  for (const char* text : other_on_integers) check(text, edges, edges, Claim::sound);
  for (const char* text : math_functions) check(text, edges, unused(), Claim::sound);
}

TEST_CASE("float ops are sound with zeros, infinities and NaN", "[range]") {
  const Domain few = floats({0, 1, 3, infinity});
  for (const char* text : {"a + b", "a - b", "a*b", "a / b", "a // b", "a % b", "a**b", "Min(a, b)",
                           "Max(a, b)", "a < b", "a >= b", "a == b", "a != b"}) {
    check(text, few, few, Claim::sound);
  }
  const Domain many = floats({0, 0x1p-1074, 0.5, 1, 1.5, 2, 4, 7, 711, 0x1p63, largest, infinity});
  for (const char* text : math_functions) check(text, many, unused(), Claim::sound);
  for (const char* text : {"FloorToInt(a)", "CeilToInt(a)", "TruncToInt(a)", "RoundToInt(a)", "a*a",
                           "a**3", "a**-2", "a**0.5", "0.5**a", "a // 0.1", "1e17 // a"}) {
    check(text, many, unused(), Claim::sound);
  }
  for (const char* text : {"-a", "Abs(a)", "TruncToFloat(a)", "a + 0.1", "a / 3"}) {
    check(text, many, unused(), Claim::tight);
  }
  check("RoundDecimal(a, b)", few, small_integers(2, {1}), Claim::sound);
  check("RoundDecimal(a, 100*b)", few, small_integers(1, {1}), Claim::sound);
}

TEST_CASE("math functions have real bounds", "[range]") {
  for (const char* text : math_functions) {
    Program program;
    program.symbol("a", Type::real);
    const FloatRange found =
        range_of(program.parse(text), {{"a", Range::reals(0.25, 0.75)}}).real();
    const auto at = [&](double a) {
      const reference::Expression meaning(text, {{"a", reference::Type::real}});
      return std::get<double>(meaning.at({{"a", a}}).value.value_or(0.0));
    };
    CAPTURE(text);
    CHECK(found.lo == Approx(std::min(at(0.25), at(0.75))).epsilon(1e-14));
    CHECK(found.hi == Approx(std::max(at(0.25), at(0.75))).epsilon(1e-14));
    CHECK_FALSE(found.nan);
  }
  CHECK(range_text("sin(u)") == "[-1.0, 1.0] or nan");
  CHECK(range_text("FloorToInt(log2(a))", {{"a", {1, 1024}}}) == "[0, 10]");
  CHECK(range_text("sqrt(a)", {{"a", {-9, 16}}}) == "[0.0, 4.0]");
}

TEST_CASE("what a condition says of its operands is sound", "[range]") {
  const Domain as = small_integers(4, {1});
  const Domain bs = small_integers(3, {1});
  for (const char* condition :
       {"a < b", "a == b", "a != b", "a + b <= 1", "2*a - b == 1", "a*b > 2", "a*b == 0",
        "-3*a >= b", "a // b == 1", "a // -2 < b", "a % 3 == b", "a % b == 1", "Abs(a) > b",
        "Min(a, b) >= 1", "Max(a, b) < 1", "a > 0 and b < a", "not (a > 0 or b < a)", "a < 0.5*b",
        "a >= 1.5"}) {
    check(concat("Where(", condition, ", 16*a + b, 0)"), as, bs, Claim::sound);
    check(concat("Where(", condition, ", 0, 16*a + b)"), as, bs, Claim::sound);
  }
  // 2**53 + 1 becomes the float 2**53.
  const Integer inexact = (Integer(1) << 53) + 1;
  const Domain beyond{{inexact}, {{Range::all(Type::integer), {0}}}};
  check("Where(a <= 9007199254740992.0, a, 0)", beyond, unused(), Claim::sound);
  const Domain reals = floats({0, 1, infinity});
  for (const char* condition : {"a < b", "a >= b", "a == b", "a != b"}) {
    check(concat("Where(", condition, ", a, 1)"), reals, reals, Claim::sound);
    check(concat("Where(", condition, ", 1, a)"), reals, reals, Claim::sound);
  }
}

TEST_CASE("a condition narrows its own arms and nothing else", "[range]") {
  const Ranges ranges{{"a", {-10, 10}}};
  CHECK(range_text("Where(a < 0, -a, a + 1)", ranges) == "[1, 11]");
  CHECK(range_text("Where(2*a + 1 > 6, a, 5)", ranges) == "[3, 10]");
  CHECK(range_text("Where(a % 4 == 1, a, 1)", ranges) == "[-7, 9] step 4");
  CHECK(range_text("Where(b >= 0 and b < 8, b, 0)") == "[0, 7]");
  CHECK(range_text("Piecewise((0, b < 0), (b, b < 5), (2, True))") == "[0, 4]");
  CHECK(range_text("b > 5 and b < 3") == "{False}");
  CHECK(range_text("b > 5 or b < 6") == "{True}");
  CHECK(range_text("Where(u > 1, u, 1)") == "[1.0, oo]");
  CHECK(range_text("Where(u < 1, 1, u)") == "[1.0, oo] or nan");
  CHECK(range_text("Where(a > 5, 0*(a + 1), 0) + (a + 1)", ranges) == "[-9, 11]");
}

TEST_CASE("branches that share their arms are narrowed under a budget", "[range]") {
  Program program;
  Expr value = program.symbol("a");
  for (int level = 0; level < 200; ++level) {
    value = where(program.symbol(concat('c', level)) < value, value + 1, value - 1);
  }
  CHECK(concat(range_of(value, {{"a", {0, 1}}})) == "[-200, 201]");
}

TEST_CASE("ranges keep congruences, exact big bounds and emptiness", "[range]") {
  CHECK(range_text("4*a + 6*b + 1") == "[-oo, oo] step 2 from 1");
  CHECK(range_text("(8*a + 3) % 12") == "[3, 11] step 4");
  CHECK(range_text("a*a", {{"a", {0, Integer(1) << 64}}}) ==
        concat("[0, ", Integer(1) << 128, "]"));
  CHECK(range_text("12 // a", {{"a", {-2, 3}}}) == "[-12, 12]");
  CHECK(range_text("-5 // a", {{"a", Range::at_least(1)}}) == "[-5, -1]");
  CHECK(range_text("a // 0") == "empty");
  CHECK(range_text("Where(a > 0, a // 0, 3)") == "[3, 3]");
  CHECK(range_text("sqrt(-1 - Abs(a))") == "empty");
}

TEST_CASE("a bound too long to carry is widened", "[range]") {
  Program program;
  const Integer huge = Integer(1) << 200'000;
  for (const Integer& value : {huge, -huge}) {
    CHECK(range_of(program.constant(value)).contains(value));
    CHECK(range_of(program.parse("a*a*a"), {{"a", Range::point(value)}})
              .contains(value * huge * huge));
  }
}

TEST_CASE("meet and hull are sound on every small range", "[range]") {
  const Domain domain = small_integers(6, {2, 3, 4});
  for (const Domain::Piece& a : domain.pieces) {
    for (const Domain::Piece& b : domain.pieces) {
      const Range both = meet(a.range, b.range);
      const Range either = hull(a.range, b.range);
      const bool right = std::ranges::all_of(a.members, [&](std::size_t i) {
        const Scalar& value = domain.values[i];
        return either.contains(value) && both.contains(value) == b.range.contains(value);
      });
      if (!right || both != meet(b.range, a.range) || either != hull(b.range, a.range)) {
        FAIL(a.range << " and " << b.range << " give " << both << " and " << either);
      }
    }
  }
  CHECK(meet(IntRange({}, {4, 1}), IntRange({}, {6, 3})) == IntRange({}, {12, 9}));
}

TEST_CASE("a declared range must suit its symbol", "[range]") {
  CHECK(range_text("u", {{"u", {1, 2}}}) == "[1.0, 2.0]");
  CHECK_ERROR(range_text("a", {{"a", {2, 1}}}), contradiction, "the range of a is empty");
  CHECK_ERROR(range_text("a", {{"a", Range::reals(0, 1)}}), type, "the integer symbol a");
  CHECK_ERROR(Range::reals(0, std::nan("")), invalid_argument, "nan");
  CHECK_ERROR(Range(0, 1).real(), type, "[0, 1]");
}

TEST_CASE("the range of a random expression holds every value", "[range]") {
  testing::require_no_fault(testing::fault_in_range, {}, 4000);
}
