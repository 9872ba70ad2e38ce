#include "batch/answer.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace symwalk::cli {
namespace {

// A message may quote text that was cut in the middle of a character.
std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string json_value(const std::optional<Scalar>& value) {
  if (!value) return "null";
  if (value->type() == Type::boolean) return value->boolean() ? "true" : "false";
  const bool is_number =
      value->type() == Type::real ? std::isfinite(value->real()) : value->integer().fits_int64();
  return is_number ? value->to_string() : json_string(value->to_string());
}

std::string json_array(const auto& items, const auto& write) {
  std::string text = "[";
  for (const auto& item : items) text.append(text.size() > 1 ? ", " : "").append(write(item));
  return text + "]";
}

}  // namespace

Answer::Answer(const Json* id, bool timed) : timed_(timed) {
  if (id == nullptr) {
    text_ += "null";
  } else {
    text_ += id->is == Json::Is::integer ? std::string(id->text) : json_string(id->string());
  }
}

std::string Answer::line() && {
  if (timed_) set("ns", elapsed_.count());
  return std::move(text_) + "}\n";
}

void Answer::add(std::string_view name, std::string_view json) {
  text_.append(", \"").append(name).append("\": ").append(json);
}

void Answer::set(std::string_view name, const std::optional<Scalar>& value) {
  add(name, json_value(value));
}

void Answer::set_list(std::string_view name, std::span<const std::optional<Scalar>> values) {
  add(name, json_array(values, json_value));
}

void Answer::set_text(std::string_view name, std::string_view text) {
  add(name, json_string(text));
}

void Answer::set_texts(std::string_view name, std::span<const std::string> texts) {
  add(name, json_array(texts, json_string));
}

}  // namespace symwalk::cli
