// Any bytes as a file of queries. Whatever they are, the query after them must be answered.

#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>

#include "batch/batch.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  const std::string valid = R"({"id": "last", "op": "eval", "expr": "6*7"})";
  std::istringstream in(valid + '\n' + std::string(bytes, size) + '\n' + valid);
  std::ostringstream out;
  symwalk::cli::run_batch(in, out);
  const std::string answers = out.str();
  const std::string first = answers.substr(0, answers.find('\n') + 1);
  if (!first.contains("42") || !answers.ends_with('\n' + first)) {
    std::cerr << answers;
    std::abort();
  }
  return 0;
}
