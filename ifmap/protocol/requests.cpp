#include "ifmap/protocol/requests.hpp"

#include "ifmap/protocol/identifier.hpp"
#include "ifmap/protocol/metadata.hpp"

namespace ifmap_v1::protocol {
namespace {

/// The largest size or depth that irond can parse. One more, and it never answers.
constexpr std::string_view no_limit = "2147483647";

/// A filter names metadata by prefix, so the prefixes are declared beside it: `letter` and a number.
/// `condition` is a predicate in brackets, for each name.
void append_filter(std::string& out, std::string_view attribute, char letter,
                   std::span<const MetadataName> names, std::string_view condition = {}) {
  std::string filter;
  int declared = 0;
  for (const MetadataName& name : names) {
    if (!filter.empty()) filter += " or ";
    if (name.xml_namespace == contrail_namespace) {
      filter += "contrail:";  // Declared on the envelope. Contrail's own server expects this very prefix.
    } else if (!name.xml_namespace.empty()) {
      const std::string prefix = letter + std::to_string(++declared);
      append_attribute(out, "xmlns:" + prefix, name.xml_namespace);
      filter += prefix + ":";
    }
    filter += name.name;
    filter += condition;
  }
  if (!filter.empty()) append_attribute(out, attribute, filter);
}

std::string query_attributes(const Query& query, std::string_view depth) {
  std::string out;
  append_attribute(out, "max-depth", depth);
  append_attribute(out, "max-size", no_limit);
  append_filter(out, "match-links", 'l', query.follow);
  append_filter(out, "result-filter", 'r', query.report);
  return out;
}

Request subscribe_to_depth(std::string_view name, const Query& query, std::string_view depth) {
  Request request{"subscribe", "subscribeReceived", {}, "<update"};
  append_attribute(request.content, "name", name);
  append_identifier(request.content.append(query_attributes(query, depth)).append(">"), query.start);
  request.content += "</update>";
  return request;
}

Request publish_each(std::span<const db::Item> items, std::string_view open, std::string_view close) {
  Request request{"publish", "publishReceived"};
  for (const db::Item& item : items) {
    append_item(request.content.append(open), item);
    request.content.append(close);
  }
  return request;
}

}  // namespace

std::string Request::to_xml(std::string_view session_id) const {
  std::string out = R"(<?xml version="1.0" encoding="UTF-8"?><env:Envelope)";
  append_attribute(out, "xmlns:env", soap_namespace);
  append_attribute(out, "xmlns:ifmap", ifmap_namespace);
  append_attribute(out, "xmlns:contrail", contrail_namespace);
  out.append("><env:Body><ifmap:").append(operation);
  if (!session_id.empty()) append_attribute(out, "session-id", session_id);
  out.append(attributes).append(">").append(content);
  return out.append("</ifmap:").append(operation).append("></env:Body></env:Envelope>");
}

Request new_session(Extension extension) {
  Request request{"newSession", "newSessionResult"};
  append_attribute(request.attributes, "max-poll-result-size", no_limit);
  if (extension == Extension::unsplit_replies) {
    append_attribute(request.attributes, "max-per-poll-result-size", no_limit);
  }
  return request;
}

Request renew_session() { return {"renewSession", "renewSessionResult"}; }
Request end_session() { return {"endSession", "endSessionResult"}; }
Request poll() { return {"poll", "pollResult"}; }

Request subscribe(std::string_view name, const Query& query) {
  return subscribe_to_depth(name, query, std::to_string(query.max_depth));
}

Request subscribe_without_depth_limit(std::string_view name, const db::NodeId& root) {
  return subscribe_to_depth(name, {.start = root}, no_limit);
}

Request unsubscribe(std::string_view name) {
  Request request{"subscribe", "subscribeReceived", {}, "<delete"};
  append_attribute(request.content, "name", name);
  request.content += "/>";
  return request;
}

Request search(const Query& query) {
  Request request{"search", "searchResult", query_attributes(query, std::to_string(query.max_depth))};
  append_identifier(request.content, query.start);
  return request;
}

Request publish_updates(std::span<const db::Item> items, Lifetime lifetime) {
  return publish_each(
      items,
      lifetime == Lifetime::forever ? R"(<update lifetime="forever">)" : R"(<update lifetime="session">)",
      "</update>");
}

Request publish_notices(std::span<const db::Item> items) {
  return publish_each(items, "<notify>", "</notify>");
}

Request publish_deletes(std::span<const db::Item> items, std::string_view owner) {
  const std::string condition = owner.empty() ? "" : "[@ifmap-publisher-id=\"" + std::string{owner} + "\"]";
  Request request{"publish", "publishReceived"};
  for (const db::Item& item : items) {
    if (item.metadata.name.empty()) throw std::invalid_argument{"a delete needs the name of the metadata"};
    const MetadataName name{item.metadata.name, item.metadata.xml_namespace};
    append_filter(request.content.append("<delete"), "filter", 'd', {&name, 1}, condition);
    append_ends(request.content.append(">"), item);
    request.content += "</delete>";
  }
  return request;
}

Request purge_publisher(std::string_view publisher_id) {
  Request request{"purgePublisher", "purgePublisherReceived"};
  append_attribute(request.attributes, "ifmap-publisher-id", publisher_id);
  return request;
}

}  // namespace ifmap_v1::protocol
