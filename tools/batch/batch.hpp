#pragma once

#include <iosfwd>

namespace symwalk::cli {

/// Answers one JSON query a line, in order and in constant memory, and says whether none failed.
/// Answers are flushed before it waits for input, so a program can converse with it over pipes.
/// With `timed`, each answer has "ns".
bool run_batch(std::istream& in, std::ostream& out, bool timed = false);

}  // namespace symwalk::cli
