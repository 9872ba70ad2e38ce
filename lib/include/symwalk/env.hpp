#pragma once

#include <concepts>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "symwalk/program.hpp"

namespace symwalk {

/// An `ex`, or an object of one of GiNaC's node classes.
template <class T>
concept GinacObject = std::same_as<T, GiNaC::ex> || std::is_base_of_v<GiNaC::basic, T>;

/// Names a symbol, by its text or by the symbol itself in either form.
class SYMWALK_API SymbolName {
 public:
  SymbolName(std::string name) : text_(std::move(name)) {}
  SymbolName(std::string_view name) : text_(name) {}
  SymbolName(const char* name) : text_(name) {}
  SymbolName(Expr symbol);
  template <GinacObject T>
  SymbolName(const T& symbol) : text_(name_of(symbol)) {}

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  static std::string name_of(const GiNaC::ex& symbol);
  std::string text_;
};

/// What each symbol stands for in a walk. Symbols are matched by name.
template <class Value>
class Env {
 public:
  struct Binding {
    SymbolName symbol;
    Value value;
  };

  Env() = default;
  Env(std::initializer_list<Binding> bindings) {
    for (const Binding& binding : bindings) set(binding.symbol, binding.value);
  }

  Env& set(SymbolName symbol, Value value) {
    const std::uint32_t hash = detail::hash_text(symbol.text());
    if (const std::uint32_t at = index_of(symbol.text(), hash); at != detail::absent) {
      bindings_[at].value = std::move(value);
    } else {
      bindings_.push(hash, Binding{std::move(symbol), std::move(value)});
    }
    return *this;
  }
  /// Gives a value to each symbol that has none, which is otherwise an error.
  Env& set_default(std::function<Value(Expr symbol)> make) {
    default_ = std::move(make);
    return *this;
  }

  [[nodiscard]] const Value* find(std::string_view name) const {
    return find(name, detail::hash_text(name));
  }
  [[nodiscard]] const Value* find(std::string_view name, std::uint32_t hash) const {
    const std::uint32_t at = index_of(name, hash);
    return at == detail::absent ? nullptr : &bindings_[at].value;
  }
  [[nodiscard]] const std::function<Value(Expr)>& default_value() const { return default_; }

  /// The bindings, in the order in which they were first set.
  [[nodiscard]] std::uint32_t size() const { return bindings_.size(); }
  const Binding& operator[](std::uint32_t index) const { return bindings_[index]; }

 private:
  [[nodiscard]] std::uint32_t index_of(std::string_view name, std::uint32_t hash) const {
    return bindings_.find(hash, [&](const Binding& bound) { return bound.symbol.text() == name; });
  }

  detail::StackTable<Binding> bindings_;
  std::function<Value(Expr)> default_;
};

/// A plain GiNaC symbol has the type of its value in `env`, if values have a `type()`.
template <class Value>
SymbolTypes plain_symbol_types([[maybe_unused]] const Env<Value>& env) {
  if constexpr (requires(const Value& value) { std::optional<Type>(value.type()); }) {
    return [&env](std::string_view name) {
      const Value* value = env.find(name);
      return value == nullptr ? std::nullopt : std::optional<Type>(value->type());
    };
  } else {
    return {};
  }
}

/// A value for each symbol.
using Point = Env<Scalar>;

}  // namespace symwalk
