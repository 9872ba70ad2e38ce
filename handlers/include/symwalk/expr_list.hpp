#pragma once

#include <concepts>
#include <initializer_list>

#include "symwalk/any_expr.hpp"

namespace symwalk {

/// A parameter that accepts one expression or several, in either form: `e`, `{a, b}`, or a vector
/// or span of them. Like AnyExpr, it must not outlive the call.
class ExprList {
 public:
  template <std::convertible_to<AnyExpr> T>
  ExprList(const T& expr) : items_{AnyExpr(expr)} {}
  ExprList(std::initializer_list<AnyExpr> exprs) : items_(exprs) {}
  template <class List>
    requires(!std::convertible_to<List, AnyExpr> &&
             std::convertible_to<typename List::value_type, AnyExpr>)
  ExprList(const List& exprs) {
    for (const auto& expr : exprs) items_.push_back(expr);
  }

  [[nodiscard]] const AnyExpr* begin() const { return items_.begin(); }
  [[nodiscard]] const AnyExpr* end() const { return items_.end(); }

 private:
  detail::SmallVector<AnyExpr, 2> items_;
};

}  // namespace symwalk
