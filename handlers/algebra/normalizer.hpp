#pragma once

#include "algebra/context.hpp"
#include "symwalk/site.hpp"

namespace symwalk::algebra {

/// The handler that takes an expression to its normal form. A node that meets a limit, or comes
/// after the budget is spent, stays whole as a verbatim atom.
class Normalizer {
 public:
  /// A form that will be written as an expression has to be computed too, and not only be equal.
  enum class Use : std::uint8_t { reasoning, writing };

  explicit Normalizer(Context& cx, Use use = Use::reasoning) : cx_(cx), use_(use) {}

  /// What it learns from `expr` being defined, such as that a divisor is not 0, it assumes.
  Poly operator()(Expr expr);

  // The walker's side.
  using Value = Poly;
  using Arms = std::span<const Arm<Poly>>;
  static constexpr bool keeps_derived_ops = true;
  static bool takes(const UserOp& /*op*/) { return false; }
  const Poly* known(Expr node);
  void visited(Expr node, const Poly& value);
  Poly constant(const Scalar& value);
  Poly symbol(Expr symbol);
  Poly otherwise(const Site& site, std::span<const Poly> operands);
  template <class Op>
    requires(is_lazy(Op::id))
  Poly operator()(const Op& at, Arms arms) {
    return lazily(at, arms);
  }

 private:
  struct Entry {
    Poly value;
    std::uint64_t time;
  };

  Poly lazily(const Site& site, Arms arms);
  Poly pairs_from(Type type, Arms arms);
  Poly scoped(const Arm<Poly>& arm);
  Poly strict(const Site& site, std::span<const Poly> x);
  Poly sum(std::span<const Poly> terms);
  Poly divisor(const Poly& d);
  Poly compare(const Site& site, const Poly& a, const Poly& b);
  Poly whole(Expr node);

  Context& cx_;
  Use use_;
  detail::StackTable<Entry, 16> memo_;
  Poly answer_;
  int lazy_depth_ = 0;
};

}  // namespace symwalk::algebra
