#pragma once

#include "algebra/context.hpp"

/// Taking in what is assumed. Whatever these cannot handle they drop, which only weakens answers.
namespace symwalk::algebra {

void assume(Context& cx, const Poly& condition);
/// `assume`, leaving the older facts that it bears on for a later `settle`.
void assume_lazily(Context& cx, const Poly& condition);
/// Looks again at the facts whose atoms have changed, until nothing more follows.
void settle(Context& cx);

void narrow(Context& cx, Node& node, Bounds ends, Congruence step = {});
void narrow(Context& cx, Node& node, const Range& range);

/// Whether `atom` occurs in `p`, at any depth. A verbatim expression may hold any symbol.
bool occurs(const Node& atom, const Poly& p);

}  // namespace symwalk::algebra
