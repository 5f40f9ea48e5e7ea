#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>

#include "base/http/url.hpp"
#include "base/number.hpp"
#include "ifmap/introspection/refusal.hpp"

namespace ifmap_v1::introspection {

/// Empty if it is not given.
inline std::string parameter(const http::Target& target, std::string_view name) {
  const auto found = target.query.find(name);
  return found == target.query.end() ? std::string{} : found->second;
}

inline std::size_t limit_in(const http::Target& target) {
  constexpr std::size_t most = 10'000;
  const std::string text = parameter(target, "limit");
  const std::size_t limit = text.empty() ? 100 : number_in<std::size_t>(text).value_or(0);
  if (limit == 0 || limit > most) throw Refusal{400, "limit must be from 1 to " + std::to_string(most)};
  return limit;
}

/// The first `limit` of all that is offered and comes after a cursor. It needs no index and no full sort, and
/// the cursor, being a key, stays right while the graph changes.
template <class Handle, std::size_t Parts>
class Page {
 public:
  /// Only the last part may hold a colon.
  using Key = std::array<std::string_view, Parts>;

  explicit Page(const http::Target& target) : limit_{limit_in(target)}, cursor_{parameter(target, "after")} {
    std::string_view rest = cursor_;
    for (std::size_t part = 0; part + 1 < Parts; ++part) {
      after_.at(part) = rest.substr(0, rest.find(':'));
      rest.remove_prefix(std::min(after_.at(part).size() + 1, rest.size()));
    }
    after_.back() = rest;
  }
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;
  ~Page() = default;

  void offer(const Key& key, Handle handle) {
    ++total_;
    if (!cursor_.empty() && key <= after_) return;
    if (first_.size() > limit_ && key > first_.rbegin()->first) return;
    first_.emplace(key, handle);
    if (first_.size() > limit_ + 1) first_.erase(std::prev(first_.end()));
  }

  boost::json::object reply(std::string_view name, const auto& to_json) {
    boost::json::value next;
    if (first_.size() > limit_) {
      first_.erase(std::prev(first_.end()));
      std::string cursor;
      for (const std::string_view part : first_.rbegin()->first) cursor.append(":").append(part);
      next = cursor.substr(1);
    }
    boost::json::array elements;
    for (const auto& [key, handle] : first_) elements.push_back(to_json(handle));
    return {{"total", total_}, {"next", std::move(next)}, {name, std::move(elements)}};
  }

 private:
  std::size_t limit_;
  std::string cursor_;
  Key after_;
  /// With one more than the limit, which shows that there is a next page.
  std::multimap<Key, Handle> first_;
  std::size_t total_ = 0;
};

}  // namespace ifmap_v1::introspection
