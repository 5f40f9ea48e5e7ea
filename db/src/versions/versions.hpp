#pragma once

#include <memory>
#include <mutex>

#include "db/src/versions/reclaimer.hpp"

namespace ifmap_v1::db {

/// One state of a graph. It never changes, and stays readable for as long as it is held, by any thread.
class Version {
 public:
  Version(const Store& store, Epoch epoch, std::shared_ptr<Reclaimer> reclaimer)
      : store_{store}, epoch_{epoch}, reclaimer_{std::move(reclaimer)} {
    reclaimer_->on_born(epoch_);
  }
  Version(const Version&) = delete;
  Version& operator=(const Version&) = delete;
  ~Version() { reclaimer_->on_died(epoch_); }

  [[nodiscard]] const Store& store() const { return store_; }
  [[nodiscard]] Epoch epoch() const { return epoch_; }

 private:
  Store store_;
  Epoch epoch_;
  std::shared_ptr<Reclaimer> reclaimer_;
};

using VersionPtr = std::shared_ptr<const Version>;

/// The line of a graph's versions. Any thread may take the latest, and one at a time may add the next.
class Versions {
 public:
  /// A version that nobody else can see yet, and that can be dropped without a trace.
  struct Next {
    VersionPtr version;
    Reclaimer::Retired retired;
  };

  [[nodiscard]] VersionPtr latest() const {
    const std::lock_guard lock{mutex_};
    return latest_;
  }
  [[nodiscard]] std::size_t pinned_memory() const { return reclaimer_->retired_memory(); }

  /// `retired` are the blocks of the latest version that `store` does not have.
  [[nodiscard]] Next prepare(const Store& store, Epoch epoch, std::vector<Block*> retired) const {
    Next next{std::make_shared<const Version>(store, epoch, reclaimer_), {}};
    next.retired.push_back(std::move(retired));
    return next;
  }

  void publish(Next next) noexcept {
    reclaimer_->on_succeeded(latest_->epoch(), next.version->store(), std::move(next.retired));
    const std::lock_guard lock{mutex_};
    latest_.swap(next.version);
  }

 private:
  std::shared_ptr<Reclaimer> reclaimer_ = std::make_shared<Reclaimer>();
  mutable std::mutex mutex_;  ///< Held only to copy or swap the pointer.
  VersionPtr latest_ = std::make_shared<const Version>(Store{}, 1, reclaimer_);
};

}  // namespace ifmap_v1::db
