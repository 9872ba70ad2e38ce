#pragma once

#include <string_view>

#include "batch/json.hpp"
#include "givens.hpp"

namespace symwalk::cli {

/// One query, with its symbols declared and its ranges and facts parsed into a Program.
class Query {
 public:
  Query(const Json& json, Program& program);

  [[nodiscard]] const Json& json() const { return json_; }
  [[nodiscard]] Program& program() const { return program_; }
  [[nodiscard]] const Givens& givens() const { return givens_; }

  /// Parses the field "expr".
  [[nodiscard]] Expr expr() const { return program_.parse(json_.at("expr").string()); }
  /// Reads a field that has a value for each symbol.
  [[nodiscard]] Point point(std::string_view field) const;

 private:
  const Json& json_;
  Program& program_;
  Givens givens_;
};

}  // namespace symwalk::cli
