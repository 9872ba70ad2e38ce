#pragma once

#include <pybind11/pybind11.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "symwalk/analyzer.hpp"

namespace symwalk::python {

namespace py = pybind11;
using pybind11::literals::operator""_a;

using ProgramPtr = std::shared_ptr<Program>;

/// Python's `Expr`: a node that keeps its Program alive.
struct Held {
  ProgramPtr program;
  Expr expr;
};

/// Python's `Analyzer`.
struct Context {
  explicit Context(ProgramPtr shared = std::make_shared<Program>(), Analyzer::Options options = {})
      : program(std::move(shared)), analyzer(*program, options) {}

  [[nodiscard]] Expr read(py::handle source) const;
  [[nodiscard]] Held hold(Expr expr) const { return {program, expr}; }

  ProgramPtr program;
  Analyzer analyzer;
};

// values.cpp

/// Takes over the new reference that a function of the C API returned, or throws its error.
py::object checked(PyObject* result);
std::string class_name(py::handle object);
/// Empty for what is neither a bool, a float nor an object with `__index__`.
std::optional<Scalar> try_scalar(py::handle value);
Scalar to_scalar(py::handle value);
Integer to_integer(py::handle value);
py::object to_python(const Integer& value);
py::object to_python(const Scalar& value);
/// Between a Type and `int`, `float` or `bool`.
Type to_type(py::handle type);
py::object to_python(Type type);
/// From a Range, a pair of inclusive bounds, a `range` or a type.
Range to_range(py::handle range);
/// From a string or a symbol.
std::string to_name(py::handle symbol);
/// Each of these reads None as empty.
std::vector<SymbolName> to_names(py::handle symbols);
py::dict to_dict(py::handle mapping);
Point to_point(py::handle values);
Ranges to_ranges(py::handle ranges);
Kind to_kind(const std::string& name);

template <class Items, class Convert>
py::list list_of(const Items& items, const Convert& convert) {
  py::list list;
  for (const auto& item : items) list.append(convert(item));
  return list;
}

template <class T>
std::string text_of(const T& value) {
  return concat(value);
}

// expr.cpp

/// The Expr that `object` is, or null.
const Held* as_held(py::handle object);
/// An Expr, a number or expression text, as a node of `program`.
Expr read(Program& program, py::handle source);
/// The expression in a Program of its own.
Held copy_of(Expr expr);
/// The distinct nodes of an expression, operands first and from left to right.
std::vector<Expr> nodes_of(Expr root);

/// Python's operators, each as the op that it applies. Subtraction and powers are not single ops.
struct Operator {
  const char* name;
  const char* reflected;
  Kind kind;
};
std::span<const Operator> binary_operators();
std::span<const Operator> unary_operators();
inline py::object not_implemented() {
  return py::reinterpret_borrow<py::object>(Py_NotImplemented);
}

// analyzer.cpp

/// The Analyzer that `given` is, or else a new one for `exprs` with `given` as its ranges.
std::shared_ptr<Context> to_context(py::handle given, const py::tuple& exprs);

// shapes.cpp

/// The op on symbolic values and numbers; empty if no operand is a symbolic value.
std::optional<py::object> apply_to_shapes(Kind kind, const py::tuple& operands);

void bind_values(py::module_& module);
void bind_expr(py::module_& module);
void bind_analyzer(py::module_& module);
void bind_printers(py::module_& module);
void bind_compiled(py::module_& module);
void bind_interp(py::module_& module);
void bind_shapes(py::module_& module);
void bind_sympy(py::module_& module);

}  // namespace symwalk::python
