#pragma once

#include <span>
#include <string>
#include <vector>

#include "../machine/code.hpp"
#include "c_helpers.hpp"
#include "symwalk/layout.hpp"

namespace symwalk::print {

/// Spells machine code in C. A value that is used once is written where it is used; any other
/// becomes a temporary, declared in the arm that computes it.
class CWriter {
 public:
  /// What the code calls an input.
  struct Input {
    std::string text;
    bool mapped = false;  ///< The text is the caller's, and may have any type.
    bool used = false;
  };

  CWriter(const machine::Code& code, std::span<Input> inputs, const COptions& options);

  [[nodiscard]] const CLibrary& library() const { return library_; }
  [[nodiscard]] std::string& setup() { return setup_; }
  [[nodiscard]] std::string& body() { return body_; }
  void write_result(std::size_t position, std::string& out) const {
    layout_.write(results_[position], out);
  }

 private:
  using Id = machine::Id;
  using Instruction = machine::Instruction;

  struct Text {
    Fragment fragment;
    /// The operators nested in it.
    std::uint16_t height = 0;
    /// C gives it the type `int`, which is too narrow to compute in.
    bool plain_int = false;
    /// It is invariant, and something in the loop uses it.
    bool hoisted = false;
    /// A compiler may know that it is 0.0, or that it is never -0.0.
    bool transparent = false;
  };
  struct Arm {
    std::string before{};  ///< The statements that its condition needs.
    std::string inside{};
    Id condition = machine::no_value;  ///< None in the last arm.
    bool truth = true;
    Id value = machine::no_value;
  };

  // c_expressions.cpp
  [[nodiscard]] Text spell(const Instruction& instruction);
  [[nodiscard]] Fragment spell_operation(const Instruction& instruction);
  [[nodiscard]] Fragment spell_float_operation(const Instruction& instruction);
  [[nodiscard]] Fragment spell_library_call(const Instruction& instruction);
  [[nodiscard]] Text spell_constant(machine::Word value, Type type);
  [[nodiscard]] Fragment spell_input(const Instruction& instruction);
  [[nodiscard]] Fragment rounded(const Fragment& value);
  [[nodiscard]] bool may_lose_sign_of_zero(const Instruction& sum) const;
  [[nodiscard]] Fragment spell_sum(const Instruction& instruction, bool subtracts);
  [[nodiscard]] Fragment left_operand(const Instruction& instruction);
  [[nodiscard]] Fragment operand(const Instruction& instruction, std::size_t index) const {
    return texts_[instruction.operands[index]].fragment;
  }
  [[nodiscard]] Fragment cast(std::string_view type, const Fragment& value);
  [[nodiscard]] Fragment prefix(std::string_view token, const Fragment& value);
  [[nodiscard]] Fragment call(std::string_view prefix, std::string_view name,
                              const Instruction& instruction, const Fragment* last = nullptr);
  [[nodiscard]] Fragment call(CHelper helper, const Instruction& instruction);
  [[nodiscard]] Fragment call_math(std::string_view name, const Instruction& instruction);
  [[nodiscard]] Fragment conditional(const Fragment& test, const Fragment& yes, const Fragment& no);
  [[nodiscard]] std::string_view type_name(Type type) const;

  // c_statements.cpp
  void plan();
  void write(Id id);
  void write_check(Id id);
  void write_marker(const Instruction& instruction);
  void define(Id id, Text text);
  [[nodiscard]] Fragment temporary();
  [[nodiscard]] std::string& block_of(const Instruction& instruction);
  void line(std::string& out, std::initializer_list<Layout::Part> parts);
  [[nodiscard]] Fragment test_of(const Arm& arm);
  [[nodiscard]] Text choice_expression(const std::vector<Arm>& arms, Type type);
  void write_choice(Id choice, const std::vector<Arm>& arms);

  const machine::Code& code_;
  std::span<Input> inputs_;
  const COptions& options_;
  CLibrary library_;
  Layout layout_;
  bool has_float_sum_ = false;
  std::uint32_t temporaries_ = 0;
  detail::SmallVector<Text, 48> texts_;
  detail::SmallVector<Fragment, 2> results_;
  /// The open choices. Statements go to the `inside` of the innermost one's last arm.
  std::vector<std::vector<Arm>> choices_;
  std::string setup_;
  std::string body_;
};

/// Appends whole lines, each moved right by two spaces.
void append_indented(std::string_view lines, std::string& out);

}  // namespace symwalk::print
