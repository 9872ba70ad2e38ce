#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "symwalk/detail/small_vector.hpp"

namespace symwalk::detail {

inline constexpr std::uint32_t absent = UINT32_MAX;

/// Folds a word into a hash. The same in every process, unlike GiNaC's and unlike addresses.
constexpr std::uint32_t mix(std::uint32_t hash, std::uint64_t word) {
  const std::uint64_t spread =
      (word ^ (word >> 32U) ^ (std::uint64_t{hash} << 16U) ^ 0x5bd1e995U) * 0x9e3779b97f4a7c15U;
  return static_cast<std::uint32_t>(spread >> 32U);
}

constexpr std::uint32_t hash_text(std::string_view text) {
  std::uint32_t hash = 0;
  for (const char letter : text) hash = mix(hash, static_cast<unsigned char>(letter));
  return hash;
}

/// A hash table that is also a stack: entries are numbered as they come, a newer one hides an
/// older one with the same key, and `truncate` undoes the newest in time proportional to their
/// number. That one structure serves hash-consing, memos and scopes.
template <class T, std::size_t Inline = 0>
class StackTable {
 public:
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(slots_.size()); }
  T& operator[](std::uint32_t index) { return slots_[index].value; }
  const T& operator[](std::uint32_t index) const { return slots_[index].value; }
  [[nodiscard]] std::uint32_t hash_at(std::uint32_t index) const { return slots_[index].hash; }
  [[nodiscard]] std::size_t heap_bytes() const { return slots_.heap_bytes() + heads_.heap_bytes(); }

  /// The newest entry with this hash that `matches`, or `absent`.
  template <class Predicate>
  [[nodiscard]] std::uint32_t find(std::uint32_t hash, const Predicate& matches) const {
    if (heads_.empty()) return absent;
    std::uint32_t index = heads_[bucket(hash)];
    while (index != absent && (slots_[index].hash != hash || !matches(slots_[index].value))) {
      index = slots_[index].next;
    }
    return index;
  }
  /// For tables whose "hash" is the whole key, such as a node's id.
  [[nodiscard]] std::uint32_t find(std::uint32_t key) const {
    return find(key, [](const T&) { return true; });
  }
  [[nodiscard]] const T* get(std::uint32_t key) const {
    const std::uint32_t index = find(key);
    return index == absent ? nullptr : &slots_[index].value;
  }

  template <class Item>
  std::uint32_t push(std::uint32_t hash, Item&& value) {
    if (slots_.size() >= heads_.size()) [[unlikely]] {
      rehash();
    }
    const std::uint32_t index = size();
    std::uint32_t& head = heads_[bucket(hash)];
    slots_.emplace_back(std::forward<Item>(value), hash, head);
    head = index;
    return index;
  }

  void truncate(std::uint32_t count) {
    while (size() > count) {
      heads_[bucket(slots_.back().hash)] = slots_.back().next;
      slots_.pop_back();
    }
  }

 private:
  struct Slot {
    template <class Item>
    Slot(Item&& item, std::uint32_t code, std::uint32_t older)
        : value(std::forward<Item>(item)), hash(code), next(older) {}
    T value;
    std::uint32_t hash;
    std::uint32_t next;
  };
  static constexpr std::size_t first_buckets = 32;

  [[nodiscard]] std::size_t bucket(std::uint32_t hash) const { return hash & (heads_.size() - 1); }

  [[gnu::noinline]] void rehash() {
    const std::size_t buckets = std::max(first_buckets, 2 * heads_.size());
    heads_.reserve(buckets);
    heads_.clear();
    heads_.resize(buckets, absent);
    for (std::uint32_t index = 0; index < size(); ++index) {
      slots_[index].next = std::exchange(heads_[bucket(slots_[index].hash)], index);
    }
  }

  SmallVector<Slot, Inline> slots_;
  SmallVector<std::uint32_t, Inline == 0 ? 0 : first_buckets> heads_;
};

}  // namespace symwalk::detail
