// Turns conditions into linear rows, and splits into cases where they are not linear. A node brings
// its bounds, what defines it and the facts that mention it. A case split is made only when the
// model in hand breaks the disjunction, so most are never made.

#include "algebra/cases.hpp"

#include "algebra/rules.hpp"
#include "algebra/search.hpp"

namespace symwalk::algebra {
namespace {

class Cases {
 public:
  Cases(Context& cx, Model& model) : cx_(cx), model_(model) {}

  void require(const Poly& condition) {
    if (condition.is_constant()) return row(condition.offset(-1));
    const Context::Deeper deeper(cx_);
    Node& node = *condition.terms[0].node;
    switch (node.form) {
      case Form::nonnegative:
        return row(node.operands[0]);
      case Form::zero:
        return equation(node.operands[0]);
      case Form::all:
        for (const Poly& clause : node.operands) require(clause);
        return;
      case Form::nonzero:
        include(node.operands[0]);
        [[fallthrough]];
      case Form::any:
        open_.push_back({&node});
        return;
      case Form::negation:
        if (const Node* inner = node.operands[0].node();
            inner != nullptr && inner->form >= Form::nonnegative) {
          // Only a spent budget leaves such a negation unresolved.
          return;
        }
        return equation(node.operands[0]);
      default:
        return row(condition.offset(-1));
    }
  }

  Finding search() {
    const Context::Deeper deeper(cx_);
    take_in_facts();
    const Outcome linear = solve_linear(cx_, rows_, model_);
    if (linear != Outcome::possible) return {linear};
    std::size_t pick = open_.size();
    for (std::size_t i = 0; i < open_.size(); ++i) {
      if (open_[i].split || is_met(*open_[i].node)) continue;
      if (pick == open_.size() || case_count(*open_[i].node) < case_count(*open_[pick].node))
        pick = i;
    }
    if (pick == open_.size()) return {linear, is_exact()};

    Node& node = *open_[pick].node;
    open_[pick].split = true;
    Finding finding{Outcome::impossible};
    for (std::size_t i = 0; i < case_count(node) && finding.outcome == Outcome::impossible; ++i) {
      const std::array sizes{rows_.size(), open_.size(), nodes_.size(), explored_, facts_.size()};
      take_case(node, i);
      finding = search();
      rows_.truncate(sizes[0]);
      open_.truncate(sizes[1]);
      nodes_.truncate(sizes[2]);
      explored_ = sizes[3];
      included_.truncate(static_cast<std::uint32_t>(sizes[2]));
      facts_.truncate(sizes[4]);
    }
    open_[pick].split = false;
    return finding;
  }

 private:
  static constexpr std::size_t most_facts = 48;
  static constexpr std::size_t most_nodes = 128;

  /// A node that stands for a disjunction.
  struct Open {
    Node* node;
    bool split = false;
  };

  void row(const Poly& p) {
    rows_.push_back(p);
    include(p);
  }
  void equation(const Poly& p) {
    row(p);
    rows_.push_back(cx_.negate(p));
  }
  void include(const Poly& p) {
    for (const Term& term : p.terms) include(*term.node);
  }

  void include(Node& node) {
    if (included_.get(node.index) != nullptr) return;
    if (nodes_.size() == most_nodes) throw TooLarge{};
    const Context::Deeper deeper(cx_);
    included_.push(node.index, true);
    nodes_.push_back(&node);
    const Poly self = node.poly();
    const Bounds ends = bounds(cx_, node);
    if (ends.has_lo()) rows_.push_back(self.offset(-ends.lo));
    if (ends.has_hi()) rows_.push_back(cx_.negate(self).offset(ends.hi));
    if (node.known.replacement != nullptr) equation(cx_.subtract(self, *node.known.replacement));
    const auto [modulus, residue] = node.known.congruence;
    if (modulus > 1 && node.known.replacement == nullptr &&
        (node.form == Form::symbol || node.form == Form::product)) {
      Node& periods = cx_.atom(Form::quotient, std::array{self, constant(modulus)});
      equation(cx_.combine(self, 1, periods.poly(), -modulus).offset(-residue));
    }
    define(node);
  }

  void define(Node& node) {
    const std::span<const Poly> operands = node.operands;
    if (node.form == Form::product) {
      define_product(node);
    } else if (node.form == Form::group) {
      equation(cx_.subtract(node.poly(), operands[0]));
    } else if (node.is_division() && !operands[1].is(0)) {
      define_division(node);
    } else if (node.form == Form::maximum) {
      for (const Poly& operand : operands) row(cx_.subtract(node.poly(), operand));
      open_.push_back({&node});
    } else if (node.form == Form::choice) {
      open_.push_back({&node});
    } else if (node.op == Kind::trunc_div || node.op == Kind::trunc_mod) {
      equation(cx_.subtract(node.poly(), by_floor_division(cx_, node)));
    }
  }

  void define_division(Node& node) {
    const Poly& x = node.operands[0];
    const Poly& d = node.operands[1];
    const bool is_rest = node.form == Form::remainder;
    const Poly rest = cx_.subtract(x, cx_.multiply(d, is_rest ? quotient(cx_, x, d) : node.poly()));
    if (is_rest) equation(cx_.subtract(node.poly(), rest));
    const int sign = proved_sign(cx_, d);
    if (sign == 0 || (is_rest && d.is_constant())) return;
    row(cx_.scale(rest, sign));
    row(cx_.scale(cx_.subtract(d, rest), sign).offset(-1));
  }

  /// Each factor and the product of the others lie on one side of each of their bounds.
  void define_product(Node& node) {
    constexpr std::size_t most = 3;
    for (std::size_t i = 0; i < std::min(most, node.factors.size() == 2 ? 1 : node.factors.size());
         ++i) {
      Node& factor = *node.factors[node.factors.size() - 1 - i];
      const Poly others = cx_.split(node.poly(), factor).multiple;
      include(factor);
      include(others);
      for (const Poly& a : above_zero(factor.poly())) {
        for (const Poly& b : above_zero(others)) rows_.push_back(cx_.multiply(a, b));
      }
    }
  }

  detail::SmallVector<Poly, 2> above_zero(const Poly& p) {
    constexpr std::int64_t modest = 1 << 16;
    detail::SmallVector<Poly, 2> sides;
    const Bounds ends = bounds(cx_, p);
    if (std::abs(ends.lo) < modest) sides.push_back(p.offset(-ends.lo));
    if (std::abs(ends.hi) < modest) sides.push_back(cx_.negate(p).offset(ends.hi));
    return sides;
  }

  void take_in_facts() {
    for (; explored_ < nodes_.size(); ++explored_) {
      int looked = 0;
      for (const Mention* at = nodes_[explored_]->known.mentions; at != nullptr && ++looked <= 128;
           at = at->older) {
        const Fact& fact = *at->fact;
        if (fact.retired || std::ranges::contains(facts_, &fact)) continue;
        if (facts_.size() == most_facts ||
            nodes_.size() + 4 * fact.poly.size() > most_nodes * 3 / 4) {
          partial_view_ = true;
          continue;
        }
        facts_.push_back(&fact);
        if (fact.form == Form::any) {
          require(fact.poly);
        } else {
          require(cx_.atom(fact.form, std::array{fact.poly}, Type::boolean).poly());
        }
      }
    }
  }

  static std::size_t case_count(const Node& node) {
    return node.form == Form::nonzero || node.form == Form::choice ? 2 : node.operands.size();
  }

  [[nodiscard]] bool is_met(const Node& node) const {
    if (node.form == Form::nonzero) return model_[node.operands[0]] != 0;
    return node.form == Form::maximum && std::ranges::any_of(node.operands, [&](const Poly& p) {
             return model_[p] == model_[node];
           });
  }

  void take_case(Node& node, std::size_t i) {
    const std::span<const Poly> operands = node.operands;
    if (node.form == Form::nonzero) {
      rows_.push_back(i == 0 ? operands[0].offset(-1) : cx_.complement(operands[0]));
    } else if (node.form == Form::maximum) {
      rows_.push_back(cx_.subtract(operands[i], node.poly()));
    } else if (node.form == Form::any) {
      require(operands[i]);
    } else {
      require(i == 0 ? operands[0] : negation(cx_, operands[0]));
      const Poly& arm = operands[i + 1];
      if (node.type == Type::integer) return equation(cx_.subtract(node.poly(), arm));
      // A condition in an arm has to hold, or to fail, as the choice itself does.
      const Poly holds = cx_.atom(Form::all, std::array{node.poly(), arm}, Type::boolean).poly();
      const Poly is_false = cx_.atom(Form::negation, std::array{node.poly()}, Type::boolean).poly();
      const Poly fails =
          cx_.atom(Form::all, std::array{is_false, negation(cx_, arm)}, Type::boolean).poly();
      open_.push_back({&cx_.atom(Form::any, std::array{holds, fails}, Type::boolean)});
    }
  }

  [[nodiscard]] bool is_exact() const {
    return !partial_view_ && std::ranges::all_of(nodes_, [&](const Node* node) {
      if (node->form != Form::product)
        return node->form != Form::opaque && node->form != Form::verbatim;
      std::int64_t value = 1;
      return std::ranges::none_of(node->factors,
                                  [&](const Node* factor) {
                                    return __builtin_mul_overflow(value, model_[*factor], &value);
                                  }) &&
             value == model_[*node];
    });
  }

  Context& cx_;
  Model& model_;
  detail::SmallVector<Poly, 32> rows_;
  detail::SmallVector<Open, 16> open_;
  Nodes nodes_;
  std::size_t explored_ = 0;  ///< The nodes before this have had their facts taken in.
  detail::StackTable<bool, 16> included_;
  detail::SmallVector<const Fact*, 16> facts_;
  bool partial_view_ = false;
};

}  // namespace

Finding satisfy(Context& cx, std::span<const Poly> conditions, Model& model) {
  try {
    Cases cases(cx, model);
    for (const Poly& condition : conditions) cases.require(condition);
    return cases.search();
  } catch (const TooLarge&) {
    return {};
  }
}

}  // namespace symwalk::algebra
