#pragma once

#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <optional>
#include <source_location>
#include <span>
#include <utility>

#include "symwalk/program.hpp"

namespace symwalk {

class ShapeEnv;

/// The line that a guard is charged to. A default-constructed one names no line.
using Location = std::source_location;

/// The ragged dimension of a jagged tensor, times a constant.
struct NestedInt {
  std::int64_t id = 0;
  std::int64_t coefficient = 1;
  friend bool operator==(const NestedInt&, const NestedInt&) = default;
};

namespace detail {

/// The counted, immutable heap part of a value that is not stored in place.
struct SymBody;
SYMWALK_API void retain(const SymBody* body) noexcept;
SYMWALK_API void release(const SymBody* body) noexcept;

/// Owns one count of a SymBody, or nothing.
class BodyPtr {
 public:
  BodyPtr() = default;
  explicit BodyPtr(const SymBody* adopted) : body_(adopted) {}
  BodyPtr(const BodyPtr& other) : body_(other.body_) {
    if (body_ != nullptr) retain(body_);
  }
  BodyPtr(BodyPtr&& other) noexcept : body_(other.detach()) {}
  BodyPtr& operator=(BodyPtr other) noexcept {
    std::swap(body_, other.body_);
    return *this;
  }
  ~BodyPtr() {
    if (body_ != nullptr) release(body_);
  }

  [[nodiscard]] const SymBody* get() const { return body_; }
  [[nodiscard]] const SymBody* detach() { return std::exchange(body_, nullptr); }

 private:
  const SymBody* body_ = nullptr;
};

/// An operator cannot have a default argument, but the conversion to its parameter can.
template <class T>
struct Located {
  template <std::convertible_to<T> From>
  Located(From&& from, Location caller = Location::current())
      : value(std::forward<From>(from)), where(caller) {}

  T value;
  Location where;
};

}  // namespace detail

/// What a SymInt, SymBool or SymFloat holds, with its type known at run time: a constant, a nested
/// int, or an expression of a ShapeEnv. A symbolic node keeps its ShapeEnv's contents alive.
class SYMWALK_API SymNode {
 public:
  SymNode() = default;
  explicit SymNode(Scalar constant) : constant_(std::move(constant)) {}
  explicit SymNode(NestedInt nested);
  explicit SymNode(detail::BodyPtr body) : body_(std::move(body)) {}

  /// Any op of the table. Where a symbolic op could be undefined, as a division is, this guards
  /// that it is not.
  static SymNode apply(Kind kind, std::span<const SymNode> operands,
                       Location where = Location::current());
  static SymNode apply(Kind kind, std::initializer_list<SymNode> operands,
                       Location where = Location::current()) {
    return apply(kind, std::span(operands.begin(), operands.size()), where);
  }

  [[nodiscard]] Type type() const;
  [[nodiscard]] bool is_constant() const { return body_.get() == nullptr; }
  [[nodiscard]] bool is_symbolic() const;
  [[nodiscard]] std::optional<NestedInt> nested() const;
  /// The value at the hints. Empty for a nested int, and for what depends on an unbacked symbol.
  [[nodiscard]] std::optional<Scalar> hint() const;
  /// The same constant, the same nested int, or the same expression of the same ShapeEnv.
  [[nodiscard]] bool is(const SymNode& other) const;
  /// Equal for nodes of which `is` holds.
  [[nodiscard]] std::size_t identity_hash() const;

  /// Of a symbolic node: its ShapeEnv, and its expression as it was built.
  [[nodiscard]] ShapeEnv env() const;
  [[nodiscard]] Expr expr() const;
  /// An equal node, simplified under the facts so far. It is a constant if they leave one value.
  [[nodiscard]] SymNode simplified() const;
  /// The simplified expression, or the constant. Include ginac.hpp to call it.
  [[nodiscard]] GiNaC::ex ex() const;

  /// The value, as `ShapeEnv::evaluate` gives it.
  [[nodiscard]] Scalar guard(Location where = Location::current()) const;

  /// Itself; `Errc::type` if it has another type.
  [[nodiscard]] const SymNode& as(Type wanted) const;
  [[nodiscard]] const detail::BodyPtr& body() const& { return body_; }
  [[nodiscard]] detail::BodyPtr body() && { return std::move(body_); }
  /// Of a constant.
  [[nodiscard]] const Scalar& constant() const { return constant_; }

 private:
  detail::BodyPtr body_;
  Scalar constant_;
};

/// The constant, `3*j1`, or the simplified expression.
SYMWALK_API std::ostream& operator<<(std::ostream& out, const SymNode& node);

}  // namespace symwalk
