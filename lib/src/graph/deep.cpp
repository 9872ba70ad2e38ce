#include "symwalk/detail/deep.hpp"

#include <pthread.h>

#include <exception>

#include "symwalk/error.hpp"

namespace symwalk::detail {
namespace {

/// Only the pages that are touched take memory.
constexpr std::size_t large_stack_bytes = std::size_t{64} << 20U;

thread_local bool on_large_stack = false;

struct Task {
  const std::function<void()>& work;
  std::exception_ptr error;
};

void* run(void* given) {
  Task& task = *static_cast<Task*>(given);
  on_large_stack = true;
  try {
    task.work();
  } catch (...) {
    task.error = std::current_exception();
  }
  return nullptr;
}

}  // namespace

void run_on_large_stack(const std::function<void()>& work) {
  if (on_large_stack) {
    work();
    return;
  }
  Task task{work, nullptr};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, large_stack_bytes);
  pthread_t thread{};
  const int status = pthread_create(&thread, &attributes, run, &task);
  pthread_attr_destroy(&attributes);
  if (status != 0) {
    fail(Errc::limit,
         "the expression is nested so deeply that it needs a thread with a larger stack, and none "
         "could be started");
  }
  pthread_join(thread, nullptr);
  if (task.error) std::rethrow_exception(task.error);
}

}  // namespace symwalk::detail
