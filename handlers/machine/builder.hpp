#pragma once

#include <initializer_list>
#include <optional>
#include <span>

#include "code.hpp"

namespace symwalk::machine {

/// What the code does at a point where a word overflows or an operation is undefined.
enum class Checks : std::uint8_t {
  none,     ///< Anything: the caller promises that there is no such point.
  precise,  ///< It fails, and only there.
  /// It fails, for the reference evaluator to take over; so it may fail at other rare points too.
  /// Inputs are checked against their bounds.
  deferring,
};

struct Target {
  Checks checks = Checks::none;
  int bits = 64;
  bool multiply_shift = false;
  /// Whether some inputs vary with a loop, so that it pays to set the invariant parts apart.
  bool has_loops = false;
};

/// Bounds before they are cut to a word.
struct WideBounds {
  Wide lo;
  Wide hi;

  constexpr WideBounds(Wide least, Wide most) : lo(least), hi(most) {}
  constexpr WideBounds(Bounds bounds) : lo(bounds.lo), hi(bounds.hi) {}
};

/// A term of a sum. Its negation alone might overflow where the difference does not.
struct Term {
  Id value = no_value;
  bool negated = false;
};

/// Appends the cheapest instructions that give each operation's value, judging by the bounds of
/// its operands. Every strength reduction is here. Equal instructions are shared.
///
/// Bounds describe words, not mathematical values: once an op has passed its check, or under the
/// caller's promise, its value fits.
class Builder {
 public:
  Builder(Code& code, const Target& target);

  [[nodiscard]] const Target& target() const { return target_; }
  [[nodiscard]] Bounds word() const { return word_; }
  [[nodiscard]] const Instruction& operator[](Id id) const { return code_[id]; }
  [[nodiscard]] Bounds bounds(Id id) const { return code_[id].bounds; }
  /// Set once the code is certain to fail at every point: to `undefined` or `overflow`.
  [[nodiscard]] std::optional<Errc> doom() const { return doom_; }

  Id constant(Word value, Type type = Type::integer);
  Id input(std::size_t position, Type type, WideBounds bounds, Loops varies);
  void output(std::size_t position, Id value);
  /// A stand-in for a value that does not exist, or does not fit.
  Id never(Errc reason, Type type = Type::integer);
  /// The value, or a constant if the current arm leaves it only one possibility.
  Id settled(Id value);
  /// Records what is known of a value, until the current arm ends.
  void narrow(Id value, WideBounds known);

  // arithmetic.cpp
  Id sum(std::span<const Term> terms);
  Id product(std::span<const Id> factors);
  /// A product that is the least word if it does not fit.
  Id saturating_product(Id a, Id b);
  Id negate(Id a);
  Id absolute(Id a);
  /// `op` is `min` or `max`.
  Id extreme(Op op, Id a, Id b);
  Id bitwise(Op op, Id a, Id b);
  Id invert(Id a);
  Id shift_left(Id a, Id count);
  Id shift_right(Id a, Id count);
  Id power(Id base, Id exponent);

  // division.cpp
  Id floor_quotient(Id a, Id b);
  Id floor_remainder(Id a, Id b);
  Id ceil_quotient(Id a, Id b);
  Id trunc_quotient(Id a, Id b);
  Id trunc_remainder(Id a, Id b);
  Id exact_quotient(Id a, Id b);
  Id digit(Id base, Id divisor, Id modulus);

  // floats.cpp
  /// A float op that is defined everywhere.
  Id real(Op op, std::initializer_list<Id> operands);
  Id to_float(Id a);
  Id true_quotient(Id a, Id b);
  Id square_root(Id a);
  /// `rounding` is `ffloor`, `fceil`, `ftrunc` or `fround`.
  Id to_integer(Op rounding, Id a);
  Id library(Kind kind, Type type, std::initializer_list<Id> operands, Bounds bounds = {});

  // choices.cpp
  Id compare(Kind kind, Id a, Id b);
  Id logical_not(Id a);
  Id select(Id condition, Id yes, Id no);
  Id open(Type type);
  /// Begins an arm that is taken if the condition has the value `truth`.
  void begin_arm(Id choice, Id condition, bool truth);
  /// Ends that arm. What follows runs only if it was not taken.
  void end_arm(Id choice, Id value);
  /// Ends the choice with its last arm's value, and gives the choice's.
  Id close(Id choice, Id value);

 private:
  struct Mark {
    std::uint32_t shared;
    std::size_t undo;
  };
  struct OpenChoice {
    Mark outside;
    Mark arm{};
    Id first_branch = no_value;
    Id first_value = no_value;
    Id branch = no_value;
    std::uint32_t arms = 0;
  };
  struct Narrowing {
    Id value;
    Bounds bounds;
    bool narrowed;
  };

  Id emit(Op op, Type type, std::initializer_list<Id> operands, Bounds bounds, Word immediate = 0);
  /// An integer op whose value is known to lie in `bounds`, which fit.
  Id integer(Op op, std::initializer_list<Id> operands, WideBounds bounds);
  Id append(const Instruction& instruction);
  Id intern(Instruction& instruction, bool may_leave_arm);
  [[nodiscard]] bool may_leave_arm(const Instruction& instruction) const;
  [[nodiscard]] bool fits(WideBounds bounds) const {
    return word_.lo <= bounds.lo && bounds.hi <= word_.hi;
  }
  [[nodiscard]] Bounds clamped(WideBounds bounds) const;
  [[nodiscard]] bool is_constant(Id id) const { return code_.is_constant(id); }
  [[nodiscard]] bool is(Id id, Word value) const {
    return is_constant(id) && code_[id].immediate == value;
  }
  void fail_if(Id condition, Errc reason);
  /// Fails unless `a kind limit`, and records that it holds from here on.
  void require(Id a, Kind kind, Word limit, Errc reason);

  /// `op` is `add`, `sub` or `mul`, with a check if the bounds call for one.
  Id arithmetic(Op op, Id a, Id b);
  Id overflowing(Op op, Id a, Id b, WideBounds bounds);
  Id sum_in_order(std::span<const Term> terms);
  [[nodiscard]] std::size_t reorderable_terms(std::span<const Term> terms) const;
  Id regrouped_product(std::span<const Id> factors);

  /// False if the divisor is always 0.
  bool require_divisor(Id b);
  [[nodiscard]] bool may_overflow_division(Id a, Id b) const;
  Id signed_division(Op op, Id a, Id b, WideBounds result);
  [[nodiscard]] bool divides_by_multiplying(Id a, Id b) const;
  Id natural_quotient(Id a, Id b);
  Id natural_remainder(Id a, Id b);
  Id quotient_by_constant(Id a, Word divisor, WideBounds result);
  /// For `a < 0`: `-1 - a` and -1. Otherwise: `a` and 0.
  std::pair<Id, Id> fold_sign(Id a);

  [[nodiscard]] std::optional<bool> decide(Kind kind, Id a, Id b) const;
  void assume(Id condition, bool truth);
  void assume_comparison(Kind kind, Id a, Id b);
  [[nodiscard]] Mark mark() const { return {scoped_.size(), undo_.size()}; }
  void rewind(Mark to);
  Id marker(Op op, Id choice, Id operand);
  [[nodiscard]] bool is_worth_speculating(Id choice) const;

  Code& code_;
  Target target_;
  Bounds word_;
  std::optional<Errc> doom_;
  detail::StackTable<Id, 32> lasting_;
  detail::StackTable<Id> scoped_;
  detail::SmallVector<Narrowing, 0> undo_;
  detail::SmallVector<std::pair<Id, OpenChoice>, 0> choices_;
};

}  // namespace symwalk::machine
