#include <algorithm>
#include <ranges>

#include "bindings.hpp"
#include "symwalk/guard_checker.hpp"
#include "symwalk/shape_env.hpp"

namespace symwalk::python {
namespace {

/// Guards are charged to Python's frames, and not to lines of this file.
constexpr Location nowhere;

/// Gives each type of symbolic value a Python class of its own.
template <Type>
struct Typed : SymNode {
  explicit Typed(const SymNode& node) : SymNode(node) {}
};

py::object wrap(const SymNode& node) {
  if (node.is_constant()) return to_python(node.constant());
  if (node.type() == Type::integer) return py::cast(Typed<Type::integer>(node));
  if (node.type() == Type::real) return py::cast(Typed<Type::real>(node));
  return py::cast(Typed<Type::boolean>(node));
}

std::optional<SymNode> try_node(py::handle value) {
  if (py::isinstance<SymNode>(value)) return value.cast<SymNode>();
  const std::optional<Scalar> scalar = try_scalar(value);
  return scalar ? std::optional(SymNode(*scalar)) : std::nullopt;
}

SymNode to_node(py::handle value) {
  return py::isinstance<SymNode>(value) ? value.cast<SymNode>() : SymNode(to_scalar(value));
}

SymNode node_in(ShapeEnv& env, py::handle term) {
  if (const Held* held = as_held(term)) return env.node(held->expr, nowhere);
  if (PyUnicode_Check(term.ptr())) return env.parse(std::string(py::str(term)), nowhere);
  return to_node(term);
}

Stack python_stack() {
  Stack stack;
  auto frame = py::module_::import("sys").attr("_getframe")();
  for (; !frame.is_none(); frame = frame.attr("f_back")) {
    const py::object code = frame.attr("f_code");
    const py::object line = frame.attr("f_lineno");
    // A file's name need not be valid UTF-8.
    const py::bytes file = code.attr("co_filename").attr("encode")("utf-8", "replace");
    stack.push_back({file, line.is_none() ? 0 : line.cast<std::uint32_t>(),
                     code.attr("co_name").cast<std::string>()});
  }
  std::ranges::reverse(stack);
  return stack;
}

py::object record(const char* name) { return py::module_::import("symwalk.records").attr(name); }

py::object guard_record(Expr expr, const Stack& stack, const std::string& message = {}) {
  const py::object make_frame = record("Frame");
  const py::list frames = list_of(stack, [&](const Frame& frame) {
    return make_frame(frame.file, frame.line, frame.function);
  });
  return record("Guard")(copy_of(expr), frames, message);
}

using Combine = std::function<SymNode(const SymNode&, const SymNode&)>;

SymNode difference(const SymNode& a, const SymNode& b) {
  const bool mixed = a.type() == Type::real && b.type() == Type::integer;
  const SymNode right = mixed ? SymNode::apply(Kind::to_float, {b}, nowhere) : b;
  return SymNode::apply(Kind::add, {a, SymNode::apply(Kind::neg, {right}, nowhere)}, nowhere);
}

SymNode exponential(const SymNode& a, const SymNode& b) {
  const bool real = a.type() == Type::real || b.type() == Type::real ||
                    (b.is_constant() && b.constant().integer().sign() < 0);
  return SymNode::apply(real ? Kind::pow : Kind::pow_by_natural, {a, b}, nowhere);
}

void define_combination(py::class_<SymNode>& type, const char* name, const char* reflected,
                        const Combine& combine) {
  for (const char* method : {name, reflected}) {
    if (method == nullptr) continue;
    type.def(method, [combine, swap = method != name](const SymNode& self, py::handle other) {
      const std::optional<SymNode> node = try_node(other);
      if (!node) return not_implemented();
      return wrap(swap ? combine(*node, self) : combine(self, *node));
    });
  }
}

py::object guarded(const SymNode& self) { return to_python(self.guard(nowhere)); }

void bind_symbolic_values(py::module_& module) {
  py::class_<SymNode> type(module, "SymValue", "A value of a trace. Testing it records a guard.");
  for (const Operator& op : binary_operators()) {
    define_combination(type, op.name, op.reflected, [kind = op.kind](const auto& a, const auto& b) {
      return SymNode::apply(kind, {a, b}, nowhere);
    });
  }
  define_combination(type, "__sub__", "__rsub__", difference);
  define_combination(type, "__pow__", "__rpow__", exponential);
  for (const Operator& op : unary_operators()) {
    type.def(op.name, [kind = op.kind](const SymNode& self) {
      return wrap(SymNode::apply(kind, {self}, nowhere));
    });
  }
  type.def("__round__", [](const SymNode& self, py::handle digits) {
    return wrap(SymNode::apply(Kind::round_decimal, {self, to_node(digits)}, nowhere));
  });
  type.def("__pos__", [](py::object self) { return self; });
  type.def_property_readonly("expr", [](const SymNode& self) { return copy_of(self.expr()); })
      .def_property_readonly("hint",
                             [](const SymNode& self) {
                               const std::optional<Scalar> hint = self.hint();
                               return hint ? to_python(*hint) : py::none();
                             })
      .def("simplified", [](const SymNode& self) { return wrap(self.simplified()); })
      .def("__bool__",
           [](const SymNode& self) {
             if (self.type() == Type::boolean) return guarded(self);
             return guarded(SymNode::apply(Kind::ne, {self, SymNode(Scalar(0))}, nowhere));
           })
      .def("__int__",
           [](const SymNode& self) -> py::object {
             if (self.type() != Type::real) return checked(PyNumber_Long(guarded(self).ptr()));
             return guarded(SymNode::apply(Kind::trunc_to_int, {self}, nowhere));
           })
      .def("__float__", [](const SymNode& self) -> py::object { return py::float_(guarded(self)); })
      .def("__repr__", &text_of<SymNode>);
  type.attr("__array_ufunc__") = py::none();
  py::class_<Typed<Type::integer>, SymNode>(module, "SymInt").def("__index__", &guarded);
  const py::class_<Typed<Type::real>, SymNode> floats(module, "SymFloat");
  const py::class_<Typed<Type::boolean>, SymNode> booleans(module, "SymBool");
}

std::vector<Word> checker_inputs(const GuardChecker& checker, py::handle values) {
  if (PyDict_Check(values.ptr())) return checker.inputs_from(to_point(values));
  const auto symbols = checker.guard_set().symbols();
  const py::tuple all(py::reinterpret_borrow<py::object>(values));
  if (all.size() != symbols.size()) {
    fail(Errc::arity, "this checker takes ", symbols.size(), " inputs, not ", all.size());
  }
  Point point;
  for (std::size_t i = 0; i < all.size(); ++i) point.set(symbols[i].name, to_scalar(all[i]));
  return checker.inputs_from(point);
}

bool accepts(const GuardChecker& checker, py::handle values) {
  // A tuple of plain integers, which is what a cache lookup has, needs no names.
  const auto symbols = checker.guard_set().symbols();
  detail::SmallVector<Word, 24> words;
  if (PyTuple_Check(values.ptr()) && py::len(values) == symbols.size()) {
    for (const py::handle value : py::reinterpret_borrow<py::tuple>(values)) {
      if (!PyLong_CheckExact(value.ptr()) || symbols[words.size()].range.type() != Type::integer)
        break;
      words.push_back(to_integer(value).to_int64());
    }
    if (words.size() == symbols.size()) return checker(words);
  }
  return checker(checker_inputs(checker, values));
}

void bind_guards(py::module_& module) {
  py::class_<GuardChecker>(module, "GuardChecker", "A compiled GuardSet.")
      .def("__call__", &accepts, "inputs"_a)
      .def(
          "explain",
          [](const GuardChecker& self, py::handle values) -> py::object {
            const std::optional<GuardFailure> failure = self.explain(checker_inputs(self, values));
            if (!failure) return py::none();
            return py::str(concat(*failure));
          },
          "inputs"_a, "Why the inputs are rejected; None if they are accepted.");
  py::class_<GuardSet>(module, "GuardSet", "The fewest guards found that accept the same inputs.")
      .def_property_readonly("guards",
                             [](const GuardSet& self) {
                               return list_of(self.guards(), [&](const GuardSet::Guard& guard) {
                                 return guard_record(guard.expr,
                                                     self.given()[guard.origins.at(0)].stack);
                               });
                             })
      .def_property_readonly("sources",
                             [](const GuardSet& self) {
                               return list_of(self.symbols(),
                                              [](const ShapeSymbol& each) { return each.source; });
                             })
      .def("compile", &GuardSet::compile)
      .def("to_c", [](const GuardSet& self) { return self.to_c(); })
      .def("to_python", [](const GuardSet& self) { return self.to_python(); })
      .def("__str__", &text_of<GuardSet>);
}

py::object create_symbol(ShapeEnv& env, const std::string& source, py::handle hint,
                         py::handle range) {
  const Scalar value = to_scalar(hint);
  if (value.type() == Type::boolean) {
    if (!range.is_none()) fail(Errc::invalid_argument, "the bool ", source, " takes no range");
    return wrap(env.create_bool(source, value.boolean(), nowhere).node());
  }
  if (value.type() == Type::real) {
    const Range within = range.is_none() ? FloatRange{} : to_range(range);
    return wrap(env.create_float(source, value.real(), within, nowhere).node());
  }
  const Range within = range.is_none() ? Range::at_least(0) : to_range(range);
  return wrap(env.create_symbol(source, value.integer().to_int64(), within, nowhere).node());
}

py::object create_unbacked(ShapeEnv& env, const std::string& source, py::handle given) {
  const Range range = to_range(given);
  if (range.type() == Type::boolean) return wrap(env.create_unbacked_bool(source, nowhere).node());
  return wrap(range.type() == Type::real ? env.create_unbacked_float(source, range, nowhere).node()
                                         : env.create_unbacked(source, range, nowhere).node());
}

py::tuple create_tensor(ShapeEnv& env, const std::string& source, py::handle sizes,
                        py::handle strides) {
  const auto words = [](py::handle values) {
    std::vector<std::int64_t> all;
    for (const py::handle value : values) all.push_back(to_integer(value).to_int64());
    return all;
  };
  const SymLayout layout = env.create_tensor(source, words(sizes), words(strides), nowhere);
  const auto wrap_int = [](const SymInt& value) { return wrap(value.node()); };
  return py::make_tuple(list_of(layout.sizes, wrap_int), list_of(layout.strides, wrap_int));
}

struct Suppression {
  ShapeEnv env;
  std::vector<std::shared_ptr<ShapeEnv::Scope>> scopes{};
};

void define_decisions(py::class_<ShapeEnv>& type) {
  using Decision = py::object (*)(ShapeEnv&, const SymNode&);
  const auto define = [&type](const char* name, const char* doc, Decision decide) {
    type.def(
        name, [decide](ShapeEnv& env, py::handle term) { return decide(env, node_in(env, term)); },
        "term"_a, doc);
  };
  define("value", "An Expr or text over this ShapeEnv's symbols, as a symbolic value.",
         [](ShapeEnv&, const SymNode& node) { return wrap(node); });
  define("evaluate", "The value at the hints, with a guard unless the facts decide it.",
         [](ShapeEnv& env, const SymNode& node) { return to_python(env.evaluate(node, nowhere)); });
  define(
      "statically_known_true", "Whether the facts prove it. This records nothing.",
      [](ShapeEnv& env, const SymNode& node) { return py::cast(env.statically_known_true(node)); });
  define("guard_or_false", "As `evaluate`, but False for an open question on unbacked symbols.",
         [](ShapeEnv& env, const SymNode& node) {
           return py::cast(env.guard_or_false(node, nowhere));
         });
  define("guard_or_true", "As `evaluate`, but True for an open question on unbacked symbols.",
         [](ShapeEnv& env, const SymNode& node) {
           return py::cast(env.guard_or_true(node, nowhere));
         });
  define("range", "The values that the facts so far allow.",
         [](ShapeEnv& env, const SymNode& node) { return py::cast(env.range(node)); });
}

}  // namespace

std::optional<py::object> apply_to_shapes(Kind kind, const py::tuple& operands) {
  bool symbolic = false;
  for (const py::handle operand : operands) symbolic |= py::isinstance<SymNode>(operand);
  if (!symbolic) return std::nullopt;
  std::vector<SymNode> nodes;
  for (const py::handle operand : operands) nodes.push_back(to_node(operand));
  return wrap(SymNode::apply(kind, nodes, nowhere));
}

void bind_shapes(py::module_& module) {
  bind_symbolic_values(module);
  bind_guards(module);
  py::class_<Suppression>(module, "Suppression", "Records and learns nothing in a `with` block.")
      .def("__enter__",
           [](Suppression& self) {
             self.scopes.push_back(std::make_shared<ShapeEnv::Scope>(self.env.suppress_guards()));
           })
      .def("__exit__", [](Suppression& self, const py::args&) {
        if (!self.scopes.empty()) self.scopes.pop_back();
      });

  py::class_<ShapeEnv> type(module, "ShapeEnv", "The symbols of one trace, and its guards.");
  define_decisions(type);
  type.def(py::init([](bool duck_sizing, bool specialize_zero_one) {
             return ShapeEnv(ShapeEnvOptions{duck_sizing, specialize_zero_one, python_stack});
           }),
           py::kw_only(), "duck_sizing"_a = false, "specialize_zero_one"_a = false)
      .def("create_symbol", &create_symbol, "source"_a, "hint"_a, "range"_a = py::none(),
           "An input of the hint's type. An int is at least 0 unless a range is given.")
      .def("create_unbacked", &create_unbacked, "source"_a, "range"_a = to_python(Type::integer),
           "A value that is known only when the program runs.")
      .def("create_tensor", &create_tensor, "source"_a, "sizes"_a, "strides"_a = py::tuple(),
           "The symbolic sizes and strides of an input; contiguous if no strides are given.")
      .def(
          "check",
          [](ShapeEnv& env, py::handle term, const std::string& message) {
            env.check(node_in(env, term), message, nowhere);
          },
          "term"_a, "message"_a = "", "Assumes the condition and keeps it as a run-time assertion.")
      .def("suppress_guards", [](const ShapeEnv& env) { return Suppression{env}; })
      .def_property_readonly("guards",
                             [](const ShapeEnv& env) {
                               return list_of(env.guards(), [](const ShapeGuard& guard) {
                                 return guard_record(guard.expr, guard.stack);
                               });
                             })
      .def_property_readonly("assertions",
                             [](const ShapeEnv& env) {
                               return list_of(env.assertions(), [](const RuntimeAssertion& each) {
                                 return guard_record(each.expr, each.stack, each.message);
                               });
                             })
      .def("guard_set", &ShapeEnv::guard_set,
           "The minimal set that accepts exactly the inputs on which the trace is valid.");
}

}  // namespace symwalk::python
