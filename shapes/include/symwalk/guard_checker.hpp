#pragma once

#include <initializer_list>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "symwalk/compile.hpp"
#include "symwalk/guard_set.hpp"

namespace symwalk {

/// Why a checker rejects an input.
struct GuardFailure {
  struct Value {
    std::string source;
    Scalar value;
  };

  /// The guard's place in `GuardSet::guards()`; empty if a declared range is what fails.
  std::optional<std::size_t> index;
  std::string guard;          ///< Described with sources.
  bool undefined = false;     ///< It has no value at the input, as with a division by zero.
  std::vector<Value> values;  ///< Of the guard's symbols.
  Stack origin;
};

/// `x.size(2) >= 17 is false at x.size(2) = 9; it comes from net.cpp:42 in forward`.
SYMWALK_API std::ostream& operator<<(std::ostream& out, const GuardFailure& failure);

/// A GuardSet and its declared ranges, compiled. It is immutable, cheap to copy and safe to share
/// between threads. Inputs are in the order of `GuardSet::symbols()`; `real_to_word` passes a
/// float.
class SYMWALK_API GuardChecker {
 public:
  explicit GuardChecker(const GuardSet& set, Backend backend = Backend::jit);

  /// Whether every guard is defined, within the limit on integers, and true. The wrong number of
  /// inputs is an error.
  [[nodiscard]] bool operator()(std::span<const Word> inputs) const {
    Word accepted = 0;
    try {
      return code_.try_run(inputs, {&accepted, 1}) && accepted != 0;
    } catch (const Error& error) {
      if (error.code() != Errc::limit) throw;
      return false;
    }
  }
  [[nodiscard]] bool operator()(std::initializer_list<Word> inputs) const {
    return (*this)(std::span(inputs.begin(), inputs.size()));
  }

  /// The first range or guard that fails; empty if the input is accepted.
  [[nodiscard]] std::optional<GuardFailure> explain(std::span<const Word> inputs) const;
  [[nodiscard]] std::optional<GuardFailure> explain(std::initializer_list<Word> inputs) const {
    return explain(std::span(inputs.begin(), inputs.size()));
  }

  /// The inputs in order, from values bound to the symbols' sources or names.
  [[nodiscard]] std::vector<Word> inputs_from(const Point& values) const;
  [[nodiscard]] const GuardSet& guard_set() const { return set_; }
  [[nodiscard]] Backend backend() const { return code_.backend(); }

 private:
  GuardSet set_;
  Compiled code_;
};

}  // namespace symwalk
