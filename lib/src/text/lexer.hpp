#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "symwalk/error.hpp"
#include "symwalk/scalar.hpp"

namespace symwalk {

struct Token {
  enum class Class : std::uint8_t { end, name, number, quoted, sign };
  Class what = Class::end;
  std::string_view text;
  std::size_t offset = 0;

  [[nodiscard]] bool is(std::string_view spelling) const { return text == spelling; }
};

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Token next();
  /// Takes the next token if it is this one-letter sign.
  bool accept(char sign);

  [[nodiscard]] Scalar number_of(const Token& token) const;
  [[nodiscard]] std::string unquoted(const Token& token) const;

  /// The message, its column, and the text with a caret under that column.
  [[noreturn]] void fail_at(std::size_t offset, Errc code, const std::string& message) const;

 private:
  void skip_spaces();
  [[nodiscard]] std::size_t end_of_name(std::size_t at) const;
  [[nodiscard]] std::size_t end_of_number() const;
  [[nodiscard]] std::size_t end_of_quoted() const;
  [[nodiscard]] std::size_t end_of_sign() const;

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace symwalk
