#pragma once

#include <string>

#include "generator.hpp"
#include "symwalk/analyzer.hpp"

/// Carries values and queries between the reference and the library.
namespace testing {

symwalk::Integer to_integer(const reference::Int& value);
symwalk::Scalar to_scalar(const reference::Value& value);
reference::Value to_value(const symwalk::Scalar& value);
symwalk::Point to_point(const reference::Point& point);
symwalk::Type to_type(reference::Type type);

/// Declares the query's symbols in `program`, and parses its text.
symwalk::Expr parse_query(symwalk::Program& program, const reference::Query& query);
/// The range of each symbol that has a bound.
symwalk::Ranges ranges_of(const reference::Query& query);
/// Tells `analyzer` the ranges and facts, and parses the text in its Program.
symwalk::Expr take_in(symwalk::Analyzer& analyzer, const reference::Query& query);

}  // namespace testing
