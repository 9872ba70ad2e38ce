#include "log/python_guard.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "log/log_line.hpp"
#include "text/words.hpp"

namespace symwalk::detail {
namespace {

constexpr auto npos = std::string_view::npos;

/// A Python function, as what stands before and after its operands in expression text.
struct Respelling {
  std::string_view name;
  std::string_view open;
  std::string_view close = ")";
};

/// With a second operand `round` is another op. Its name is as long, so that no source moves.
constexpr std::string_view round_with_digits = "RoundDecimal";

constexpr std::array<Respelling, 15> respellings{{
    {"trunc", "TruncToInt("},
    {"int", "TruncToInt("},
    {"ceil", "CeilToInt("},
    {"float", "ToFloat("},
    {"round", "  RoundToInt("},
    {"pow", "FloatPow("},
    {"fabs", "Abs(ToFloat(", "))"},
    {"isnan", "Not(Le(", ", oo))"},
    {"isinf", "Eq(Abs(", "), oo)"},
    {"isfinite", "Lt(Abs(", "), oo)"},
    {"not", "Not("},
    {"and", "And("},
    {"or", "Or("},
    {"ite", "Where("},
    {"cast_symbool_to_symint_guardless", "Where(", ", 1, 0)"},
}};

bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}
bool is_quote(char letter) { return letter == '\'' || letter == '"'; }
bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, word);
}
bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.contains(part); });
}

/// The name without its module, if that is one of mathematical functions.
std::string_view without_module(std::string_view name) {
  for (const std::string_view module : {"math.", "torch.sym_", "torch._sym_"}) {
    if (consume(name, module)) break;
  }
  return name;
}

class Respeller {
 public:
  explicit Respeller(std::string_view line) : line_(line) {}

  PythonGuard run() {
    while (at_ < line_.size() && line_[at_] != '#') step();
    guard_.code = trimmed(line_.substr(0, at_));
    guard_.comment = line_.substr(at_);
    guard_.floats_only = has_float_ && !converts_;
    return std::move(guard_);
  }

 private:
  /// An open bracket: what closes it and, for `round`, where its name stands in the text.
  struct Bracket {
    std::string_view close;
    std::size_t round = npos;
  };

  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < line_.size() ? line_[at_ + ahead] : '\0';
  }

  [[nodiscard]] Character character(std::size_t ahead = 0) const {
    return at_ + ahead < line_.size() ? first_character(line_.substr(at_ + ahead))
                                      : Character{0, 0};
  }

  [[nodiscard]] bool at_name(std::size_t ahead = 0) const {
    return !is_digit(peek(ahead)) && is_name_character(character(ahead).code);
  }

  void skip_word() {
    while (is_name_character(character().code)) at_ += character().bytes;
  }

  std::string_view take_string() {
    const std::size_t first = at_++;
    while (at_ < line_.size() && line_[at_] != line_[first]) at_ += line_[at_] == '\\' ? 2 : 1;
    at_ = std::min(at_ + 1, line_.size());
    return line_.substr(first, at_ - first);
  }

  void step() {
    if (at_name()) {
      name();
    } else if (is_digit(peek())) {
      number();
    } else if (is_quote(peek())) {
      guard_.text += take_string();
      guard_.foreign = true;
    } else {
      punctuation(line_[at_++]);
    }
  }

  void number() {
    const std::size_t first = at_;
    while (is_digit(peek()) || is_letter(peek()) || peek() == '.') ++at_;
    const std::string_view digits = line_.substr(first, at_ - first);
    has_float_ = has_float_ || (digits.find_first_of(".e") != npos && !digits.contains("x"));
    guard_.text += digits;
  }

  void punctuation(char sign) {
    if (sign == ')' && !open_.empty()) {
      guard_.text += open_.back().close;
      open_.pop_back();
      return;
    }
    if (sign == '(') open_.push_back({")"});
    if (sign == ',' && !open_.empty() && open_.back().round != npos) {
      guard_.text.replace(open_.back().round, round_with_digits.size(), round_with_digits);
    }
    converts_ = converts_ || sign == '/';
    guard_.text += sign;
  }

  void name() {
    const std::size_t first = at_;
    skip_word();
    while (peek() == '.' && at_name(1)) {
      ++at_;
      skip_word();
    }
    const std::string_view word = line_.substr(first, at_ - first);
    if (is_one_of(word, {"and", "or", "not", "if", "else", "True", "False", "oo", "nan"})) {
      guard_.text += word;
    } else if (is_one_of(word, {"math.inf", "math.nan", "int_oo"})) {
      guard_.text += word == "math.nan" ? "nan" : "oo";
    } else if (is_one_of(word, {"None", "is", "in", "lambda", "def"})) {
      guard_.text += word;
      guard_.foreign = true;
    } else if (!call(word)) {
      source(word);
    }
  }

  /// Opens the call of a function that expression text has, or that it should complain of.
  bool call(std::string_view word) {
    const std::size_t bracket = line_.find_first_not_of(" \t", at_);
    if (bracket == npos || line_[bracket] != '(') return false;
    const std::string_view name = without_module(word);
    const auto* const known = std::ranges::find(respellings, name, &Respelling::name);
    if (known == respellings.end() && name == word && name != "Symbol" &&
        find_spelling(name) == nullptr) {
      return false;
    }
    at_ = bracket + 1;
    if (name == "Symbol" && is_quote(peek())) {
      quoted_symbol();
      return true;
    }
    has_float_ = has_float_ || name == "isnan";
    converts_ = converts_ || name == "float" || name == "ToFloat";
    if (known != respellings.end()) {
      open_.push_back({known->close, name == "round" ? guard_.text.size() : npos});
      guard_.text += known->open;
    } else {
      open_.push_back({")"});
      // Python's floor is of the rounded quotient, and SymPy's of the exact one.
      guard_.text.append(word == "math.floor" ? "FloorToInt" : name) += '(';
    }
    return true;
  }

  void quoted_symbol() {
    Program scratch;
    std::string name = scratch.parse(concat("Symbol(", take_string(), ')')).name();
    guard_.sources.push_back({std::move(name), guard_.text.size()});
    if (peek() == ')') ++at_;
  }

  /// Appends a bracketed group without its spaces, and with single quotes where they will do.
  /// Returns whether it is closed.
  bool take_group(std::string& group) {
    int depth = 0;
    do {
      if (is_quote(peek())) {
        std::string text(take_string());
        if (text.find_first_of("'\\") == npos) std::ranges::replace(text, '"', '\'');
        group += text;
        continue;
      }
      if (const Character next = character(); next.code >= 0x80) {
        const std::string_view text = line_.substr(at_, next.bytes);
        // A pasted sign would make this another symbol in silence. The parser has words for it.
        if (!is_name_character(next.code)) Program().parse(text);
        group += text;
        at_ += next.bytes;
        continue;
      }
      const char letter = line_[at_++];
      if (letter == '(' || letter == '[') ++depth;
      if (letter == ')' || letter == ']') --depth;
      if (letter != ' ' && letter != '\t') group += letter;
    } while (depth > 0 && at_ < line_.size() && peek() != '#');
    return depth == 0;
  }

  void source(std::string_view word) {
    std::string spelling(word);
    std::string_view last_name = word.substr(word.rfind('.') + 1);
    bool closed = true;
    while (closed) {
      if (peek() == '[' || peek() == '(') {
        closed = take_group(spelling);
      } else if (peek() == '.' && at_name(1)) {
        const std::size_t first = at_++;
        skip_word();
        spelling += line_.substr(first, at_ - first);
        last_name = line_.substr(first + 1, at_ - first - 1);
      } else {
        break;
      }
    }
    const bool measures =
        is_one_of(last_name, {"size", "stride", "storage_offset", "item", "numel", "dim", "len"});
    const bool unknown_call = spelling.ends_with(')') && !measures;
    if (!closed || unknown_call || word.starts_with("math.") ||
        (word.starts_with("torch.") && word == spelling)) {
      // The parser will say what is wrong with it.
      guard_.text += spelling;
      guard_.foreign = guard_.foreign || closed;
    } else {
      guard_.sources.push_back({std::move(spelling), guard_.text.size()});
    }
  }

  std::string_view line_;
  std::size_t at_ = 0;
  PythonGuard guard_;
  std::vector<Bracket> open_;
  bool has_float_ = false;
  bool converts_ = false;
};

}  // namespace

std::string PythonGuard::with_symbols(
    const std::function<std::string(const std::string&)>& symbol_text) const {
  std::string whole;
  std::size_t done = 0;
  for (const Source& source : sources) {
    whole.append(text, done, source.position - done) += symbol_text(source.spelling);
    done = source.position;
  }
  return std::string(trimmed(whole.append(text, done)));
}

PythonGuard respell_python(std::string_view line) { return Respeller(line).run(); }

bool is_size(std::string_view source) {
  // Only the last attribute counts: `x.size()[0]` is a size, and `d['.size(']` is not.
  const std::string_view last = source.substr(std::min(source.size(), source.rfind('.')));
  return (source.starts_with("len(") && source.ends_with(')')) ||
         (has_any(last, {".size(", ".shape[", ".numel(", ".dim("}) && !last.contains("'"));
}

bool reads_layout(std::string_view text) {
  return has_any(text, {".size(", ".shape[", ".numel(", ".stride(", ".storage_offset("});
}

}  // namespace symwalk::detail
