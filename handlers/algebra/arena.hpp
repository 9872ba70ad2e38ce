#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace symwalk::algebra {

/// Memory that is handed out in order and taken back from a mark on. Blocks are kept for reuse.
class Arena {
 public:
  struct Mark {
    std::size_t blocks_used = 0;
    std::byte* next = nullptr;
    std::byte* end = nullptr;
  };

  template <class T>
  T* room_for(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= 8 && sizeof(T) % 8 == 0);
    const std::size_t bytes = count * sizeof(T);  // NOLINT(bugprone-sizeof-expression)
    if (std::cmp_less(at_.end - at_.next, bytes)) next_block(bytes);
    return reinterpret_cast<T*>(std::exchange(at_.next, at_.next + bytes));
  }
  /// Gives back the end of the newest allocation.
  void trim(void* end) { at_.next = static_cast<std::byte*>(end); }

  template <class T>
  T& make(const T& value) {
    return *std::construct_at(room_for<T>(1), value);
  }
  template <class T>
  std::span<const T> copy(std::span<const T> items) {
    T* const first = room_for<T>(items.size());
    std::uninitialized_copy(items.begin(), items.end(), first);
    return {first, items.size()};
  }

  [[nodiscard]] Mark mark() const { return at_; }
  void release(const Mark& mark) { at_ = mark; }

 private:
  using Bytes = std::byte[];  // NOLINT(modernize-avoid-c-arrays)
  struct Block {
    std::unique_ptr<Bytes> bytes;
    std::size_t size = 0;
  };

  [[gnu::noinline]] void next_block(std::size_t least) {
    const std::size_t index = at_.blocks_used++;
    if (index == blocks_.size()) blocks_.emplace_back();
    Block& block = blocks_[index];
    if (block.size < least) {
      // glibc keeps freed memory up to twice the largest block, so with blocks that grow fourfold
      // the next Analyzer need not fault its pages in again.
      block.size = std::max(least, std::size_t{16384} << 2 * std::min<std::size_t>(index, 5));
      block.bytes = std::make_unique_for_overwrite<Bytes>(block.size);
    }
    at_.next = block.bytes.get();
    at_.end = at_.next + block.size;
  }

  std::vector<Block> blocks_;
  Mark at_;
};

}  // namespace symwalk::algebra
