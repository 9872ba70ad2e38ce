#pragma once

#include <cstdint>
#include <span>

#include "symwalk/program.hpp"

namespace symwalk::machine {

/// How often each node occurs in some expressions. Unlike `Expr::shared`, it does not depend on
/// what else their Program holds.
class Sharing {
 public:
  explicit Sharing(std::span<const Expr> roots);

  [[nodiscard]] bool is_repeated(Expr node) const;
  /// Counts a visit of a node by a walk that forgets what it finds in an arm. Such a walk can be
  /// exponential, so past a generous multiple of the expression's size this is `Errc::limit`.
  void count_visit();

 private:
  detail::StackTable<std::uint32_t> occurrences_;
  std::uint64_t visits_left_ = std::uint64_t{1} << 16U;
};

/// The operands that a walk enters: those of the node, or a user's op's expansion.
template <class Visit>
void for_each_child(Expr node, const Visit& visit) {
  if (node.kind() == Kind::user) {
    visit(node.expansion());
  } else {
    for (const Expr operand : node.operands()) visit(operand);
  }
}

}  // namespace symwalk::machine
