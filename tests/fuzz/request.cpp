// Whatever a relay is sent, it either refuses or understands, and its answer is XML that a client can read.

#include "ifmap/mock/generator.hpp"
#include "ifmap/relay/src/markup.hpp"
#include "ifmap/relay/src/plan.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/support/items.hpp"
#include "tests/support/replies.hpp"

namespace {

using namespace ifmap_v1;

relay::EditionPtr edition_with(std::size_t items) {
  db::Graph graph;
  test::resync(graph, mock::generate(items));
  return std::make_shared<const Edition>(Edition{db::Pinned{graph}, config_root(), Marker{"prod", items}});
}

void check_results(const relay::Order& order) {
  const relay::Results results = relay::plan(order, "", SIZE_MAX).value();
  relay::ResultsReader reader{results};
  std::string xml;
  while (reader.read(xml)) {
  }
  fuzz::check(xml.size() == results.size, "the length is known beforehand");
  fuzz::check(bool{test::read_reply(test::envelope("<pollResult>" + xml + "</pollResult>")).reply},
              "results can be read");
}

void check_search(const relay::Search& search, const std::string& name) {
  static const relay::EditionPtr earlier = edition_with(10);
  static const relay::EditionPtr later = edition_with(15);
  check_results({nullptr, later, search, name});
  check_results({earlier, later, search, name});
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  try {
    const relay::Request request = relay::read_request(fuzz::as_text(bytes, size));
    if (request.operation == relay::Operation::search) check_search(request.search, {});
    for (const auto& [name, search] : request.subscriptions) {
      if (search) check_search(*search, name);
    }
  } catch (const relay::Refusal& refusal) {
    const std::string xml = relay::error_result(refusal);
    fuzz::check_is_harmless(xml);
    fuzz::check(test::read_reply(test::envelope(xml)).reply.error().code == refusal.code(),
                "a refusal can be read");
  }
  return 0;
}
