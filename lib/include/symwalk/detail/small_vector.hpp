#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <utility>

namespace symwalk::detail {

/// A vector whose first `Inline` elements need no allocation. Most expressions are so small that
/// one malloc would cost as much as the analysis. It also stores `bool` contiguously.
template <class T, std::size_t Inline>
class SmallVector {
 public:
  using value_type = T;

  // User-provided, so that `SmallVector{}` does not zero the inline bytes.
  SmallVector() noexcept {}  // NOLINT(modernize-use-equals-default)
  SmallVector(std::initializer_list<T> items) { append({items.begin(), items.size()}); }
  explicit SmallVector(std::span<const T> items) { append(items); }
  SmallVector(const SmallVector& other) { append(other); }
  SmallVector(SmallVector&& other) noexcept { steal(other); }
  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) {
      clear();
      append(other);
    }
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) {
      release();
      steal(other);
    }
    return *this;
  }
  ~SmallVector() { release(); }

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  [[nodiscard]] std::size_t capacity() const { return static_cast<std::size_t>(limit_ - begin_); }
  [[nodiscard]] bool empty() const { return begin_ == end_; }
  [[nodiscard]] T* data() { return begin_; }
  [[nodiscard]] const T* data() const { return begin_; }
  [[nodiscard]] T* begin() { return begin_; }
  [[nodiscard]] T* end() { return end_; }
  [[nodiscard]] const T* begin() const { return begin_; }
  [[nodiscard]] const T* end() const { return end_; }
  T& operator[](std::size_t index) { return begin_[index]; }
  const T& operator[](std::size_t index) const { return begin_[index]; }
  [[nodiscard]] T& back() { return end_[-1]; }
  [[nodiscard]] const T& back() const { return end_[-1]; }
  /// The elements from `first` on.
  [[nodiscard]] std::span<T> from(std::size_t first) { return {begin_ + first, end_}; }
  [[nodiscard]] std::size_t heap_bytes() const { return on_heap() ? capacity() * sizeof(T) : 0; }

  template <class... Args>
  T& emplace_back(Args&&... args) {
    if (end_ == limit_) [[unlikely]] {
      return grow_and_push(T(std::forward<Args>(args)...));
    }
    T* const slot = std::construct_at(end_, std::forward<Args>(args)...);
    end_ = slot + 1;
    return *slot;
  }
  void push_back(const T& item) { emplace_back(item); }
  void push_back(T&& item) { emplace_back(std::move(item)); }
  void pop_back() { std::destroy_at(--end_); }
  /// `items` must not lie in this vector.
  void append(std::span<const T> items) {
    reserve(size() + items.size());
    end_ = std::uninitialized_copy(items.begin(), items.end(), end_);
  }
  void truncate(std::size_t count) {
    std::destroy(begin_ + count, end_);
    end_ = begin_ + count;
  }
  void clear() { truncate(0); }
  void resize(std::size_t count, const T& fill = T()) {
    if (count <= size()) {
      truncate(count);
      return;
    }
    reserve(count);
    std::uninitialized_fill(end_, begin_ + count, fill);
    end_ = begin_ + count;
  }
  void reserve(std::size_t count) {
    if (count > capacity()) grow(count);
  }

 private:
  [[nodiscard]] T* local() { return reinterpret_cast<T*>(bytes_.data()); }
  [[nodiscard]] bool on_heap() const { return begin_ != reinterpret_cast<const T*>(bytes_.data()); }

  [[gnu::noinline]] T& grow_and_push(T&& item) {
    grow(size() + 1);
    return *std::construct_at(end_++, std::move(item));
  }

  [[gnu::noinline]] void grow(std::size_t least) {
    const std::size_t room = std::max({least, capacity() + capacity() / 2, std::size_t{16}});
    T* const fresh = std::allocator<T>().allocate(room);
    T* const last = std::uninitialized_move(begin_, end_, fresh);
    release();
    begin_ = fresh;
    end_ = last;
    limit_ = fresh + room;
  }

  void release() {
    std::destroy(begin_, end_);
    if (on_heap()) std::allocator<T>().deallocate(begin_, capacity());
    begin_ = end_ = local();
    limit_ = local() + Inline;
  }

  void steal(SmallVector& other) {
    if (other.on_heap()) {
      begin_ = std::exchange(other.begin_, other.local());
      end_ = std::exchange(other.end_, other.local());
      limit_ = std::exchange(other.limit_, other.local() + Inline);
    } else {
      end_ = std::uninitialized_move(other.begin_, other.end_, begin_);
      other.clear();
    }
  }

  alignas(T) std::array<std::byte, Inline == 0 ? 1 : Inline * sizeof(T)> bytes_;
  T* begin_ = local();
  T* end_ = local();
  T* limit_ = local() + Inline;
};

}  // namespace symwalk::detail
