#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

namespace ifmap_v1::l2gw {

/// Which of a device's switches has which tunnel key. The schema lets two have the same one, which joins
/// their tenants, and which some devices answer by refusing every later commit.
class TunnelKeys {
 public:
  /// An empty key is none.
  void set(const std::string& name, const std::string& key, bool is_ours = true) {
    if (const auto old = key_of_.extract(name)) holders_[old.mapped()].erase({!is_ours, name});
    if (key.empty()) return;
    key_of_[name] = key;
    holders_[key].insert({!is_ours, name});
  }

  [[nodiscard]] std::string of(const std::string& name) const {
    const auto found = key_of_.find(name);
    return found == key_of_.end() ? "" : found->second;
  }

  /// The switch that keeps `key` from the one of this name, if any. Of several that have it already, it is
  /// the first of ours that keeps it.
  [[nodiscard]] std::optional<std::string> rival(const std::string& name, const std::string& key) const {
    const auto found = holders_.find(key);
    if (found == holders_.end() || found->second.empty() || found->second.begin()->name == name)
      return std::nullopt;
    return found->second.begin()->name;
  }

 private:
  struct Holder {
    bool is_anothers;
    std::string name;

    auto operator<=>(const Holder&) const = default;
  };

  std::map<std::string, std::string> key_of_;
  std::map<std::string, std::set<Holder>> holders_;
};

}  // namespace ifmap_v1::l2gw
