#include "bindings.hpp"

PYBIND11_MODULE(_core, module) {  // NOLINT: the macro's names and statics are pybind11's.
  using namespace symwalk::python;
  module.attr("__version__") = SYMWALK_VERSION;
  // The yardstick of the benchmark of calls.
  module.def("empty_call", [] {});
  bind_values(module);
  bind_expr(module);
  bind_analyzer(module);
  bind_printers(module);
  bind_compiled(module);
  bind_interp(module);
  bind_shapes(module);
  bind_sympy(module);
}
