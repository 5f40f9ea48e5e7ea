// Writes the fuzzers' first inputs into the directory that it is given.

#include <fstream>
#include <iostream>
#include <sstream>

#include "ifmap/mock/generator.hpp"
#include "ifmap/output.hpp"
#include "ifmap/protocol/marker_item.hpp"
#include "ifmap/protocol/requests.hpp"
#include "tests/support/items.hpp"

namespace {

using namespace ifmap_v1;

test::Items sample(std::size_t number) {
  const test::Items all = mock::generate(60, number);
  test::Items items{all.begin() + static_cast<std::ptrdiff_t>(number * 4),
                    all.begin() + static_cast<std::ptrdiff_t>((number * 4) + 4)};
  constexpr std::array nodes{"ip-address:2001:db8::7%blue", "mac-address:02:00:00:00:00:01", "device:d",
                             "identity:username:é", "access-request:1"};
  items.push_back(
      {parse_node(nodes.at(number % nodes.size())), config_root(),
       parse_metadata(
           "<m:x xmlns:m='urn:m' ifmap-cardinality='multiValue' m:u='1'><a>&lt;</a><m:a b=''/>t</m:x>")});
  return items;
}

void write_seeds(const std::filesystem::path& directory) {
  std::size_t files = 0;
  const auto save = [&](const std::string& fuzzer, std::string_view text) {
    std::filesystem::create_directories(directory / fuzzer);
    std::ofstream{directory / fuzzer / ("seed-" + std::to_string(++files))} << text;
  };
  for (std::size_t number = 0; number < 10; ++number) {
    Snapshot snapshot{.marker = Marker{"prod", number}, .complete = true};
    test::resync(snapshot.graph, sample(number));
    for (const Format format : {Format::xml, Format::json, Format::ndjson}) {
      std::ostringstream text;
      write(text, snapshot, format);
      save("dump", text.view());
      if (format == Format::xml) save("reply", text.view());
    }
  }
  for (const protocol::Request& request :
       {protocol::new_session(protocol::Extension::none), protocol::poll(), protocol::unsubscribe("a"),
        protocol::subscribe("root", {}), protocol::search(protocol::marker_query(config_root())),
        protocol::subscribe("a",
                            {parse_node("ip-address:192.0.2.7"), 2, {{"domain-project"}, {"x", "urn:m"}}})})
    save("request", request.to_xml("S"));
  const std::string listing =
      R"({"ttl":417,"IfmapServer":[{"ip-address":"192.0.2.1","port":"8443"},{"ip-address":"2001:db8::1","port":1}]})";
  save("discovery", listing);
  save("discovery",
       "HTTP/1.1 200 OK\r\nContent-Length: " + std::to_string(listing.size()) + "\r\n\r\n" + listing);
  save("discovery", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n");
  save("discovery",
       R"({"name":"IfmapServer","address":"cfg1.example","port":null,"sslPort":8443,"enabled":true})");
}

}  // namespace

int main(int argc, char** argv) {
  try {
    write_seeds(argc > 1 ? argv[1] : "corpus");
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
