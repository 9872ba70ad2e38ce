// A handler that emits a toy IR, with a real branch for each choice.
#include <iostream>
#include <string>
#include <symwalk/interp.hpp>

using namespace symwalk;

class Emitter {
 public:
  using Value = std::string;  // A register or a literal.

  Value constant(const Scalar& value) const { return value.to_string(); }
  Value symbol(Expr node) { return emit(concat("load ", node)); }

  // An arm is walked only when it is called, so its code lands inside its own block.
  Value operator()(op::where, const Value& condition, Arm<Value> yes, Arm<Value> no) {
    line("if " + condition + " {");
    const Value if_true = block(yes);
    line("} else {");
    const Value if_false = block(no);
    line("}");
    return emit("phi " + if_true + " " + if_false);
  }

  Value otherwise(const OpInfo& op, std::span<const Value> operands) {
    std::string instruction(op.name);
    for (const Value& operand : operands) instruction += " " + operand;
    return emit(instruction);
  }

 private:
  void line(const std::string& text) const {
    std::cout << std::string(indent_, ' ') << text << '\n';
  }

  Value emit(const std::string& instruction) {
    Value result = concat('%', registers_++);
    line(result + " = " + instruction);
    return result;
  }

  Value block(Arm<Value> arm) {
    indent_ += 2;
    Value result = arm();
    indent_ -= 2;
    return result;
  }

  int registers_ = 0;
  std::size_t indent_ = 0;
};

int main() {
  Program program;
  // n - 1 is emitted once. The division by it stays behind its guard.
  const Expr index = program.parse("Where(n - 1 > 0, ModularIndexing(i, n - 1, 8), i)");
  const std::string result = interp(Emitter(), {}, index);
  std::cout << "return " << result << '\n';
}
