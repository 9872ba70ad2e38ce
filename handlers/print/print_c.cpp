#include "symwalk/print_c.hpp"

#include "../machine/lower.hpp"
#include "../machine/signature.hpp"
#include "c_writer.hpp"
#include "names.hpp"
#include "symwalk/width.hpp"

namespace symwalk {
namespace {

using print::CWriter;

std::string_view c_type(Type type) {
  if (type == Type::integer) return "int64_t";
  return type == Type::real ? "double" : "bool";
}

/// Expressions, lowered for C, and what their symbols are called there.
struct Translation {
  Translation(const ExprList& exprs, Analyzer& analyzer, const COptions& options)
      : names(print::is_reserved_in_c, options.function, options.prefix),
        roots(machine::roots_of(exprs, analyzer)),
        symbols(symbols_of(roots)) {
    if (!print::is_identifier(options.temporary)) {
      fail(Errc::invalid_argument, "'", options.temporary, "' cannot start a temporary's name");
    }
    // A chain of branches may be written as a `do` loop, which would catch these.
    if (options.check_overflow && (print::has_word(options.on_failure, "break") ||
                                   print::has_word(options.on_failure, "continue"))) {
      fail(Errc::invalid_argument, "on_failure cannot use break or continue; use return or goto");
    }
    detail::SmallVector<machine::Input, 8> inputs;
    for (const Expr symbol : symbols) {
      inputs.push_back(machine::Input::of(symbol, analyzer.bounds_of(symbol)));
      texts.push_back(text_of(symbol, options));
    }
    for (const SymbolName& loop : options.loops) {
      const std::uint32_t at = machine::find_by_name(symbols, loop.text());
      if (at != detail::absent) inputs[at].varies = machine::with_column;
    }
    const bool narrow = options.narrow && std::ranges::all_of(roots, [&](Expr root) {
                          return check_width(root, 32, analyzer).fits;
                        });
    // Facts seldom bound a symbol more than its range does, and only kernels gain by it.
    if (options.narrow || options.multiply_shift || options.check_overflow) {
      for (machine::Input& input : inputs) input.tighten(analyzer);
    }
    const machine::Target target{
        .checks = options.check_overflow ? machine::Checks::precise : machine::Checks::none,
        .bits = narrow ? 32 : 64,
        .multiply_shift = options.multiply_shift,
        .has_loops = !options.loops.empty()};
    machine::lower(roots, inputs, target, &analyzer, code);
  }

  [[nodiscard]] CWriter::Input text_of(Expr symbol, const COptions& options) const {
    const std::string* const own = options.symbols.find(symbol.name(), symbol.name_hash());
    if (own == nullptr) return {names.identifier(symbol.name(), texts.size())};
    return {print::is_postfix_expression(*own) ? *own : "(" + *own + ")", true};
  }

  print::Names names;
  detail::SmallVector<Expr, 2> roots;
  std::vector<Expr> symbols;
  detail::SmallVector<CWriter::Input, 8> texts;
  machine::Code code;
};

}  // namespace

CCode print_c(const ExprList& exprs, Analyzer& analyzer, const COptions& options) {
  Translation translation(exprs, analyzer, options);
  CWriter writer(translation.code, translation.texts, options);
  CCode code;
  writer.library().write_includes(code.includes);
  writer.library().write_helpers(code.helpers);
  code.setup = std::move(writer.setup());
  code.body = std::move(writer.body());
  for (std::size_t i = 0; i < translation.roots.size(); ++i) {
    writer.write_result(i, code.expressions.emplace_back());
  }
  code.symbols.reserve(translation.symbols.size());
  for (const Expr symbol : translation.symbols) {
    std::string& text = translation.texts[code.symbols.size()].text;
    code.symbols.push_back({symbol.name(), symbol.type(), std::move(text)});
  }
  code.bits = translation.code.bits;
  return code;
}

std::string print_c_function(AnyExpr expr, Analyzer& analyzer, const COptions& options) {
  Translation translation(expr, analyzer, options);
  CWriter writer(translation.code, translation.texts, options);
  const machine::Parameters parameters = machine::parameters_of(
      translation.symbols, options.parameters, analyzer.program(), options.symbols);

  std::string out;
  out.reserve(512 + writer.setup().size() + writer.body().size());
  writer.library().write_includes(out);
  out += '\n';
  const std::size_t before_helpers = out.size();
  writer.library().write_helpers(out);
  if (out.size() != before_helpers) out += '\n';

  if (!options.function_qualifiers.empty()) out.append(options.function_qualifiers) += ' ';
  out.append(c_type(translation.roots[0].type())).append(" ").append(options.function) += '(';
  std::string unused;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const auto& [name, type, symbol] = parameters[i];
    const CWriter::Input input =
        symbol != detail::absent
            ? std::move(translation.texts[symbol])
            : CWriter::Input{translation.names.identifier(name, translation.symbols.size() + i)};
    out.append(i == 0 ? "" : ", ").append(c_type(type)).append(" ").append(input.text);
    if (!input.used) unused.append("  (void)").append(input.text).append(";\n");
  }
  out.append(parameters.empty() ? "void) {\n" : ") {\n").append(unused);
  print::append_indented(writer.setup(), out);
  print::append_indented(writer.body(), out);
  out += "  return ";
  writer.write_result(0, out);
  out += ";\n}\n";
  return out;
}

CCode print_c(const ExprList& exprs, const Ranges& ranges, const COptions& options) {
  Analyzer analyzer = machine::analyzer_for(exprs, ranges);
  return print_c(exprs, analyzer, options);
}

std::string print_c_function(AnyExpr expr, const Ranges& ranges, const COptions& options) {
  Analyzer analyzer = machine::analyzer_for(expr, ranges);
  return print_c_function(expr, analyzer, options);
}

}  // namespace symwalk
