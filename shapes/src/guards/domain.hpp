#pragma once

#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "symwalk/range.hpp"

namespace symwalk::detail {

/// Where an expression is defined. The Analyzer's answers hold only there, so whoever replaces or
/// drops a guard on its word must keep these conditions.
struct Domain {
  /// Each is defined where those before it hold.
  std::vector<Expr> conditions;
  /// False if they are necessary but not sufficient: no condition says where `exp` overflows.
  bool complete = true;

  [[nodiscard]] bool everywhere() const { return complete && conditions.empty(); }
};

/// A set of the nodes of one Program.
class NodeSet {
 public:
  [[nodiscard]] bool contains(Expr node) const { return node.id() < in_.size() && in_[node.id()]; }
  void insert(Expr node) {
    if (node.id() >= in_.size()) in_.resize(2 * std::size_t{node.id()} + 64);
    in_[node.id()] = true;
  }

 private:
  std::vector<bool> in_;
};

/// Finds the domains of one Program's expressions. Unbounded integers are taken to fit `int64_t`,
/// as a checker's inputs do; otherwise no size could be converted to a float without a condition.
class Domains {
 public:
  void declare(Expr symbol, const Range& range);
  Domain of(Expr expr);
  /// From now on, `expr` is known to be defined.
  void settle(Expr expr) { total_.insert(expr); }
  /// Whether it is a leaf, or has been found or declared to be defined.
  [[nodiscard]] bool settled(Expr expr) const {
    return expr.kind() == Kind::constant || expr.kind() == Kind::symbol || total_.contains(expr);
  }

 private:
  struct Search {
    Domain domain;
    std::unordered_set<std::uint32_t> seen;
  };
  /// An arm's conditions as one, which is invalid if there are none.
  struct ArmDomain {
    Expr condition;
    bool complete = true;
  };

  void visit(Expr node, Search& search);
  bool visit_arms(Expr node, Search& search);
  ArmDomain of_arm(Expr arm);
  [[nodiscard]] Domain of_op(Expr node) const;
  [[nodiscard]] Domain of_float_op(Expr node) const;
  [[nodiscard]] bool is_moderate(Expr expr) const;

  Ranges ranges_;
  NodeSet total_;
  std::unordered_map<std::uint32_t, ArmDomain> arms_;
};

}  // namespace symwalk::detail
