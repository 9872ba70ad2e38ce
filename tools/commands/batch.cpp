#include "batch/batch.hpp"

#include <istream>

#include "commands.hpp"

namespace symwalk::cli {
namespace {

class BatchCommand : public Command {
 public:
  void declare(Options& options) override {
    options.describe(
        "Answer JSON queries, one a line",
        "  symwalk batch --time queries.jsonl\n"
        R"(  echo '{"id": "a", "op": "range", "expr": "i % n", "ranges": {"n": [1, 8]}}')"
        " | symwalk batch -");
    options.add("FILE", "", path_, "The queries, or - for standard input");
    options.flag("--time", timed_, "Add \"ns\", the time of the operation with its facts");
  }

  Exit run(std::ostream& out) override {
    return run_batch(*open_input(path_), out, timed_) ? Exit::ok : Exit::error;
  }

 private:
  std::string path_;
  bool timed_ = false;
};

}  // namespace

std::unique_ptr<Command> batch_command() { return std::make_unique<BatchCommand>(); }

}  // namespace symwalk::cli
