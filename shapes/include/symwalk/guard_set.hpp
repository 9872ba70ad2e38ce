#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "symwalk/shape_guard.hpp"

namespace symwalk {

struct COptions;
struct PythonOptions;
class GuardChecker;

/// The fewest guards found that accept exactly the inputs that some given guards accept. A guard
/// accepts an input where it is defined and true. The set is immutable, cheap to copy, safe to
/// share between threads, and independent of what it was made from.
class SYMWALK_API GuardSet {
 public:
  struct Guard {
    Expr expr;
    /// Places in `given()`: the guard that became this one, then those merged into it.
    std::vector<std::size_t> origins;
  };

  /// What became of a given guard.
  enum class Fate : std::uint8_t {
    kept,           ///< It is an origin of a guard of the set.
    redundant,      ///< The declared ranges and the kept guards imply it.
    contradictory,  ///< It is one of some guards that no input satisfies together.
  };

  /// Minimises `guards`, which may be of any Programs and must use only `symbols`. The result is
  /// exact within the declared ranges, wherever the `facts` hold; those are never tested.
  GuardSet(std::vector<ShapeSymbol> symbols, std::span<const ShapeGuard> guards,
           std::span<const Expr> facts = {});
  // No moves, so that no GuardSet is ever left without its contents.
  GuardSet(const GuardSet&) = default;
  GuardSet& operator=(const GuardSet&) = default;
  ~GuardSet() = default;

  /// In the order of their first origins. It is the one guard `False` if they are contradictory.
  [[nodiscard]] std::span<const Guard> guards() const;
  /// The inputs, in the order in which a checker takes them.
  [[nodiscard]] std::span<const ShapeSymbol> symbols() const;
  [[nodiscard]] std::span<const ShapeGuard> given() const;
  [[nodiscard]] std::span<const Fate> fates() const;
  [[nodiscard]] bool contradictory() const;
  /// For each symbol, a range (with its divisibility) that holds every accepted value.
  [[nodiscard]] std::vector<Range> implied_ranges() const;
  /// An expression of this set with sources in place of names, for people: `x.size(0) >= 17`.
  [[nodiscard]] std::string describe(Expr expr) const;

  /// Each of these tests the declared ranges and then the guards. The first two give a whole file
  /// that defines one function of the symbols, named `check_guards` by default. The C also rejects
  /// an input at which an intermediate value leaves `int64_t`.
  [[nodiscard]] std::string to_c() const;
  [[nodiscard]] std::string to_c(COptions options) const;
  [[nodiscard]] std::string to_python() const;
  [[nodiscard]] std::string to_python(PythonOptions options) const;
  /// Include guard_checker.hpp to call it.
  [[nodiscard]] GuardChecker compile() const;

  struct State;

 private:
  friend class GuardChecker;
  std::shared_ptr<const State> state_;
};

/// One guard a line, described, with where it came from.
SYMWALK_API std::ostream& operator<<(std::ostream& out, const GuardSet& set);

}  // namespace symwalk
