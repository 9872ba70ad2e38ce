#include "log/compilation.hpp"

#include <algorithm>

#include "log/log_line.hpp"
#include "symwalk/builders.hpp"

namespace symwalk::detail {

void fail_at_line(std::size_t number, std::string_view text, const Error& error) {
  constexpr std::size_t most = 200;
  text = trimmed(text);
  fail(error.code(), "line ", number, ": cannot read `", text.substr(0, most),
       text.size() > most ? "..." : "", "`: ", error.what());
}

bool has_float_name(std::string_view name) {
  return (consume(name, "zf") || consume(name, "zuf")) && !name.empty() &&
         std::ranges::all_of(name, is_digit);
}

void CompilationLines::note_type(std::string_view source, Type type) {
  const PythonGuard guard = respell_python(source);
  if (guard.sources.size() == 1) types_.set(guard.sources[0].spelling, type);
}

void CompilationLines::declare(ShapeSymbol symbol) {
  if (places_.find(symbol.name) != nullptr) {
    fail(Errc::name_clash, symbol.name, " is created twice; is a create_env line missing?");
  }
  places_.set(symbol.name, symbols_.size());
  if (!symbol.source.empty()) places_.set(symbol.source, symbols_.size());
  symbols_.push_back(std::move(symbol));
}

void CompilationLines::narrow(std::string_view name, const Range& range) {
  if (const std::size_t* place = places_.find(name)) {
    symbols_[*place].range = meet(symbols_[*place].range, range);
  } else {
    declare({.name = std::string(name), .range = range});
  }
}

// PyTorch converts an integer explicitly before it meets a float.
void CompilationLines::infer_floats() {
  for (const auto& [number, guard] : guards_) {
    for (const PythonGuard::Source& source : guard.sources) {
      const std::string& name = source.spelling;
      const bool argument = name.contains("[") && !reads_layout(name) && !is_size(name);
      if (types_.find(name) == nullptr &&
          (has_float_name(name) || (argument && guard.floats_only))) {
        types_.set(name, Type::real);
      }
    }
  }
}

void CompilationLines::declare_sources(const Ranges& ranges) {
  for (const auto& [number, guard] : guards_) {
    for (const PythonGuard::Source& source : guard.sources) {
      const std::string& name = source.spelling;
      if (places_.find(name) != nullptr) continue;
      const Type* noted = types_.find(name);
      Type type = noted != nullptr ? *noted : Type::integer;
      const Range* given = ranges.find(name);
      if (given != nullptr && given->type() != Type::integer) type = given->type();
      const bool size = type == Type::integer && is_size(name);
      declare({.name = name, .range = size ? Range::at_least(0) : Range::all(type)});
    }
  }
}

Expr CompilationLines::parsed(Program& program, const PythonGuard& guard) const {
  const Expr expr = program.parse(guard.with_symbols([&](const std::string& source) {
    return to_text(program.find_symbol(symbols_[*places_.find(source)].name));
  }));
  if (expr.type() != Type::boolean) {
    fail(Errc::type, "a guard must be a condition, such as a comparison");
  }
  for (const Expr symbol : symbols_of(expr)) {
    if (places_.find(symbol.name()) == nullptr) fail(Errc::syntax, symbol, " is not a valid name");
  }
  return expr;
}

std::vector<Expr> CompilationLines::own_facts(Program& program, std::span<const Expr> facts) const {
  Env<Expr> named;
  named.set_default([&](Expr symbol) {
    return program.find_symbol(symbols_[*places_.find(symbol.name())].name);
  });
  const auto is_own = [&](Expr symbol) { return places_.find(symbol.name()) != nullptr; };
  std::vector<Expr> own;
  for (const Expr fact : facts) {
    if (std::ranges::all_of(symbols_of(fact), is_own))
      own.push_back(substitute(program, fact, named));
  }
  return own;
}

GuardLog::Compilation CompilationLines::minimized(const Ranges& ranges,
                                                  std::span<const Expr> facts) {
  infer_floats();
  declare_sources(ranges);
  Program program;
  for (ShapeSymbol& symbol : symbols_) {
    const Range* given = ranges.find(symbol.name);
    if (given == nullptr) given = ranges.find(symbol.source);
    const Expr node = program.symbol(symbol.name, symbol.range.type());
    if (given != nullptr) symbol.range = meet(symbol.range, declared_range(node, *given));
  }
  std::vector<ShapeGuard> guards;
  std::vector<GuardLog::Line> lines;
  for (const auto& [number, guard] : guards_) {
    try {
      guards.push_back({parsed(program, guard)});
    } catch (const Error& error) {
      fail_at_line(number, guard.code, error);
    }
    if (auto frame = frame_in(guard.comment)) guards.back().stack = {std::move(*frame)};
    lines.push_back({number, std::string(guard.code)});
  }
  return {label_, GuardSet(symbols_, guards, own_facts(program, facts)), std::move(lines)};
}

}  // namespace symwalk::detail
