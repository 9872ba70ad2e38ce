// Compiled evaluators. Arrays cross by the buffer protocol, so NumPy is needed only to make
// results.

#include <array>
#include <deque>

#include "given.hpp"
#include "symwalk/compile.hpp"

namespace symwalk::python {
namespace {

struct Evaluator {
  Compiled code;
  /// Whether it was compiled from a list, and so gives a tuple.
  bool several;

  [[nodiscard]] py::object pack(const py::list& results) const {
    return several ? py::object(py::tuple(results)) : py::object(results[0]);
  }
};

py::object call_exactly(const Evaluator& self, const py::args& args, const py::kwargs& named) {
  const auto parameters = self.code.parameters();
  if (args.size() + named.size() != parameters.size()) {
    fail(Errc::arity, "this evaluator takes ", parameters.size(), " arguments, not ",
         args.size() + named.size());
  }
  Point point = to_point(named);
  for (std::size_t i = 0; i < args.size(); ++i) {
    const std::string& name = parameters[i].name;
    if (point.find(name) != nullptr) fail(Errc::arity, name, " was given twice");
    point.set(name, to_scalar(args[i]));
  }
  return self.pack(
      list_of(self.code.evaluate(point), [](const Scalar& value) { return to_python(value); }));
}

bool read_word(PyObject* value, Type type, Word& word) {
  if (type == Type::integer) {
    if (!PyLong_CheckExact(value)) return false;
    int overflow = 0;
    word = PyLong_AsLongLongAndOverflow(value, &overflow);
    return overflow == 0;
  }
  if (type == Type::boolean) {
    word = value == Py_True ? 1 : 0;
    return PyBool_Check(value);
  }
  if (!PyFloat_CheckExact(value)) return false;
  word = real_to_word(PyFloat_AS_DOUBLE(value));
  return true;
}

PyObject* word_object(Word word, Type type) {
  if (type == Type::integer) return PyLong_FromLongLong(word);
  return type == Type::real ? PyFloat_FromDouble(word_to_real(word)) : PyBool_FromLong(word);
}

/// The call in machine words; null where only the exact evaluator can answer, or say why not.
PyObject* call_in_words(const Evaluator& self, std::span<PyObject* const> args) {
  const auto parameters = self.code.parameters();
  const auto types = self.code.result_types();
  if (args.size() != parameters.size()) return nullptr;
  std::array<Word, 32> few;
  std::vector<Word> many;
  if (args.size() + types.size() > few.size()) many.resize(args.size() + types.size());
  Word* const words = many.empty() ? few.data() : many.data();
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (!read_word(args[i], parameters[i].type, words[i])) return nullptr;
  }
  const std::span results(words + args.size(), types.size());
  self.code.run({words, args.size()}, results);
  if (!self.several) return word_object(results[0], types[0]);
  py::tuple values(types.size());
  for (std::size_t i = 0; i < types.size(); ++i) {
    values[i] = checked(word_object(results[i], types[i]));
  }
  return values.release().ptr();
}

/// Calls go past pybind11's dispatcher, which costs more than the evaluation. CPython looks for
/// this function in each instance.
struct CallableInstance {
  py::detail::instance instance;
  vectorcallfunc call;
};

PyObject* vector_call(PyObject* self, PyObject* const* args, std::size_t count, PyObject* names) {
  if (names == nullptr) {
    try {
      const auto holder =
          reinterpret_cast<CallableInstance*>(self)->instance.get_value_and_holder();
      const std::span given(args, static_cast<std::size_t>(PyVectorcall_NARGS(count)));
      if (PyObject* value = call_in_words(*holder.value_ptr<Evaluator>(), given)) return value;
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // The exact call meets the same error and translates it, or gives the wider value.
    }
  }
  const auto exact =
      py::reinterpret_steal<py::object>(PyObject_GetAttrString(self, "_call_exactly"));
  return exact ? PyObject_Vectorcall(exact.ptr(), args, count, names) : nullptr;
}

PyObject* first_call(PyObject* self, PyObject* args, PyObject* named) {
  auto* const callable = reinterpret_cast<CallableInstance*>(self);
  if (!callable->instance.get_value_and_holder().holder_constructed()) {
    PyErr_SetString(PyExc_TypeError, "a Compiled comes from symwalk.compile");
    return nullptr;
  }
  callable->call = vector_call;
  return PyVectorcall_Call(self, args, named);
}

void make_callable(PyHeapTypeObject* heap) {
  PyTypeObject& type = heap->ht_type;
  type.tp_basicsize = sizeof(CallableInstance);
  type.tp_vectorcall_offset = offsetof(CallableInstance, call);
  type.tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
  type.tp_call = first_call;
}

/// Borrows the memory of arrays of one shape, for as long as it lives.
class Arrays {
 public:
  Arrays() = default;
  explicit Arrays(std::vector<py::ssize_t> shape) : shape_(std::move(shape)) {}

  template <class Column>
  Column borrow(py::handle array, const std::string& what) {
    if (PyObject_CheckBuffer(array.ptr()) == 0) {
      fail(Errc::type, what, " must be an array, not ", class_name(array));
    }
    const py::buffer_info& view = views_.emplace_back(
        py::reinterpret_borrow<py::buffer>(array).request(std::same_as<Column, OutputColumn>));
    if (!shape_) shape_ = view.shape;
    if (view.shape != *shape_)
      fail(Errc::invalid_argument, what, " differs in shape from the rest");
    if (PyBuffer_IsContiguous(view.view(), 'C') == 0 ||
        (view.itemsize > 0 && std::bit_cast<std::intptr_t>(view.ptr) % view.itemsize != 0)) {
      fail(Errc::invalid_argument, what,
           " is not contiguous and aligned, and is never copied silently; pass its copy()");
    }
    const auto size = static_cast<std::size_t>(view.size);
    const std::string_view format =
        std::string_view(view.format)
            .substr(view.format.find_first_not_of(
                std::endian::native == std::endian::little ? "@=<" : "@=>"));
    if (format == "d") return {static_cast<double*>(view.ptr), size};
    if (format == "?") return {static_cast<bool*>(view.ptr), size};
    if ((format == "l" || format == "q") && view.itemsize == 8) {
      return {static_cast<std::int64_t*>(view.ptr), size};
    }
    fail(Errc::type, what, " must hold int64, float64 or bool, and is never copied silently; ",
         "convert it with astype()");
  }

  /// The caller's arrays in `out`, or new ones.
  py::list results(const Evaluator& self, const py::object& out,
                   std::vector<OutputColumn>& columns) {
    py::list arrays;
    if (out.is_none()) {
      const py::list shape = list_of(shape_.value(), [](py::ssize_t size) { return size; });
      arrays = list_of(self.code.result_types(), [&](Type type) {
        const std::array dtypes{"int64", "float64", "bool"};
        return py::module_::import("numpy").attr("empty")(shape,
                                                          dtypes.at(std::to_underlying(type)));
      });
    } else {
      arrays = py::list(self.several ? out : py::make_tuple(out));
    }
    for (const py::handle array : arrays) columns.push_back(borrow<OutputColumn>(array, "out"));
    return arrays;
  }

 private:
  std::deque<py::buffer_info> views_;
  std::optional<std::vector<py::ssize_t>> shape_;
};

py::object map_arrays(const Evaluator& self, py::handle values, const py::object& out,
                      unsigned threads) {
  Arrays arrays;
  Point fixed;
  std::vector<NamedColumn> columns;
  for (const auto [symbol, value] : to_dict(values)) {
    const std::string name = to_name(symbol);
    if (const std::optional<Scalar> scalar = try_scalar(value)) {
      fixed.set(name, *scalar);
    } else {
      columns.push_back({name, arrays.borrow<InputColumn>(value, name)});
    }
  }
  if (columns.empty()) fail(Errc::invalid_argument, "map needs an array; for one point, call it");
  std::vector<OutputColumn> outputs;
  const py::list results = arrays.results(self, out, outputs);
  {
    const py::gil_scoped_release release;
    self.code.map(columns, fixed, outputs, {threads});
  }
  return self.pack(results);
}

py::object tabulate_loops(const Evaluator& self, py::handle extents, py::handle values,
                          const py::object& out, unsigned threads) {
  std::vector<Loop> loops;
  std::vector<py::ssize_t> shape;
  for (const auto [symbol, extent] : to_dict(extents)) {
    loops.push_back({to_name(symbol), to_integer(extent).to_int64()});
    shape.push_back(loops.back().extent);
  }
  count_points(loops);
  const Point fixed = to_point(values);
  Arrays arrays(shape);
  std::vector<OutputColumn> outputs;
  const py::list results = arrays.results(self, out, outputs);
  {
    const py::gil_scoped_release release;
    self.code.tabulate(loops, fixed, outputs, {threads});
  }
  return self.pack(results);
}

Evaluator compile_given(py::handle exprs, py::handle known, py::handle parameters,
                        const std::string& backend) {
  const Given given(exprs, known);
  for (const Backend each : {Backend::jit, Backend::vm, Backend::exact}) {
    if (backend_name(each) != backend) continue;
    return {compile(given.exprs, given.context->analyzer, {to_names(parameters), each}),
            given.several};
  }
  fail(Errc::invalid_argument, "the backend is 'jit', 'vm' or 'exact', not '", backend, "'");
}

}  // namespace

void bind_compiled(py::module_& module) {
  py::class_<Evaluator>(module, "Compiled", "A quick evaluator that threads may share.",
                        py::custom_type_setup(make_callable), py::is_final())
      .def("_call_exactly", &call_exactly)
      .def_property_readonly("parameters",
                             [](const Evaluator& self) {
                               return list_of(self.code.parameters(),
                                              [](const auto& each) { return each.name; });
                             })
      .def_property_readonly(
          "backend", [](const Evaluator& self) { return backend_name(self.code.backend()); })
      .def("map", &map_arrays, "values"_a, py::kw_only(), "out"_a = py::none(), "threads"_a = 1,
           "Evaluates at each element of the arrays among the values; the numbers stay fixed.")
      .def("tabulate", &tabulate_loops, "loops"_a, "values"_a = py::none(), py::kw_only(),
           "out"_a = py::none(), "threads"_a = 1,
           "Evaluates at each point of a loop nest, given as extents from the outermost loop in.");
  module.def("compile", &compile_given, "exprs"_a, "given"_a = py::none(), py::kw_only(),
             "parameters"_a = py::none(), "backend"_a = "jit",
             "Compiles an expression, or a list of them. `given` is an Analyzer or ranges.");
}

}  // namespace symwalk::python
