#include <algorithm>

#include "c_writer.hpp"
#include "symwalk/limits.hpp"

namespace symwalk::print {
namespace {

using machine::no_value;
using machine::Op;

/// C99 promises 63 levels of parentheses, and compilers recurse on each operator.
constexpr std::size_t most_height = 40;

}  // namespace

void append_indented(std::string_view lines, std::string& out) {
  while (!lines.empty()) {
    const std::size_t length = std::min(lines.find('\n'), lines.size() - 1) + 1;
    out.append("  ").append(lines.substr(0, length));
    lines.remove_prefix(length);
  }
  if (out.size() > limits::text_bytes) {
    fail(Errc::limit, "the C would be longer than ", limits::text_bytes, " bytes");
  }
}

CWriter::CWriter(const machine::Code& code, std::span<Input> inputs, const COptions& options)
    : code_(code), inputs_(inputs), options_(options), library_(options, code.bits) {
  plan();
  for (Id id = 0; id < code.size(); ++id) write(id);
}

void CWriter::plan() {
  texts_.resize(code_.size());
  for (const Instruction& user : code_.instructions) {
    has_float_sum_ = has_float_sum_ || user.op == Op::fadd || user.op == Op::fsub;
    if (options_.loops.empty() || (user.varies == 0 && !user.nested && user.op != Op::output)) {
      continue;
    }
    for (const Id id : user.arguments()) {
      texts_[id].hoisted = code_[id].varies == 0 && !code_[id].nested;
    }
  }
}

std::string& CWriter::block_of(const Instruction& instruction) {
  if (instruction.nested) return choices_.back().back().inside;
  return !options_.loops.empty() && instruction.varies == 0 ? setup_ : body_;
}

void CWriter::line(std::string& out, std::initializer_list<Layout::Part> parts) {
  layout_.write(layout_.join(Precedence::atom, parts), out);
  out += '\n';
}

Fragment CWriter::temporary() {
  return layout_.join(Precedence::atom,
                      {options_.prefix, options_.temporary, std::to_string(temporaries_++)});
}

void CWriter::define(Id id, Text text) {
  const Instruction& instruction = code_[id];
  if (instruction.uses == 0) {
    line(block_of(instruction), {"(void)", {text.fragment, Precedence::prefix}, ";"});
  } else if (text.height != 0 &&
             (instruction.uses > 1 || texts_[id].hoisted || text.height > most_height)) {
    const Fragment name = temporary();
    line(block_of(instruction),
         {"const ", type_name(instruction.type), " ", name, " = ", text.fragment, ";"});
    text = {name};
  }
  texts_[id] = text;
}

void CWriter::write(Id id) {
  const Instruction& instruction = code_[id];
  if (instruction.op == Op::open) {
    choices_.emplace_back(1);
  } else if (machine::is_marker(instruction.op)) {
    write_marker(instruction);
  } else if (instruction.op == Op::output) {
    results_.push_back(operand(instruction, 0));
  } else if (instruction.effect) {
    write_check(id);
  } else {
    define(id, spell(instruction));
  }
}

void CWriter::write_check(Id id) {
  const Instruction& instruction = code_[id];
  std::string_view prefix;
  std::string_view test;
  if (machine::is_checked(instruction.op)) {
    test = instruction.op == Op::checked_add ? "__builtin_add_overflow" : "__builtin_sub_overflow";
    if (instruction.op == Op::checked_mul) test = "__builtin_mul_overflow";
  } else if (instruction.op == Op::library) {
    const Kind kind = std::bit_cast<machine::LibraryCall>(instruction.immediate).kind;
    if (kind != Kind::pow_by_natural && kind != Kind::lshift) return define(id, spell(instruction));
    prefix = options_.prefix;
    test = library_.use(kind == Kind::lshift ? CHelper::checked_shift : CHelper::checked_pow);
  }

  library_.include(CLibrary::stdlib);
  std::string& block = block_of(instruction);
  Fragment failed = operand(instruction, 0);
  if (instruction.op != Op::fail_if) {
    const Fragment name = temporary();
    line(block, {type_name(Type::integer), " ", name, ";"});
    failed = call(prefix, test, instruction, &name);
    texts_[id] = {name};
  }
  line(block, {"if (", failed, ") { ", options_.on_failure, " }"});
}

void CWriter::write_marker(const Instruction& instruction) {
  Arm& arm = choices_.back().back();
  if (instruction.op == Op::yield) {
    arm.value = instruction.operands[0];
    if (arm.condition != no_value) choices_.back().emplace_back();
  } else if (instruction.op != Op::close) {
    std::swap(arm.before, arm.inside);
    arm.condition = instruction.operands[0];
    arm.truth = instruction.op == Op::when;
  } else {
    const std::vector<Arm> arms = std::move(choices_.back());
    choices_.pop_back();
    const auto plain = [](const Arm& each) { return each.before.empty() && each.inside.empty(); };
    if (arms.size() <= most_height && std::ranges::all_of(arms, plain)) {
      define(instruction.choice, choice_expression(arms, code_[instruction.choice].type));
    } else {
      write_choice(instruction.choice, arms);
    }
  }
}

Fragment CWriter::test_of(const Arm& arm) {
  const Fragment& condition = texts_[arm.condition].fragment;
  return arm.truth ? condition : prefix("!", condition);
}

CWriter::Text CWriter::choice_expression(const std::vector<Arm>& arms, Type type) {
  Text rest = texts_[arms.back().value];
  for (std::size_t i = arms.size() - 1; i-- > 0;) {
    const Arm& arm = arms[i];
    const Text& condition = texts_[arm.condition];
    const Text& value = texts_[arm.value];
    if (type == Type::boolean && code_.is_constant(arm.value) &&
        (code_[arm.value].immediate != 0) == arm.truth) {
      // Compilers warn of `&&` inside `||` without parentheses.
      const Precedence level = arm.truth ? Precedence::disjunction : Precedence::conjunction;
      const auto side = [&](const Fragment& inner) {
        return Layout::Part(inner, inner.precedence == level ? level : Precedence::negation);
      };
      rest.fragment = layout_.join(
          level, {side(condition.fragment), arm.truth ? " || " : " && ", side(rest.fragment)});
    } else {
      rest.fragment = conditional(test_of(arm), value.fragment, rest.fragment);
    }
    rest.height = std::max({rest.height, condition.height, value.height}) + 1;
    rest.plain_int = rest.plain_int && value.plain_int;
    rest.transparent = rest.transparent || value.transparent;
  }
  return rest;
}

void CWriter::write_choice(Id choice, const std::vector<Arm>& arms) {
  const Fragment name = temporary();
  // If a later condition needs statements, `else` would nest as deep as the chain is long.
  const bool flat = arms.size() > most_height ||
                    std::ranges::any_of(arms, [](const Arm& arm) { return !arm.before.empty(); });
  std::string text;
  for (const Arm& arm : arms) {
    std::string inside = arm.inside;
    line(inside, {name, " = ", texts_[arm.value].fragment, ";"});
    text += arm.before;
    if (arm.condition != no_value) {
      line(text, {flat || text.empty() ? "if (" : "} else if (", test_of(arm), ") {"});
      append_indented(flat ? inside + "break;\n" : inside, text);
      if (flat) text += "}\n";
    } else if (flat) {
      text += inside;
    } else {
      text += "} else {\n";
      append_indented(inside, text);
      text += "}\n";
    }
  }

  std::string& block = block_of(code_[choice]);
  line(block, {type_name(code_[choice].type), " ", name, ";"});
  if (flat) {
    block += "do {\n";
    append_indented(text, block);
    block += "} while (0);\n";
  } else {
    block += text;
  }
  define(choice, {name});
}

}  // namespace symwalk::print
