#pragma once

#include <utility>

#include "tests/simulation/subject.hpp"

namespace ifmap_v1::sim {

/// Contrail 3.2's policy, for comparison: it applies each reply as it comes, and audits at the later of 300 s
/// after a session's first reply and 45 s after its last. It returns to a lost server, and moves on after
/// three failures.
class ContrailModel final : public Subject {
 public:
  using Subject::Subject;

  void on_listing(const discovery::Listing& listing, TimePoint /*now*/) override {
    if (!listing.servers.empty()) servers_ = listing.servers;
  }

  void on_entry(sync::SessionId /*id*/, const Entry& entry) override {
    if (protocol::is_marker(entry.item.metadata)) return;
    const auto version = static_cast<Contents::Version>(std::stoul(entry.item.metadata.value.content));
    reply_.emplace_back(entry.item.peer ? std::stoul(entry.item.peer->name) : root_item,
                        entry.kind == EntryKind::deleted ? Contents::absent : version);
  }

  void on_reply_end(sync::SessionId /*id*/, bool had_snapshot, TimePoint now) override {
    for (const auto& [item, version] : std::exchange(reply_, {})) {
      graph_.set(item, version);
      refreshed_.set(item, version);
    }
    if (had_snapshot) audit_at_ = now + std::chrono::seconds{300};
    if (audit_at_) audit_at_ = std::max(*audit_at_, now + std::chrono::seconds{45});
    failures_ = 0;
    has_news_ = true;
  }

  void on_failure(sync::SessionId /*id*/, const Error& /*error*/, TimePoint now) override {
    reply_.clear();
    refreshed_ = {};
    audit_at_.reset();
    if (++failures_ % 3 == 0) ++choice_;
    connect_at_ = now + std::chrono::seconds{2};
  }

  void on_setup_timeout(sync::SessionId id, const Error& error, TimePoint now) override {
    on_failure(id, error, now);
  }

  std::vector<sync::Action> advance(TimePoint now) override {
    if (connect_at_ && now >= *connect_at_) {
      connect_at_.reset();
      server_ = servers_.at(choice_ % servers_.size()).url;
      return {sync::Subscribe{sync::SessionId{++last_id_}, server_, std::chrono::seconds{60}}};
    }
    if (audit_at_ && now >= *audit_at_) {
      audit_at_.reset();
      graph_ = refreshed_;
      has_news_ = true;
    }
    if (!std::exchange(has_news_, false)) return {};
    return {sync::Commit{server_}};
  }

  db::Difference commit(const sync::Commit& /*action*/, TimePoint /*now*/) override { return {}; }

  [[nodiscard]] Deadline deadline() const override { return earliest(connect_at_, audit_at_); }
  [[nodiscard]] Contents contents() const override { return graph_; }

 private:
  std::vector<discovery::Server> servers_;
  std::size_t choice_ = 0;
  std::string server_;
  std::uint64_t last_id_ = 0;
  int failures_ = 0;
  Deadline connect_at_ = TimePoint{};
  Deadline audit_at_;
  std::vector<std::pair<ItemNumber, Contents::Version>> reply_;
  Contents graph_;
  Contents refreshed_;
  bool has_news_ = false;
};

}  // namespace ifmap_v1::sim
