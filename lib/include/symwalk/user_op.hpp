#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "symwalk/builders.hpp"

namespace symwalk {

/// An op that a user defines by its expansion, and that so works in every analysis:
///
///     const UserOp align_up("AlignUp", {{"a"}, {"b"}}, "CeilDiv(a, b)*b");
///     const auto padded = align_up(n, 16);
///
/// It is immutable, cheap to copy and safe to share between threads.
class SYMWALK_API UserOp {
 public:
  struct Parameter {
    std::string name;
    Type type = Type::integer;
  };

  /// `body` is expression text over the parameters.
  UserOp(std::string name, const std::vector<Parameter>& parameters, std::string_view body);
  /// `body` builds the expansion from the parameters, and may use other users' ops.
  UserOp(std::string name, const std::vector<Parameter>& parameters,
         const std::function<Expr(std::span<const Expr>)>& body);

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] const OpInfo& info() const;
  /// The symbols and the expansion, in a Program that the op owns.
  [[nodiscard]] std::span<const Expr> parameters() const;
  [[nodiscard]] Expr body() const;
  /// Whether the two have one name, the same parameter types and the same body.
  [[nodiscard]] bool is(const UserOp& other) const { return key() == other.key(); }
  /// Text that is equal for two ops exactly when `is` holds.
  [[nodiscard]] const std::string& key() const;

  [[nodiscard]] Expr build(std::span<const Expr> operands) const;
  [[nodiscard]] GiNaC::ex build(std::span<const GiNaC::ex> operands) const;
  template <class... Args>
    requires Operands<Args...>
  auto operator()(const Args&... args) const {
    return build(detail::gathered(args...));
  }

 private:
  struct Definition;
  std::shared_ptr<const Definition> definition_;
};

}  // namespace symwalk
