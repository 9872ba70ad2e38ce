#pragma once

#include <memory>
#include <vector>

#include "algebra/fact_base.hpp"
#include "symwalk/analyzer.hpp"

namespace symwalk {

class GinacBridge;

struct [[gnu::visibility("hidden")]] Analyzer::State {
  State(Program* given, Options chosen)
      : program(given != nullptr ? *given : own_program),
        options(chosen),
        base(chosen.steps),
        exposed(given != nullptr) {}

  /// As a node of `program`.
  Expr lower(AnyExpr expr, const SymbolTypes& types = {}) {
    return expr.is_ginac() ? lower_ginac(expr, types) : program.import(expr.expr());
  }
  /// The same, or `Errc::type` that names the operation.
  Expr lower(AnyExpr expr, Type wanted, std::string_view operation);
  Expr lower_symbol(AnyExpr symbol, std::string_view operation);
  /// For an Expr that the caller gets to see.
  Expr expose(Expr expr) {
    exposed = true;
    return expr;
  }

  // In ginac_interface.cpp, so that nothing else includes GiNaC, or touches it unasked.
  Expr lower_ginac(AnyExpr expr, const SymbolTypes& types);
  GinacBridge& ginac();
  [[nodiscard]] std::uint32_t bridge_mark() const;
  void forget_bridge(std::uint32_t mark) const noexcept;

  /// Throws if the Context has found the facts contradictory.
  void check(const algebra::Context& cx) {
    if (cx.contradicted && !base.has_supposition()) fail_contradictory();
  }
  [[noreturn]] void fail_contradictory();
  /// The fewest facts that still contradict; all of them if that cannot be found again.
  [[nodiscard]] std::vector<Expr> clashing_facts() const;

  // The operations on nodes of `program`.
  Verdict prove(Expr goal, bool either_way, int share = 1);
  Range range(Expr expr);
  Expr simplify(Expr expr);
  Expr expand(Expr expr);
  std::optional<Expr> solve(Expr comparison, Expr symbol);
  SymbolicBounds<Expr> symbolic_bounds(Expr expr, std::span<const Expr> loops);
  Expr stride(Expr expr, Expr variable);
  VectorStride<Expr> vector_stride(Expr expr, Expr variable, std::int64_t lanes);

  struct Scope {
    std::uint32_t nodes;
    std::uint32_t bridge;
  };

  Program own_program;
  Program& program;
  Options options;
  algebra::FactBase base;
  std::vector<Scope> scopes;
  std::shared_ptr<GinacBridge> bridge;
  /// Whether the caller may hold nodes of `program`. Until then, closing a scope frees its nodes.
  bool exposed;
};

}  // namespace symwalk
