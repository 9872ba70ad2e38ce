#include "../machine/semantics.hpp"
#include "kernels.hpp"

namespace symwalk::machine {
namespace {

/// Calls `compute(words, result)` for each lane, where `words` are that lane's operands.
template <class Lane, std::size_t Count>
[[gnu::always_inline]] inline void each_lane(const KernelCall& call, std::size_t lanes,
                                             const auto& compute) {
  std::array<const Lane*, 4> groups{};
  for (std::size_t k = 0; k < Count; ++k) groups[k] = static_cast<const Lane*>(call.operands[k]);
  auto* const results = static_cast<Lane*>(call.result);
  const auto strides = call.strides;
  for (std::size_t first = 0; first < lanes; first += group_lanes) {
    for (std::size_t i = 0; i < group_lanes; ++i) {
      const auto word = [&](std::size_t k) { return k < Count ? Word{groups[k][i]} : 0; };
      Word result = 0;
      if (!compute(std::array{word(0), word(1), word(2), word(3)}, result)) {
        call.failures->lanes[first + i] = 1;
        call.failures->any = true;
      }
      results[first + i] = static_cast<Lane>(result);
    }
    for (std::size_t k = 0; k < Count; ++k) groups[k] += strides[k];
  }
}

template <class Lane, Op Which, std::size_t Arity>
void operation(const KernelCall& call, std::size_t lanes) {
  constexpr std::size_t count = can_fail(Which) ? Arity + 1 : Arity;
  each_lane<Lane, count>(call, lanes, [](const std::array<Word, 4>& words, Word& result) {
    return step<Which, 8 * sizeof(Lane)>(words[0], words[1], words[2], result) || words[Arity] == 0;
  });
}

void library(const KernelCall& call, std::size_t lanes) {
  each_lane<Word, 4>(call, lanes, [&](std::array<Word, 4> words, Word& result) {
    const bool defined = words[call.arity - 1] == 0 || call_library(call.immediate, words.data());
    result = words[0];
    return defined;
  });
}

template <class Lane>
void fail_if(const KernelCall& call, std::size_t lanes) {
  each_lane<Lane, 2>(call, lanes, [](const std::array<Word, 4>& words, Word& /*result*/) {
    return words[0] == 0 || words[1] == 0;
  });
}

/// Code is given narrow lanes only if it has no floats, and nothing in it can overflow.
template <Op Which, std::size_t Arity>
Kernel kernel_of(int bits) {
  if constexpr (Which < Op::fadd && !is_checked(Which)) {
    if (bits == 32) return operation<std::int32_t, Which, Arity>;
  }
  return operation<Word, Which, Arity>;
}

}  // namespace

Kernel scalar_kernel(Op op, int bits) {
  switch (op) {
#define SYMWALK_ROW(name, arity) \
  case Op::name:                 \
    return kernel_of<Op::name, arity>(bits);
    SYMWALK_MACHINE_OPS(SYMWALK_ROW)
#undef SYMWALK_ROW
    case Op::library:
      return library;
    default:
      return bits == 32 ? fail_if<std::int32_t> : fail_if<Word>;
  }
}

}  // namespace symwalk::machine
