#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "symwalk/print_c.hpp"

namespace symwalk::print {

/// The functions that generated C may need.
enum class CHelper : std::uint8_t {
  abs,
  min,
  max,
  floordiv,
  mod,
  ceildiv,
  modular_indexing,
  saturating_mul,
  ceil_log2,
  reciprocal,
  mulshift,
  reciprocal32,
  mulshift32,
  pow,
  shift,
  checked_pow,
  checked_shift,
  ratio,
  rounded,
  fpow,
  fmin,
  fmax,
  ffloordiv,
  fmod,
  round_float,
  round_int,
};

/// The helpers and headers that a piece of C has used.
class CLibrary {
 public:
  enum Header : std::uint8_t { math = 1, stdio = 2, stdlib = 4 };

  CLibrary(const COptions& options, int bits) : options_(options), bits_(bits) {}

  /// The helper's name, without the prefix.
  std::string_view use(CHelper helper);
  void include(Header header) { headers_ |= header; }

  void write_includes(std::string& out) const;
  void write_helpers(std::string& out) const;

 private:
  const COptions& options_;
  int bits_;
  std::uint32_t used_ = 0;
  unsigned headers_ = 0;
};

}  // namespace symwalk::print
