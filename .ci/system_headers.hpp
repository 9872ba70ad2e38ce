// Precompiled for clang-tidy and for the builds with Clang, since parsing these is half of their
// time. The build with GCC does without, and so finds any include that a file lacks.
#pragma once

#include <bits/stdc++.h>

// GiNaC's header defines objects, which every program compiled with it would have to link.
#ifdef NOTHING_IS_LINKED
#include <ginac/ginac.h>
// GiNaC leaves these behind, and Halide has functions of the same names.
#undef likely
#undef unlikely
#endif
