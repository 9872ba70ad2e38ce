#include "text/lexer.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iomanip>

#include "text/words.hpp"

namespace symwalk {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::size_t characters_in(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); text.remove_prefix(first_character(text).bytes)) ++count;
  return count;
}

/// For what people paste from documents, or bring from C.
std::string_view advice_on(char32_t code) {
  if (code == 0x2212 || (code >= 0x2010 && code <= 0x2015) || code == 0xFF0D) {
    return ", a typographic minus sign or dash; write -";
  }
  switch (code) {
    case 0xD7:
    case 0xB7:
    case 0x2217:
    case 0x22C5:
      return "; write *";
    case 0xF7:
      return "; write / or //";
    case 0x2264:
      return "; write <=";
    case 0x2265:
      return "; write >=";
    case 0x2260:
      return "; write !=";
    case 0xB2:
    case 0xB3:
      return "; write a power with **";
    case '=':
      return "; write == to compare";
    case '!':
      return "; write not, or != to compare";
    case '?':
      return "; write Where(c, a, b)";
    case '[':
    case '.':
      return "; write a name that is not an identifier as Symbol(\"name\")";
    default:
      return "";
  }
}

int base_of(std::string_view number) {
  if (number.size() < 2 || number[0] != '0') return 10;
  const char mark = number[1];
  if (mark == 'x' || mark == 'X') return 16;
  if (mark == 'o' || mark == 'O') return 8;
  return mark == 'b' || mark == 'B' ? 2 : 10;
}

/// For a literal that no double holds: whether it is too large, not too small.
bool is_huge(std::string_view literal) {
  const std::size_t mark = std::min(literal.find_first_of("eE"), literal.size());
  const Integer exponent = mark < literal.size() ? Integer::parse(literal.substr(mark + 1)) : 0;
  const std::size_t point = std::min(literal.find('.'), mark);
  return exponent + point > literal.find_first_not_of("0.");
}

}  // namespace

void Lexer::fail_at(std::size_t offset, Errc code, const std::string& message) const {
  constexpr std::size_t context = 50;
  const std::size_t column = characters_in(text_.substr(0, offset));
  const std::size_t first = column - std::min(column, context);
  std::string shown = first > 0 ? "..." : "";
  const std::size_t indent = shown.size() + column - first;
  std::string_view rest = text_;
  for (std::size_t i = 0; !rest.empty() && i < column + context; ++i) {
    const Character next = first_character(rest);
    if (i >= first) {
      const bool blank = next.code < ' ' || next.code == invalid_character;
      shown += blank ? " " : rest.substr(0, next.bytes);
    }
    rest.remove_prefix(next.bytes);
  }
  fail(code, "column ", column + 1, ": ", message, "\n  ", shown, rest.empty() ? "" : "...", "\n  ",
       std::string(indent, ' '), '^');
}

void Lexer::skip_spaces() {
  while (at_ < text_.size()) {
    if (text_[at_] > ' ' && text_[at_] < 0x7F) return;
    const Character next = first_character(text_.substr(at_));
    if (!is_space(next.code)) return;
    at_ += next.bytes;
  }
}

bool Lexer::accept(char sign) {
  skip_spaces();
  if (at_ == text_.size() || text_[at_] != sign) return false;
  ++at_;
  return true;
}

std::size_t Lexer::end_of_name(std::size_t at) const {
  while (at < text_.size()) {
    const Character next = first_character(text_.substr(at));
    if (!is_name_character(next.code)) break;
    at += next.bytes;
  }
  return at;
}

// Takes in any letters that touch the digits, so that `2x` is reported as one bad number.
std::size_t Lexer::end_of_number() const {
  std::size_t at = end_of_name(at_);
  if (base_of(text_.substr(at_)) != 10) return at;
  if (at < text_.size() && text_[at] == '.') at = end_of_name(at + 1);
  const bool exponent = text_[at - 1] == 'e' || text_[at - 1] == 'E';
  if (exponent && at < text_.size() && (text_[at] == '-' || text_[at] == '+')) {
    at = end_of_name(at + 1);
  }
  return at;
}

std::size_t Lexer::end_of_quoted() const {
  for (std::size_t at = at_ + 1; at < text_.size(); ++at) {
    if (text_[at] == text_[at_]) return at + 1;
    if (text_[at] == '\\') ++at;
  }
  fail_at(at_, Errc::syntax, "this quotation mark is never closed");
}

std::size_t Lexer::end_of_sign() const {
  const char first = text_[at_];
  const char second = at_ + 1 < text_.size() ? text_[at_ + 1] : '\0';
  const auto among = [first](std::string_view signs) { return signs.contains(first); };
  if (second == first && among("*/<>")) return at_ + 2;
  if (second == '=' && among("<>=!")) return at_ + 2;
  if (second == first && among("&|")) {
    fail_at(at_, Errc::syntax, first == '&' ? "write and, not &&" : "write or, not ||");
  }
  if (among("()+*-,/%<>&|^~")) return at_ + 1;
  const Character found = first_character(text_.substr(at_));
  if (found.code == invalid_character) fail_at(at_, Errc::syntax, "the text is not valid UTF-8");
  std::string shown = found.code < ' ' ? "" : concat(" '", text_.substr(at_, found.bytes), "'");
  if (found.code < ' ' || found.code >= 0x7F) {
    shown += concat(" (U+", std::hex, std::uppercase, std::setfill('0'), std::setw(4),
                    static_cast<std::uint32_t>(found.code), ')');
  }
  fail_at(at_, Errc::syntax, concat("unexpected character", shown, advice_on(found.code)));
}

Token Lexer::next() {
  skip_spaces();
  const std::size_t start = at_;
  if (at_ == text_.size()) return {Token::Class::end, "", start};
  const char first = text_[at_];
  Token::Class what = Token::Class::sign;
  if (is_digit(first) || (first == '.' && at_ + 1 < text_.size() && is_digit(text_[at_ + 1]))) {
    what = Token::Class::number;
    at_ = end_of_number();
  } else if (first == '"' || first == '\'') {
    what = Token::Class::quoted;
    at_ = end_of_quoted();
  } else if (const std::size_t end = end_of_name(at_); end > at_) {
    what = Token::Class::name;
    at_ = end;
  } else {
    at_ = end_of_sign();
  }
  return {what, text_.substr(start, at_ - start), start};
}

Scalar Lexer::number_of(const Token& token) const {
  std::string digits(token.text);
  std::erase(digits, '_');
  const int base = base_of(digits);
  const auto fail_number = [&](std::string_view advice) {
    fail_at(token.offset, Errc::syntax,
            concat("'", start_of(token.text, 40), "' is not a number", advice));
  };
  if (base != 10 || std::ranges::all_of(digits, is_digit)) {
    if (base == 10 && digits[0] == '0' && digits.find_first_not_of('0') != std::string::npos) {
      fail_number("; drop the leading zero, or write 0o for octal");
    }
    try {
      return Integer::parse(std::string_view(digits).substr(base == 10 ? 0 : 2), base);
    } catch (const Error& error) {
      fail_at(token.offset, error.code(), error.what());
    }
  }
  double value = 0;
  const char* const end = digits.data() + digits.size();
  const auto [stop, status] = std::from_chars(digits.data(), end, value);
  if (stop != end) fail_number("; a product needs its *");
  if (status == std::errc::result_out_of_range) return is_huge(digits) ? HUGE_VAL : 0.0;
  return value;
}

std::string Lexer::unquoted(const Token& token) const {
  std::string name;
  const std::string_view inner = token.text.substr(1, token.text.size() - 2);
  for (std::size_t at = 0; at < inner.size(); ++at) {
    if (inner[at] != '\\') {
      name += inner[at];
      continue;
    }
    const char mark = inner[++at];
    const std::string_view hex = inner.substr(at + 1, 2);
    unsigned char byte = 0;
    if (mark == '\\' || mark == '"' || mark == '\'') {
      name += mark;
    } else if (mark == 'x' && hex.size() == 2 &&
               std::from_chars(hex.begin(), hex.end(), byte, 16).ptr == hex.end()) {
      name += static_cast<char>(byte);
      at += 2;
    } else {
      fail_at(token.offset + at, Errc::syntax, R"(a name's escapes are \\, \", \' and \xNN)");
    }
  }
  return name;
}

}  // namespace symwalk
