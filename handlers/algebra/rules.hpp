#pragma once

#include "algebra/bounds.hpp"

/// The constructors of the normal form. Each applies its laws under the current context, and gives
/// a polynomial that is defined and equal wherever the op is defined in that context.
namespace symwalk::algebra {

// rebuild.cpp
/// The node as a polynomial, or what it is known to equal.
Poly value_of(Context& cx, Node& node);
/// `value_of` for an atom on which its constructor has found nothing more to do.
Poly settled(Context& cx, Form form, std::initializer_list<Poly> operands,
             Type type = Type::integer);
Poly settled(Context& cx, Node& atom);
/// What the atom was last found to equal, if nothing has been learnt of its symbols since.
std::optional<Poly> remembered(Context& cx, const Node& atom);
/// `p` built again under what is known now.
Poly rebuild(Context& cx, const Poly& p);
/// `p` with `atom` replaced where it is a factor of a term.
Poly replace(Context& cx, const Poly& p, const Node& atom, const Poly& by);

// arithmetic.cpp
/// Multiplied out, unless that would be long.
Poly product(Context& cx, const Poly& a, const Poly& b);
Poly power(Context& cx, const Poly& base, const Poly& exponent);
/// Any op of the table that is not lazy and no comparison of integers.
Poly apply(Context& cx, Kind kind, Type type, std::span<const Poly> operands);
/// What a C division or remainder is in terms of the floored ones.
Poly by_floor_division(Context& cx, const Node& truncating);

// division.cpp
Poly quotient(Context& cx, const Poly& x, const Poly& d);
Poly remainder(Context& cx, const Poly& x, const Poly& d);

// recombine.cpp
/// Joins the quotients and remainders of a sum, and its choices on one condition.
Poly recombine(Context& cx, Poly p);

// extremum.cpp
Poly maximum(Context& cx, std::span<const Poly> given);
Poly minimum(Context& cx, std::span<const Poly> operands);

// comparison.cpp
Poly nonnegative(Context& cx, Poly p);
Poly zero(Context& cx, Poly p);
Poly comparison(Context& cx, Kind kind, const Poly& a, const Poly& b);

// logic.cpp
Poly negation(Context& cx, const Poly& condition);
/// `all` or `any` of `count` clauses, each built under what the earlier ones leave.
Poly junction(Context& cx, Form form, std::size_t count, const Deferred& clause);
Poly junction(Context& cx, Form form, std::span<const Poly> clauses);
/// `arm(0)` where the condition holds and `arm(1)` where not, each built knowing that.
Poly choice(Context& cx, Type type, const Poly& condition, const Deferred& arm);
Poly choice(Context& cx, Type type, const Poly& condition, const Poly& yes, const Poly& no);

}  // namespace symwalk::algebra
