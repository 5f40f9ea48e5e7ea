#pragma once

#include <set>
#include <string>

#include "ifmap/client/reporter.hpp"

namespace ifmap_v1::client {

inline std::string doubt_about(const std::string& source, const std::string& reason) {
  return "the graph of " + source + " may be incomplete: " + reason;
}

/// Tells the operator, once each, what the servers' own limits mean for the graph and for them.
class ServerWarnings {
 public:
  explicit ServerWarnings(Reporter& reporter) : reporter_{&reporter} {}

  void on_embedded_subscription(const std::string& server) {
    say_once(
        server +
        " is Contrail's embedded server: each subscription leaves a queue in the API server, which grows "
        "until that is restarted");
  }

  void say_once(const std::string& warning) {
    constexpr std::size_t most_remembered = 100;  // Servers come and go for years.
    if (said_.size() == most_remembered && !said_.contains(warning)) said_.clear();
    if (said_.insert(warning).second) reporter_->log(LogLevel::warning, warning);
  }

  [[nodiscard]] const std::set<std::string>& said() const { return said_; }

 private:
  Reporter* reporter_;
  std::set<std::string> said_;
};

}  // namespace ifmap_v1::client
