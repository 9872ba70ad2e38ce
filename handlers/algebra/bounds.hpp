#pragma once

#include "algebra/context.hpp"

/// Intervals and congruences of nodes and polynomials, term by term.
namespace symwalk::algebra {

void refresh(Context& cx, Node& node);

inline const Known& known(Context& cx, Node& node) {
  if (node.form != Form::symbol && cx.touched_since(node.symbols, node.known.bounded_at)) {
    refresh(cx, node);
  }
  return node.known;
}

inline Bounds bounds(Context& cx, Node& node) { return known(cx, node).bounds; }
Bounds bounds(Context& cx, const Poly& p);
Congruence congruence(Context& cx, const Poly& p);
/// Of an integer or a float.
Range range_of(Context& cx, const Poly& p);
/// The same as bounds and congruence, but exact beyond 64 bits.
IntRange exact_range(Context& cx, const Poly& p);

IntRange to_range(Bounds bounds, Congruence congruence = {});
Bounds to_bounds(Context& cx, const Interval& interval);
inline Bounds meet(Bounds a, Bounds b) { return {std::max(a.lo, b.lo), std::min(a.hi, b.hi)}; }
/// Moves the ends inward to the congruence, where that fits a word.
Bounds aligned(Bounds bounds, Congruence congruence);

/// The type of a value; a constant counts as an integer.
inline Type type_of(const Poly& p) { return p.size() == 1 ? p.terms[0].node->type : Type::integer; }

}  // namespace symwalk::algebra
