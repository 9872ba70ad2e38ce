#pragma once

#include <cstdint>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

#include "symwalk/export.hpp"

namespace symwalk {

enum class Errc : std::uint8_t {
  syntax,            ///< Text that is not an expression.
  unknown_function,  ///< A call of a name that is no operation.
  arity,             ///< The wrong number of operands.
  type,              ///< An operand or a value of the wrong type.
  unbound_symbol,    ///< A symbol with no value.
  name_clash,        ///< Two different things with one name.
  undefined,         ///< Evaluation at a point where the expression has no value.
  unsupported,       ///< A node that the handler, or the library, has no meaning for.
  limit,             ///< One of the limits in limits.hpp.
  contradiction,     ///< Ranges or facts that no point satisfies.
  overflow,          ///< A value that does not fit the machine type asked for.
  indeterminate,     ///< A decision that the known facts do not settle.
  invalid_argument,  ///< Any other misuse.
};

/// The one exception that symwalk throws. The object that threw it remains usable.
class SYMWALK_API Error : public std::runtime_error {
 public:
  Error(Errc code, const std::string& message);
  [[nodiscard]] Errc code() const noexcept { return code_; }

 private:
  Errc code_;
};

/// The parts, streamed into one string.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return std::move(out).str();
}

/// Throws an Error whose message is the parts. Out of line, to keep callers' frames small.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Errc code, const Parts&... parts) {
  throw Error(code, concat(parts...));
}

}  // namespace symwalk
