#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include "../machine/semantics.hpp"
#include "runnable.hpp"
#include "slots.hpp"

namespace symwalk::machine {
namespace {

using Xbyak::Operand;
using Xbyak::Reg64;

/// The registers of the first slots; the others are on the stack. The arguments arrive in rdi and
/// the results leave through rsi. rax and rdx are scratch, as division demands.
constexpr std::array slot_registers{Operand::RCX, Operand::R8,  Operand::R9,  Operand::R10,
                                    Operand::R11, Operand::RBX, Operand::RBP, Operand::R12,
                                    Operand::R13, Operand::R14, Operand::R15};
constexpr std::uint32_t caller_saved = 5;

/// More than any one instruction's code takes.
constexpr std::size_t bytes_per_instruction = 160;

/// x86's condition codes. Flipping the lowest bit negates one.
enum Condition : std::uint8_t {
  overflow = 0x0,
  above_or_equal = 0x3,
  equal = 0x4,
  not_equal = 0x5,
  above = 0x7,
  less = 0xc,
  greater_or_equal = 0xd,
  less_or_equal = 0xe,
  greater = 0xf,
};

Condition opposite(Condition condition) { return static_cast<Condition>(condition ^ 1U); }

Condition condition_of(Kind comparison) {
  constexpr std::array table{equal, not_equal, less, less_or_equal, greater, greater_or_equal};
  return table[static_cast<std::size_t>(comparison) - static_cast<std::size_t>(Kind::eq)];
}

bool is_short(Word value) { return Bounds::of_width(32).contains(value); }

/// Translates instruction by instruction. Every value, doubles too, lives in a general register, on
/// the stack or, for an input, where the caller put it.
class Translator : Xbyak::CodeGenerator {
 public:
  Translator(const Code& code, const Slots& slots, void* buffer, std::size_t capacity)
      : CodeGenerator(capacity, buffer), code_(code), slots_(slots) {
    registers_ = std::min<std::uint32_t>(slots.count, slot_registers.size());
    frame_bytes_ = 8 * (slots.count - registers_);
    // Failure comes first, so that every jump to it has a known target.
    leave_with(0);
    align(32);
    entry_ = getSize();
    for (std::uint32_t i = caller_saved; i < registers_; ++i) push(Reg64(slot_registers[i]));
    if (frame_bytes_ != 0) sub(rsp, frame_bytes_);
    // Each page is read in turn, so that a large frame cannot leap over the stack's guard page.
    for (std::size_t at = frame_bytes_; at > 4096; at -= 4096) cmp(rax, qword[rsp + at - 4096]);
    for (id_ = 0; id_ < code.size(); ++id_) translate(code[id_]);
    leave_with(1);
  }

  [[nodiscard]] std::size_t entry() const { return entry_; }

 private:
  /// A register or a place in memory.
  struct Place {
    Reg64 reg;
    std::optional<Xbyak::Address> address{};
    operator const Operand&() const {
      return address ? static_cast<const Operand&>(*address) : reg;
    }
  };
  /// The ends of the jumps of an open choice that have no target yet.
  struct Jumps {
    std::size_t branch = 0;
    std::vector<std::size_t> exits{};
  };

  void leave_with(std::uint32_t status) {
    mov(edx, status);
    if (frame_bytes_ != 0) add(rsp, frame_bytes_);
    for (std::uint32_t i = registers_; i-- > caller_saved;) pop(Reg64(slot_registers[i]));
    ret();
  }

  /// Jumps to the failure exit, unless `land` later gives it another target.
  std::size_t jump(std::optional<Condition> condition) {
    if (condition) db(0x0f);
    db(condition ? 0x80 + *condition : 0xe9);
    dd(-static_cast<std::uint32_t>(getSize() + 4));
    return getSize();
  }
  void land(std::size_t jump) { rewrite(jump - 4, getSize() - jump, 4); }

  [[nodiscard]] bool in_register(Id value) const { return slots_.of[value] < registers_; }
  [[nodiscard]] bool is_short_constant(Id value) const {
    return code_.is_constant(value) && is_short(code_[value].immediate);
  }
  [[nodiscard]] std::uint32_t immediate(Id value) const {
    return static_cast<std::uint32_t>(code_[value].immediate);
  }
  [[nodiscard]] Place place(Id value) const {
    const std::size_t slot = slots_.of[value];
    if (code_[value].op == Op::input) return {rax, qword[rdi + 8 * std::size_t{immediate(value)}]};
    if (in_register(value)) return {Reg64(slot_registers[slot])};
    return {rax, qword[rsp + 8 * (slot - registers_) + pushed_]};
  }
  /// Leaves the flags alone.
  void load(const Reg64& to, Id value) {
    if (code_.is_constant(value)) {
      mov(to, static_cast<Unsigned>(code_[value].immediate));
    } else if (!in_register(value) || place(value).reg != to) {
      mov(to, place(value));
    }
  }
  Place operand(Id value, const Reg64& scratch) {
    if (!code_.is_constant(value)) return place(value);
    load(scratch, value);
    return {scratch};
  }
  Reg64 in_any_register(Id value, const Reg64& scratch) {
    if (in_register(value)) return place(value).reg;
    load(scratch, value);
    return scratch;
  }
  /// Where to compute the current value while `still_needed` has yet to be read.
  [[nodiscard]] Reg64 work_register(Id still_needed = no_value) const {
    const bool clash = still_needed != no_value && slots_.of[still_needed] == slots_.of[id_];
    return in_register(id_) && !clash ? place(id_).reg : rax;
  }
  void store(Id value, const Reg64& from) {
    if (!in_register(value) || place(value).reg != from) mov(place(value), from);
  }
  void move(Id to, Id value) {
    if (in_register(to)) {
      load(place(to).reg, value);
    } else {
      store(to, in_any_register(value, rax));
    }
  }

  /// Calls `emit(left, right)`, with an immediate on the right if there can be one.
  void combine(const Reg64& left, Id right, const auto& emit) {
    if (is_short_constant(right)) {
      emit(left, immediate(right));
    } else {
      emit(left, static_cast<const Operand&>(operand(right, rdx)));
    }
  }

  void arithmetic(Op op, Id a, Id b) {
    if (commutes(op) && (code_.is_constant(a) || slots_.of[b] == slots_.of[id_])) std::swap(a, b);
    const Reg64 work = work_register(a == b ? no_value : b);
    if ((op == Op::mul || op == Op::checked_mul) && is_short_constant(b)) {
      imul(work, operand(a, rax), static_cast<int>(immediate(b)));
    } else if (op == Op::mul || op == Op::checked_mul) {
      load(work, a);
      imul(work, operand(b, rdx));
    } else if (op == Op::min || op == Op::max) {
      load(work, a);
      const Place other = operand(b, rdx);
      cmp(work, other);
      op == Op::min ? cmovg(work, other) : cmovl(work, other);
    } else {
      load(work, a);
      combine(work, b, [&](const Reg64& left, const auto& right) {
        if (op == Op::add || op == Op::checked_add) add(left, right);
        if (op == Op::sub || op == Op::checked_sub) sub(left, right);
        if (op == Op::bit_and) and_(left, right);
        if (op == Op::bit_or) or_(left, right);
        if (op == Op::bit_xor) xor_(left, right);
      });
    }
    if (is_checked(op)) jump(overflow);
    store(id_, work);
  }

  void unary(Op op, Id a) {
    const Reg64 work = work_register();
    load(work, a);
    if (op == Op::abs) mov(rdx, work);
    if (op == Op::neg || op == Op::abs) neg(work);
    if (op == Op::abs) cmovs(work, rdx);
    if (op == Op::bit_not) not_(work);
    if (op == Op::logical_not) xor_(work, 1);
    if (op == Op::fneg) btc(work, 63);
    if (op == Op::fabs) btr(work, 63);
    store(id_, work);
  }

  void shift(Op op, Id a, Id count) {
    const bool fixed = code_.is_constant(count);
    const Reg64 work = fixed ? work_register() : rax;
    load(work, a);
    if (fixed) {
      const auto bits = static_cast<int>(immediate(count));
      op == Op::shl ? shl(work, bits) : sar(work, bits);
    } else {
      mov(rdx, rcx);
      load(rcx, count);
      op == Op::shl ? shl(work, cl) : sar(work, cl);
      mov(rcx, rdx);
    }
    store(id_, work);
  }

  /// `multiplier` and `bits` are those of a constant divisor above 2.
  void multiply_shift(Id a, Id multiplier, Id bits) {
    load(rax, multiplier);
    mul(place(a));
    shr(rdx, static_cast<int>(immediate(bits)) - 1);
    store(id_, rdx);
  }

  void divide(Op op, Id a, Id b) {
    // A constant divisor needs a place that is neither rax nor rdx: the red zone below the stack.
    const Place divisor = code_.is_constant(b) ? Place{rax, qword[rsp - 8]} : place(b);
    if (code_.is_constant(b)) mov(divisor, in_any_register(b, rax));
    load(rax, a);
    if (op == Op::udiv || op == Op::umod) {
      xor_(edx, edx);
      div(divisor);
    } else {
      cqo();
      idiv(divisor);
    }
    if (op >= Op::floordiv) round_quotient(op, divisor);
    store(id_, op == Op::umod || op == Op::rem || op == Op::floormod ? rdx : rax);
  }

  /// Moves from C's rounding to another, if there is a remainder, by its sign and the divisor's.
  void round_quotient(Op op, const Place& divisor) {
    test(rdx, rdx);
    const std::size_t exact = jump(equal);
    if (op == Op::floormod) {
      mov(rax, rdx);
      xor_(rax, divisor);
      sar(rax, 63);
      and_(rax, divisor);
      add(rdx, rax);
    } else {
      xor_(rdx, divisor);
      sar(rdx, 63);
      lea(rax, ptr[rax + rdx + (op == Op::ceildiv ? 1 : 0)]);
    }
    land(exact);
  }

  /// Keeps a condition in the flags if the very next instruction is all that uses it.
  void conclude(Condition condition) {
    Id next = id_ + 1;
    while (code_.is_constant(next) || code_[next].op == Op::open) ++next;
    const Op user = code_[next].op;
    const bool branches =
        user == Op::when || user == Op::unless || user == Op::fail_if || user == Op::select;
    if (branches && code_[id_].uses == 1 && code_[next].operands[0] == id_) {
      in_flags_ = condition;
      return;
    }
    for (const int byte : {0x0f, 0x90 + condition, 0xc0}) db(byte);  // setcc al
    movzx(work_register().cvt32(), al);
    store(id_, work_register());
  }

  /// The state of the flags that says that a boolean is true.
  Condition truth_of(Id value) {
    if (in_flags_) return *std::exchange(in_flags_, std::nullopt);
    cmp(operand(value, rax), 0);
    return not_equal;
  }

  void compare(Kind kind, Id a, Id b) {
    if (code_.is_constant(a)) {
      std::swap(a, b);
      kind = mirrored_comparison(kind);
    }
    combine(in_any_register(a, rax), b,
            [&](const Reg64& left, const auto& right) { cmp(left, right); });
    conclude(condition_of(kind));
  }

  void select(Id condition, Id yes, Id no) {
    const Condition holds = truth_of(condition);
    load(rax, no);
    load(rdx, yes);
    for (const int byte : {0x48, 0x0f, 0x40 + holds, 0xc2}) db(byte);  // cmovcc rax, rdx
    store(id_, rax);
  }

  void compare_floats(Kind kind) {
    // Asked this way round, an unordered result is false.
    if (kind == Kind::lt || kind == Kind::le) ucomisd(xmm1, xmm0);
    if (kind == Kind::gt || kind == Kind::ge) ucomisd(xmm0, xmm1);
    if (kind != Kind::eq && kind != Kind::ne) {
      return conclude(kind == Kind::lt || kind == Kind::gt ? above : above_or_equal);
    }
    cmpeqsd(xmm0, xmm1);
    movq(rax, xmm0);
    test(eax, eax);
    conclude(kind == Kind::eq ? not_equal : equal);
  }

  void floating(const Instruction& instruction) {
    const Op op = instruction.op;
    for (std::uint8_t i = 0; i < instruction.arity; ++i) {
      // With a tie or a NaN, minsd and maxsd give their second operand, and ours the first.
      const Xbyak::Xmm to(op == Op::fmin || op == Op::fmax ? 1 - i : i);
      const Reg64 from = in_any_register(instruction.operands[i], rax);
      if (op == Op::to_float || op == Op::ratio) {
        xorps(to, to);
        cvtsi2sd(to, from);
      } else {
        movq(to, from);
      }
    }
    if (op >= Op::feq && op <= Op::fge) return compare_floats(comparison_kind(op));
    if (op == Op::fadd) addsd(xmm0, xmm1);
    if (op == Op::fsub) subsd(xmm0, xmm1);
    if (op == Op::fmul) mulsd(xmm0, xmm1);
    if (op == Op::fdiv || op == Op::ratio) divsd(xmm0, xmm1);
    if (op == Op::fmin) minsd(xmm0, xmm1);
    if (op == Op::fmax) maxsd(xmm0, xmm1);
    if (op == Op::fsqrt) sqrtsd(xmm0, xmm0);
    if (op >= Op::fround && op <= Op::ftrunc) {
      // The four ops are in the order of x86's rounding modes; 8 keeps the inexact flag quiet.
      const int mode = static_cast<int>(op) - static_cast<int>(Op::fround);
      roundsd(xmm0, xmm0, static_cast<std::uint8_t>(8 + mode));
    }
    op == Op::to_int ? cvttsd2si(work_register(), xmm0) : movq(work_register(), xmm0);
    store(id_, work_register());
  }

  void library(const Instruction& instruction) {
    std::vector<Reg64> saved{rdi, rsi};
    for (std::uint32_t i = 0; i < std::min(registers_, caller_saved); ++i) {
      saved.emplace_back(slot_registers[i]);
    }
    // Three words for the operands, and one more if the stack needs it to be aligned.
    const std::size_t depth =
        1 + std::max(registers_, caller_saved) - caller_saved + frame_bytes_ / 8 + saved.size() + 3;
    const std::uint32_t words = depth % 2 == 0 ? 24 : 32;
    for (const Reg64& reg : saved) push(reg);
    sub(rsp, words);
    pushed_ = words + 8 * saved.size();
    for (std::size_t i = 0; i < instruction.arity; ++i) {
      mov(qword[rsp + 8 * i], in_any_register(instruction.operands[i], rax));
    }
    pushed_ = 0;
    mov(rdi, static_cast<Unsigned>(instruction.immediate));
    mov(rsi, rsp);
    mov(rax, std::bit_cast<Unsigned>(&call_library));
    call(rax);
    mov(rdx, qword[rsp]);
    add(rsp, words);
    for (; !saved.empty(); saved.pop_back()) pop(saved.back());
    test(al, al);
    jump(equal);
    store(id_, rdx);
  }

  void output(Id value) {
    if (id_ + 1 == code_.size()) {
      load(rax, value);
    } else {
      mov(qword[rsi + 8 * std::size_t{immediate(id_)}], in_any_register(value, rax));
    }
  }

  void check_input(Bounds bounds) {
    const auto fail_if = [&](Condition condition, Word limit) {
      if (is_short(limit)) {
        cmp(place(id_), static_cast<std::uint32_t>(limit));
      } else {
        mov(rax, static_cast<Unsigned>(limit));
        cmp(place(id_), rax);
      }
      jump(condition);
    };
    const bool capped = bounds.hi != Bounds{}.hi;
    if (bounds.lo == 0 && capped) return fail_if(above, bounds.hi);
    if (bounds.lo != Bounds{}.lo) fail_if(less, bounds.lo);
    if (capped) fail_if(greater, bounds.hi);
  }

  void branch(const Instruction& instruction) {
    const Condition holds = truth_of(instruction.operands[0]);
    const Condition taken = instruction.op == Op::when ? holds : opposite(holds);
    Id next = id_ + 1;
    while (code_.is_constant(next)) ++next;
    if (code_[next].op != Op::yield) {
      choices_.back().branch = jump(opposite(taken));
      return;
    }
    // An arm with nothing to compute, as in And: falling through costs no jump.
    move(instruction.choice, code_[next].operands[0]);
    choices_.back().exits.push_back(jump(taken));
    id_ = next;
  }

  void marker(const Instruction& instruction) {
    Jumps& jumps = choices_.back();
    if (instruction.op == Op::close) {
      for (const std::size_t exit : jumps.exits) land(exit);
      choices_.pop_back();
    } else if (instruction.op == Op::yield) {
      move(instruction.choice, instruction.operands[0]);
      if (jumps.branch == 0) return;
      jumps.exits.push_back(jump(std::nullopt));
      land(std::exchange(jumps.branch, 0));
    } else {
      branch(instruction);
    }
  }

  void translate(const Instruction& instruction) {
    const Op op = instruction.op;
    const auto [a, b, c, unused] = instruction.operands;
    // clang-format off
    switch (op) {
      case Op::constant: return;
      case Op::input:    return check_input(instruction.bounds);
      case Op::output:   return output(a);
      case Op::fail_if:  return static_cast<void>(jump(truth_of(a)));
      case Op::open:     return choices_.push_back({});
      case Op::library:  return library(instruction);
      case Op::select:   return select(a, b, c);
      case Op::mulshift: return multiply_shift(a, b, c);
      case Op::shl: case Op::sar: return shift(op, a, b);
      case Op::neg: case Op::abs: case Op::bit_not: case Op::logical_not:
      case Op::fneg: case Op::fabs: return unary(op, a);
      default: break;
    }
    // clang-format on
    if (is_marker(op)) return marker(instruction);
    if (is_division(op)) return divide(op, a, b);
    if (is_int_comparison(op)) return compare(comparison_kind(op), a, b);
    if (op >= Op::fadd) return floating(instruction);
    arithmetic(op, a, b);
  }

  const Code& code_;
  const Slots& slots_;
  std::uint32_t registers_ = 0;
  std::uint32_t frame_bytes_ = 0;
  std::size_t pushed_ = 0;
  std::size_t entry_ = 0;
  Id id_ = 0;
  std::optional<Condition> in_flags_;
  std::vector<Jumps> choices_;
};

/// A page in a stretch some way below the caller's code, where a program has nothing. The kernel
/// takes it as a hint, and never replaces a mapping. The stretch is short, so that scattered pages
/// cannot use up the process's mappings.
void* page_for(Placement placement) {
  constexpr std::uintptr_t page = 4096;
  constexpr std::uintptr_t stretch = std::uintptr_t{1} << 24U;
  const std::uint32_t spread = detail::mix(0, std::bit_cast<std::uintptr_t>(placement.owner));
  const std::uintptr_t below = 32 * stretch + spread * page % stretch;
  const auto address = std::bit_cast<std::uintptr_t>(placement.caller);
  return address > 2 * below ? std::bit_cast<void*>((address - below) / page * page) : nullptr;
}

}  // namespace

Runnable make_jit(const Code& code, Placement placement) {
  constexpr Id most_instructions = 1U << 22U;  // Keeps every jump within 32 bits.
  if (!__builtin_cpu_supports("sse4.1") || code.size() > most_instructions) return {};
  const Slots slots = assign_slots(code, [&](Id id) { return code[id].op != Op::input; });
  if (slots.count > most_slots) return {};

  // The pages are writable while the code is made, then executable, and never both. Those that
  // the code does not reach are never touched, and so cost nothing.
  const std::size_t capacity = bytes_per_instruction * (code.size() + 2);
  void* const pages = mmap(page_for(placement), capacity, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return {};
  std::shared_ptr<void> owner(pages, [capacity](void* start) { munmap(start, capacity); });
  const std::size_t entry = Translator(code, slots, pages, capacity).entry();
  if (mprotect(pages, capacity, PROT_READ | PROT_EXEC) != 0) return {};
  return {reinterpret_cast<decltype(Runnable::entry)>(static_cast<std::byte*>(pages) + entry),
          std::move(owner)};
}

}  // namespace symwalk::machine
