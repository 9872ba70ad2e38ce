#include "algebra/samples.hpp"

#include <bit>
#include <cmath>

#include "algebra/bounds.hpp"
#include "symwalk/primitives.hpp"

namespace symwalk::algebra {
namespace {

constexpr std::size_t lanes = Sample::lanes;
constexpr unsigned all_lanes = (1U << lanes) - 1;

/// Symbols get their values when first needed, and then every fact that mentions them is checked.
/// A lane that fails one is out for good, or until what is known changes.
class Sampler {
 public:
  explicit Sampler(Context& cx) : state_(cx.samples) {
    if (state_.time != cx.now()) state_ = {cx.now(), all_lanes, 0, 0, 0};
  }

  Sample checked(const Poly& p) {
    if (state_.valid == 0) return {};
    Sample result = of(p);
    while (!unchecked_.empty() && state_.valid != 0) {
      const Node* const symbol = unchecked_.back();
      unchecked_.pop_back();
      for (const Mention* at = symbol->known.mentions; at != nullptr && state_.valid != 0;
           at = at->older)
        check(*at->fact);
    }
    result.valid &= state_.valid;
    return result;
  }

 private:
  static constexpr int most_facts = 96;
  static constexpr int most_retries = 256;
  /// From this depth of recursion on, no fact is followed to further symbols.
  static constexpr int deepest = 40;

  void check(Fact& fact) {
    if (fact.retired || std::exchange(fact.sampled_at, state_.time) == state_.time) return;
    const Sample value = ++state_.facts > most_facts ? Sample{} : of(fact.poly);
    state_.valid &= value.valid;
    for (std::size_t i = 0; i < lanes; ++i) {
      const std::int64_t v = value.values[i];
      const bool holds =
          fact.form == Form::nonnegative ? v >= 0 : (fact.form == Form::zero) == (v == 0);
      if (!holds) state_.valid &= ~(1U << i);
    }
  }

  Sample of(const Poly& p, const Node* left_out = nullptr) {
    Sample total{{}, all_lanes};
    total.values.fill(p.constant);
    for (const Term& term : p.terms) {
      if (term.node == left_out) continue;
      const Sample& value = of(*term.node);
      total.valid &= value.valid;
      for (std::size_t i = 0; i < lanes; ++i) {
        std::int64_t share = 0;
        if (__builtin_mul_overflow(term.coefficient, value.values[i], &share) ||
            __builtin_add_overflow(total.values[i], share, &total.values[i])) {
          total.valid &= ~(1U << i);
        }
      }
    }
    return total;
  }

  const Sample& of(Node& node) {
    if (node.sampled_at != state_.time) [[unlikely]] {
      ++depth_;
      evaluate(node);
      --depth_;
    }
    return node.sample;
  }

  void evaluate(Node& node) {
    if (node.form == Form::symbol) {
      // Until it has a value it is valid nowhere, which ends any circle of facts.
      node.sampled_at = state_.time;
      node.sample = {};
      ++chain_;
      node.sample = node.type == Type::real ? float_symbol(node) : integer_symbol(node);
      --chain_;
      unchecked_.push_back(&node);
    } else {
      node.sample = derived(node);
      // A symbol under it may still be waiting for its value.
      if (node.sample.valid != 0 || chain_ == 0 || ++state_.retries > most_retries)
        node.sampled_at = state_.time;
    }
    for (std::size_t i = 0; i < lanes && node.type != Type::real; ++i) {
      const std::int64_t value = node.sample.values[i];
      if (value < node.known.bounds.lo || value > node.known.bounds.hi)
        node.sample.valid &= ~(1U << i);
    }
  }

  static Sample float_symbol(const Node& node) {
    constexpr std::array<double, lanes> wishes{0.75, 2.5, 0.125, 1.0};
    const FloatRange& range = node.known.real;
    Sample result{{}, range.has_numbers() ? all_lanes : 0};
    for (std::size_t i = 0; i < lanes && range.has_numbers(); ++i) {
      result.values[i] = std::bit_cast<std::int64_t>(std::clamp(wishes[i], range.lo, range.hi));
    }
    return result;
  }

  /// Narrows each lane's room by the facts in which the symbol is a term of its own. Upper bounds
  /// are followed to the symbols in them; lower bounds count only if those have values already.
  void fit_to_facts(const Node& node, std::array<Bounds, lanes>& room) {
    int looked = 0;
    for (const Mention* at = node.known.mentions; at != nullptr && ++looked <= 16; at = at->older) {
      const Fact& fact = *at->fact;
      // Each of these will have to be checked, so too many end the sampling now and not later.
      if (!fact.retired && fact.poly.terms[0].node->factors[0] == &node && ++met_ > most_facts)
        state_.valid = 0;
      if (state_.valid == 0) return;
      const std::int64_t scale =
          fact.retired || fact.form != Form::nonnegative ? 0 : coefficient_of(fact.poly, node);
      const auto has_value = [&](const Term& term) { return term.node->sampled_at == state_.time; };
      if (scale == 0 ||
          ((scale > 0 || depth_ > deepest) && !std::ranges::all_of(fact.poly.terms, has_value)))
        continue;
      const Sample rest = of(fact.poly, &node);
      for (std::size_t i = 0; i < lanes; ++i) {
        if ((rest.valid >> i & 1U) == 0 || rest.values[i] == INT64_MIN) continue;
        const std::int64_t limit = std::abs(scale) == 1
                                       ? rest.values[i]
                                       : machine::floordiv(rest.values[i], std::abs(scale));
        room[i] =
            meet(room[i], scale > 0 ? Bounds{-limit, Bounds::none} : Bounds{-Bounds::none, limit});
      }
    }
  }

  /// An index, which starts at 0, takes its ends and a value between. A size is small or middling,
  /// and differs from the other sizes, except in the lane where everything is least.
  Sample integer_symbol(const Node& node) {
    const Known& known = node.known;
    if (known.replacement != nullptr && depth_ <= deepest) {
      if (const Sample given = of(*known.replacement); given.valid != 0) return given;
    }
    std::array<Bounds, lanes> room{};
    room.fill(known.bounds);
    fit_to_facts(node, room);
    const std::int64_t turn = state_.symbols++ % 8;
    const std::int64_t step = std::clamp<std::int64_t>(known.congruence.modulus, 1, 1 << 20);
    const std::array<std::int64_t, lanes> size_offsets{turn / 2, 9 + 4 * turn, 0, 38 - 5 * turn};
    const std::array<std::int64_t, lanes> free_values{
        101 + 14 * turn, turn % 2 == 0 ? 37 - turn : -50 - turn, -67 - 10 * turn,
        turn % 2 == 0 ? -turn : 3 + turn};
    Sample result{{}, all_lanes};
    for (std::size_t i = 0; i < lanes; ++i) {
      const Bounds ends = aligned(room[i], known.congruence);
      constexpr std::int64_t far = std::int64_t{1} << 40;
      std::int64_t wish = free_values[i] * step + known.congruence.residue % far;
      if (known.bounds.lo == 0 || (known.bounds.lo < 0 && known.bounds.bounded())) {
        const std::int64_t low = std::clamp(ends.lo, -far, far);
        const std::int64_t top =
            ends.hi < far ? std::max(ends.hi, low) : low + (1009 + 202 * turn) * step;
        const std::int64_t between = low + (top - low) / step * (turn % 3 + 1) / 4 * step;
        wish = i < 2 ? top : (i == 2 || ends.lo < -far ? ends.lo : between);
      } else if (std::abs(ends.lo) < far) {
        wish = ends.lo + size_offsets[i] * step;
      }
      if (ends.lo > ends.hi) result.valid &= ~(1U << i);
      result.values[i] = std::min(std::max(wish, ends.lo), ends.hi);
    }
    return result;
  }

  Sample product(const Node& node) {
    Sample result = of(*node.factors[0]);
    for (Node* factor : node.factors.subspan(1)) {
      const Sample& value = of(*factor);
      result.valid &= value.valid;
      for (std::size_t i = 0; i < lanes; ++i) {
        if (__builtin_mul_overflow(result.values[i], value.values[i], &result.values[i]))
          result.valid &= ~(1U << i);
      }
    }
    return result;
  }

  Sample derived(const Node& node) {
    if (node.form == Form::product) return product(node);
    if (node.form == Form::verbatim) return {};
    detail::SmallVector<Sample, 3> operands;
    for (const Poly& operand : node.operands) operands.push_back(of(operand));
    Sample result;
    for (std::size_t i = 0; i < lanes; ++i) {
      if (const std::optional<std::int64_t> value = in_lane(node, operands, i)) {
        result.values[i] = *value;
        result.valid |= 1U << i;
      }
    }
    return result;
  }

  static std::optional<std::int64_t> in_lane(const Node& node, std::span<const Sample> operands,
                                             std::size_t lane) {
    const auto at = [&](std::size_t i) {
      return (operands[i].valid >> lane & 1U) != 0 ? std::optional(operands[i].values[lane])
                                                   : std::nullopt;
    };
    if (node.form == Form::choice) {
      const std::optional<std::int64_t> condition = at(0);
      return condition ? at(*condition != 0 ? 1 : 2) : condition;
    }
    const bool lazy = node.form == Form::all || node.form == Form::any;
    std::int64_t greatest = INT64_MIN;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const std::optional<std::int64_t> value = at(i);
      if (!value || (lazy && (*value != 0) == (node.form == Form::any))) return value;
      greatest = std::max(greatest, *value);
    }
    if (node.form == Form::opaque) return by_primitive(node, operands, lane);
    const std::int64_t x = operands[0].values[lane];
    switch (node.form) {
      case Form::quotient:
      case Form::remainder: {
        const std::int64_t d = operands[1].values[lane];
        if (d == 0 || x == INT64_MIN) return std::nullopt;
        return node.form == Form::quotient ? machine::floordiv(x, d) : machine::mod(x, d);
      }
      case Form::maximum:
        return greatest;
      case Form::nonnegative:
        return x >= 0 ? 1 : 0;
      case Form::zero:
      case Form::negation:
        return x == 0 ? 1 : 0;
      case Form::nonzero:
        return x != 0 ? 1 : 0;
      default:
        return x;
    }
  }

  static std::optional<std::int64_t> by_primitive(const Node& node,
                                                  std::span<const Sample> operands,
                                                  std::size_t lane) {
    detail::SmallVector<Scalar, 2> values;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const std::int64_t word = operands[i].values[lane];
      values.push_back(type_of(node.operands[i]) == Type::real ? Scalar(std::bit_cast<double>(word))
                                                               : Scalar(word));
    }
    const bool grows = node.op == Kind::pow_by_natural || node.op == Kind::lshift;
    if (values.empty() || (grows && values[1].integer() > 64)) return std::nullopt;
    const std::optional<Scalar> value =
        compute({node.op, node.type, values[0].type(), Expr()}, values);
    return value && value->integer().fits_int64() ? std::optional(value->integer().saturated())
                                                  : std::nullopt;
  }

  Context::Samples& state_;
  Nodes unchecked_;
  int met_ = 0;    ///< Facts met on the way, each counted at its first symbol.
  int chain_ = 0;  ///< Symbols that are waiting for their values.
  int depth_ = 0;
};

}  // namespace

Bounds sampled(Context& cx, const Poly& p) {
  const Sample sample = Sampler(cx).checked(p);
  Bounds seen{Bounds::none, -Bounds::none};
  for (std::size_t i = 0; i < lanes; ++i) {
    if ((sample.valid >> i & 1U) != 0)
      seen = {std::min(seen.lo, sample.values[i]), std::max(seen.hi, sample.values[i])};
  }
  return seen;
}

}  // namespace symwalk::algebra
