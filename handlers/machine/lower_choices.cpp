#include "lowering.hpp"

namespace symwalk::machine {

Id Lowering::select(Arms arms) {
  const Id condition = word(arms[0]());
  const Id yes = arms.size() == 3 ? word(arms[1]()) : build_.constant(1, Type::boolean);
  return build_.select(condition, yes, word(arms.back()()));
}

std::vector<Expr> Lowering::repeated_in(std::span<const Expr> roots) {
  std::vector<Expr> found;
  detail::StackTable<bool> seen;
  detail::SmallVector<Expr, 16> pending(roots);
  while (!pending.empty()) {
    const Expr node = pending.back();
    pending.pop_back();
    if (node.depth() == 0 || known(node) != nullptr || seen.get(node.id()) != nullptr) continue;
    seen.push(node.id(), true);
    if (sharing_->is_repeated(node)) found.push_back(node);
    if (is_lazy(node.kind())) {
      pending.push_back(node.operand(node.kind() == Kind::piecewise ? 1 : 0));
    } else {
      for_each_child(node, [&](Expr child) { pending.push_back(child); });
    }
  }
  std::ranges::stable_sort(found, std::greater(), &Expr::depth);
  return found;
}

void Lowering::lower_pending_below(std::uint32_t depth) {
  if (!region_->pending) region_->pending = repeated_in(region_->roots);
  std::vector<Expr>& pending = *region_->pending;
  while (!pending.empty() && pending.back().depth() < depth) {
    const Expr node = pending.back();
    pending.pop_back();
    walk(node);
  }
}

void Lowering::lower_common(Expr yes, Expr no) {
  std::vector<Expr> common = repeated_in({&yes, 1});
  if (common.empty()) return;
  detail::StackTable<bool> in_no;
  for (const Expr node : repeated_in({&no, 1})) in_no.push(node.id(), true);
  for (; !common.empty(); common.pop_back()) {
    if (in_no.get(common.back().id()) != nullptr) lower_region(common.back());
  }
}

Lowered Lowering::lower_region(Expr root) {
  Region inner{{&root, 1}};
  Region* const outer = std::exchange(region_, &inner);
  const Value value = walk(root);
  region_ = outer;
  return value;
}

bool Lowering::link(Chain& chain, Expr condition, bool truth, Expr value, Expr otherwise) {
  const auto lower_value = [&] {
    return value.valid() ? word(lower_region(value))
                         : build_.constant(word_of(truth), Type::boolean);
  };
  const Id test = word(lower_region(condition));
  if (build_[test].op == Op::constant) {
    if (build_[test].immediate != word_of(truth)) return false;
    chain.result = lower_value();
    return true;
  }
  if (otherwise.valid()) lower_common(value, otherwise);
  const std::uint32_t remembered = memo_.size();
  if (chain.choice == no_value) {
    chain = {chain.type, build_.open(chain.type), no_value, remembered, assumptions_.size()};
  }
  build_.begin_arm(chain.choice, test, truth);
  assumptions_.push_back({condition, truth});
  build_.end_arm(chain.choice, lower_value());
  memo_.truncate(remembered);
  assumptions_.back().truth = !truth;
  return false;
}

void Lowering::link_all(Chain& chain, Expr node) {
  const Kind kind = node.kind();
  const std::uint32_t count = node.arity();
  if (kind == Kind::piecewise) {
    for (std::uint32_t i = 0; i < count; i += 2) {
      const Expr rest = i + 4 == count && node.operand(i + 3).kind() == Kind::constant &&
                                node.operand(i + 3).value().boolean()
                            ? node.operand(i + 2)
                            : Expr();
      if (link(chain, node.operand(i + 1), true, node.operand(i), rest)) return;
    }
    chain.result = build_.never(Errc::undefined, chain.type);
    return;
  }
  if (kind == Kind::where) {
    do {
      if (link(chain, node.operand(0), true, node.operand(1), node.operand(2))) return;
      node = node.operand(2);
    } while (node.kind() == Kind::where && known(node) == nullptr);
  } else {
    for (std::uint32_t i = 0; i + 1 < count; ++i) {
      if (link(chain, node.operand(i), kind == Kind::or_, Expr())) return;
    }
    node = node.operand(count - 1);
  }
  chain.result = word(lower_region(node));
}

Id Lowering::choose(Expr node) {
  if (++nested_branches_ > most_nested_branches) {
    fail(Errc::limit, "branches are nested more than ", most_nested_branches,
         " deep; write a long chain of alternatives as one Piecewise, And or Or");
  }
  if (!sharing_) sharing_.emplace(roots_);
  lower_pending_below(node.depth());
  Chain chain{node.type()};
  link_all(chain, node);
  --nested_branches_;
  if (chain.choice == no_value) return chain.result;
  memo_.truncate(chain.remembered);
  assumptions_.truncate(chain.assumed);
  return build_.close(chain.choice, chain.result);
}

}  // namespace symwalk::machine
