#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "symwalk/detail/small_vector.hpp"
#include "symwalk/export.hpp"

namespace symwalk {

/// How tightly a piece of text binds, loosest first. This is Python's order. C ranks `!` and the
/// bitwise operators otherwise, and compilers warn unless those are parenthesised anyway.
enum class Precedence : std::uint8_t {
  conditional,
  disjunction,
  conjunction,
  negation,
  comparison,
  bit_or,
  bit_xor,
  bit_and,
  shift,
  sum,
  product,
  prefix,
  power,
  atom,
};

constexpr Precedence tighter(Precedence level) {
  return static_cast<Precedence>(static_cast<std::uint8_t>(level) + 1);
}

/// A piece of text in a Layout.
struct Fragment {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::uint32_t length = 0;  ///< In bytes; it saturates.
  Precedence precedence = Precedence::atom;
};

/// The precedence machinery of every printer. Fragments refer to one another and are written out
/// once at the end, so printing is linear however deep the expression is, and the length of a text
/// is known before any of it is made.
class SYMWALK_API Layout {
 public:
  /// Literal text, or a fragment that gets parentheses if it binds more loosely than `least`.
  struct Part {
    Part(std::string_view literal) : text(literal) {}
    Part(const char* literal) : text(literal) {}
    Part(const std::string& literal) : text(literal) {}
    Part(const Fragment& inner, Precedence least = Precedence::conditional)
        : fragment(inner), nested(true), parenthesised(inner.precedence < least) {}

    std::string_view text;
    Fragment fragment;
    bool nested = false;
    bool parenthesised = false;
  };

  /// Literal text is copied.
  Fragment join(Precedence precedence, std::span<const Part> parts);
  Fragment join(Precedence precedence, std::initializer_list<Part> parts) {
    return join(precedence, std::span(parts.begin(), parts.size()));
  }
  Fragment atom(std::string_view text) { return join(Precedence::atom, {text}); }
  /// A literal, which binds like a prefix operator if it starts with a minus sign.
  Fragment number(std::string_view text) {
    return join(text.starts_with('-') ? Precedence::prefix : Precedence::atom, {text});
  }
  /// A left-associative operator; `token` brings its own spaces.
  Fragment infix(const Fragment& left, std::string_view token, const Fragment& right,
                 Precedence precedence) {
    return join(precedence, {{left, precedence}, token, {right, tighter(precedence)}});
  }
  Fragment call(std::string_view name, std::span<const Fragment> arguments);
  Fragment call(std::string_view name, std::initializer_list<Fragment> arguments) {
    return call(name, std::span(arguments.begin(), arguments.size()));
  }

  /// Appends the text; `Errc::limit` if it is longer than `limits::text_bytes`.
  void write(const Fragment& fragment, std::string& out) const;
  [[nodiscard]] std::string text(const Fragment& fragment) const;
  /// At most the first `most` bytes, followed by "..." if there are more.
  [[nodiscard]] std::string excerpt(const Fragment& fragment, std::size_t most) const;

 private:
  /// A run of `letters_`, or of other pieces. A Fragment with `count` 0 is a run of letters.
  struct Piece {
    std::uint32_t first;
    std::uint32_t count;
    bool nested;
  };

  void add_letters(std::string_view text, std::size_t first_piece);
  void write_prefix(const Fragment& fragment, std::size_t most, std::string& out) const;

  detail::SmallVector<char, 1024> letters_;
  detail::SmallVector<Piece, 32> pieces_;
};

}  // namespace symwalk
