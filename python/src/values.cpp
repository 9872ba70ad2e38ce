// Numbers, ranges, names and errors, between their C++ and Python forms.

#include <array>

#include "bindings.hpp"

namespace symwalk::python {
namespace {

/// The classes of errors.py, in the order of Errc.
constexpr std::array error_classes{"ParseError",         "UnknownFunctionError", "ArityError",
                                   "OperandTypeError",   "UnboundSymbolError",   "NameClashError",
                                   "UndefinedError",     "UnsupportedError",     "LimitError",
                                   "ContradictionError", "WidthError",           "UndecidedError",
                                   "ArgumentError"};
static_assert(error_classes.size() == static_cast<std::size_t>(Errc::invalid_argument) + 1);

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
void translate_error(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const py::object type = py::module_::import("symwalk.errors")
                                .attr(error_classes.at(static_cast<std::size_t>(error.code())));
    // A message may quote text that is cut inside a character.
    const std::string message = error.what();
    const py::object text =
        checked(PyUnicode_DecodeUTF8(message.c_str(), std::ssize(message), "replace"));
    PyErr_SetObject(type.ptr(), text.ptr());
  }
}

// Big integers cross in binary, since Python refuses long decimal text.
Integer integer_of_int(py::handle value) {
  int overflow = 0;
  const std::int64_t word = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  if (overflow == 0) return word;
  const auto text = checked(PyNumber_ToBase(value.ptr(), 16)).cast<std::string>();
  const Integer magnitude = Integer::parse(std::string_view(text).substr(text.find('x') + 1), 16);
  return overflow < 0 ? -magnitude : magnitude;
}

/// A float end makes a range of floats. An end of None is no bound, and so is an infinity across
/// from an int.
Range range_between(py::handle lo, py::handle hi) {
  const auto is_open = [](py::handle end, double infinity, py::handle other) {
    return PyFloat_Check(end.ptr()) && PyFloat_AS_DOUBLE(end.ptr()) == infinity &&
           PyIndex_Check(other.ptr()) != 0;
  };
  if (is_open(lo, -FloatRange::infinity, hi)) lo = Py_None;
  if (is_open(hi, FloatRange::infinity, lo)) hi = Py_None;
  if (PyFloat_Check(lo.ptr()) || PyFloat_Check(hi.ptr())) {
    const auto end = [](py::handle value, double none) {
      return value.is_none()
                 ? none
                 : static_cast<double>(py::float_(checked(PyNumber_Float(value.ptr()))));
    };
    return Range::reals(end(lo, -FloatRange::infinity), end(hi, FloatRange::infinity));
  }
  if (PyBool_Check(lo.ptr()) && PyBool_Check(hi.ptr())) {
    return BoolRange{.may_be_false = lo.ptr() == Py_False, .may_be_true = hi.ptr() == Py_True};
  }
  return {lo.is_none() ? Bound::infinity(-1) : Bound(to_integer(lo)),
          hi.is_none() ? Bound::infinity(1) : Bound(to_integer(hi))};
}

Range range_of_steps(py::handle steps) {
  if (PyObject_IsTrue(steps.ptr()) == 0) return Range::none(Type::integer);
  const Integer first = to_integer(steps[py::int_(0)]);
  const Integer last = to_integer(steps[py::int_(-1)]);
  const Integer step = abs(to_integer(steps.attr("step")));
  return IntRange({std::min(first, last), std::max(first, last)},
                  {.modulus = step.to_int64(), .residue = mod(first, step).to_int64()});
}

py::object end_of(const Range& range, bool upper) {
  if (range.type() == Type::real) return py::float_(upper ? range.real().hi : range.real().lo);
  if (range.type() == Type::boolean) {
    return py::bool_(upper ? range.boolean().may_be_true : !range.boolean().may_be_false);
  }
  const Bound& end = upper ? range.integer().hi() : range.integer().lo();
  return end.finite() ? to_python(end.value()) : py::none();
}

Congruence congruence_of(const Range& range) {
  return range.type() == Type::integer ? range.integer().congruence() : Congruence{};
}

}  // namespace

py::object checked(PyObject* result) {
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

std::string class_name(py::handle object) { return Py_TYPE(object.ptr())->tp_name; }

std::optional<Scalar> try_scalar(py::handle value) {
  PyObject* const object = value.ptr();
  if (PyBool_Check(object)) return Scalar(object == Py_True);
  if (PyLong_Check(object)) return Scalar(integer_of_int(value));
  if (PyFloat_Check(object)) return Scalar(PyFloat_AsDouble(object));
  // NumPy's scalars and arrays of no dimensions, whose `item` is exact.
  if (PyObject_CheckBuffer(object) != 0 && py::hasattr(value, "item")) {
    if (py::len(value.attr("shape")) != 0) return std::nullopt;
    const py::object item = value.attr("item")();
    return PyObject_CheckBuffer(item.ptr()) != 0 ? std::nullopt : try_scalar(item);
  }
  if (PyIndex_Check(object) != 0) return Scalar(integer_of_int(checked(PyNumber_Index(object))));
  return std::nullopt;
}

Scalar to_scalar(py::handle value) {
  std::optional<Scalar> scalar = try_scalar(value);
  if (!scalar) fail(Errc::type, "expected an int, a float or a bool, not ", class_name(value));
  return *std::move(scalar);
}

Integer to_integer(py::handle value) {
  const Scalar scalar = to_scalar(value);
  if (scalar.type() != Type::integer) fail(Errc::type, "expected an int, not ", scalar);
  return scalar.integer();
}

py::object to_python(const Integer& value) {
  if (value.fits_int64()) return py::int_(value.saturated());
  const std::uint64_t half = value.bits() / 2;
  const Integer high = value >> half;
  return (to_python(high) << py::int_(half)) + to_python(value & ((Integer(1) << half) - 1));
}

py::object to_python(const Scalar& value) {
  if (value.type() == Type::real) return py::float_(value.real());
  if (value.type() == Type::boolean) return py::bool_(value.boolean());
  return to_python(value.integer());
}

py::object to_python(Type type) {
  const std::array types{&PyLong_Type, &PyFloat_Type, &PyBool_Type};
  return py::reinterpret_borrow<py::object>(&types.at(std::to_underlying(type))->ob_base.ob_base);
}

Type to_type(py::handle type) {
  for (const Type each : {Type::integer, Type::real, Type::boolean}) {
    if (type.is(to_python(each))) return each;
  }
  fail(Errc::type, "a type is int, float or bool, not ", std::string(py::repr(type)));
}

Range to_range(py::handle range) {
  PyObject* const object = range.ptr();
  if ((PyTuple_Check(object) || PyList_Check(object)) && py::len(range) == 2) {
    return range_between(range[py::int_(0)], range[py::int_(1)]);
  }
  if (py::isinstance<Range>(range)) return range.cast<Range>();
  if (PyRange_Check(object)) return range_of_steps(range);
  if (PyType_Check(object)) return Range::all(to_type(range));
  fail(Errc::type, "a range is a pair (lo, hi), a range(), a Range or a type, not ",
       std::string(py::repr(range)));
}

std::string to_name(py::handle symbol) {
  if (PyUnicode_Check(symbol.ptr())) return py::str(symbol);
  const Held* held = as_held(symbol);
  if (held == nullptr) fail(Errc::type, "expected a symbol or its name, not ", class_name(symbol));
  return SymbolName(held->expr).text();
}

std::vector<SymbolName> to_names(py::handle symbols) {
  if (PyUnicode_Check(symbols.ptr())) fail(Errc::type, "expected a list of names, not one str");
  std::vector<SymbolName> names;
  if (symbols.is_none()) return names;
  for (const py::handle symbol : symbols) names.emplace_back(to_name(symbol));
  return names;
}

py::dict to_dict(py::handle mapping) {
  return mapping.is_none() ? py::dict() : py::dict(py::reinterpret_borrow<py::object>(mapping));
}

Point to_point(py::handle values) {
  Point point;
  for (const auto [symbol, value] : to_dict(values)) point.set(to_name(symbol), to_scalar(value));
  return point;
}

Ranges to_ranges(py::handle ranges) {
  Ranges all;
  for (const auto [symbol, given] : to_dict(ranges)) {
    const Held* held = as_held(symbol);
    const std::string name = to_name(symbol);
    const Range range = to_range(given);
    all.set(name, held == nullptr ? range : declared_range(held->expr, range));
  }
  return all;
}

Kind to_kind(const std::string& name) {
  const OpInfo* op = find_op(name);
  if (op == nullptr) fail(Errc::unknown_function, "no op is named '", name, "'");
  return op->kind;
}

void bind_values(py::module_& module) {
  py::register_local_exception_translator(translate_error);
  py::class_<Range>(module, "Range", "The values that an expression may take, ends included.")
      .def(py::init(&range_between), "lo"_a = py::none(), "hi"_a = py::none())
      .def_property_readonly("type", [](const Range& self) { return to_python(self.type()); })
      .def_property_readonly("lo", [](const Range& self) { return end_of(self, false); })
      .def_property_readonly("hi", [](const Range& self) { return end_of(self, true); })
      .def_property_readonly("modulus",
                             [](const Range& self) { return congruence_of(self).modulus; })
      .def_property_readonly("residue",
                             [](const Range& self) { return congruence_of(self).residue; })
      .def_property_readonly(
          "nan", [](const Range& self) { return self.type() == Type::real && self.real().nan; })
      .def_property_readonly("empty", &Range::empty)
      .def("__iter__",
           [](const Range& self) {
             return py::iter(py::make_tuple(end_of(self, false), end_of(self, true)));
           })
      .def("__contains__",
           [](const Range& self, py::handle value) { return self.contains(to_scalar(value)); })
      .def(
          "__eq__", [](const Range& a, const Range& b) { return a == b; }, py::is_operator())
      .def("__str__", &text_of<Range>)
      .def("__repr__", [](const Range& self) { return concat("<Range ", self, ">"); });
}

}  // namespace symwalk::python
