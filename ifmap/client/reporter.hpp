#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "base/rotating.hpp"
#include "ifmap/db/graph.hpp"
#include "ifmap/options.hpp"

namespace ifmap_v1::client {

inline LogLevel level_of(const FileNews& news) {
  return news.is_problem ? LogLevel::warning : LogLevel::info;
}

/// Hands states and log lines to the application on the graph's delivery thread. While that thread is stuck,
/// only the newest are kept.
class Reporter {
 public:
  Reporter(const db::Graph& graph, const ClientOptions& options);

  void state(const Status& status);
  void log(LogLevel level, std::string message);
  void log(const std::vector<FileNews>& all_news);
  /// What a LoginCheck has found.
  void log_login(const std::string& problem);

 private:
  class Queue;
  void report(const std::shared_ptr<Queue>& queue, std::function<void()> call);

  const db::Graph* graph_;
  std::shared_ptr<const std::function<void(const Status&)>> on_state_;
  std::shared_ptr<const std::function<void(LogLevel, std::string_view)>> on_log_;
  std::shared_ptr<Queue> states_;
  std::shared_ptr<Queue> lines_;
};

}  // namespace ifmap_v1::client
