#include "symwalk/guard_log.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "log/compilation.hpp"
#include "log/log_line.hpp"
#include "symwalk/evaluate.hpp"
#include "text/words.hpp"

namespace symwalk {
namespace detail {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view guard_added = " [guard added]";

/// From `2, int_oo`, or `-oo, oo` for a float, which may then also be NaN.
Range range_from(std::string_view ends, std::string_view symbol) {
  const auto end = [](std::string_view text) {
    Program scratch;
    return evaluate(scratch.parse(respell_python(trimmed(text)).text));
  };
  const std::size_t comma = ends.find(',');
  if (comma == npos) fail(Errc::syntax, "a range such as [2, int_oo] was expected");
  const Scalar lo = end(ends.substr(0, comma));
  const Scalar hi = end(ends.substr(comma + 1));
  if (has_float_name(symbol)) {
    const auto real = [](const Scalar& value) {
      return value.type() == Type::real ? value.real() : value.integer().to_double();
    };
    return FloatRange{real(lo), real(hi), true};
  }
  return {lo.type() == Type::real ? Bound::infinity(-1) : lo.integer(),
          hi.type() == Type::real ? Bound::infinity(1) : hi.integer()};
}

/// From `create_symbol s0 = 8 for L['x'].size()[0] [2, int_oo] ...`, or from
/// `create_unbacked_symint u0 [-int_oo, int_oo] ...`.
ShapeSymbol created_symbol(std::string_view message) {
  ShapeSymbol symbol{std::string(between(message, " ", " ").value_or(""))};
  const std::string_view source =
      message.starts_with("create_symbol ") ? between(message, " for ", " [").value_or("") : "";
  const auto ends = between(message.substr(message.find(source) + source.size()), " [", "]");
  if (!ends || symbol.name.empty()) fail(Errc::syntax, "a symbol and its range were expected");
  const std::vector<PythonGuard::Source> spelled = respell_python(source).sources;
  // Sources that PyTorch makes up, such as `<ephemeral: ...>`, do not tell symbols apart.
  if (spelled.size() == 1 && !source.starts_with('<')) symbol.source = spelled[0].spelling;
  symbol.range = range_from(*ends, symbol.name);
  if (auto frame = frame_in(message)) symbol.stack = {std::move(*frame)};
  return symbol;
}

/// Reads a line of `TORCH_LOGS=dynamic`. Returns whether it is a guard, or makes or narrows a
/// symbol.
bool read_dynamic(std::string_view message, std::size_t number, CompilationLines& into) {
  if (message.starts_with("create_unbacked_sym") ||
      (message.starts_with("create_symbol ") && !message.contains(" duck sized "))) {
    into.declare(created_symbol(message));
    return true;
  }
  if (consume(message, "constrain_symbol_range ")) {
    const std::string_view name = message.substr(0, message.find(' '));
    into.narrow(name, range_from(between(message, "[", "]").value_or(""), name));
    return true;
  }
  if (!consume(message, "eval ") && !consume(message, "runtime_assert ")) {
    if (!message.contains(guard_added)) return false;
    fail(Errc::syntax, "`eval` or `runtime_assert` was expected after PyTorch's prefix");
  }
  if (message.starts_with("[guard suppressed]") || message.contains("[statically known]") ||
      message.contains("[trivial]")) {
    return false;
  }
  const std::size_t end = message.find(guard_added);
  if (end == npos) fail(Errc::syntax, "the line is cut short before `[guard added]`");
  std::string_view code = message.substr(0, end);
  consume(code, "(forcing_spec) ");
  PythonGuard guard = respell_python(code);
  guard.comment = message.substr(end);
  into.add_guard(number, std::move(guard));
  return true;
}

/// Notes what a node of the guard tree says of the type of a number.
void read_types(std::string_view node, CompilationLines& into) {
  if (const auto source = between(node, "source=", ", accessed_by=")) {
    if (node.contains("type=<class 'float'>")) into.note_type(*source, Type::real);
    if (node.contains("type=<class 'int'>")) into.note_type(*source, Type::integer);
  } else if (const auto tensor = between(node, "check_tensor(", ", ")) {
    const std::string_view traits = node.substr(0, node.find("size=["));
    const bool real = traits.contains("torch.float") || traits.contains("torch.bfloat");
    into.note_type(concat(*tensor, ".item()"), real ? Type::real : Type::integer);
  }
}

/// Reads a line of `TORCH_LOGS=guards`. Returns whether it is a shape guard.
bool read_tree(const LogLine& line, std::size_t number, CompilationLines& into) {
  std::string_view code = line.message;
  code.remove_prefix(std::min(code.size(), code.find_first_not_of("| \t")));
  const bool indented = code.size() != line.message.size();
  const bool in_tree = consume(code, "+-");
  code = trimmed(code);
  if (in_tree) read_types(code, into);
  const bool shape_guard = consume(code, "SYMBOLIC_SHAPE_GUARD:");
  const bool lambda = consume(code, "LAMBDA_GUARD:");
  // Older versions list their guards bare. What is indented repeats the tree as a function.
  const bool bare = line.about_guards && !in_tree && !indented;
  if (!shape_guard && !lambda && !bare) {
    // A guard behind a prefix of some unknown form must not pass for a line about other things.
    const std::string_view rest = code.substr(std::min(code.size(), code.find("_GUARD:")));
    if (!in_tree && (line.about_guards || !line.prefixed) &&
        reads_layout(rest.substr(0, rest.find('#')))) {
      fail(Errc::syntax, "the line's prefix is not one of PyTorch's; remove it");
    }
    return false;
  }
  PythonGuard guard = respell_python(code);
  const bool of_layout = reads_layout(guard.code) && !guard.code.starts_with("___check");
  const bool of_numbers =
      lambda && !guard.foreign && (guard.code.contains("L[") || guard.code.contains("G["));
  if (!shape_guard && !of_layout && !of_numbers) return false;
  into.add_guard(number, std::move(guard));
  return true;
}

bool is_from_a_log(const LogLine& line) {
  return line.prefixed || line.message.contains(guard_added) ||
         line.message.contains("TREE_GUARD_MANAGER") || line.message.contains("LAMBDA_GUARD:") ||
         line.message.contains("SYMBOLIC_SHAPE_GUARD:");
}

/// Without byte order marks, and with plain spaces for those that a web page puts in pasted text.
std::string cleaned(std::string_view text) {
  if (text.contains('\0')) {
    fail(Errc::syntax, "the text has NUL bytes, as UTF-16 does; save it as UTF-8");
  }
  std::string clean;
  clean.reserve(text.size());
  while (!text.empty()) {
    if (static_cast<unsigned char>(text[0]) < 0x80) {
      clean += text[0];
      text.remove_prefix(1);
    } else if (!consume(text, "\uFEFF") && !consume(text, "\u200B")) {
      const Character next = first_character(text);
      clean += is_space(next.code) ? " " : text.substr(0, next.bytes);
      text.remove_prefix(next.bytes);
    }
  }
  return clean;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const auto end = static_cast<std::size_t>(
        std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; }) -
        text.begin());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(end);
    consume(text, "\r");
    consume(text, "\n");
  }
  return lines;
}

/// Sorts lines into their compilations, which may be interleaved.
class Reader {
 public:
  bool read_plain(std::string_view line, std::size_t number) {
    PythonGuard guard = respell_python(line);
    if (guard.code.empty()) return false;
    if (all_.empty()) all_.emplace_back("");
    all_.back().add_guard(number, std::move(guard));
    return true;
  }

  bool read_logged(const LogLine& line, std::size_t number) {
    const std::string_view message = trimmed(line.message);
    const std::string label = concat(line.rank, line.rank.empty() ? "" : " ", line.compile_id);
    CompilationLines*& current = open_[concat(line.process, ' ', label)];
    if (current == nullptr) current = &all_.emplace_back(label);
    if (const bool tree = message == "TREE_GUARD_MANAGER:"; tree || message == "create_env") {
      if (!current->start(tree)) {
        current = &all_.emplace_back(label);
        current->start(tree);
      }
      return false;
    }
    // What the user's program printed may start with any word.
    const bool dynamic =
        line.prefixed || message.contains(guard_added) || message.starts_with("create_");
    return (dynamic && read_dynamic(message, number, *current)) ||
           read_tree(line, number, *current);
  }

  std::vector<GuardLog::Compilation> minimized(const Ranges& ranges, std::span<const Expr> facts) {
    std::vector<GuardLog::Compilation> compilations;
    for (CompilationLines& lines : all_) {
      if (!lines.empty()) compilations.push_back(lines.minimized(ranges, facts));
    }
    return compilations;
  }

 private:
  std::deque<CompilationLines> all_;
  std::map<std::string, CompilationLines*> open_;
};

}  // namespace
}  // namespace detail

GuardLog read_guard_log(std::string_view text, const Ranges& ranges, std::span<const Expr> facts) {
  const std::string clean = detail::cleaned(text);
  const std::vector<std::string_view> lines = detail::lines_of(clean);
  const bool is_log = std::ranges::any_of(lines, detail::is_from_a_log, detail::split_prefix);
  detail::Reader reader;
  GuardLog log;
  for (std::size_t number = 1; number <= lines.size(); ++number) {
    const std::string_view line = lines[number - 1];
    if (detail::trimmed(line).empty()) continue;
    const detail::LogLine parts = detail::split_prefix(line);
    try {
      if (is_log ? reader.read_logged(parts, number) : reader.read_plain(line, number)) continue;
    } catch (const Error& error) {
      detail::fail_at_line(number, parts.message, error);
    }
    log.other_lines.push_back({number, std::string(line)});
  }
  log.compilations = reader.minimized(ranges, facts);
  return log;
}

}  // namespace symwalk
