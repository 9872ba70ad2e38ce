#pragma once

#include <functional>
#include <stdexcept>

#include "bridge.hpp"

/// What the functions of faults.hpp are made of. A check throws std::logic_error at a fault.
namespace testing {

void require(bool right, const auto&... description) {
  if (!right) throw std::logic_error(symwalk::concat(description...));
}

inline std::string shown(const std::optional<reference::Value>& value) {
  return value ? reference::to_text(*value) : "undefined";
}

/// A query, parsed by both sides.
struct Subject {
  explicit Subject(const reference::Query& given)
      : query(given), expr(parse_query(program, given)) {}

  /// Calls `check(point, value)` wherever the reference finds a value. A failure gains the point.
  void at_each_value(
      const std::function<void(const reference::Point&, const reference::Value&)>& check) const {
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      const std::optional<reference::Value>& value = outcomes[i].value;
      try {
        if (value) check(query.points[i], *value);
      } catch (const std::exception& fault) {
        require(false, fault.what(), ", but the value is ", shown(value), " at ",
                reference::to_text(query.points[i]));
      }
    }
  }

  /// `other` as the reference reads its text.
  [[nodiscard]] reference::Expression reread(symwalk::Expr other) const {
    return reference::Expression(to_text(other), query.types());
  }

  /// `other` is defined and equal wherever the query's expression is defined.
  void require_equivalent(symwalk::Expr other, std::string_view what) const {
    const reference::Expression theirs = reread(other);
    at_each_value([&](const reference::Point& point, const reference::Value& value) {
      const reference::Outcome outcome = theirs.at(point);
      require(outcome.too_big || (outcome.value && reference::same(*outcome.value, value)), what,
              " gives ", other);
    });
  }

  void require_within(const symwalk::Range& range, std::string_view what) const {
    at_each_value([&](const reference::Point&, const reference::Value& value) {
      require(range.contains(to_scalar(value)), what, " gives ", range);
    });
  }

  const reference::Query& query;
  symwalk::Program program;
  symwalk::Expr expr;
  reference::Expression meaning = query.expression();
  std::vector<reference::Outcome> outcomes = [this] {
    std::vector<reference::Outcome> all;
    all.reserve(query.points.size());
    for (const reference::Point& point : query.points) all.push_back(meaning.at(point));
    return all;
  }();
};

/// Runs the check, and describes its fault.
std::string fault_found(const reference::Query& query, const auto& check) {
  try {
    Subject subject(query);
    check(subject);
  } catch (const symwalk::Error& error) {
    return symwalk::concat("an error was thrown: ", error.what());
  } catch (const std::logic_error& fault) {
    return fault.what();
  }
  return {};
}

}  // namespace testing
