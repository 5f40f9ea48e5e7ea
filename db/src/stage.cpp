#include "ifmap/db/stage.hpp"

#include <stdexcept>

#include "db/internal/id_perms.hpp"
#include "db/src/edit.hpp"
#include "db/src/overlay.hpp"

namespace ifmap_v1::db {

/// An overlay, and the rules for when it may be used. It reads only the version that it has pinned, and so
/// takes no lock. Local edits make newer versions, in which the servers' items keep their slots.
class Stage::Impl {
 public:
  Impl(GraphState& graph, std::uint64_t revision)
      : graph_{&graph},
        revision_{revision},
        next_commit_{graph.next_commit},
        overlay_{graph.versions.latest()} {}

  Overlay& overlay() { return overlay_; }

  /// What is half written must never be committed. So a write that fails ends the stage.
  template <class Write>
  void write(Write change) {
    check_writable();
    try {
      change(overlay_);
    } catch (...) {
      overlay_.restart(graph_->versions.latest());
      has_failed_ = true;
      throw;
    }
  }

  Difference commit(const StandingPtr& standing) {
    check_writable();
    const Difference difference = overlay_.pending();
    if (difference.empty()) {
      overlay_.restart(publish_only(standing));
      return difference;
    }
    // The graph holds the next record, and so does this stage. Any further holder may want to be rebased.
    const bool has_followers = next_commit_.use_count() > 2;
    auto following = has_followers ? std::make_shared<CommitRecord>() : next_commit_;
    CommitRecord record;
    overlay_.restart(
        publish(standing, has_followers && overlay_.visible().remote_items() > 0 ? &record : nullptr));
    *next_commit_ = std::move(record);
    graph_->next_commit = next_commit_ = std::move(following);
    revision_ = ++graph_->revision;
    return difference;
  }

  void keep_missing() {
    write([](Overlay& overlay) { overlay.keep_missing(); });
    kept_at_ = revision_;
  }

  void keep_as(const Impl& other) {
    other.check_writable();
    write([&](Overlay& overlay) { overlay.keep_as(other.overlay_); });
    kept_at_ = revision_;
  }

  void stop_keeping() {
    if (overlay_.kept().size() > 0) write([](Overlay& overlay) { overlay.stop_keeping(); });
  }

  /// A slot may come to hold another item at a commit, but not while its item is kept.
  [[nodiscard]] std::uint64_t fingerprint() const {
    const std::uint64_t revision = overlay_.kept().size() > 0 ? kept_at_ : graph_->revision;
    return scrambled(overlay_.missing().fingerprint() + overlay_.kept().fingerprint() + revision);
  }

  void rebase() {
    if (revision_ == graph_->revision) return stop_keeping();
    if (revision_ + 1 == graph_->revision) ++revision_;  // If it is further behind, write() refuses it.
    write([this](Overlay& overlay) { overlay.rebase(graph_->versions.latest(), *next_commit_); });
    next_commit_ = graph_->next_commit;
  }

 private:
  void check_writable() const {
    if (has_failed_) throw std::logic_error{"the stage has lost items, because memory ran out"};
    if (revision_ != graph_->revision)
      throw std::logic_error{"another stage has been committed since this one"};
  }

  VersionPtr publish_only(const StandingPtr& standing) {
    Edit edit{*graph_};
    edit.set_standing(standing);
    return edit.publish();
  }

  /// `record` may be null.
  VersionPtr publish(const StandingPtr& standing, CommitRecord* record) {
    Edit edit{*graph_};
    edit.set_standing(standing);
    Draft& different = overlay_.different_draft();
    VersionPtr published;
    // Only the first commit adopts. A stage's blocks have epoch 0, so they are not freed while any older view
    // is open, and a graph that was emptied and refilled ten times would be kept ten times.
    if (revision_ == 0 && edit.is_graph_empty()) {
      edit.adopt(different.store());
      edit.set_digest(overlay_.digest_to_commit());
      published = edit.publish();
      different.disown();
    } else if (different.memory() <= largest_to_copy) {
      published = copy_into(edit, record, [](Slot /*copied*/) {});
    } else {
      write([&](Overlay& /*overlay*/) {
        published = copy_into(edit, record, [&](Slot copied) { different.erase(copied); });
      });
    }
    return published;
  }

  template <class AfterItem>
  VersionPtr copy_into(Edit& edit, CommitRecord* record, AfterItem after_item) {
    overlay_.different().for_each_item([&](Slot item) {
      const Slot written = edit.put_remote(overlay_.different(), item);
      if (record != nullptr) add_to(*record, written, item);
      after_item(item);
    });
    overlay_.missing().for_each([&](Slot item) {
      edit.erase_remote(item);
      if (record != nullptr) record->items.push_back(item);
    });
    edit.set_digest(overlay_.digest_to_commit());
    return edit.publish();
  }

  void add_to(CommitRecord& record, Slot in_graph, Slot in_difference) const {
    record.items.push_back(in_graph);
    if (!overlay_.different().is_bag(in_difference)) return;
    overlay_.different().for_each_in_bag(in_difference, [&](std::string_view value, std::int64_t count) {
      record.bag_changes[in_graph].push_back({std::string{value}, count});
    });
  }

  /// A larger difference gives up each item as the graph takes it, so that its values are never held twice.
  static constexpr std::size_t largest_to_copy = std::size_t{4} << 20U;

  GraphState* graph_;
  std::uint64_t revision_;
  std::uint64_t kept_at_ = 0;  ///< A revision.
  std::shared_ptr<CommitRecord> next_commit_;
  Overlay overlay_;
  bool has_failed_ = false;
};

Stage::Stage(Graph& graph) : graph_{graph.state_.get()}, revision_{graph_->revision} {}
Stage::Stage(Stage&&) noexcept = default;
Stage& Stage::operator=(Stage&&) noexcept = default;
Stage::~Stage() = default;

/// Marking a million items as missing takes tens of milliseconds, which must not delay a failover's first
/// request.
Stage::Impl& Stage::impl() const {
  if (!impl_) impl_ = std::make_unique<Impl>(*graph_, revision_);
  return *impl_;
}

void Stage::expect(std::span<const Item* const> items) const {
  const Overlay& overlay = impl().overlay();
  overlay.visible().prefetch(items, Store::Purpose::comparing);
  overlay.different().prefetch(items, Store::Purpose::adding);
}

void Stage::update(const Item& item) {
  impl().write([&](Overlay& overlay) { overlay.update(item); });
}

void Stage::remove(const Item& item) {
  impl().write([&](Overlay& overlay) { overlay.remove(item); });
}

void Stage::keep_missing() { impl().keep_missing(); }
void Stage::keep_as(const Stage& other) { impl().keep_as(other.impl()); }
void Stage::stop_keeping() { impl().stop_keeping(); }
std::size_t Stage::kept() const { return impl_ ? impl_->overlay().kept().size() : 0; }

std::optional<Difference> Stage::commit(std::chrono::milliseconds /*patience*/) {
  return Access::commit(*this, {.is_confirmed = true});
}

Difference Access::commit(Stage& stage, Standing standing) {
  return stage.impl().commit(std::make_shared<const Standing>(std::move(standing)));
}

void Stage::rebase() {
  if (impl_) {
    impl_->rebase();
  } else {
    revision_ = graph_->revision;
  }
}

Difference Stage::pending() const { return impl().overlay().pending(); }
Digest Stage::digest() const { return impl().overlay().digest(); }
Stage::Usage Stage::usage() const { return impl().overlay().usage(); }

std::size_t Stage::size() const {
  const Overlay& overlay = impl().overlay();
  const Difference difference = overlay.pending();
  return overlay.visible().remote_items() + difference.added - difference.deleted;
}

bool Stage::has_links(const NodeId& node) const {
  const Overlay& overlay = impl().overlay();
  const auto any_link = [&](const Store& store, auto counts) {
    const Slot slot = store.find(key_of(node));
    bool is_found = false;
    if (slot == no_slot) return false;
    store.scan_links(slot, std::nullopt, [&](const Edge& edge) {
      is_found = counts(edge.item);
      return !is_found;
    });
    return is_found;
  };
  const auto stays = [&](Slot link) { return overlay.visible().is_remote(link) && !overlay.lacks(link); };
  return any_link(overlay.different(), [](Slot) { return true; }) || any_link(overlay.visible(), stays);
}

bool Stage::would_change(const Item& item) const { return impl().overlay().would_change(item); }

std::vector<Item> Stage::updated_items() const {
  const Store& store = impl().overlay().different();
  std::vector<Item> items;
  store.for_each_item([&](Slot item) { items.push_back(name_of(store.item_key(item))); });
  return items;
}

std::vector<NodeIdentity> Stage::updated_nodes() const {
  const Store& store = impl().overlay().different();
  std::vector<NodeIdentity> nodes;
  store.for_each_node([&](Slot node) {
    if (store.degree(node) == 0) return;
    const Slot perms = store.find_property(node, id_perms);
    nodes.push_back({id_of(store.node_key(node)), perms == no_slot ? std::nullopt : store.uuid_of(perms)});
  });
  return nodes;
}

bool Stage::is_missing(const Item& item) const {
  const Overlay& overlay = impl().overlay();
  return overlay.lacks(overlay.visible().find(key_of(item)));
}

std::map<std::string, std::size_t> Stage::missing_by_type() const {
  const Overlay& overlay = impl().overlay();
  std::map<std::string, std::size_t> counts;
  for (const MissingItems* items : {&overlay.missing(), &overlay.kept()}) {
    for (const auto& [type, count] : items->by_type()) {
      if (count > 0) counts[std::string{overlay.visible().symbol_name(type)}] += count;
    }
  }
  return counts;
}

std::vector<Item> Stage::missing_items(const DeletesPage& page) const {
  const Overlay& overlay = impl().overlay();
  const Store& store = overlay.visible();
  std::vector<Item> items;
  std::size_t skipped = 0;
  const auto take = [&](Slot item) {
    if (items.size() == page.limit) return false;
    if (!page.type.empty() && store.symbol_name(store.type_of(item)) != page.type) return true;
    if (skipped++ < page.offset) return true;
    Metadata& metadata = items.emplace_back(name_of(store.item_key(item))).metadata;
    metadata.cardinality = store.is_bag(item) ? Cardinality::multi : Cardinality::single;
    metadata.value = store.value(item);
    return true;
  };
  overlay.missing().scan(take);
  overlay.kept().scan(take);
  return items;
}

Losses Access::losses(const Stage& stage) {
  const Overlay& overlay = stage.impl().overlay();
  Losses losses;
  losses.version_ = overlay.base();
  for (const MissingItems* items : {&overlay.missing(), &overlay.kept()})
    items->for_each([&](Slot item) { losses.items_.push_back(item); });
  if (losses.items_.empty()) return losses;
  overlay.different().for_each_node([&](Slot written) {
    const Slot node = overlay.visible().find(overlay.different().node_key(written));
    if (node != no_slot && overlay.different().degree(written) > 0) losses.written_nodes_.push_back(node);
  });
  return losses;
}

std::uint64_t Stage::missing_fingerprint() const { return impl().fingerprint(); }

bool Stage::misses_the_same(const Stage& other) const {
  return impl().overlay().missing() == other.impl().overlay().missing();
}

void Stage::await_missing() { impl().overlay().await_missing(); }
std::size_t Stage::awaited() const { return impl().overlay().missing().awaited(); }

}  // namespace ifmap_v1::db
