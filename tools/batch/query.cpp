#include "batch/query.hpp"

namespace symwalk::cli {
namespace {

std::optional<Scalar> end_of(const Json& end) {
  return end.is == Json::Is::null ? std::nullopt : std::optional(end.scalar());
}

}  // namespace

Query::Query(const Json& json, Program& program) : json_(json), program_(program) {
  for (const auto& [field, type] : {std::pair{"floats", Type::real}, {"bools", Type::boolean}}) {
    for (const Json& name : json.array_at(field)) {
      reading([&] { program.symbol(name.string(), type); }, field);
    }
  }
  for (const Json& range : json.object_at("ranges")) {
    const auto bound = [&] {
      if (range.is != Json::Is::array || range.children.size() != 2) {
        fail(Errc::type, "a range is [lo, hi], with null for no bound");
      }
      const Expr known = program.find_symbol(range.key);
      givens_.bound(known.valid() ? known : program.symbol(range.key), end_of(range.children[0]),
                    end_of(range.children[1]));
    };
    reading(bound, "ranges.", range.key);
  }
  for (const Json& fact : json.array_at("facts")) {
    reading([&] { givens_.assume(program.parse(fact.string())); }, "fact ",
            givens_.facts.size() + 1);
  }
}

Point Query::point(std::string_view field) const {
  Point point;
  for (const Json& value : json_.object_at(field)) {
    if (point.find(value.key) != nullptr) {
      fail(Errc::name_clash, field, '.', value.key, " is given twice");
    }
    point.set(value.key, reading([&] { return value.scalar(); }, field, '.', value.key));
  }
  return point;
}

}  // namespace symwalk::cli
