#pragma once

#include <mutex>
#include <utility>

#include "ifmap/discovery/source.hpp"

namespace ifmap_v1::discovery {

/// Lets a source's own thread call the listener, while another thread may stop it.
class GuardedListener {
 public:
  void set(Source::Listener listener) {
    const std::lock_guard lock{mutex_};
    listener_ = std::move(listener);
  }

  [[nodiscard]] bool is_set() const {
    const std::lock_guard lock{mutex_};
    return static_cast<bool>(listener_.on_listing);
  }

  void listing(Listing listing) const {
    const std::lock_guard lock{mutex_};
    if (listener_.on_listing) listener_.on_listing(std::move(listing));
  }

  void problem(std::string problem) const {
    const std::lock_guard lock{mutex_};
    if (listener_.on_problem) listener_.on_problem(std::move(problem));
  }

 private:
  mutable std::mutex mutex_;
  Source::Listener listener_;
};

}  // namespace ifmap_v1::discovery
