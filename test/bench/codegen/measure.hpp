#pragma once

#include <algorithm>
#include <ctime>
#include <limits>
#include <map>
#include <string>
#include <vector>

namespace bench {

/// Nanoseconds, by contender and then by workload.
using Times = std::map<std::string, std::vector<double>>;

/// The least thread CPU time, in nanoseconds, that `action` takes in `tries` runs.
double least_time(int tries, const auto& action) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec);
  };
  double least = std::numeric_limits<double>::infinity();
  for (int i = 0; i < tries; ++i) {
    const double start = now();
    action();
    least = std::min(least, now() - start);
  }
  return least;
}

}  // namespace bench
