#pragma once

#include <charconv>
#include <memory>

#include "ifmap/client/provenance_text.hpp"
#include "ifmap/sync/synchronizer.hpp"
#include "tests/simulation/model.hpp"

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
  void resume_from(const Subject& earlier, TimePoint now) {
    db::Stage stage{graph_};
    const db::View view = earlier.graph_.read();
    view.for_each_item([&](const db::Item& item) { stage.update(item); });
    stage.commit();
    const sync::Provenance left = earlier.core_.baseline().provenance(now);
    sync::Provenance provenance = client::read_provenance(client::provenance_text(left)).value();
    provenance.marker = left.marker;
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
  virtual void on_existence(sync::SessionId id, Result<SourceOfTruth::Answer> answer, TimePoint now) {
    core_.on_existence(id, std::move(answer), now);
  }
  virtual void on_lacking(sync::SessionId id, Result<std::vector<db::Item>> answer, TimePoint now) {
    core_.on_lacking(id, std::move(answer), now);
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

  static Contents contents_of(const db::View& view) {
    Contents read;
    const std::optional<db::Node> root = view.find("config-root", "root");
    if (!root) return read;
    const auto number = [](std::string_view text) {
      unsigned value = 0;
      std::from_chars(text.begin(), text.end(), value);
      return value;
    };
    if (const auto perms = root->property("id-perms")) read.set(root_item, number(perms->content));
    for (const db::Metadata& property : root->properties()) {
      const std::string_view value = property.value.content;
      if (property.name == "tag") read.set(number(value), number(value.substr(value.find('.') + 1)));
    }
    const std::vector<db::Link> at_the_root = root->links();
    for (const db::Link link : at_the_root.size() == view.counts().links ? at_the_root : view.links()) {
      const auto [one, other] = link.ends();
      read.set(std::max(number(one.name()), number(other.name())), number(link.value().content));
    }
    return read;
  }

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
