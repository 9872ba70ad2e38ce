// Precompiled for clang-tidy and for the builds with Clang, since parsing these is half of their
// time. The build with GCC does without, and so finds any include that a file lacks.
#pragma once

#include <bits/stdc++.h>
#include <ginac/ginac.h>

// GiNaC leaves these behind, and Halide has functions of the same names.
#undef likely
#undef unlikely
