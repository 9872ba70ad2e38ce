#include "guards/minimize.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <unordered_set>

#include "guards/restate.hpp"

// A guard accepts an input where it is defined and true, so a set of guards has no order, and
// replacing one guard by something equivalent under the *others* keeps the set exact. Every step
// here is of that kind.
//
//  1. Each given guard is split into clauses and restated under the declared ranges alone.
//  2. Clauses that the others imply are dropped, the costliest first. Up to here no clause has been
//     changed by another, so a given guard that has no clause left is implied by the kept ones.
//  3. Until nothing changes, each clause is restated under the others, and the clauses on one
//     symbol are merged into its range. What is dropped now may have gone into a survivor, which
//     therefore inherits its origins.
//
// Clauses that no chain of shared symbols connects cannot affect each other, and go through steps 2
// and 3 apart.

namespace symwalk::detail {
namespace {

using Origins = std::vector<std::size_t>;

struct Clause {
  Expr expr;
  Domain domain;
  Weight weight;
  std::vector<Expr> symbols;
  Origins origins;
  bool restated = false;  ///< With the help of other clauses.
};

using Clauses = std::vector<Clause>;

void append(Clauses& to, Clauses from) { to.append_range(std::views::as_rvalue(from)); }

Weight total_weight(const Clauses& clauses) {
  Weight total;
  for (const Clause& clause : clauses) total += clause.weight;
  return total;
}

bool all_plain(const Clauses& clauses) {
  return std::ranges::all_of(clauses, is_plain, &Clause::expr);
}

[[noreturn]] void contradict() { fail(Errc::contradiction, "no input satisfies the guards"); }

/// Most of the time goes into proofs that fail, and few that succeed are long. So the more guards
/// there are, the less each question gets, down to a floor.
Analyzer::Options effort_for(std::size_t guards) {
  constexpr std::size_t shared_steps = 600'000;
  constexpr std::size_t least_steps = 1'500;
  const std::size_t most_steps = Analyzer::Options().steps;
  return {
      static_cast<std::uint32_t>(std::clamp(shared_steps / (guards + 1), least_steps, most_steps))};
}

class Minimizer {
 public:
  Minimizer(Program& program, const SymbolTable& symbols, std::span<const Expr> facts,
            Analyzer::Options effort)
      : symbols_(symbols), facts_(facts), analyzer_(program, effort) {
    for (const Expr symbol : symbols.declare_in(program)) {
      analyzer_.bound(symbol, symbols[symbol].range);
      domains_.declare(symbol, symbols[symbol].range);
    }
    for (const Expr fact : facts) analyzer_.assume(fact);
    if (!facts.empty()) analyzer_.require_consistent();
  }

  Clauses run(std::span<const Expr> guards) {
    Clauses all;
    for (Clauses& group : connected_groups(restated_alone(guards))) {
      drop_implied(group);
      refine(group);
      append(all, std::move(group));
    }
    return all;
  }

 private:
  Clauses clauses_of(std::span<const Expr> parts, const Origins& origins) {
    Clauses clauses;
    for (const Expr part : parts) {
      if (part.kind() == Kind::constant && !part.value().boolean()) contradict();
      clauses.push_back({part, domains_.of(part), weight_of(part), symbols_of(part), origins});
    }
    return clauses;
  }

  Clauses restated(const Clause& clause) {
    if (!clause.domain.complete) return {clause};
    return clauses_of(restater_.restate(clause.expr, clause.domain), clause.origins);
  }

  Clauses restated_alone(std::span<const Expr> guards) {
    Clauses all;
    NodeSet given;
    NodeSet found;
    for (std::size_t i = 0; i < guards.size(); ++i) {
      std::vector<Expr> parts;
      split_conjunction(guards[i], parts);
      for (const Expr part : parts) {
        if (given.contains(part)) continue;
        given.insert(part);
        const Clauses before = clauses_of({&part, 1}, {i});
        const Clauses after = restated(before[0]);
        const bool better =
            all_plain(after) || total_weight(after).comparisons <= before[0].weight.comparisons;
        for (const Clause& clause : better ? after : before) {
          if (!found.contains(clause.expr)) all.push_back(clause);
          found.insert(clause.expr);
        }
      }
    }
    return all;
  }

  std::vector<Clauses> connected_groups(Clauses clauses) const {
    // One more place stands for the clauses that have no symbol.
    std::vector<std::size_t> leaders(symbols_.all().size() + 1);
    std::ranges::iota(leaders, 0);
    const auto leader_of = [&](std::span<const Expr> symbols) {
      std::size_t place = symbols.empty() ? leaders.size() - 1 : symbols_.place_of(symbols[0]);
      while (leaders[place] != place) place = leaders[place] = leaders[leaders[place]];
      return place;
    };
    const auto connect = [&](std::span<const Expr> symbols) {
      for (std::size_t i = 1; i < symbols.size(); ++i) {
        const std::size_t leader = leader_of(symbols);
        leaders[leader_of(symbols.subspan(i))] = leader;
      }
    };
    for (const Expr fact : facts_) connect(symbols_of(fact));
    for (const Clause& clause : clauses) connect(clause.symbols);
    std::vector<Clauses> groups(leaders.size());
    for (Clause& clause : clauses) groups[leader_of(clause.symbols)].push_back(std::move(clause));
    std::erase_if(groups, [](const Clauses& group) { return group.empty(); });
    return groups;
  }

  void assume(const Clause& clause) {
    for (const Expr condition : clause.domain.conditions) analyzer_.assume(condition);
    analyzer_.assume(clause.expr);
  }

  bool implied(const Clause& clause) {
    const auto holds = [&](Expr condition) { return analyzer_.holds(condition); };
    return clause.domain.complete && holds(clause.expr) &&
           std::ranges::all_of(clause.domain.conditions, holds);
  }

  /// Calls `replace` on each clause, last first, while all the others are assumed as they then are.
  /// Halving assumes each clause log n times, where a loop over them would assume it n times.
  void replace_each(Clauses& clauses, const auto& replace) {
    if (clauses.size() <= 1) {
      if (!clauses.empty()) clauses = replace(std::move(clauses[0]));
      return;
    }
    const auto middle = clauses.begin() + std::ssize(clauses) / 2;
    Clauses later(std::make_move_iterator(middle), std::make_move_iterator(clauses.end()));
    clauses.erase(middle, clauses.end());
    const auto replace_given = [&](Clauses& half, const Clauses& others) {
      const auto scope = analyzer_.scope();
      for (const Clause& other : others) assume(other);
      replace_each(half, replace);
    };
    replace_given(later, clauses);
    replace_given(clauses, later);
    append(clauses, std::move(later));
  }

  static void sort_by_weight(Clauses& clauses) {
    std::ranges::stable_sort(clauses, {}, &Clause::weight);
  }

  void drop_implied(Clauses& clauses) {
    sort_by_weight(clauses);
    {
      // Most clauses follow from cheaper ones, and this pass is the cheaper way to find that.
      const auto scope = analyzer_.scope();
      std::erase_if(clauses, [&](const Clause& clause) {
        if (implied(clause)) return true;
        assume(clause);
        return false;
      });
      analyzer_.require_consistent();
    }
    if (clauses.size() < 2) return;
    replace_each(clauses, [&](Clause clause) {
      Clauses kept;
      if (!implied(clause)) kept.push_back(std::move(clause));
      return kept;
    });
  }

  /// The clause restated under the others if that is better, and otherwise itself.
  Clauses improved(const Clause& clause) {
    const bool plain = is_plain(clause.expr);
    if (plain && clause.expr.kind() != Kind::ne) return {clause};
    Clauses after = restated(clause);
    if (total_weight(after) >= clause.weight && (plain || !all_plain(after))) return {clause};
    for (Clause& part : after) part.restated = true;
    return after;
  }

  void refine(Clauses& clauses) {
    constexpr int most_rounds = 6;
    Clauses absorbed;
    bool changed = clauses.size() > 1;
    for (int round = 0; changed && round < most_rounds; ++round) {
      changed = merge_ranges(clauses, absorbed);
      sort_by_weight(clauses);
      replace_each(clauses, [&](Clause clause) {
        // Until something has changed, step 2's answers stand.
        Clauses after = (changed || round > 0) && implied(clause) ? Clauses() : improved(clause);
        changed = changed || (!after.empty() && !after[0].expr.is(clause.expr));
        if (after.empty()) absorbed.push_back(std::move(clause));
        return after;
      });
    }
    bequeath(absorbed, clauses);
  }

  /// Returns whether the clauses on some one integer symbol became fewer or cheaper.
  bool merge_ranges(Clauses& clauses, Clauses& absorbed) {
    std::map<std::size_t, Clauses> by_symbol;
    Clauses rest;
    for (Clause& clause : clauses) {
      const bool alone = clause.symbols.size() == 1 && clause.symbols[0].type() == Type::integer;
      (alone ? by_symbol[symbols_.place_of(clause.symbols[0])] : rest).push_back(std::move(clause));
    }
    bool changed = false;
    for (auto& [place, own] : by_symbol) {
      if (own.size() > 1) changed = merge_range(own, absorbed) || changed;
      append(rest, std::move(own));
    }
    clauses = std::move(rest);
    return changed;
  }

  bool merge_range(Clauses& own, Clauses& absorbed) {
    const Expr symbol = own[0].symbols[0];
    const Range given = analyzer_.range(symbol);
    NodeSet known;
    Range range;
    {
      const auto scope = analyzer_.scope();
      for (const Clause& clause : own) {
        assume(clause);
        known.insert(clause.expr);
      }
      range = analyzer_.range(symbol);
    }
    std::vector<Expr> conditions = range_conditions(symbol, range, given);
    std::erase_if(conditions, [&](Expr condition) { return known.contains(condition); });
    if (conditions.empty()) return false;

    Clauses merged = clauses_of(conditions, {});
    merged.append_range(own);
    drop_implied(merged);
    if (total_weight(merged) >= total_weight(own)) return false;

    NodeSet kept;
    for (const Clause& clause : merged) kept.insert(clause.expr);
    std::erase_if(own, [&](const Clause& clause) { return kept.contains(clause.expr); });
    for (Clause& clause : merged) {
      if (!clause.origins.empty()) continue;
      clause.restated = true;
      clause.origins = origins_for(clause, own);
    }
    append(absorbed, std::move(own));
    own = std::move(merged);
    return true;
  }

  /// The origins of the replaced clauses, those that bound the symbol from the same side first.
  static Origins origins_for(const Clause& merged, Clauses replaced) {
    std::ranges::stable_partition(
        replaced, [&](const Clause& clause) { return clause.expr.kind() == merged.expr.kind(); });
    Origins origins;
    for (const Clause& clause : replaced) origins.append_range(clause.origins);
    return origins;
  }

  /// Gives each absorbed clause's origins to a survivor with one of its symbols: a restated one if
  /// there is any. If none at all was restated, the absorbed ones were simply redundant.
  void bequeath(const Clauses& absorbed, Clauses& survivors) const {
    const auto restated = std::ranges::find_if(survivors, &Clause::restated);
    const bool mixed =
        restated != survivors.end() || std::ranges::any_of(absorbed, &Clause::restated);
    if (!mixed || survivors.empty()) return;
    std::map<std::size_t, Clause*> heirs;
    for (Clause& clause : survivors) {
      for (const Expr symbol : clause.symbols) {
        Clause*& heir = heirs[symbols_.place_of(symbol)];
        if (heir == nullptr || (clause.restated && !heir->restated)) heir = &clause;
      }
    }
    for (const Clause& clause : absorbed) {
      Clause* heir = restated != survivors.end() ? &*restated : survivors.data();
      for (const Expr symbol : clause.symbols) {
        const auto found = heirs.find(symbols_.place_of(symbol));
        if (found != heirs.end()) heir = found->second;
      }
      heir->origins.append_range(clause.origins);
    }
  }

  const SymbolTable& symbols_;
  std::span<const Expr> facts_;
  Analyzer analyzer_;
  Domains domains_;
  Restater restater_{analyzer_, domains_, symbols_};
};

}  // namespace

std::optional<std::vector<GuardSet::Guard>> minimize(Program& program, const SymbolTable& symbols,
                                                     std::span<const Expr> facts,
                                                     std::span<const Expr> guards) {
  Minimizer minimizer(program, symbols, facts, effort_for(guards.size()));
  Clauses clauses;
  try {
    clauses = minimizer.run(guards);
  } catch (const Error& error) {
    if (error.code() != Errc::contradiction) throw;
    return std::nullopt;
  }
  std::vector<GuardSet::Guard> minimal;
  for (Clause& clause : clauses) {
    std::unordered_set<std::size_t> seen;
    std::erase_if(clause.origins, [&](std::size_t origin) { return !seen.insert(origin).second; });
    minimal.push_back({clause.expr, std::move(clause.origins)});
  }
  std::ranges::stable_sort(minimal, {}, [](const auto& guard) { return guard.origins.front(); });
  return minimal;
}

}  // namespace symwalk::detail
