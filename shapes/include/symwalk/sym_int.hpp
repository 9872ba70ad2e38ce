#pragma once

#include <concepts>
#include <cstdint>

#include "symwalk/machine_int.hpp"
#include "symwalk/sym_bool.hpp"

namespace symwalk {

/// An `int64_t`, a symbolic integer or a nested int, in one word.
///
/// A word whose top bits are `10` points at a heap body; any other is the integer itself. The
/// integers below -2**62 would look like pointers, so they get a body too. Concrete arithmetic that
/// leaves `int64_t` is `Errc::overflow`; symbolic arithmetic is unbounded.
class SYMWALK_API SymInt {
 public:
  // Not defaulted, since Clang would then not allow it in the default arguments below.
  SymInt() noexcept {}  // NOLINT(modernize-use-equals-default)
  template <MachineInteger T>
  SymInt(T value) : word_(static_cast<std::int64_t>(value)) {
    if constexpr (sizeof(T) == 8 && std::unsigned_integral<T>) {
      if (word_ < 0) word_ = word_of(SymNode(value));
    } else if constexpr (sizeof(T) == 8) {
      if (!direct()) word_ = boxed(word_);
    }
  }
  explicit SymInt(SymNode node) : word_(word_of(std::move(node))) {}
  static SymInt nested(std::int64_t id, std::int64_t coefficient = 1) {
    return SymInt(SymNode(NestedInt{id, coefficient}));
  }

  SymInt(const SymInt& other) : word_(other.word_) {
    if (!direct()) retain(word_);
  }
  SymInt(SymInt&& other) noexcept : word_(std::exchange(other.word_, 0)) {}
  SymInt& operator=(SymInt other) noexcept {
    std::swap(word_, other.word_);
    return *this;
  }
  [[gnu::always_inline]] ~SymInt() {
    if (!direct()) release(word_);
  }

  /// An operand of arithmetic. A temporary is emptied, so that it need not be kept and tested
  /// again.
  struct Operand;
  struct Argument {
    Argument(const Operand& operand) : word(operand.word) {}
    Argument(const SymInt& value) : word(value.word_) {}
    Argument(SymInt&& value) : word(value.word_), expiring(&value) {}
    template <MachineInteger T>
    Argument(T value, SymInt&& held = SymInt()) : expiring(&(held = value)) {
      word = held.word_;
    }

    [[nodiscard]] std::int64_t take() const {
      if (expiring != nullptr) expiring->word_ = 0;
      return word;
    }

    std::int64_t word;
    SymInt* expiring = nullptr;
  };

  /// A borrowed operand of an op that may guard. An operator cannot have a default argument for
  /// its caller's line, but the conversion to its parameter can.
  struct Operand {
    Operand(const SymInt& value, Location caller = Location::current())
        : word(value.word_), where(caller) {}
    template <MachineInteger T>
    Operand(T value, Location caller = Location::current(), SymInt&& held = SymInt())
        : Operand(held = value, caller) {}

    std::int64_t word;
    Location where;
  };

  /// Whether `value` is stored directly.
  static constexpr bool check_range(std::int64_t value) { return value >= least_direct; }

  [[nodiscard]] bool is_symbolic() const { return !direct() && node().is_symbolic(); }
  [[nodiscard]] bool is_nested() const { return nested_int().has_value(); }
  [[nodiscard]] std::optional<NestedInt> nested_int() const {
    return direct() ? std::nullopt : node().nested();
  }
  /// The integer; empty for a symbolic value or a nested int.
  [[nodiscard]] std::optional<std::int64_t> maybe_as_int() const {
    return direct() ? word_ : unboxed(word_);
  }
  /// The integer; an error for a symbolic value or a nested int.
  [[nodiscard]] std::int64_t expect_int() const { return direct() ? word_ : expected(word_); }
  /// The integer, for a caller who knows that there is one; otherwise it means nothing.
  [[nodiscard]] std::int64_t as_int_unchecked() const { return maybe_as_int().value_or(word_); }
  /// The value at the hints; empty for a nested int and for what depends on an unbacked symbol.
  [[nodiscard]] std::optional<std::int64_t> hint() const;
  /// The value at the hints, with a guard that it stays so.
  [[nodiscard]] std::int64_t guard_int(Location where = Location::current()) const {
    return direct() ? word_ : node().guard(where).integer().to_int64();
  }

  [[nodiscard]] SymNode node() const { return node_of(word_); }
  [[nodiscard]] GiNaC::ex ex() const;
  [[nodiscard]] SymInt simplified() const { return direct() ? *this : SymInt(node().simplified()); }
  /// Identity: it never guards, and values that are only equal need not be identical.
  [[nodiscard]] bool is(const SymInt& other) const {
    return word_ == other.word_ || (!both_direct(*this, other) && node().is(other.node()));
  }

  /// Any op of the table that takes two integers and gives one. Here `neg` is their difference.
  [[gnu::always_inline]] static SymInt apply(Kind kind, Argument a, Argument b,
                                             Location where = {}) {
    const std::int64_t left = a.take();
    const std::int64_t right = b.take();
    std::int64_t result = 0;
    if (in_naturals(kind, left, right, result)) {
      promise_natural(left);
      promise_natural(right);
      promise_natural(result);
      return {Adopt{}, result};
    }
    if (surely(check_range(left) && check_range(right)) &&
        surely(in_words(kind, left, right, result))) {
      if (surely(check_range(result))) return {Adopt{}, result};
    }
    return {Adopt{},
            apply_to_words(kind, left, right, where, a.expiring != nullptr, b.expiring != nullptr)};
  }

#define SYMWALK_OPERATOR(token, assign, kind)                                   \
  [[gnu::always_inline]] friend SymInt operator token(Argument a, Argument b) { \
    return apply(Kind::kind, a, b);                                             \
  }                                                                             \
  [[gnu::always_inline]] SymInt& operator assign(const SymInt& other) {         \
    return *this = apply(Kind::kind, *this, other);                             \
  }
  SYMWALK_OPERATOR(+, +=, add)
  SYMWALK_OPERATOR(-, -=, neg)
  SYMWALK_OPERATOR(*, *=, mul)
  SYMWALK_OPERATOR(&, &=, bitwise_and)
  SYMWALK_OPERATOR(|, |=, bitwise_or)
  SYMWALK_OPERATOR(^, ^=, bitwise_xor)
#undef SYMWALK_OPERATOR
  friend SymInt operator-(const SymInt& a) { return SymInt() - a; }
  friend SymInt operator+(const SymInt& a) { return a; }
  friend SymInt operator~(const SymInt& a) { return SymInt(-1) - a; }
  friend SymInt operator<<(Operand a, Operand count) {
    return apply(Kind::lshift, a, count, a.where);
  }
  friend SymInt operator>>(Operand a, Operand count) {
    return apply(Kind::rshift, a, count, a.where);
  }
  SymInt& operator++() { return *this += 1; }
  SymInt& operator--() { return *this -= 1; }

#define SYMWALK_OPERATOR(token, kind)                                          \
  [[gnu::always_inline]] friend SymBool operator token(Operand a, Operand b) { \
    if (is_direct(a.word) && is_direct(b.word)) return a.word token b.word;    \
    return SymBool(compare_words(Kind::kind, a.word, b.word), a.where);        \
  }
  SYMWALK_OPERATOR(==, eq)
  SYMWALK_OPERATOR(!=, ne)
  SYMWALK_OPERATOR(<, lt)
  SYMWALK_OPERATOR(<=, le)
  SYMWALK_OPERATOR(>, gt)
  SYMWALK_OPERATOR(>=, ge)
#undef SYMWALK_OPERATOR

  friend std::ostream& operator<<(std::ostream& out, const SymInt& a) { return out << a.node(); }

 private:
  static constexpr std::int64_t least_direct = -(std::int64_t{1} << 62);

  struct Adopt {};
  SymInt(Adopt /*tag*/, std::int64_t word) : word_(word) {}

  static bool is_direct(std::int64_t word) { return natural(word) || surely(check_range(word)); }
  [[nodiscard]] bool direct() const { return is_direct(word_); }
  [[gnu::always_inline]] static bool surely(bool truth) {
    return __builtin_expect_with_probability(static_cast<long>(truth), 1, 0.9999) != 0;
  }
  [[gnu::always_inline]] static bool natural(std::int64_t word) { return surely(word >= 0); }
  static bool both_direct(const SymInt& a, const SymInt& b) { return a.direct() && b.direct(); }

  /// Sizes are not negative. Such words need no other test, and their quotients no correction.
  [[gnu::always_inline]] static bool in_naturals(Kind kind, std::int64_t a, std::int64_t b,
                                                 std::int64_t& result) {
    const auto x = static_cast<std::uint64_t>(a);
    const auto y = static_cast<std::uint64_t>(b);
    if (kind == Kind::add || kind == Kind::neg) {
      result = static_cast<std::int64_t>(kind == Kind::add ? x + y : x - y);
      return natural(a | b | result);
    }
    if (!natural(a | b)) return false;
    if (kind != Kind::floordiv && kind != Kind::mod) return surely(in_words(kind, a, b, result));
    if (!surely(y != 0)) return false;
    result = static_cast<std::int64_t>(kind == Kind::mod ? x % y : x / y);
    return true;
  }
  /// Lets the compiler drop later tests of the word, such as a destructor's.
  [[gnu::always_inline]] static void promise_natural(std::int64_t word) {
    if (word < 0) __builtin_unreachable();
  }

  /// False where the op is undefined, overflows or has no quick form. No direct word is INT64_MIN,
  /// so no quotient overflows.
  [[gnu::always_inline]] static bool in_words(Kind kind, std::int64_t a, std::int64_t b,
                                              std::int64_t& result) {
    const auto give = [&result](std::int64_t value) {
      result = value;
      return true;
    };
    switch (kind) {
      case Kind::add:
        return !__builtin_add_overflow(a, b, &result);
      case Kind::neg:
        return !__builtin_sub_overflow(a, b, &result);
      case Kind::mul:
        return !__builtin_mul_overflow(a, b, &result);
      case Kind::minimum:
        return give(a < b ? a : b);
      case Kind::maximum:
        return give(a < b ? b : a);
      case Kind::floordiv:
        return b != 0 && give(machine::floordiv(a, b));
      case Kind::ceildiv:
        return b != 0 && give(machine::ceildiv(a, b));
      case Kind::mod:
        return b != 0 && give(machine::mod(a, b));
      case Kind::trunc_div:
        return b != 0 && give(a / b);
      case Kind::trunc_mod:
        return b != 0 && give(a % b);
      case Kind::clean_div:
        return b != 0 && a % b == 0 && give(a / b);
      case Kind::bitwise_and:
        return give(a & b);
      case Kind::bitwise_or:
        return give(a | b);
      case Kind::bitwise_xor:
        return give(a ^ b);
      case Kind::lshift:
        return b >= 0 && b < 63 && !__builtin_mul_overflow(a, std::int64_t{1} << b, &result);
      case Kind::rshift:
        return b >= 0 && b < 64 && give(a >> b);
      default:
        return false;
    }
  }

  // These take and give words, not SymInts, so that the caller's values can stay in registers.
  static std::int64_t apply_to_words(Kind kind, std::int64_t a, std::int64_t b, Location where,
                                     bool owns_a, bool owns_b);
  static SymNode compare_words(Kind kind, std::int64_t a, std::int64_t b);
  static SymNode node_of(std::int64_t word);
  static std::int64_t word_of(SymNode node);
  [[gnu::cold]] static std::int64_t boxed(std::int64_t value);
  static std::optional<std::int64_t> unboxed(std::int64_t word);
  static std::int64_t expected(std::int64_t word);
  [[gnu::cold]] static void retain(std::int64_t word) noexcept;
  [[gnu::cold]] static void release(std::int64_t word) noexcept;

  std::int64_t word_ = 0;
};

static_assert(sizeof(SymInt) == 8);

/// A SymInt, and a SymInt or a plain integer.
template <class A, class B>
concept SymIntOperands = (std::same_as<std::remove_cvref_t<A>, SymInt> ||
                          std::same_as<std::remove_cvref_t<B>, SymInt>) &&
                         std::convertible_to<A, SymInt> && std::convertible_to<B, SymInt>;

// There is no `/` or `%`, so that each rounding is named. A symbolic divisor is guarded to be other
// than 0, at the caller's line.
#define SYMWALK_FUNCTION(name, kind)                                                              \
  template <class A, class B>                                                                     \
    requires SymIntOperands<A, B>                                                                 \
  [[gnu::always_inline]] inline SymInt name(A&& a, B&& b, Location where = Location::current()) { \
    return SymInt::apply(Kind::kind, std::forward<A>(a), std::forward<B>(b), where);              \
  }
SYMWALK_FUNCTION(floordiv, floordiv)
SYMWALK_FUNCTION(ceildiv, ceildiv)
SYMWALK_FUNCTION(mod, mod)
SYMWALK_FUNCTION(trunc_div, trunc_div)
SYMWALK_FUNCTION(trunc_mod, trunc_mod)
SYMWALK_FUNCTION(clean_div, clean_div)
SYMWALK_FUNCTION(pow_by_natural, pow_by_natural)
SYMWALK_FUNCTION(min, minimum)
SYMWALK_FUNCTION(max, maximum)
#undef SYMWALK_FUNCTION

template <std::same_as<SymInt> A>
SymInt abs(const A& a) {
  return a.maybe_as_int() ? max(a, -a) : SymInt(SymNode::apply(Kind::abs, {a.node()}));
}

/// One of two values, with no guard on the condition.
SYMWALK_API SymInt where(const SymBool& condition, const SymInt& yes, const SymInt& no);

}  // namespace symwalk
