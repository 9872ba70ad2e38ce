#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "symwalk/scalar.hpp"

namespace symwalk::cli {

/// A JSON value, valid until its reader reads again. An accessor that finds the wrong kind throws.
struct Json {
  enum class Is : std::uint8_t { null, boolean, integer, real, string, array, object };

  Is is = Is::null;
  std::string_view key;   ///< Of a member of an object.
  std::string_view text;  ///< A string's contents, or any other leaf as it was written.
  std::span<const Json> children;

  [[nodiscard]] std::string_view string() const;
  [[nodiscard]] std::span<const Json> array() const;
  [[nodiscard]] std::span<const Json> object() const;
  /// A number or a boolean, or a string that holds an integer, `oo`, `-oo` or `nan`. An integer is
  /// exact at any size.
  [[nodiscard]] Scalar scalar() const;

  /// The member of an object, unless it is absent or null. Having it twice is an error.
  [[nodiscard]] const Json* find(std::string_view name) const;
  [[nodiscard]] const Json& at(std::string_view name) const;
  /// The items or the members of a member that may be absent.
  [[nodiscard]] std::span<const Json> array_at(std::string_view name) const;
  [[nodiscard]] std::span<const Json> object_at(std::string_view name) const;
};

class JsonReader {
 public:
  /// Arrays and objects within one another.
  static constexpr std::size_t most_nesting = 64;

  JsonReader();
  JsonReader(const JsonReader&) = delete;
  JsonReader& operator=(const JsonReader&) = delete;
  ~JsonReader();

  /// Reads a line that holds one object and nothing else.
  const Json& read_object(std::string_view line);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace symwalk::cli
