#pragma once

#include <memory>

#include "ifmap/client/provenance_text.hpp"
#include "ifmap/sync/synchronizer.hpp"
#include "tests/simulation/items.hpp"

namespace ifmap_v1::sim {

/// The client under test, as the simulated world sees it: the shipped Synchronizer over a real graph.
/// Subclasses stand between the two to break one of its rules.
class Subject {
 public:
  Subject(const sync::Policy& policy, std::uint64_t seed) : core_{graph_, policy, seed} {}
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;
  virtual ~Subject() = default;

  /// Starts from what `earlier` has left in its cache.
  void resume_from(const Subject& earlier, bool may_be_behind, TimePoint now) {
    db::Stage stage{graph_};
    const db::View view = earlier.graph_.read();
    view.for_each_item([&](const db::Item& item) { stage.update(item); });
    stage.commit();
    const sync::Provenance left = earlier.core_.baseline().provenance(now);
    sync::Provenance provenance = client::read_provenance(client::provenance_text(left)).value();
    provenance.marker = left.marker;
    provenance.may_be_behind = may_be_behind;
    core_.resume(provenance, view.counts().links == 0, now, now);
  }

  virtual void on_listing(const discovery::Listing& listing, TimePoint now) {
    core_.on_listing(listing, now);
  }
  virtual void on_entry(sync::SessionId id, const Entry& entry) { core_.on_entries(id, {&entry, 1}); }
  virtual void on_reply_end(sync::SessionId id, bool had_snapshot, TimePoint now) {
    core_.on_reply_end(id, had_snapshot, now);
  }
  virtual void on_open_reply(sync::SessionId id, std::optional<TimePoint> since) {
    core_.on_open_reply(id, since);
  }
  virtual void on_answer(sync::SessionId id, const sync::ProbeAnswer& answer, TimePoint now) {
    core_.on_answer(id, answer, now);
  }
  virtual void on_failure(sync::SessionId id, const Error& error, TimePoint now) {
    core_.on_failure(id, error, now);
  }
  virtual void on_setup_timeout(sync::SessionId id, const Error& error, TimePoint now) {
    core_.on_setup_timeout(id, error, now);
  }
  virtual void on_truth_reply(const sync::Ask& action, Result<sync::Reply> reply, TimePoint now) {
    core_.on_truth_reply(action.id, std::move(reply), now);
  }
  virtual std::vector<sync::Action> advance(TimePoint now) { return core_.advance(now); }
  virtual db::Difference commit(const sync::Commit& action, TimePoint now) {
    const db::Difference difference = action.stage->commit();
    core_.on_committed(difference, now);
    return difference;
  }
  [[nodiscard]] virtual Deadline deadline() const { return core_.deadline(); }

  [[nodiscard]] sync::Synchronizer& core() { return core_; }
  [[nodiscard]] virtual const Status& status() const { return core_.status(); }
  [[nodiscard]] std::size_t size() const { return graph_.read().counts().items(); }

  /// Read back through the public view.
  [[nodiscard]] virtual Contents contents() const { return contents_of(graph_.read()); }

  [[nodiscard]] const db::Graph& graph() const { return graph_; }

 private:
  db::Graph graph_;
  sync::Synchronizer core_;
};

template <class Kind>
std::unique_ptr<Subject> make(const sync::Policy& policy, std::uint64_t seed) {
  return std::make_unique<Kind>(policy, seed);
}

inline constexpr auto shipped_client = make<Subject>;

}  // namespace ifmap_v1::sim
