#include "algebra/normalizer.hpp"

#include "algebra/facts.hpp"
#include "algebra/prover.hpp"
#include "algebra/rules.hpp"
#include "symwalk/interp.hpp"

namespace symwalk::algebra {
namespace {

constexpr int deepest_arm = 24;
/// A larger expression earns a larger budget, so that size alone does not exhaust it.
constexpr std::int64_t steps_per_operand = 4;

bool multiplies_choice(const Poly& p) {
  return std::ranges::any_of(p.terms, [](const Term& term) {
    return term.node->form == Form::product &&
           std::ranges::count(term.node->factors, Form::choice, &Node::form) > 0;
  });
}

}  // namespace

Poly Normalizer::operator()(Expr expr) { return Walker(*this)(expr); }

Poly Normalizer::whole(Expr node) {
  cx_.imprecise = true;
  return cx_.verbatim(node).poly();
}

const Poly* Normalizer::known(Expr node) {
  if (node.kind() == Kind::symbol) return nullptr;
  if (node.kind() == Kind::constant) {
    const Scalar value = node.value();
    if (value.type() != Type::integer ||
        (value.integer().fits_int64() && value.integer() != INT64_MIN))
      return nullptr;
    answer_ = whole(node);
    return &answer_;
  }
  if (const Entry* entry = node.shared() ? memo_.get(node.id()) : nullptr) {
    answer_ = entry->value;
    if (!cx_.touched_since(symbols_in(answer_), entry->time)) return &answer_;
    try {
      answer_ = rebuild(cx_, entry->value);
    } catch (const TooLarge&) {
      cx_.imprecise = true;
    }
    return &answer_;
  }
  if (!cx_.spent() && (lazy_depth_ < deepest_arm || !is_lazy(node.kind()))) return nullptr;
  answer_ = whole(node);
  return &answer_;
}

void Normalizer::visited(Expr node, const Poly& value) {
  if (node.shared() && node.arity() > 0) memo_.push(node.id(), Entry{value, cx_.now()});
}

Poly Normalizer::constant(const Scalar& value) {
  if (value.type() == Type::real) return cx_.literal(value.real()).poly();
  return algebra::constant(value.integer().saturated());
}

Poly Normalizer::symbol(Expr symbol) {
  Node& node = cx_.symbol(symbol);
  try {
    return value_of(cx_, node);
  } catch (const TooLarge&) {
    return node.poly();
  }
}

Poly Normalizer::otherwise(const Site& site, std::span<const Poly> operands) {
  if (lazy_depth_ == 0) cx_.earn(steps_per_operand * static_cast<std::int64_t>(operands.size()));
  try {
    return strict(site, operands);
  } catch (const TooLarge&) {
    return whole(site.node);
  }
}

Poly Normalizer::sum(std::span<const Poly> terms) {
  if (terms.size() == 2) return recombine(cx_, cx_.add(terms[0], terms[1]));
  Sum total;
  for (const Poly& term : terms) total.add(term);
  return recombine(cx_, cx_.finish(total));
}

Poly Normalizer::divisor(const Poly& d) {
  if (const Bounds ends = bounds(cx_, d); !ends.is_point() && (ends.lo == 0 || ends.hi == 0)) {
    assume(cx_, nonnegative(cx_, cx_.scale(d, ends.sign()).offset(-1)));
  }
  return d;
}

Poly Normalizer::compare(const Site& site, const Poly& a, const Poly& b) {
  if (site.operand_type == Type::real) return apply(cx_, site.kind, site.type, std::array{a, b});
  if (site.operand_type == Type::boolean) {
    const Poly opposite = negation(cx_, b);
    return site.kind == Kind::eq
               ? choice(cx_, Type::boolean, a,
                        [&](std::size_t i) { return rebuild(cx_, i == 0 ? b : opposite); })
               : choice(cx_, Type::boolean, a,
                        [&](std::size_t i) { return rebuild(cx_, i == 0 ? opposite : b); });
  }
  const Poly condition = comparison(cx_, site.kind, a, b);
  return cx_.eager ? condition : decide(cx_, condition);
}

Poly Normalizer::strict(const Site& site, std::span<const Poly> x) {
  if (site.kind == Kind::identity) return x[0];
  if (site.kind == Kind::not_) return negation(cx_, x[0]);
  if (is_comparison(site.kind)) return compare(site, x[0], x[1]);
  if (site.type != Type::integer || site.operand_type != Type::integer)
    return apply(cx_, site.kind, site.type, x);
  const Poly two = algebra::constant(2);
  switch (site.kind) {
    case Kind::add:
      return sum(x);
    case Kind::mul: {
      Poly result = x[0];
      for (const Poly& factor : x.subspan(1)) result = product(cx_, result, factor);
      if (cx_.facts.empty() && (cx_.eager || !multiplies_choice(result))) return result;
      if (!cx_.eager) return recombine(cx_, result);
      const auto replaced = [](const Term& term) {
        return term.node->known.replacement != nullptr;
      };
      return std::ranges::any_of(result.terms, replaced) ? rebuild(cx_, result) : result;
    }
    case Kind::neg:
      return cx_.negate(x[0]);
    case Kind::bitwise_not:
      return cx_.complement(x[0]);
    case Kind::abs:
      return maximum(cx_, std::array{x[0], cx_.negate(x[0])});
    case Kind::minimum:
      return minimum(cx_, x);
    case Kind::maximum:
      return maximum(cx_, x);
    case Kind::floordiv:
      return quotient(cx_, x[0], divisor(x[1]));
    case Kind::mod:
      return remainder(cx_, x[0], divisor(x[1]));
    case Kind::ceildiv:
      return cx_.negate(quotient(cx_, cx_.negate(x[0]), divisor(x[1])));
    case Kind::modular_indexing: {
      const Poly index = quotient(cx_, x[0], divisor(x[1]));
      return remainder(cx_, index, divisor(x[2]));
    }
    case Kind::clean_div: {
      const Poly result = quotient(cx_, x[0], divisor(x[1]));
      if (!result.is_constant()) assume(cx_, zero(cx_, remainder(cx_, x[0], x[1])));
      return result;
    }
    case Kind::lshift:
    case Kind::rshift: {
      // A shift may have a value where the power is too large to compute.
      constexpr std::int64_t widest = 62;
      if (use_ == Use::writing && bounds(cx_, x[1]).hi > widest)
        return apply(cx_, site.kind, site.type, x);
      const Poly scale = power(cx_, two, x[1]);
      return site.kind == Kind::lshift ? product(cx_, x[0], scale) : quotient(cx_, x[0], scale);
    }
    default:
      return apply(cx_, site.kind, site.type, x);
  }
}

Poly Normalizer::scoped(const Arm<Poly>& arm) {
  const detail::OnExit forget([this, size = memo_.size()] { memo_.truncate(size); });
  return arm.shared();
}

Poly Normalizer::pairs_from(Type type, Arms arms) {
  const detail::OnExit forget([this, size = memo_.size()] { memo_.truncate(size); });
  const Poly condition = arms[1].shared();
  if (arms.size() > 2) {
    return choice(cx_, type, condition, [&](std::size_t i) {
      return i == 0 ? scoped(arms[0]) : pairs_from(type, arms.subspan(2));
    });
  }
  // Where the Piecewise is defined and gets this far, its last condition holds.
  const Context::Branch branch(cx_);
  assume(cx_, condition);
  return arms[0].shared();
}

Poly Normalizer::lazily(const Site& site, Arms arms) {
  if (lazy_depth_++ == 0) cx_.earn(8 * steps_per_operand * static_cast<std::int64_t>(arms.size()));
  const detail::OnExit leave([this, size = memo_.size()] {
    --lazy_depth_;
    memo_.truncate(size);
  });
  try {
    if (site.kind == Kind::piecewise) return pairs_from(site.type, arms);
    if (site.kind == Kind::where) {
      return choice(cx_, site.type, arms[0].shared(),
                    [&](std::size_t i) { return scoped(arms[i + 1]); });
    }
    const Poly result = junction(cx_, site.kind == Kind::and_ ? Form::all : Form::any, arms.size(),
                                 [&](std::size_t i) { return arms[i].shared(); });
    return cx_.eager ? result : decide(cx_, result);
  } catch (const TooLarge&) {
    return whole(site.node);
  }
}

}  // namespace symwalk::algebra
