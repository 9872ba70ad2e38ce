#include "symwalk/compile.hpp"

#include <functional>
#include <ranges>
#include <unordered_set>

#include "../machine/semantics.hpp"
#include "../machine/signature.hpp"
#include "state.hpp"
#include "symwalk/evaluate.hpp"

namespace symwalk {
namespace {

using State = Compiled::State;
using NodeSet = std::unordered_set<std::uint32_t>;

machine::Runnable make_runnable(const State& state, Backend backend, const void* caller) {
  const bool jit = backend == Backend::jit;
  machine::Code code;
  try {
    // To the VM one division is cheaper than the steps that would replace it.
    machine::lower(state.roots, state.inputs,
                   {.checks = machine::Checks::deferring, .multiply_shift = jit}, nullptr, code);
  } catch (const Error& error) {
    if (error.code() != Errc::limit) throw;
    return {};
  }
  return jit ? machine::make_jit(code, {caller, &state}) : machine::make_vm(code);
}

/// The symbols under some op other than the integer sums and products at the top of the roots.
NodeSet symbols_below_polynomials(std::span<const Expr> roots) {
  NodeSet seen;
  std::vector<Expr> others;
  for (std::vector<Expr> pending(std::from_range, roots); !pending.empty();) {
    const Expr node = pending.back();
    pending.pop_back();
    if (node.kind() == Kind::symbol || !seen.insert(node.id()).second) continue;
    if (node.type() == Type::integer && (node.kind() == Kind::add || node.kind() == Kind::mul)) {
      for (const Expr operand : node.operands()) pending.push_back(operand);
    } else {
      others.push_back(node);
    }
  }
  return symbols_of(others) | std::views::transform(&Expr::id) | std::ranges::to<NodeSet>();
}

/// Completes a State that has its roots. Facts would cost more to test in each call than they
/// save, so only each symbol's range is used.
Compiled finish(std::shared_ptr<State> state, Program& declared, const CompileOptions& options,
                const void* caller, const std::function<Range(Expr)>& range_of_symbol) {
  if (state->roots.empty()) fail(Errc::invalid_argument, "the list of expressions is empty");
  for (const Expr root : state->roots) state->result_types.push_back(root.type());
  const std::vector<Expr> symbols = symbols_of(state->roots);
  for (const auto& [name, type, at] :
       machine::parameters_of(symbols, options.parameters, declared)) {
    state->parameters.push_back({std::string(name), type});
    state->inputs.push_back(at == detail::absent
                                ? machine::Input{}
                                : machine::Input::of(symbols[at], range_of_symbol(symbols[at])));
  }
  // With no upper bound, its sums and products are tested for overflow anyway, and then testing its
  // lower bound would save nothing.
  const NodeSet relied_on = symbols_below_polynomials(state->roots);
  for (machine::Input& input : state->inputs) {
    const bool open = input.bounds.hi == machine::Bounds{}.hi;
    if (open && !relied_on.contains(input.symbol.id())) input.bounds = {};
  }
  for (const Backend backend : {Backend::jit, Backend::vm}) {
    if (backend < options.backend || state->runnable) continue;
    state->runnable = make_runnable(*state, backend, caller);
    if (state->runnable) state->backend = backend;
  }
  if (!state->runnable) {
    state->runnable.entry = [](const Word*, Word*, const void*) { return Compiled::Answer{}; };
  }
  return Compiled(std::move(state));
}

Point point_of(const State& state, std::span<const Word> arguments, std::size_t results) {
  if (arguments.size() != state.parameters.size()) {
    fail(Errc::arity, "the compiled code takes ", state.parameters.size(), " arguments, not ",
         arguments.size());
  }
  if (results != state.roots.size()) {
    fail(Errc::arity, "the compiled code gives ", state.roots.size(), " results, not ", results);
  }
  Point at;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    at.set(state.parameters[i].name, machine::scalar_of(arguments[i], state.parameters[i].type));
  }
  return at;
}

}  // namespace

std::string_view backend_name(Backend backend) {
  if (backend == Backend::jit) return "jit";
  return backend == Backend::vm ? "vm" : "exact";
}

Word State::fitted(std::size_t index, const Scalar& value) const {
  const std::optional<Word> word = machine::word_of(value);
  if (!word) {
    fail(Errc::overflow, "the value of ", excerpt(roots[index]), " needs ",
         value.integer().bits() + 1, " bits, and a result holds 64; evaluate gives it exactly");
  }
  return *word;
}

Compiled::Compiled(std::shared_ptr<const State> state)
    : state_(std::move(state)),
      entry_(state_->runnable.entry),
      context_(state_->runnable.context.get()),
      argument_count_(state_->parameters.size()),
      result_count_(state_->roots.size()),
      only_argument_count_(result_count_ == 1 ? argument_count_ : SIZE_MAX) {}

std::span<const Compiled::Parameter> Compiled::parameters() const { return state_->parameters; }
std::span<const Type> Compiled::result_types() const { return state_->result_types; }
Backend Compiled::backend() const { return state_->backend; }

Word Compiled::call_exactly(std::span<const Word> arguments) const {
  Word result = 0;
  run_exactly(arguments, {&result, 1});
  return result;
}

void Compiled::run_exactly(std::span<const Word> arguments, std::span<Word> results) const {
  const Point at = point_of(*state_, arguments, results.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i] = state_->fitted(i, symwalk::evaluate(state_->roots[i], at));
  }
}

bool Compiled::try_run_exactly(std::span<const Word> arguments, std::span<Word> results) const {
  const Point at = point_of(*state_, arguments, results.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::optional<Scalar> value = try_evaluate(state_->roots[i], at);
    if (!value) return false;
    results[i] = state_->fitted(i, *value);
  }
  return true;
}

std::vector<Scalar> Compiled::evaluate(const Point& at) const {
  detail::SmallVector<Word, 16> arguments;
  for (const Parameter& parameter : state_->parameters) {
    const Scalar* const value = at.find(parameter.name);
    if (value == nullptr || value->type() != parameter.type) break;
    const std::optional<Word> word = machine::word_of(*value);
    if (!word) break;
    arguments.push_back(*word);
  }
  detail::SmallVector<Word, 4> words;
  words.resize(result_count_);
  const bool in_words = run_in_words(arguments, words);

  std::vector<Scalar> results;
  results.reserve(result_count_);
  for (std::size_t i = 0; i < result_count_; ++i) {
    results.push_back(in_words ? machine::scalar_of(words[i], state_->result_types[i])
                               : symwalk::evaluate(state_->roots[i], at));
  }
  return results;
}

Compiled compile(const ExprList& exprs, const Ranges& ranges, const CompileOptions& options) {
  const auto state = std::make_shared<State>();
  Program& program = state->program;
  for (const AnyExpr& expr : exprs) {
    state->roots.push_back(program.import(expr.lowered(program, plain_symbol_types(ranges))));
  }
  for (const SymbolName& name : options.parameters) {
    const Range* const range = ranges.find(name.text());
    if (range != nullptr && !program.find_symbol(name.text()).valid()) {
      program.symbol(name.text(), range->type());
    }
  }
  return finish(state, program, options, __builtin_return_address(0), [&](Expr symbol) {
    const Range* const range = ranges.find(symbol.name(), symbol.name_hash());
    if (range != nullptr) return declared_range(symbol, *range);
    return ranges.default_value() ? declared_range(symbol, ranges.default_value()(symbol))
                                  : Range::all(symbol.type());
  });
}

Compiled compile(const ExprList& exprs, Analyzer& analyzer, const CompileOptions& options) {
  const auto state = std::make_shared<State>();
  for (const Expr root : machine::roots_of(exprs, analyzer)) {
    state->roots.push_back(state->program.import(root));
  }
  return finish(state, analyzer.program(), options, __builtin_return_address(0),
                [&](Expr symbol) { return analyzer.range(symbol); });
}

}  // namespace symwalk
