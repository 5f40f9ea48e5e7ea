#include "ifmap/l2gw/fence.hpp"

#include <stdexcept>

#include "base/number.hpp"
#include "ifmap/l2gw/notation.hpp"

namespace ifmap_v1::l2gw {
namespace {

namespace json = boost::json;

/// The key in other_config, and the name of the Logical_Router.
constexpr const char* token_name = "l2gw-agent:token";

json::string token_text(Fence::Token token) { return json::string{std::to_string(token)}; }

Fence::Token parse_token(const json::value& text, const std::string& place) {
  if (const auto token = number_in<Fence::Token>(text.as_string())) return *token;
  throw std::runtime_error{std::string{token_name} + " in " + place + " is not a number"};
}

json::array fence_router(const json::value& description = {}) {
  json::array where = clause("name", "==", token_name);
  if (!description.is_null()) where.push_back(json::array{"description", "==", description});
  return where;
}

}  // namespace

Fence::Fence(Ovsdb& database) {
  const Schema& schema = database.schema();
  const bool has_settings = schema.has("Global", "other_config");
  json::array selects;
  selects.push_back(select("Global", json::array{has_settings ? "other_config" : "_uuid"}));
  if (!has_settings || schema.has("Logical_Router", "description"))
    selects.push_back(select("Logical_Router", json::array{"description"}, fence_router()));
  const std::vector<json::array> rows = database.read(std::move(selects));
  if (rows.at(0).empty()) throw std::runtime_error{"the device has no Global row yet"};

  const bool has_router = rows.size() > 1 && !rows[1].empty();
  is_in_a_router_ = has_router || !has_settings;
  if (has_router) {
    stored_ = rows[1].front().at("description");
    token_ = parse_token(stored_, "Logical_Router");
  } else if (has_settings) {
    stored_ = rows[0].front().at("other_config");
    for (const json::value& pair : pairs_in(stored_)) {
      if (pair.at(0) == token_name) token_ = parse_token(pair.at(1), "Global's other_config");
    }
  }
}

json::array Fence::raise_to(Token token) const {
  if (!is_in_a_router_) {
    json::array replace = clause("other_config", "delete", token_name);
    replace.push_back(json::array{"other_config", "insert", map_of(token_name, token_text(token))});
    json::object mutate = operation_on("Global", "mutate");
    mutate["mutations"] = std::move(replace);
    return {require_rows(Rows::some, "Global", clause("other_config", "==", stored_)), std::move(mutate)};
  }
  const json::object row{{"name", token_name}, {"description", token_text(token)}};
  return {require_rows(token_ ? Rows::some : Rows::none, "Logical_Router", fence_router(stored_)),
          operation_on("Logical_Router", "delete", fence_router()),
          json::object{{"op", "insert"}, {"table", "Logical_Router"}, {"row", row}}};
}

json::object Fence::require(Token token) const {
  if (is_in_a_router_) return require_rows(Rows::some, "Logical_Router", fence_router(token_text(token)));
  return require_rows(Rows::some, "Global",
                      clause("other_config", "includes", map_of(token_name, token_text(token))));
}

}  // namespace ifmap_v1::l2gw
