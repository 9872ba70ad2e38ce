#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace symwalk::print {

/// Gives symbols identifiers, so that a name never becomes code and never captures another.
class Names {
 public:
  using IsReserved = bool (*)(std::string_view identifier);

  /// The function's name and the prefix are the caller's to choose, so an unsafe one is an error.
  Names(IsReserved is_reserved, std::string_view function, std::string_view prefix);

  /// `name` if it is safe. Otherwise a name with the prefix, made unique by `number`.
  [[nodiscard]] std::string identifier(std::string_view name, std::size_t number) const;

 private:
  IsReserved is_reserved_;
  std::string_view function_;
  std::string_view prefix_;
};

/// ASCII letters, digits and underscores, with no digit first.
bool is_identifier(std::string_view text);
/// Whether `word` stands in the text, other than as part of a longer identifier.
bool has_word(std::string_view text, std::string_view word);
/// Whether the text is a name followed only by members, subscripts and calls, as in `a.sizes[0]`.
bool is_postfix_expression(std::string_view text);

bool is_reserved_in_c(std::string_view identifier);
bool is_reserved_in_python(std::string_view identifier);

}  // namespace symwalk::print
