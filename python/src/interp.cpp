// Handlers written in Python, as rows of a HandlerTable.

#include "bindings.hpp"
#include "symwalk/handler_table.hpp"

namespace symwalk::python {
namespace {

using Table = HandlerTable<py::object>;

py::tuple tuple_of_values(Table::Values values) {
  py::tuple tuple(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) tuple[i] = values[i];
  return tuple;
}

py::object call_with_arms(const py::object& method, Table::Arms arms) {
  // An arm points into the walk, and Python may keep its callable for longer than that.
  const auto live = std::make_shared<bool>(true);
  const detail::OnExit expire([&live] { *live = false; });
  return method(*list_of(arms, [&live](const Arm<py::object>& arm) {
    return py::cpp_function([live, arm] {
      if (!*live) fail(Errc::invalid_argument, "an arm was called after its handler returned");
      return arm();
    });
  }));
}

Table table_of(py::handle handler) {
  Table table([constant = py::object(handler.attr("constant"))](const Scalar& value) {
    return constant(to_python(value));
  });
  for (const OpInfo& op : std::span(op_table).first(op_count)) {
    const py::object method = py::getattr(handler, py::str(op.name), py::none());
    if (method.is_none()) continue;
    table.on(op.kind, [method](const Site&, Table::Values values) {
      return checked(PyObject_CallObject(method.ptr(), tuple_of_values(values).ptr()));
    });
  }
  // A handler that answers every name with a method has no list here.
  const py::object lazy = py::getattr(handler, "lazy", py::none());
  for (const SymbolName& name : to_names(PyCallable_Check(lazy.ptr()) != 0 ? py::none() : lazy)) {
    table.on_lazy(to_kind(name.text()),
                  [method = py::object(handler.attr(name.text().c_str()))](
                      const Site&, Table::Arms arms) { return call_with_arms(method, arms); });
  }
  if (const py::object rest = py::getattr(handler, "otherwise", py::none()); !rest.is_none()) {
    table.on_others([rest](const Site& site, Table::Values values) {
      return rest(site.op().name, *tuple_of_values(values));
    });
  }
  return table;
}

py::object walk(py::handle handler, py::handle values, const Held& held) {
  Env<py::object> env;
  for (const auto [symbol, value] : to_dict(values)) {
    env.set(to_name(symbol), py::reinterpret_borrow<py::object>(value));
  }
  if (const py::object make = py::getattr(handler, "symbol", py::none()); !make.is_none()) {
    env.set_default([make](Expr symbol) { return make(copy_of(symbol)); });
  }
  // The walker asks which nodes are shared, so the handler must not add to the Program under it.
  const Held own = copy_of(held.expr);
  const Table table = table_of(handler);
  return interp(table, env, own.expr);
}

}  // namespace

void bind_interp(py::module_& module) { module.def("walk", &walk, "handler"_a, "env"_a, "expr"_a); }

}  // namespace symwalk::python
