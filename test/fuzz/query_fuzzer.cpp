// Any bytes as the decisions that build a typed expression with ranges and facts. Every analysis
// and compiled evaluator must then agree with the reference.

#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "support/faults.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  reference::Choices choices(std::span(bytes, size));
  const reference::Recipe recipe{static_cast<reference::Vocabulary>(choices.below(3)),
                                 1 + static_cast<int>(choices.below(3)), choices.one_in(3), 3, 8};
  const reference::Query query = reference::random_query(choices, recipe);
  if (const std::string fault = testing::any_fault(query); !fault.empty()) {
    std::cerr << fault << "\n  " << query << '\n';
    std::abort();
  }
  return 0;
}
