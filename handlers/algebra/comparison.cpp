#include "algebra/comparison.hpp"

#include "algebra/search.hpp"
#include "range/congruence.hpp"

namespace symwalk::algebra {
namespace {

/// `p` divided by a factor that `accepts` and that is no constant, if it has one.
std::optional<Poly> without_factor(Context& cx, const Poly& p,
                                   bool (*accepts)(Context&, const Poly&)) {
  constexpr std::size_t longest = 32;
  if (is_linear(p) || p.size() > longest) return std::nullopt;
  if (const Node* common = p.constant == 0 ? cx.common_factor(p) : nullptr) {
    for (Node* atom : common->factors) {
      if (accepts(cx, atom->poly())) return cx.split(p, *atom).multiple;
    }
  }
  if (p.size() < 3) return std::nullopt;
  for (const Node* atom : Ring::atoms_of(p)) {
    const Split parts = cx.split(p, *atom);
    if (parts.multiple.is_constant() || parts.rest.is(0)) continue;
    Poly factor = cx.shrink(
        parts.multiple, congruences::gcd(Ring::content(parts.multiple), parts.multiple.constant));
    if (bounds(cx, factor).hi < 0) factor = cx.negate(factor);
    if (!accepts(cx, factor)) continue;
    if (const std::optional<Poly> other = cx.exact_quotient(p, factor)) return other;
  }
  return std::nullopt;
}

bool is_positive(Context& cx, const Poly& p) { return bounds(cx, p).lo > 0; }

bool is_nonzero(Context& cx, const Poly& p) {
  if (bounds(cx, p).excludes_zero()) return true;
  const Node* const fact = cx.find(Form::nonzero, {&p, 1}, Type::boolean);
  return fact != nullptr && fact->known.bounds.lo == 1;
}

Poly condition(Context& cx, Form form, const Poly& p) {
  const Poly plain = settled(cx, form, {p}, Type::boolean);
  if (cx.eager || plain.is_constant() || !cx.step()) return plain;
  const Context::Deeper deeper(cx);
  const std::optional<Poly> lighter =
      form == Form::zero ? lighter_zero(cx, p) : lighter_nonnegative(cx, p);
  return lighter ? *lighter : as_bounds(cx, *plain.node()).value_or(plain);
}

}  // namespace

Poly nonnegative(Context& cx, Poly p) {
  while (true) {
    p = cx.tighten(p);
    if (const Bounds ends = bounds(cx, p); ends.lo >= 0 || ends.hi < 0)
      return constant(ends.lo >= 0 ? 1 : 0);
    // With m > 0, m*q >= 0 is q >= 0, and m*q >= 1 is q >= 1.
    if (const std::optional<Poly> weak = without_factor(cx, p, is_positive)) {
      p = *weak;
    } else if (const std::optional<Poly> strict = without_factor(cx, p.offset(1), is_positive)) {
      p = strict->offset(-1);
    } else {
      return condition(cx, Form::nonnegative, p);
    }
  }
}

Poly zero(Context& cx, Poly p) {
  while (true) {
    const std::int64_t content = Ring::content(p);
    if (p.is_constant() || p.constant % content != 0) return constant(p.is(0) ? 1 : 0);
    p = cx.shrink(p, content * leading_sign(p));
    const Bounds ends = bounds(cx, p);
    if (ends.excludes_zero() || ends.is_point()) return constant(ends.excludes_zero() ? 0 : 1);
    const std::optional<Poly> smaller = without_factor(cx, p, is_nonzero);
    if (!smaller) return condition(cx, Form::zero, p);
    p = *smaller;
  }
}

Poly comparison(Context& cx, Kind kind, const Poly& a, const Poly& b) {
  const bool upward = kind == Kind::lt || kind == Kind::le;
  const Poly gap = recombine(cx, upward ? cx.subtract(b, a) : cx.subtract(a, b));
  if (kind == Kind::eq) return zero(cx, gap);
  if (kind == Kind::ne) return negation(cx, zero(cx, gap));
  return nonnegative(cx, kind == Kind::lt || kind == Kind::gt ? gap.offset(-1) : gap);
}

}  // namespace symwalk::algebra
