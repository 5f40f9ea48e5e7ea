#pragma once

#include <string>
#include <vector>

#include "ifmap/mock/contrail_api.hpp"
#include "ifmap/mock/server.hpp"

namespace ifmap_v1::cli {

/// What `ifmap mock` was started with, and can go back to.
struct MockContents {
  std::vector<db::Item> items;
  std::optional<Marker> marker;
};

inline constexpr const char* mock_commands_help =
    R"(Commands on standard input, one a line. Each is answered with "ok" or "error: ...".
  restart [PERCENT]      drop all connections; come back with that share of the items (0), unmarked
  refill [SECONDS]       publish all items over that time (0), then the marker
  stop | start           refuse connections and forget everything | accept them again
  purge                  delete the items inside the running sessions
  mark [GENERATION]      set the marker
  withdraw               withdraw it
  end-sessions           as if each user had logged in elsewhere
  close-idle             close every connection but those of polls, as a proxy does
  FAULT [OPERATION]      spoil replies, or only those to poll, subscribe, newSession, ...: hang,
                         hang-in-headers, hang-in-body, cut, delay, trickle, junk, html,
                         broken-xml, wrong-reply, wrong-password, interim, soap-fault,
                         unavailable, close
  delete COUNT           delete the last items for good: from the server, the API and later refills
  api FAULT              spoil the API: down, hang, error, not-found, filtered, lagging, other-cluster
  heal                   end all faults)";

/// Throws std::invalid_argument for a line that is not a command. `api` may be null.
void run_mock_command(const std::string& line, mock::Server& server, mock::ContrailApi* api,
                      MockContents& contents);

}  // namespace ifmap_v1::cli
