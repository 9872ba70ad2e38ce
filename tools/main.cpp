#include <CLI/CLI.hpp>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "commands.hpp"
#include "symwalk/error.hpp"

namespace symwalk::cli {
namespace {

constexpr const char* overview = R"(Examples:
  symwalk eval '(i - 9) // 4 % 8' --at i=2
  symwalk range '32*i + j % 32' -r i=0..127
  symwalk prove 'i*n + j < m*n' -r i=0..m-1 -r j=0..n-1
  symwalk c '(i - 1) // n' -r n=1..4096
  symwalk batch queries.jsonl

Expressions are written as in Python; `symwalk COMMAND --help` has more.

Exit status: 0 success; 1 bad input, or a failed query in a batch; 2 a bad command line;
3 what was to be checked is false at some point; 4 it was not decided.)";

// CLI11 would take the expression `-x + 1` for options, so a space hides its sign while it parses.
std::string hide_sign(const CLI::App& app, const std::string& argument) {
  if (argument.size() < 2 || argument[0] != '-' || argument[1] == '-') return argument;
  const auto has_it = [&](const CLI::App* command) {
    return command->get_option_no_throw(argument) != nullptr;
  };
  return app.get_subcommands(has_it).empty() ? " " + argument : argument;
}

std::string restore_sign(const std::string& argument) {
  return argument.substr(argument.starts_with(" -") ? 1 : 0);
}

CLI::Option* finish(CLI::Option* option, const char* form) {
  return option->type_name(form)->required(option->get_positional())->transform(restore_sign);
}

Exit run(int argc, char** argv) {
  CLI::App app("Evaluates, bounds, proves, simplifies and prints index expressions.", "symwalk");
  app.set_version_flag("--version", "symwalk " SYMWALK_VERSION);
  app.require_subcommand(0, 1);
  std::vector<std::pair<CLI::App*, std::unique_ptr<Command>>> made;
  for (const CommandRow& row : commands) {
    made.emplace_back(app.add_subcommand(row.name), row.make());
    Options options(*made.back().first);
    made.back().second->declare(options);
  }
  app.footer(overview);

  std::vector<std::string> reversed;
  for (int i = argc - 1; i > 0; --i) reversed.push_back(hide_sign(app, argv[i]));
  try {
    app.parse(reversed);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Exit::ok : Exit::usage;
  }
  for (const auto& [parser, command] : made) {
    if (!parser->parsed()) continue;
    const Exit exit = command->run(std::cout);
    if (!std::cout.flush()) fail(Errc::invalid_argument, "cannot write the output");
    return exit;
  }
  std::cerr << app.help();
  return Exit::usage;
}

}  // namespace

void Options::describe(const char* summary, const char* examples) {
  app_.description(summary)->footer(std::string("Examples:\n") + examples);
}

void Options::flag(const char* names, bool& given, const char* help) {
  app_.add_flag(names, given, help);
}

void Options::add(const char* names, const char* form, std::string& value, const char* help) {
  finish(app_.add_option(names, value, help), form)->capture_default_str();
}

void Options::add(const char* names, const char* form, std::vector<std::string>& values,
                  const char* help) {
  finish(app_.add_option(names, values, help), form)->allow_extra_args(false);
}

void Options::add(const char* names, std::int64_t& value, std::int64_t least, std::int64_t most,
                  const char* help) {
  finish(app_.add_option(names, value, help), "N")->check(CLI::Range(least, most).description(""));
}

std::unique_ptr<std::istream> open_input(const std::string& path) {
  std::unique_ptr<std::istream> input;
  if (path == "-") {
    input = std::make_unique<std::istream>(std::cin.rdbuf());
  } else if (std::filesystem::is_directory(path)) {
    fail(Errc::invalid_argument, "cannot read ", path, ": it is a folder");
  } else {
    input = std::make_unique<std::ifstream>(path, std::ios::binary);
    if (!*input) fail(Errc::invalid_argument, "cannot read ", path, ": ", std::strerror(errno));
  }
  input->exceptions(std::ios::badbit);
  return input;
}

}  // namespace symwalk::cli

int main(int argc, char** argv) try {
  std::ios::sync_with_stdio(false);
  return static_cast<int>(symwalk::cli::run(argc, argv));
} catch (const std::exception& error) {
  std::cerr << "symwalk: " << error.what() << '\n';
  return static_cast<int>(symwalk::cli::Exit::error);
}
