// Reads GiNaC's nodes into a Program. GiNaC orders terms by hashes that differ between runs, and
// by the same hashes chooses between (x - y)*z and -(y - x)*z. So terms and factors are sorted by
// structure here, and a sum used as a factor gets a positive first term, its sign moving outward.

#include <algorithm>

#include "ginac/borrow.hpp"
#include "ginac/memory.hpp"
#include "graph/exact_rounding.hpp"
#include "graph/typing.hpp"
#include "symwalk/detail/deep.hpp"
#include "text/words.hpp"

namespace symwalk {
namespace {

using borrow::Class;
using GiNaC::ex;

/// `magnitude`, or its negation.
struct Signed {
  std::uint32_t magnitude;
  bool negative = false;
  /// An integer, or made of integers by GiNaC's exact arithmetic alone.
  bool rational = false;
};

struct OutOfLevels : std::exception {};

class Reader {
 public:
  Reader(Program& program, const SymbolTypes& types, GinacBridge::Memory& memory, bool keep,
         std::uint32_t levels)
      : program_(program),
        types_(types),
        memory_(memory),
        keep_subtrees_(keep),
        levels_left_(levels) {}

  Expr whole(const ex& expr) { return with_sign(read(expr, Role::operand)); }

 private:
  enum class Role : std::uint8_t { operand, factor };
  struct Seen {
    const GiNaC::basic* node;
    Role role;
    Signed value;
  };

  [[nodiscard]] Expr node(std::uint32_t id) const { return {program_, id}; }
  static Signed plain(Expr expr, bool rational = false) {
    return {expr.id(), false, rational || expr.type() == Type::integer};
  }
  // A leading coefficient takes the sign: -2*x, not -(2*x).
  Expr with_sign(const Signed& value) {
    const Expr size = node(value.magnitude);
    if (!value.negative) return size;
    if (size.kind() != Kind::mul || size.type() != Type::integer ||
        size.operand(0).kind() != Kind::constant) {
      return neg(size);
    }
    const std::size_t first = exprs_.size();
    for (const Expr factor : size.operands()) exprs_.push_back(factor);
    exprs_[first] = neg(exprs_[first]);
    return combine(Kind::mul, first);
  }

  /// Applies `kind` to `exprs_` from `first` on, and drops them.
  Expr combine(Kind kind, std::size_t first) {
    const bool single = exprs_.size() == first + 1 && info(kind).arity == Arity::folded;
    const Expr result = single ? exprs_[first] : program_.apply(kind, exprs_.from(first));
    exprs_.truncate(first);
    return result;
  }

  Signed read(const ex& expr, Role role) {
    const Class what = borrow::classify(expr);
    if (what == Class::number) return number(expr);
    const GiNaC::basic* const address = &borrow::node_of(expr);
    if (what != Class::sum) role = Role::operand;
    const std::uint32_t hash = detail::mix(0, reinterpret_cast<std::uintptr_t>(address));
    const bool shared = address->get_refcount() > 1;
    if (shared) {
      const std::uint32_t at = seen_.find(
          hash, [&](const Seen& seen) { return seen.node == address && seen.role == role; });
      if (at != detail::absent) return seen_[at].value;
    }
    if (--levels_left_ == 0) throw OutOfLevels();
    const Signed value = read_new(expr, what, role);
    ++levels_left_;
    if (shared) seen_.push(hash, Seen{address, role, value});
    if (keep_subtrees_ && !value.negative &&
        (what == Class::operation || what == Class::typed_symbol)) {
      memory_.subtrees.push(value.magnitude, expr);
    }
    return value;
  }

  Signed read_new(const ex& expr, Class what, Role role) {
    switch (what) {
      case Class::typed_symbol:
      case Class::plain_symbol:
        return plain(symbol(expr, what));
      case Class::operation:
        return operation(GiNaC::ex_to<Operation>(expr));
      case Class::sum:
        return sum(expr, role);
      case Class::product:
        return product(borrow::Pairs::overall(expr), expr, what);
      case Class::power:
        return power(expr);
      case Class::leaf:
        return plain(program_.constant(GiNaC::ex_to<ExactLeaf>(expr).value()));
      case Class::relation:
        return relation(expr);
      default:
        return function(expr, what);
    }
  }

  [[noreturn]] static void fail_node(const ex& expr) {
    const std::string text = concat(expr);
    fail(Errc::unsupported, "the GiNaC ", borrow::node_of(expr).class_name(), " ",
         text.substr(0, 200), " has no meaning as an integer, float or boolean expression");
  }

  [[gnu::noinline]] Signed number(const ex& expr) {
    if (std::int64_t small = 0; borrow::Number::small(expr, small)) {
      return {program_.constant(std::abs(small)).id(), small < 0, true};
    }
    const auto& value = GiNaC::ex_to<GiNaC::numeric>(expr);
    if (!value.is_real()) fail_node(expr);
    if (!value.is_rational()) {
      const double size = std::abs(constant_value(expr).value().real());
      return {program_.constant(size).id(), value.is_negative(), false};
    }
    Expr size = program_.constant(abs(borrow::integer_of(value.numer())));
    if (!value.is_integer()) size = truediv(size, borrow::integer_of(value.denom()));
    return {size.id(), value.is_negative(), true};
  }

  [[gnu::noinline]] Expr symbol(const ex& expr, Class what) {
    const std::string& name = borrow::Symbol::name_of(expr);
    if (what == Class::typed_symbol) {
      return program_.symbol(name, GiNaC::ex_to<TypedSymbol>(expr).type());
    }
    const bool real = GiNaC::ex_to<GiNaC::symbol>(expr).get_domain() != GiNaC::domain::complex;
    Expr found = program_.find_symbol(name);
    if (!found.valid() || real) {
      const std::optional<Type> told = types_ && !real ? types_(name) : std::nullopt;
      found = program_.symbol(name, real ? Type::real : told.value_or(Type::integer));
    }
    if (const auto* origin = memory_.plain_symbols.get(found.id())) {
      if (!origin->is_equal(expr)) {
        fail(Errc::name_clash, "two different GiNaC symbols are named ", symbol_text(name),
             "; reuse one object, rename one, or make them with symwalk::symbol");
      }
    } else {
      memory_.plain_symbols.push(found.id(), expr);
    }
    return found;
  }

  [[gnu::noinline]] Signed operation(const Operation& op) {
    const std::size_t first = exprs_.size();
    bool rational = true;
    for (const ex& operand : op.operands()) {
      const Signed value = read(operand, Role::operand);
      rational = rational && value.rational;
      const Expr built = with_sign(value);
      exprs_.push_back(built);
    }
    return finish(op, first, rational);
  }

  [[gnu::noinline]] Signed finish(const Operation& op, std::size_t first, bool rational) {
    const Kind kind = op.kind();
    if (kind != Kind::user &&
        (!rational || (kind != Kind::floor_to_int && kind != Kind::ceil_to_int))) {
      return plain(combine(kind, first));
    }
    const Expr result = kind == Kind::user ? program_.apply(*op.user_op(), exprs_.from(first))
                                           : round_exactly(kind, exprs_[first]);
    exprs_.truncate(first);
    return plain(result);
  }

  [[gnu::noinline]] Signed relation(const ex& expr) {
    const Expr left = whole(borrow::Relation::left(expr));
    const Expr right = whole(borrow::Relation::right(expr));
    return plain(program_.apply(borrow::Relation::kind(expr), {left, right}));
  }

  [[gnu::noinline]] static Kind kind_of_function(const ex& expr, Class what) {
    if (what == Class::function && expr.nops() == 1) {
      const std::string name = GiNaC::ex_to<GiNaC::function>(expr).get_name();
      // GiNaC rewrites abs(x)^2 as x*conjugate(x), which over the reals is x*x.
      if (name == "conjugate" || name == "real_part") return Kind::identity;
      const OpInfo* op = find_op(name);
      if (op != nullptr &&
          (op->kind == Kind::abs || (op->kind >= Kind::exp && op->kind <= Kind::atan))) {
        return op->kind;
      }
    }
    fail_node(expr);
  }

  [[gnu::noinline]] Signed function(const ex& expr, Class what) {
    const Kind kind = kind_of_function(expr, what);
    const Signed operand = read(expr.op(0), Role::operand);
    return kind == Kind::identity ? operand : plain(program_.apply(kind, {with_sign(operand)}));
  }

  static bool whole_exponent(const ex& exponent, std::int64_t& count) {
    return borrow::classify(exponent) == Class::number && borrow::Number::small(exponent, count);
  }

  [[gnu::noinline]] Signed power(const ex& expr) {
    return raised(borrow::Power::base_of(expr), borrow::Power::exponent_of(expr));
  }

  Signed raised(const ex& base, const ex& exponent) {
    if (std::int64_t count = 0; whole_exponent(exponent, count)) {
      return raised(read(base, Role::factor), count);
    }
    const Expr size = whole(base);
    return raised_to_expression(size, exponent);
  }

  [[gnu::noinline]] Signed raised_to_expression(Expr base, const ex& exponent) {
    if (borrow::classify(exponent) == Class::number) {
      const auto& number = GiNaC::ex_to<GiNaC::numeric>(exponent);
      if (number.is_rational() && number == GiNaC::numeric(1, 2)) return plain(sqrt(base));
      if (number.is_pos_integer()) return plain(symwalk::power(base, whole(exponent)));
    }
    return plain(pow(base, whole(exponent)));
  }

  [[gnu::noinline]] Signed raised(const Signed& base, std::int64_t count) {
    if (count == 1) return base;
    const Expr size = symwalk::power(node(base.magnitude), program_.constant(count));
    return {size.id(), base.negative && count % 2 != 0, base.rational};
  }

  struct Factor {
    Signed value;
    bool divides;
  };

  /// `coefficient` times `rest`, whose own coefficient, if it is a product, has been taken out.
  [[gnu::noinline]] Signed product(const ex& coefficient, const ex& rest, Class what) {
    const std::size_t first = factors_.size();
    if (what == Class::product) {
      for (const GiNaC::expair& pair : borrow::Pairs::of(rest)) push_factor(pair.rest, pair.coeff);
    } else if (what == Class::power) {
      push_factor(borrow::Power::base_of(rest), borrow::Power::exponent_of(rest));
    } else {
      const Signed value = read(rest, Role::factor);
      factors_.push_back({value, false});
    }
    return finish_product(coefficient, first);
  }

  // x/y is held as x*y^-1. Taking it for a division avoids rounding the reciprocal.
  void push_factor(const ex& base, const ex& exponent) {
    std::int64_t count = 0;
    const Signed value = whole_exponent(exponent, count)
                             ? raised(read(base, Role::factor), std::abs(count))
                             : raised(base, exponent);
    factors_.push_back({value, count < 0});
  }

  void push_coefficient(const ex& coefficient, bool& negative) {
    if (std::int64_t small = 0; borrow::Number::small(coefficient, small) && std::abs(small) == 1) {
      negative = small < 0;
      return;
    }
    const Signed value = number(coefficient);
    const Expr size = node(value.magnitude);
    if (size.kind() == Kind::constant) {
      factors_.push_back({value, false});
      return;
    }
    negative = value.negative;
    if (size.operand(0).value() != 1) factors_.push_back({plain(size.operand(0)), false});
    factors_.push_back({plain(size.operand(1)), true});
  }

  [[gnu::noinline]] Signed finish_product(const ex& coefficient, std::size_t first) {
    Signed result{0, false, true};
    push_coefficient(coefficient, result.negative);
    const std::span<Factor> factors = factors_.from(first);
    std::ranges::sort(factors, [&](const Factor& a, const Factor& b) {
      return compare(node(a.value.magnitude), node(b.value.magnitude)) < 0;
    });
    const auto side = [&](bool divides) {
      const std::size_t start = exprs_.size();
      for (const Factor& factor : factors) {
        if (factor.divides != divides) continue;
        exprs_.push_back(node(factor.value.magnitude));
        result.negative = result.negative != factor.value.negative;
        result.rational = result.rational && factor.value.rational;
      }
      return exprs_.size() == start ? Expr() : combine(Kind::mul, start);
    };
    Expr top = side(false);
    if (const Expr bottom = side(true); bottom.valid()) {
      top = truediv(top.valid() ? top : program_.constant(1), bottom);
    }
    factors_.truncate(first);
    result.magnitude = top.id();
    return result;
  }

  [[gnu::noinline]] Signed sum(const ex& expr, Role role) {
    const std::size_t first = terms_.size();
    for (const GiNaC::expair& pair : borrow::Pairs::of(expr)) {
      const Class what = borrow::classify(pair.rest);
      std::int64_t scale = 0;
      const bool unit = borrow::Number::small(pair.coeff, scale) && std::abs(scale) == 1;
      Signed term = unit ? read(pair.rest, Role::factor) : product(pair.coeff, pair.rest, what);
      if (unit && scale < 0) term.negative = !term.negative;
      terms_.push_back(term);
    }
    return finish_sum(borrow::Pairs::overall(expr), first, role);
  }

  [[gnu::noinline]] Signed finish_sum(const ex& offset, std::size_t first, Role role) {
    std::ranges::sort(terms_.from(first), [&](const Signed& a, const Signed& b) {
      const std::strong_ordering order = compare(node(a.magnitude), node(b.magnitude));
      return order == 0 ? !a.negative && b.negative : order < 0;
    });
    if (std::int64_t small = 0; !borrow::Number::small(offset, small) || small != 0) {
      terms_.push_back(number(offset));
    }
    const std::span<Signed> terms = terms_.from(first);
    Signed result{0, role == Role::factor && terms[0].negative, true};
    // y - x reads better than -x + y. Floats keep their place, since their order is their meaning.
    const auto leads = [&](const Signed& term) { return term.negative == result.negative; };
    const auto lead = std::ranges::find_if(terms, leads);
    if (lead != terms.end() && std::ranges::all_of(terms, [&](const Signed& term) {
          return node(term.magnitude).type() == Type::integer;
        })) {
      std::rotate(terms.begin(), lead, lead + 1);
    }
    const std::size_t start = exprs_.size();
    for (const Signed& term : terms) {
      const Expr size = node(term.magnitude);
      const Expr built = leads(term) ? size : neg(size);
      exprs_.push_back(built);
      result.rational = result.rational && term.rational;
    }
    terms_.truncate(first);
    result.magnitude = combine(Kind::add, start).id();
    return result;
  }

  Program& program_;
  const SymbolTypes& types_;
  GinacBridge::Memory& memory_;
  bool keep_subtrees_;
  std::uint32_t levels_left_;
  detail::StackTable<Seen, 16> seen_;
  detail::SmallVector<Expr, 16> exprs_;
  detail::SmallVector<Signed, 16> terms_;
  detail::SmallVector<Factor, 16> factors_;
};

}  // namespace

Expr lower_into(Program& program, const ex& expr, const SymbolTypes& types,
                GinacBridge::Memory& memory, bool keep_subtrees) {
  const auto read_within = [&](std::uint32_t levels) {
    try {
      return Reader(program, types, memory, keep_subtrees, levels).whole(expr);
    } catch (const OutOfLevels&) {
      return Expr();
    }
  };
  // GiNaC's nodes do not know their depth, so the few that are deep are read a second time. A sign
  // is a level to GiNaC but not to a Program, which applies the exact limit.
  Expr result = read_within(limits::nesting / 2);
  if (result.valid()) return result;
  detail::run_on_large_stack([&] { result = read_within(2 * limits::nesting + 2); });
  if (!result.valid()) fail_too_deep();
  return result;
}

Expr Program::lower(const ex& expr, const SymbolTypes& types) {
  GinacBridge::Memory memory;
  return lower_into(*this, expr, types, memory, false);
}

}  // namespace symwalk
