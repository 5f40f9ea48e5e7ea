#include "ifmap/client/reporter.hpp"

#include "db/internal/access.hpp"

namespace ifmap_v1::client {

/// Calls that are due. Each has one task waiting for it on the delivery thread.
class Reporter::Queue {
 public:
  /// Returns false if the call took the place of an older one, whose task will serve.
  bool push(std::function<void()> call) {
    constexpr std::size_t most_waiting = 1000;
    const std::lock_guard lock{mutex_};
    calls_.push_back(std::move(call));
    if (calls_.size() <= most_waiting) return true;
    calls_.pop_front();
    return false;
  }

  std::function<void()> pop() {
    const std::lock_guard lock{mutex_};
    std::function<void()> call = std::move(calls_.front());
    calls_.pop_front();
    return call;
  }

 private:
  std::mutex mutex_;
  std::deque<std::function<void()>> calls_;
};

Reporter::Reporter(const db::Graph& graph, const ClientOptions& options)
    : graph_{&graph},
      on_state_{std::make_shared<decltype(options.on_state)>(options.on_state)},
      on_log_{std::make_shared<decltype(options.on_log)>(options.on_log)},
      states_{std::make_shared<Queue>()},
      lines_{std::make_shared<Queue>()} {}

void Reporter::state(const Status& status) {
  if (*on_state_) report(states_, [on_state = on_state_, status] { (*on_state)(status); });
}

void Reporter::log(LogLevel level, std::string message) {
  if (*on_log_)
    report(lines_, [on_log = on_log_, level, message = std::move(message)] { (*on_log)(level, message); });
}

void Reporter::log(const std::vector<FileNews>& all_news) {
  for (const FileNews& news : all_news) log(level_of(news), news.text);
}

void Reporter::log_login(const std::string& problem) {
  if (problem.empty()) return log(LogLevel::info, "the new login works");
  log(LogLevel::warning, problem);
}

void Reporter::report(const std::shared_ptr<Queue>& queue, std::function<void()> call) {
  if (queue->push(std::move(call))) db::Access::after_changes(*graph_, [queue] { queue->pop()(); });
}

}  // namespace ifmap_v1::client
