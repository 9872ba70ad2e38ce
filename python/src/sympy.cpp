// The walks between SymPy's trees and a Program. Which class is which op is told by sympy.py.

#include <unordered_map>

#include "bindings.hpp"
#include "graph/exact_rounding.hpp"
#include "symwalk/builders.hpp"
#include "symwalk/detail/on_exit.hpp"
#include "symwalk/limits.hpp"

namespace symwalk::python {
namespace {

/// How the objects of one class are read. Any but `op` is named by `Dialect.rule`.
enum class Rule : std::uint8_t {
  op,
  sum,
  product,
  power,
  integer,
  number,
  symbol,
  exact_floor,
  exact_ceiling,
  piecewise,
  ite,
  rewrite,
};

constexpr std::array<std::string_view, 12> rule_names{
    "",       "add",         "mul",           "power",     "integer", "number",
    "symbol", "exact_floor", "exact_ceiling", "piecewise", "ite",     "rewrite"};

class Converter {
 public:
  explicit Converter(py::object dialect)
      : dialect_(std::move(dialect)),
        opaque_(dialect_.attr("is_opaque")),
        integers_only_(py::bool_(dialect_.attr("integers_only"))) {}

  Held read_root(py::handle object) { return {program_, read_node(object)}; }

  py::object write_root(const Held& held) { return write_node(program_->import(held.expr)); }

  /// What each symbol of the expression stands for.
  py::dict leaves(const Held& held) {
    py::dict found;
    for (const Expr symbol : symbols_of(program_->import(held.expr))) {
      found[py::str(symbol.name())] = write_node(symbol);
    }
    return found;
  }

  [[nodiscard]] std::shared_ptr<Context> analyzer() const {
    return std::make_shared<Context>(program_);
  }
  [[nodiscard]] std::size_t size() const { return seen_.size() + program_->size(); }

 private:
  struct Class {
    py::object type;
    Rule rule = Rule::op;
    Kind kind = Kind::constant;
  };
  struct Seen {
    py::object object;  ///< Held, so that no other object takes its address.
    Expr expr;
    /// Made of integers by sums, products and whole powers alone, so `floor` reads it exactly.
    bool rational = false;
  };

  const Class& class_of(py::handle object) {
    if (const auto at = classes_.find(Py_TYPE(object.ptr())); at != classes_.end())
      return at->second;
    Class found{py::type::of(object)};
    const auto name = dialect_.attr("rule")(found.type).cast<std::string>();
    if (const auto* at = std::ranges::find(rule_names, name); at != rule_names.end()) {
      found.rule = static_cast<Rule>(at - rule_names.begin());
    } else {
      found.kind = to_kind(name);
    }
    return classes_.emplace(Py_TYPE(object.ptr()), std::move(found)).first->second;
  }

  Expr read_node(py::handle object) { return visit(object).expr; }

  /// Objects are remembered by address: SymPy's own hashing and comparison run in Python, and cost
  /// more than reading a node again.
  const Seen& visit(py::handle object) {
    if (const auto at = seen_.find(object.ptr()); at != seen_.end()) return at->second;
    const detail::OnExit leave([this] { --depth_; });
    if (++depth_ > limits::nesting) {
      fail(Errc::limit, "the SymPy expression is nested more than ", limits::nesting, " deep");
    }
    Seen seen{py::reinterpret_borrow<py::object>(object), {}};
    fill(seen);
    if (integers_only_ && seen.expr.type() == Type::real) {
      fail(Errc::unsupported, excerpt(seen.expr), " is a float");
    }
    seen.rational = seen.rational || seen.expr.type() == Type::integer;
    return seen_.emplace(object.ptr(), std::move(seen)).first->second;
  }

  void fill(Seen& seen) {
    const py::handle object = seen.object;
    const Class& how = class_of(object);
    if (how.rule == Rule::integer) {
      seen.expr = program_->constant(to_integer(object.attr(numerator_)));
    } else if (how.rule == Rule::number) {
      read_number(seen);
    } else if (how.rule == Rule::sum || how.rule == Rule::product || how.rule == Rule::power) {
      read_arithmetic(seen, how.rule);
    } else if (how.rule == Rule::symbol || (!opaque_.is_none() && py::bool_(opaque_(object)))) {
      seen.expr = read_symbol(object, false);
    } else {
      seen.expr = read_call(object, how);
    }
  }

  [[gnu::noinline]] void read_number(Seen& seen) {
    const py::object value = dialect_.attr("number")(seen.object);
    seen.rational = PyTuple_Check(value.ptr());
    seen.expr = seen.rational ? truediv(read(*program_, value[py::int_(0)]),
                                        read(*program_, value[py::int_(1)]))
                              : program_->constant(to_scalar(value));
  }

  /// Different SymPy symbols may have one name, and stay different here.
  [[gnu::noinline]] Expr read_symbol(py::handle object, bool condition) {
    if (symbols_.contains(object)) return {*program_, symbols_[object].cast<std::uint32_t>()};
    const py::tuple described = dialect_.attr("describe")(object, condition);
    const auto stem = described[0].cast<std::string>();
    std::string name = stem;
    while (program_->find_symbol(name).valid() && written(program_->find_symbol(name))) {
      name = concat(stem, '_', ++renamed_);
    }
    const Expr symbol = program_->symbol(name, to_type(described[1]));
    symbols_[object] = symbol.id();
    written(symbol) = py::reinterpret_borrow<py::object>(object);
    return symbol;
  }

  Expr read_condition(py::handle object) {
    return class_of(object).rule == Rule::symbol ? read_symbol(object, true) : read_node(object);
  }

  /// SymPy has no division: a quotient is a product with a fraction or with negative powers. Those
  /// become one division here, and never a rounded reciprocal.
  void read_arithmetic(Seen& seen, Rule rule) {
    const py::tuple args = seen.object.attr(args_);
    std::vector<Expr> above;
    std::vector<Expr> below;
    seen.rational = true;
    const auto take = [&](py::handle object) {
      const Seen& operand = visit(object);
      seen.rational = seen.rational && operand.rational;
      return operand.expr;
    };
    if (rule == Rule::power) {
      seen.expr = raised(take(args[0]), args[1], seen.rational);
      return;
    }
    for (const py::handle arg : args) {
      const Expr operand = take(arg);
      const Rule inner = class_of(arg).rule;
      if (rule == Rule::product && (inner == Rule::number || inner == Rule::power) &&
          (operand.kind() == Kind::int_truediv || operand.kind() == Kind::truediv)) {
        if (!is_one(operand.operand(0))) above.push_back(operand.operand(0));
        below.push_back(operand.operand(1));
      } else {
        above.push_back(operand);
      }
    }
    if (above.empty()) above.push_back(program_->constant(1));
    seen.expr = fold(rule == Rule::sum ? Kind::add : Kind::mul, above);
    if (!below.empty()) seen.expr = truediv(seen.expr, fold(Kind::mul, below));
  }

  static bool is_one(Expr expr) {
    return expr.kind() == Kind::constant &&
           (expr.value() == Scalar(1) || expr.value() == Scalar(1.0));
  }

  Expr fold(Kind kind, std::span<const Expr> operands) {
    return operands.size() == 1 ? operands[0] : program_->apply(kind, operands);
  }

  [[gnu::noinline]] Expr raised(Expr base, py::handle written_exponent, bool& rational) {
    const Expr exponent = read_node(written_exponent);
    if (exponent.kind() == Kind::constant && exponent.type() == Type::integer) {
      const Integer count = exponent.value().integer();
      if (count.sign() >= 0) return power(base, exponent);
      return truediv(1, count == -1 ? base : power(base, program_->constant(-count)));
    }
    if (base.type() == Type::integer && exponent.type() == Type::integer) {
      const py::object parts = dialect_.attr("exponent_parts")(written_exponent);
      if (parts.is_none()) return power(base, exponent);
      const Expr above = read_node(parts[py::int_(0)]);
      const Expr below = power(base, read_node(parts[py::int_(1)]));
      return above.kind() == Kind::constant ? truediv(1, below)
                                            : truediv(power(base, above), below);
    }
    rational = false;
    if (exponent.is(truediv(program_->constant(1), 2))) return sqrt(base);
    return power(base, exponent);
  }

  Expr read_call(py::handle object, const Class& how) {
    if (how.rule == Rule::rewrite) return read_node(dialect_.attr("rewrite")(object));
    const py::tuple args = object.attr(args_);
    if (how.rule == Rule::exact_floor || how.rule == Rule::exact_ceiling) {
      const Kind kind = how.rule == Rule::exact_floor ? Kind::floor_to_int : Kind::ceil_to_int;
      const Seen& operand = visit(args[0]);
      return operand.rational && operand.expr.type() == Type::real
                 ? round_exactly(kind, operand.expr)
                 : program_->apply(kind, {operand.expr});
    }
    std::vector<Expr> operands;
    for (const py::handle arg : args) {
      if (how.rule == Rule::piecewise) {
        const py::tuple pair = arg.attr(args_);
        operands.push_back(read_node(pair[0]));
        operands.push_back(read_condition(pair[1]));
      } else {
        const bool condition = how.rule == Rule::ite || info(how.kind).typing == Typing::logical ||
                               (how.kind == Kind::where && operands.empty());
        operands.push_back(condition ? read_condition(arg) : read_node(arg));
      }
    }
    if (how.rule == Rule::op) return program_->apply(how.kind, operands);
    return program_->apply(how.rule == Rule::ite ? Kind::where : Kind::piecewise, operands);
  }

  py::object& written(Expr node) {
    if (written_.size() <= node.id()) written_.resize(program_->size());
    return written_[node.id()];
  }

  py::object write_node(Expr node) {
    if (const py::object& known = written(node)) return known;
    py::object object;
    if (node.kind() == Kind::constant) {
      object = dialect_.attr("constant")(to_python(node.value()));
    } else if (node.kind() == Kind::symbol) {
      object = dialect_.attr("symbol")(node.name(), to_python(node.type()));
      symbols_[object] = node.id();
    } else {
      const py::tuple operands(node.arity());
      for (std::size_t i = 0; i < node.arity(); ++i) operands[i] = write_node(node.operand(i));
      object = checked(PyObject_CallObject(builder(node).ptr(), operands.ptr()));
    }
    return written(node) = object;
  }

  const py::object& builder(Expr node) {
    py::object& known = builders_.at(static_cast<std::size_t>(node.kind()))
                            .at(static_cast<std::size_t>(node.type()));
    if (!known) known = dialect_.attr("builder")(info(node.kind()).name, to_python(node.type()));
    return known;
  }

  ProgramPtr program_ = std::make_shared<Program>();
  py::object dialect_;
  py::object opaque_;
  bool integers_only_;
  py::str args_ = checked(PyUnicode_InternFromString("_args"));
  py::str numerator_ = checked(PyUnicode_InternFromString("p"));
  std::uint32_t depth_ = 0;
  std::uint32_t renamed_ = 0;
  std::unordered_map<PyTypeObject*, Class> classes_;
  std::unordered_map<PyObject*, Seen> seen_;
  py::dict symbols_;
  std::vector<py::object> written_;
  std::array<std::array<py::object, 3>, op_count> builders_;
};

}  // namespace

void bind_sympy(py::module_& module) {
  py::class_<Converter>(module, "Converter", "Converts from and to SymPy, and remembers both.")
      .def(py::init<py::object>(), "dialect"_a)
      .def("from_sympy", &Converter::read_root, "expr"_a)
      .def("to_sympy", &Converter::write_root, "expr"_a)
      .def("leaves", &Converter::leaves, "expr"_a,
           "The SymPy object that each symbol of the expression stands for, by name.")
      .def("analyzer", &Converter::analyzer,
           "A new Analyzer that takes this converter's expressions without copying them.")
      .def("__len__", &Converter::size);
}

}  // namespace symwalk::python
