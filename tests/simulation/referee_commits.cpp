// The part of Referee that checks what a commit has done.

#include "tests/simulation/referee.hpp"

namespace ifmap_v1::sim {

void Referee::check_commit(const std::string& server, const Contents& after, db::Difference reported) {
  const Session& session = sessions_.at(server);
  require(reported == difference_to(after), "G5: it reported something other than the difference");
  if (rules_.require_whole_generations) return check_whole_generation(after);
  require(session.told.has_value(), "G1: it committed half a snapshot");
  const ServerState& told = session.told.value();
  for (ItemNumber item = root_item; item < std::max(visible_.end(), after.end()); ++item) {
    require(after[item] == told.contents[item] || after[item] == visible_[item],
            "G1: an item is not what the server had after a whole reply", item);
  }
  if (is_released_ || has_been_released_) return;

  const bool hides_a_reload =
      session.distortion.hides_a_later_write && told.marker == session.snapshot_marker;
  const std::optional<Marker> marker = hides_a_reload ? told.marker : told.valid_marker();
  require(marker || asks_the_truth() || script_.chosen_mode() == EndOfRib::quiet,
          "G2: it committed a server that is not confirmed");
  require(!marker || marker->generation || !generation_, "G4: it took a marker without a generation");
  check_no_rollback(session, after);
  if (marker && marker->generation) check_generation(session, *marker, after);
  if (asks_the_truth()) check_values_against_the_truth(session, after);
  if (asks_the_truth()) return check_against_the_truth(session, after);
  if (!marker) check_quiet_wait(server, after);
  check_hold(after);
}

/// There is no allowance here, for a stepped clock or for anything else.
void Referee::check_whole_generation(const Contents& after) {
  const std::optional<Marker>& marker = world_.subject().status().marker;
  require(marker && after == world_.database().sealed(marker->generation.value()).contents,
          "Digest: the graph is not a whole generation");
  require(std::exchange(generation_, marker->generation) <= marker->generation,
          "G4: it moved to an older generation");
  check_history(after);
}

void Referee::check_no_rollback(const Session& session, const Contents& after) const {
  for (ItemNumber item = root_item; item < after.end(); ++item) {
    if (after[item] == visible_[item] || !after.has(item)) continue;
    // Nothing ties a value of a bag to another version of it.
    const bool is_another_value =
        world_.shape().bag.contains(item) && past_.seen_deleted[item] != after[item];
    // The source of truth outranks the history even when it is wrong, and is not asked about bags. While it
    // is silent, a source may undo its own deletes.
    const bool is_excused =
        is_another_value || has_api_kept_deleted_items_ ||
        (session.deleted.contains(item) && (was_api_lately_troubled() || world_.shape().bag.contains(item)));
    require(!past_.seen_deleted.has(item) || (asks_the_truth() ? is_excused : is_another_value),
            "G4: it brought a deleted item back, which it had seen deleted", item);
    require(after[item] > visible_[item] || !past_.replaced.contains({item, after[item]}),
            "G4: it went back to an older value, which it had seen replaced", item);
  }
}

void Referee::check_hold(const Contents& after) const {
  require(!is_bare_root(after), "Hold: it committed a bare root");
  require(!is_mass_delete(after) || script_.has_a_hold_time(),
          "Hold: it committed a mass delete without proof");
}

void Referee::check_generation(const Session& session, const Marker& marker, const Contents& after) {
  require(marker.generation >= generation_, "G4: it moved to an older generation");
  if (rules_.forbid_false_deletes && !is_fooled_by_a_clock(session)) check_history(after);
  if (std::exchange(generation_, marker.generation) != marker.generation)
    generation_came_in_a_snapshot_ = generation_hides_a_write_ = false;
  if (marker == session.snapshot_marker) {
    generation_came_in_a_snapshot_ = true;
    generation_hides_a_write_ = generation_hides_a_write_ || session.distortion.hides_a_later_write;
  }
}

void Referee::check_against_the_truth(const Session& session, const Contents& after) const {
  const Contents& truth = world_.truth();
  for (ItemNumber item = root_item; item < truth.end(); ++item) {
    if (!truth.has(item) || after.has(item)) continue;
    require(!visible_.has(item) || (session.deleted.contains(item) &&
                                    (was_api_lately_troubled() || world_.shape().bag.contains(item))),
            "G2: it deleted what the source of truth has", item);
    require(visible_.size() > 0 || !truth_at_the_start_.value().has(item) ||
                world_.shape().bag.contains(item) || item == root_item,
            "Truth: it was ready with part of the graph");
  }
}

/// Unless the API has been troubled during the session, it has had the time to contradict any of these.
void Referee::check_values_against_the_truth(const Session& session, const Contents& after) const {
  if (api_troubled_until_ >= session.subscribed_at) return;
  for (ItemNumber item = root_item; item < after.end(); ++item) {
    if (after[item] == visible_[item] || !after.has(item) || world_.shape().bag.contains(item)) continue;
    require(after[item] > visible_[item], "G4: it went back to a value that the source of truth has replaced",
            item);
    require(after[item] != session.outdated_in_its_snapshot[item],
            "G4: it took from a snapshot what the source of truth has replaced or deleted", item);
  }
}

/// Of a server that only its silence confirms.
void Referee::check_quiet_wait(const std::string& name, const Contents& after) const {
  const Session& session = sessions_.at(name);
  bool needs_silence = visible_.size() == 0;
  for (ItemNumber item = root_item; item < visible_.end(); ++item) {
    if (!visible_.has(item) || after.has(item) || session.deleted.contains(item)) continue;
    needs_silence = true;
    require(!session.quiet_at || !world_.servers().at(name).has_had(item, *session.quiet_at),
            "G2: a wait ended before what had arrived was read");
  }
  if (!needs_silence) return;
  require(session.quiet_at.has_value(), "G2: a wait ended that the client or the server had slept through");
  require(session.unattended_for <= blind_spot, "G2: a wait ended while the server hung");
}

/// An item's life is a rising version and then a delete, and numbers are given out in order and only once.
void Referee::check_history(const Contents& after) const {
  for (ItemNumber item = root_item; item < std::max(visible_.end(), after.end()); ++item) {
    const bool is_valid = world_.truth()[item] != Contents::absent;
    if (after[item] == Contents::absent) {
      require(visible_[item] == Contents::absent || !is_valid,
              "G2: it deleted a valid item under a truthful marker", item);
    } else if (visible_[item] == Contents::absent) {
      require(is_valid || item >= past_.newest.end(), "G4: it brought a deleted item back", item);
    } else {
      require(after[item] >= visible_[item], "G4: it went back to an older value", item);
    }
  }
}

/// The exception that docs/publishers.md makes for a clock that has stepped, and no more.
bool Referee::is_fooled_by_a_clock(const Session& session) const {
  const std::optional<Marker> marker = session.told.value().marker;
  if (marker != session.snapshot_marker)
    return generation_hides_a_write_ && marker.value().generation == generation_;
  if (session.distortion.hides_a_later_write && session.told->marker_is_outdated) return true;
  if (marker.value().generation != generation_) return false;
  return generation_hides_a_write_ ||
         (generation_came_in_a_snapshot_ && session.distortion.postdates_an_earlier_one);
}

db::Difference Referee::difference_to(const Contents& after) const {
  db::Difference difference;
  const auto count = [&](bool was_there, bool is_there) {
    if (!was_there) return ++difference.added;
    return ++(is_there ? difference.changed : difference.deleted);
  };
  const ItemRange bag = world_.shape().bag;
  bool has_bag_changed = false;
  for (ItemNumber item = root_item; item < std::max(visible_.end(), after.end()); ++item) {
    if (visible_[item] == after[item]) continue;
    if (bag.contains(item)) {
      has_bag_changed = true;
    } else {
      count(visible_.has(item), after.has(item));
    }
  }
  if (has_bag_changed) count(visible_.count(bag) > 0, after.count(bag) > 0);
  return difference;
}

std::size_t Referee::real_size(const Contents& contents) const {
  const std::size_t in_the_bag = contents.count(world_.shape().bag);
  return contents.size() - in_the_bag + std::min<std::size_t>(in_the_bag, 1);
}

bool Referee::is_bare_root(const Contents& contents) const {
  return contents.size() == contents.count(world_.shape().bag) + (contents.has(root_item) ? 1 : 0);
}

/// In one commit, or together with those of the window.
bool Referee::is_mass_delete(const Contents& after) const {
  const auto is_too_many = [](std::size_t lost, std::size_t of) { return lost >= 100 && lost * 4 > of; };
  const std::size_t deletes = difference_to(after).deleted;
  const auto is_too_far_below = [&](const auto& earlier) {
    const auto [time, size] = earlier;
    return time >= world_.now() - delete_window && is_too_many(size - std::min(size, real_size(after)), size);
  };
  return deletes > 0 &&
         (is_too_many(deletes, real_size(visible_)) || std::ranges::any_of(past_.sizes, is_too_far_below));
}

}  // namespace ifmap_v1::sim
