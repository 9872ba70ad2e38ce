#pragma once

#include <span>

#include "measure.hpp"
#include "workload.hpp"

/// Each contest checks that the contenders give the same values, and adds their times.
namespace bench {

using WorkloadList = std::span<const std::shared_ptr<Workload>>;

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
