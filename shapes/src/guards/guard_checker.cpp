#include "symwalk/guard_checker.hpp"

#include <ostream>

#include "guards/guard_set_state.hpp"
#include "symwalk/evaluate.hpp"

namespace symwalk {
namespace {

Compiled compile_tests(const GuardSet::State& state, Backend backend) {
  Program scratch;
  return compile(state.conjunction_in(scratch), Ranges{},
                 {.parameters = state.parameters(), .backend = backend});
}

Scalar value_of(Word word, Type type) {
  if (type == Type::integer) return word;
  return type == Type::real ? Scalar(word_to_real(word)) : Scalar(word != 0);
}

}  // namespace

GuardChecker GuardSet::compile() const { return GuardChecker(*this); }

GuardChecker::GuardChecker(const GuardSet& set, Backend backend)
    : set_(set), code_(compile_tests(*set.state_, backend)) {}

std::optional<GuardFailure> GuardChecker::explain(std::span<const Word> inputs) const {
  if ((*this)(inputs)) return std::nullopt;
  const GuardSet::State& state = *set_.state_;
  Point at;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const ShapeSymbol& symbol = set_.symbols()[i];
    at.set(symbol.name, value_of(inputs[i], symbol.range.type()));
  }
  Program scratch;
  for (const auto& test : state.tests_in(scratch)) {
    const std::optional<Scalar> holds = detail::value_within_limits(test.condition, at);
    if (holds && holds->boolean()) continue;
    GuardFailure failure;
    failure.guard = set_.describe(test.condition);
    failure.undefined = !holds;
    for (const Expr symbol : symbols_of(test.condition)) {
      failure.values.push_back({detail::shown_name(state.symbols[symbol]), evaluate(symbol, at)});
    }
    if (test.declared) {
      failure.origin = set_.symbols()[test.place].stack;
    } else {
      failure.index = test.place;
      failure.origin = state.given[state.guards[test.place].origins.front()].stack;
    }
    return failure;
  }
  return std::nullopt;
}

std::vector<Word> GuardChecker::inputs_from(const Point& values) const {
  std::vector<Word> inputs;
  for (const ShapeSymbol& symbol : set_.symbols()) {
    const Scalar* value = values.find(detail::shown_name(symbol));
    if (value == nullptr) value = values.find(symbol.name);
    if (value == nullptr) {
      fail(Errc::unbound_symbol, "the input ", detail::shown_name(symbol), " has no value");
    }
    const Type type = symbol.range.type();
    if (type == Type::real && value->type() == Type::integer) {
      inputs.push_back(real_to_word(value->integer().to_double()));
    } else if (type != value->type()) {
      fail(Errc::type, "the ", type, " input ", detail::shown_name(symbol), " cannot be ", *value);
    } else {
      inputs.push_back(type == Type::real ? real_to_word(value->real())
                                          : value->integer().to_int64());
    }
  }
  return inputs;
}

std::ostream& operator<<(std::ostream& out, const GuardFailure& failure) {
  out << failure.guard << (failure.undefined ? " is undefined" : " is false");
  const char* separator = " at ";
  for (const GuardFailure::Value& value : failure.values) {
    out << std::exchange(separator, ", ") << value.source << " = " << value.value;
  }
  return out << (failure.index ? "; it comes from " : "; that range was declared at ")
             << to_text(failure.origin);
}

}  // namespace symwalk
