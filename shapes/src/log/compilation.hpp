#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "log/python_guard.hpp"
#include "symwalk/guard_log.hpp"

namespace symwalk::detail {

/// Throws `error` again, as one of a line of the file.
[[noreturn]] void fail_at_line(std::size_t number, std::string_view text, const Error& error);

/// Whether it is one of PyTorch's names for a float, such as `zf0` or `zuf0`.
bool has_float_name(std::string_view name);

/// What the lines of one compilation say. A symbol's type may come after its first use, so the
/// guards are parsed only when all have been read.
class CompilationLines {
 public:
  explicit CompilationLines(std::string label) : label_(std::move(label)) {}

  [[nodiscard]] bool empty() const { return guards_.empty() && symbols_.empty(); }
  /// Each kind of log starts a compilation once. False for a second start, which is another run's.
  bool start(bool tree) { return !std::exchange(tree ? has_tree_ : has_env_, true); }

  void add_guard(std::size_t number, PythonGuard guard) {
    guards_.push_back({number, std::move(guard)});
  }
  void note_type(std::string_view source, Type type);
  void declare(ShapeSymbol symbol);
  void narrow(std::string_view name, const Range& range);

  GuardLog::Compilation minimized(const Ranges& ranges, std::span<const Expr> facts);

 private:
  struct Numbered {
    std::size_t number;
    PythonGuard guard;
  };

  void infer_floats();
  void declare_sources(const Ranges& ranges);
  std::vector<Expr> own_facts(Program& program, std::span<const Expr> facts) const;
  Expr parsed(Program& program, const PythonGuard& guard) const;

  std::string label_;
  std::vector<Numbered> guards_;
  std::vector<ShapeSymbol> symbols_;
  Env<std::size_t> places_;  ///< By name and by source.
  Env<Type> types_;
  bool has_tree_ = false;
  bool has_env_ = false;
};

}  // namespace symwalk::detail
