#pragma once

#include <atomic>
#include <memory>
#include <stop_token>

#include "base/http/loop.hpp"
#include "ifmap/sync/actions.hpp"

namespace ifmap_v1::client {

/// Calls the source of truth on a thread of its own, because that may block for long.
class TruthThread {
 public:
  /// These run on the client's loop.
  struct Listener {
    std::function<void(sync::SessionId, Result<SourceOfTruth::Answer>)> on_existence;
    std::function<void(sync::SessionId, Result<std::vector<db::Item>>)> on_lacking;
    std::function<void(const Result<>&)> on_probed;
  };

  TruthThread(std::shared_ptr<SourceOfTruth> truth, const db::Graph& graph, http::Loop& client_loop,
              Listener listener);
  TruthThread(const TruthThread&) = delete;
  TruthThread& operator=(const TruthThread&) = delete;
  /// Interrupts the call that is under way, and waits for it to return.
  ~TruthThread() { stop_.request_stop(); }

  void ask(const sync::AskWhichExist& question);
  void ask(const sync::AskWhatIsLacking& question);
  /// Unless the last probe is still under way.
  void probe();

 private:
  template <class Answer>
  void call(std::function<Result<Answer>()> question, std::function<void(Result<Answer>)> on_answer);

  std::shared_ptr<SourceOfTruth> truth_;
  const db::Graph* graph_;
  http::Loop* client_loop_;
  Listener listener_;
  std::atomic<bool> is_probing_ = false;
  std::stop_source stop_;
  http::Loop loop_;
  http::LoopThread thread_{loop_};
};

}  // namespace ifmap_v1::client
