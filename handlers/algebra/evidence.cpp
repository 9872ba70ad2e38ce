// What backs an answer: a point at which a goal fails, and the facts that contradict each other.

#include <cmath>
#include <random>

#include "algebra/cases.hpp"
#include "algebra/facts.hpp"
#include "algebra/normalizer.hpp"
#include "algebra/prover.hpp"
#include "algebra/rules.hpp"
#include "algebra/state.hpp"
#include "symwalk/builders.hpp"
#include "symwalk/evaluate.hpp"

namespace symwalk {
namespace algebra {
namespace {

/// Fixes symbols one at a time. Each value is assumed, so the facts narrow the next one's choice.
class PointFinder {
 public:
  PointFinder(Context& cx, unsigned attempt) : cx_(cx), attempt_(attempt), random_(attempt + 1) {}

  std::optional<Point> find(const Poly& condition, std::vector<Expr> symbols) {
    const Context::Branch branch(cx_);
    assume(cx_, condition);
    for (std::size_t i = symbols.size(); attempt_ > 0 && i > 1; --i)
      std::swap(symbols[i - 1], symbols[random_() % i]);
    Point point;
    for (const Expr symbol : symbols) {
      if (cx_.contradicted) return std::nullopt;
      cx_.earn(256);
      Node& node = cx_.symbol(symbol);
      if (symbol.type() == Type::real) {
        const double value = pick_float(node.known.real);
        narrow(cx_, node, Range::point(value));
        settle(cx_);
        point.set(symbol, value);
        continue;
      }
      const std::int64_t value = pick_integer(node, condition);
      fix(node, value);
      point.set(symbol, symbol.type() == Type::boolean ? Scalar(value != 0) : Scalar(value));
    }
    return point;
  }

 private:
  void fix(Node& node, std::int64_t value) {
    narrow(cx_, node, Bounds{value, value});
    settle(cx_);
  }

  bool allows(Node& node, std::int64_t value) {
    const Context::Branch branch(cx_);
    fix(node, value);
    return !cx_.contradicted;
  }

  std::int64_t pick_integer(Node& node, const Poly& condition) {
    const Bounds ends = node.known.bounds;
    if (ends.is_point()) return ends.lo;
    if (attempt_ % 2 == 0 && node.known.mentions != nullptr) {
      const Poly now = rebuild(cx_, condition);
      Model model;
      // The trivial second condition brings the symbol's facts in.
      const Poly own =
          cx_.atom(Form::nonnegative, std::array{node.poly().offset(std::int64_t{1} << 40)},
                   Type::boolean)
              .poly();
      if (satisfy(cx_, std::array{now, own}, model).outcome == Outcome::possible &&
          allows(node, model[node]))
        return model[node];
    }
    const std::int64_t step = std::max<std::int64_t>(node.known.congruence.modulus, 1);
    std::int64_t value = 0;
    for (int i = 0; i < 24; ++i) {
      const auto reach = std::uint64_t{1}
                         << (attempt_ == 0 ? i / 2 : random_() % (4 + attempt_ / 2));
      const auto distance = static_cast<std::int64_t>(random_() % reach);
      const bool downward = ends.has_hi() ? !ends.has_lo() || (attempt_ > 0 && random_() % 2 == 0)
                                          : !ends.has_lo() && random_() % 2 == 0;
      const std::int64_t from = downward
                                    ? (ends.has_hi() ? ends.hi : node.known.congruence.residue)
                                    : (ends.has_lo() ? ends.lo : node.known.congruence.residue);
      value = std::clamp(plus(from, times(distance, downward ? -step : step)), ends.lo, ends.hi);
      if (allows(node, value)) break;
    }
    return value;
  }

  double pick_float(const FloatRange& range) {
    if (!range.has_numbers() || (range.nan && attempt_ % 8 == 7)) return std::nan("");
    const double near =
        std::ldexp(static_cast<double>(random_() % 33) - 16, static_cast<int>(random_() % 12) - 5);
    const std::array choices{near, range.lo, range.hi, range.lo + std::fabs(near),
                             range.lo / 2 + range.hi / 2};
    const double value = choices[attempt_ < 2 ? 0 : random_() % choices.size()];
    return std::clamp(std::isnan(value) ? near : value, range.lo, range.hi);
  }

  Context& cx_;
  unsigned attempt_;
  std::minstd_rand random_;
};

/// The search knows only 64 bits, so this moves one symbol of `claim` at a time past them.
std::optional<Point> beyond_words(const Point& point, Expr claim, const auto& accepts) {
  constexpr std::size_t most = 16;
  std::vector<Expr> symbols = symbols_of(claim);
  symbols.resize(std::min(symbols.size(), most));
  for (const Expr symbol : symbols) {
    for (const int bits : {63, -64, 256, -256}) {
      if (symbol.type() != Type::integer) break;
      Point moved = point;
      moved.set(symbol, Integer(sign_of(bits)) << std::abs(bits));
      if (accepts(moved)) return moved;
    }
  }
  return std::nullopt;
}

bool has_value(Expr condition, const Point& point, bool truth) {
  try {
    return try_evaluate(condition, point) == Scalar(truth);
  } catch (const Error& error) {
    if (error.code() != Errc::limit) throw;
    return false;
  }
}

bool contradict(const Analyzer::State& state, std::span<const FactBase::Assumption> facts) {
  FactBase trial(state.options.steps);
  state.base.copy_ranges_to(trial);
  for (const FactBase::Assumption& each : facts) trial.add(each.condition, each.truth, false);
  const FactBase::Question question(trial, Reach::all_facts);
  question.cx.earn(64 * static_cast<std::int64_t>(facts.size()));
  if (is_contradictory(question.cx)) return true;
  return question.cx.imprecise && !facts.empty() && trial.walked_range(facts[0].condition).empty();
}

}  // namespace
}  // namespace algebra

using algebra::FactBase;

std::optional<Point> Analyzer::counterexample(AnyExpr goal) {
  State& state = *state_;
  const Expr claim = state.lower(goal, Type::boolean, "counterexample");
  std::vector<Expr> all{claim};
  for (const FactBase::Assumption& each : state.base.assumptions()) all.push_back(each.condition);
  const std::vector<Expr> symbols = symbols_of(all);
  const auto refutes = [&](const Point& point) {
    return std::ranges::all_of(
               symbols,
               [&](Expr symbol) {
                 return state.base.declared().of(symbol).contains(*point.find(symbol.name()));
               }) &&
           algebra::has_value(claim, point, false) &&
           std::ranges::all_of(state.base.assumptions(), [&](const auto& each) {
             return algebra::has_value(each.condition, point, each.truth);
           });
  };
  if (state.prove(claim, false) == Verdict::always) return std::nullopt;
  const FactBase::Question question(state.base, algebra::Reach::all_facts);
  algebra::Context& cx = question.cx;
  const auto attempt = [&](const algebra::Poly& condition, unsigned number) {
    cx.set_budget(state.options.steps / 8);
    try {
      return algebra::PointFinder(cx, number).find(condition, symbols);
    } catch (const algebra::TooLarge&) {
      return std::optional<Point>();
    }
  };
  // The first attempt asks the facts alone, which settles most goals and every huge one.
  std::optional<Point> first = attempt(algebra::constant(1), 0);
  if (first && refutes(*first)) return first;
  try {
    cx.set_budget(state.options.steps);
    const algebra::Poly condition = negation(cx, algebra::Normalizer(cx)(claim));
    // An attempt takes time for each symbol and each fact.
    const std::size_t attempts =
        std::clamp<std::size_t>(4096 / (all.size() + symbols.size()), 2, 47);
    for (unsigned number = 0; number < attempts; ++number) {
      std::optional<Point> point = attempt(condition, number);
      if (point && refutes(*point)) return point;
    }
  } catch (const algebra::TooLarge&) {
    cx.imprecise = true;
  }
  return first ? algebra::beyond_words(*first, claim, refutes) : first;
}

// Drops runs of facts, halving their length, for as long as the rest still contradict. A few
// culprits are found in linear time. Where very many are needed it would be quadratic, and stops.
std::vector<Expr> Analyzer::State::clashing_facts() const {
  std::vector<FactBase::Assumption> kept(base.assumptions().begin(), base.assumptions().end());
  constexpr std::size_t few = 64;
  const std::size_t allowance = 8 * kept.size() + few * few;
  std::size_t taken = 0;
  for (std::size_t run = kept.size() / 2; run > 0;
       run = run == 1 ? 0 : std::max<std::size_t>(std::min(run, kept.size()) / 2, 1)) {
    for (std::size_t first = 0; first < kept.size() && kept.size() > 1;) {
      if (kept.size() > few && taken > allowance) break;
      std::vector<FactBase::Assumption> rest = kept;
      const auto from = rest.begin() + static_cast<std::ptrdiff_t>(first);
      rest.erase(from, from + static_cast<std::ptrdiff_t>(std::min(run, rest.size() - first)));
      taken += rest.size();
      if (algebra::contradict(*this, rest)) {
        kept = std::move(rest);
      } else {
        first += run;
      }
    }
  }
  std::vector<Expr> facts;
  facts.reserve(kept.size());
  for (const FactBase::Assumption& each : kept)
    facts.push_back(each.truth ? each.condition : not_(each.condition));
  return facts;
}

void Analyzer::State::fail_contradictory() {
  constexpr std::size_t most = 12;
  const std::vector<Expr> facts = clashing_facts();
  const std::span<const Expr> shown(facts.data(), std::min(facts.size(), most));
  std::string text;
  for (const Expr fact : shown) text += (text.empty() ? "" : "; ") + excerpt(fact);
  if (facts.size() > most) text += concat("; and ", facts.size() - most, " more");
  std::size_t ranges = 0;
  for (const Expr symbol : symbols_of(shown)) {
    const Range range = base.declared().of(symbol);
    if (range != Range::all(symbol.type()) && ranges < most)
      text += concat(ranges++ == 0 ? ", with " : ", ", symbol, " in ", range);
  }
  fail(Errc::contradiction, "the facts contradict each other, so no point satisfies them: ", text);
}

std::vector<Expr> Analyzer::contradiction() {
  state_->exposed = true;
  return algebra::contradict(*state_, state_->base.assumptions()) ? state_->clashing_facts()
                                                                  : std::vector<Expr>();
}

void Analyzer::require_consistent() {
  if (algebra::contradict(*state_, state_->base.assumptions())) state_->fail_contradictory();
}

}  // namespace symwalk
