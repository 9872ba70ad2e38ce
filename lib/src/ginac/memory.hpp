#pragma once

#include <ginac/ginac.h>

#include "symwalk/ginac.hpp"

namespace symwalk {

/// The GiNaC objects that nodes came from, by node id.
struct GinacBridge::Memory {
  detail::StackTable<GiNaC::ex, 8> plain_symbols;
  /// Of the expression last lowered. Only those whose lowering raises back to an equal `ex`.
  detail::StackTable<GiNaC::ex, 16> subtrees;
};

/// Reads `expr` into `program`. With `keep_subtrees` it fills `memory.subtrees` as well.
Expr lower_into(Program& program, const GiNaC::ex& expr, const SymbolTypes& types,
                GinacBridge::Memory& memory, bool keep_subtrees);

}  // namespace symwalk
