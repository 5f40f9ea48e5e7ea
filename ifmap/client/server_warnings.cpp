#include "ifmap/client/server_warnings.hpp"

#include <string_view>
#include <utility>
#include <vector>

#include "ifmap/protocol/requests.hpp"

namespace ifmap_v1::client {
namespace {

constexpr std::chrono::minutes depth_check_interval{1};

/// In links, to the farthest node.
std::size_t depth_from(const db::NodeId& root, const db::View& view) {
  std::set<std::pair<std::string_view, std::string_view>> reached;
  std::vector<db::Node> next_level;
  const auto reach = [&](db::Node node) {
    if (reached.emplace(node.type(), node.name()).second) next_level.push_back(node);
  };
  if (const std::optional<db::Node> start = view.find(root.type, root.name)) reach(*start);
  std::size_t depth = 0;
  while (true) {
    for (const db::Node node : std::exchange(next_level, {})) {
      for (const db::Link link : node.links()) reach(link.other(node));
    }
    if (next_level.empty()) return depth;
    ++depth;
  }
}

}  // namespace

void ServerWarnings::on_embedded_subscription(const std::string& server) {
  say_once(server +
           " is Contrail's embedded server: each subscription leaves a queue in the API server, which grows "
           "until that is restarted");
}

bool ServerWarnings::graph_is_deeper_than_usual() const { return depth() > protocol::usual_depth; }

std::string ServerWarnings::doubt_about_depth() const {
  if (depth() < protocol::usual_depth) return {};
  return "it reaches the server's limit of " + std::to_string(protocol::usual_depth) +
         " links from the root, and whatever lies deeper is missing";
}

const std::string& ServerWarnings::recent_doubt_about_depth() {
  if (Clock::now() >= next_depth_check_) {
    doubt_ = doubt_about_depth();
    next_depth_check_ = Clock::now() + depth_check_interval;
  }
  return doubt_;
}

void ServerWarnings::check_depth_soon(const std::string& server) {
  depth_timer_.at(next_depth_check_, [this, server] {
    if (const std::string& doubt = recent_doubt_about_depth(); !doubt.empty())
      say_once(doubt_about(server, doubt));
  });
}

void ServerWarnings::say_once(const std::string& warning) {
  constexpr std::size_t most_remembered = 100;  // Servers come and go for years.
  if (said_.size() == most_remembered && !said_.contains(warning)) said_.clear();
  if (said_.insert(warning).second) reporter_->log(LogLevel::warning, warning);
}

std::size_t ServerWarnings::depth() const { return depth_from(root_, graph_->read()); }

}  // namespace ifmap_v1::client
