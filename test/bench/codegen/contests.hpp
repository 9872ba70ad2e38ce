#pragma once

#include <functional>
#include <span>

#include "measure.hpp"
#include "workload.hpp"

/// Each contest checks that the contenders give the same values, and adds their times.
namespace bench {

using WorkloadList = std::span<const std::shared_ptr<Workload>>;

using Contenders = std::map<std::string, std::function<void()>>;

/// Adds each contender's least time for one of the `units` in a run. They take turns, so that a
/// busy spell of the machine does not fall on one of them alone.
inline void race(const Contenders& contenders, double units, Times& times) {
  constexpr int turns = 5;
  constexpr int tries = 4;
  for (int turn = 0; turn < turns; ++turn) {
    for (const auto& [name, action] : contenders) {
      const double time = least_time(tries, action) / units;
      if (turn == 0) times[name].push_back(time);
      times[name].back() = std::min(times[name].back(), time);
    }
  }
}

/// One call: jit, vm, gcc. Set-up: compile, compile_vm.
void time_calls(WorkloadList workloads, Times& times);
/// One call: exprtk.
void time_exprtk(WorkloadList workloads, Times& times);
/// One point of a million: nest, gcc_nest, arrays, gcc_arrays, kernel_c, inductor.
void time_batches(WorkloadList workloads, Times& times);
/// One point of a million: numpy_nest, numpy_arrays. Set-up: symengine.
void time_python_peers(const Workloads& workloads, const std::string& python, Times& times);

inline constexpr int call_repeats = 300;

}  // namespace bench
