#pragma once

#include <array>
#include <string_view>

#include "batch/answer.hpp"
#include "batch/query.hpp"

/// The operations of `symwalk batch`. Each gets an Analyzer on the query's Program, in a scope of
/// its own that has not yet taken in the query's ranges and facts. It reports failure by throwing.
namespace symwalk::cli {

struct Operation {
  using Run = void(const Query& query, Analyzer& analyzer, Answer& answer);

  std::string_view name;
  Run* run;
};

Operation::Run answer_range;
Operation::Run answer_prove;
Operation::Run answer_simplify;
Operation::Run answer_eval;
Operation::Run answer_c;
Operation::Run answer_guards;

inline constexpr std::array operations{
    Operation{"range", answer_range},
    Operation{"prove", answer_prove},
    Operation{"simplify", answer_simplify},
    Operation{"eval", answer_eval},
    Operation{"c", answer_c},
    Operation{"guards", answer_guards},
};

}  // namespace symwalk::cli
