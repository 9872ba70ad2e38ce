#include "symwalk/layout.hpp"

#include <algorithm>
#include <cstring>

#include "symwalk/error.hpp"
#include "symwalk/limits.hpp"

namespace symwalk {
namespace {

/// Up to this length, copying a fragment's letters is cheaper than referring to them.
constexpr std::uint64_t flat_length = 96;

}  // namespace

void Layout::add_letters(std::string_view text, std::size_t first_piece) {
  if (text.empty()) return;
  const auto count = static_cast<std::uint32_t>(text.size());
  const auto first = static_cast<std::uint32_t>(letters_.size());
  letters_.append(text);
  if (pieces_.size() > first_piece && !pieces_.back().nested &&
      pieces_.back().first + pieces_.back().count == first) {
    pieces_.back().count += count;
  } else {
    pieces_.push_back({first, count, false});
  }
}

Fragment Layout::join(Precedence precedence, std::span<const Part> parts) {
  std::uint64_t length = 0;
  for (const Part& part : parts) {
    length += part.text.size() + part.fragment.length + (part.parenthesised ? 2 : 0);
  }
  const auto saturated = static_cast<std::uint32_t>(std::min<std::uint64_t>(length, UINT32_MAX));
  if (length <= flat_length) {
    const auto first = static_cast<std::uint32_t>(letters_.size());
    letters_.resize(first + length);
    char* out = letters_.data() + first;
    for (const Part& part : parts) {
      if (part.parenthesised) *out++ = '(';
      out = std::copy_n(part.nested ? letters_.data() + part.fragment.first : part.text.data(),
                        part.text.size() + part.fragment.length, out);
      if (part.parenthesised) *out++ = ')';
    }
    return {first, 0, saturated, precedence};
  }
  const auto first = static_cast<std::uint32_t>(pieces_.size());
  for (const Part& part : parts) {
    add_letters(part.parenthesised ? "(" : part.text, first);
    if (const Fragment& inner = part.fragment; inner.length > 0) {
      pieces_.push_back(
          {inner.first, inner.count > 0 ? inner.count : inner.length, inner.count > 0});
    }
    if (part.parenthesised) add_letters(")", first);
  }
  return {first, static_cast<std::uint32_t>(pieces_.size()) - first, saturated, precedence};
}

Fragment Layout::call(std::string_view name, std::span<const Fragment> arguments) {
  detail::SmallVector<Part, 10> parts{name, "("};
  for (const Fragment& argument : arguments) {
    if (parts.size() > 2) parts.emplace_back(", ");
    parts.emplace_back(argument);
  }
  parts.emplace_back(")");
  return join(Precedence::atom, parts);
}

void Layout::write_prefix(const Fragment& fragment, std::size_t most, std::string& out) const {
  const std::size_t goal = out.size() + std::min<std::size_t>(most, fragment.length);
  if (fragment.count == 0) {
    out.append(letters_.data() + fragment.first, goal - out.size());
    return;
  }
  out.reserve(goal);
  detail::SmallVector<Piece, 32> open{{fragment.first, fragment.count, true}};
  while (out.size() < goal) {
    Piece& run = open.back();
    const Piece next = pieces_[run.first++];
    if (--run.count == 0) open.pop_back();
    if (next.nested) {
      open.push_back(next);
    } else {
      out.append(letters_.data() + next.first,
                 std::min<std::size_t>(next.count, goal - out.size()));
    }
  }
}

void Layout::write(const Fragment& fragment, std::string& out) const {
  if (fragment.length > limits::text_bytes) {
    fail(Errc::limit, "the printed expression would exceed the limit of ", limits::text_bytes,
         " bytes, since text repeats each shared subexpression");
  }
  write_prefix(fragment, fragment.length, out);
}

std::string Layout::text(const Fragment& fragment) const {
  std::string out;
  write(fragment, out);
  return out;
}

std::string Layout::excerpt(const Fragment& fragment, std::size_t most) const {
  std::string out;
  write_prefix(fragment, most + 1, out);
  if (out.size() <= most) return out;
  // Cut between characters, so that the message stays valid UTF-8.
  while (most > 0 && static_cast<unsigned char>(out[most]) >> 6U == 2) --most;
  return out.substr(0, most) + "...";
}

}  // namespace symwalk
