#pragma once

#include <string>
#include <vector>

#include "symwalk/analyzer.hpp"
#include "symwalk/expr_list.hpp"

namespace symwalk {

struct COptions {
  /// The name of a whole function.
  std::string function = "f";
  /// A whole function's parameters. By default, the expression's symbols in name order.
  std::vector<SymbolName> parameters{};
  /// The caller's own C for a symbol, such as `sizes[0]` or `threadIdx.x`. It is trusted as code,
  /// and converted to the symbol's type. Such a symbol is no parameter of a whole function.
  Env<std::string> symbols{};
  /// Starts the name of every helper and temporary.
  std::string prefix = "sw_";
  /// Follows the prefix in temporaries' names. Pieces that share a scope each need their own.
  std::string temporary = "t";
  /// Stands before each helper; for CUDA, `static inline __device__`.
  std::string helper_qualifiers = "static inline";
  /// Stands before a whole function.
  std::string function_qualifiers{};

  /// The loop variables. What depends on none of them moves to `CCode::setup`.
  std::vector<SymbolName> loops{};
  /// Computes in `int32_t` if every intermediate value is proved to fit, else in `int64_t`.
  bool narrow = false;
  /// Divides by constants, and by values of the set-up block, with a multiplication and a shift.
  /// In 64 bits this needs a compiler with `__int128`.
  bool multiply_shift = false;
  /// Runs `on_failure` where an integer would overflow or a division is undefined, unless that is
  /// proved impossible. It needs `__builtin_add_overflow` and its kin.
  bool check_overflow = false;
  /// A statement that does not carry on.
  std::string on_failure = "abort();";
};

/// C to splice into a kernel. Each piece but the expressions is whole lines, or empty.
struct CCode {
  struct Symbol {
    std::string name;
    Type type = Type::integer;
    /// What the code calls it: its name, unless that is unsafe in C or the caller mapped it.
    std::string text;
  };

  std::string includes;  ///< For file scope.
  std::string helpers;   ///< For file scope. Each is guarded, so that it may be repeated.
  std::string setup;     ///< For before the loops, if those run at least once.
  std::string body;      ///< For just before the expressions.
  std::vector<std::string> expressions;
  std::vector<Symbol> symbols;  ///< In name order; each is an `int64_t`, a `double` or a `bool`.
  int bits = 64;                ///< The width of the integer arithmetic.

  [[nodiscard]] const std::string& expression() const { return expressions.front(); }
};

/// C99 that is also C++. At every point where an expression is defined and its subexpressions fit
/// in 64 bits, the code gives its value with no undefined behaviour. It relies on the ranges and
/// facts, and does not test them. Several expressions share their subexpressions.
SYMWALK_API CCode print_c(const ExprList& exprs, const Ranges& ranges = {},
                          const COptions& options = {});
SYMWALK_API CCode print_c(const ExprList& exprs, Analyzer& analyzer, const COptions& options = {});

/// A whole file that defines one function, which takes the symbols and returns the value.
SYMWALK_API std::string print_c_function(AnyExpr expr, const Ranges& ranges = {},
                                         const COptions& options = {});
SYMWALK_API std::string print_c_function(AnyExpr expr, Analyzer& analyzer,
                                         const COptions& options = {});

}  // namespace symwalk
