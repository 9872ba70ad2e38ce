#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
}  // namespace CLI

/// A command is a class in commands/, and a row of the table at the end of this file.
namespace symwalk::cli {

enum class Exit : std::uint8_t {
  ok = 0,
  error = 1,    ///< Bad input, or a query of a batch that failed.
  usage = 2,    ///< A bad command line.
  refuted = 3,  ///< What was to be checked is false at some point.
  unknown = 4,  ///< What was to be checked is not decided.
};

/// Declares a command's arguments to CLI11, whose header is too slow to include in every command.
/// `names` is `EXPR` for a required positional argument, or such as `-r,--range` for an option.
class Options {
 public:
  explicit Options(CLI::App& app) : app_(app) {}

  void describe(const char* summary, const char* examples);
  void flag(const char* names, bool& given, const char* help);
  /// `form` stands for the value in the help. The list takes an option that may be repeated.
  void add(const char* names, const char* form, std::string& value, const char* help);
  void add(const char* names, const char* form, std::vector<std::string>& values, const char* help);
  void add(const char* names, std::int64_t& value, std::int64_t least, std::int64_t most,
           const char* help);

 private:
  CLI::App& app_;
};

class Command {
 public:
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  virtual void declare(Options& options) = 0;
  /// An exception becomes a message and `Exit::error`.
  virtual Exit run(std::ostream& out) = 0;
};

/// A file, or standard input for `-`. Failing to open or to read it throws.
std::unique_ptr<std::istream> open_input(const std::string& path);

struct CommandRow {
  using Make = std::unique_ptr<Command>();

  const char* name;
  Make* make;
};

CommandRow::Make eval_command;
CommandRow::Make range_command;
CommandRow::Make prove_command;
CommandRow::Make simplify_command;
CommandRow::Make explain_command;
CommandRow::Make c_command;
CommandRow::Make table_command;
CommandRow::Make guards_command;
CommandRow::Make batch_command;

inline constexpr std::array commands{
    CommandRow{"eval", eval_command},       CommandRow{"range", range_command},
    CommandRow{"prove", prove_command},     CommandRow{"simplify", simplify_command},
    CommandRow{"explain", explain_command}, CommandRow{"c", c_command},
    CommandRow{"table", table_command},     CommandRow{"guards", guards_command},
    CommandRow{"batch", batch_command},
};

}  // namespace symwalk::cli
