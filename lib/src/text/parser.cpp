// An operator-precedence parser with its own stacks, so that no input can overflow the thread's.
// Operators wait on `pending_` until a looser one arrives. A run of the same folded operator, or
// of comparisons, is reduced at once, which keeps a long sum flat.

#include <algorithm>
#include <cmath>
#include <limits>

#include "graph/exact_rounding.hpp"
#include "graph/typing.hpp"
#include "symwalk/builders.hpp"
#include "symwalk/detail/on_exit.hpp"
#include "symwalk/user_op.hpp"
#include "text/lexer.hpp"
#include "text/operators.hpp"
#include "text/words.hpp"

namespace symwalk {
namespace {

struct Operand {
  Expr expr;
  /// An integer, or made of integers by + - * and / alone, which `floor` and `ceiling` keep exact.
  bool rational = false;
};

struct Pending {
  enum class Role : std::uint8_t { prefix, infix, if_, else_, group, call, pair };
  Role role;
  Token token;
  const Operator* op = nullptr;
  std::size_t first_operand = 0;  ///< Of a bracket.

  [[nodiscard]] bool is_bracket() const { return role >= Role::group; }
  [[nodiscard]] Precedence precedence() const {
    return op == nullptr ? Precedence::conditional : op->precedence;
  }
};
using Role = Pending::Role;

const Operator* find_operator(std::span<const Operator> table, const Token& token) {
  const auto found = std::ranges::find(table, token.text, &Operator::token);
  return found == table.end() ? nullptr : &*found;
}

/// Whether `next` continues the run of operators that ends with `last`.
bool continues(const Pending& last, const Operator& next) {
  if (last.role != Role::infix) return false;
  if (is_comparison(next.kind)) return is_comparison(last.op->kind);
  return last.op->kind == next.kind && info(on_booleans(next.kind)).arity == Arity::folded;
}

class Parser {
 public:
  Parser(Program& program, std::string_view text) : program_(program), lexer_(text) {}

  Expr parse() {
    do {
      while (!read_operand(lexer_.next())) {
      }
    } while (read_operator());
    return operands_.back().expr;
  }

 private:
  [[noreturn]] void fail_at(const Token& token, const std::string& message) const {
    lexer_.fail_at(token.offset, Errc::syntax, message);
  }

  /// Runs a step that builds nodes, and gives its errors the token's column.
  void at(const Token& token, const auto& step) {
    try {
      step();
    } catch (const Error& error) {
      lexer_.fail_at(token.offset, error.code(), error.what());
    }
  }

  void push(Expr expr, bool rational = false) {
    operands_.push_back({expr, rational || expr.type() == Type::integer});
  }

  [[nodiscard]] bool directly_in_piecewise() const {
    return !pending_.empty() && pending_.back().role == Role::call &&
           pending_.back().token.is("Piecewise");
  }

  void open(Role role, const Token& token) {
    if (role != Role::pair && ++open_brackets_ > limits::nesting) at(token, fail_too_deep);
    pending_.push_back({role, token, nullptr, operands_.size()});
  }

  /// False if the token only begins an operand.
  bool read_operand(const Token& token) {
    const bool in_list = !pending_.empty() && pending_.back().role >= Role::call;
    if (in_list && token.is(")")) {
      close(token);
      return true;
    }
    if (directly_in_piecewise()) {
      if (!token.is("(")) fail_at(token, "Piecewise takes (value, condition) pairs");
      open(Role::pair, token);
    } else if (token.what == Token::Class::number) {
      push(program_.constant(lexer_.number_of(token)));
      return true;
    } else if (token.is("(")) {
      open(Role::group, token);
    } else if (const Operator* op = find_operator(prefix_operators, token)) {
      pending_.push_back({Role::prefix, token, op});
    } else if (token.what == Token::Class::name) {
      return read_name(token);
    } else if (token.what == Token::Class::end) {
      fail_at(token, pending_.empty() ? "the expression is empty" : "an operand is missing here");
    } else {
      fail_at(token, concat("expected an operand, not '", start_of(token.text, 40), "'"));
    }
    return false;
  }

  bool read_name(const Token& token) {
    if (token.is("True") || token.is("False")) {
      push(program_.constant(token.is("True")));
    } else if (token.is("oo") || token.is("nan")) {
      push(program_.constant(token.is("oo") ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN()));
    } else if (token.is("and") || token.is("or") || token.is("if") || token.is("else")) {
      fail_at(token, concat("expected an operand, not '", token.text, "'"));
    } else if (!lexer_.accept('(')) {
      push_symbol(token.text);
    } else if (token.is("Symbol")) {
      const Token name = lexer_.next();
      if (name.what != Token::Class::quoted || name.text.size() == 2 || !lexer_.accept(')')) {
        fail_at(name, "Symbol takes one name, in quotation marks");
      }
      push_symbol(lexer_.unquoted(name));
    } else {
      require_function(token);
      open(Role::call, token);
      return false;
    }
    return true;
  }

  void push_symbol(std::string_view name) {
    const Expr known = program_.find_symbol(name);
    push(known.valid() ? known : program_.symbol(name));
  }

  void require_function(const Token& name) const {
    if (find_spelling(name.text) != nullptr || program_.find_user_op(name.text) != nullptr) return;
    Suggestion suggestion(name.text);
    for_each_spelling(
        [&](std::string_view word, const OpInfo&) { suggestion.consider(word, word); });
    for (const OpInfo& op : std::span(op_table).first(op_count)) {
      suggestion.consider(op.name, op.spelling());
    }
    for (const auto& op : program_.user_ops()) suggestion.consider(op->name(), op->name());
    lexer_.fail_at(name.offset, Errc::unknown_function,
                   concat("unknown function '", start_of(name.text, 60), "'", suggestion.text()));
  }

  /// Reads what follows an operand. False at the end of the text.
  bool read_operator() {
    Token token = lexer_.next();
    for (; token.is(")"); token = lexer_.next()) {
      reduce_all();
      close(token);
    }
    if (directly_in_piecewise() && !token.is(",") && token.what != Token::Class::end) {
      fail_at(token, "Piecewise takes (value, condition) pairs");
    }
    if (const Operator* op = find_operator(infix_operators, token)) {
      // ** groups from the right, and nothing binds more tightly.
      while (op->precedence != Precedence::power && waiting_at_least(op->precedence) &&
             !continues(pending_.back(), *op)) {
        reduce();
      }
      pending_.push_back({Role::infix, token, op});
    } else if (token.is("if") || token.is("else")) {
      read_conditional(token);
    } else if (token.is(",")) {
      reduce_all();
      if (pending_.empty() || pending_.back().role == Role::group) {
        fail_at(token, "a comma belongs between the operands of a function");
      }
    } else if (token.what == Token::Class::end) {
      reduce_all();
      if (!pending_.empty()) fail_at(pending_.back().token, "this parenthesis is never closed");
      return false;
    } else {
      fail_at(token, concat("expected an operator before '", start_of(token.text, 40), "'"));
    }
    return true;
  }

  void read_conditional(const Token& token) {
    while (waiting_at_least(Precedence::disjunction)) reduce();
    const bool after_if = !pending_.empty() && pending_.back().role == Role::if_;
    if (token.is("if")) {
      if (after_if) fail_at(token, "expected else");
      pending_.push_back({Role::if_, token});
    } else {
      if (!after_if) fail_at(token, "this else has no if");
      pending_.back().role = Role::else_;
    }
  }

  [[nodiscard]] bool waiting_at_least(Precedence least) const {
    return !pending_.empty() && !pending_.back().is_bracket() &&
           pending_.back().precedence() >= least;
  }

  void reduce_all() {
    while (waiting_at_least(Precedence::conditional)) reduce();
  }

  /// Takes the operands from `first` on off the stack, into `taken_`. True if all were rational.
  bool take(std::size_t first) {
    bool rational = true;
    taken_.clear();
    for (const Operand& operand : operands_.from(first)) {
      taken_.push_back(operand.expr);
      rational = rational && operand.rational;
    }
    operands_.truncate(first);
    return rational;
  }

  void push_applied(Kind kind, bool rational) {
    const bool stays_exact = kind == Kind::add || kind == Kind::mul || kind == Kind::neg ||
                             info(kind).typing == Typing::quotient;
    push(program_.apply(kind, taken_), rational && stays_exact);
  }

  void reduce() {
    const Pending last = pending_.back();
    if (last.role == Role::if_) fail_at(last.token, "this if has no else");
    std::size_t run = 1;
    while (last.role == Role::infix && run < pending_.size() &&
           continues(pending_[pending_.size() - run - 1], *last.op)) {
      ++run;
    }
    const std::size_t first = pending_.size() - run;
    at(pending_[first].token, [&] {
      if (last.role == Role::else_) {
        take(operands_.size() - 3);
        push(where(taken_[1], taken_[0], taken_[2]));
      } else if (last.role == Role::prefix) {
        push_applied(last.op->kind, take(operands_.size() - 1));
      } else {
        reduce_run(pending_.from(first));
      }
    });
    pending_.truncate(first);
  }

  void reduce_run(std::span<const Pending> run) {
    const bool rational = take(operands_.size() - run.size() - 1);
    Kind kind = run[0].op->kind;
    if (kind == Kind::pow_by_natural) {
      push(power(taken_[0], taken_[1]));
      return;
    }
    if (kind == Kind::add) {
      negate_subtracted(run);
    } else if (run.size() > 1 && is_comparison(kind)) {
      for (std::size_t i = 0; i < run.size(); ++i) {
        taken_[i] = program_.apply(run[i].op->kind, {taken_[i], taken_[i + 1]});
      }
      taken_.pop_back();
      kind = Kind::and_;
    } else if (run.size() > 1 && on_booleans(kind) != kind) {
      Expr folded = taken_[0];
      for (const Expr next : taken_.from(1)) {
        const bool logical = folded.type() == Type::boolean && next.type() == Type::boolean;
        folded = program_.extend(logical ? on_booleans(kind) : kind, folded, next);
      }
      push(folded);
      return;
    }
    push_applied(kind, rational);
  }

  // An integer taken from a float is converted first: -0.0 - 0 is -0.0, and -0.0 + -0 is not.
  void negate_subtracted(std::span<const Pending> run) {
    bool real = false;
    for (std::size_t i = 0; i < run.size(); ++i) {
      real = real || taken_[i].type() == Type::real;
      Expr& term = taken_[i + 1];
      if (!run[i].token.is("-") || term.type() == Type::boolean) continue;
      term = neg(real ? to_float(term) : term);
    }
  }

  void close(const Token& token) {
    if (pending_.empty()) fail_at(token, "this parenthesis was never opened");
    const Pending bracket = pending_.back();
    pending_.pop_back();
    if (bracket.role == Role::pair) {
      if (operands_.size() != bracket.first_operand + 2) {
        fail_at(bracket.token, "Piecewise takes (value, condition) pairs");
      }
      return;
    }
    --open_brackets_;
    if (bracket.role == Role::call) at(bracket.token, [&] { reduce_call(bracket); });
  }

  void reduce_call(const Pending& call) {
    const bool rational = take(call.first_operand);
    const OpInfo* op = find_spelling(call.token.text);
    if (op == nullptr) {
      push(program_.apply(*program_.find_user_op(call.token.text), taken_));
    } else if (rational && taken_.size() == 1 &&
               (call.token.is("floor") || call.token.is("ceiling"))) {
      push(round_exactly(op->kind, taken_[0]));
    } else {
      push_applied(op->kind, rational);
    }
  }

  Program& program_;
  Lexer lexer_;
  detail::SmallVector<Operand, 32> operands_;
  detail::SmallVector<Pending, 32> pending_;
  detail::SmallVector<Expr, 16> taken_;
  std::uint32_t open_brackets_ = 0;
};

}  // namespace

Expr Program::parse(std::string_view text) {
  // Text that fails must not leave its symbols behind, typed as integers.
  bool failed = true;
  const detail::OnExit undo([&, before = size()] {
    if (failed) truncate(before);
  });
  const Expr expr = Parser(*this, text).parse();
  failed = false;
  return expr;
}

}  // namespace symwalk
