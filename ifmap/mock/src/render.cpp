#include "ifmap/mock/src/render.hpp"

#include <fmt/chrono.h>

#include "ifmap/protocol/identifier.hpp"
#include "ifmap/protocol/marker_item.hpp"
#include "ifmap/protocol/metadata.hpp"

namespace ifmap_v1::mock {
namespace {

using protocol::append_attribute;

std::string_view element_of(EntryKind kind) {
  switch (kind) {
    case EntryKind::updated: return "updateResult";
    case EntryKind::deleted: return "deleteResult";
    case EntryKind::notified: return "notifyResult";
    case EntryKind::found: break;
  }
  return "searchResult";
}

}  // namespace

void Renderer::append_stamp(std::string& out, const Stamp& stamp) const {
  using namespace std::chrono;
  const sys_seconds whole = floor<seconds>(stamp.time);
  append_attribute(out, "ifmap-publisher-id", stamp.publisher);
  append_attribute(out, "ifmap-timestamp",
                   fmt::format("{:%FT%T}+00:00", fmt::gmtime(system_clock::to_time_t(whole))));
  if (dialect_ != Dialect::stock) return;
  append_attribute(out, "ifmap-timestamp-fraction", fmt::format("0.{:06}", (stamp.time - whole).count()));
}

std::string Renderer::result(EntryKind kind, std::string_view subscription, std::span<const Row> rows) const {
  const bool is_embedded = dialect_ == Dialect::embedded;
  std::string out = "<" + std::string{element_of(kind)};
  if (!subscription.empty()) append_attribute(out, "name", subscription);
  out += '>';

  std::string stamp_text;
  const Stamp* stamp = nullptr;
  for (auto row = rows.begin(); row != rows.end();) {
    const PlaceId id = row->place;
    const Place& place = (*map_)[id];
    out += "<resultItem>";
    protocol::append_identifier(out, place.ends ? (*map_)[place.ends->first].node : place.node);
    if (place.ends) protocol::append_identifier(out, (*map_)[place.ends->second].node);

    bool has_metadata = false;
    for (; row != rows.end() && row->place == id; ++row) {
      if (!row->record) continue;
      const db::Metadata& metadata = row->record->metadata;
      if (is_embedded && place.node == config_root() && !protocol::is_marker(metadata)) continue;
      if (stamp != row->record->stamp.get()) append_stamp(stamp_text.erase(), *row->record->stamp);
      stamp = row->record->stamp.get();
      if (!std::exchange(has_metadata, true)) out += "<metadata>";
      protocol::append_metadata(out, metadata, stamp_text, is_embedded);
    }
    out += has_metadata ? "</metadata></resultItem>" : "</resultItem>";
  }
  return std::move(out.append("</").append(element_of(kind)).append(">"));
}

std::string Renderer::envelope(std::string_view answer) const {
  std::string out = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?><ns3:Envelope)";
  out.reserve(answer.size() + 512);
  append_attribute(out, "xmlns:ns2", protocol::ifmap_namespace);
  append_attribute(out, "xmlns:ns3", protocol::soap_namespace);
  if (dialect_ == Dialect::embedded) append_attribute(out, "xmlns:contrail", contrail_namespace);
  out.append("><ns3:Body><ns2:response>").append(answer).append("</ns2:response></ns3:Body></ns3:Envelope>");
  return out;
}

std::string error_result(std::string_view code, std::string_view text, std::string_view subscription) {
  std::string out = "<errorResult";
  append_attribute(out, "errorCode", code);
  if (!subscription.empty()) append_attribute(out, "name", subscription);
  protocol::append_text(out.append("><errorString>"), text);
  return out + "</errorString></errorResult>";
}

}  // namespace ifmap_v1::mock
