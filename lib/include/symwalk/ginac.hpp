#pragma once

#include <ginac/ginac.h>

#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include "symwalk/builders.hpp"
#include "symwalk/interp.hpp"

/// Expressions as `GiNaC::ex`. Integer `+ - *` are GiNaC's own; the builders give the rest.
namespace symwalk {

/// GiNaC lets one thread at a time use any `ex` in the process, copies and destructors included.
/// A program that uses them on several threads holds this lock around all such use.
SYMWALK_API std::recursive_mutex& ginac_mutex();

/// A typed symbol. Unlike GiNaC's, two with one name and type are the same symbol.
SYMWALK_API GiNaC::ex symbol(std::string_view name, Type type = Type::integer);
/// An integer as GiNaC's own number; a double or a boolean as a leaf that GiNaC cannot alter.
SYMWALK_API GiNaC::ex constant(const Scalar& value);
/// The value, if `expr` is a constant.
SYMWALK_API std::optional<Scalar> constant_value(const GiNaC::ex& expr);

/// Expression text as an `ex`. GiNaC then collects integer terms, so `x//0 - x//0` becomes 0;
/// `Program::parse` keeps everything as written.
SYMWALK_API GiNaC::ex parse(std::string_view text, const Env<Type>& types = {});
SYMWALK_API GiNaC::ex to_ex(Expr expr);
/// Like `subs` on symbols, but linear in the number of distinct nodes.
SYMWALK_API GiNaC::ex substitute(const GiNaC::ex& expr, const Env<GiNaC::ex>& replacements);

/// Carries expressions between GiNaC and one Program. It remembers the caller's plain GiNaC
/// symbols, so that results are in terms of the same ones.
class SYMWALK_API GinacBridge {
 public:
  explicit GinacBridge(Program& program);
  GinacBridge(const GinacBridge&) = delete;
  GinacBridge& operator=(const GinacBridge&) = delete;
  ~GinacBridge();

  Expr lower(const GiNaC::ex& expr, const SymbolTypes& types = {});
  /// Reuses the subtrees of the expression last lowered where `expr` has them unchanged.
  GiNaC::ex raise(Expr expr);
  /// Before `Program::truncate`, forget what was lowered since a mark taken at that size.
  [[nodiscard]] std::uint32_t mark() const;
  void forget_since(std::uint32_t mark) noexcept;

  struct Memory;

 private:
  Program& program_;
  std::unique_ptr<Memory> memory_;
};

namespace detail {

template <>
struct ExMaker<GiNaC::ex> {
  template <class T>
  static GiNaC::ex make(const T& operand) {
    if constexpr (Number<T>) {
      return constant(operand);
    } else {
      return operand;
    }
  }
};

}  // namespace detail
}  // namespace symwalk
