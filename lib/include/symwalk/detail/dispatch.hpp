#pragma once

#include <array>
#include <concepts>
#include <span>
#include <type_traits>

#include "symwalk/detail/small_vector.hpp"
#include "symwalk/expansions.hpp"
#include "symwalk/site.hpp"

namespace symwalk::detail {

template <class H, class... Args>
concept HasCase = requires(H& handler, const Args&... args) { handler(args...); };

template <class H>
concept HasCatchAll = requires(H& handler, Site site, std::span<const typename H::Value> values) {
  handler.otherwise(site, values);
};

template <class H>
concept FilledAtRunTime = requires(H& handler, Kind kind) {
  { handler.takes(kind) } -> std::same_as<Takes>;
};

template <class H>
concept KeepsDerivedOps = H::keeps_derived_ops;

/// Gives an op and its operands' values to a handler: to its own case, else to the op's
/// expansion, else to its catch-all. All of that is resolved at compile time into one table of
/// functions, indexed by kind.
template <class H>
class Dispatch {
 public:
  using Value = H::Value;
  using Values = std::span<const Value>;
  using Arms = std::span<const Arm<Value>>;

  static Value apply(H& handler, const Site& site, Values values) {
    using Entry = Value (*)(H&, const Site&, Values);
#define SYMWALK_ROW(name, ...) &entry<op::name>,
    static constexpr std::array<Entry, op_count> table{SYMWALK_OPS(SYMWALK_ROW)};
#undef SYMWALK_ROW
    return table[static_cast<std::size_t>(site.kind)](handler, site, values);
  }

  /// Whether the handler has a case for this lazy op that takes arms.
  template <class Op>
  static bool takes_arms(H& handler) {
    if constexpr (FilledAtRunTime<H>) {
      return handler.takes(Op::id) == Takes::arms;
    } else {
      return HasCase<H, Op, Arms> || has_arm_by_arm_case<Op>;
    }
  }

  /// Calls that case. The first operand is always needed, so what it finds is kept.
  template <class Op>
  static Value apply_lazily(H& handler, const Op& op, Arms arms) {
    if constexpr (FilledAtRunTime<H>) {
      return handler.call(op, arms);
    } else if constexpr (HasCase<H, Op, Arms>) {
      return handler(op, arms);
    } else if constexpr (!has_arm_by_arm_case<Op>) {
      fail_unsupported(op);
    } else if constexpr (Op::id == Kind::where) {
      return handler(op, arms[0].shared(), arms[1], arms[2]);
    } else {
      Value folded = arms[0].shared();
      for (const Arm<Value>& arm : arms.subspan(1)) folded = handler(op, folded, arm);
      return folded;
    }
  }

 private:
  template <class Op>
  static constexpr bool has_arm_by_arm_case = [] {
    if constexpr (Op::id == Kind::where) {
      return HasCase<H, Op, Value, Arm<Value>, Arm<Value>>;
    } else {
      return Op::id != Kind::piecewise && HasCase<H, Op, Value, Arm<Value>>;
    }
  }();

  struct Term {
    Value value;
    Type type;
  };

  struct Emitter {
    H& handler;
    Expr node;

    template <class Op, class... Rest>
    Term operator()(Op op, const Term& first, const Rest&... rest) const {
      const std::array types{first.type, rest.type...};
      static_cast<Site&>(op) = {Op::id, result_type(Op::id, types.back()), first.type, node};
      return {fixed(handler, op, first.value, rest.value...), op.type};
    }
    [[nodiscard]] Term constant(const Scalar& value) const {
      return {handler.constant(value), value.type()};
    }
    [[nodiscard]] Term number(int value, const Term& like) const {
      return constant(like.type == Type::real ? Scalar(static_cast<double>(value)) : Scalar(value));
    }
  };

  static constexpr Type result_type(Kind kind, Type last_operand) {
    const Typing typing = info(kind).typing;
    if (typing == Typing::rounding) return Type::integer;
    if (typing == Typing::measure) return Type::real;
    return is_comparison(kind) ? Type::boolean : last_operand;
  }

  template <class Op>
  static Value entry(H& handler, const Site& site, Values values) {
    constexpr Arity arity = info(Op::id).arity;
    const Op op{site};
    if constexpr (arity == Arity::one) {
      return fixed(handler, op, values[0]);
    } else if constexpr (arity == Arity::two) {
      return fixed(handler, op, values[0], values[1]);
    } else if constexpr (arity == Arity::three) {
      return fixed(handler, op, values[0], values[1], values[2]);
    } else if constexpr (HasCase<H, Op, Values>) {
      return handler(op, values);
    } else if constexpr (arity == Arity::pairs) {
      return paired(handler, op, values);
    } else {
      return folded(handler, op, values);
    }
  }

  template <class Op>
  static Value folded(H& handler, const Op& op, Values values) {
    if constexpr (FilledAtRunTime<H>) {
      if (handler.takes(Op::id) == Takes::all_values) return handler.call(op, values);
      if (handler.takes(Op::id) == Takes::nothing) return catch_all(handler, op, values);
    } else if constexpr (!HasCase<H, Op, Value, Value>) {
      return catch_all(handler, op, values);
    }
    Value result = fixed(handler, op, values[0], values[1]);
    for (const Value& next : values.subspan(2)) result = fixed(handler, op, result, next);
    return result;
  }

  template <class Op>
  static Value paired(H& handler, const Op& op, Values values) {
    if constexpr (FilledAtRunTime<H>) {
      if (handler.takes(Op::id) != Takes::nothing) return handler.call(op, values);
    }
    if constexpr (KeepsDerivedOps<H>) {
      return catch_all(handler, op, values);
    } else {
      SmallVector<Term, 0> terms;
      for (const Value& value : values) {
        const bool condition = Op::id == Kind::piecewise && terms.size() % 2 == 1;
        terms.push_back({value, condition ? Type::boolean : op.type});
      }
      Emitter emit{handler, op.node};
      return expand(op, emit, std::span<const Term>(terms)).value;
    }
  }

  template <class Op, class... Args>
  static Value fixed(H& handler, const Op& op, const Args&... args) {
    if constexpr (HasCase<H, Op, Args...>) {
      return handler(op, args...);
    } else if constexpr (HasCase<H, Op, Values>) {
      return handler(op, Values(std::array{args...}));
    } else {
      if constexpr (is_lazy(Op::id)) {
        if (takes_arms<Op>(handler)) return apply_lazily(handler, op, std::array{ready(args)...});
      }
      if constexpr (FilledAtRunTime<H>) {
        if (handler.takes(Op::id) != Takes::nothing) {
          return handler.call(op, Values(std::array{args...}));
        }
      }
      return derived(handler, op, args...);
    }
  }

  template <class Op, class... Args>
  static Value derived(H& handler, const Op& op, const Args&... args) {
    if constexpr (!KeepsDerivedOps<H> &&
                  requires(Emitter& emit) { expand(op, emit, Term{args, op.operand_type}...); }) {
      Emitter emit{handler, op.node};
      return expand(op, emit, Term{args, op.operand_type}...).value;
    } else {
      return catch_all(handler, op, std::array{args...});
    }
  }

  static Value catch_all([[maybe_unused]] H& handler, const Site& site,
                         [[maybe_unused]] Values values) {
    if constexpr (HasCatchAll<H>) {
      return handler.otherwise(site, values);
    } else {
      fail_unsupported(site);
    }
  }

  static Arm<Value> ready(const Value& value) {
    return {[](const void* kept, Expr, bool) { return *static_cast<const Value*>(kept); }, &value,
            Expr()};
  }
};

}  // namespace symwalk::detail
