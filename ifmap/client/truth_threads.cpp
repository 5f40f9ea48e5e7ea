#include "ifmap/client/truth_threads.hpp"

#include <utility>

namespace ifmap_v1::client {

TruthThreads::TruthThreads(std::shared_ptr<SourceOfTruth> truth, const db::Graph& graph,
                           http::Loop& client_loop, Listener listener)
    : truth_{std::move(truth)}, graph_{&graph}, client_loop_{&client_loop}, listener_{std::move(listener)} {}

template <class Answer>
void TruthThreads::call(http::Loop& loop, std::function<Result<Answer>()> question,
                        std::function<void(Result<Answer>)> on_answer) {
  loop.post([this, question = std::move(question), on_answer = std::move(on_answer)] {
    const auto answer = std::make_shared<Result<Answer>>();
    try {
      *answer = question();
    } catch (const std::exception& error) {
      *answer = Error{Cause::bad_reply, error.what()};
    } catch (...) {
      *answer = Error{Cause::bad_reply, "it has thrown something that is no std::exception"};
    }
    client_loop_->post([answer, on_answer] { on_answer(std::move(*answer)); });
  });
}

void TruthThreads::ask(const sync::Ask& action) {
  call<sync::Reply>(
      action.is_in_the_background ? background_ : foreground_,
      [this, question = action.question] { return sync::put(question, *truth_, *graph_, stop_.get_token()); },
      std::bind_front(listener_.on_reply, action.id));
}

void TruthThreads::probe() {
  if (is_probing_.exchange(true)) return;
  call<std::monostate>(
      background_, [this] { return truth_->probe(graph_->read(), stop_.get_token()); }, listener_.on_probed);
  background_.post([this] { is_probing_ = false; });
}

}  // namespace ifmap_v1::client
