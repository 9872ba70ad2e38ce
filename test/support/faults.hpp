#pragma once

#include <string>

#include "generator.hpp"

/// Each function holds one part of the library to the reference, at every point of a query, and
/// describes the first disagreement; it gives an empty text if there is none. The test suites, the
/// long campaign and the fuzzer all judge by these.
namespace testing {

/// `evaluate` gives the same bits, and fails at the same points.
std::string fault_in_evaluation(const reference::Query& query);
/// The printed text means the same to the reference, and parses back to the same node.
std::string fault_in_printing(const reference::Query& query);
/// The value survives the trip to an `ex`, and back.
std::string fault_in_ginac(const reference::Query& query);
/// `range_of` holds every value.
std::string fault_in_range(const reference::Query& query);
/// Every operation of the Analyzer is sound, and `simplify` is idempotent and never costlier.
std::string fault_in_reasoning(const reference::Query& query);
/// The same with another budget.
std::string fault_under_budget(const reference::Query& query, std::uint32_t steps);
/// `compile`, which relies on the ranges and facts, gives the same bits through each back end.
std::string fault_in_compiled(const reference::Query& query);
/// All of the above.
std::string any_fault(const reference::Query& query);

/// The query of the random campaign that has this number. The recipes take turns.
reference::Query campaign_query(std::uint64_t number);

/// Whether the text may have a `floor(a/2 + b/3)`, which is read as one integer quotient.
bool has_rationals(const reference::Query& query);

}  // namespace testing
