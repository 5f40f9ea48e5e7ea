#pragma once

#include <span>
#include <string>

#include <boost/json/value.hpp>

// How OVSDB writes values and operations in JSON (RFC 7047, section 5).
namespace ifmap_v1::l2gw {

inline std::string text_of(const boost::json::value& value) { return std::string{value.as_string()}; }
/// Of `["uuid", "..."]`.
inline std::string id_of(const boost::json::value& uuid) { return text_of(uuid.at(1)); }
inline const boost::json::array& pairs_in(const boost::json::value& map) { return map.at(1).as_array(); }

/// A set of one is written as the element alone.
inline std::span<const boost::json::value> members_of(const boost::json::value& set) {
  if (!set.is_array() || set.at(0) != "set") return {&set, 1};
  return {set.at(1).as_array().data(), set.at(1).as_array().size()};
}

inline boost::json::array map_of(boost::json::value key, boost::json::value value) {
  boost::json::array pairs;
  pairs.emplace_back(boost::json::array{std::move(key), std::move(value)});
  return {"map", std::move(pairs)};
}

/// A list of one condition or mutation, such as `[["name", "==", "red"]]`.
inline boost::json::array clause(std::string_view column, std::string_view verb, boost::json::value operand) {
  boost::json::array list;
  list.emplace_back(boost::json::array{column, verb, std::move(operand)});
  return list;
}

inline boost::json::object operation_on(std::string_view table, std::string_view verb,
                                        boost::json::array where = {}) {
  return {{"op", verb}, {"table", table}, {"where", std::move(where)}};
}

inline boost::json::object select(std::string_view table, boost::json::array columns,
                                  boost::json::array where = {}) {
  boost::json::object operation = operation_on(table, "select", std::move(where));
  operation["columns"] = std::move(columns);
  return operation;
}

enum class Rows : bool { none, some };

/// Fails the whole transaction at once, unless that many rows pass `where`.
inline boost::json::object require_rows(Rows wanted, std::string_view table, boost::json::array where) {
  boost::json::object operation = operation_on(table, "wait", std::move(where));
  operation.insert({{"timeout", 0},
                    {"columns", boost::json::array{"_uuid"}},
                    {"until", wanted == Rows::none ? "==" : "!="},
                    {"rows", boost::json::array{}}});
  return operation;
}

}  // namespace ifmap_v1::l2gw
