#include "ifmap/formats/json_file.hpp"

#include <algorithm>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/stream_parser.hpp>

#include "base/escape.hpp"
#include "base/json_fields.hpp"
#include "ifmap/formats/json_document.hpp"
#include "ifmap/protocol/xml.hpp"

namespace ifmap_v1::formats {
namespace {

namespace json = boost::json;

std::string_view string_at(const json::value& object, const std::string& name) {
  const json::value& text = field(object, name);
  if (!text.is_string()) throw std::invalid_argument{"a node or a link has no \"" + name + "\""};
  return text.get_string();
}

/// A number or a boolean, which a tool may have made of a string, reads as its text.
std::string scalar_text(const json::value& value) {
  if (value.is_structured()) throw std::invalid_argument{"an array or an object stands in place of text"};
  if (value.is_null()) return {};
  return value.is_string() ? std::string{value.get_string()} : serialise(value);
}

std::string_view xml_name(std::string_view name) {
  if (!protocol::is_plain_name(name) || name == "xmlns")
    throw std::invalid_argument{"'" + std::string{name} + "' is not a name that XML allows"};
  return name;
}

db::Value value_from(const json::value& given) {  // NOLINT(misc-no-recursion): the parser limits the depth
  db::Value value;
  if (!given.is_object()) {
    protocol::append_text(value.content, scalar_text(given));
    return value;
  }
  for (const auto& [key, member] : given.get_object()) {
    const std::string_view name = key;
    for (const json::value& each : one_or_many(member)) {
      if (name == "#text") {
        protocol::append_text(value.content, scalar_text(each));
      } else if (name.starts_with('@')) {
        protocol::append_attribute(value.attributes, xml_name(name.substr(1)), scalar_text(each));
      } else {
        value.content += db::Metadata{.name = std::string{xml_name(name)}, .value = value_from(each)}.xml();
      }
    }
  }
  return value;
}

db::NodeId id_from(const json::value& node) {
  return {std::string{string_at(node, "type")}, std::string{string_at(node, "name")}};
}

}  // namespace

class JsonReader::Impl {
 public:
  Impl(db::Stage& stage, Snapshot& snapshot) : stage_{&stage}, snapshot_{&snapshot} {
    snapshot.from_json = true;
    snapshot.reason = "it lacks the line that says whether it is complete";
    restart();
  }

  bool feed(std::string_view text) {
    while (!text.empty() && !error_) {
      json::error_code problem;
      const std::string_view taken = text.substr(0, parser_.write_some(text.data(), text.size(), problem));
      text.remove_prefix(taken.size());
      line_ += static_cast<std::size_t>(std::ranges::count(taken, '\n'));
      is_within_document_ =
          is_within_document_ || taken.find_first_not_of(" \t\r\n") != std::string_view::npos;
      if (problem) fail("line " + std::to_string(line_) + ": broken JSON: " + problem.message());
      if (!problem && parser_.done()) take_document();
    }
    return !error_;
  }

  Result<> finish() {
    if (!error_ && is_within_document_)
      fail("line " + std::to_string(line_) + ": it is cut off before the end of the JSON");
    return error_ ? *error_ : Result<>{};
  }

 private:
  void restart() {
    parser_.reset(json::make_shared_resource<json::monotonic_resource>());
    is_within_document_ = false;
  }

  void fail(const std::string& cause) { error_ = Error{Cause::bad_input, printable(cause)}; }

  void take_document() {
    place_ = "object " + std::to_string(++documents_);
    try {
      read_document(parser_.release());
    } catch (const std::invalid_argument& error) {
      fail(place_ + ": " + error.what());
    }
    restart();
  }

  void read_document(const json::value& document) {
    if (!field(document, "event").is_null()) throw std::invalid_argument{"it is an event, not a dump"};
    if (const json::value& node = field(document, "node"); !node.is_null()) return read_node(node);
    if (const json::value& link = field(document, "link"); !link.is_null()) return read_link(link);
    const json::array* nodes = field(document, "nodes").if_array();
    const json::array* links = field(document, "links").if_array();
    if ((nodes == nullptr) != (links == nullptr) ||
        (nodes == nullptr && !field(document, "complete").is_bool()))
      throw std::invalid_argument{R"(it is not a dump, which has "nodes" and "links")"};
    if (std::exchange(has_origin_, true)) throw std::invalid_argument{"there is more than one dump"};
    read_origin(document);
    for (std::size_t index = 0; nodes != nullptr && index < nodes->size(); ++index) {
      place_ = "nodes[" + std::to_string(index) + "]";
      read_node((*nodes)[index]);
    }
    for (std::size_t index = 0; links != nullptr && index < links->size(); ++index) {
      place_ = "links[" + std::to_string(index) + "]";
      read_link((*links)[index]);
    }
  }

  void read_origin(const json::value& document) {
    const auto before_this = static_cast<std::int64_t>(documents_ - 1);
    const bool is_filtered = field(document, "filtered") == json::value(true) ||
                             whole_number(field(document, "lines")).value_or(before_this) != before_this;
    snapshot_->complete = field(document, "complete") == json::value(true) && !is_filtered;
    snapshot_->reason = is_filtered ? "it was filtered" : "it was not confirmed when it was taken";
    if (snapshot_->complete) snapshot_->reason.clear();
    const json::value& marker = field(document, "marker");
    if (!marker.is_object() || is_filtered) return;
    snapshot_->marker = {scalar_text(field(marker, "database")),
                         number_in<std::uint64_t>(scalar_text(field(marker, "generation")))};
    if (!snapshot_->marker->generation && !field(marker, "generation").is_null())
      throw std::invalid_argument{"the marker's generation is not a whole number"};
    if (const json::value& digest = field(marker, "digest"); !digest.is_null())
      snapshot_->marker->digest = db::Digest::parse(scalar_text(digest));
  }

  void read_node(const json::value& node) {
    const db::NodeId id = id_from(node);
    const json::object* properties = field(node, "properties").if_object();
    if (properties == nullptr) throw std::invalid_argument{R"(a node has no "properties")"};
    for (const auto& [name, values] : *properties)
      put({id, std::nullopt, {std::string{xml_name(name)}}}, values);
  }

  void read_link(const json::value& link) {
    const json::array* ends = field(link, "ends").if_array();
    if (ends == nullptr || ends->size() != 2) throw std::invalid_argument{R"(a link needs two "ends")"};
    put({id_from(ends->front()), id_from(ends->back()), {std::string{xml_name(string_at(link, "type"))}}},
        field(link, "data"));
  }

  /// All are bags, so that links which differed only in their namespace are all kept.
  void put(db::Item item, const json::value& values) {
    item.metadata.xml_namespace = contrail_namespace;
    item.metadata.cardinality = db::Cardinality::multi;
    for (const json::value& each : one_or_many(values)) {
      item.metadata.value = value_from(each);
      protocol::check_characters(item.metadata.value.attributes);
      protocol::check_characters(item.metadata.value.content);
      stage_->update(item);
    }
  }

  db::Stage* stage_;
  Snapshot* snapshot_;
  /// Deep enough for any value that a reader lets in. An element that repeats takes two levels.
  json::stream_parser parser_{{}, {.max_depth = 2048}};
  std::size_t line_ = 1;
  std::size_t documents_ = 0;
  std::string place_;
  bool is_within_document_ = false;
  bool has_origin_ = false;
  std::optional<Error> error_;
};

JsonReader::JsonReader(db::Stage& stage, Snapshot& snapshot)
    : impl_{std::make_unique<Impl>(stage, snapshot)} {}
JsonReader::~JsonReader() = default;
bool JsonReader::feed(std::string_view text) { return impl_->feed(text); }
Result<> JsonReader::finish() { return impl_->finish(); }

}  // namespace ifmap_v1::formats
