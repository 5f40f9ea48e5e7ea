#include "ifmap/client/truth_thread.hpp"

#include <utility>

namespace ifmap_v1::client {

TruthThread::TruthThread(std::shared_ptr<SourceOfTruth> truth, const db::Graph& graph,
                         http::Loop& client_loop, Listener listener)
    : truth_{std::move(truth)}, graph_{&graph}, client_loop_{&client_loop}, listener_{std::move(listener)} {}

template <class Answer>
void TruthThread::call(std::function<Result<Answer>()> question,
                       std::function<void(Result<Answer>)> on_answer) {
  loop_.post([this, question = std::move(question), on_answer = std::move(on_answer)] {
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

void TruthThread::ask(const sync::AskWhichExist& question) {
  call<SourceOfTruth::Answer>(
      [this, question] { return truth_->which_exist(*question.items, graph_->read(), stop_.get_token()); },
      std::bind_front(listener_.on_existence, question.id));
}

void TruthThread::ask(const sync::AskWhatIsLacking& question) {
  call<std::vector<db::Item>>(
      [this, question] { return truth_->what_is_lacking(*question.nodes, question.most, stop_.get_token()); },
      std::bind_front(listener_.on_lacking, question.id));
}

void TruthThread::probe() {
  if (is_probing_.exchange(true)) return;
  call<std::monostate>([this] { return truth_->probe(graph_->read(), stop_.get_token()); },
                       listener_.on_probed);
  loop_.post([this] { is_probing_ = false; });
}

}  // namespace ifmap_v1::client
