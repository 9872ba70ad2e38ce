#include "batch/json.hpp"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <memory_resource>
#include <string>
#include <vector>

#include "symwalk/error.hpp"

namespace symwalk::cli {
namespace {

namespace ondemand = simdjson::ondemand;

[[noreturn]] void fail_kind(const Json& found, std::string_view wanted) {
  constexpr std::array names{"null",     "a boolean", "an integer", "a float",
                             "a string", "an array",  "an object"};
  fail(Errc::type, found.key.empty() ? "an item" : concat('"', found.key, '"'), " must be ", wanted,
       ", not ", names.at(static_cast<std::size_t>(found.is)));
}

[[noreturn]] void fail_word(std::string_view token) {
  fail(Errc::syntax, "not valid JSON: '", token.substr(0, 40),
       R"(' is no value, or is beyond the range of a float; the infinities and NaN are "oo", )",
       R"("-oo" and "nan")");
}

bool is_integer(std::string_view token) {
  if (token.starts_with('-')) token.remove_prefix(1);
  return !token.empty() && (token[0] != '0' || token.size() == 1) &&
         std::ranges::all_of(token, [](char c) { return c >= '0' && c <= '9'; });
}

}  // namespace

std::string_view Json::string() const {
  if (is != Is::string) fail_kind(*this, "a string");
  return text;
}

std::span<const Json> Json::array() const {
  if (is != Is::array) fail_kind(*this, "an array");
  return children;
}

std::span<const Json> Json::object() const {
  if (is != Is::object) fail_kind(*this, "an object");
  return children;
}

Scalar Json::scalar() const {
  using Limits = std::numeric_limits<double>;
  if (is == Is::boolean) return text == "true";
  if (is == Is::real) {
    double value = 0;
    if (std::from_chars(text.begin(), text.end(), value).ec != std::errc()) {
      fail(Errc::overflow, text.substr(0, 40), " is beyond the range of a float");
    }
    return value;
  }
  if (is != Is::integer && is != Is::string) fail_kind(*this, "a number or a boolean");
  if (text == "oo") return Limits::infinity();
  if (text == "-oo") return -Limits::infinity();
  if (text == "nan") return Limits::quiet_NaN();
  if (text.contains('.')) {
    fail(Errc::type, '"', text.substr(0, 40),
         "\" is a string; write a float with no quotation marks");
  }
  return Integer::parse(text);
}

const Json* Json::find(std::string_view name) const {
  const Json* found = nullptr;
  for (const Json& member : object()) {
    if (member.key != name) continue;
    if (found != nullptr) fail(Errc::name_clash, '"', name, "\" is given twice");
    found = &member;
  }
  return found != nullptr && found->is != Is::null ? found : nullptr;
}

const Json& Json::at(std::string_view name) const {
  const Json* member = find(name);
  if (member == nullptr) fail(Errc::invalid_argument, '"', name, "\" is missing");
  return *member;
}

std::span<const Json> Json::array_at(std::string_view name) const {
  const Json* member = find(name);
  return member == nullptr ? std::span<const Json>() : member->array();
}

std::span<const Json> Json::object_at(std::string_view name) const {
  const Json* member = find(name);
  return member == nullptr ? std::span<const Json>() : member->object();
}

// simdjson's own tree has no integers beyond 64 bits, and its on-demand reader checks only what it
// is asked for. So every value is read on demand, into a tree that keeps numbers as text.
struct JsonReader::State {
  ondemand::parser parser;
  std::string padded;
  std::vector<Json> open;  ///< The children so far of the arrays and objects being read.
  std::pmr::unsynchronized_pool_resource pool;
  std::pmr::monotonic_buffer_resource arena{&pool};
  Json root;

  Json close(Json::Is is, std::size_t first) {
    const std::span<const Json> children = std::span(open).subspan(first);
    Json* kept = std::pmr::polymorphic_allocator<Json>(&arena).allocate(children.size());
    std::ranges::uninitialized_copy(children, std::span(kept, children.size()));
    const Json closed{is, {}, {}, {kept, children.size()}};
    open.resize(first);
    return closed;
  }

  Json read_members(ondemand::object object, std::size_t depth) {
    const std::size_t first = open.size();
    for (ondemand::field field : object) {
      const std::string_view key = field.unescaped_key();
      open.push_back(read(field.value(), depth + 1));
      open.back().key = key;
    }
    return close(Json::Is::object, first);
  }

  Json read(ondemand::value value, std::size_t depth) {
    if (depth > most_nesting) {
      fail(Errc::limit, "the JSON is nested more than ", most_nesting, " deep");
    }
    auto type = ondemand::json_type::null;
    if (value.type().get(type) != simdjson::SUCCESS) fail_word(value.raw_json_token());
    if (type == ondemand::json_type::object) return read_members(value.get_object(), depth);
    if (type == ondemand::json_type::string) return {Json::Is::string, {}, value.get_string(), {}};
    if (type != ondemand::json_type::array) return read_word(value);
    const std::size_t first = open.size();
    for (auto item : value.get_array()) open.push_back(read(item.value(), depth + 1));
    return close(Json::Is::array, first);
  }

  static Json read_word(ondemand::value value) {
    std::string_view token = value.raw_json_token();
    token = token.substr(0, token.find_first_of(" \t\r\n"));
    if (token == "null") return {Json::Is::null, {}, token, {}};
    if (token == "true" || token == "false") return {Json::Is::boolean, {}, token, {}};
    if (is_integer(token)) return {Json::Is::integer, {}, token, {}};
    if (value.get_double().error() != simdjson::SUCCESS) fail_word(token);
    return {Json::Is::real, {}, token, {}};
  }
};

JsonReader::JsonReader() : state_(std::make_unique<State>()) {}
JsonReader::~JsonReader() = default;

const Json& JsonReader::read_object(std::string_view line) try {
  State& state = *state_;
  state.open.clear();
  state.arena.release();
  state.padded.assign(line).append(simdjson::SIMDJSON_PADDING, ' ');
  ondemand::document document =
      state.parser.iterate(state.padded.data(), line.size(), state.padded.size());
  ondemand::object object;
  if (document.get_object().get(object) != simdjson::SUCCESS) {
    fail(Errc::syntax, "not a JSON object: each query is {...} on a line of its own");
  }
  state.root = state.read_members(object, 1);
  if (document.current_location().error() == simdjson::SUCCESS) {
    fail(Errc::syntax,
         "text follows the object: each query is {...} on a line of its own, "
         "which ends with LF or CRLF");
  }
  return state.root;
} catch (const simdjson::simdjson_error& error) {
  fail(Errc::syntax, "not valid JSON: ", error.what());
}

}  // namespace symwalk::cli
