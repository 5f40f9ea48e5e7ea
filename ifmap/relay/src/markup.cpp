#include "ifmap/relay/src/markup.hpp"

#include <fmt/chrono.h>

#include "base/escape.hpp"
#include "ifmap/protocol/metadata.hpp"

namespace ifmap_v1::relay {
namespace {

using protocol::append_attribute;

/// contrail-control searches a whole reply for words such as errorResult and "401 Unauthorized", and then
/// drops its session. So one network with such a name would cut it off. A character reference hides the word,
/// and means the same to a parser. It can stand in text and in an attribute's value, but not in a tag's
/// names.
void hide_trigger_words(std::string& out, std::size_t start) {
  const auto starts_a_word = [](std::string_view rest) {
    return rest.starts_with("Result") || rest.starts_with("Unauthorized");
  };
  if (out.find("Result", start) == std::string::npos && out.find("Unauthorized", start) == std::string::npos)
    return;
  const std::string xml = out.substr(start);
  out.resize(start);
  bool is_in_tag = false;
  bool is_in_quotes = false;
  for (std::string_view rest = xml; !rest.empty(); rest.remove_prefix(1)) {
    const char byte = rest.front();
    if (byte == '<' || byte == '>') is_in_tag = byte == '<';
    if (byte == '"' && is_in_tag) is_in_quotes = !is_in_quotes;
    if ((!is_in_tag || is_in_quotes) && starts_a_word(rest)) {
      out += fmt::format("&#{};", int{byte});
    } else {
      out += byte;
    }
  }
}

}  // namespace

const std::string& envelope_start() {
  static const std::string start = fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?><env:Envelope xmlns:env="{}" xmlns:ifmap="{}" xmlns:contrail="{}">)"
      "<env:Body><ifmap:response>",
      protocol::soap_namespace, protocol::ifmap_namespace, contrail_namespace);
  return start;
}

std::string error_result(const Refusal& refusal) {
  std::string text;
  protocol::append_text(text, printable(refusal.what()));
  return fmt::format(R"(<errorResult errorCode="{}"><errorString>{}</errorString></errorResult>)",
                     refusal.code(), text);
}

std::string stamp_for(std::chrono::system_clock::time_point start) {
  std::string stamp;
  append_attribute(stamp, "ifmap-publisher-id", publisher_id);
  append_attribute(stamp, "ifmap-timestamp",
                   fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::chrono::system_clock::to_time_t(start))));
  return stamp;
}

void append_result_item(std::string& out, const db::Item& ends, std::span<const db::Metadata> values,
                        std::string_view stamp) {
  const std::size_t start = out.size();
  out += "<resultItem>";
  protocol::append_ends(out, ends);
  if (!values.empty()) {
    out += "<metadata>";
    for (const db::Metadata& value : values) protocol::append_metadata(out, value, stamp, true);
    out += "</metadata>";
  }
  out += "</resultItem>";
  hide_trigger_words(out, start);
}

}  // namespace ifmap_v1::relay
