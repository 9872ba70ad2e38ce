#pragma once

#include <algorithm>
#include <chrono>
#include <ctime>

namespace symwalk::cli {

/// Times work that never waits. The wall clock also counts other processes' turns, and the CPU
/// clock also counts its own system call, which is as long as some answers. So this takes the
/// lesser.
class Stopwatch {
 public:
  [[nodiscard]] std::chrono::nanoseconds elapsed() const {
    const std::chrono::nanoseconds wall = std::chrono::steady_clock::now() - wall_start_;
    return std::min(wall, cpu_time() - cpu_start_);
  }

 private:
  static std::chrono::nanoseconds cpu_time() {
    timespec now{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
  }

  std::chrono::nanoseconds cpu_start_ = cpu_time();
  std::chrono::steady_clock::time_point wall_start_ = std::chrono::steady_clock::now();
};

}  // namespace symwalk::cli
