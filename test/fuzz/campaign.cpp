// The long random campaign: holds the library to the reference on the queries with the given
// numbers, and prints each query that shows a fault as a line for `symwalk batch`.

#include <cstdint>
#include <iostream>
#include <span>
#include <string>

#include "support/faults.hpp"

int main(int count, char** words) try {
  const std::span arguments(words, static_cast<std::size_t>(count));
  if (arguments.size() != 3) {
    std::cerr << "usage: campaign FIRST COUNT\n";
    return 2;
  }
  const std::uint64_t first = std::stoull(arguments[1]);
  const std::uint64_t total = std::stoull(arguments[2]);
  std::uint64_t faults = 0;
  for (std::uint64_t number = first; number < first + total; ++number) {
    const reference::Query query = testing::campaign_query(number);
    const std::string fault = testing::any_fault(query);
    if (fault.empty()) continue;
    ++faults;
    std::cout << number << ": " << fault << "\n  " << query << '\n' << std::flush;
  }
  std::cout << total << " queries, " << faults << " faults\n";
  return faults == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "campaign: " << error.what() << '\n';
  return 2;
}
