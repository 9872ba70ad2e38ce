#pragma once

#include <concepts>
#include <string_view>

#include "symwalk/sym_node.hpp"

namespace symwalk {

/// A truth value that may be symbolic. Testing it, as `if` does, records a guard at the line of the
/// comparison that made it. `&`, `|` and `!` combine conditions without testing them.
class SYMWALK_API SymBool {
 public:
  SymBool() = default;
  template <std::same_as<bool> T>
  SymBool(T value) : value_(value) {}
  explicit SymBool(const SymNode& node, Location where = Location::current())
      : body_(node.as(Type::boolean).body()), where_(where), value_(node.constant().boolean()) {}

  [[nodiscard]] bool is_symbolic() const { return body_.get() != nullptr; }
  [[nodiscard]] std::optional<bool> maybe_as_bool() const {
    return is_symbolic() ? std::nullopt : std::optional(value_);
  }
  /// The concrete value; an error if it is symbolic.
  [[nodiscard]] bool expect_bool() const;
  [[nodiscard]] std::optional<bool> hint() const;
  [[nodiscard]] SymNode node() const { return is_symbolic() ? SymNode(body_) : SymNode(value_); }
  [[nodiscard]] GiNaC::ex ex() const;
  [[nodiscard]] bool is(const SymBool& other) const { return node().is(other.node()); }

  /// The value at the hints, guarded at the caller's line.
  [[nodiscard]] bool guard_bool(Location where = Location::current()) const {
    return is_symbolic() ? decide(body_.get(), where) : value_;
  }
  explicit operator bool() const { return guard_bool(where_); }

  friend SymBool operator!(const SymBool& a) {
    return a.is_symbolic() ? combine(Kind::not_, a, a) : SymBool(!a.value_);
  }
  friend SymBool operator&(const SymBool& a, const SymBool& b) { return combine(Kind::and_, a, b); }
  friend SymBool operator|(const SymBool& a, const SymBool& b) { return combine(Kind::or_, a, b); }
  friend SymBool operator^(const SymBool& a, const SymBool& b) { return combine(Kind::ne, a, b); }
  friend SymBool operator==(const SymBool& a, const SymBool& b) { return combine(Kind::eq, a, b); }
  friend SymBool operator!=(const SymBool& a, const SymBool& b) { return a ^ b; }
  SymBool& operator&=(const SymBool& other) { return *this = *this & other; }
  SymBool& operator|=(const SymBool& other) { return *this = *this | other; }
  friend std::ostream& operator<<(std::ostream& out, const SymBool& a) { return out << a.node(); }

 private:
  static bool decide(const detail::SymBody* body, Location where);
  static SymBool combine(Kind kind, const SymBool& a, const SymBool& b);

  detail::BodyPtr body_;
  Location where_;
  bool value_ = false;
};

/// Whether the facts so far prove the condition. It records nothing.
SYMWALK_API bool statically_known_true(const SymBool& condition);
/// `guard_bool`, except that a condition on unbacked symbols that the facts leave open gives
/// false, or true, and records nothing.
SYMWALK_API bool guard_or_false(const SymBool& condition, Location where = Location::current());
SYMWALK_API bool guard_or_true(const SymBool& condition, Location where = Location::current());
/// Assumes the condition and keeps it as a run-time assertion. If it is false at the hints, or by
/// the facts, this returns false instead, having guarded on that.
[[nodiscard]] SYMWALK_API bool expect_true(const SymBool& condition, std::string_view message = {},
                                           Location where = Location::current());
/// `expect_true`, but a false condition is `Errc::contradiction`.
SYMWALK_API void check(const SymBool& condition, std::string_view message = {},
                       Location where = Location::current());

}  // namespace symwalk
