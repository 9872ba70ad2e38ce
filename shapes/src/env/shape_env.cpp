#include "symwalk/shape_env.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "env/trace.hpp"
#include "symwalk/shape_rules.hpp"

namespace symwalk {
namespace {

using detail::Traced;

/// Integer bounds suit a float too.
Range range_for(Type type, const std::string& source, const Range& range) {
  Program scratch;
  return declared_range(scratch.symbol(source.empty() ? "the new symbol" : source, type), range);
}

Traced as_condition(Traced value) {
  if (value.expr.type() != Type::boolean) {
    fail(Errc::type, excerpt(value.expr), " is no condition; compare it with a value");
  }
  return value;
}

}  // namespace

ShapeEnv::ShapeEnv(ShapeEnvOptions options)
    : trace_(std::make_shared<detail::Trace>(std::move(options))) {}

Traced ShapeEnv::traced(const Term& term, Location where) {
  return term.expr_ ? trace_->with_hint(trace_->import(*term.expr_), where)
                    : trace_->traced(term.node_);
}

SymInt ShapeEnv::create_symbol(std::string source, std::int64_t hint, const Range& range,
                               Location where) {
  return SymInt(trace_->add_integer(std::move(source), hint, range, where));
}

SymFloat ShapeEnv::create_float(std::string source, double hint, const Range& range,
                                Location where) {
  const Range reals = range_for(Type::real, source, range);
  return SymFloat(trace_->node_of(trace_->add_symbol("f", std::move(source), reals, hint, where)));
}

SymBool ShapeEnv::create_bool(std::string source, bool hint, Location where) {
  Traced symbol = trace_->add_symbol("b", std::move(source), BoolRange{}, hint, where);
  return SymBool(trace_->node_of(std::move(symbol)), where);
}

SymInt ShapeEnv::create_unbacked(std::string source, const Range& range, Location where) {
  const Range integers = range_for(Type::integer, source, range);
  return SymInt(trace_->node_of(trace_->add_symbol("u", std::move(source), integers, {}, where)));
}

SymFloat ShapeEnv::create_unbacked_float(std::string source, const Range& range, Location where) {
  const Range reals = range_for(Type::real, source, range);
  return SymFloat(trace_->node_of(trace_->add_symbol("uf", std::move(source), reals, {}, where)));
}

SymBool ShapeEnv::create_unbacked_bool(std::string source, Location where) {
  Traced symbol = trace_->add_symbol("ub", std::move(source), BoolRange{}, {}, where);
  return SymBool(trace_->node_of(std::move(symbol)), where);
}

SymLayout ShapeEnv::create_tensor(std::string_view source, const std::vector<std::int64_t>& sizes,
                                  const std::vector<std::int64_t>& strides, Location where) {
  if (!strides.empty() && strides.size() != sizes.size()) {
    fail(Errc::invalid_argument, source, " has ", sizes.size(), " sizes but ", strides.size(),
         " strides; give one stride for each size, or none");
  }
  if (std::ranges::any_of(sizes, [](std::int64_t size) { return size < 0; })) {
    fail(Errc::invalid_argument, source, " has a negative size");
  }
  SymLayout layout;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    layout.sizes.push_back(
        create_symbol(concat(source, ".size(", i, ')'), sizes[i], Range::at_least(0), where));
  }
  if (strides.empty()) {
    layout.strides = shape_rules::contiguous_strides(layout.sizes);
    return layout;
  }

  // Smaller strides come first, since larger ones are made of them. Of two equal ones, that of a
  // dimension of size 1 is the inner.
  std::vector<std::size_t> order(sizes.size());
  std::ranges::iota(std::views::reverse(order), 0);
  std::ranges::stable_sort(order, {},
                           [&](std::size_t i) { return std::pair(strides[i], sizes[i] != 1); });
  struct Span {
    SymInt extent;
    Integer hint;
  };
  std::vector<Span> spans{{1, 1}};
  layout.strides.resize(sizes.size());
  // The inputs are made in the order of the dimensions, whatever order the strides are in.
  std::vector<Traced> inputs;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const Range range = strides[i] < 0 ? Range() : Range::at_least(0);
    inputs.push_back(
        trace_->add_symbol("s", concat(source, ".stride(", i, ')'), range, strides[i], where));
  }
  for (const std::size_t i : order) {
    const auto inner = std::ranges::find(spans.rbegin(), spans.rend(), strides[i], &Span::hint);
    if (inner == spans.rend()) {
      layout.strides[i] = SymInt(trace_->node_of(inputs[i]));
    } else {
      layout.strides[i] = inner->extent;
      trace_->require_alias(inputs[i].expr, trace_->traced(inner->extent.node()).expr, where);
    }
    const Integer extent = Integer(strides[i]) * sizes[i];
    if (extent.fits_int64()) spans.push_back({layout.strides[i] * layout.sizes[i], extent});
  }
  return layout;
}

Scalar ShapeEnv::evaluate(const Term& term, Location where) {
  return trace_->decide(traced(term, where), where);
}

bool ShapeEnv::statically_known_true(const Term& condition) {
  const Expr expr = condition.expr_ ? trace_->import(*condition.expr_) : traced(condition, {}).expr;
  return trace_->proves(as_condition({expr, {}}).expr);
}

bool ShapeEnv::guard_or_false(const Term& condition, Location where) {
  return trace_->try_decide(as_condition(traced(condition, where)), where)
      .value_or(false)
      .boolean();
}

bool ShapeEnv::guard_or_true(const Term& condition, Location where) {
  return trace_->try_decide(as_condition(traced(condition, where)), where).value_or(true).boolean();
}

void ShapeEnv::check(const Term& condition, std::string_view message, Location where) {
  const Traced value = as_condition(traced(condition, where));
  if (!trace_->expect(value, message, where)) {
    fail(Errc::contradiction, message, message.empty() ? "" : ": ", "the check ",
         trace_->describe_falsehood(value.expr));
  }
}

Range ShapeEnv::range(const Term& term) {
  return trace_->range(term.expr_ ? trace_->import(*term.expr_) : traced(term, {}).expr);
}

SymNode ShapeEnv::node(const Term& term, Location where) {
  Traced value = traced(term, where);
  trace_->require_defined(value, where);
  return trace_->node_of(std::move(value));
}

SymNode ShapeEnv::parse(std::string_view text, Location where) {
  Program scratch;
  for (const ShapeSymbol& symbol : symbols()) {
    if (symbol.range.type() != Type::integer) scratch.symbol(symbol.name, symbol.range.type());
  }
  return node(scratch.parse(text), where);
}

ShapeEnv::Scope ShapeEnv::suppress_guards() {
  Scope scope([trace = trace_] { trace->suppress(-1); });
  trace_->suppress(1);
  return scope;
}

ShapeEnv::Scope ShapeEnv::push_frame(Frame frame) {
  return Scope(
      [trace = trace_, key = trace_->push_frame(std::move(frame))] { trace->pop_frame(key); });
}

std::span<const ShapeSymbol> ShapeEnv::symbols() const { return trace_->symbols().all(); }
std::span<const ShapeGuard> ShapeEnv::guards() const { return trace_->guards(); }
std::span<const RuntimeAssertion> ShapeEnv::assertions() const { return trace_->assertions(); }

GuardSet ShapeEnv::guard_set() const {
  std::vector<ShapeSymbol> inputs;
  for (const ShapeSymbol& symbol : symbols()) {
    if (symbol.hint) inputs.push_back(symbol);
  }
  std::vector<ShapeGuard> premises;
  for (const detail::Trace::Premise& premise : trace_->premises())
    premises.push_back(premise.guard);
  return {std::move(inputs), premises};
}

}  // namespace symwalk
