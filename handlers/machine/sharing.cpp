#include "sharing.hpp"

namespace symwalk::machine {

Sharing::Sharing(std::span<const Expr> roots) {
  constexpr std::uint64_t visits_per_occurrence = 16;
  detail::SmallVector<Expr, 32> pending(roots);
  while (!pending.empty()) {
    const Expr node = pending.back();
    pending.pop_back();
    visits_left_ += visits_per_occurrence;
    if (const std::uint32_t at = occurrences_.find(node.id()); at != detail::absent) {
      ++occurrences_[at];
    } else {
      occurrences_.push(node.id(), 1U);
      for_each_child(node, [&](Expr child) { pending.push_back(child); });
    }
  }
}

bool Sharing::is_repeated(Expr node) const {
  const std::uint32_t* const count = occurrences_.get(node.id());
  return count != nullptr && *count > 1;
}

void Sharing::count_visit() {
  if (visits_left_ == 0) {
    fail(Errc::limit,
         "subexpressions are shared between so many separate branches that repeating them in each "
         "would take exponential space; give the shared part a symbol and compute it first");
  }
  --visits_left_;
}

}  // namespace symwalk::machine
