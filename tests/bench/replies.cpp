#include "tests/bench/replies.hpp"

#include <algorithm>
#include <array>
#include <random>

#include "ifmap/mock/generator.hpp"
#include "ifmap/protocol/marker_item.hpp"
#include "ifmap/protocol/metadata.hpp"

namespace ifmap_v1::bench {

std::string result_item(std::span<const db::Item> items) {
  constexpr std::string_view stamp =
      R"( ifmap-publisher-id="api-server-00000000-0000-4000-8000-000000000000")"
      R"( ifmap-timestamp="2026-01-01T00:00:00+00:00" ifmap-timestamp-fraction="0.222")";
  std::string xml = "<resultItem>";
  protocol::append_ends(xml, items.front());
  xml += "<metadata>";
  for (const db::Item& item : items) protocol::append_metadata(xml, item.metadata, stamp);
  return xml + "</metadata></resultItem>";
}

std::vector<std::string> snapshot_items(std::size_t count, Marking marking) {
  const std::vector<db::Item> items =
      mock::generate(count * 5 / 4);  // A node's properties share a resultItem.
  std::vector<std::string> rendered(1);
  db::Digest digest;
  for (auto first = items.begin(); rendered.size() < count && first != items.end();) {
    const auto last = std::find_if(first + 1, items.end(), [&](const db::Item& item) {
      return first->peer || item.peer || item.node != first->node;
    });
    rendered.push_back(result_item({first, last}));
    for (; first != last; ++first) digest += db::Digest::of(*first);
  }
  const Marker marker{"bench", 1, marking == Marking::with_a_digest ? std::optional{digest} : std::nullopt};
  rendered.front() = result_item(std::array{protocol::marker_item(marker, config_root())});
  std::ranges::shuffle(rendered, std::mt19937{1});
  return rendered;
}

std::string result(std::string_view element, std::span<const std::string> items) {
  std::string xml = "<" + std::string{element} + R"( name="root">)";
  for (const std::string& item : items) xml += item;
  return std::move(xml.append("</").append(element).append(">"));
}

std::string response(std::string_view answer) {
  const std::string open =
      std::string{R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?><ns3:Envelope xmlns:ns2=")"} +
      protocol::ifmap_namespace + R"(" xmlns:ns3=")" + protocol::soap_namespace +
      R"("><ns3:Body><ns2:response>)";
  const std::string close = "</ns2:response></ns3:Body></ns3:Envelope>";
  std::string text = "HTTP/1.1 200 OK\r\nContent-Type: application/soap+xml\r\nContent-Length: " +
                     std::to_string(open.size() + answer.size() + close.size()) + "\r\n\r\n" + open;
  text.reserve(text.size() + answer.size() + close.size());
  return std::move(text.append(answer).append(close));
}

}  // namespace ifmap_v1::bench
