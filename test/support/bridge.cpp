#include "bridge.hpp"

namespace testing {

using symwalk::Bound;
using symwalk::FloatRange;
using symwalk::Range;

symwalk::Integer to_integer(const reference::Int& value) {
  if (reference::fits_int64(value)) return cln::cl_I_to_long(value);
  return symwalk::Integer::parse(reference::to_text(value));
}

symwalk::Scalar to_scalar(const reference::Value& value) {
  if (const auto* whole = std::get_if<reference::Int>(&value)) return to_integer(*whole);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  return std::get<bool>(value);
}

reference::Value to_value(const symwalk::Scalar& value) {
  if (value.type() == symwalk::Type::real) return value.real();
  if (value.type() == symwalk::Type::boolean) return value.boolean();
  if (value.integer().fits_int64()) return reference::integer(value.integer().to_int64());
  return reference::Int(value.to_string().c_str());
}

symwalk::Point to_point(const reference::Point& point) {
  symwalk::Point converted;
  for (const auto& [name, value] : point) converted.set(name, to_scalar(value));
  return converted;
}

symwalk::Type to_type(reference::Type type) {
  if (type == reference::Type::real) return symwalk::Type::real;
  return type == reference::Type::boolean ? symwalk::Type::boolean : symwalk::Type::integer;
}

symwalk::Expr parse_query(symwalk::Program& program, const reference::Query& query) {
  for (const reference::Symbol& symbol : query.symbols) {
    program.symbol(symbol.name, to_type(symbol.type));
  }
  return program.parse(query.text);
}

symwalk::Ranges ranges_of(const reference::Query& query) {
  symwalk::Ranges ranges;
  for (const auto& [name, type, lo, hi] : query.symbols) {
    if (!lo && !hi) continue;
    if (type == reference::Type::real) {
      ranges.set(name, Range::reals(lo ? std::get<double>(*lo) : -FloatRange::infinity,
                                    hi ? std::get<double>(*hi) : FloatRange::infinity));
    } else {
      ranges.set(name, Range(lo ? to_scalar(*lo).integer() : Bound::infinity(-1),
                             hi ? to_scalar(*hi).integer() : Bound::infinity(1)));
    }
  }
  return ranges;
}

symwalk::Expr take_in(symwalk::Analyzer& analyzer, const reference::Query& query) {
  const symwalk::Expr expr = parse_query(analyzer.program(), query);
  analyzer.bound(ranges_of(query));
  for (const std::string& fact : query.facts) analyzer.assume(analyzer.program().parse(fact));
  return expr;
}

}  // namespace testing
