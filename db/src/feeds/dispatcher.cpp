#include "db/src/feeds/dispatcher.hpp"

#include <future>

namespace ifmap_v1::db {

Dispatcher::~Dispatcher() {
  const bool is_in_a_task = queue_->is_run_by_this_thread();
  queue_->close(is_in_a_task);
  if (is_in_a_task) thread_.detach();
  if (thread_.joinable()) thread_.join();
}

const std::shared_ptr<TaskQueue>& Dispatcher::start() {
  const std::lock_guard lock{starting_};
  if (!has_started_) thread_ = std::thread{[queue = queue_] { queue->run(); }};
  has_started_ = true;
  return queue_;
}

void Dispatcher::drain() {
  if (const std::lock_guard lock{starting_}; !has_started_ || queue_->is_run_by_this_thread()) return;
  const auto reached = std::make_shared<std::promise<void>>();
  const std::future<void> done = reached->get_future();
  queue_->post([reached] { reached->set_value(); });
  done.wait();
}

}  // namespace ifmap_v1::db
