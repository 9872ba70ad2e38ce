#pragma once

#include <ginac/ginac.h>

#include <memory>
#include <optional>
#include <span>

#include "symwalk/ops.hpp"
#include "symwalk/user_op.hpp"

/// Our three GiNaC classes. They are defined in this library alone, so each has one identity.
namespace symwalk {

// NOLINTBEGIN(readability-identifier-naming): GiNaC's macros and overrides bring their own names.

/// A symbol that has a type, and is equal to any other with its name and type.
class TypedSymbol final : public GiNaC::symbol {
  GINAC_DECLARE_REGISTERED_CLASS(TypedSymbol, GiNaC::symbol)  // NOLINT(modernize-use-auto)

 public:
  TypedSymbol(std::string_view text, Type type);

  [[nodiscard]] const std::string& text() const { return name; }
  [[nodiscard]] std::uint32_t text_hash() const { return text_hash_; }
  [[nodiscard]] Type type() const { return type_; }

  [[nodiscard]] unsigned get_domain() const override { return GiNaC::domain::real; }
  [[nodiscard]] GiNaC::ex conjugate() const override { return *this; }
  [[nodiscard]] GiNaC::ex real_part() const override { return *this; }
  [[nodiscard]] GiNaC::ex imag_part() const override { return 0; }
  void archive(GiNaC::archive_node& node) const override;

 protected:
  [[nodiscard]] bool is_equal_same_type(const GiNaC::basic& other) const override;
  [[nodiscard]] unsigned calchash() const override;

 private:
  std::uint32_t text_hash_ = 0;
  Type type_ = Type::integer;
};

/// A double or a boolean. GiNaC's own numbers confuse 2 with 2.0 and cannot hold NaN.
class ExactLeaf final : public GiNaC::basic {
  GINAC_DECLARE_REGISTERED_CLASS(ExactLeaf, GiNaC::basic)  // NOLINT(modernize-use-auto)

 public:
  explicit ExactLeaf(const Scalar& value);
  [[nodiscard]] const Scalar& value() const { return value_; }
  [[nodiscard]] GiNaC::ex real_part() const override { return *this; }
  [[nodiscard]] GiNaC::ex imag_part() const override { return 0; }
  void archive(GiNaC::archive_node& node) const override;

 protected:
  [[nodiscard]] unsigned calchash() const override;
  void write(const GiNaC::print_context& context, unsigned level) const;

 private:
  Scalar value_;
};

/// Any op but integer `+ - *`. Operands are kept as given: a plain symbol has no type until it is
/// lowered, so types are checked then.
class Operation final : public GiNaC::basic {
  GINAC_DECLARE_REGISTERED_CLASS(Operation, GiNaC::basic)  // NOLINT(modernize-use-auto)

 public:
  Operation(Kind kind, std::span<const GiNaC::ex> operands, const UserOp* user = nullptr);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] std::span<const GiNaC::ex> operands() const { return operands_; }
  [[nodiscard]] const UserOp* user_op() const { return user_ ? &*user_ : nullptr; }
  [[nodiscard]] std::uint32_t depth() const { return depth_; }

  [[nodiscard]] std::size_t nops() const override { return operands_.size(); }
  [[nodiscard]] GiNaC::ex op(std::size_t index) const override;
  GiNaC::ex& let_op(std::size_t index) override;
  [[nodiscard]] GiNaC::ex map(GiNaC::map_function& function) const override;
  [[nodiscard]] GiNaC::ex subs(const GiNaC::exmap& replacements, unsigned options) const override;
  [[nodiscard]] GiNaC::ex eval() const override;
  /// The default would turn the integer operands into inexact numbers.
  [[nodiscard]] GiNaC::ex evalf() const override { return *this; }
  [[nodiscard]] GiNaC::ex conjugate() const override { return *this; }
  [[nodiscard]] GiNaC::ex real_part() const override { return *this; }
  [[nodiscard]] GiNaC::ex imag_part() const override { return 0; }
  void archive(GiNaC::archive_node& node) const override;

 protected:
  [[nodiscard]] GiNaC::ex derivative(const GiNaC::symbol& variable) const override;
  [[nodiscard]] bool match_same_type(const GiNaC::basic& other) const override;
  [[nodiscard]] unsigned calchash() const override;
  void write(const GiNaC::print_context& context, unsigned level) const;

 private:
  [[nodiscard]] std::optional<Scalar> folded() const;
  /// A copy, not yet evaluated, with `function` of each operand; null if none changes.
  [[nodiscard]] std::unique_ptr<Operation> mapped(auto& function) const;
  /// Finds `depth_` and `nuances_`.
  void survey() const;

  Kind kind_ = Kind::identity;
  mutable std::uint32_t depth_ = 0;
  /// Tells apart operands that GiNaC's own comparison would take for equal.
  mutable std::uint32_t nuances_ = 0;
  detail::SmallVector<GiNaC::ex, 3> operands_;
  std::optional<UserOp> user_;
};

// NOLINTEND(readability-identifier-naming)

}  // namespace symwalk
