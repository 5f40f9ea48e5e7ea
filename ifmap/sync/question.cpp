#include "ifmap/sync/question.hpp"

namespace ifmap_v1::sync {
namespace {

template <class Answer>
Result<Reply> as_reply(Result<Answer> answer) {
  if (!answer) return answer.error();
  return Reply{std::move(answer).value()};
}

Error miscounted() { return {Cause::bad_reply, "it has answered for another number of items"}; }

}  // namespace

Result<Reply> put(const Question& question, SourceOfTruth& truth, const db::Graph& graph,
                  const std::stop_token& stop) {
  if (const auto* asked = std::get_if<WhichExist>(&question)) {
    Result<SourceOfTruth::Answer> answer =
        truth.which_exist(*asked->items, (asked->graph ? *asked->graph : graph).read(), stop);
    if (answer && answer->items.size() != asked->items->size()) return miscounted();
    return as_reply(std::move(answer));
  }
  if (const auto* asked = std::get_if<WhichAreCurrent>(&question)) {
    Result<std::vector<Currency>> answer = truth.which_are_current(*asked->items, graph.read(), stop);
    if (answer && answer->size() != asked->items->size()) return miscounted();
    return as_reply(std::move(answer));
  }
  if (const auto* asked = std::get_if<WhatIsLacking>(&question))
    return as_reply(truth.what_is_lacking(*asked->nodes, asked->most, stop));
  const auto& [copy, most] = std::get<Compare>(question);
  return as_reply(truth.compare((copy ? *copy : graph).read(), most, stop));
}

}  // namespace ifmap_v1::sync
