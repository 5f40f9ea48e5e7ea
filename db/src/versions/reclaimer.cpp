#include "db/src/versions/reclaimer.hpp"

#include <iterator>

namespace ifmap_v1::db {

Reclaimer::~Reclaimer() { newest_.for_each_block(0, free_block); }

void Reclaimer::on_born(Epoch version) {
  const std::lock_guard lock{mutex_};
  live_.try_emplace(version);
}

void Reclaimer::on_succeeded(Epoch version, const Store& successor, Retired retired) noexcept {
  std::size_t memory = 0;
  for (const std::vector<Block*>& lot : retired) {
    for (const Block* block : lot) memory += block->memory();
  }
  retired_memory_ += memory;
  const std::lock_guard lock{mutex_};
  newest_ = successor;
  Retired& waiting = live_.find(version)->second;
  waiting.splice(waiting.end(), retired);
}

void Reclaimer::on_died(Epoch version) noexcept {
  std::unique_lock lock{mutex_};
  Retired retired = std::move(live_.extract(version).mapped());
  while (!retired.empty()) {
    const std::optional<Epoch> older = newest_before(version);
    // Without the lock, so that a commit never waits for a reader that frees. `older` may die meanwhile.
    lock.unlock();
    free_all_unread(retired, older);
    lock.lock();
    if (!older || !live_.contains(*older)) continue;
    Retired& waiting = live_.find(*older)->second;
    waiting.splice(waiting.end(), retired);
  }
}

std::optional<Epoch> Reclaimer::newest_before(Epoch version) const {
  const auto newer = live_.lower_bound(version);
  if (newer == live_.begin()) return std::nullopt;
  return std::prev(newer)->first;
}

void Reclaimer::free_all_unread(Retired& retired, std::optional<Epoch> reader) noexcept {
  std::size_t freed = 0;
  for (std::vector<Block*>& lot : retired) {
    std::erase_if(lot, [&](Block* block) {
      if (reader && block->birth <= *reader) return false;
      freed += block->memory();
      free_block(block);
      return true;
    });
  }
  retired.remove_if([](const std::vector<Block*>& lot) { return lot.empty(); });
  retired_memory_ -= freed;
}

}  // namespace ifmap_v1::db
