#pragma once

#include "bindings.hpp"

namespace symwalk::python {

/// The first two arguments of a printer or of `compile`: one expression or a list of them, and an
/// Analyzer or ranges.
struct Given {
  Given(py::handle sources, py::handle known)
      : several(PyList_Check(sources.ptr()) || PyTuple_Check(sources.ptr())) {
    const py::tuple all =
        several ? py::tuple(py::reinterpret_borrow<py::object>(sources)) : py::make_tuple(sources);
    context = to_context(known, all);
    for (const py::handle source : all) exprs.push_back(context->read(source));
  }

  bool several;
  std::shared_ptr<Context> context;
  std::vector<Expr> exprs;
};

}  // namespace symwalk::python
