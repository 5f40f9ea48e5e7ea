#include "ifmap/introspection/commit_entries.hpp"

#include <algorithm>

#include "base/escape.hpp"
#include "base/time.hpp"
#include "ifmap/formats/changed_fields.hpp"
#include "ifmap/formats/json_document.hpp"
#include "ifmap/introspection/report.hpp"

namespace ifmap_v1::introspection {
namespace {

namespace json = boost::json;

/// One commit must not push all the others out of the list.
constexpr std::size_t most_changes_of_a_commit = 1000;
constexpr std::size_t most_bytes_of_a_commit = std::size_t{1} << 20U;
constexpr std::size_t most_fields_of_a_change = 20;

std::string event_name(const std::string& subject, db::ChangeKind kind) {
  if (kind == db::ChangeKind::added) return subject + "_added";
  return subject + (kind == db::ChangeKind::changed ? "_changed" : "_deleted");
}

json::value side_json(const std::optional<json::value>& side) {
  return side ? json::value(printable(formats::summary(*side))) : json::value{};
}

void add_fields(json::object& entry, const db::Change& change, Secrets secrets) {
  const std::vector<formats::Field> all = formats::changed_fields(change, formats::Form::json, secrets);
  json::array fields;
  for (const formats::Field& field : std::span{all}.first(std::min(all.size(), most_fields_of_a_change))) {
    fields.push_back(json::object{
        {"path", field.path}, {"before", side_json(field.before)}, {"after", side_json(field.after)}});
  }
  entry["more_fields"] = all.size() - fields.size();
  entry["fields"] = std::move(fields);
}

/// All the text in a part of an entry, without the names of its members, which every entry has.
// NOLINTNEXTLINE(misc-no-recursion): an entry is three levels deep
void append_words(std::string& out, const json::value& value) {
  if (value.is_string()) {
    out.append(value.get_string()).append("\n");
  } else if (value.is_object()) {
    for (const auto& member : value.get_object()) append_words(out, member.value());
  } else if (value.is_array()) {
    for (const json::value& each : value.get_array()) append_words(out, each);
  }
}

CommitEntry finished(const json::object& entry, std::vector<db::NodeId> nodes = {}) {
  std::string words;
  for (const char* name : {"publisher", "link", "fields"}) {
    if (const json::value* part = entry.if_contains(name)) append_words(words, *part);
  }
  return {formats::serialise(entry), std::move(words), std::move(nodes)};
}

json::object entry_head(const client::CommitNews& commit, const std::string& publisher,
                        const std::string& event) {
  return {{"time", in_utc(commit.at)},
          {"server", commit.server},
          {"publisher", or_null(publisher)},
          {"event", event}};
}

/// Of several properties with different publishers, the first one's.
CommitEntry entry_of(const client::CommitNews& commit, const db::NodeChange& node, Secrets secrets) {
  const std::string publisher = node.after.empty()
                                    ? commit.publishers.of_deleted({node.id, {}, node.before.at(0)})
                                    : commit.publishers.of_written({node.id, {}, node.after.front()});
  json::object entry = entry_head(commit, publisher, event_name("node", node.kind));
  entry["node"] = id_json(formats::order_of(node.id));
  entry["replaced"] = node.replaced;
  add_fields(entry, node, secrets);
  return finished(entry, {node.id});
}

CommitEntry entry_of(const client::CommitNews& commit, const db::LinkChange& link, Secrets secrets) {
  const auto& [one, other] = link.id.ends;
  const db::Item item{one, other, {.name = link.id.type, .xml_namespace = link.id.xml_namespace}};
  const std::string publisher =
      link.after.empty() ? commit.publishers.of_deleted(item) : commit.publishers.of_written(item);
  json::object entry = entry_head(commit, publisher, event_name("link", link.kind));
  entry["link"] = {{"type", link.id.type},
                   {"ends", json::array{id_json(formats::order_of(one)), id_json(formats::order_of(other))}}};
  entry["replaced"] = false;
  add_fields(entry, link, secrets);
  return finished(entry, {one, other});
}

db::Changes deletes_first(const db::Changes& changes) {
  const auto is_delete = [](const db::Change& change) {
    return std::visit([](const auto& each) { return each.kind == db::ChangeKind::deleted; }, change);
  };
  db::Changes ordered;
  std::ranges::copy_if(changes, std::back_inserter(ordered), is_delete);
  std::ranges::remove_copy_if(changes, std::back_inserter(ordered), is_delete);
  return ordered;
}

}  // namespace

std::vector<CommitEntry> entries_of(const client::CommitNews& commit, Secrets secrets) {
  const bool is_first = commit.before.items() == 0;
  const db::Changes changes =
      is_first ? db::Changes{}
               : deletes_first(commit.after.graph.changes_since(commit.before, most_changes_of_a_commit));
  std::vector<CommitEntry> entries;
  std::size_t bytes = 0;
  for (const db::Change& change : changes) {
    if (bytes > most_bytes_of_a_commit) break;
    entries.push_back(std::visit([&](const auto& each) { return entry_of(commit, each, secrets); }, change));
    bytes += entries.back().json.size();
  }
  if (is_first || entries.size() < changes.size() || changes.size() == most_changes_of_a_commit) {
    json::object summary = entry_head(commit, "", "commit");
    summary["items"] = difference_json(commit.difference);
    summary["listed"] = entries.size();
    entries.push_back(finished(summary));
  }
  return entries;
}

}  // namespace ifmap_v1::introspection
