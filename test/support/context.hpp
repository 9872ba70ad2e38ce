#pragma once

#include <initializer_list>
#include <string>

#include "symwalk/analyzer.hpp"

namespace testing {

/// An Analyzer that is spoken to in text.
struct Context {
  Context() = default;
  Context(std::initializer_list<const char*> facts) {
    for (const char* fact : facts) assume(fact);
  }

  symwalk::Expr operator[](const std::string& text) { return analyzer.program().parse(text); }
  void assume(const std::string& fact) { analyzer.assume((*this)[fact]); }
  symwalk::Verdict prove(const std::string& goal) { return analyzer.prove((*this)[goal]); }
  std::string range(const std::string& text) { return concat(analyzer.range((*this)[text])); }
  std::string simplify(const std::string& text) {
    return to_text(analyzer.simplify((*this)[text]));
  }

  symwalk::Analyzer analyzer;
};

}  // namespace testing
