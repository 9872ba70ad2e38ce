#pragma once

// Everything but symbolic shapes, which are in shapes.hpp. This brings in GiNaC, through ginac.hpp;
// each of the other headers can be included alone, without it.
#include "symwalk/analyzer.hpp"
#include "symwalk/builders.hpp"
#include "symwalk/compile.hpp"
#include "symwalk/evaluate.hpp"
#include "symwalk/ginac.hpp"
#include "symwalk/handler_table.hpp"
#include "symwalk/interp.hpp"
#include "symwalk/limits.hpp"
#include "symwalk/print_c.hpp"
#include "symwalk/print_python.hpp"
#include "symwalk/range.hpp"
#include "symwalk/smt.hpp"
#include "symwalk/user_op.hpp"
#include "symwalk/width.hpp"
