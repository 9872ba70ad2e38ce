#pragma once

#include <array>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <utility>

#include "symwalk/interp.hpp"
#include "symwalk/user_op.hpp"

namespace symwalk {

/// A handler whose cases are set at run time, for plug-ins and bindings.
template <class V>
class HandlerTable {
 public:
  using Value = V;
  using Values = std::span<const Value>;
  using Arms = std::span<const Arm<Value>>;
  using Case = std::function<Value(const Site&, Values)>;
  using LazyCase = std::function<Value(const Site&, Arms)>;

  explicit HandlerTable(std::function<Value(const Scalar&)> constant)
      : constant_(std::move(constant)) {}

  /// A folded op comes two operands at a time, unless `takes` is `Takes::all_values`.
  HandlerTable& on(Kind kind, Case run, Takes takes = Takes::values) {
    if (takes != Takes::values && takes != Takes::all_values) {
      fail(Errc::invalid_argument, "this case receives values; for arms, use on_lazy");
    }
    slot(kind) = {takes, std::move(run), {}};
    return *this;
  }
  HandlerTable& on(std::string_view name, Case run, Takes takes = Takes::values) {
    const OpInfo* op = find_op(name);
    if (op == nullptr) {
      fail(Errc::unknown_function, "no op is named '", name, "'; for a user's op, pass the UserOp");
    }
    return on(op->kind, std::move(run), takes);
  }
  HandlerTable& on(const UserOp& op, std::function<Value(Values)> run) {
    user_cases_.insert_or_assign(op.name(), std::move(run));
    return *this;
  }
  /// For `where`, `piecewise`, `and_` and `or_`: every operand comes as an arm.
  HandlerTable& on_lazy(Kind kind, LazyCase run) {
    if (!is_lazy(kind)) fail(Errc::invalid_argument, info(kind).name, " has no arms; use on");
    slot(kind) = {Takes::arms, {}, std::move(run)};
    return *this;
  }
  HandlerTable& on_others(Case run) {
    others_ = std::move(run);
    return *this;
  }

  // The walker's side.
  [[nodiscard]] Value constant(const Scalar& value) const { return constant_(value); }
  [[nodiscard]] Takes takes(Kind kind) const { return slot(kind).takes; }
  [[nodiscard]] bool takes(const UserOp& op) const { return user_cases_.contains(op.name()); }
  [[nodiscard]] Value call(const Site& site, Values values) const {
    return slot(site.kind).eager(site, values);
  }
  [[nodiscard]] Value call(const Site& site, Arms arms) const {
    return slot(site.kind).lazy(site, arms);
  }
  Value operator()(const UserOp& op, Values values) const {
    return user_cases_.at(op.name())(values);
  }
  [[nodiscard]] Value otherwise(const Site& site, Values values) const {
    if (!others_) fail_unsupported(site);
    return others_(site, values);
  }

 private:
  struct Slot {
    Takes takes = Takes::nothing;
    Case eager;
    LazyCase lazy;
  };
  [[nodiscard]] const Slot& slot(Kind kind) const { return slots_[static_cast<std::size_t>(kind)]; }
  Slot& slot(Kind kind) {
    if (kind >= Kind::constant) fail(Errc::invalid_argument, info(kind).name, " is not an op");
    return slots_[static_cast<std::size_t>(kind)];
  }

  std::function<Value(const Scalar&)> constant_;
  std::array<Slot, op_count> slots_;
  std::map<std::string, std::function<Value(Values)>> user_cases_;
  Case others_;
};

}  // namespace symwalk
