#pragma once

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
  };

  TruthThread(std::shared_ptr<SourceOfTruth> truth, const db::Graph& graph, http::Loop& client_loop,
              Listener listener);
  TruthThread(const TruthThread&) = delete;
  TruthThread& operator=(const TruthThread&) = delete;
  /// Interrupts the call that is under way, and waits for it to return.
  ~TruthThread() { stop_.request_stop(); }

  void ask(const sync::AskWhichExist& question);
  void ask(const sync::AskWhatIsLacking& question);

 private:
  template <class Answer>
  void call(sync::SessionId id, std::function<Result<Answer>()> question,
            const std::function<void(sync::SessionId, Result<Answer>)>& on_answer);

  std::shared_ptr<SourceOfTruth> truth_;
  const db::Graph* graph_;
  http::Loop* client_loop_;
  Listener listener_;
  std::stop_source stop_;
  http::Loop loop_;
  http::LoopThread thread_{loop_};
};

}  // namespace ifmap_v1::client
