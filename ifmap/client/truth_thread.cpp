#include "ifmap/client/truth_thread.hpp"

#include <utility>

namespace ifmap_v1::client {

TruthThread::TruthThread(std::shared_ptr<SourceOfTruth> truth, const db::Graph& graph,
                         http::Loop& client_loop, Listener listener)
    : truth_{std::move(truth)}, graph_{&graph}, client_loop_{&client_loop}, listener_{std::move(listener)} {}

template <class Answer>
void TruthThread::call(sync::SessionId id, std::function<Result<Answer>()> question,
                       const std::function<void(sync::SessionId, Result<Answer>)>& on_answer) {
  loop_.post([this, id, question = std::move(question), on_answer] {
    const auto answer = std::make_shared<Result<Answer>>();
    try {
      *answer = question();
    } catch (const std::exception& error) {
      *answer = Error{Cause::bad_reply, error.what()};
    } catch (...) {
      *answer = Error{Cause::bad_reply, "it has thrown something that is no std::exception"};
    }
    client_loop_->post([id, answer, on_answer] { on_answer(id, std::move(*answer)); });
  });
}

void TruthThread::ask(const sync::AskWhichExist& question) {
  call<SourceOfTruth::Answer>(
      question.id,
      [this, question] { return truth_->which_exist(*question.items, graph_->read(), stop_.get_token()); },
      listener_.on_existence);
}

void TruthThread::ask(const sync::AskWhatIsLacking& question) {
  call<std::vector<db::Item>>(
      question.id,
      [this, question] { return truth_->what_is_lacking(*question.nodes, question.most, stop_.get_token()); },
      listener_.on_lacking);
}

}  // namespace ifmap_v1::client
