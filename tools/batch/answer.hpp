#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "batch/json.hpp"
#include "batch/stopwatch.hpp"
#include "symwalk/detail/on_exit.hpp"

namespace symwalk::cli {

/// One line of output: a JSON object with its fields in the order in which they are set.
class Answer {
 public:
  /// Starts with the query's id, or with null. With `timed`, it ends with "ns".
  explicit Answer(const Json* id, bool timed = false);

  /// An empty value is null.
  void set(std::string_view name, const std::optional<Scalar>& value);
  void set_list(std::string_view name, std::span<const std::optional<Scalar>> values);
  void set_text(std::string_view name, std::string_view text);
  void set_texts(std::string_view name, std::span<const std::string> texts);

  /// Runs the part of an operation that `--time` reports: neither parsing nor writing the answer.
  auto timed(const auto& action) {
    if (!timed_) return action();
    const detail::OnExit stop([this, watch = Stopwatch()] { elapsed_ += watch.elapsed(); });
    return action();
  }

  /// The whole line, with its end.
  [[nodiscard]] std::string line() &&;

 private:
  void add(std::string_view name, std::string_view json);

  std::string text_ = R"({"id": )";
  bool timed_;
  std::chrono::nanoseconds elapsed_{};
};

}  // namespace symwalk::cli
