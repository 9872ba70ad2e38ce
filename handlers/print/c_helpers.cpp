#include "c_helpers.hpp"

#include <array>

namespace symwalk::print {
namespace {

/// In the texts, `@` is the integer type in use.
struct Definition {
  std::string_view result;
  std::string_view name;
  /// The name where that type has 32 bits, if the text depends on it.
  std::string_view narrow_name;
  unsigned headers;
  std::string_view rest;
};

constexpr unsigned math = CLibrary::math;

// In the order of CHelper. None calls another, so each can be written alone.
constexpr std::array definitions{
    Definition{"@", "abs", "abs32", 0, "(@ a) { return a < 0 ? -a : a; }"},
    Definition{"@", "min", "min32", 0, "(@ a, @ b) { return b < a ? b : a; }"},
    Definition{"@", "max", "max32", 0, "(@ a, @ b) { return b > a ? b : a; }"},
    Definition{"@", "floordiv", "floordiv32", 0, R"((@ a, @ b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
})"},
    Definition{"@", "mod", "mod32", 0, R"((@ a, @ b) {
  const @ rest = b == -1 ? 0 : a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
})"},
    Definition{"@", "ceildiv", "ceildiv32", 0, R"((@ a, @ b) {
  return a / b + (a % b != 0 && (a < 0) == (b < 0));
})"},
    Definition{"@", "modular_indexing", "modular_indexing32", 0, R"((@ a, @ b, @ c) {
  @ rest;
  if (c == -1) return 0;
  rest = b == -1 ? -(a % c) : (a / b - (a % b != 0 && (a < 0) != (b < 0))) % c;
  return rest != 0 && (rest < 0) != (c < 0) ? rest + c : rest;
})"},
    Definition{"@", "saturating_mul", "saturating_mul32", 0, R"((@ a, @ b) {
  const u@ most = (u@)-1 / 2;
  const u@ x = a < 0 ? -(u@)a : (u@)a, y = b < 0 ? -(u@)b : (u@)b;
  return y != 0 && x > most / y ? -(@)most - 1 : a*b;
})"},
    Definition{"@", "ceil_log2", "ceil_log2_32", 0, R"((@ d) {
  @ bits = 0;
  for (d = d < 1 ? 0 : d - 1; d != 0; d >>= 1) ++bits;
  return bits;
})"},
    Definition{"int64_t", "reciprocal", "", 0, R"((int64_t d) {
  __extension__ unsigned __int128 scale = (uint64_t)1 << 63;
  if (d < 1) return 0;
  for (int64_t rest = d - 1; rest != 0; rest >>= 1) scale *= 2;
  return (int64_t)(uint64_t)((scale - 1) / (uint64_t)d + 1);
})"},
    Definition{"int64_t", "mulshift", "", 0, R"((int64_t n, int64_t reciprocal, int64_t shift) {
  __extension__ const unsigned __int128 twice = 2*(uint64_t)n;
  return (int64_t)((uint64_t)((twice*(uint64_t)reciprocal) >> 64) >> shift);
})"},
    Definition{"int32_t", "reciprocal32", "", 0, R"((int32_t d) {
  uint64_t scale = (uint64_t)1 << 31;
  if (d < 1) return 0;
  for (int32_t rest = d - 1; rest != 0; rest >>= 1) scale *= 2;
  return (int32_t)(uint32_t)((scale - 1) / (uint64_t)d + 1);
})"},
    Definition{"int32_t", "mulshift32", "", 0, R"((int32_t n, int32_t reciprocal, int32_t shift) {
  const uint64_t product = (uint64_t)(2*(uint32_t)n)*(uint32_t)reciprocal;
  return (int32_t)((uint32_t)(product >> 32) >> shift);
})"},
    Definition{"@", "pow", "pow32", 0, R"((@ base, @ exponent) {
  u@ result = 1;
  for (u@ square = (u@)base; exponent > 0; exponent >>= 1, square *= square) {
    if (exponent & 1) result *= square;
  }
  return (@)result;
})"},
    Definition{"@", "shift", "shift32", 0, R"((@ a, @ count) {
  return a == 0 ? 0 : (@)((u@)a << count);
})"},
    Definition{"bool", "pow_overflows", "pow_overflows32", 0, R"((@ base, @ exponent, @ *result) {
  for (*result = 1; exponent > 0; exponent >>= 1) {
    if ((exponent & 1) && __builtin_mul_overflow(*result, base, result)) return true;
    if (exponent > 1 && __builtin_mul_overflow(base, base, &base)) return true;
  }
  return false;
})"},
    Definition{"bool", "shift_overflows", "shift_overflows32", 0, R"((@ a, @ count, @ *result) {
  *result = 0;
  return a != 0 && (count > 63 || __builtin_mul_overflow(a, (uint64_t)1 << count, result));
})"},
    Definition{"double", "ratio", "", math, R"((int64_t a, int64_t b) {
  /* Rounded once: 55 bits of the quotient, the last of which says whether more follow. */
  const uint64_t x = a < 0 ? -(uint64_t)a : (uint64_t)a, y = b < 0 ? -(uint64_t)b : (uint64_t)b;
  uint64_t quotient, rest;
  int exponent = 0;
  if (x == 0 || (x | y) >> 53 == 0) return (double)a / (double)b;
  for (quotient = x / y, rest = x % y; quotient >> 54 == 0; --exponent) {
    quotient = 2*quotient + (2*rest >= y);
    rest = 2*rest >= y ? 2*rest - y : 2*rest;
  }
  return ldexp((double)(quotient | (rest != 0)), exponent)*((a < 0) == (b < 0) ? 1 : -1);
})"},
    Definition{"double", "rounded", "", 0, R"((double term) {
  volatile double kept = term; /* So that it is not fused or folded with a sum. */
  return kept;
})"},
    Definition{"double", "fpow", "", math, R"((double a, double b) {
  volatile double base = a, exponent = b; /* So that nothing nearly equal stands in for pow. */
  return pow(base, exponent);
})"},
    Definition{"double", "fmin", "", 0, "(double a, double b) { return b < a ? b : a; }"},
    Definition{"double", "fmax", "", 0, "(double a, double b) { return b > a ? b : a; }"},
    Definition{"double", "ffloordiv", "", math, R"((double a, double b) {
  const double rest = fmod(a, b);
  const double nearly = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
  const double whole = floor(nearly);
  return nearly == 0 ? copysign(0.0, a / b) : nearly - whole > 0.5 ? whole + 1 : whole;
})"},
    Definition{"double", "fmod", "", math, R"((double a, double b) {
  const double rest = fmod(a, b);
  return rest == 0 ? copysign(0.0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
})"},
    Definition{"double", "round_float", "", math | CLibrary::stdio | CLibrary::stdlib,
               R"((double a, int64_t decimals) {
  /* Exact, which scaling is not: round the decimal digits and read them back. */
  char digits[768];
  int size, cut, i;
  bool more = trunc(a) != a;
  if (!isfinite(a) || decimals > 323) return a;
  if (decimals < -308) return copysign(0.0, a);
  if (decimals >= 0) {
    snprintf(digits, sizeof digits, "%.*f", (int)decimals, a);
    return strtod(digits, NULL);
  }
  size = snprintf(digits, sizeof digits, "%0310.0f", trunc(fabs(a)));
  cut = size + (int)decimals;
  for (i = cut + 1; i < size; ++i) more = more || digits[i] != '0';
  if (digits[cut] > '5' || (digits[cut] == '5' && (more || (digits[cut - 1] - '0') % 2 == 1))) {
    for (i = cut - 1; digits[i] == '9'; --i) digits[i] = '0';
    ++digits[i];
  }
  for (i = cut; i < size; ++i) digits[i] = '0';
  return copysign(strtod(digits, NULL), a);
})"},
    Definition{"double", "round_int", "", 0, R"((int64_t a, int64_t decimals) {
  const uint64_t x = a < 0 ? -(uint64_t)a : (uint64_t)a;
  uint64_t unit = 1, units;
  if (decimals >= 0 || decimals < -19) return decimals >= 0 ? (double)a : 0.0;
  for (; decimals < 0; ++decimals) unit *= 10;
  units = x / unit + (x % unit + x / unit % 2 > unit / 2);
  return a < 0 && units != 0 ? -(double)(units*unit) : (double)(units*unit);
})"},
};
static_assert(definitions.size() == static_cast<std::size_t>(CHelper::round_int) + 1);

std::string_view name_of(const Definition& definition, int bits) {
  return bits == 32 && !definition.narrow_name.empty() ? definition.narrow_name : definition.name;
}

void append_typed(std::string_view text, int bits, std::string& out) {
  for (std::size_t at = text.find('@'); at != std::string_view::npos; at = text.find('@')) {
    out.append(text.substr(0, at)).append(bits == 32 ? "int32_t" : "int64_t");
    text.remove_prefix(at + 1);
  }
  out += text;
}

}  // namespace

std::string_view CLibrary::use(CHelper helper) {
  const Definition& definition = definitions[static_cast<std::size_t>(helper)];
  used_ |= 1U << static_cast<unsigned>(helper);
  headers_ |= definition.headers;
  return name_of(definition, bits_);
}

void CLibrary::write_includes(std::string& out) const {
  if ((headers_ & math) != 0) out += "#include <math.h>\n";
  out += "#include <stdbool.h>\n#include <stdint.h>\n";
  if ((headers_ & stdio) != 0) out += "#include <stdio.h>\n";
  if ((headers_ & stdlib) != 0) out += "#include <stdlib.h>\n";
}

void CLibrary::write_helpers(std::string& out) const {
  for (std::uint32_t left = used_; left != 0; left &= left - 1) {
    const Definition& definition = definitions[static_cast<std::size_t>(std::countr_zero(left))];
    const auto name = [&]() -> std::string& {
      return out.append(options_.prefix).append(name_of(definition, bits_));
    };
    out += "#ifndef ";
    name() += "_defined\n#define ";
    name() += "_defined\n";
    if (!options_.helper_qualifiers.empty()) out.append(options_.helper_qualifiers) += ' ';
    append_typed(definition.result, bits_, out);
    out += ' ';
    name();
    append_typed(definition.rest, bits_, out);
    out += "\n#endif\n";
  }
}

}  // namespace symwalk::print
