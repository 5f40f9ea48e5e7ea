#include "ifmap/client/journal_format.hpp"

#include <limits>
#include <stdexcept>

#include <zlib.h>

#include "base/number.hpp"
#include "ifmap/client/provenance_text.hpp"
#include "ifmap/protocol/marker_item.hpp"

namespace ifmap_v1::client {
namespace {

constexpr std::string_view journal_format = "ifmap-client journal 1";

[[noreturn]] void fail_as_damaged() { throw std::invalid_argument{"it is damaged"}; }

// A field is `SIZE:BYTES`, since a value may hold any bytes.

template <class... Fields>
void append_fields(std::string& out, const Fields&... fields) {
  (out.append(std::to_string(std::string_view{fields}.size())).append(":").append(fields), ...);
}

/// Nothing if the bytes end first.
std::optional<std::string_view> take_whole_field(std::string_view& bytes) {
  const std::size_t colon = bytes.find_first_not_of("0123456789");
  if (colon == std::string_view::npos) return std::nullopt;
  const std::optional<std::size_t> size = number_in<std::size_t>(bytes.substr(0, colon));
  if (!size || bytes[colon] != ':') fail_as_damaged();
  if (*size >= bytes.size() - colon) return std::nullopt;
  const std::string_view field = bytes.substr(colon + 1, *size);
  bytes.remove_prefix(colon + 1 + *size);
  return field;
}

std::string take_field(std::string_view& bytes) {
  const std::optional<std::string_view> field = take_whole_field(bytes);
  if (!field) fail_as_damaged();
  return std::string{*field};
}

std::uint64_t take_number(std::string_view& bytes) {
  const std::optional<std::uint64_t> number = number_in<std::uint64_t>(take_field(bytes));
  if (!number) fail_as_damaged();
  return *number;
}

std::string sealed(std::string_view body) {
  std::string bytes;
  append_fields(bytes, body, std::to_string(crc_of(body)));
  return bytes;
}

std::optional<std::string_view> take_sealed(std::string_view& bytes) {
  std::string_view rest = bytes;
  const std::optional<std::string_view> body = take_whole_field(rest);
  const std::optional<std::string_view> sum = body ? take_whole_field(rest) : std::nullopt;
  if (!body || !sum) return std::nullopt;
  if (*sum != std::to_string(crc_of(*body))) fail_as_damaged();
  bytes = rest;
  return body;
}

std::string field_for(const std::optional<Marker>& marker) {
  return marker ? protocol::marker_item(*marker, {}).metadata.value.attributes : "none";
}

std::optional<Marker> take_marker(std::string_view& bytes) {
  const std::string attributes = take_field(bytes);
  if (attributes == "none") return std::nullopt;
  const Result<Marker> marker = protocol::read_marker({.value = {.attributes = attributes}});
  if (!marker) fail_as_damaged();
  return marker.value();
}

/// Of a bag, only the values that it lacks in `other`, if that is given.
void append_items(std::string& out, std::string_view verb, const db::Pinned& graph,
                  const db::Pinned::Places& places, const db::Pinned* other = nullptr) {
  db::Item ends;
  std::vector<db::Metadata> values;
  for (const db::Pinned::Place place : places) {
    graph.read_ends(place, ends);
    if (other == nullptr) {
      graph.read_values(place, values);
    } else {
      values = graph.values_beyond(*other, place);
    }
    for (const db::Metadata& each : values) {
      append_fields(out, verb, ends.peer ? "link" : "property", ends.node.type, ends.node.name);
      if (ends.peer) append_fields(out, ends.peer->type, ends.peer->name);
      append_fields(out, each.name, each.xml_namespace,
                    each.cardinality == db::Cardinality::multi ? "multi" : "single", each.value.attributes,
                    each.value.content);
    }
  }
}

}  // namespace

unsigned long crc_of(std::string_view text, unsigned long so_far) {
  return crc32_z(so_far, reinterpret_cast<const Bytef*>(text.data()), text.size());
}

std::string bytes_of(const JournalHeader& header) {
  const std::string marker = field_for(header.marker);
  std::string body;
  append_fields(body, journal_format, header.follows, header.state,
                marker.size() < JournalHeader::size / 2 ? marker : "none");
  std::string bytes = sealed(body);
  bytes.resize(JournalHeader::size, ' ');
  return bytes;
}

JournalHeader read_header(std::string_view bytes) {
  std::string_view body = take_sealed(bytes).value_or("");
  if (take_field(body) != journal_format) fail_as_damaged();
  return {take_field(body), take_field(body), take_marker(body)};
}

std::string record_of(RecordNumbers numbers, const sync::Provenance& provenance, const db::Pinned& before,
                      const db::Pinned& after) {
  std::string body;
  append_fields(body, std::to_string(numbers.previous_record), std::to_string(numbers.previous_commit),
                std::to_string(numbers.commit), provenance_text(provenance), field_for(provenance.marker));
  const db::Pinned::Delta delta = after.since(before, std::numeric_limits<std::size_t>::max()).value();
  append_items(body, "remove", before, delta.retyped);
  append_items(body, "update", after, delta.written);
  append_items(body, "update", after, delta.grown, &before);
  append_items(body, "remove", before, delta.shrunk, &after);
  append_items(body, "remove", before, delta.removed);
  return sealed(body);
}

std::optional<JournalRecord> take_record(std::string_view& bytes) {
  std::optional<std::string_view> body = take_sealed(bytes);
  if (!body) return std::nullopt;
  const RecordNumbers numbers{take_number(*body), take_number(*body), take_number(*body)};
  Result<sync::Provenance> provenance = read_provenance(take_field(*body));
  if (!provenance) fail_as_damaged();
  provenance->marker = take_marker(*body);
  return JournalRecord{numbers, std::move(provenance).value(), *body};
}

void JournalRecord::apply_to(db::Stage& stage) const {
  for (std::string_view rest = items; !rest.empty();) {
    const bool is_an_update = take_field(rest) == "update";
    const bool is_a_link = take_field(rest) == "link";
    db::Item item{.node = {take_field(rest), take_field(rest)}};
    if (is_a_link) item.peer = {take_field(rest), take_field(rest)};
    item.metadata = {take_field(rest),
                     take_field(rest),
                     take_field(rest) == "multi" ? db::Cardinality::multi : db::Cardinality::single,
                     {.attributes = take_field(rest), .content = take_field(rest)}};
    if (is_an_update) {
      stage.update(item);
    } else {
      stage.remove(item);
    }
  }
}

}  // namespace ifmap_v1::client
