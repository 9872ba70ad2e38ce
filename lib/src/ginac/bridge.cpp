#include "ginac/memory.hpp"
#include "ginac/nodes.hpp"

namespace symwalk {
namespace {

using GiNaC::ex;

/// Builds an `ex` for each node: GiNaC's own for integer `+ - *`, ours for the rest.
class Raiser {
 public:
  using Value = ex;
  using Values = std::span<const ex>;
  static constexpr bool keeps_derived_ops = true;

  explicit Raiser(const GinacBridge::Memory& memory) : memory_(memory) {}

  [[nodiscard]] const ex* known(Expr node) const {
    if (node.kind() == Kind::constant) return nullptr;
    if (node.kind() == Kind::symbol) {
      if (const ex* origin = memory_.plain_symbols.get(node.id())) return origin;
    }
    const ex* original = memory_.subtrees.get(node.id());
    return original != nullptr ? original : built_.get(node.id());
  }
  void visited(Expr node, const ex& value) {
    if (node.shared() && node.kind() != Kind::constant) built_.push(node.id(), value);
  }

  static ex constant(const Scalar& value) { return symwalk::constant(value); }
  static ex symbol(Expr symbol) { return symwalk::symbol(symbol.name(), symbol.type()); }
  ex operator()(const UserOp& op, Values operands) const { return op.build(operands); }

  ex otherwise(const Site& site, Values operands) {
    const bool own = site.kind == Kind::neg || site.kind == Kind::add || site.kind == Kind::mul;
    if (!own || site.type != Type::integer || !small_as_tree(site.node)) {
      return Operation(site.kind, operands);
    }
    if (site.kind == Kind::neg) return -operands[0];
    return site.kind == Kind::add ? native<GiNaC::add>(operands) : native<GiNaC::mul>(operands);
  }

 private:
  /// GiNaC walks its own nodes as trees even to build them, and multiplies out their constants, so
  /// a graph of shared sums and products would take exponential time. Once the tree under a node
  /// far outgrows the graph, the node stays ours.
  bool small_as_tree(Expr node) {
    constexpr std::uint64_t slack = 4096;
    std::uint64_t size = 1;
    for (const Expr operand : node.operands()) {
      const std::uint64_t* below = tree_sizes_.get(operand.id());
      size += below != nullptr ? *below : 1;
    }
    graph_size_ += node.arity();
    const bool small = size <= slack + 16 * graph_size_;
    // What is above a node that stayed ours stays ours too, or its constants would grow instead.
    tree_sizes_.push(node.id(), small ? size : UINT32_MAX);
    return small;
  }

  template <class Node>
  static ex native(Values operands) {
    if (operands.size() == 2) return GiNaC::dynallocate<Node>(operands[0], operands[1]);
    return GiNaC::dynallocate<Node>(GiNaC::exvector(operands.begin(), operands.end()));
  }

  const GinacBridge::Memory& memory_;
  detail::StackTable<ex, 16> built_;
  detail::StackTable<std::uint64_t, 16> tree_sizes_;
  std::uint64_t graph_size_ = 0;
};

ex raise_with(const GinacBridge::Memory& memory, Expr expr) {
  if (!expr.valid()) detail::fail_invalid_expr();
  Raiser raiser(memory);
  return Walker(raiser)(expr);
}

}  // namespace

GinacBridge::GinacBridge(Program& program)
    : program_(program), memory_(std::make_unique<Memory>()) {}

GinacBridge::~GinacBridge() = default;

Expr GinacBridge::lower(const ex& expr, const SymbolTypes& types) {
  memory_->subtrees.truncate(0);
  return lower_into(program_, expr, types, *memory_, true);
}

ex GinacBridge::raise(Expr expr) { return raise_with(*memory_, program_.import(expr)); }

std::uint32_t GinacBridge::mark() const { return memory_->plain_symbols.size(); }

void GinacBridge::forget_since(std::uint32_t mark) noexcept {
  memory_->subtrees.truncate(0);
  memory_->plain_symbols.truncate(mark);
}

ex to_ex(Expr expr) { return raise_with({}, expr); }

}  // namespace symwalk
