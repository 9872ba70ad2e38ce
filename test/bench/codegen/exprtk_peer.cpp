#include "exprtk_peer.hpp"

#define exprtk_disable_string_capabilities  // NOLINT(readability-identifier-naming)
#define exprtk_disable_rtl_io_file          // NOLINT(readability-identifier-naming)
#define exprtk_disable_rtl_vecops           // NOLINT(readability-identifier-naming)
#include <exprtk.hpp>

#include "measure.hpp"

namespace bench {

ExprTkRun run_exprtk(const std::string& text, std::span<const std::string> symbols,
                     std::span<const double> calls, int repeats) {
  std::vector<double> variables(symbols.size());
  exprtk::symbol_table<double> table;
  for (std::size_t i = 0; i < symbols.size(); ++i) table.add_variable(symbols[i], variables[i]);
  exprtk::expression<double> expression;
  expression.register_symbol_table(table);
  exprtk::parser<double> parser;
  if (!parser.compile(text, expression)) throw std::runtime_error(parser.error() + " in " + text);

  double sum = 0;
  const double time = least_time(7, [&] {
    sum = 0;
    for (int i = 0; i < repeats; ++i) {
      for (const double* at = calls.data(); at != calls.data() + calls.size();) {
        for (double& variable : variables) variable = *at++;
        sum += expression.value();
      }
    }
  });
  return {time, sum};
}

}  // namespace bench
