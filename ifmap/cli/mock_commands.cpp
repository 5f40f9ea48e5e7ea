#include "ifmap/cli/mock_commands.hpp"

#include <map>
#include <set>
#include <sstream>

#include "base/number.hpp"

namespace ifmap_v1::cli {
namespace {

std::uint64_t number(std::string_view word, std::uint64_t most) {
  const std::optional<std::uint64_t> value = word.empty() ? 0 : number_in<std::uint64_t>(word);
  if (value && *value <= most) return *value;
  throw std::invalid_argument{"expected a whole number up to " + std::to_string(most)};
}

mock::Fault fault_named(const std::string& name, const std::string& operation) {
  using enum mock::Fault::Kind;
  static const std::map<std::string, mock::Fault::Kind> kinds{{"hang", hang},
                                                              {"hang-in-headers", hang_in_headers},
                                                              {"hang-in-body", hang_in_body},
                                                              {"cut", cut},
                                                              {"delay", delay},
                                                              {"trickle", trickle},
                                                              {"junk", junk},
                                                              {"html", html},
                                                              {"broken-xml", broken_xml},
                                                              {"wrong-reply", wrong_reply},
                                                              {"wrong-password", wrong_password},
                                                              {"interim", interim},
                                                              {"soap-fault", soap_fault},
                                                              {"unavailable", unavailable},
                                                              {"close", close}};
  static const std::set<std::string> operations{"",           "handshake",     "newSession", "renewSession",
                                                "endSession", "poll",          "subscribe",  "search",
                                                "publish",    "purgePublisher"};
  const auto kind = kinds.find(name);
  if (kind == kinds.end()) throw std::invalid_argument{"unknown command; `ifmap mock --help` lists them"};
  if (!operations.contains(operation)) throw std::invalid_argument{"unknown operation"};
  return {kind->second, operation};
}

void spoil(mock::ContrailApi* api, const std::string& name) {
  using enum mock::ApiFault;
  static const std::map<std::string, mock::ApiFault> faults{{"down", down},
                                                            {"hang", hang},
                                                            {"error", error},
                                                            {"not-found", not_found},
                                                            {"filtered", filtered},
                                                            {"lagging", lagging},
                                                            {"other-cluster", other_cluster}};
  if (api == nullptr) throw std::invalid_argument{"there is no API without --contrail-api"};
  if (!faults.contains(name)) throw std::invalid_argument{"unknown fault; `ifmap mock --help` lists them"};
  api->inject(faults.at(name));
}

/// From the database first, as Contrail does.
void delete_last(std::size_t count, mock::Server& server, mock::ContrailApi* api, MockContents& contents) {
  const std::size_t left = contents.items.size() - count;
  if (api != nullptr) api->hold(std::span{contents.items}.first(left));
  server.remove(std::span{contents.items}.last(count));
  contents.items.resize(left);
}

void refill(mock::Server& server, const MockContents& contents, std::chrono::seconds time) {
  constexpr int steps = 100;
  const std::size_t batch = time.count() == 0 ? contents.items.size() : contents.items.size() / steps;
  server.refill(contents.items, batch + 1, std::chrono::milliseconds{time} / steps, contents.marker);
}

}  // namespace

void run_mock_command(const std::string& line, mock::Server& server, mock::ContrailApi* api,
                      MockContents& contents) {
  std::string command;
  std::string argument;
  std::istringstream{line} >> command >> argument;

  if (command == "restart") {
    return server.restart(
        std::span{contents.items}.first(contents.items.size() * number(argument, 100) / 100));
  }
  if (command == "refill") return refill(server, contents, std::chrono::seconds{number(argument, 86'400)});
  if (command == "mark") {
    Marker marker = contents.marker.value_or(Marker{});
    if (!argument.empty()) marker.generation = number(argument, UINT64_MAX);
    contents.marker = marker;
    return server.mark(marker);
  }
  if (command == "stop") return server.stop();
  if (command == "start") return server.start();
  if (command == "purge") return server.purge();
  if (command == "withdraw") return server.withdraw_marker();
  if (command == "end-sessions") return server.end_sessions();
  if (command == "close-idle") return server.close_idle_connections();
  if (command == "delete") return delete_last(number(argument, contents.items.size()), server, api, contents);
  if (command == "api") return spoil(api, argument);
  if (command == "heal") {
    if (api != nullptr) api->inject(mock::ApiFault::none);
    return server.heal();
  }
  server.inject(fault_named(command, argument));
}

}  // namespace ifmap_v1::cli
