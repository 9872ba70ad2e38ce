#pragma once

#include <string>
#include <vector>

#include "symwalk/analyzer.hpp"

namespace symwalk {

struct PythonOptions {
  /// The name of a whole function.
  std::string function = "f";
  /// A whole function's parameters. By default, the expression's symbols in name order.
  std::vector<SymbolName> parameters{};
  /// The caller's own Python for a symbol, such as `x.size(0)`. It is trusted as code. Such a
  /// symbol is no parameter of a whole function.
  Env<std::string> symbols{};
  /// Starts the name of every helper and temporary.
  std::string prefix = "sw_";
};

struct PythonCode {
  struct Symbol {
    std::string name;
    Type type = Type::integer;
    /// What the code calls it: its name, unless that is unsafe in Python or the caller mapped it.
    std::string text;
  };

  std::string helpers;  ///< The imports and definitions that the expression needs; whole lines.
  std::string expression;
  std::vector<Symbol> symbols;  ///< In name order.
};

/// Python that needs only the standard library. It gives the expression's value, and raises an
/// ArithmeticError or a ValueError where that is undefined. It is right at every point, so the
/// ranges or the Analyzer only give plain GiNaC symbols their types.
SYMWALK_API PythonCode print_python(AnyExpr expr, const Ranges& ranges = {},
                                    const PythonOptions& options = {});
SYMWALK_API PythonCode print_python(AnyExpr expr, Analyzer& analyzer,
                                    const PythonOptions& options = {});

/// A whole module that defines one function, which takes the symbols and returns the value.
SYMWALK_API std::string print_python_function(AnyExpr expr, const Ranges& ranges = {},
                                              const PythonOptions& options = {});
SYMWALK_API std::string print_python_function(AnyExpr expr, Analyzer& analyzer,
                                              const PythonOptions& options = {});

}  // namespace symwalk
