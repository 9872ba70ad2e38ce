#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "symwalk/detail/stack_table.hpp"
#include "symwalk/error.hpp"
#include "symwalk/ops.hpp"

// Declared only, so that code that never touches an `ex` never includes GiNaC.
namespace GiNaC {  // NOLINT(readability-identifier-naming)
class basic;       // NOLINT(readability-identifier-naming)
class ex;          // NOLINT(readability-identifier-naming)
}  // namespace GiNaC

namespace symwalk {

class Program;
class UserOp;

/// The type, if any is known, of the plain GiNaC symbol with a given name.
using SymbolTypes = std::function<std::optional<Type>(std::string_view name)>;

/// A node of a Program, valid while the Program lives. `==` and `<` build comparisons
/// (builders.hpp); `is` tests identity, which in one Program is structural equality.
class Expr {
 public:
  class Operands;

  Expr() = default;
  Expr(Program& program, std::uint32_t id) : program_(&program), id_(id) {}

  /// False for a default-constructed Expr, on which nothing else may be called.
  [[nodiscard]] bool valid() const { return program_ != nullptr; }
  [[nodiscard]] bool is(Expr other) const { return id_ == other.id_ && program_ == other.program_; }
  [[nodiscard]] Program& program() const { return *program_; }
  /// Above the ids of its operands. Ids depend on the order of building, which for an `ex` differs
  /// between runs: use them as keys, and `compare` for an order that reaches an answer.
  [[nodiscard]] std::uint32_t id() const { return id_; }

  [[nodiscard]] Kind kind() const;
  [[nodiscard]] Type type() const;
  /// The operations nested here; 0 for a leaf.
  [[nodiscard]] std::uint32_t depth() const;
  /// Whether more than one operand in the Program may be this node.
  [[nodiscard]] bool shared() const;
  [[nodiscard]] std::uint32_t arity() const;
  [[nodiscard]] Expr operand(std::size_t index) const;
  [[nodiscard]] Operands operands() const;

  /// Of a constant.
  [[nodiscard]] Scalar value() const;
  /// Of a symbol.
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] std::uint32_t name_hash() const;
  /// Of a user's op: the op, and its body with the operands in place.
  [[nodiscard]] const UserOp& user_op() const;
  [[nodiscard]] Expr expansion() const { return operand(arity()); }

 private:
  Program* program_ = nullptr;
  std::uint32_t id_ = 0;
};

/// Stays valid while the Program grows.
class Expr::Operands {
 public:
  struct Iterator {
    Expr parent;
    std::uint32_t index;
    Expr operator*() const { return parent.operand(index); }
    Iterator& operator++() {
      ++index;
      return *this;
    }
    bool operator==(const Iterator& other) const { return index == other.index; }
  };
  explicit Operands(Expr parent) : parent_(parent) {}
  [[nodiscard]] Iterator begin() const { return {parent_, 0}; }
  [[nodiscard]] Iterator end() const { return {parent_, parent_.arity()}; }

 private:
  Expr parent_;
};

/// Expressions in lowered form: a typed, hash-consed graph that holds nothing of GiNaC's. Nodes
/// are kept as written; nothing is reordered or cancelled. Any number of threads may read a
/// Program while none adds to it. It cannot be copied or moved, since each Expr points at it.
class SYMWALK_API Program {
 public:
  Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  /// The symbol of that name, which may be any text. One name has one type.
  Expr symbol(std::string_view name, Type type = Type::integer);
  /// The symbol of that name, or an invalid Expr.
  [[nodiscard]] Expr find_symbol(std::string_view name);
  Expr constant(const Scalar& value);

  /// Checks the operands, converts integers that meet floats, and picks the op that their types
  /// call for: `truediv` of integers is `int_truediv`, `bitwise_and` of booleans is `and_`.
  Expr apply(Kind kind, std::span<const Expr> operands);
  Expr apply(Kind kind, std::initializer_list<Expr> operands) {
    return apply(kind, std::span(operands.begin(), operands.size()));
  }
  Expr apply(const UserOp& op, std::span<const Expr> operands);
  /// `apply(kind, {left, right})` for a folded op, except that a `left` of the same kind gains an
  /// operand and no depth. A sum built term by term is so flat, in amortised constant time.
  Expr extend(Kind kind, Expr left, Expr right);

  /// Reads expression text. A name that is not yet a symbol becomes an integer symbol.
  Expr parse(std::string_view text);
  /// Lets `parse` read calls of the op.
  void declare(const UserOp& op);
  [[nodiscard]] const UserOp* find_user_op(std::string_view name) const;
  [[nodiscard]] std::span<const std::unique_ptr<const UserOp>> user_ops() const { return ops_; }

  /// The same expression in this Program.
  Expr import(Expr expr) { return &expr.program() == this ? expr : copy(expr); }
  /// Reads a GiNaC expression. A plain GiNaC symbol takes the type of this Program's symbol of
  /// the same name, else the one from `types`, else integer. To come back, use a GinacBridge.
  Expr lower(const GiNaC::ex& expr, const SymbolTypes& types = {});

  /// The number of nodes.
  [[nodiscard]] std::uint32_t size() const { return nodes_.size(); }
  /// Forgets every node but the first `size`; handles to them must not be used again.
  void truncate(std::uint32_t size);
  /// The memory held, spare capacity included.
  [[nodiscard]] std::size_t bytes() const;

 private:
  friend class Expr;

  struct Node {
    Kind kind;
    Type type : 2;
    bool used : 1 = false;
    bool shared : 1 = false;
    bool big : 1 = false;      ///< A constant in `big_constants_`.
    bool borrows : 1 = false;  ///< Its operands but the last are in an older node's slots.
    std::uint16_t depth = 0;
    // An operation: its operand count and their place in `operands_`. A symbol: 0 and its place in
    // `names_`. A constant: the halves of its value, or of its place.
    std::uint32_t count = 0;
    std::uint32_t first = 0;

    [[nodiscard]] std::int64_t word() const {
      return static_cast<std::int64_t>(std::uint64_t{count} << 32U | first);
    }
  };

  Expr apply_in_general(Kind kind, std::span<const Expr> operands);
  Expr copy(Expr expr);
  Expr converted(Expr operand, Type type);
  void require_own(Expr operand) const;
  void note_use(std::uint32_t id);
  Expr intern(Kind kind, Type type, std::span<const std::uint32_t> words, std::uint32_t arity);
  std::uint32_t index_of(const UserOp& op);

  detail::StackTable<Node> nodes_;
  // A user's op is followed here by its expansion and by its place in `ops_`.
  detail::SmallVector<std::uint32_t, 0> operands_;
  std::vector<std::unique_ptr<const std::string>> names_;
  std::vector<Integer> big_constants_;
  std::vector<std::unique_ptr<const UserOp>> ops_;
};

inline Kind Expr::kind() const { return program_->nodes_[id_].kind; }
inline Type Expr::type() const { return program_->nodes_[id_].type; }
inline std::uint32_t Expr::depth() const { return program_->nodes_[id_].depth; }
inline bool Expr::shared() const { return program_->nodes_[id_].shared; }
inline std::uint32_t Expr::arity() const {
  const Program::Node& node = program_->nodes_[id_];
  return node.kind == Kind::constant ? 0 : node.count;
}
inline Expr Expr::operand(std::size_t index) const {
  return {*program_, program_->operands_[program_->nodes_[id_].first + index]};
}
inline Expr::Operands Expr::operands() const { return Operands(*this); }
inline Scalar Expr::value() const {
  const Program::Node& node = program_->nodes_[id_];
  if (node.type == Type::real) return std::bit_cast<double>(node.word());
  if (node.type == Type::boolean) return node.first != 0;
  return node.big ? Scalar(program_->big_constants_[node.first]) : Scalar(node.word());
}
inline const std::string& Expr::name() const {
  return *program_->names_[program_->nodes_[id_].first];
}
inline std::uint32_t Expr::name_hash() const { return program_->nodes_.hash_at(id_); }
inline const UserOp& Expr::user_op() const { return *program_->ops_[operand(arity() + 1).id()]; }

/// A total order on the nodes of one Program that depends on their structure alone.
SYMWALK_API std::strong_ordering compare(Expr a, Expr b);
/// The symbols that the expressions use, in the order of their names.
SYMWALK_API std::vector<Expr> symbols_of(std::span<const Expr> exprs);
inline std::vector<Expr> symbols_of(Expr expr) { return symbols_of({&expr, 1}); }

/// Text that parses back to the same expression.
SYMWALK_API std::string to_text(Expr expr);
SYMWALK_API std::string to_text(const GiNaC::ex& expr);
/// `to_text`, cut to a length that suits a message. It never refuses.
SYMWALK_API std::string excerpt(Expr expr, std::size_t most = 200);
SYMWALK_API std::ostream& operator<<(std::ostream& out, Expr expr);

}  // namespace symwalk
