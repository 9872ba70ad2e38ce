// Linear integer feasibility by elimination, after Pugh's Omega test.
//
// An unknown v is removed by pairing each lower bound a*v + l >= 0 with each upper bound
// -b*v + u >= 0, giving b*l + a*u >= 0. If the pairs have no solution, neither have the rows. If
// they have one, an integer v fits between its bounds whenever a or b is always 1. Otherwise it
// fits if each pair has (a - 1)*(b - 1) to spare; and failing that, any solution lies within a few
// steps of a lower bound, which are tried one by one as equations. An equation is solved for an
// unknown with coefficient 1, which Euclid's algorithm brings about by changes of variable.

#include "algebra/linear.hpp"

namespace symwalk::algebra {
namespace {

using Rows = detail::SmallVector<Poly, 0>;

constexpr std::size_t most_rows = 400;

class Eliminator {
 public:
  Eliminator(Context& cx, Model& model) : cx_(cx), model_(model) {}

  Outcome solve(std::span<const Poly> given) {
    if (!cx_.step(1 + static_cast<std::int64_t>(given.size()) / 8) || depth_ == deepest)
      return Outcome::undecided;
    ++depth_;
    Rows rows;
    std::optional<Poly> equation;
    Outcome outcome = Outcome::impossible;
    if (tidy(given, rows, equation))
      outcome = equation ? substitute(rows, *equation) : eliminate(rows);
    --depth_;
    return outcome;
  }

 private:
  static constexpr int deepest = 160;

  static bool opposite_terms(const Poly& a, const Poly& b) {
    return std::ranges::equal(a.terms, b.terms, [](const Term& x, const Term& y) {
      return x.node == y.node && x.coefficient == -y.coefficient;
    });
  }

  /// Keeps the tightest of parallel rows, and finds opposite ones that meet. False if two clash.
  [[gnu::noinline]] bool tidy(std::span<const Poly> given, Rows& rows,
                              std::optional<Poly>& equation) {
    detail::StackTable<std::uint32_t, 32> directions;
    for (const Poly& each : given) {
      if (each.is_constant()) {
        if (each.constant < 0) return false;
        continue;
      }
      const Poly row = cx_.tighten(each);
      std::uint32_t hash = 0;
      for (const Term& term : row.terms) {
        hash =
            detail::mix(hash, term.node->index +
                                  (static_cast<std::uint64_t>(std::abs(term.coefficient)) << 32U));
      }
      // Entries are numbered as the rows are.
      const auto find = [&](const auto& matches) {
        return directions.find(hash, [&](std::uint32_t entry) { return matches(rows[entry]); });
      };
      const std::uint32_t same = find([&](const Poly& other) { return other.same_terms(row); });
      if (same != detail::absent && rows[same].constant <= row.constant) continue;
      const std::uint32_t mirror =
          find([&](const Poly& other) { return opposite_terms(other, row); });
      if (mirror != detail::absent) {
        const std::int64_t gap = plus(rows[mirror].constant, row.constant);
        if (gap < 0) return false;
        if (gap == 0 && (!equation || row.size() < equation->size())) equation = row;
      }
      if (same != detail::absent) {
        rows[same] = row;
      } else {
        directions.push(hash, static_cast<std::uint32_t>(rows.size()));
        rows.push_back(row);
      }
    }
    return true;
  }

  Outcome substitute(Rows& rows, const Poly& equation) {
    const Term pivot = std::ranges::min(
        equation.terms, {}, [](const Term& term) { return std::abs(term.coefficient); });
    // The old unknown is itself plus `shift`. With a unit coefficient, that removes it.
    Poly shift;
    if (std::abs(pivot.coefficient) == 1) {
      shift = cx_.scale(equation, -pivot.coefficient);
    } else {
      Sum multiples;
      for (const Term& term : equation.terms) {
        if (term.node != pivot.node)
          multiples.add(-machine::floordiv(term.coefficient, pivot.coefficient), term.node);
      }
      shift = cx_.finish(multiples);
    }
    for (Poly& row : rows) {
      if (const std::int64_t count = coefficient_of(row, *pivot.node); count != 0)
        row = cx_.combine(row, 1, shift, count);
    }
    const Outcome outcome = solve(rows);
    if (outcome == Outcome::possible)
      model_.set(*pivot.node, plus(model_[*pivot.node], model_[shift]));
    return outcome;
  }

  struct Use {
    Node* node = nullptr;
    std::int64_t lower = 0;
    std::int64_t upper = 0;
    std::int64_t steepest_lower = 0;
    std::int64_t steepest_upper = 0;

    [[nodiscard]] auto cost() const {
      const std::int64_t steepness = std::min(steepest_lower, steepest_upper);
      return std::pair(steepness > 1, lower * upper - lower - upper);
    }
  };

  [[gnu::noinline]] static Use cheapest_unknown(const Rows& rows) {
    detail::StackTable<Use, 24> uses;
    for (const Poly& row : rows) {
      for (const Term& term : row.terms) {
        std::uint32_t at = uses.find(term.node->index);
        if (at == detail::absent) at = uses.push(term.node->index, Use{term.node});
        Use& use = uses[at];
        ++(term.coefficient > 0 ? use.lower : use.upper);
        std::int64_t& steepest = term.coefficient > 0 ? use.steepest_lower : use.steepest_upper;
        steepest = std::max(steepest, std::abs(term.coefficient));
      }
    }
    Use best;
    for (std::uint32_t i = 0; i < uses.size(); ++i) {
      if (i == 0 || uses[i].cost() < best.cost()) best = uses[i];
    }
    return best;
  }

  Outcome eliminate(const Rows& rows) {
    if (rows.empty()) {
      model_.clear();
      return Outcome::possible;
    }
    const Use use = cheapest_unknown(rows);
    if (static_cast<std::size_t>(use.lower * use.upper) + rows.size() > most_rows)
      return Outcome::undecided;
    const Outcome shadow = solve(without(rows, *use.node, false));
    if (shadow != Outcome::possible || place(rows, *use.node)) return shadow;
    const Outcome roomy = solve(without(rows, *use.node, true));
    if (roomy == Outcome::possible) return place(rows, *use.node) ? roomy : Outcome::undecided;
    const Outcome near = near_bounds(rows, use);
    return near == Outcome::impossible ? roomy : near;
  }

  [[gnu::noinline]] Rows without(const Rows& rows, const Node& unknown, bool with_room) {
    Rows rest;
    detail::SmallVector<std::pair<std::int64_t, Poly>, 8> uppers;
    for (const Poly& row : rows) {
      if (const std::int64_t b = -coefficient_of(row, unknown); b > 0) uppers.push_back({b, row});
    }
    for (const Poly& row : rows) {
      const std::int64_t a = coefficient_of(row, unknown);
      if (a == 0) rest.push_back(row);
      for (std::size_t i = 0; a > 0 && i < uppers.size(); ++i) {
        const auto& [b, upper] = uppers[i];
        rest.push_back(cx_.combine(row, b, upper, a).offset(with_room ? -times(a - 1, b - 1) : 0));
      }
    }
    return rest;
  }

  /// Gives the unknown the value nearest to 0 that the model of the others allows, if there is one.
  [[gnu::noinline]] bool place(const Rows& rows, const Node& unknown) {
    Bounds room;
    model_.set(unknown, 0);
    for (const Poly& row : rows) {
      const std::int64_t a = coefficient_of(row, unknown);
      if (a > 0) room.lo = std::max(room.lo, machine::ceildiv(-model_[row], a));
      if (a < 0) room.hi = std::min(room.hi, machine::floordiv(model_[row], -a));
    }
    if (room.lo <= room.hi) model_.set(unknown, std::clamp<std::int64_t>(0, room.lo, room.hi));
    return room.lo <= room.hi;
  }

  Outcome near_bounds(const Rows& rows, const Use& use) {
    Outcome outcome = Outcome::impossible;
    const std::int64_t b = use.steepest_upper;
    for (const Poly& row : rows) {
      const std::int64_t a = coefficient_of(row, *use.node);
      const std::int64_t farthest = a > 0 ? machine::floordiv(times(a, b) - a - b, b) : -1;
      for (std::int64_t distance = 0; distance <= farthest; ++distance) {
        Rows pinned = rows;
        pinned.push_back(row.offset(-distance));
        pinned.push_back(cx_.negate(pinned.back()));
        const Outcome one = solve(pinned);
        if (one != Outcome::impossible) outcome = one;
        if (one == Outcome::possible || cx_.spent())
          return one == Outcome::possible ? one : Outcome::undecided;
      }
    }
    return outcome;
  }

  Context& cx_;
  Model& model_;
  int depth_ = 0;
};

}  // namespace

Outcome solve_linear(Context& cx, std::span<const Poly> rows, Model& model) {
  // Nothing built here outlives the call, and no node is made.
  const Arena::Mark mark = cx.arena().mark();
  Outcome outcome = Outcome::undecided;
  try {
    outcome = Eliminator(cx, model).solve(rows);
  } catch (const TooLarge&) {
    cx.imprecise = true;
  }
  cx.arena().release(mark);
  return outcome;
}

}  // namespace symwalk::algebra
