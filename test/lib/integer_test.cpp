#include "symwalk/integer.hpp"

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/bridge.hpp"
#include "support/catch.hpp"
#include "symwalk/limits.hpp"

using namespace symwalk;
using reference::Int;
using testing::to_integer;

namespace {

/// Each power of two where a representation changes, with its neighbours and in both signs.
std::vector<Int> edge_values() {
  std::vector<Int> values{0, 10, -10, Int("123456789012345678901234567890123456789")};
  for (const int power : {1, 31, 32, 53, 62, 63, 64, 128}) {
    for (const int offset : {-1, 0, 1}) {
      values.push_back(cln::ash(1, power) + offset);
      values.push_back(-values.back());
    }
  }
  return values;
}

/// The result must also be in the one representation that its value has.
bool is(const Integer& found, const Int& wanted) {
  return found.to_string() == reference::to_text(wanted) &&
         found.fits_int64() == reference::fits_int64(wanted) &&
         found.hash() == to_integer(wanted).hash();
}

}  // namespace

TEST_CASE("Integer arithmetic is exact across the edges of int64", "[integer]") {
  for (const Int& x : edge_values()) {
    for (const Int& y : edge_values()) {
      const Integer a = to_integer(x);
      const Integer b = to_integer(y);
      CAPTURE(a, b);
      REQUIRE(is(a + b, x + y));
      REQUIRE(is(a - b, x - y));
      REQUIRE(is(a * b, x * y));
      REQUIRE(is(a & b, cln::logand(x, y)));
      REQUIRE(is(a | b, cln::logior(x, y)));
      REQUIRE(is(a ^ b, cln::logxor(x, y)));
      REQUIRE(is(gcd(a, b), cln::gcd(x, y)));
      REQUIRE((a < b) == (x < y));
      REQUIRE((a == b) == (x == y));
      if (y == 0) continue;
      REQUIRE(is(floordiv(a, b), cln::floor1(x, y)));
      REQUIRE(is(mod(a, b), cln::mod(x, y)));
      REQUIRE(is(ceildiv(a, b), cln::ceiling1(x, y)));
      REQUIRE(is(trunc_div(a, b), cln::truncate1(x, y)));
      REQUIRE(is(trunc_mod(a, b), cln::rem(x, y)));
    }
  }
}

TEST_CASE("Integer shifts, powers and signs are exact across the edges of int64", "[integer]") {
  for (const Int& x : edge_values()) {
    const Integer a = to_integer(x);
    CAPTURE(a);
    REQUIRE(is(-a, -x));
    REQUIRE(is(~a, cln::lognot(x)));
    REQUIRE(is(abs(a), cln::abs(x)));
    REQUIRE(a.bits() == cln::integer_length(cln::abs(x)));
    REQUIRE(is(a.sign(), cln::signum(x)));
    for (const int count : {1, 2, 31, 62, 63, 64, 65, 200}) {
      CAPTURE(count);
      REQUIRE(is(a << count, cln::ash(x, count)));
      REQUIRE(is(a >> count, cln::ash(x, -count)));
      REQUIRE(is(pow_by_natural(a, count), cln::expt_pos(x, count)));
    }
    REQUIRE((a >> (Integer(1) << 70)) == (x < 0 ? -1 : 0));
  }
}

TEST_CASE("Integer converts to and from machine types", "[integer]") {
  CHECK(Integer(UINT64_MAX).to_string() == "18446744073709551615");
  CHECK(Integer(INT64_MIN).to_int64() == INT64_MIN);
  CHECK((Integer(INT64_MIN) - 1).saturated() == INT64_MIN);
  CHECK_ERROR((Integer(INT64_MAX) + 1).to_int64(), overflow, "9223372036854775808");
  CHECK(Integer::from_double(-2.9) == -2);
  CHECK(Integer::from_double(0x1p63) == Integer(1) << 63);
  CHECK(Integer::from_double(-1e23).to_string() == "-99999999999999991611392");
}

TEST_CASE("Integer rounds to a double once, ties to even", "[integer]") {
  const Integer one = 1;
  CHECK(((one << 64) + (one << 11)).to_double() == 0x1p64);
  CHECK(((one << 64) + (one << 11) + 1).to_double() == 0x1p64 + 0x1p12);
  CHECK(((one << 64) + 3 * (one << 11)).to_double() == 0x1p64 + 0x1p13);
  const Integer halfway_to_overflow = (one << 1024) - (one << 970);
  CHECK((halfway_to_overflow - 1).to_double() == std::numeric_limits<double>::max());
  CHECK(std::isinf(halfway_to_overflow.to_double()));
  CHECK(Integer::ratio(one << 5000, 3 * (one << 5000)) == 1.0 / 3);
  CHECK(Integer::ratio(1, one << 1075) == 0);
  CHECK(Integer::ratio(3, one << 1076) == 0x1p-1074);
  CHECK(Integer::ratio(3, one << 1075) == 0x1p-1073);
  CHECK(std::signbit(Integer::ratio(0, -5)));
}

TEST_CASE("Integer reads digits", "[integer]") {
  CHECK(Integer::parse("-007") == -7);
  CHECK(Integer::parse("+fFffffffffffffffff", 16) == (Integer(1) << 72) - 1);
  CHECK(Integer::parse("777", 8) == 511);
  CHECK(Integer::parse("1" + std::string(300, '0')) == pow_by_natural(10, 300));
  for (const char* text : {"", "-", "1 2", "12a", "--1"}) {
    CHECK_ERROR(Integer::parse(text), syntax, "not an integer");
  }
}

TEST_CASE("Integer writes long runs of digits", "[integer]") {
  const Integer round = pow_by_natural(10, 50'000);
  CHECK((round.to_string() == "1" + std::string(50'000, '0')));
  CHECK(((1 - round).to_string() == "-" + std::string(50'000, '9')));
  const Integer gapped = round * pow_by_natural(3, 9000) + pow_by_natural(7, 9000);
  CHECK((Integer::parse(gapped.to_string()) == gapped));
}

TEST_CASE("the longest integers take little of the caller's stack", "[integer]") {
  const Integer a = pow_by_natural(3, 630'000);
  const Integer b = pow_by_natural(7, 170'000);
  bool right = false;
  const auto task = [&] {
    right = floordiv(a, b) * b + mod(a, b) == a && ((a ^ b) ^ b) == a && (a ^ Integer(a)) == 0 &&
            Integer::ratio(a, 2 * a) == 0.5 && pow_by_natural(3, 630'000) == a &&
            a.to_string().size() == 300'587;
  };
  CHECK(!testing::error_on_stack(128, task));
  CHECK(right);
}

TEST_CASE("Integer refuses a result past the limit, and only that", "[integer]") {
  const Integer huge = pow_by_natural(10, 30);
  const Integer widest = Integer(1) << (limits::integer_bits - 1);
  CHECK(widest.bits() == limits::integer_bits);
  CHECK_ERROR(widest + widest, limit, "bits");
  CHECK_ERROR(Integer(1) << huge, limit, "bits");
  CHECK_ERROR(pow_by_natural(2, huge), limit, "bits");
  CHECK((Integer(0) << huge) == 0);
  CHECK(pow_by_natural(-1, huge + 1) == -1);
  CHECK(pow_by_natural(0, huge) == 0);
  CHECK(pow_by_natural(0, 0) == 1);
}

TEST_CASE("Scalars are equal by identity", "[integer]") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  CHECK(Scalar(2) != Scalar(2.0));
  CHECK(Scalar(1) != Scalar(true));
  CHECK(Scalar(0.0) != Scalar(-0.0));
  CHECK(Scalar(nan) == Scalar(-nan));
  CHECK(Scalar(7.0).to_string() == "7.0");
  CHECK(Scalar(-HUGE_VAL).to_string() == "-oo");
  CHECK(Scalar(false).to_string() == "False");
}
