#pragma once

#include <utility>

namespace symwalk::detail {

/// Runs an action when the scope ends, by return or by exception.
template <class Action>
class OnExit {
 public:
  explicit OnExit(Action action) : action_(std::move(action)) {}
  OnExit(const OnExit&) = delete;
  OnExit& operator=(const OnExit&) = delete;
  ~OnExit() { action_(); }

 private:
  Action action_;
};

}  // namespace symwalk::detail
