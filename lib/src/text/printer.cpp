#include <algorithm>
#include <cmath>
#include <ostream>

#include "symwalk/interp.hpp"
#include "symwalk/user_op.hpp"
#include "text/operators.hpp"
#include "text/words.hpp"

namespace symwalk {
namespace {

/// A node's text, and two shorter forms that a parent may be able to use.
struct Printed {
  Fragment text;
  Fragment magnitude;    ///< Of a negation or a negative constant, for `a - b`.
  Fragment unconverted;  ///< Of `to_float(x)`: x, which the parser converts where it meets a float.
};

/// Prints each node as the parser would have read it, so that the same node comes back.
class TextPrinter {
 public:
  using Value = Printed;
  using Values = std::span<const Printed>;
  static constexpr bool keeps_derived_ops = true;

  [[nodiscard]] const Layout& layout() const { return layout_; }

  Printed constant(const Scalar& value) {
    const std::string text = value.to_string();
    return {layout_.number(text), text[0] == '-' ? layout_.atom(text.substr(1)) : Fragment{}, {}};
  }
  Printed symbol(Expr symbol) { return {layout_.atom(symbol_text(symbol.name())), {}, {}}; }

  Printed operator()(const op::neg& /*at*/, const Printed& a) {
    return {layout_.join(Precedence::prefix, {"-", {a.text, Precedence::power}}), a.text, {}};
  }
  Printed operator()(const op::to_float& /*at*/, const Printed& a) {
    return {layout_.call("ToFloat", {a.text}), {}, a.text};
  }
  Printed operator()(const op::add& at, Values terms) {
    choose_forms(at, terms);
    Parts parts{{forms_[0], tighter(Precedence::sum)}};
    for (std::size_t i = 1; i < terms.size(); ++i) {
      const bool subtracted = terms[i].magnitude.length > 0;
      parts.emplace_back(subtracted ? " - " : " + ");
      parts.emplace_back(subtracted ? terms[i].magnitude : forms_[i], tighter(Precedence::sum));
    }
    return {layout_.join(Precedence::sum, parts), {}, {}};
  }
  Printed operator()(const op::piecewise& at, Values pairs) {
    choose_forms(at, pairs);
    for (std::size_t i = 0; i < pairs.size() / 2; ++i) {
      forms_[i] = layout_.call("", {forms_[2 * i], forms_[2 * i + 1]});
    }
    forms_.truncate(pairs.size() / 2);
    return {layout_.call("Piecewise", forms_), {}, {}};
  }
  Printed otherwise(const Site& site, Values operands) {
    choose_forms(site, operands);
    return {operation(site), {}, {}};
  }

 private:
  using Parts = detail::SmallVector<Layout::Part, 8>;

  /// Fills `forms_`, leaving out each ToFloat that the parser would put back.
  void choose_forms(const Site& site, Values operands) {
    forms_.clear();
    for (const Printed& operand : operands) forms_.push_back(operand.text);
    const Typing typing = site.op().typing;
    if (typing == Typing::measure || typing == Typing::rounding || typing == Typing::unchanged)
      return;
    std::size_t anchor = 0;
    while (anchor < operands.size() && (site.node.operand(anchor).type() != Type::real ||
                                        operands[anchor].unconverted.length > 0)) {
      ++anchor;
    }
    // Two leading integers in a sum or product would be combined before their conversion.
    const bool in_order = site.kind == Kind::add || site.kind == Kind::mul;
    if (typing != Typing::real && (anchor == operands.size() || (in_order && anchor > 1))) {
      anchor = site.kind == Kind::where ? 1 : 0;
    }
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (operands[i].unconverted.length > 0 && (i != anchor || typing == Typing::real)) {
        forms_[i] = operands[i].unconverted;
      }
    }
  }

  Fragment operation(const Site& site) {
    const Kind kind = site.kind == Kind::int_truediv ? Kind::truediv : site.kind;
    if (kind == Kind::not_) {
      return layout_.join(Precedence::negation, {"not ", {forms_[0], Precedence::prefix}});
    }
    if (kind == Kind::bitwise_not) {
      return layout_.join(Precedence::prefix, {"~", {forms_[0], Precedence::prefix}});
    }
    const auto* const op = std::ranges::find(infix_operators, kind, &Operator::kind);
    const bool negative_power = kind == Kind::pow_by_natural &&
                                site.node.operand(1).kind() == Kind::constant &&
                                site.node.operand(1).value().integer().sign() < 0;
    if (op == infix_operators.end() || negative_power) {
      return layout_.call(site.op().spelling(), forms_);
    }
    // Every operand of the same rank is parenthesised, as in (a // b)*c, except for a product on
    // the left of a division: a*b // c reads well and parses as written.
    const bool after_product = kind != Kind::mul && op->precedence == Precedence::product &&
                               site.node.operand(0).kind() == Kind::mul;
    const bool snug = kind == Kind::mul || kind == Kind::pow_by_natural;
    Parts parts{{forms_[0], after_product ? op->precedence : tighter(op->precedence)}};
    for (const Fragment& form : forms_.from(1)) {
      if (!snug) parts.emplace_back(" ");
      parts.emplace_back(op->token);
      if (!snug) parts.emplace_back(" ");
      parts.emplace_back(form, tighter(op->precedence));
    }
    return layout_.join(op->precedence, parts);
  }

  Layout layout_;
  detail::SmallVector<Fragment, 8> forms_;
};

}  // namespace

std::string to_text(Expr expr) {
  if (!expr.valid()) detail::fail_invalid_expr();
  TextPrinter printer;
  return printer.layout().text(Walker(printer)(expr).text);
}

std::string excerpt(Expr expr, std::size_t most) {
  if (!expr.valid()) return "<no expression>";
  TextPrinter printer;
  return printer.layout().excerpt(Walker(printer)(expr).text, most);
}

std::ostream& operator<<(std::ostream& out, Expr expr) { return out << to_text(expr); }

}  // namespace symwalk
