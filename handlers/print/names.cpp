#include "names.hpp"

#include <algorithm>
#include <array>

#include "symwalk/detail/stack_table.hpp"
#include "symwalk/error.hpp"

namespace symwalk::print {
namespace {

// clang-format off
/// Keywords of C and C++, functions that the code calls, and lower-case macros and built-ins.
constexpr std::array<std::string_view, 137> c_words{
    "abort", "acos", "alignas", "alignof", "and", "and_eq", "asin", "asm", "atan", "auto",
    "bitand", "bitor", "blockDim", "blockIdx", "bool", "break", "case", "catch", "ceil", "char",
    "class", "co_await", "co_return", "co_yield", "compl", "concept", "const", "const_cast",
    "consteval", "constexpr", "constinit", "continue", "contract_assert", "copysign", "cos",
    "cosh", "decltype", "default", "delete", "do", "double", "dynamic_cast", "else", "enum",
    "errno", "exp", "explicit", "export", "extern", "fabs", "false", "float", "floor", "fmod",
    "for", "friend", "goto", "gridDim", "i386", "if", "inline", "int", "isfinite", "ldexp",
    "linux", "log", "log2", "long", "main", "math_errhandling", "mips", "mutable", "namespace",
    "new", "noexcept", "not", "not_eq", "nullptr", "operator", "or", "or_eq", "pixel", "pow",
    "private", "protected", "public", "register", "reinterpret_cast", "requires", "restrict",
    "return", "rint", "short", "signed", "sin", "sinh", "sizeof", "snprintf", "sparc", "sqrt",
    "static", "static_assert", "static_cast", "stderr", "stdin", "stdout", "strtod", "struct",
    "sun", "switch", "tan", "tanh", "template", "this", "threadIdx", "thread_local", "throw",
    "true", "trunc", "try", "typedef", "typeid", "typename", "typeof", "typeof_unqual", "union",
    "unix", "unsigned", "using", "vector", "virtual", "void", "volatile", "warpSize", "while",
    "xor", "xor_eq"};
/// Keywords, and the built-ins and modules that the code uses.
constexpr std::array<std::string_view, 51> python_words{
    "False", "None", "True", "ValueError", "abs", "all", "and", "as", "assert", "async",
    "await", "break", "class", "continue", "def", "del", "divmod", "elif", "else", "enumerate",
    "except", "finally", "float", "for", "from", "functools", "global", "if", "import", "in",
    "int", "is", "lambda", "len", "math", "max", "min", "nonlocal", "not", "operator", "or",
    "pass", "raise", "return", "round", "sorted", "try", "while", "with", "yield", "zip"};
// clang-format on
static_assert(std::ranges::is_sorted(c_words) && std::ranges::is_sorted(python_words));

/// A bit for each hash of a word in `c_words`. Most names miss it, and so need no search.
constexpr auto c_word_hashes = [] {
  std::array<std::uint64_t, 64> bits{};
  for (const std::string_view word : c_words) {
    const std::uint32_t hash = detail::hash_text(word);
    bits[hash / 64 % bits.size()] |= std::uint64_t{1} << (hash % 64);
  }
  return bits;
}();

bool is_c_word(std::string_view word) {
  const std::uint32_t hash = detail::hash_text(word);
  return (c_word_hashes[hash / 64 % c_word_hashes.size()] >> (hash % 64) & 1U) != 0 &&
         std::ranges::binary_search(c_words, word);
}

bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_alphanumeric(char letter) {
  return is_lower(letter) || is_digit(letter) || is_upper(letter);
}
bool is_word(char letter) { return is_alphanumeric(letter) || letter == '_'; }

}  // namespace

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_word);
}

bool has_word(std::string_view text, std::string_view word) {
  for (std::size_t at = text.find(word); at != std::string_view::npos;
       at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_word(text[at - 1])) && (end == text.size() || !is_word(text[end]))) {
      return true;
    }
  }
  return false;
}

bool is_postfix_expression(std::string_view text) {
  int depth = 0;
  for (const char letter : text) {
    const bool closes = letter == ']' || letter == ')';
    depth += static_cast<int>(letter == '[' || letter == '(') - static_cast<int>(closes);
    if (depth == 0 && !is_word(letter) && letter != '.' && !closes) return false;
  }
  return is_identifier(text.substr(0, 1)) && !text.starts_with("not(");
}

bool is_reserved_in_c(std::string_view identifier) {
  // The standard headers' macros look like NAN, INT64_MAX, M_PIf or L_tmpnam.
  const bool like_a_macro =
      identifier.size() > 2 && is_upper(identifier[0]) &&
      (identifier[1] == '_' || (is_upper(identifier[1]) && !is_digit(identifier[2])));
  return like_a_macro || identifier[0] == '_' || identifier.ends_with("_t") ||
         identifier.contains("__") || is_c_word(identifier);
}

bool is_reserved_in_python(std::string_view identifier) {
  return identifier.starts_with("__") || std::ranges::binary_search(python_words, identifier);
}

Names::Names(IsReserved is_reserved, std::string_view function, std::string_view prefix)
    : is_reserved_(is_reserved), function_(function), prefix_(prefix) {
  if (!is_identifier(prefix)) {
    fail(Errc::invalid_argument, "the prefix '", prefix, "' is not an identifier");
  }
  if (!is_identifier(function) || is_reserved(function)) {
    fail(Errc::invalid_argument, "'", function,
         "' cannot name the function: it is not an identifier, or the language reserves it");
  }
}

std::string Names::identifier(std::string_view name, std::size_t number) const {
  if (is_identifier(name) && name != function_ && !name.starts_with(prefix_) &&
      !is_reserved_(name)) {
    return std::string(name);
  }
  // No helper's or temporary's name has a digit straight after the prefix.
  std::string safe = std::string(prefix_) + std::to_string(number);
  bool in_word = false;
  for (const char letter : name.substr(0, 40)) {
    if (is_alphanumeric(letter)) (in_word ? safe : safe += '_') += letter;
    in_word = is_alphanumeric(letter);
  }
  return safe;
}

}  // namespace symwalk::print
