#include "symwalk/width.hpp"

#include <algorithm>
#include <ostream>
#include <vector>

#include "code.hpp"
#include "sharing.hpp"
#include "signature.hpp"

namespace symwalk {
namespace {

/// Follows the order of evaluation, and stops at the first value that may not fit.
class WidthChecker {
 public:
  WidthChecker(Expr root, int bits, Analyzer& analyzer)
      : analyzer_(analyzer), sharing_({&root, 1}), result_{.bits = bits} {
    const machine::Bounds word = machine::Bounds::of_width(bits);
    allowed_ = {word.lo, word.hi};
    visit(root);
  }

  [[nodiscard]] const WidthCheck& result() const { return result_; }

 private:
  struct Assumption {
    Expr condition;
    bool truth;
  };

  [[nodiscard]] const Interval* find(Expr node) const {
    const Interval* const found = everywhere_.get(node.id());
    return found != nullptr ? found : in_this_arm_.get(node.id());
  }

  /// `a - b` is one operation: `-b` is never computed.
  static bool is_subtracted(Expr sum, std::uint32_t index) {
    return index != 0 && sum.kind() == Kind::add && sum.operand(index).kind() == Kind::neg;
  }

  /// Returns whether the node fits only thanks to the current assumptions.
  bool visit(Expr node) {
    if (!result_.fits || everywhere_.get(node.id()) != nullptr) return false;
    if (in_this_arm_.get(node.id()) != nullptr) return true;
    sharing_.count_visit();
    bool conditional = false;
    if (is_lazy(node.kind())) {
      conditional = visit_arms(node);
    } else if (node.kind() == Kind::user) {
      conditional = visit(node.expansion());
    } else {
      for (std::uint32_t i = 0; i < node.arity(); ++i) {
        const Expr operand = node.operand(i);
        conditional |= visit(is_subtracted(node, i) ? operand.operand(0) : operand);
      }
    }
    return result_.fits && finish(node, conditional);
  }

  bool visit_arms(Expr node) {
    const std::size_t assumed = assumptions_.size();
    const std::uint32_t remembered = in_this_arm_.size();
    const Kind kind = node.kind();
    const std::uint32_t step = kind == Kind::piecewise ? 2 : 1;
    const std::uint32_t tests = kind == Kind::where ? 1 : node.arity();
    const bool leaves_if = kind != Kind::and_;
    bool conditional = false;
    bool reachable = true;
    for (std::uint32_t i = step - 1; i < tests && reachable; i += step) {
      const Expr test = node.operand(i);
      conditional |= visit(test);
      const BoolRange truth = truth_of(test);
      assumptions_.push_back({test, leaves_if});
      if (kind >= Kind::where && truth.may_be_true) {
        const std::uint32_t before_arm = in_this_arm_.size();
        conditional |= visit(node.operand(kind == Kind::where ? 1 : i - 1));
        in_this_arm_.truncate(before_arm);
      }
      assumptions_.back().truth = !leaves_if;
      reachable = truth.contains(!leaves_if);
    }
    if (kind == Kind::where && reachable) conditional |= visit(node.operand(2));
    assumptions_.truncate(assumed);
    in_this_arm_.truncate(remembered);
    return conditional && assumed != 0;
  }

  [[gnu::noinline]] BoolRange truth_of(Expr test) { return analyzer_.quick_range(test).boolean(); }

  [[gnu::noinline]] bool finish(Expr node, bool conditional) {
    conditional_ = conditional;
    Interval range;
    if (node.type() == Type::integer) {
      const Kind kind = node.kind();
      if (kind == Kind::modular_indexing) check_quotient(node);
      if (kind == Kind::add || kind == Kind::mul) {
        range = check_partial_results(node);
      } else {
        range = analyzer_.quick_range(node).integer().interval();
        // A choice gives one of its arms, and these have been checked.
        range = is_lazy(kind) ? meet(range, allowed_) : check(node, range);
      }
    }
    (conditional_ ? in_this_arm_ : everywhere_).push(node.id(), std::move(range));
    return conditional_;
  }

  void check_quotient(Expr digit) {
    if (find(digit.operand(0))->lo == allowed_.lo && find(digit.operand(1))->contains(-1)) {
      check(digit.program().apply(Kind::floordiv, {digit.operand(0), digit.operand(1)}), {});
    }
  }

  Interval check_partial_results(Expr node) {
    Interval total = *find(node.operand(0));
    Expr prefix = node.operand(0);
    std::uint32_t in_prefix = 1;
    for (std::uint32_t i = 1; i < node.arity() && result_.fits; ++i) {
      const bool subtracted = is_subtracted(node, i);
      const Interval& next = *find(subtracted ? node.operand(i).operand(0) : node.operand(i));
      if (total.empty() || next.empty()) return Interval::none();
      if (node.kind() == Kind::mul) {
        const auto [lo, hi] = std::minmax(
            {total.lo * next.lo, total.lo * next.hi, total.hi * next.lo, total.hi * next.hi});
        total = {lo, hi};
      } else {
        total = subtracted ? Interval{total.lo - next.hi, total.hi - next.lo}
                           : Interval{total.lo + next.lo, total.hi + next.hi};
      }
      if (allowed_.contains(total)) continue;
      if (i + 1 == node.arity()) return check(node, total);
      for (; in_prefix <= i; ++in_prefix) {
        prefix = node.program().extend(node.kind(), prefix, node.operand(in_prefix));
      }
      total = check(prefix, total);
    }
    return total;
  }

  /// `range`, tightened until it fits; if it cannot be, the node is the culprit.
  Interval check(Expr node, Interval range) {
    if (!tighten(node, range) && !assumptions_.empty()) {
      const Analyzer::Scope scope(analyzer_);
      const std::size_t count = std::min(assumptions_.size(), most_assumptions);
      for (const auto& [condition, truth] : assumptions_.from(assumptions_.size() - count)) {
        analyzer_.suppose(condition, truth);
      }
      tighten(node, range);
      conditional_ = true;
    }
    if (result_.fits && !allowed_.contains(range)) {
      result_ = {result_.bits, false, excerpt(node), range};
    }
    return range;
  }

  bool tighten(Expr node, Interval& range) {
    if (allowed_.contains(range)) return true;
    range = meet(range, analyzer_.range(node).integer().interval());
    if (range.empty()) return true;
    if (range.hi > allowed_.hi && analyzer_.holds(node, Kind::le, allowed_.hi.value())) {
      range.hi = allowed_.hi;
    }
    if (range.lo < allowed_.lo && analyzer_.holds(node, Kind::ge, allowed_.lo.value())) {
      range.lo = allowed_.lo;
    }
    return allowed_.contains(range);
  }

  static constexpr std::size_t most_assumptions = 64;

  Analyzer& analyzer_;
  machine::Sharing sharing_;
  WidthCheck result_;
  Interval allowed_;
  detail::StackTable<Interval> everywhere_;
  detail::StackTable<Interval> in_this_arm_;
  detail::SmallVector<Assumption, 0> assumptions_;
  bool conditional_ = false;
};

}  // namespace

WidthCheck check_width(AnyExpr expr, int bits, Analyzer& analyzer) {
  if (bits < 2 || bits > 64) {
    fail(Errc::invalid_argument, "a width is from 2 to 64 bits, not ", bits);
  }
  return WidthChecker(analyzer.lower(expr), bits, analyzer).result();
}

WidthCheck check_width(AnyExpr expr, int bits, const Ranges& ranges) {
  Analyzer analyzer = machine::analyzer_for(expr, ranges);
  return check_width(expr, bits, analyzer);
}

std::ostream& operator<<(std::ostream& out, const WidthCheck& check) {
  if (check.fits) return out << "fits in " << check.bits << " bits";
  return out << check.culprit << " may not fit in " << check.bits << " bits: its range is "
             << check.range;
}

}  // namespace symwalk
