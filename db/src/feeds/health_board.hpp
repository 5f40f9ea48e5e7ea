#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>

#include "base/time.hpp"
#include "db/internal/access.hpp"

namespace ifmap_v1::db {

/// Where the feeds and work queues of one graph say how they are doing. Nothing is called under its lock, so
/// reading it waits for no commit, no executor and no callback.
class HealthBoard {
 public:
  /// A number of changes or keys, and when the oldest came.
  struct Pile {
    std::size_t size = 0;
    Deadline since;
  };

  struct Figures {
    Pile waiting;
    Pile in_hand;
    Deadline call_began;
    std::size_t failing = 0;
    bool synced = false;
  };

  /// One worker's place on the board.
  class Entry {
   public:
    /// `reach` is null unless it is a subgraph.
    Entry(std::shared_ptr<HealthBoard> board, std::string name, std::shared_ptr<const Reach> reach);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() { leave(); }

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool is_on(const HealthBoard& board) const { return board_.get() == &board; }

    template <class Change>
    void update(Change change) noexcept {
      const std::lock_guard lock{board_->mutex_};
      const bool was_synced = figures_.synced;
      change(figures_);
      if (figures_.synced != was_synced) board_->changed_.notify_all();
    }
    void count_error(std::string problem);
    /// For when the last error is mended, but an earlier one is not.
    void set_problem(std::string problem);

    [[nodiscard]] bool wait_until_synced(std::chrono::milliseconds timeout) const;
    /// It is no longer shown, but can still be updated.
    void leave() noexcept;

   private:
    friend class HealthBoard;
    void add_to(FeedHealth& sum, TimePoint now) const;

    std::shared_ptr<HealthBoard> board_;
    std::string name_;
    std::shared_ptr<const Reach> reach_;

    // The board's mutex guards these.
    std::optional<std::list<const Entry*>::iterator> place_;
    Figures figures_;
    std::string problem_;
    std::uint64_t errors_ = 0;
  };

  [[nodiscard]] Health health() const;
  [[nodiscard]] std::map<std::string, NamedSubgraph> named_subgraphs() const;
  [[nodiscard]] std::shared_ptr<const Reach> reach_named(std::string_view name) const;
  /// For when no graph will be confirmed any more.
  void end_waits();

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::list<const Entry*> entries_;
  // Not summed from the entries, because a total must not fall when a feed is dropped.
  std::map<std::string, std::uint64_t> feed_errors_;
  std::uint64_t subgraph_errors_ = 0;
  bool have_waits_ended_ = false;
};

}  // namespace ifmap_v1::db
