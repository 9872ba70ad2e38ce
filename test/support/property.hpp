#pragma once

#include <cstdint>
#include <string>

#include "catch.hpp"
#include "faults.hpp"

namespace testing {

using FaultFinder = std::string (*)(const reference::Query&);

inline void require_no_fault(FaultFinder find, const reference::Query& query) {
  const std::string fault = find(query);
  if (!fault.empty()) FAIL(fault << "\n  in " << query);
  SUCCEED();
}

/// On `count` seeded queries, from one level deep up to the recipe's depth.
inline void require_no_fault(FaultFinder find, reference::Recipe recipe, std::uint64_t count) {
  const auto depths = static_cast<std::uint64_t>(recipe.depth);
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    recipe.depth = 1 + static_cast<int>(seed % depths);
    require_no_fault(find, reference::random_query(seed, recipe));
  }
}

}  // namespace testing
