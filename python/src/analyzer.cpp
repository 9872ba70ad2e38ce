#include "bindings.hpp"
#include "symwalk/smt.hpp"
#include "symwalk/width.hpp"

namespace symwalk::python {
namespace {

using ContextPtr = std::shared_ptr<Context>;

void take_in(Context& context, py::handle ranges, py::handle facts) {
  if (!ranges.is_none()) context.analyzer.bound(to_ranges(ranges));
  if (PyUnicode_Check(facts.ptr())) fail(Errc::type, "expected a list of facts, not one str");
  for (const py::handle fact : facts) context.analyzer.assume(context.read(fact));
}

/// A scope that opens when its `with` block does.
struct Assumptions {
  ContextPtr context;
  py::object ranges;
  py::tuple facts;
  std::vector<std::size_t> depths{};

  ContextPtr enter() {
    depths.push_back(context->analyzer.depth());
    context->analyzer.push();
    try {
      take_in(*context, ranges, facts);
    } catch (...) {
      leave();
      throw;
    }
    return context;
  }
  void leave() {
    if (depths.empty()) fail(Errc::invalid_argument, "these assumptions were not entered");
    while (context->analyzer.depth() > depths.back()) context->analyzer.pop();
    depths.pop_back();
  }
};

py::object decision(Verdict verdict) {
  if (verdict == Verdict::unknown) return py::none();
  return py::bool_(verdict == Verdict::always);
}

py::object handed_out(const Context& context, const std::optional<Expr>& expr) {
  return expr ? py::cast(context.hold(*expr)) : py::none();
}

py::list handed_out(const Context& context, const std::vector<Expr>& exprs) {
  return list_of(exprs, [&](Expr expr) { return context.hold(expr); });
}

py::object counterexample(Context& self, py::handle goal) {
  const std::optional<Point> point = self.analyzer.counterexample(self.read(goal));
  if (!point) return py::none();
  py::dict values;
  for (std::uint32_t i = 0; i < point->size(); ++i) {
    values[py::str((*point)[i].symbol.text())] = to_python((*point)[i].value);
  }
  return values;
}

/// A name stands for the symbol, whatever text it is.
Expr symbol_in(Context& context, py::handle symbol) {
  if (as_held(symbol) != nullptr) return context.read(symbol);
  const std::string name = to_name(symbol);
  const Expr known = context.program->find_symbol(name);
  return known.valid() ? known : context.program->symbol(name);
}

py::tuple symbolic_bounds(Context& self, py::handle expr, py::handle loops) {
  std::vector<Expr> symbols;
  for (const SymbolName& loop : to_names(loops))
    symbols.push_back(self.program->symbol(loop.text()));
  const SymbolicBounds<Expr> bounds = self.analyzer.symbolic_bounds(self.read(expr), symbols);
  return py::make_tuple(handed_out(self, bounds.lo), handed_out(self, bounds.hi));
}

void define_questions(py::class_<Context, ContextPtr>& type) {
  // One signature for all, so that pybind11's dispatcher is compiled once.
  using Question = py::object (*)(Context&, Expr);
  const auto define = [&type](const char* name, const char* doc, Question ask) {
    type.def(
        name, [ask](Context& self, py::handle expr) { return ask(self, self.read(expr)); },
        "expr"_a, doc);
  };
  define("range", "The values that the expression may take.",
         [](Context& self, Expr expr) { return py::cast(self.analyzer.range(expr)); });
  define("quick_range", "The range from the declared ranges alone: weaker, and much quicker.",
         [](Context& self, Expr expr) { return py::cast(self.analyzer.quick_range(expr)); });
  define("prove", "True if it holds at every point, False if at none, and None if undecided.",
         [](Context& self, Expr expr) { return decision(self.analyzer.prove(expr)); });
  define("holds", "Whether it is proved at every point.",
         [](Context& self, Expr expr) { return py::object(py::bool_(self.analyzer.holds(expr))); });
  define(
      "simplify", "An equal expression with the fewest divisions found.",
      [](Context& self, Expr expr) { return py::cast(self.hold(self.analyzer.simplify(expr))); });
  define("expand", "The simplified expression with products of sums multiplied out.",
         [](Context& self, Expr expr) { return py::cast(self.hold(self.analyzer.expand(expr))); });
  define("smt_proof", "An SMT-LIB script that is unsatisfiable only if the condition holds.",
         [](Context& self, Expr expr) { return py::cast(smt_proof(expr, self.analyzer).text); });

  type.def("counterexample", &counterexample, "goal"_a,
           "A checked point where the goal is false, or None if none was found.")
      .def(
          "multiple_of",
          [](Context& self, py::handle expr, py::handle divisor) {
            return decision(self.analyzer.multiple_of(self.read(expr), self.read(divisor)));
          },
          "expr"_a, "divisor"_a, "As `prove(expr % divisor == 0)`.")
      .def(
          "solve",
          [](Context& self, py::handle comparison, py::handle symbol) {
            return handed_out(self,
                              self.analyzer.solve(self.read(comparison), symbol_in(self, symbol)));
          },
          "comparison"_a, "symbol"_a, "An equivalent condition with the symbol alone on the left.")
      .def("symbolic_bounds", &symbolic_bounds, "expr"_a, "loops"_a,
           "Inclusive bounds that do not mention the loop variables; None where none was found.")
      .def(
          "stride",
          [](Context& self, py::handle expr, py::handle variable) {
            return self.hold(self.analyzer.stride(self.read(expr), symbol_in(self, variable)));
          },
          "expr"_a, "variable"_a, "The expression at `variable + 1`, less the expression.")
      .def(
          "vector_stride",
          [](Context& self, py::handle expr, py::handle variable, std::int64_t lanes) {
            return handed_out(
                self, self.analyzer.vector_stride(self.read(expr), symbol_in(self, variable), lanes)
                          .stride);
          },
          "expr"_a, "variable"_a, "lanes"_a,
          "The stride between the lanes of one aligned vector, or None if it is not known.")
      .def(
          "fits",
          [](Context& self, py::handle expr, int bits) {
            return check_width(self.read(expr), bits, self.analyzer).fits;
          },
          "expr"_a, "bits"_a, "Whether every intermediate integer is proved to fit that width.");
}

}  // namespace

Expr Context::read(py::handle source) const { return python::read(*program, source); }

ContextPtr to_context(py::handle given, const py::tuple& exprs) {
  if (py::isinstance<Context>(given)) return given.cast<ContextPtr>();
  auto context = std::make_shared<Context>();
  // An Expr knows its symbols' types, so it goes before the ranges; text learns them from those.
  for (const py::handle expr : exprs) {
    if (const Held* held = as_held(expr)) context->program->import(held->expr);
  }
  take_in(*context, given, py::tuple());
  return context;
}

void bind_analyzer(py::module_& module) {
  py::class_<Context, ContextPtr> type(module, "Analyzer",
                                       "Holds ranges and facts, and answers questions under them.");
  py::class_<Assumptions>(module, "Assumptions", "Ranges and facts that hold in a `with` block.")
      .def("__enter__", &Assumptions::enter)
      .def("__exit__", [](Assumptions& self, const py::args&) { self.leave(); });

  type.def(py::init([](py::handle ranges, py::handle facts, std::uint32_t steps) {
             auto context =
                 std::make_shared<Context>(std::make_shared<Program>(), Analyzer::Options{steps});
             take_in(*context, ranges, facts);
             return context;
           }),
           "ranges"_a = py::none(), "facts"_a = py::tuple(), py::kw_only(),
           "steps"_a = Analyzer::Options{}.steps)
      .def(
          "bound", [](Context& self, py::handle ranges) { take_in(self, ranges, py::tuple()); },
          "ranges"_a, "Narrows symbols' ranges, until the enclosing `assuming` block ends.")
      .def(
          "assume", [](Context& self, const py::args& facts) { take_in(self, py::none(), facts); },
          "Adds facts, until the enclosing `assuming` block ends.")
      .def(
          "assuming",
          [](ContextPtr self, const py::args& facts, py::object ranges) {
            return Assumptions{std::move(self), std::move(ranges), facts};
          },
          "ranges"_a = py::none(), "A context manager in which the facts and ranges hold.")
      .def_property_readonly(
          "facts", [](const Context& self) { return handed_out(self, self.analyzer.facts()); })
      .def(
          "contradiction",
          [](Context& self) { return handed_out(self, self.analyzer.contradiction()); },
          "Facts that no point satisfies together; empty if none were found.");
  define_questions(type);

  module.def(
      "range_of",
      [](py::handle expr, py::handle given) {
        const Ranges ranges = to_ranges(given);
        if (const Held* held = as_held(expr)) return range_of(held->expr, ranges);
        Program program;
        for (std::uint32_t i = 0; i < ranges.size(); ++i) {
          program.symbol(ranges[i].symbol.text(), ranges[i].value.type());
        }
        return range_of(read(program, expr), ranges);
      },
      "expr"_a, "ranges"_a = py::none(), "Bounds an expression node by node, with no Analyzer.");
  module.def(
      "cost_of",
      [](const Held& held) {
        const Cost cost = cost_of(held.expr);
        return py::make_tuple(cost.divisions, cost.others, cost.arithmetic);
      },
      "expr"_a, "What `simplify` lowers: (divisions, other operations, sums and products).");
}

}  // namespace symwalk::python
