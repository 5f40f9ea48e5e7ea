#include "ifmap/client/server_warnings.hpp"

#include "ifmap/protocol/extent.hpp"

namespace ifmap_v1::client {
namespace {

constexpr std::chrono::minutes depth_check_interval{1};

}  // namespace

void ServerWarnings::on_embedded_subscription(const std::string& server) {
  say_once(server +
           " is Contrail's embedded server: each subscription leaves a queue in the API server, which grows "
           "until that is restarted");
}

bool ServerWarnings::graph_is_deeper_than_usual() const { return depth() > Subscription::usual_depth; }

std::string ServerWarnings::doubt_about_depth() const {
  if (depth() < Subscription::usual_depth) return {};
  return "it reaches the server's limit of " + std::to_string(Subscription::usual_depth) +
         " links from the root, and whatever lies deeper is missing";
}

bool ServerWarnings::has_recent_doubt_about_depth() {
  if (Clock::now() >= doubt_expires_) {
    has_doubt_ = !doubt_about_depth().empty();
    doubt_expires_ = Clock::now() + depth_check_interval;
  }
  return has_doubt_;
}

void ServerWarnings::check_depth_soon(const std::string& server) {
  depth_timer_.at(next_depth_check_, [this, server] {
    next_depth_check_ = Clock::now() + depth_check_interval;
    if (const std::string doubt = doubt_about_depth(); !doubt.empty())
      say_once("the graph of " + server + " may be incomplete: " + doubt);
  });
}

void ServerWarnings::say_once(const std::string& warning) {
  constexpr std::size_t most_remembered = 100;  // Servers come and go for years.
  if (said_.size() == most_remembered && !said_.contains(warning)) said_.clear();
  if (said_.insert(warning).second) reporter_->log(LogLevel::warning, warning);
}

std::size_t ServerWarnings::depth() const { return protocol::extent_from(root_, graph_->read()).depth; }

}  // namespace ifmap_v1::client
