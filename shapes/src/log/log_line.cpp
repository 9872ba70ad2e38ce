#include "log/log_line.hpp"

#include <algorithm>
#include <charconv>

namespace symwalk::detail {
namespace {

constexpr auto npos = std::string_view::npos;

/// Where `pattern` first occurs near the start of `line`. In it, 9 stands for any digit.
std::size_t find_stamp(std::string_view line, std::string_view pattern) {
  // Launchers and CI systems put prefixes of their own before PyTorch's.
  constexpr std::size_t furthest = 120;
  line = line.substr(0, std::min(furthest, line.find('#')));
  const auto found = std::ranges::search(line, pattern, [](char letter, char wanted) {
    return wanted == '9' ? is_digit(letter) : letter == wanted;
  });
  return found.empty() ? npos : static_cast<std::size_t>(found.begin() - line.begin());
}

/// Takes `[0/1] ` and `[__guards] ` off the front of the message.
void take_tags(LogLine& line) {
  while (line.message.starts_with('[')) {
    const std::string_view tag = between(line.message, "[", "]").value_or("");
    const bool is_id = tag.contains("/") && tag.find_first_not_of("0123456789/_!-") == npos;
    if (!is_id && !tag.starts_with("__")) return;
    if (is_id) line.compile_id = tag;
    line.about_guards = line.about_guards || tag == "__guards";
    line.prefixed = true;
    line.message.remove_prefix(tag.size() + 2);
    consume(line.message, " ");
  }
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\f\v";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

bool consume(std::string_view& text, std::string_view start) {
  const bool found = text.starts_with(start);
  if (found) text.remove_prefix(start.size());
  return found;
}

std::optional<std::string_view> between(std::string_view text, std::string_view open,
                                        std::string_view close) {
  const std::size_t first = text.find(open);
  if (first == npos) return std::nullopt;
  text.remove_prefix(first + open.size());
  const std::size_t end = text.find(close);
  return end == npos ? std::nullopt : std::optional(text.substr(0, end));
}

// `V0102 17:54:59.609000 8400 torch/_dynamo/guards.py:4483] [0/0] [__guards] message`, or in older
// versions `[2024-01-02 17:54:59,609] [0/0] torch._dynamo.guards.__guards: [DEBUG] message`.
LogLine split_prefix(std::string_view line) {
  LogLine parts{.message = line};
  const std::size_t stamp = find_stamp(line, "9999 99:99:99.9");
  const std::size_t old_stamp = find_stamp(line, "[9999-99-99 99:99:99,9");
  const std::size_t first = std::min(stamp, old_stamp);
  const std::size_t end = first == npos ? npos : line.find(']', first);
  if (end != npos) {
    parts.prefixed = true;
    const std::string_view rank = between(line.substr(0, first), "[", "]:").value_or("");
    if (rank.starts_with("rank") && std::ranges::all_of(rank.substr(4), is_digit))
      parts.rank = rank;
    if (stamp != npos) parts.process = between(line.substr(stamp + 5), " ", " ").value_or("");
    parts.message = line.substr(end + 1);
    consume(parts.message, " ");
  }
  take_tags(parts);
  if (end != npos && stamp == npos) {
    parts.about_guards = parts.message.substr(0, parts.message.find(' ')).contains(".__guards:");
    if (const std::size_t level = parts.message.find("] "); level != npos) {
      parts.message.remove_prefix(level + 2);
    }
  }
  return parts;
}

std::optional<Frame> frame_in(std::string_view comment) {
  const std::size_t hash = comment.rfind("# ");
  if (hash == npos) return std::nullopt;
  comment.remove_prefix(hash + 2);
  const std::size_t in = comment.find(" in ");
  const std::size_t colon = comment.substr(0, in).rfind(':');
  if (in == npos || colon == npos || comment.substr(0, colon).contains("(")) return std::nullopt;
  Frame frame{std::string(comment.substr(0, colon))};
  if (std::from_chars(&comment[colon + 1], &comment[in], frame.line).ec != std::errc())
    return std::nullopt;
  comment.remove_prefix(in + 4);
  frame.function = comment.substr(0, comment.find_first_of(" ,"));
  return frame;
}

}  // namespace symwalk::detail
