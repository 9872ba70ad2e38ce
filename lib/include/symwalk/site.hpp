#pragma once

#include "symwalk/program.hpp"

namespace symwalk {

/// One use of an op, as a handler is told of it.
struct SYMWALK_API Site {
  Kind kind = Kind::constant;
  Type type = Type::integer;          ///< Of the result.
  Type operand_type = Type::integer;  ///< Of the first operand.
  /// The node that the walker is at. In an expansion, that is the node being expanded, and in a
  /// pairwise fold the whole sum. Invalid when constants are being folded.
  Expr node;

  /// The op's row of the table, or the description of a user's op.
  [[nodiscard]] const OpInfo& op() const;
  operator const OpInfo&() const { return op(); }
};

/// One tag for each op. A handler's cases overload on them.
namespace op {
#define SYMWALK_ROW(name, ...)             \
  struct name : Site {                     \
    static constexpr Kind id = Kind::name; \
  };
SYMWALK_OPS(SYMWALK_ROW)
#undef SYMWALK_ROW
}  // namespace op

/// An operand of `where`, `piecewise`, `and_` or `or_` that has not been walked yet. It is valid
/// during the call of the case that received it.
template <class Value>
class Arm {
 public:
  using Run = Value (*)(const void* context, Expr node, bool keep);
  Arm(Run run, const void* context, Expr node) : run_(run), context_(context), node_(node) {}

  /// Walks the arm. The values found inside it are forgotten afterwards, so none is used where
  /// its branch was not taken.
  Value operator()() const { return run_(context_, node_, false); }
  /// Walks the arm and keeps the values found inside it, which must hold outside it as well.
  [[nodiscard]] Value shared() const { return run_(context_, node_, true); }
  /// The arm's node; invalid for an arm that an expansion made.
  [[nodiscard]] Expr node() const { return node_; }

 private:
  Run run_;
  const void* context_;
  Expr node_;
};

/// How a handler that is filled at run time takes an op.
enum class Takes : std::uint8_t {
  nothing,
  values,      ///< The operands' values; two at a time for a folded op.
  all_values,  ///< The values of all operands at once.
  arms,        ///< Every operand as an Arm.
};

/// Reports that a handler has no way to take the op.
[[noreturn]] SYMWALK_API void fail_unsupported(const Site& site);
[[noreturn]] SYMWALK_API void fail_unbound(std::string_view name);

}  // namespace symwalk
