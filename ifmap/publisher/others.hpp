#pragma once

#include <cstdint>
#include <unordered_map>

#include "ifmap/db/digest.hpp"

namespace ifmap_v1::publisher {

/// The items that other publishers have on a server. There may be a million, so only hashes are kept.
class Others {
 public:
  [[nodiscard]] std::size_t size() const { return items_.size(); }
  /// How many of them we have another value for.
  [[nodiscard]] std::size_t contested() const { return contested_; }
  [[nodiscard]] std::size_t memory() const { return size() * 64; }

  void update(const db::Item& item) {
    Held& held = items_[name_of(item)];
    held.values = item.metadata.cardinality == db::Cardinality::single ? 1 : held.values + 1;
    held.last_value = db::Digest::of(item);
  }

  void remove(const db::Item& item) {
    const auto found = items_.find(name_of(item));
    if (found == items_.end() || --found->second.values > 0) return;
    set_contested(found->second, false);
    items_.erase(found);
  }

  /// Whether publishing this value would replace one of theirs. If so, it notes whether the two differ.
  bool stand_in_for(const db::Item& ours) {
    if (items_.empty() || ours.metadata.cardinality != db::Cardinality::single) return false;
    const auto found = items_.find(name_of(ours));
    if (found == items_.end()) return false;
    set_contested(found->second, found->second.last_value != db::Digest::of(ours));
    return true;
  }

  /// We no longer have a value for this item.
  void cede(const db::Item& item) {
    if (const auto found = items_.find(name_of(item)); found != items_.end())
      set_contested(found->second, false);
  }

 private:
  struct Held {
    db::Digest last_value;
    std::size_t values = 0;
    bool is_contested = false;
  };

  static std::uint64_t name_of(const db::Item& item) {
    return db::Digest::of({item.node, item.peer, {item.metadata.name, item.metadata.xml_namespace}}).sum;
  }

  void set_contested(Held& held, bool is_contested) {
    if (held.is_contested) --contested_;
    if (is_contested) ++contested_;
    held.is_contested = is_contested;
  }

  std::unordered_map<std::uint64_t, Held> items_;
  std::size_t contested_ = 0;
};

}  // namespace ifmap_v1::publisher
