#pragma once

#include <ginac/ginac.h>

#include <cstdint>
#include <typeinfo>

#include "ginac/nodes.hpp"
#include "numbers/cln_bridge.hpp"

/// Reads GiNaC's nodes in place. `op(i)` allocates for each term with a coefficient, and `is_a` is
/// a dynamic_cast; together they would take most of a walk's time. A class derived from one of
/// GiNaC's may name its protected members, and apply those pointers to any object of the base.
namespace symwalk::borrow {

enum class Class : std::uint8_t {
  typed_symbol,
  operation,
  product,
  sum,
  number,
  plain_symbol,
  power,
  leaf,
  relation,
  function,
  other,
};

inline const GiNaC::basic& node_of(const GiNaC::ex& expr) {
  return GiNaC::ex_to<GiNaC::basic>(expr);
}

Class classify_slowly(const GiNaC::basic& node);

inline Class classify(const GiNaC::ex& expr) {
  const GiNaC::basic& node = node_of(expr);
  const std::type_info* const type = &typeid(node);
  if (type == &typeid(TypedSymbol)) return Class::typed_symbol;
  if (type == &typeid(GiNaC::numeric)) return Class::number;
  if (type == &typeid(Operation)) return Class::operation;
  if (type == &typeid(GiNaC::mul)) return Class::product;
  if (type == &typeid(GiNaC::add)) return Class::sum;
  if (type == &typeid(GiNaC::symbol)) return Class::plain_symbol;
  if (type == &typeid(GiNaC::power)) return Class::power;
  if (type == &typeid(GiNaC::relational)) return Class::relation;
  if (type == &typeid(ExactLeaf)) return Class::leaf;
  return classify_slowly(node_of(expr));
}

/// A sum is `overall + sum of coeff*rest`, and a product `overall * product of rest^coeff`.
struct Pairs : GiNaC::expairseq {
  static const GiNaC::epvector& of(const GiNaC::ex& expr) {
    return GiNaC::ex_to<GiNaC::expairseq>(expr).*&Pairs::seq;
  }
  static const GiNaC::ex& overall(const GiNaC::ex& expr) {
    return GiNaC::ex_to<GiNaC::expairseq>(expr).*&Pairs::overall_coeff;
  }
};

struct Power : GiNaC::power {
  static const GiNaC::ex& base_of(const GiNaC::ex& expr) {
    return GiNaC::ex_to<GiNaC::power>(expr).*&Power::basis;
  }
  static const GiNaC::ex& exponent_of(const GiNaC::ex& expr) {
    return GiNaC::ex_to<GiNaC::power>(expr).*&Power::exponent;
  }
};

struct Relation : GiNaC::relational {
  static const GiNaC::ex& left(const GiNaC::ex& expr) {
    return GiNaC::ex_to<GiNaC::relational>(expr).*&Relation::lh;
  }
  static const GiNaC::ex& right(const GiNaC::ex& expr) {
    return GiNaC::ex_to<GiNaC::relational>(expr).*&Relation::rh;
  }
  static Kind kind(const GiNaC::ex& expr) {
    switch (GiNaC::ex_to<GiNaC::relational>(expr).*&Relation::o) {
      case equal:
        return Kind::eq;
      case not_equal:
        return Kind::ne;
      case less:
        return Kind::lt;
      case less_or_equal:
        return Kind::le;
      case greater:
        return Kind::gt;
      default:
        return Kind::ge;
    }
  }
};

struct Symbol : GiNaC::symbol {
  static const std::string& name_of(const GiNaC::ex& expr) {
    const auto& plain = GiNaC::ex_to<GiNaC::symbol>(expr);
    // An unnamed symbol makes up its name when first asked.
    if ((plain.*&Symbol::name).empty()) plain.get_name();
    return plain.*&Symbol::name;
  }
};

struct Number : GiNaC::numeric {
  /// Whether a `numeric` is an integer that CLN keeps in its word, and which.
  static bool small(const GiNaC::ex& expr, std::int64_t& out) {
    const cln::cl_N& number = GiNaC::ex_to<GiNaC::numeric>(expr).*&Number::value;
    if (number.pointer_p() || number.nonpointer_tag() != cl_FN_tag) return false;
    out = static_cast<std::int64_t>(number.word) >> cl_value_shift;
    return true;
  }
  static bool is_inexact(const GiNaC::ex& expr) {
    std::int64_t value = 0;
    return !small(expr, value) && !GiNaC::ex_to<GiNaC::numeric>(expr).is_rational();
  }
};

inline Integer integer_of(const GiNaC::numeric& whole) {
  return ClnBridge::from_cln(cln::the<cln::cl_I>(whole.to_cl_N()));
}

}  // namespace symwalk::borrow
