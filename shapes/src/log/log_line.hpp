#pragma once

#include <optional>
#include <string_view>

#include "symwalk/shape_guard.hpp"

namespace symwalk::detail {

/// A line of PyTorch's log, split at the end of its prefix. All parts are views of the line.
struct LogLine {
  bool prefixed = false;
  std::string_view rank{};        ///< `rank0`, in a distributed run.
  std::string_view process{};     ///< Its id.
  std::string_view compile_id{};  ///< `0/1`.
  bool about_guards = false;      ///< Whether `TORCH_LOGS=guards` is what printed it.
  std::string_view message{};     ///< With its indentation.
};

LogLine split_prefix(std::string_view line);

/// The user's line that a trailing comment names, as in `# model.py:7 in forward`.
std::optional<Frame> frame_in(std::string_view comment);

std::string_view trimmed(std::string_view text);
/// Removes `start` from the front of `text` if it is there, and says whether it was.
bool consume(std::string_view& text, std::string_view start);
/// What lies between the first `open` and the next `close`.
std::optional<std::string_view> between(std::string_view text, std::string_view open,
                                        std::string_view close);
inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

}  // namespace symwalk::detail
