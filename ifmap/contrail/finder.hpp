#pragma once

#include <map>
#include <set>
#include <span>

#include "ifmap/contrail/api_session.hpp"

namespace ifmap_v1::contrail {

/// Finds the objects that the nodes of some items stand for, and judges the items by them.
class Finder {
 public:
  struct Finding {
    Existence existence = Existence::unknown;
    const db::Item* item = nullptr;  ///< As the API has it, if it does.
  };

  /// It makes all its requests here. `graph` gives the UUIDs, as do any id-perms among the items.
  Finder(ApiSession& api, const db::View& graph, std::span<const db::Item> items);

  /// For one of those items.
  Finding judge(const db::Item& item);
  /// The first reason for an unknown.
  [[nodiscard]] const std::string& doubt() const { return doubt_; }

 private:
  using Names = std::set<std::string>;

  void look_up(const std::string& type, const Names& names, std::set<std::string> uuids);
  /// These two take out of `names` what they have settled.
  void read(const std::string& type, ApiSession::Uuids uuids, Names& names);
  void look_up_by_listing(const std::string& type, Names& names);
  void look_up_by_name(const std::string& type, Names names);
  void look_for_back_references(const std::string& type, const Names& names);
  [[nodiscard]] Finding judge_link(const db::Item& link) const;
  void note_doubt(const std::string& why);

  ApiSession* api_;
  const db::View* graph_;
  // A node that is in neither of these two is in doubt.
  std::map<db::NodeId, ApiObject> objects_;
  std::set<db::NodeId> gone_;
  std::set<db::NodeId> unattached_;
  std::string doubt_;
};

}  // namespace ifmap_v1::contrail
