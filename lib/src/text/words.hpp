#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "symwalk/ops.hpp"

/// What counts as a name, a keyword and a space in expression text.
namespace symwalk {

struct Character {
  char32_t code;
  std::size_t bytes;
};

/// Stands for a byte that is not part of valid UTF-8.
inline constexpr char32_t invalid_character = 0x110000;

/// The first character of a text that is not empty.
Character first_character(std::string_view text);
/// At most that many characters, so that a message never quotes part of one.
std::string_view start_of(std::string_view text, std::size_t characters);
bool is_space(char32_t code);
/// Letters of any script, digits and the underscore.
bool is_name_character(char32_t code);
/// Whether the name can be written bare: an identifier that is no keyword or constant.
bool is_plain_name(std::string_view name);
/// The name itself if it is plain, else `Symbol("...")`.
std::string symbol_text(std::string_view name);

/// "; did you mean X?" for the candidate nearest to `word`, or nothing if none is near.
class Suggestion {
 public:
  explicit Suggestion(std::string_view word) : word_(word), distance_(word.size() / 3 + 1) {}
  void consider(std::string_view candidate, std::string_view shown);
  [[nodiscard]] std::string text() const;

 private:
  std::string_view word_;
  std::size_t distance_;
  std::string_view best_;
};

void for_each_spelling(const auto& visit) {
  for (const OpInfo& op : op_table) {
    for (std::string_view rest = op.spellings; !rest.empty();) {
      const std::string_view word = rest.substr(0, rest.find(' '));
      visit(word, op);
      rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    }
  }
}

}  // namespace symwalk
