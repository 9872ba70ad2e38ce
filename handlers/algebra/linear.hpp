#pragma once

#include "algebra/context.hpp"

namespace symwalk::algebra {

/// An integer for each node; 0 for one that was given none.
class Model {
 public:
  [[nodiscard]] std::int64_t operator[](const Node& node) const {
    const std::int64_t* value = values_.get(node.index);
    return value == nullptr ? 0 : *value;
  }
  [[nodiscard]] std::int64_t operator[](const Poly& p) const {
    std::int64_t total = p.constant;
    for (const Term& term : p.terms)
      total = plus(total, times(term.coefficient, (*this)[*term.node]));
    return total;
  }
  [[nodiscard]] bool has(const Node& node) const { return values_.get(node.index) != nullptr; }
  void set(const Node& node, std::int64_t value) { values_.push(node.index, value); }
  void clear() { values_.truncate(0); }

 private:
  detail::StackTable<std::int64_t, 16> values_;
};

enum class Outcome : std::uint8_t { impossible, possible, undecided };

/// Whether integers exist with every `row >= 0`, each node being an unknown of its own. If so,
/// `model` gets some.
Outcome solve_linear(Context& cx, std::span<const Poly> rows, Model& model);

}  // namespace symwalk::algebra
