#include "given.hpp"
#include "symwalk/print_c.hpp"
#include "symwalk/print_python.hpp"

namespace symwalk::python {
namespace {

/// Moves keyword arguments into the fields of an options struct.
class Keywords {
 public:
  explicit Keywords(const py::kwargs& given) : left_(given.attr("copy")()) {}

  template <class T>
  Keywords& take(const char* name, T& field) {
    const py::object value = left_.attr("pop")(name, py::none());
    if (!value.is_none()) assign(name, field, value);
    return *this;
  }
  void finish() const {
    for (const auto [name, value] : left_) fail(Errc::type, "there is no option ", to_name(name));
  }

 private:
  static void assign(const char* /*name*/, bool& field, const py::object& value) {
    field = py::bool_(value);
  }
  static void assign(const char* name, std::string& field, py::handle value) {
    if (!PyUnicode_Check(value.ptr()))
      fail(Errc::type, name, " needs str, not ", class_name(value));
    field = py::str(value);
  }
  static void assign(const char* /*name*/, std::vector<SymbolName>& field, py::handle value) {
    field = to_names(value);
  }
  static void assign(const char* name, Env<std::string>& field, py::handle value) {
    for (const auto [symbol, code] : to_dict(value)) {
      std::string text;
      assign(name, text, code);
      field.set(to_name(symbol), text);
    }
  }

  py::dict left_;
};

template <class Options>
Keywords common_options(const py::kwargs& given, Options& options) {
  return Keywords(given)
      .take("function", options.function)
      .take("parameters", options.parameters)
      .take("symbols", options.symbols)
      .take("prefix", options.prefix);
}

COptions c_options(const py::kwargs& given) {
  COptions options;
  common_options(given, options)
      .take("temporary", options.temporary)
      .take("helper_qualifiers", options.helper_qualifiers)
      .take("function_qualifiers", options.function_qualifiers)
      .take("loops", options.loops)
      .take("narrow", options.narrow)
      .take("multiply_shift", options.multiply_shift)
      .take("check_overflow", options.check_overflow)
      .take("on_failure", options.on_failure)
      .finish();
  return options;
}

Expr only_expr(const Given& given) {
  if (given.several) fail(Errc::type, "a whole function returns one expression, not a list");
  return given.exprs.front();
}

py::object c_pieces(py::handle exprs, py::handle known, const py::kwargs& options) {
  const Given given(exprs, known);
  const CCode code = print_c(given.exprs, given.context->analyzer, c_options(options));
  py::dict symbols;
  for (const CCode::Symbol& symbol : code.symbols) symbols[py::str(symbol.name)] = symbol.text;
  const py::list texts = list_of(code.expressions, [](const std::string& text) { return text; });
  return py::module_::import("symwalk.records")
      .attr("CCode")(code.includes, code.helpers, code.setup, code.body, texts, symbols, code.bits);
}

py::object c_function(py::handle expr, py::handle known, const py::kwargs& options) {
  const Given given(expr, known);
  return py::str(print_c_function(only_expr(given), given.context->analyzer, c_options(options)));
}

py::object python_function(py::handle expr, py::handle known, const py::kwargs& keywords) {
  const Given given(expr, known);
  PythonOptions options;
  common_options(keywords, options).finish();
  return py::str(print_python_function(only_expr(given), given.context->analyzer, options));
}

}  // namespace

void bind_printers(py::module_& module) {
  module.def("print_c", &c_pieces, "exprs"_a, "given"_a = py::none(),
             "Pieces of C to splice into a kernel. `given` is an Analyzer or ranges.");
  module.def("print_c_function", &c_function, "expr"_a, "given"_a = py::none(),
             "A whole C file that defines one function.");
  module.def("print_python_function", &python_function, "expr"_a, "given"_a = py::none(),
             "A whole Python module that defines one function.");
}

}  // namespace symwalk::python
