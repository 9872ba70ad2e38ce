#pragma once

#include <vector>

#include "../machine/lower.hpp"
#include "runnable.hpp"
#include "symwalk/compile.hpp"

namespace symwalk {

struct [[gnu::visibility("hidden")]] Compiled::State {
  /// A copy of the expressions, for the reference evaluator and for batches.
  Program program;
  std::vector<Expr> roots;
  std::vector<Type> result_types;
  std::vector<Parameter> parameters;
  /// One for each parameter.
  std::vector<machine::Input> inputs;
  Backend backend = Backend::exact;
  machine::Runnable runnable;

  /// The exact value of result number `index`; `Errc::overflow` if it is no Word.
  [[nodiscard]] Word fitted(std::size_t index, const Scalar& value) const;
};

}  // namespace symwalk
