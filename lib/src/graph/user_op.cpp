#include "symwalk/user_op.hpp"

#include <algorithm>

#include "text/words.hpp"

namespace symwalk {

struct UserOp::Definition {
  std::string name;
  std::string key;
  OpInfo info{};
  Program program;
  std::vector<Expr> parameters;
  Expr body;
};

UserOp::UserOp(std::string name, const std::vector<Parameter>& parameters, std::string_view body)
    : UserOp(std::move(name), parameters,
             [body](std::span<const Expr> symbols) { return symbols[0].program().parse(body); }) {}

UserOp::UserOp(std::string name, const std::vector<Parameter>& parameters,
               const std::function<Expr(std::span<const Expr>)>& body) {
  if (!is_plain_name(name) || name == "Symbol" || find_spelling(name) != nullptr) {
    fail(Errc::name_clash, "an op cannot be named '", name,
         "': it needs an identifier that expression text does not use already");
  }
  if (parameters.empty()) fail(Errc::arity, "the op ", name, " needs at least one parameter");
  const auto made = std::make_shared<Definition>();
  made->name = std::move(name);
  made->info = {Kind::user, made->name, Arity::none, Typing::unchanged, made->name};
  made->key = made->name;
  for (const Parameter& parameter : parameters) {
    if (made->program.find_symbol(parameter.name).valid()) {
      fail(Errc::name_clash, "the op ", made->name, " has two parameters named ", parameter.name);
    }
    made->parameters.push_back(made->program.symbol(parameter.name, parameter.type));
    made->key += concat(' ', parameter.type, ' ', made->parameters.back());
  }
  made->body = made->program.import(body(made->parameters));
  for (const Expr symbol : symbols_of(made->body)) {
    if (std::ranges::none_of(made->parameters, [&](Expr known) { return known.is(symbol); })) {
      fail(Errc::unbound_symbol, "the body of ", made->name, " uses ", symbol,
           ", which is not one of its parameters");
    }
  }
  made->key += " = " + to_text(made->body);
  for (const auto& inner : made->program.user_ops()) made->key += " where {" + inner->key() + "}";
  definition_ = made;
}

const std::string& UserOp::name() const { return definition_->name; }
const std::string& UserOp::key() const { return definition_->key; }
const OpInfo& UserOp::info() const { return definition_->info; }
std::span<const Expr> UserOp::parameters() const { return definition_->parameters; }
Expr UserOp::body() const { return definition_->body; }

Expr UserOp::build(std::span<const Expr> operands) const {
  if (operands.empty()) fail(Errc::arity, name(), " was given no operands");
  return detail::program_of(operands[0]).apply(*this, operands);
}

}  // namespace symwalk
