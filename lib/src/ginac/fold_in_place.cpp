#include "symwalk/detail/fold_in_place.hpp"
#include "ginac/borrow.hpp"
#include "symwalk/ginac.hpp"
#include "symwalk/primitives.hpp"

namespace symwalk {
namespace {

using borrow::Class;
using GiNaC::ex;

/// Integer sums and products are the same in any order, so they need no lowering. Every other op
/// goes to `fold_constants`. Each function returns false to give up.
class Folder {
 public:
  explicit Folder(const Point& at) : at_(at) {}

  bool fold(const ex& expr, Scalar& out, unsigned depth) {
    const Class what = borrow::classify(expr);
    if (what == Class::typed_symbol || what == Class::plain_symbol) return symbol(expr, what, out);
    if (std::int64_t small = 0; what == Class::number && borrow::Number::small(expr, small)) {
      out = small;
      return true;
    }
    if (depth == 0) return false;
    // Most expressions are so small that visiting a shared node again is quicker than a memo.
    if (++visits_ > visits_without_memo && borrow::node_of(expr).get_refcount() > 1) {
      return fold_shared(expr, what, out, depth);
    }
    return fold_op(expr, what, out, depth);
  }

 private:
  struct Folded {
    const GiNaC::basic* node;
    Scalar value;
  };

  [[gnu::noinline]] bool fold_shared(const ex& expr, Class what, Scalar& out, unsigned depth) {
    const GiNaC::basic* const node = &borrow::node_of(expr);
    const std::uint32_t hash = detail::mix(0, reinterpret_cast<std::uintptr_t>(node));
    const std::uint32_t at = memo_.find(hash, [&](const Folded& old) { return old.node == node; });
    if (at != detail::absent) {
      out = memo_[at].value;
      return true;
    }
    if (!fold_op(expr, what, out, depth)) return false;
    memo_.push(hash, Folded{node, out});
    return true;
  }

  bool fold_op(const ex& expr, Class what, Scalar& out, unsigned depth) {
    switch (what) {
      case Class::sum:
      case Class::product:
        return pairs(expr, what == Class::sum, out, depth - 1);
      case Class::operation: {
        const auto& op = GiNaC::ex_to<Operation>(expr);
        return op.kind() != Kind::user && apply(op.kind(), op.operands(), out, depth - 1);
      }
      case Class::relation:
        return apply(borrow::Relation::kind(expr), borrow::Relation::left(expr),
                     borrow::Relation::right(expr), out, depth - 1);
      case Class::power:
        return borrow::classify(borrow::Power::exponent_of(expr)) == Class::number &&
               apply(Kind::pow_by_natural, borrow::Power::base_of(expr),
                     borrow::Power::exponent_of(expr), out, depth - 1);
      case Class::leaf:
        out = GiNaC::ex_to<ExactLeaf>(expr).value();
        return true;
      default:
        return false;
    }
  }

  /// The first symbol met under each binding, and its value.
  struct Met {
    const GiNaC::basic* node;
    const Scalar* value;
  };

  bool symbol(const ex& expr, Class what, Scalar& out) {
    const GiNaC::basic* const node = &borrow::node_of(expr);
    for (const Met& met : met_) {
      if (met.node == node) {
        out = *met.value;
        return true;
      }
    }
    return what == Class::typed_symbol ? typed_symbol(expr, out) : plain_symbol(expr, out);
  }

  bool typed_symbol(const ex& expr, Scalar& out) {
    const auto& typed = GiNaC::ex_to<TypedSymbol>(expr);
    const Scalar* value = at_.find(typed.text(), typed.text_hash());
    if (value == nullptr || value->type() != typed.type()) return false;
    if (met_.size() < remembered) met_.push_back({&typed, value});
    out = *value;
    return true;
  }

  // Two plain symbols with one name are an error, which lowering reports.
  bool plain_symbol(const ex& expr, Scalar& out) {
    const auto& plain = GiNaC::ex_to<GiNaC::symbol>(expr);
    const Scalar* value = at_.find(borrow::Symbol::name_of(expr));
    if (value == nullptr || met_.size() == remembered) return false;
    if (plain.get_domain() != GiNaC::domain::complex && value->type() != Type::real) return false;
    out = *value;
    for (const Met& met : met_) {
      if (met.value == value) return met.node->is_equal(plain);
    }
    met_.push_back({&plain, value});
    return true;
  }

  bool pairs(const ex& expr, bool sum, Scalar& out, unsigned depth) {
    std::int64_t total = 0;
    if (!borrow::Number::small(borrow::Pairs::overall(expr), total)) return false;
    for (const GiNaC::expair& pair : borrow::Pairs::of(expr)) {
      std::int64_t count = 0;
      if (!borrow::Number::small(pair.coeff, count) || !fold(pair.rest, out, depth) ||
          out.type() != Type::integer || !out.integer().fits_int64()) {
        return false;
      }
      std::int64_t value = out.integer().saturated();
      if (sum) {
        if (__builtin_mul_overflow(value, count, &value) ||
            __builtin_add_overflow(total, value, &total)) {
          return false;
        }
        continue;
      }
      if (count < 1 || count > 64) return false;
      for (; count > 0; --count) {
        if (__builtin_mul_overflow(total, value, &total)) return false;
      }
    }
    out = total;
    return true;
  }

  bool apply(Kind kind, std::span<const ex> operands, Scalar& out, unsigned depth) {
    const std::size_t first = values_.size();
    for (const ex& operand : operands) {
      if (!push(operand, out, depth)) return false;
    }
    return reduce(kind, first, out);
  }

  bool apply(Kind kind, const ex& left, const ex& right, Scalar& out, unsigned depth) {
    const std::size_t first = values_.size();
    return push(left, out, depth) && push(right, out, depth) && reduce(kind, first, out);
  }

  bool push(const ex& operand, Scalar& scratch, unsigned depth) {
    if (!fold(operand, scratch, depth) || !scratch.integer().fits_int64()) return false;
    values_.push_back(std::move(scratch));
    return true;
  }

  bool reduce(Kind kind, std::size_t first, Scalar& out) {
    std::optional<Scalar> value = fold_constants(kind, values_.from(first));
    values_.truncate(first);
    if (value) out = std::move(*value);
    return value.has_value();
  }

  static constexpr std::size_t remembered = 16;
  static constexpr std::size_t visits_without_memo = 512;

  const Point& at_;
  std::size_t visits_ = 0;
  detail::StackTable<Folded> memo_;
  detail::SmallVector<Met, remembered> met_;
  detail::SmallVector<Scalar, 16> values_;
};

}  // namespace

std::optional<Scalar> detail::fold_in_place(const ex& expr, const Point& at) {
  constexpr unsigned deepest = 200;
  try {
    if (Scalar value; Folder(at).fold(expr, value, deepest)) return value;
  } catch (const Error&) {
    // Arms are folded eagerly here, so the value that was too large may not be needed.
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace symwalk
