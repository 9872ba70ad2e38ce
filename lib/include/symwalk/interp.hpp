#pragma once

#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "symwalk/detail/dispatch.hpp"
#include "symwalk/detail/on_exit.hpp"
#include "symwalk/env.hpp"

namespace symwalk {

/// A handler gives each node a `Value`. docs/handlers.md lists the members that it may have.
template <class H>
concept Handler = requires(H& handler, const Scalar& scalar) {
  { handler.constant(scalar) } -> std::convertible_to<typename H::Value>;
};

/// The recursive walk behind `interp`. Operands' values wait on a stack of their own and not in
/// the walk's frames, so the deepest expression fits a small thread stack whatever a Value weighs.
/// One Walker may walk several roots of one Program; `remember_all` makes them share every node.
template <Handler H>
class Walker {
 public:
  using Value = H::Value;

  explicit Walker(H& handler, const Env<Value>* env = nullptr) : handler_(handler), env_(env) {}

  Walker(const Walker&) = delete;
  Walker& operator=(const Walker&) = delete;
  ~Walker() = default;

  void remember_all() { remember_all_ = true; }

  Value operator()(Expr node) {
    const detail::OnExit unwind([this, height = values_.size()] { values_.truncate(height); });
    push(node);
    return std::move(values_.back());
  }

 private:
  using Dispatch = detail::Dispatch<H>;
  using Arms = std::span<const Arm<Value>>;
  /// A handler with `known` keeps the memo itself, and so decides what an arm may leave behind.
  static constexpr bool handler_remembers =
      requires(H& handler, Expr node) { handler.known(node); };

  void push(Expr node) {
    if (recall(node)) return;
    const Kind kind = node.kind();
    if (kind >= Kind::constant) {
      push_special(node);
    } else if (!is_lazy(kind) || !push_lazily(node)) {
      const std::uint32_t arity = node.arity();
      for (std::uint32_t i = 0; i < arity; ++i) push(node.operand(i));
      reduce(node, arity);
    }
    record(node);
  }

  bool recall(Expr node) {
    const Value* found = nullptr;
    if constexpr (handler_remembers) {
      found = handler_.known(node);
    } else if (remember_all_ || node.shared()) {
      found = memo_.get(node.id());
    }
    if (found != nullptr) values_.push_back(*found);
    return found != nullptr;
  }

  [[gnu::noinline]] void record(Expr node) {
    if constexpr (requires { handler_.visited(node, values_.back()); }) {
      handler_.visited(node, values_.back());
    }
    if constexpr (!handler_remembers) {
      if (remember_all_ || node.shared()) memo_.push(node.id(), values_.back());
    }
  }

  static Site site_of(Expr node) {
    const Type first = node.arity() == 0 ? node.type() : node.operand(0).type();
    return {node.kind(), node.type(), first, node};
  }

  [[gnu::noinline]] void reduce(Expr node, std::size_t arity) {
    const std::size_t first = values_.size() - arity;
    replace(first, Dispatch::apply(handler_, site_of(node), values_.from(first)));
  }

  void replace(std::size_t first, Value&& result) {
    values_.truncate(first);
    values_.push_back(std::move(result));
  }

  void push_special(Expr node) {
    if (node.kind() != Kind::user) {
      push_leaf(node);
    } else if (takes_user_op(node)) {
      for (const Expr operand : node.operands()) push(operand);
      reduce_user_op(node);
    } else {
      push(node.expansion());
    }
  }

  [[gnu::noinline]] void push_leaf(Expr node) {
    if (node.kind() == Kind::constant) {
      values_.push_back(handler_.constant(node.value()));
      return;
    }
    if (env_ != nullptr) {
      if (const Value* bound = env_->find(node.name(), node.name_hash())) {
        values_.push_back(*bound);
        return;
      }
      if (env_->default_value()) {
        values_.push_back(env_->default_value()(node));
        return;
      }
    }
    if constexpr (requires { handler_.symbol(node); }) {
      values_.push_back(handler_.symbol(node));
    } else {
      fail_unbound(node.name());
    }
  }

  static constexpr bool has_user_case = detail::HasCase<H, UserOp, std::span<const Value>>;

  bool takes_user_op([[maybe_unused]] Expr node) {
    if constexpr (requires { handler_.takes(node.user_op()); }) {
      return handler_.takes(node.user_op());
    } else {
      return has_user_case || detail::KeepsDerivedOps<H>;
    }
  }

  [[gnu::noinline]] void reduce_user_op(Expr node) {
    const std::size_t first = values_.size() - node.arity();
    [[maybe_unused]] const std::span<const Value> operands = values_.from(first);
    if constexpr (has_user_case) {
      replace(first, handler_(node.user_op(), operands));
    } else if constexpr (detail::HasCatchAll<H>) {
      replace(first, handler_.otherwise(site_of(node), operands));
    } else {
      fail_unsupported(site_of(node));
    }
  }

  bool push_lazily(Expr node) {
    switch (node.kind()) {
      case Kind::and_:
        return push_arms<op::and_>(node);
      case Kind::or_:
        return push_arms<op::or_>(node);
      case Kind::where:
        return push_arms<op::where>(node);
      default:
        return push_arms<op::piecewise>(node) || push_as_wheres(node);
    }
  }

  template <class Op>
  [[gnu::noinline]] bool push_arms(Expr node) {
    if (!Dispatch::template takes_arms<Op>(handler_)) return false;
    detail::SmallVector<Arm<Value>, 0> arms;
    for (const Expr operand : node.operands()) arms.push_back(arm(operand));
    values_.push_back(Dispatch::apply_lazily(handler_, Op{site_of(node)}, arms));
    return true;
  }

  Arm<Value> arm(Expr operand) {
    const auto run = [](const void* self, Expr node, bool keep) {
      Walker& walker = **static_cast<Walker* const*>(self);
      return walker.scoped(keep, [&] { return walker(node); });
    };
    return {run, &self_, operand};
  }

  Value scoped(bool keep, const auto& walk) {
    const detail::OnExit forget([this, keep, size = memo_.size()] {
      if (!keep) memo_.truncate(size);
    });
    return walk();
  }

  /// The pairs [first, last) of a Piecewise, for a handler that takes only `where` lazily.
  struct Pairs {
    Walker* walker;
    Expr node;
    std::uint32_t first;
    std::uint32_t last;

    template <Value (Pairs::*Walk)() const>
    [[nodiscard]] Arm<Value> arm() const {
      const auto run = [](const void* self, Expr, bool keep) {
        const Pairs& pairs = *static_cast<const Pairs*>(self);
        return pairs.walker->scoped(keep, [&] { return (pairs.*Walk)(); });
      };
      return {run, this, Expr()};
    }
    // A long Piecewise is halved, so that the recursion is only logarithmic in its length.
    [[nodiscard]] std::pair<Pairs, Pairs> split() const {
      const std::uint32_t middle = last - first > 8 ? first + (last - first) / 2 : first + 1;
      return {{walker, node, first, middle}, {walker, node, middle, last}};
    }
    [[nodiscard]] Value choose(Type type, const Arm<Value>& condition, const Arm<Value>& yes,
                               const Arm<Value>& no) const {
      const op::where site{{Kind::where, type, Type::boolean, node}};
      return Dispatch::apply_lazily(walker->handler_, site, std::array{condition, yes, no});
    }
    [[nodiscard]] Value any_holds() const {
      if (last - first == 1) return (*walker)(node.operand(2 * first + 1));
      const auto [head, tail] = split();
      const Arm<Value> yes(
          [](const void* self, Expr, bool) -> Value {
            return static_cast<const Pairs*>(self)->walker->handler_.constant(Scalar(true));
          },
          this, Expr());
      return choose(Type::boolean, head.template arm<&Pairs::any_holds>(), yes,
                    tail.template arm<&Pairs::any_holds>());
    }
    [[nodiscard]] Value value() const {
      if (last - first == 1) return (*walker)(node.operand(2 * first));  // NOLINT(*-widening-*)
      const auto [head, tail] = split();
      return choose(node.type(), head.template arm<&Pairs::any_holds>(),
                    head.template arm<&Pairs::value>(), tail.template arm<&Pairs::value>());
    }
  };

  [[gnu::noinline]] bool push_as_wheres(Expr node) {
    if constexpr (detail::FilledAtRunTime<H>) {
      if (handler_.takes(Kind::piecewise) != Takes::nothing) return false;
    }
    if (detail::HasCase<H, op::piecewise, std::span<const Value>> || detail::KeepsDerivedOps<H> ||
        !Dispatch::template takes_arms<op::where>(handler_)) {
      return false;
    }
    values_.push_back(Pairs{this, node, 0, node.arity() / 2}.value());
    return true;
  }

  H& handler_;
  const Env<Value>* env_;
  Walker* self_ = this;
  bool remember_all_ = false;
  detail::SmallVector<Value, 16> values_;
  detail::StackTable<Value, handler_remembers ? 0 : 16> memo_;
};

template <class H>
using ValueOf = std::remove_cvref_t<H>::Value;

/// Gives each node of `expr` to the handler, operands first and from left to right, and returns
/// the root's value. A shared subexpression is visited once.
template <class H>
ValueOf<H> interp(H&& handler, const Env<ValueOf<H>>& env, Expr expr) {
  return Walker<std::remove_reference_t<H>>(handler, &env)(expr);
}

/// The same over a GiNaC expression. GiNaC's order of terms differs between runs, and a stable one
/// is known only once a term's whole subtree has been read, so the nodes pass through a Program.
template <class H>
ValueOf<H> interp(H&& handler, const Env<ValueOf<H>>& env, const GiNaC::ex& expr) {
  Program program;
  return interp(handler, env, program.lower(expr, plain_symbol_types(env)));
}

/// The values of several expressions of one Program, which share their subexpressions.
template <class H>
std::vector<ValueOf<H>> interp(H&& handler, const Env<ValueOf<H>>& env,
                               std::span<const Expr> exprs) {
  Walker<std::remove_reference_t<H>> walker(handler, &env);
  walker.remember_all();
  std::vector<ValueOf<H>> values;
  values.reserve(exprs.size());
  for (const Expr expr : exprs) values.push_back(walker(expr));
  return values;
}

}  // namespace symwalk
