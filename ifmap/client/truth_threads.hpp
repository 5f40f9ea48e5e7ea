#pragma once

#include <atomic>
#include <memory>
#include <stop_token>

#include "base/http/loop.hpp"
#include "ifmap/sync/actions.hpp"

namespace ifmap_v1::client {

/// Calls the source of truth on threads of their own, because that may block for long.
class TruthThreads {
 public:
  /// These run on the client's loop.
  struct Listener {
    std::function<void(sync::SessionId, Result<sync::Reply>)> on_reply;
    std::function<void(const Result<>&)> on_probed;
  };

  TruthThreads(std::shared_ptr<SourceOfTruth> truth, const db::Graph& graph, http::Loop& client_loop,
               Listener listener);
  TruthThreads(const TruthThreads&) = delete;
  TruthThreads& operator=(const TruthThreads&) = delete;
  /// Interrupts the calls that are under way, and waits for them to return.
  ~TruthThreads() { stop_.request_stop(); }

  void ask(const sync::Ask& action);
  /// Unless the last probe is still under way.
  void probe();

 private:
  template <class Answer>
  void call(http::Loop& loop, std::function<Result<Answer>()> question,
            std::function<void(Result<Answer>)> on_answer);

  std::shared_ptr<SourceOfTruth> truth_;
  const db::Graph* graph_;
  http::Loop* client_loop_;
  Listener listener_;
  std::atomic<bool> is_probing_ = false;
  std::stop_source stop_;
  http::Loop foreground_;
  http::Loop background_;
  http::LoopThread foreground_thread_{foreground_};
  http::LoopThread background_thread_{background_};
};

}  // namespace ifmap_v1::client
