"""Small faults to plant: by suite and file, the text to find and what replaces it."""

FAULTS = {
    "values": {
        "handlers/range/int_ranges.cpp": [
            ("return x.sign() < 0 ? -1 : 0;", "return 0;"),
            ("if (x.lo().sign() >= 0) ends.hi =", "ends.hi ="),
            ("if (a.lo().sign() >= 0 && b.lo().sign() >= 0) {", "if (a.lo().sign() >= 0) {"),
            ("at_least(a, value + 1)", "at_least(a, value + 2)"),
            ("if (exponent.hi() == least) return", "if (exponent.lo() == least) return"),
        ],
        "handlers/range/congruence.cpp": [
            ("machine::floordiv(a.residue, divisor)", "a.residue / divisor"),
            ("- b.residue), a.residue)", "+ b.residue), a.residue)"),
        ],
        "handlers/range/bit_ranges.cpp": [
            ("a.lo + b.lo + 1;", "a.lo + b.lo + 2;"),
            ("| (a_known & ~a_bits)", "| (a_known & a_bits)"),
        ],
        "handlers/range/narrowing.cpp": [
            ("std::fabs(value) < 0x1p53", "std::fabs(value) < 0x1p62"),
            ("if (other.contains(0) && range.contains(0)) continue;", ""),
            ("(truth ? Kind::and_ : Kind::or_)", "Kind::and_"),
        ],
        "handlers/range/transfer.cpp": [
            ("on_numbers.may_be_false || x.nan || y.nan", "on_numbers.may_be_false || x.nan"),
        ],
    },
    "analyzer": {
        "handlers/algebra/division.cpp": [
            ("cx.subtract(constant(d - 1), rest)", "cx.subtract(constant(d), rest)"),
            ("d == 2 && factors.front() == factors.back()", "factors.front() == factors.back()"),
            ("residue % gcd(modulus, d);", "residue % modulus;"),
            ("        if (bounds(cx_, b).lo < 0) continue;\n", ""),
            ("if (!periods || bounds(cx_, *periods).lo < 0)", "if (!periods)"),
            ("(inner.form != Form::maximum || wants_remainder_)", "inner.form != Form::maximum"),
            ("at->fact->form != Form::zero || nothing.size() > 2", "nothing.size() > 2"),
        ],
        "handlers/algebra/extremum.cpp": [
            ("candidate, -2)).lo >= -1;", "candidate, -2)).lo >= -2;"),
            ("return bounds(cx, *atom).lo >= 0; });", "return bounds(cx, *atom).lo >= -1; });"),
            (">= weights::other || bounds(cx, *divisor).lo < 0)", ">= weights::other)"),
            ("divisor == nullptr || bounds(cx, *divisor).lo < 0)", "divisor == nullptr)"),
        ],
        "handlers/algebra/search.cpp": [
            ("  if (!is_positive(d, move.depth)) return false;\n", ""),
            ("move.sign < 0 && bounds(cx_, x).lo >= 0 &&", "move.sign < 0 &&"),
            ("if (natural && with_value", "if (with_value"),
        ],
        "handlers/algebra/linear.cpp": [
            ("if (gap == 0 && (!equation", "if (gap <= 1 && (!equation"),
            ("distance <= farthest;", "distance < farthest;"),
        ],
        "handlers/algebra/facts.cpp": [
            ("if (others.lo <= 0) continue;", "if (others.lo < -1 || others.lo == 0) continue;"),
            ("Form::quotient && bounds(cx, operands[1]).lo >= 0)", "Form::quotient)"),
        ],
    },
    "codegen": {
        "handlers/machine/division.cpp": [
            ("divisor - scale) * most < scale)", "divisor - scale) * most <= scale)"),
            ("dividend.hi < divisor.lo) return a;", "dividend.hi <= divisor.lo) return a;"),
            ("if (divisor.lo > 0 && dividend.lo > word_.lo)", "if (divisor.lo > 0)"),
            ("{bounds(a).lo < 0 ? -most : 0, most}", "{bounds(a).lo < -1 ? -most : 0, most}"),
            ("std::min(most, bounds(b).hi - 1)", "std::min(most, bounds(b).lo - 1)"),
        ],
        "handlers/machine/arithmetic.cpp": [
            ("{Wide{x.lo} - y.hi, Wide{x.hi} - y.lo}", "{Wide{x.lo} - y.lo, Wide{x.hi} - y.lo}"),
            ("natural && !terms[i].negated && term.lo >= 0", "natural && term.lo >= 0"),
            ("most <= word_.hi || at_least(1)", "most <= word_.hi || at_least(0)"),
            ("x.lo >> (x.lo < 0 ? n.lo : n.hi)", "x.lo >> n.hi"),
        ],
    },
    "shapes": {
        "shapes/src/guards/minimize.cpp": [
            ("return clause.domain.complete && holds(clause.expr)", "return holds(clause.expr)"),
            ("std::ranges::all_of(clause.domain.conditions, holds);", "true;"),
            ("if (!clause.domain.complete) return {clause};", ""),
            ("merged.append_range(own);", ""),
        ],
        "shapes/src/guards/restate.cpp": [
            ("symbol >= bound.value().integer() + 1", "symbol >= bound.value().integer()"),
        ],
        "shapes/src/guards/domain.cpp": [
            ("      require_nonzero(domain, node.operand(2));\n", ""),
            ("require(domain, count >= 0);", "require(domain, count > 0);"),
            ("has_value(x <= 0, false)", "has_value(x < 0, false)"),
        ],
        "shapes/src/guards/bisect.cpp": [
            ("|| hull(runs->front(), runs->back()) != within", ""),
        ],
        "shapes/src/guards/conditions.cpp": [
            ("(kind <= Kind::ne || expr.operand(0).type() == Type::integer)", "true"),
        ],
    },
}
