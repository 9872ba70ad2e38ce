// Python's Expr. Each expression lives in a Program that it shares with those it was built from,
// so there is no global one, and memory goes back when the last of them dies.

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

#include "bindings.hpp"
#include "symwalk/builders.hpp"
#include "symwalk/evaluate.hpp"

namespace symwalk::python {
namespace {

constexpr std::array<Operator, 16> binary_table{{
    {"__add__", "__radd__", Kind::add},
    {"__mul__", "__rmul__", Kind::mul},
    {"__floordiv__", "__rfloordiv__", Kind::floordiv},
    {"__truediv__", "__rtruediv__", Kind::truediv},
    {"__mod__", "__rmod__", Kind::mod},
    {"__lshift__", "__rlshift__", Kind::lshift},
    {"__rshift__", "__rrshift__", Kind::rshift},
    {"__and__", "__rand__", Kind::bitwise_and},
    {"__or__", "__ror__", Kind::bitwise_or},
    {"__xor__", "__rxor__", Kind::bitwise_xor},
    {"__eq__", nullptr, Kind::eq},
    {"__ne__", nullptr, Kind::ne},
    {"__lt__", nullptr, Kind::lt},
    {"__le__", nullptr, Kind::le},
    {"__gt__", nullptr, Kind::gt},
    {"__ge__", nullptr, Kind::ge},
}};
constexpr std::array<Operator, 7> unary_table{{
    {"__neg__", nullptr, Kind::neg},
    {"__abs__", nullptr, Kind::abs},
    {"__invert__", nullptr, Kind::bitwise_not},
    {"__floor__", nullptr, Kind::floor_to_int},
    {"__ceil__", nullptr, Kind::ceil_to_int},
    {"__trunc__", nullptr, Kind::trunc_to_int},
    {"__round__", nullptr, Kind::round_to_int},
}};

using Build = std::function<Expr(std::span<const Expr>)>;

Held build_in(ProgramPtr program, std::span<const py::handle> operands, const Build& make) {
  detail::SmallVector<Expr, 4> nodes;
  for (const py::handle operand : operands) nodes.push_back(read(*program, operand));
  const Expr result = make(nodes);
  return {std::move(program), result};
}

/// Builds in the largest Program of an operation, so that only the smaller operands are copied. A
/// leaf's Program is never chosen, or a long-lived symbol would keep all that was built from it.
Held build_from(std::span<const py::handle> operands, const Build& make) {
  const Held* host = nullptr;
  for (const py::handle operand : operands) {
    const Held* held = as_held(operand);
    if (held == nullptr || held->expr.arity() == 0) continue;
    if (host == nullptr || held->program->size() > host->program->size()) host = held;
  }
  try {
    if (host != nullptr) return build_in(host->program, operands, make);
  } catch (const Error& error) {
    // The other use of the name may be in an expression that is not among the operands.
    if (error.code() != Errc::name_clash) throw;
  }
  return build_in(std::make_shared<Program>(), operands, make);
}

Build builder_of(Kind kind) {
  return [kind](std::span<const Expr> operands) { return build(kind, operands); };
}

void define_binary(py::class_<Held>& type, const char* name, const char* reflected,
                   const Build& make) {
  for (const char* method : {name, reflected}) {
    if (method == nullptr) continue;
    type.def(method, [make, swap = method != name](py::handle a, py::handle b) -> py::object {
      if (as_held(b) == nullptr && !try_scalar(b)) return not_implemented();
      return py::cast(build_from(swap ? std::array{b, a} : std::array{a, b}, make));
    });
  }
}

py::object apply_op(Kind kind, const py::args& operands) {
  if (std::optional<py::object> value = apply_to_shapes(kind, operands)) return *std::move(value);
  const std::vector<py::handle> handles(operands.begin(), operands.end());
  return py::cast(build_from(handles, builder_of(kind)));
}

bool truth_of(const Held& self) {
  Analyzer analyzer;
  const Expr expr = analyzer.program().import(self.expr);
  const Verdict verdict = analyzer.prove(expr.type() == Type::boolean ? expr : expr != 0);
  if (verdict == Verdict::unknown) {
    fail(Errc::indeterminate, "the truth of ", excerpt(expr), " is not decided; ask an Analyzer, ",
         "combine conditions with & | ~, or compare structure with same_as");
  }
  return verdict == Verdict::always;
}

/// One row for each node, so that sharing survives and depth costs no recursion: a constant is its
/// value, a symbol is (name, type), and an operation is (op, rows of its operands...).
py::tuple rows_of(const Held& self) {
  const std::vector<Expr> nodes = nodes_of(self.expr);
  std::unordered_map<std::uint32_t, std::size_t> places;
  py::tuple rows(nodes.size());
  for (const Expr node : nodes) {
    const std::size_t place = places.size();
    places.emplace(node.id(), place);
    if (node.kind() == Kind::constant) {
      rows[place] = to_python(node.value());
    } else if (node.kind() == Kind::symbol) {
      rows[place] = py::make_tuple(node.name(), to_python(node.type()));
    } else {
      py::tuple row(node.arity() + 1);
      row[0] = info(node.kind()).name;
      for (std::size_t i = 0; i < node.arity(); ++i) row[i + 1] = places.at(node.operand(i).id());
      rows[place] = row;
    }
  }
  return rows;
}

Held from_rows(const py::tuple& rows) {
  const auto program = std::make_shared<Program>();
  std::vector<Expr> nodes;
  for (const py::handle item : rows) {
    if (!PyTuple_Check(item.ptr())) {
      nodes.push_back(program->constant(to_scalar(item)));
      continue;
    }
    const auto row = py::reinterpret_borrow<py::tuple>(item);
    const auto name = row[0].cast<std::string>();
    if (PyType_Check(py::object(row[1]).ptr())) {
      nodes.push_back(program->symbol(name, to_type(row[1])));
      continue;
    }
    std::vector<Expr> operands;
    for (std::size_t i = 1; i < row.size(); ++i) {
      operands.push_back(nodes.at(row[i].cast<std::size_t>()));
    }
    nodes.push_back(program->apply(to_kind(name), operands));
  }
  return {program, nodes.at(nodes.size() - 1)};
}

std::uint64_t hash_of(const Held& self) {
  std::uint64_t hash = 0;
  const auto take = [&hash](std::uint64_t word) {
    hash = (std::rotl(hash, 23) ^ word) * 0x9E3779B97F4A7C15U;
  };
  std::unordered_map<std::uint32_t, std::uint64_t> hashes;
  for (const Expr node : nodes_of(self.expr)) {
    hash = 1;
    take(static_cast<std::uint64_t>(node.kind()));
    if (node.kind() == Kind::constant) take(node.value().integer().hash());
    if (node.kind() == Kind::symbol) take(std::hash<std::string>()(node.name()));
    for (const Expr operand : node.operands()) take(hashes.at(operand.id()));
    hashes.emplace(node.id(), hash);
  }
  return hash >> 1U;
}

bool same_as(const Held& self, const Held& other) {
  if (self.program == other.program) return self.expr.is(other.expr);
  try {
    Program both;
    return both.import(self.expr).is(both.import(other.expr));
  } catch (const Error& error) {
    if (error.code() != Errc::name_clash) throw;
    return false;
  }
}

Held substituted(const Held& self, py::handle replacements) {
  const auto program = std::make_shared<Program>();
  Env<Expr> env;
  for (const auto [symbol, value] : to_dict(replacements)) {
    env.set(to_name(symbol), read(*program, value));
  }
  return {program, substitute(*program, self.expr, env)};
}

py::object evaluated(const Held& self, py::handle values, const py::kwargs& named) {
  Point point = to_point(values);
  for (const auto [name, value] : named) point.set(to_name(name), to_scalar(value));
  return to_python(evaluate(self.expr, point));
}

Held parsed(const py::str& text, py::handle types) {
  const auto program = std::make_shared<Program>();
  for (const auto [name, type] : to_dict(types)) program->symbol(to_name(name), to_type(type));
  return {program, read(*program, text)};
}

template <class Nodes>
py::tuple tuple_of(const Held& parent, const Nodes& nodes) {
  return py::tuple(list_of(nodes, [&](Expr node) { return Held{parent.program, node}; }));
}

void define_operators(py::class_<Held>& type) {
  for (const Operator& op : binary_operators()) {
    define_binary(type, op.name, op.reflected, builder_of(op.kind));
  }
  define_binary(type, "__sub__", "__rsub__", [](auto both) { return subtract(both[0], both[1]); });
  define_binary(type, "__pow__", "__rpow__", [](auto both) { return power(both[0], both[1]); });
  for (const Operator& op : unary_operators()) {
    type.def(op.name, [make = builder_of(op.kind)](py::handle self) {
      return build_from({&self, 1}, make);
    });
  }
  type.def("__round__", [](py::handle self, py::handle digits) {
    return build_from(std::array{self, digits}, builder_of(Kind::round_decimal));
  });
  type.def("__pos__", [](py::object self) { return self; });
}

}  // namespace

std::span<const Operator> binary_operators() { return binary_table; }
std::span<const Operator> unary_operators() { return unary_table; }

const Held* as_held(py::handle object) {
  static PyTypeObject* const type = py::detail::get_type_info(typeid(Held))->type;
  return Py_TYPE(object.ptr()) == type ? &object.cast<const Held&>() : nullptr;
}

Expr read(Program& program, py::handle source) {
  if (const Held* held = as_held(source)) return program.import(held->expr);
  if (PyUnicode_Check(source.ptr())) return program.parse(std::string(py::str(source)));
  if (const std::optional<Scalar> value = try_scalar(source)) return program.constant(*value);
  fail(Errc::type, "expected an Expr, a number or expression text, not ", class_name(source));
}

Held copy_of(Expr expr) {
  const auto program = std::make_shared<Program>();
  return {program, program->import(expr)};
}

std::vector<Expr> nodes_of(Expr root) {
  std::vector<Expr> nodes;
  std::unordered_set<std::uint32_t> seen;
  std::vector<std::pair<Expr, std::uint32_t>> path{{root, 0}};
  while (!path.empty()) {
    auto& [node, next] = path.back();
    if (next == node.arity()) {
      nodes.push_back(node);
      path.pop_back();
    } else if (const Expr operand = node.operand(next++); seen.insert(operand.id()).second) {
      path.emplace_back(operand, 0);
    }
  }
  return nodes;
}

void bind_expr(py::module_& module) {
  py::class_<Held> type(module, "Expr", "An immutable expression, kept as it was written.",
                        py::is_final());
  define_operators(type);
  type.def_property_readonly("op", [](const Held& self) { return info(self.expr.kind()).name; })
      .def_property_readonly("type", [](const Held& self) { return to_python(self.expr.type()); })
      .def_property_readonly("args",
                             [](const Held& self) { return tuple_of(self, self.expr.operands()); })
      .def_property_readonly("symbols",
                             [](const Held& self) { return tuple_of(self, symbols_of(self.expr)); })
      .def_property_readonly("name",
                             [](const Held& self) -> py::object {
                               if (self.expr.kind() != Kind::symbol) return py::none();
                               return py::str(self.expr.name());
                             })
      .def_property_readonly("value",
                             [](const Held& self) -> py::object {
                               if (self.expr.kind() != Kind::constant) return py::none();
                               return to_python(self.expr.value());
                             })
      .def("same_as", &same_as, "other"_a, "Whether the two have the same structure.")
      .def("subs", &substituted, "replacements"_a, "The expression with symbols replaced at once.")
      .def("evaluate", &evaluated, "values"_a = py::none(), py::pos_only(),
           "The exact value at a point.")
      .def("__bool__", &truth_of)
      .def("__hash__", &hash_of)
      .def("__str__", [](const Held& self) { return to_text(self.expr); })
      .def("__repr__", [](const Held& self) { return excerpt(self.expr, 10'000); })
      .def(py::pickle(&rows_of, &from_rows))
      // Without this, pickle's protocols 0 and 1 would try to construct pybind11's base class.
      .def("__reduce__", [](const py::object& self) {
        return py::make_tuple(py::module_::import("copyreg").attr("__newobj__"),
                              py::make_tuple(py::type::of(self)), self.attr("__getstate__")());
      });
  // NumPy's scalars then leave `numpy.int64(2) * x` to us.
  type.attr("__array_ufunc__") = py::none();

  module.def(
      "symbol",
      [](const py::str& name, py::handle symbol_type) {
        const auto program = std::make_shared<Program>();
        return Held{program, program->symbol(std::string(name), to_type(symbol_type))};
      },
      "name"_a, "type"_a = to_python(Type::integer), "The symbol of that name, which is any text.");
  module.def(
      "constant",
      [](py::handle value) {
        const auto program = std::make_shared<Program>();
        return Held{program, program->constant(to_scalar(value))};
      },
      "value"_a, "A number or a truth value as an expression.");
  module.def("parse", &parsed, "text"_a, "types"_a = py::none(),
             "Reads expression text. A symbol that `types` lacks is an integer.");

  py::module_ ops = module.def_submodule("ops", "One builder for each op, under the op's name.");
  py::dict spellings;
  for (const OpInfo& op : std::span(op_table).first(op_count)) {
    const std::string name(op.name);
    ops.def(name.c_str(), [kind = op.kind](const py::args& args) { return apply_op(kind, args); });
    spellings[name.c_str()] = py::str(op.spellings).attr("split")();
  }
  module.attr("spellings") = spellings;
}

}  // namespace symwalk::python
