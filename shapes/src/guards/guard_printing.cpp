#include "guards/guard_set_state.hpp"
#include "symwalk/print_c.hpp"
#include "symwalk/print_python.hpp"

namespace symwalk {
namespace {

constexpr const char* default_function = "check_guards";

/// Everything to test, as one condition. The options get the checker's parameters.
Expr whole_test(const GuardSet::State& state, Program& scratch, auto& options) {
  if (options.function == std::remove_cvref_t<decltype(options)>().function) {
    options.function = default_function;
  }
  if (options.parameters.empty()) {
    options.parameters = state.parameters();
    std::erase_if(options.parameters, [&](const SymbolName& name) {
      return options.symbols.find(name.text()) != nullptr;
    });
  }
  return state.conjunction_in(scratch);
}

/// A comment that says what each parameter is. A source is the user's text, so it loses whatever
/// could end the comment or continue it on the next line.
std::string legend(const GuardSet::State& state, const std::vector<SymbolName>& parameters,
                   std::string_view comment) {
  std::string text = concat(comment, " Whether the inputs pass the guards.\n");
  if (!parameters.empty()) text += concat(comment, " They are, in order:\n");
  Program scratch;
  for (const SymbolName& name : parameters) {
    std::string source = detail::shown_name(state.symbols[scratch.symbol(name.text())]);
    for (char& letter : source) {
      if (letter < ' ' || letter > '~' || letter == '\\' || letter == '?') letter = '_';
    }
    text += concat(comment, "   ", source, '\n');
  }
  return text;
}

}  // namespace

std::string GuardSet::to_c() const { return to_c({}); }

std::string GuardSet::to_c(COptions options) const {
  Program scratch;
  const Expr test = whole_test(*state_, scratch, options);
  options.check_overflow = true;
  options.on_failure = "return false;";
  return legend(*state_, options.parameters, "//") + print_c_function(test, Ranges{}, options);
}

std::string GuardSet::to_python() const { return to_python({}); }

std::string GuardSet::to_python(PythonOptions options) const {
  Program scratch;
  const Expr test = whole_test(*state_, scratch, options);
  std::string module = print_python_function(test, Ranges{}, options);
  // The function's body is one statement, which raises where a guard is undefined.
  module.insert(module.rfind("    return "), "    try:\n    ");
  return legend(*state_, options.parameters, "#") + module +
         "    except (ArithmeticError, ValueError):\n        return False\n";
}

}  // namespace symwalk
