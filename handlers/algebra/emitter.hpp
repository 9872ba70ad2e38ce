#pragma once

#include "algebra/context.hpp"
#include "algebra/cost.hpp"

namespace symwalk::algebra {

/// Writes normal forms as expressions, in an order that depends on their structure alone.
class Emitter {
 public:
  struct Style {
    bool factored = true;
    /// Whether an equation may shorten a sum, and so bring in other symbols.
    bool equations = true;
    /// Spellings that are used only where the input used them.
    bool modular_indexing = false;
    bool ceildiv = false;
    bool negative_divisors = false;
    bool truncating = false;
    bool right_shifts = false;
  };
  struct Built {
    Expr expr;
    Cost cost{};
  };

  Emitter(Context& cx, Program& program, Style style) : cx_(cx), program_(program), style_(style) {}

  Built operator()(const Poly& p, Type type);

 private:
  struct Piece {
    Built size;
    bool negative = false;
  };
  using Pieces = detail::SmallVector<Piece, 8>;
  using Builts = detail::SmallVector<Built, 6>;

  Built make(Kind kind, std::span<const Built> operands);
  Built make(Kind kind, std::initializer_list<Built> operands) {
    return make(kind, std::span(operands.begin(), operands.size()));
  }
  Built number(std::int64_t value) { return {program_.constant(value)}; }

  // emit_sums.cpp
  Built integer(const Poly& given);
  /// `p` with all its other terms moved inside a maximum, if some cancel there.
  std::optional<Built> inside_extremum(const Poly& p);
  Built sum(Pieces& pieces);
  Piece product(std::int64_t coefficient, Builts& factors);
  Piece term(const Term& term);
  std::int64_t add_factors(const Poly& p, Builts& factors);
  void collect(Poly p, Pieces& pieces);
  bool take_common_factor(Poly& p, Pieces& pieces);
  void collect_terms(const Poly& p, Pieces& pieces);
  Poly with_equations(Poly p);

  // emit_atoms.cpp
  Built atom(Node& node);
  Built new_atom(const Node& node);
  /// `sign*node + offset` with both moved inside, for the atoms that allow it.
  std::optional<Piece> absorbing(Node& node, int sign, const Poly& offset);
  Built extremum(const Node& node, std::int64_t scale, const Poly& offset);
  Built quotient(const Poly& x, const Poly& d);
  Built comparison(Form form, const Poly& given);
  Built choice(const Node& node);
  Built where(const Poly& condition, const Built& yes, const Built& no);
  std::optional<Built> with_inside(const Node& node, int sign, const Poly& offset);
  std::optional<Built> negated_remainder(const Node& node, const Poly& offset);

  // emit_shared.cpp
  /// A Where, moved inside what its arms have in common.
  Built where(const Built& condition, const Built& yes, const Built& no);
  /// An And or an Or, with comparisons that share a side made one.
  Built junction(const Node& node, Builts& clauses);

  Context& cx_;
  Program& program_;
  Style style_;
  detail::StackTable<Built, 16> atoms_;
};

}  // namespace symwalk::algebra
