#include "symwalk/integer.hpp"

#include <cln/integer_io.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <optional>
#include <ostream>
#include <span>
#include <sstream>
#include <vector>

#include "numbers/cln_bridge.hpp"
#include "symwalk/detail/deep.hpp"
#include "symwalk/detail/stack_table.hpp"
#include "symwalk/error.hpp"
#include "symwalk/limits.hpp"

namespace symwalk {

/// The magnitude, lowest limb first. The sign is that of the saturated `small_`.
struct Integer::Big {
  std::vector<std::uint64_t> limbs;
  mutable std::atomic<std::uint32_t> owners{1};
};

namespace {

constexpr std::size_t limb_bits = 64;

std::uint64_t magnitude(std::int64_t value) {
  const auto word = static_cast<std::uint64_t>(value);
  return value < 0 ? 0 - word : word;
}

// By halves, since shifting in one limb at a time is quadratic.
cln::cl_I join_limbs(std::span<const std::uint64_t> limbs) {
  if (limbs.size() == 1) return limbs[0];
  const std::size_t half = limbs.size() / 2;
  return cln::logior(join_limbs(limbs.first(half)), cln::ash(join_limbs(limbs.subspan(half)),
                                                             static_cast<long>(half * limb_bits)));
}

/// `work()`, on numbers of `bits` in all. CLN and GMP keep their scratch space on the stack: 400 KB
/// of it at the limit on bits, and the caller may be deep in an expression.
template <class Work>
auto with_stack_for_bits(std::uint64_t bits, const Work& work) {
  if (bits <= 1U << 17U) return work();
  std::optional<decltype(work())> result;
  detail::run_on_large_stack([&] { result.emplace(work()); });
  return std::move(*result);
}

/// Appends `size`, with zeros before it to make `width` digits. From 1,015 limbs on CLN prints
/// through a global table, which GiNaC may be using on another thread, so it is given less.
void append_decimal(const cln::cl_I& size, std::size_t width, std::string& out) {
  if (const std::size_t bits = cln::integer_length(size); bits > 256 * limb_bits) {
    const std::size_t low_digits = bits * 3 / 20;
    const cln::cl_I_div_t split =
        cln::floor2(size, cln::expt_pos(cln::cl_I(10), static_cast<uintL>(low_digits)));
    append_decimal(split.quotient, width - std::min(width, low_digits), out);
    append_decimal(split.remainder, low_digits, out);
    return;
  }
  std::ostringstream digits;
  cln::print_integer(digits, 10, size);
  out.append(width - std::min(width, digits.view().size()), '0').append(digits.view());
}

int digit_value(char letter) {
  if (letter >= '0' && letter <= '9') return letter - '0';
  if (letter >= 'a' && letter <= 'f') return letter - 'a' + 10;
  return letter >= 'A' && letter <= 'F' ? letter - 'A' + 10 : 99;
}

// `digits` are valid. Halving keeps a long literal near-linear.
Integer join_digits(std::string_view digits, int base) {
  if (digits.size() <= 15) {
    std::int64_t value = 0;
    for (const char letter : digits) value = value * base + digit_value(letter);
    return value;
  }
  const std::size_t half = digits.size() / 2;
  return join_digits(digits.substr(0, half), base) * pow_by_natural(base, digits.size() - half) +
         join_digits(digits.substr(half), base);
}

}  // namespace

void fail_too_many_bits() {
  fail(Errc::limit, "an integer would exceed the limit of ", limits::integer_bits, " bits");
}

cln::cl_I ClnBridge::to_cln(const Integer& value) {
  if (value.fits_int64()) return value.small_;
  return with_stack_for_bits(value.bits(), [&] {
    const cln::cl_I size = join_limbs(value.big_->limbs);
    return value.sign() < 0 ? -size : size;
  });
}

Integer ClnBridge::from_cln(const cln::cl_I& value) {
  if (cln::integer_length(value) < limb_bits) return cln::cl_I_to_long(value);
  const cln::cl_I size = cln::abs(value);
  const std::size_t bits = cln::integer_length(size);
  if (bits > limits::integer_bits) fail_too_many_bits();
  std::vector<std::uint64_t> limbs;
  limbs.reserve((bits + limb_bits - 1) / limb_bits);
  for (std::size_t at = 0; at < bits; at += limb_bits) {
    limbs.push_back(cln::cl_I_to_ulong(cln::ldb(size, cln::cl_byte(limb_bits, at))));
  }
  Integer result(cln::minusp(value) ? INT64_MIN : INT64_MAX);
  result.big_ = new Integer::Big{std::move(limbs)};
  return result;
}

void Integer::retain(const Big* big) noexcept {
  big->owners.fetch_add(1, std::memory_order_relaxed);
}

void Integer::release(const Big* big) noexcept {
  if (big->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete big;
}

void Integer::fail_to_fit() const {
  if (bits() > 256) fail(Errc::overflow, "an integer of ", bits(), " bits does not fit in 64");
  fail(Errc::overflow, *this, " does not fit in 64 bits");
}

std::uint64_t Integer::bits() const {
  if (big_ == nullptr) return std::bit_width(magnitude(small_));
  return (big_->limbs.size() - 1) * limb_bits + std::bit_width(big_->limbs.back());
}

std::uint32_t Integer::hash() const {
  std::uint32_t hash = detail::mix(0, static_cast<std::uint64_t>(small_));
  if (big_ != nullptr) {
    for (const std::uint64_t limb : big_->limbs) hash = detail::mix(hash, limb);
  }
  return hash;
}

int Integer::compare_big(const Integer& a, const Integer& b) {
  if (a.small_ != b.small_) return a.small_ < b.small_ ? -1 : 1;
  if (a.big_ == nullptr || b.big_ == nullptr) return a.big_ == nullptr ? -a.sign() : a.sign();
  const auto& x = a.big_->limbs;
  const auto& y = b.big_->limbs;
  const auto order = x.size() != y.size() ? x.size() <=> y.size()
                                          : std::lexicographical_compare_three_way(
                                                x.rbegin(), x.rend(), y.rbegin(), y.rend());
  if (order == std::strong_ordering::equal) return 0;
  return order == std::strong_ordering::less ? -a.sign() : a.sign();
}

Integer Integer::compute(Operation operation, const Integer& a, const Integer& b) {
  const auto result = [&]() -> cln::cl_I {
    const cln::cl_I x = ClnBridge::to_cln(a);
    const cln::cl_I y = ClnBridge::to_cln(b);
    switch (operation) {
      case Operation::add:
        return x + y;
      case Operation::subtract:
        return x - y;
      case Operation::multiply:
        return x * y;
      case Operation::floordiv:
        return cln::floor1(x, y);
      case Operation::mod:
        return cln::mod(x, y);
      case Operation::gcd:
        return cln::gcd(x, y);
      case Operation::bit_and:
        return cln::logand(x, y);
      case Operation::bit_or:
        return cln::logior(x, y);
      case Operation::bit_xor:
        return cln::logxor(x, y);
      case Operation::shift_left:
        if (a.sign() == 0) return 0;
        if (b > limits::integer_bits) fail_too_many_bits();
        return cln::ash(x, y);
      case Operation::shift_right:
        break;
    }
    return cln::ash(x, -std::min(b, Integer(a.bits() + 1)).saturated());
  };
  const std::uint64_t added =
      operation == Operation::shift_left ? magnitude(b.saturated()) : b.bits();
  return with_stack_for_bits(a.bits() + added, [&] { return ClnBridge::from_cln(result()); });
}

Integer pow_by_natural(const Integer& base, const Integer& exponent) {
  if (exponent.sign() == 0) return 1;
  if (base.bits() <= 1) return base.sign() < 0 && (exponent & 1) == 0 ? 1 : base;
  if (exponent >= limits::integer_bits || exponent * (base.bits() - 1) >= limits::integer_bits) {
    fail_too_many_bits();
  }
  auto count = static_cast<std::uint64_t>(exponent.saturated());
  if (count * base.bits() > 256) {
    return with_stack_for_bits(count * base.bits(), [&] {
      return ClnBridge::from_cln(cln::expt_pos(ClnBridge::to_cln(base), static_cast<uintL>(count)));
    });
  }
  Integer result = 1;
  for (Integer square = base;; square *= square) {
    if (count % 2 == 1) result *= square;
    count /= 2;
    if (count == 0) return result;
  }
}

Integer Integer::parse(std::string_view text, int base) {
  std::string_view digits = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  if (digits.empty() ||
      !std::ranges::all_of(digits, [&](char letter) { return digit_value(letter) < base; })) {
    fail(Errc::syntax, "'", text.substr(0, 60), "' is not an integer");
  }
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size() - 1));
  if (static_cast<double>(digits.size() - 1) * std::log2(base) > limits::integer_bits) {
    fail(Errc::limit, "an integer of ", digits.size(), " digits exceeds the limit of ",
         limits::integer_bits, " bits");
  }
  const Integer size = join_digits(digits, base);
  return text.starts_with('-') ? -size : size;
}

Integer Integer::from_double(double value) {
  if (std::fabs(value) < 0x1p63) return static_cast<std::int64_t>(value);
  int exponent = 0;
  const auto digits = static_cast<std::int64_t>(std::ldexp(std::frexp(value, &exponent), 53));
  return Integer(digits) << (exponent - 53);
}

double Integer::ratio(const Integer& a, const Integer& b) {
  const double sign = (a.sign() < 0) == (b.sign() < 0) ? 1.0 : -1.0;
  if (a.bits() <= 53 && b.bits() <= 53) {
    return static_cast<double>(a.small_) / static_cast<double>(b.small_);
  }
  const long scale = static_cast<long>(a.bits()) - static_cast<long>(b.bits());
  if (scale > 1025) return sign * HUGE_VAL;
  if (a.sign() == 0 || scale < -1077) return sign * 0.0;
  // Divide so that the quotient has two or three bits more than a double keeps (it keeps fewer
  // when subnormal), then round those away once, with the remainder as a sticky bit.
  const long shift = std::max(scale - 55, -1076L);
  const cln::cl_I_div_t split = with_stack_for_bits(a.bits() + b.bits(), [&] {
    return cln::floor2(cln::ash(cln::abs(ClnBridge::to_cln(a)), std::max(-shift, 0L)),
                       cln::ash(cln::abs(ClnBridge::to_cln(b)), std::max(shift, 0L)));
  });
  const std::uint64_t quotient =
      cln::cl_I_to_ulong(split.quotient) | (cln::zerop(split.remainder) ? 0U : 1U);
  const long extra = std::max(static_cast<long>(std::bit_width(quotient)) - 53, -1074 - shift);
  const std::uint64_t half = std::uint64_t{1} << (extra - 1);
  const std::uint64_t dropped = quotient & (2 * half - 1);
  std::uint64_t kept = quotient >> extra;
  if (dropped > half || (dropped == half && kept % 2 == 1)) ++kept;
  return sign * std::ldexp(static_cast<double>(kept), static_cast<int>(shift + extra));
}

std::string Integer::to_string() const {
  if (big_ == nullptr) return std::to_string(small_);
  return with_stack_for_bits(bits(), [&] {
    std::string text = sign() < 0 ? "-" : "";
    append_decimal(cln::abs(ClnBridge::to_cln(*this)), 0, text);
    return text;
  });
}

std::ostream& operator<<(std::ostream& out, const Integer& value) {
  return out << value.to_string();
}

}  // namespace symwalk
