#pragma once

#include <optional>

#include "symwalk/env.hpp"

namespace symwalk {

/// The exact value at a point. Where the expression is undefined, `Errc::undefined` shows the
/// subexpression and the values. A float symbol may be given an integer.
SYMWALK_API Scalar evaluate(Expr expr, const Point& at = {});
SYMWALK_API Scalar evaluate(const GiNaC::ex& expr, const Point& at = {});

/// `evaluate`, but empty where the expression is undefined.
SYMWALK_API std::optional<Scalar> try_evaluate(Expr expr, const Point& at = {});

}  // namespace symwalk
