#include "ifmap/client/provenance_text.hpp"

#include <algorithm>
#include <array>

#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>
#include <boost/json/value_to.hpp>

#include "ifmap/formats/json_document.hpp"

namespace ifmap_v1::client {
namespace {

using Knowledge = sync::ChangesSinceMarker::Knowledge;

/// In the order of the enum.
constexpr std::array<std::string_view, 3> knowledge_names{"all", "all_but_deletes", "none"};

/// [name, namespace, node's type, node's name], and for a link the other node's two.
boost::json::array item_names(const db::Item& item) {
  boost::json::array names{item.metadata.name, item.metadata.xml_namespace, item.node.type, item.node.name};
  if (item.peer) names.insert(names.end(), {item.peer->type, item.peer->name});
  return names;
}

db::Item named_item(const boost::json::value& json) {
  const auto names = boost::json::value_to<std::vector<std::string>>(json);
  db::Item item{.node = {names.at(2), names.at(3)}, .metadata = {names.at(0), names.at(1)}};
  if (names.size() > 4) item.peer = {names.at(4), names.at(5)};
  return item;
}

Knowledge named_knowledge(std::string_view name) {
  const auto* const found = std::ranges::find(knowledge_names, name);
  return found == knowledge_names.end() ? Knowledge::none
                                        : static_cast<Knowledge>(found - knowledge_names.begin());
}

boost::json::object to_json(const sync::Position& position) {
  boost::json::array changed;
  for (const db::Item& item : position.changes.items()) changed.emplace_back(item_names(item));
  boost::json::object json{
      {"database", position.marker.database},
      {"generation", position.marker.generation.value_or(0)},
      {"server", position.server},
      {"known", knowledge_names.at(static_cast<std::size_t>(position.changes.knowledge()))},
      {"changed", std::move(changed)}};
  if (position.marker.digest) json["digest"] = position.marker.digest->to_string();
  // As text, so that every hyphen is inside a string: a comment must not hold two in a row.
  if (position.marked_at) json["marked_at"] = std::to_string(position.marked_at->time_since_epoch().count());
  return json;
}

std::string text_at(const boost::json::object& json, const char* key) {
  return boost::json::value_to<std::string>(json.at(key));
}

sync::Position position_in(const boost::json::object& json) {
  const Marker marker{text_at(json, "database"), json.at("generation").to_number<std::uint64_t>()};
  sync::Position position{marker, sync::ChangesSinceMarker{named_knowledge(text_at(json, "known"))},
                          text_at(json, "server")};
  for (const boost::json::value& names : json.at("changed").as_array())
    position.changes.add(named_item(names));
  if (json.contains("digest")) position.marker.digest = db::Digest::parse(text_at(json, "digest"));
  if (json.contains("marked_at"))
    position.marked_at = Timestamp{Timestamp::duration{std::stoll(text_at(json, "marked_at"))}};
  return position;
}

}  // namespace

std::string provenance_text(const sync::Provenance& provenance) {
  boost::json::object json = provenance.position ? to_json(*provenance.position) : boost::json::object{};
  const sync::Excuses& excuses = provenance.excuses;
  json["past"] = boost::json::array(provenance.past.begin(), provenance.past.end());
  json["peak"] = provenance.peak;
  json["doubts_markers"] = provenance.doubts_markers;
  if (provenance.size_when_held) json["size_when_held"] = *provenance.size_when_held;
  json["changed_by"] = provenance.server;
  if (provenance.may_be_behind) json["may_be_behind"] = true;
  if (!provenance.written.empty())
    json["written"] = boost::json::array(provenance.written.begin(), provenance.written.end());
  json["excused"] = {
      {"unmarked_server", excuses.unmarked_server},
      {"digest_difference", excuses.digest_difference.to_string()},
      {"cut_off", excuses.is_cut_off},
      {"discrepancies", boost::json::array(excuses.discrepancies.begin(), excuses.discrepancies.end())}};
  return formats::serialise(json);
}

Result<sync::Provenance> read_provenance(std::string_view text) {
  using boost::json::value_to;
  try {
    const boost::json::object json = boost::json::parse(text).as_object();
    sync::Provenance provenance;
    if (json.contains("generation")) provenance.position = position_in(json);
    if (!json.contains("past")) return provenance;  // Version 2 has only the position.
    provenance.past = value_to<std::vector<db::Trait>>(json.at("past"));
    provenance.doubts_markers = json.at("doubts_markers").as_bool();
    provenance.peak = value_to<std::size_t>(json.at("peak"));
    if (json.contains("size_when_held"))
      provenance.size_when_held = value_to<std::size_t>(json.at("size_when_held"));
    if (json.contains("changed_by")) provenance.server = text_at(json, "changed_by");
    provenance.may_be_behind = json.contains("may_be_behind");
    if (json.contains("written")) provenance.written = value_to<std::vector<db::Trait>>(json.at("written"));
    const boost::json::object& excused = json.at("excused").as_object();
    const auto discrepancies = value_to<std::vector<db::Trait>>(excused.at("discrepancies"));
    provenance.excuses = {text_at(excused, "unmarked_server"),
                          db::Digest::parse(text_at(excused, "digest_difference")),
                          excused.at("cut_off").as_bool(),
                          {discrepancies.begin(), discrepancies.end()}};
    return provenance;
  } catch (const std::exception&) {
    return Error{Cause::bad_input, "its record of the graph's history is unreadable"};
  }
}

}  // namespace ifmap_v1::client
