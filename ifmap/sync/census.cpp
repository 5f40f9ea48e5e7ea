#include "ifmap/sync/census.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/escape.hpp"
#include "ifmap/names.hpp"

namespace ifmap_v1::sync {

/// The graph is empty, so a stage would change exactly the items that it has.
void Census::observe(const db::SyncStage& stage) {
  while (!lacking_.empty() && stage.would_change(lacking_.back())) lacking_.pop_back();
}

bool Census::has_a_question(TimePoint now) const {
  return is_needed_ && !has_cleared() && (has_all_that_was_named() || now >= repeats_at_);
}

Census::Nodes Census::take_question(const db::SyncStage& stage) {
  asked_ = std::make_shared<const std::vector<db::NodeIdentity>>(stage.updated_nodes());
  return asked_;
}

void Census::on_answer(std::vector<db::Item> lacking, TimePoint repeats_at) {
  const Nodes nodes = std::exchange(asked_, nullptr);
  repeats_at_ = repeats_at;
  knows_all_ = lacking.size() < most_lacking;
  objection_ = lacking.empty() ? "" : "it lacks what exists, such as " + describe(lacking.back());

  std::set<db::NodeId> named;
  for (const db::Item& item : lacking) {
    if (!item.peer) named.insert(item.node);
  }
  const auto namesake = std::ranges::find_if(
      *nodes, [&](const db::NodeIdentity& node) { return node.uuid && named.contains(node.id); });
  has_an_old_namesake_ = namesake != nodes->end();
  if (has_an_old_namesake_)
    objection_ = printable("it has " + to_string(namesake->id) + " from before that was made again");
  lacking_ = std::move(lacking);
}

void Census::on_failure(const std::string& problem) {
  asked_.reset();
  lacking_.clear();
  knows_all_ = has_an_old_namesake_ = false;
  objection_ = problem;
}

}  // namespace ifmap_v1::sync
