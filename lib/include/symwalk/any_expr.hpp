#pragma once

#include "symwalk/env.hpp"

namespace symwalk {

/// A parameter that accepts an expression in either form. It borrows a GiNaC argument, so it must
/// not outlive the call.
class SYMWALK_API AnyExpr {
 public:
  AnyExpr(Expr expr) : expr_(expr) {}
  template <GinacObject T>
  AnyExpr(const T& object) {
    if constexpr (std::same_as<T, GiNaC::ex>) {
      ex_ = &object;
    } else {
      basic_ = &object;
    }
  }

  [[nodiscard]] bool is_ginac() const { return ex_ != nullptr || basic_ != nullptr; }
  /// The Expr that was passed.
  [[nodiscard]] Expr expr() const;
  /// The Expr that was passed, or the GiNaC expression lowered into `scratch`.
  [[nodiscard]] Expr lowered(Program& scratch, const SymbolTypes& types = {}) const;
  /// The GiNaC expression that was passed.
  [[nodiscard]] GiNaC::ex ginac() const;

 private:
  Expr expr_;
  const GiNaC::ex* ex_ = nullptr;
  const GiNaC::basic* basic_ = nullptr;
};

}  // namespace symwalk
