#include "algebra/emitter.hpp"
#include "algebra/facts.hpp"
#include "algebra/mentions.hpp"
#include "algebra/normalizer.hpp"
#include "algebra/rules.hpp"
#include "algebra/search.hpp"
#include "algebra/state.hpp"

namespace symwalk {
namespace algebra {
namespace {

/// Bounds a polynomial by one that has no loop variable, replacing one atom at a time.
class LoopEliminator {
 public:
  LoopEliminator(Context& cx, std::span<const Expr> loops) : cx_(cx) {
    for (const Expr loop : loops) loops_.push_back(&cx.symbol(loop));
  }

  /// An upper bound for `side` 1, and a lower one for -1.
  std::optional<Poly> bound(const Poly& p, int side) {
    const Context::Deeper deeper(cx_);
    Nodes atoms = Ring::atoms_of(p);
    // What is built on loop variables goes before them.
    std::ranges::stable_sort(atoms, std::greater(), [](const Node* atom) { return atom->depth; });
    bool varies = false;
    for (Node* atom : atoms) {
      if (!depends(atom->poly())) continue;
      varies = true;
      const Split parts = cx_.split(p, *atom);
      const int sign = cx_.step() ? proved_sign(cx_, parts.multiple) : 0;
      const std::optional<Poly> best =
          sign == 0 ? by_both_ends(parts, *atom, side) : by_one_end(parts, *atom, sign, side);
      if (best) return best;
    }
    return varies ? by_interval(p, side) : p;
  }

 private:
  [[nodiscard]] bool depends(const Poly& p) const {
    return std::ranges::any_of(loops_, [&](const Node* loop) { return occurs(*loop, p); });
  }

  std::optional<Poly> by_interval(const Poly& p, int side) {
    const Bounds ends = side > 0 ? bounds(cx_, p) : -bounds(cx_, p);
    return ends.has_hi() ? std::optional(constant(side * ends.hi)) : std::nullopt;
  }

  Poly extreme(std::span<const Poly> values, int side) {
    return side > 0 ? maximum(cx_, values) : minimum(cx_, values);
  }

  std::optional<Poly> at(const Split& parts, const Poly& value, int side) {
    return bound(recombine(cx_, cx_.add(parts.rest, product(cx_, parts.multiple, value))), side);
  }

  std::optional<Poly> by_one_end(const Split& parts, Node& atom, int sign, int side) {
    const int toward = sign * side;
    if (atom.form == Form::maximum || (atom.form == Form::choice && !atom.partial)) {
      // Each operand in turn, so that its loop variables can cancel against the rest.
      const bool each = atom.form == Form::choice || toward > 0;
      Polys results;
      for (const Poly& operand : atom.operands.subspan(atom.form == Form::choice ? 1 : 0)) {
        const std::optional<Poly> one = at(parts, operand, side);
        if (one) results.push_back(*one);
        if (!one && each) return one;
      }
      return results.empty() ? std::nullopt : std::optional(extreme(results, each ? side : -side));
    }
    Polys results;
    for (const Poly& end : ends_of(atom, toward)) {
      path_.push_back(&atom);
      if (const std::optional<Poly> one = at(parts, end, side)) results.push_back(*one);
      path_.pop_back();
    }
    return results.empty() ? std::nullopt : std::optional(extreme(results, -side));
  }

  /// What is linear in the atom is extreme at one of its ends.
  std::optional<Poly> by_both_ends(const Split& parts, Node& atom, int side) {
    if (occurs(atom, parts.multiple) || cx_.spent()) return std::nullopt;
    Polys results;
    for (const int toward : {1, -1}) {
      const std::optional<Poly> end = bound(atom.poly(), toward);
      const std::optional<Poly> one = end ? at(parts, *end, side) : std::nullopt;
      if (!one) return one;
      results.push_back(*one);
    }
    return extreme(results, side);
  }

  /// Bounds of an atom on one side, each of which holds.
  Polys ends_of(Node& atom, int side) {
    Polys ends;
    if (const std::optional<Poly> fixed = by_interval(atom.poly(), side)) ends.push_back(*fixed);
    const std::span<const Poly> operands = atom.operands;
    if (atom.form == Form::group) ends.push_back(operands[0]);
    if (atom.is_division() && !depends(operands[1]) && proved_sign(cx_, operands[1]) > 0) {
      const std::optional<Poly> top = bound(operands[0], side);
      if (atom.form == Form::quotient && top) ends.push_back(quotient(cx_, *top, operands[1]));
      if (atom.form == Form::remainder && side > 0) ends.push_back(operands[1].offset(-1));
      if (atom.form == Form::remainder && side > 0 && top && is_nonnegative(cx_, operands[0]))
        ends.push_back(*top);
    }
    if (atom.form == Form::symbol && !std::ranges::contains(path_, &atom))
      add_ends_from_facts(atom, side, ends);
    return ends;
  }

  void add_ends_from_facts(const Node& symbol, int side, Polys& ends) {
    constexpr std::size_t most = 6;
    for (const Mention* at = symbol.known.mentions;
         at != nullptr && ends.size() < most && cx_.step(); at = at->older) {
      const Fact& fact = *at->fact;
      if (fact.retired || (fact.form != Form::nonnegative && fact.form != Form::zero)) continue;
      auto [multiple, rest] = cx_.split(fact.poly, symbol);
      if (multiple.is(0) || occurs(symbol, multiple) || occurs(symbol, rest)) continue;
      if (fact.form == Form::zero && bounds(cx_, multiple).sign() == side) {
        multiple = cx_.negate(multiple);
        rest = cx_.negate(rest);
      }
      const Poly size = cx_.scale(multiple, -side);
      if (bounds(cx_, size).lo > 0) ends.push_back(cx_.scale(quotient(cx_, rest, size), side));
    }
  }

  Context& cx_;
  Nodes loops_;
  Nodes path_;
};

}  // namespace
}  // namespace algebra

SymbolicBounds<Expr> Analyzer::State::symbolic_bounds(Expr expr, std::span<const Expr> loops) {
  const IntRange values = range(expr).integer();
  const auto on_side = [&](int side, const Bound& fixed) -> std::optional<Expr> {
    const algebra::FactBase::Question question(base, algebra::Reach::all_facts);
    algebra::Context& cx = question.cx;
    cx.eager = false;
    try {
      const algebra::Poly p = algebra::Normalizer(cx, algebra::Normalizer::Use::writing)(expr);
      const std::optional<algebra::Poly> end = algebra::LoopEliminator(cx, loops).bound(p, side);
      // A constant from the range is at least as tight as any other constant.
      if (end && (!end->is_constant() || !fixed.finite())) {
        const Expr written =
            algebra::Emitter(cx, program, {.equations = false})(*end, Type::integer).expr;
        if (std::ranges::none_of(loops, [&](Expr loop) { return mentions(written, loop); }))
          return written;
      }
    } catch (const algebra::TooLarge&) {
      cx.imprecise = true;
    }
    return fixed.finite() ? std::optional(program.constant(fixed.value())) : std::nullopt;
  };
  return {on_side(-1, values.lo()), on_side(1, values.hi())};
}

}  // namespace symwalk
