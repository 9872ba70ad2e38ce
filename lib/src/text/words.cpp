#include "text/words.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <vector>

namespace symwalk {
namespace {

bool within(char32_t code, char32_t first, char32_t last) { return first <= code && code <= last; }

char lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// Edits between two words, case aside; swapping neighbours is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> before(b.size() + 1);
  std::vector<std::size_t> above(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  const auto same = [&](std::size_t i, std::size_t j) {
    return lower_case(a[i - 1]) == lower_case(b[j - 1]);
  };
  for (std::size_t i = 1; i <= a.size(); ++i) {
    before.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  constexpr Character invalid{invalid_character, 1};
  if (bytes < 2 || bytes > 4 || bytes > text.size()) return invalid;
  char32_t code = lead & (0x7FU >> bytes);
  for (const char next : text.substr(1, bytes - 1)) {
    const auto byte = static_cast<unsigned char>(next);
    if (byte >> 6U != 2) return invalid;
    code = code << 6U | (byte & 0x3FU);
  }
  constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  if (code < least[bytes] || code >= invalid_character || within(code, 0xD800, 0xDFFF)) {
    return invalid;
  }
  return {code, bytes};
}

std::string_view start_of(std::string_view text, std::size_t characters) {
  std::size_t end = 0;
  for (; characters > 0 && end < text.size(); --characters) {
    end += first_character(text.substr(end)).bytes;
  }
  return text.substr(0, end);
}

bool is_space(char32_t code) {
  return code == ' ' || within(code, '\t', '\r') || code == 0xA0 || within(code, 0x2000, 0x200B) ||
         code == 0x202F || code == 0x205F || code == 0x3000 || code == 0xFEFF;
}

// Outside ASCII this leaves out the blocks of punctuation, signs and full-width forms, so that a
// pasted minus sign is reported and never becomes part of a name.
bool is_name_character(char32_t code) {
  if (code < 0x80) {
    return within(code, 'a', 'z') || within(code, 'A', 'Z') || within(code, '0', '9') ||
           code == '_';
  }
  if (code < 0xC0) return code == 0xAA || code == 0xB5 || code == 0xBA;
  if (within(code, 0x2000, 0x2BFF))
    return within(code, 0x2090, 0x209C) || within(code, 0x2102, 0x2139);
  return code != 0xD7 && code != 0xF7 && !within(code, 0x2C2, 0x2FF) &&
         !within(code, 0x2E00, 0x2E7F) && !within(code, 0x3000, 0x3004) &&
         !within(code, 0x3008, 0x3020) && !within(code, 0xE000, 0xF8FF) &&
         !within(code, 0xFE10, 0xFE6F) && !within(code, 0xFEFF, 0xFF65) &&
         !within(code, 0xFFE0, 0xFFFF) && !within(code, 0x1F000, 0x1FFFF) && code < 0xE0000;
}

bool is_plain_name(std::string_view name) {
  static constexpr std::array<std::string_view, 9> reserved{"and",  "or",    "not", "if", "else",
                                                            "True", "False", "oo",  "nan"};
  if (name.empty() || (name[0] >= '0' && name[0] <= '9')) return false;
  for (std::string_view rest = name; !rest.empty();) {
    const Character next = first_character(rest);
    if (!is_name_character(next.code)) return false;
    rest.remove_prefix(next.bytes);
  }
  return !std::ranges::contains(reserved, name);
}

std::string symbol_text(std::string_view name) {
  if (is_plain_name(name)) return std::string(name);
  constexpr std::string_view hex = "0123456789abcdef";
  std::string text = "Symbol(\"";
  while (!name.empty()) {
    const Character next = first_character(name);
    if (next.code < ' ' || next.code == 0x7F || next.code == invalid_character) {
      const auto byte = static_cast<unsigned char>(name[0]);
      text += {'\\', 'x', hex[byte / 16], hex[byte % 16]};
    } else {
      if (next.code == '"' || next.code == '\\') text += '\\';
      text += name.substr(0, next.bytes);
    }
    name.remove_prefix(next.bytes);
  }
  return text + "\")";
}

void Suggestion::consider(std::string_view candidate, std::string_view shown) {
  if (word_.size() > 2 * candidate.size()) return;
  const std::size_t distance = edit_distance(word_, candidate);
  if (distance < distance_ || (distance == distance_ && best_.empty())) {
    distance_ = distance;
    best_ = shown;
  }
}

std::string Suggestion::text() const {
  return best_.empty() ? "" : "; did you mean " + std::string(best_) + "?";
}

}  // namespace symwalk
