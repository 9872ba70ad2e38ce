#include "batch/batch.hpp"

#include <algorithm>
#include <array>
#include <istream>
#include <new>
#include <ostream>

#include "batch/operations.hpp"
#include "symwalk/limits.hpp"

namespace symwalk::cli {
namespace {

/// Splits input into lines, and flushes the output whenever it may have to wait for more.
class Lines {
 public:
  Lines(std::istream& in, std::ostream& out) : in_(in), out_(out) {}

  /// A line over the limit is cut, a little past the limit.
  bool next(std::string& line) {
    line.clear();
    while (!unread_.empty() || refill()) {
      const std::size_t end = unread_.find('\n');
      if (line.size() <= limits::text_bytes) line += unread_.substr(0, end);
      unread_.remove_prefix(end == std::string_view::npos ? unread_.size() : end + 1);
      if (end != std::string_view::npos) return true;
    }
    return !line.empty();
  }

 private:
  bool refill() {
    out_.flush();
    if (!in_.read(block_.data(), 1)) return false;
    const auto more = in_.readsome(&block_[1], std::ssize(block_) - 1);
    unread_ = {block_.data(), static_cast<std::size_t>(more) + 1};
    return true;
  }

  std::istream& in_;
  std::ostream& out_;
  std::string block_ = std::string(std::size_t{1} << 16U, '\0');
  std::string_view unread_;
};

const Operation& operation_named(std::string_view name) {
  const auto* found = std::ranges::find(operations, name, &Operation::name);
  if (found != operations.end()) return *found;
  std::string names;
  for (const Operation& operation : operations) names += concat(' ', operation.name);
  fail(Errc::unsupported, "unknown op \"", name.substr(0, 40), "\"; the ops are", names);
}

/// Documents and web pages put these into JSON, and its reader has no words for them.
void refuse_pasted_signs(std::string_view line) {
  constexpr std::array<std::pair<std::string_view, const char*>, 6> signs{{
      {"\u00A0", "a non-breaking space; write a plain one"},
      {"\u202F", "a non-breaking space; write a plain one"},
      {"\u2212", "a typographic minus sign; write -"},
      {"\u2013", "a dash; write -"},
      {"\u201C", "a typographic quotation mark; write \""},
      {"\u201D", "a typographic quotation mark; write \""},
  }};
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"') quoted = !quoted;
    if (line[at] == '\\') ++at;
    if (quoted || at == line.size() || static_cast<unsigned char>(line[at]) < 0x80) continue;
    for (const auto& [sign, what] : signs) {
      if (line.substr(at).starts_with(sign)) {
        fail(Errc::syntax, "not valid JSON: at byte ", at + 1, " is ", what);
      }
    }
  }
}

class Batch {
 public:
  explicit Batch(bool timed) : timed_(timed) {}

  [[nodiscard]] bool failed() const { return failed_; }

  std::string respond(std::string_view line, std::uint64_t number) {
    const Json* id = nullptr;
    try {
      const Json& json = read(line);
      Answer answer(json.find("id"), timed_);
      id = json.find("id");
      run(json, answer);
      return std::move(answer).line();
    } catch (const Error& error) {
      return refuse(id, number, error.what());
    } catch (const std::bad_alloc&) {
      return refuse(id, number, "out of memory");
    }
  }

 private:
  const Json& read(std::string_view line) {
    if (line.size() > limits::text_bytes) {
      fail(Errc::limit, "the line is longer than the limit of ", limits::text_bytes, " bytes");
    }
    if (line.contains('\0')) {
      fail(Errc::syntax, "the line has zero bytes, as UTF-16 does; save the file as UTF-8");
    }
    try {
      return reader_.read_object(line);
    } catch (const Error&) {
      refuse_pasted_signs(line);
      throw;
    }
  }

  void run(const Json& json, Answer& answer) {
    const Operation& operation = operation_named(json.at("op").string());
    const detail::OnExit forget([this, size = program_.size()] { program_.truncate(size); });
    const auto scope = analyzer_.scope();
    operation.run(Query(json, program_), analyzer_, answer);
  }

  std::string refuse(const Json* id, std::uint64_t number, std::string_view why) {
    failed_ = true;
    Answer answer(id);
    answer.set_text("error", concat("line ", number, ": ", why));
    return std::move(answer).line();
  }

  bool timed_;
  bool failed_ = false;
  JsonReader reader_;
  Program program_;
  Analyzer analyzer_{program_};
};

}  // namespace

bool run_batch(std::istream& in, std::ostream& out, bool timed) {
  Batch batch(timed);
  Lines lines(in, out);
  std::string line;
  for (std::uint64_t number = 1; out && lines.next(line); ++number) {
    // Files that were joined have a byte order mark on later lines too.
    const std::string_view text = without_byte_order_mark(line);
    if (text.size() < limits::text_bytes && text.find_first_not_of(" \t\r") == std::string::npos) {
      continue;
    }
    out << batch.respond(text, number);
  }
  out.flush();
  return !batch.failed();
}

}  // namespace symwalk::cli
