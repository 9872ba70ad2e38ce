#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "lower.hpp"
#include "semantics.hpp"
#include "sharing.hpp"
#include "symwalk/primitives.hpp"

namespace symwalk::machine {

/// A node's value. Two kinds need not fit in a word, and so wait to see who uses them.
struct Lowered {
  enum class Form : std::uint8_t {
    word,
    negated,  ///< Minus `id`.
    wide,     ///< Number `id` among the constants that do not fit.
  };

  Lowered() = default;
  Lowered(Id value, Form how = Form::word) : id(value), form(how) {}

  Id id = no_value;
  std::uint32_t node = detail::absent;
  Form form = Form::word;
};

template <class Tag, Kind First, Kind Last>
concept Between = Tag::id >= First && Tag::id <= Last;

struct LoweringWalker;

/// The handler that gives each op to the Builder.
class Lowering {
 public:
  using Value = Lowered;
  using Values = std::span<const Value>;
  using Arms = std::span<const Arm<Value>>;
  using Form = Lowered::Form;

  Lowering(std::span<const Expr> roots, std::span<const Input> inputs, const Target& target,
           Analyzer* analyzer, Code& code)
      : roots_(roots), inputs_(inputs), analyzer_(analyzer), build_(code, target) {
    for (std::uint32_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i].symbol.valid()) positions_.push(inputs[i].symbol.id(), i);
    }
  }

  void run(LoweringWalker& walker) {
    walker_ = &walker;
    Region whole{roots_};
    region_ = &whole;
    for (std::size_t i = 0; i < roots_.size(); ++i) {
      build_.output(i, word(walk(roots_[i])));
      refuse_if_doomed(roots_[i]);
    }
    region_ = nullptr;
  }

  [[nodiscard]] const Value* known(Expr node) const {
    return node.shared() || roots_.size() > 1 ? memo_.get(node.id()) : nullptr;
  }
  void visited(Expr node, Value& value) {
    value.node = node.id();
    if (node.shared() || roots_.size() > 1) memo_.push(node.id(), value);
    if (sharing_) sharing_->count_visit();
    if (build_.doom()) refuse_if_doomed(node);
  }

  Value constant(const Scalar& value) {
    const std::optional<Word> word = word_of(value);
    if (word && (value.type() != Type::integer || build_.word().contains(*word))) {
      return build_.constant(*word, value.type());
    }
    wide_.push_back(value.integer());
    return {static_cast<Id>(wide_.size() - 1), Form::wide};
  }
  Value symbol(Expr node) {
    const std::uint32_t position = *positions_.get(node.id());
    const Input& input = inputs_[position];
    if (input.value != nullptr) return constant(*input.value);
    if (input.too_wide) return build_.never(Errc::overflow);
    if (input.period == 0) return build_.input(position, node.type(), input.bounds, input.varies);
    const Input& counter = inputs_[input.counter];
    const Id count = build_.input(input.counter, Type::integer, counter.bounds, counter.varies);
    const Id steps = build_.floor_quotient(build_.settled(count), build_.constant(input.period));
    if (build_.bounds(steps).hi <= input.bounds.hi) return steps;
    return build_.floor_remainder(steps, build_.constant(input.bounds.hi + 1));
  }

  Value operator()(op::add op, Values terms) {
    if (op.type == Type::real) return float_sum(terms);
    if (const auto folded = fold_exactly(op, terms)) return *folded;
    detail::SmallVector<Term, 16> words;
    for (const Value& term : terms) {
      const Word least = build_.word().lo;
      if (term.form == Form::wide && wide_[term.id] == -Integer(least)) {
        words.push_back({build_.constant(least), true});
      } else {
        const bool negated = term.form == Form::negated;
        words.push_back({negated ? build_.settled(term.id) : word(term), negated});
      }
    }
    return build_.sum(words);
  }
  Value operator()(op::mul op, Values factors) {
    if (op.type == Type::real) return fold_words(factors, Op::fmul);
    // The partial products of an expansion are no subexpressions, so nobody promised that they fit.
    // The density indicator compares them with strides, and a stride that is the least word sorts
    // first, where it must equal 1.
    if (op.node.kind() != Kind::mul) {
      return build_.saturating_product(word(factors[0]), word(factors[1]));
    }
    if (const auto folded = fold_exactly(op, factors)) return *folded;
    detail::SmallVector<Id, 16> words;
    for (const Value& factor : factors) words.push_back(word(factor));
    return build_.product(words);
  }
  Value operator()(op::neg op, Value a) {
    if (op.type == Type::real) return build_.real(Op::fneg, {a.id});
    const bool least = a.form == Form::word && build_.bounds(a.id).hi == build_.word().lo;
    if (const auto folded = least ? std::nullopt : fold_exactly(op, {&a, 1})) return *folded;
    return {a.id, a.form == Form::negated ? Form::word : Form::negated};
  }
  Value operator()(op::abs op, Value a) {
    return op.type == Type::real ? build_.real(Op::fabs, {a.id}) : build_.absolute(word(a));
  }
  Value operator()(op::minimum op, Values all) {
    return fold_words(all, op.type == Type::real ? Op::fmin : Op::min);
  }
  Value operator()(op::maximum op, Values all) {
    return fold_words(all, op.type == Type::real ? Op::fmax : Op::max);
  }

  template <Between<Kind::floordiv, Kind::mod> Tag>
  Value operator()(Tag op, Value a, Value b) {
    if (op.type == Type::real) return build_.library(op.kind, op.type, {a.id, b.id});
    return divide(op.kind == Kind::mod ? &Builder::floor_remainder : &Builder::floor_quotient, a,
                  b);
  }
  Value operator()(op::ceildiv /*op*/, Value a, Value b) {
    return divide(&Builder::ceil_quotient, a, b);
  }
  Value operator()(op::clean_div /*op*/, Value a, Value b) {
    return build_.exact_quotient(word(a), word(b));
  }
  Value operator()(op::trunc_div /*op*/, Value a, Value b) {
    return build_.trunc_quotient(word(a), word(b));
  }
  Value operator()(op::trunc_mod /*op*/, Value a, Value b) {
    return build_.trunc_remainder(word(a), word(b));
  }
  Value operator()(op::modular_indexing /*op*/, Value a, Value b, Value c) {
    const std::array words{word(a), word(b), word(c)};
    if (!is_power_of_two(words[1]) || !is_power_of_two(words[2])) {
      if (is_natural(b, words[1]) && is_natural(c, words[2])) is_natural(a, words[0]);
    }
    return build_.digit(words[0], words[1], words[2]);
  }

  template <Between<Kind::pow_by_natural, Kind::rshift> Tag>
  Value operator()(Tag op, Value a, Value b) {
    if (const auto folded = fold_exactly(op, std::array{a, b})) return *folded;
    const Id x = word(a);
    const Id y = word(b);
    if (op.kind == Kind::pow_by_natural) return build_.power(x, y);
    return op.kind == Kind::lshift ? build_.shift_left(x, y) : build_.shift_right(x, y);
  }
  template <Between<Kind::bitwise_and, Kind::bitwise_xor> Tag>
  Value operator()(Tag op, Value a, Value b) {
    const Op either = op.kind == Kind::bitwise_or ? Op::bit_or : Op::bit_xor;
    return fold_words(std::array{a, b}, op.kind == Kind::bitwise_and ? Op::bit_and : either);
  }
  Value operator()(op::bitwise_not /*op*/, Value a) { return build_.invert(word(a)); }

  template <Between<Kind::eq, Kind::ge> Tag>
  Value operator()(Tag op, Value a, Value b) {
    return compare(op, a, b);
  }
  Value operator()(op::not_ /*op*/, Value a) { return build_.logical_not(word(a)); }
  template <Between<Kind::and_, Kind::piecewise> Tag>
  Value operator()(Tag op, Arms arms) {
    return arms[0].node().valid() ? choose(op.node) : select(arms);
  }

  template <Between<Kind::int_truediv, Kind::truediv> Tag>
  Value operator()(Tag op, Value a, Value b) {
    if (const auto folded = fold_exactly(op, std::array{a, b})) return *folded;
    const Id x = word(a);
    return build_.true_quotient(x, word(b));
  }
  Value operator()(op::to_float op, Value a) {
    if (const auto folded = fold_exactly(op, {&a, 1})) return *folded;
    return build_.to_float(word(a));
  }
  Value operator()(op::trunc /*op*/, Value a) { return build_.real(Op::ftrunc, {a.id}); }
  Value operator()(op::sqrt /*op*/, Value a) { return build_.square_root(a.id); }
  Value operator()(op::pow op, Value a, Value b) {
    return build_.library(op.kind, op.type, {a.id, b.id});
  }
  Value operator()(op::round_decimal op, Value a, Value digits) {
    return build_.library(op.kind, op.type, {word(a), word(digits)});
  }
  template <Between<Kind::floor_to_int, Kind::round_to_int> Tag>
  Value operator()(Tag op, Value a) {
    if (const auto folded = fold_exactly(op, {&a, 1})) return *folded;
    constexpr std::array roundings{Op::ffloor, Op::fceil, Op::ftrunc, Op::fround};
    constexpr auto index =
        static_cast<std::size_t>(Tag::id) - static_cast<std::size_t>(Kind::floor_to_int);
    return build_.to_integer(roundings[index], a.id);
  }
  template <Between<Kind::exp, Kind::atan> Tag>
  Value operator()(Tag op, Value a) {
    if (const auto folded = fold_exactly(op, {&a, 1})) return *folded;
    return build_.library(op.kind, op.type, {build_.to_float(word(a))});
  }

 private:
  /// Expressions that are all evaluated if one is.
  struct Region {
    std::span<const Expr> roots;
    /// Their repeated nodes outside any arm, deepest first; listed when a choice is first met.
    std::optional<std::vector<Expr>> pending{};
  };
  struct Assumption {
    Expr condition;
    bool truth;
  };
  /// A choice that is being lowered.
  struct Chain {
    Type type;
    Id choice = no_value;
    Id result = no_value;
    std::uint32_t remembered = 0;
    std::size_t assumed = 0;
  };

  Value walk(Expr node);

  Id word(const Value& value) {
    if (value.form == Form::word) return build_.settled(value.id);
    if (value.form == Form::wide) return build_.never(Errc::overflow);
    return build_.settled(build_.negate(build_.settled(value.id)));
  }

  void refuse_if_doomed(Expr node) const {
    const std::optional<Errc> doom = build_.doom();
    if (!doom || build_.target().checks == Checks::deferring) return;
    if (*doom == Errc::undefined) fail(*doom, excerpt(node), " is undefined at every point");
    fail(*doom, excerpt(node), " needs more than ", build_.target().bits,
         " bits at every point, so it has no C; use evaluate or compile, which are exact");
  }

  /// Constants are folded without bounds on the way, so that `x < 2**64` has a meaning.
  std::optional<Value> fold_exactly(const Site& site, Values operands) {
    const bool constants = std::ranges::all_of(operands, [&](const Value& value) {
      return value.form == Form::wide || build_[value.id].op == Op::constant;
    });
    if (!constants) return std::nullopt;
    std::vector<Scalar> scalars;
    for (const Value& value : operands) {
      scalars.push_back(value.form == Form::wide
                            ? Scalar(wide_[value.id])
                            : scalar_of(build_[value.id].immediate, build_[value.id].type));
      if (value.form == Form::negated) scalars.back() = -scalars.back().integer();
    }
    try {
      const std::optional<Scalar> result = compute(site, scalars);
      return result ? constant(*result) : build_.never(Errc::undefined, site.type);
    } catch (const Error&) {
      // Past the limit on bits, which matters only if this arm is ever taken.
      return build_.never(Errc::overflow, site.type);
    }
  }

  Id fold_words(Values operands, Op op) {
    Id total = word(operands[0]);
    for (const Value& operand : operands.subspan(1)) {
      const Id next = word(operand);
      if (op == Op::min || op == Op::max) {
        total = build_.extreme(op, total, next);
      } else {
        total = op >= Op::fadd ? build_.real(op, {total, next}) : build_.bitwise(op, total, next);
      }
    }
    return total;
  }

  Id float_sum(Values terms) {
    Id total = terms[0].id;
    for (const Value& term : terms.subspan(1)) {
      const bool negated = build_[term.id].op == Op::fneg;
      total = build_.real(negated ? Op::fsub : Op::fadd,
                          {total, negated ? build_[term.id].operands[0] : term.id});
    }
    return total;
  }

  Value compare(const Site& site, Value a, Value b) {
    if (a.form != Form::wide && b.form != Form::wide) {
      const Id x = word(a);
      return build_.compare(site.kind, x, word(b));
    }
    // Against a constant beyond the words, every word compares as 0 does.
    for (Value* const side : {&a, &b}) {
      if (side->form == Form::wide) continue;
      word(*side);
      *side = build_.constant(0);
    }
    return fold_exactly(site, std::array{a, b}).value_or(Value());
  }

  [[nodiscard]] bool is_power_of_two(Id id) const {
    const Bounds bounds = build_.bounds(id);
    return bounds.is_point() && std::has_single_bit(static_cast<Unsigned>(bounds.lo));
  }

  Id divide(Id (Builder::*operation)(Id, Id), const Value& a, const Value& b) {
    const Id x = word(a);
    const Id y = word(b);
    if (!is_power_of_two(y) && is_natural(b, y)) is_natural(a, x);
    return (build_.*operation)(x, y);
  }

  /// Whether the value is known not to be negative, after asking the Analyzer if its bounds leave
  /// that open.
  bool is_natural(const Value& value, Id id) {
    const Bounds bounds = build_.bounds(id);
    if (bounds.lo >= 0) return true;
    if (bounds.hi < 0 || analyzer_ == nullptr || value.node == detail::absent ||
        questions_left_ == 0 || (assumptions_.empty() && unproved_.get(value.node) != nullptr)) {
      return false;
    }
    --questions_left_;
    const Analyzer::Scope scope(*analyzer_);
    for (const auto& [condition, truth] :
         assumptions_.from(assumptions_.size() - std::min(assumptions_.size(), most_assumptions))) {
      analyzer_->suppose(condition, truth);
    }
    if (!analyzer_->holds(Expr(roots_[0].program(), value.node), Kind::ge, Integer(0))) {
      unproved_.push(value.node, true);
      return false;
    }
    build_.narrow(id, {0, bounds.hi});
    return true;
  }

  // lower_choices.cpp
  /// A choice that an expansion made among values: a `where`, or an `or_` of two.
  Id select(Arms arms);
  /// The repeated nodes that are evaluated whenever `roots` are and have no value yet, deepest
  /// first.
  [[gnu::noinline]] std::vector<Expr> repeated_in(std::span<const Expr> roots);
  /// An arm's values are forgotten when it ends. So first lower whatever might occur in it and is
  /// needed outside it anyway.
  void lower_pending_below(std::uint32_t depth);
  /// The same for what both arms need.
  [[gnu::noinline]] void lower_common(Expr yes, Expr no);
  Value lower_region(Expr root);
  /// Adds the arm `value`, taken if `condition` is `truth`. With no value, the arm gives `truth`.
  /// True if no other arm can follow.
  bool link(Chain& chain, Expr condition, bool truth, Expr value, Expr otherwise = {});
  void link_all(Chain& chain, Expr node);
  [[gnu::noinline]] Id choose(Expr node);

  // These keep the time for a huge expression linear; past them the code is slower, not wrong.
  static constexpr std::size_t most_assumptions = 16;
  std::uint32_t questions_left_ = 256;

  std::span<const Expr> roots_;
  std::span<const Input> inputs_;
  Analyzer* analyzer_;
  Builder build_;
  LoweringWalker* walker_ = nullptr;
  Region* region_ = nullptr;
  std::uint32_t nested_branches_ = 0;
  std::optional<Sharing> sharing_;
  detail::StackTable<std::uint32_t, 16> positions_;
  detail::StackTable<Value, 32> memo_;
  detail::StackTable<bool> unproved_;
  detail::SmallVector<Assumption, 0> assumptions_;
  std::vector<Integer> wide_;
};

}  // namespace symwalk::machine
