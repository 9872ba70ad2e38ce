#include "symwalk/program.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "graph/typing.hpp"
#include "symwalk/user_op.hpp"
#include "text/words.hpp"

namespace symwalk {
namespace {

using detail::absent;
using detail::mix;

/// From this many operands on, `extend` leaves room after a node's operands for more.
constexpr std::uint32_t roomy_arity = 8;

std::uint32_t seed_of(Kind kind) { return static_cast<std::uint32_t>(kind) + 1; }

/// The sign of a term is free, so that `a - (b - c)` is as deep as it reads.
std::uint32_t depth_above(Kind kind, Expr operand) {
  return operand.depth() + (kind == Kind::neg && operand.kind() != Kind::neg ? 0 : 1);
}

std::uint16_t checked_depth(std::uint32_t depth) {
  if (depth > limits::nesting) fail_too_deep();
  return static_cast<std::uint16_t>(depth);
}

[[noreturn]] void fail_type(Kind kind, const Signature& signature, std::span<const Expr> operands) {
  const Expr culprit = operands[signature.culprit];
  const bool integer = culprit.type() == Type::integer;
  const bool caret = kind == Kind::bitwise_xor;
  std::string_view advice;
  if (caret) {
    advice = "; ^ is XOR, and a power is written **";
  } else if (integer) {
    advice = "; compare it, as in x != 0, or declare the symbol a boolean";
  } else if (culprit.type() == Type::boolean) {
    advice = "; Where(c, 1, 0) turns a condition into a number";
  } else {
    advice = "; FloorToInt or TruncToInt turns a float into an integer";
  }
  fail(Errc::type, caret ? "^" : info(kind).spelling(), " needs ", signature.expected, ", but ",
       excerpt(culprit), " is ", integer ? "an " : "a ", culprit.type(), advice);
}

/// The result's type, for each op that takes integer operands just as they are.
constexpr auto type_on_integers = [] {
  std::array<std::optional<Type>, op_count> types{};
  for (std::size_t i = 0; i < op_count; ++i) {
    const auto kind = static_cast<Kind>(i);
    const Signature signature = signature_of(kind, {.integer = 0});
    const bool special = is_lazy(kind) || kind == Kind::neg || kind == Kind::to_float;
    if (signature.valid() && signature.kind == kind && !signature.converts && !signature.is_no_op &&
        !special) {
      types[i] = std::optional(signature.result);
    }
  }
  return types;
}();

}  // namespace

Program::Program() = default;
Program::~Program() = default;

Expr Program::find_symbol(std::string_view name) {
  const std::uint32_t id = nodes_.find(detail::hash_text(name), [&](const Node& node) {
    return node.kind == Kind::symbol && *names_[node.first] == name;
  });
  return id == absent ? Expr() : Expr(*this, id);
}

Expr Program::symbol(std::string_view name, Type type) {
  if (const Expr known = find_symbol(name); known.valid()) {
    if (known.type() != type) {
      fail(Errc::name_clash, "the symbol ", symbol_text(name), " is used both as ", known.type(),
           " and as ", type, "; one name has one type");
    }
    return known;
  }
  if (name.empty()) fail(Errc::invalid_argument, "a symbol's name must not be empty");
  const auto place = static_cast<std::uint32_t>(names_.size());
  names_.push_back(std::make_unique<const std::string>(name));
  return {*this, nodes_.push(detail::hash_text(name),
                             Node{.kind = Kind::symbol, .type = type, .first = place})};
}

Expr Program::constant(const Scalar& value) {
  const Type type = value.type();
  const bool big = !value.integer().fits_int64();
  std::int64_t word = value.integer().saturated();
  if (type == Type::real && std::isnan(value.real())) {
    word = std::bit_cast<std::int64_t>(std::numeric_limits<double>::quiet_NaN());
  }
  const std::uint32_t hash =
      big ? value.integer().hash() : mix(0, static_cast<std::uint64_t>(word));
  const std::uint32_t known = nodes_.find(hash, [&](const Node& node) {
    return node.kind == Kind::constant && node.type == type && node.big == big &&
           (big ? big_constants_[node.first] == value.integer() : node.word() == word);
  });
  if (known != absent) return {*this, known};
  if (big) {
    word = static_cast<std::int64_t>(big_constants_.size());
    big_constants_.push_back(value.integer());
  }
  const auto bits = static_cast<std::uint64_t>(word);
  return {*this, nodes_.push(hash, Node{.kind = Kind::constant,
                                        .type = type,
                                        .big = big,
                                        .count = static_cast<std::uint32_t>(bits >> 32U),
                                        .first = static_cast<std::uint32_t>(bits)})};
}

void Program::require_own(Expr operand) const {
  if (!operand.valid()) detail::fail_invalid_expr();
  if (&operand.program() != this) {
    fail(Errc::invalid_argument, excerpt(operand),
         " belongs to another Program; bring it over with Program::import");
  }
}

void Program::note_use(std::uint32_t id) {
  Node& node = nodes_[id];
  node.shared = node.used;
  node.used = true;
}

Expr Program::intern(Kind kind, Type type, std::span<const std::uint32_t> words,
                     std::uint32_t arity) {
  std::uint32_t hash = seed_of(kind);
  for (const std::uint32_t word : words) hash = mix(hash, word);
  const std::uint32_t known = nodes_.find(hash, [&](const Node& node) {
    // With a predicate this is a loop; a call of memcmp costs more than a few words do.
    return node.kind == kind && node.count == arity &&
           std::equal(words.begin(), words.end(), operands_.begin() + node.first, std::equal_to());
  });
  if (known != absent) return {*this, known};

  const auto children = words.first(kind == Kind::user ? arity + 1 : arity);
  std::uint32_t depth = 0;
  for (const std::uint32_t id : children) depth = std::max(depth, depth_above(kind, {*this, id}));
  const auto first = static_cast<std::uint32_t>(operands_.size());
  const Node node{
      .kind = kind, .type = type, .depth = checked_depth(depth), .count = arity, .first = first};
  for (const std::uint32_t id : children) note_use(id);
  operands_.append(words);
  return {*this, nodes_.push(hash, node)};
}

Expr Program::converted(Expr operand, Type type) {
  if (operand.type() != Type::integer || type != Type::real) return operand;
  // Only where the double is the integer, so that floor() can still read it exactly.
  if (operand.kind() == Kind::constant && operand.value().integer().bits() <= 53) {
    return constant(operand.value().integer().to_double());
  }
  return intern(Kind::to_float, Type::real, std::array{operand.id()}, 1);
}

Expr Program::apply(Kind kind, std::span<const Expr> operands) {
  if (!accepts_count(kind, operands.size())) require_count(kind, operands.size());
  // Nearly every node is an op on a few integers, which leaves nothing to check or convert.
  std::array<std::uint32_t, 4> ids{};
  std::uint32_t count = 0;
  for (const Expr operand : operands) {
    if (count == ids.size() || !operand.valid() || &operand.program() != this ||
        nodes_[operand.id()].type != Type::integer) {
      return apply_in_general(kind, operands);
    }
    ids[count++] = operand.id();
  }
  const std::optional<Type> type = type_on_integers[std::to_underlying(kind)];
  return type ? intern(kind, *type, {ids.data(), count}, count) : apply_in_general(kind, operands);
}

Expr Program::apply_in_general(Kind kind, std::span<const Expr> operands) {
  for (const Expr operand : operands) require_own(operand);
  const Signature signature =
      signature_of(kind, operands.size(), [&](std::size_t i) { return operands[i].type(); });
  if (!signature.valid()) fail_type(kind, signature, operands);
  if (signature.is_no_op) return operands[0];
  if (kind == Kind::to_float) return converted(operands[0], Type::real);
  if (kind == Kind::neg && operands[0].kind() == Kind::constant) {
    const Scalar value = operands[0].value();
    return constant(value.type() == Type::real ? Scalar(-value.real()) : Scalar(-value.integer()));
  }

  detail::SmallVector<std::uint32_t, 8> ids;
  if (signature.converts && combines_leading_integers(kind)) {
    const auto integers = static_cast<std::size_t>(
        std::ranges::find(operands, Type::real, &Expr::type) - operands.begin());
    if (integers >= 2) {
      ids.push_back(converted(apply(kind, operands.first(integers)), Type::real).id());
      operands = operands.subspan(integers);
    }
  }
  for (const Expr operand : operands) {
    ids.push_back((signature.converts ? converted(operand, Type::real) : operand).id());
  }
  return intern(signature.kind, signature.result, ids, static_cast<std::uint32_t>(ids.size()));
}

Expr Program::extend(Kind kind, Expr left, Expr right) {
  require_own(left);
  require_own(right);
  if (left.kind() != kind || info(kind).arity != Arity::folded) return apply(kind, {left, right});
  right = converted(right, left.type());
  if (right.type() != left.type()) return apply(kind, {left, right});

  const Node base = nodes_[left.id()];
  const std::uint32_t hash = mix(nodes_.hash_at(left.id()), right.id());
  const std::uint32_t known = nodes_.find(hash, [&](const Node& node) {
    const std::uint32_t* const all = operands_.data();
    return node.kind == kind && node.count == base.count + 1 &&
           all[node.first + base.count] == right.id() &&
           (node.first == base.first ||
            std::equal(all + base.first, all + base.first + base.count, all + node.first));
  });
  if (known != absent) return {*this, known};

  Node node{.kind = kind,
            .type = base.type,
            .depth = checked_depth(std::max<std::uint32_t>(base.depth, right.depth() + 1)),
            .count = base.count + 1,
            .first = base.first};
  const std::uint32_t end = base.first + base.count;
  // Spare slots hold `absent`. Whoever fills the one after `left` shares its other operands.
  if (end < operands_.size() && operands_[end] == absent) {
    node.borrows = true;
    note_use(operands_[end - 1]);
  } else {
    node.first = static_cast<std::uint32_t>(operands_.size());
    const std::uint32_t room = node.count < roomy_arity ? node.count : node.count * 3 / 2;
    operands_.resize(std::size_t{node.first} + room, absent);
    for (std::uint32_t i = 0; i < base.count; ++i) {
      operands_[node.first + i] = operands_[base.first + i];
      note_use(operands_[base.first + i]);
    }
  }
  operands_[node.first + base.count] = right.id();
  note_use(right.id());
  return {*this, nodes_.push(hash, node)};
}

std::uint32_t Program::index_of(const UserOp& op) {
  for (std::uint32_t i = 0; i < ops_.size(); ++i) {
    if (ops_[i]->name() != op.name()) continue;
    if (ops_[i]->is(op)) return i;
    fail(Errc::name_clash, "two different ops are named ", op.name(), "; rename one");
  }
  ops_.push_back(std::make_unique<const UserOp>(op));
  return static_cast<std::uint32_t>(ops_.size() - 1);
}

void Program::declare(const UserOp& op) { index_of(op); }

const UserOp* Program::find_user_op(std::string_view name) const {
  const auto found = std::ranges::find_if(ops_, [&](const auto& op) { return op->name() == name; });
  return found == ops_.end() ? nullptr : found->get();
}

Expr Program::apply(const UserOp& op, std::span<const Expr> operands) {
  const std::span<const Expr> parameters = op.parameters();
  if (operands.size() != parameters.size()) {
    fail(Errc::arity, op.name(), " takes ", parameters.size(), " operand(s), not ",
         operands.size());
  }
  detail::SmallVector<std::uint32_t, 8> words;
  Env<Expr> arguments;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    require_own(operands[i]);
    const Expr operand = converted(operands[i], parameters[i].type());
    if (operand.type() != parameters[i].type()) {
      fail(Errc::type, "the parameter ", parameters[i], " of ", op.name(), " is of type ",
           parameters[i].type(), ", but ", excerpt(operand), " is of type ", operand.type());
    }
    arguments.set(parameters[i], operand);
    words.push_back(operand.id());
  }
  const std::uint32_t index = index_of(op);
  const Expr expansion = substitute(*this, op.body(), arguments);
  words.push_back(expansion.id());
  words.push_back(index);
  return intern(Kind::user, expansion.type(), words, static_cast<std::uint32_t>(operands.size()));
}

Expr Program::copy(Expr expr) {
  if (!expr.valid()) detail::fail_invalid_expr();
  return substitute(*this, expr, {});
}

void Program::truncate(std::uint32_t size) {
  std::size_t operand_count = operands_.size();
  for (std::uint32_t id = nodes_.size(); id-- > size;) {
    const Node& node = nodes_[id];
    if (node.kind == Kind::symbol) {
      names_.pop_back();
    } else if (node.kind == Kind::constant) {
      if (node.big) big_constants_.pop_back();
    } else if (!node.borrows) {
      operand_count = node.first;
    } else {
      operands_[node.first + node.count - 1] = absent;
    }
  }
  operands_.truncate(operand_count);
  nodes_.truncate(size);
}

std::size_t Program::bytes() const {
  std::size_t total = sizeof(Program) + nodes_.heap_bytes() + operands_.heap_bytes() +
                      names_.capacity() * sizeof(void*) +
                      big_constants_.capacity() * sizeof(Integer);
  const std::size_t inline_letters = std::string().capacity();
  for (const auto& name : names_) {
    total += sizeof(std::string) + (name->capacity() > inline_letters ? name->capacity() + 1 : 0);
  }
  for (const Integer& value : big_constants_) total += value.bits() / 8;
  return total;
}

}  // namespace symwalk
