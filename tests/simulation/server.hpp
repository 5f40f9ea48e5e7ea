#pragma once

#include <vector>

#include "ifmap/entry.hpp"
#include "ifmap/protocol/marker_item.hpp"
#include "tests/simulation/items.hpp"

namespace ifmap_v1::sim {

/// One change on a server, on its way to a subscriber.
struct Update {
  EntryKind kind;
  ItemNumber item;  ///< marker_item for the marker.
  Contents::Version version;
  Timestamp time;
  Marker marker = {};
  bool is_unreported = false;
  Contents::Version replaces = Contents::absent;
};

inline constexpr ItemNumber marker_item = 0;

inline Entry entry_of(const Update& update, const Shape& shape = {}) {
  return {.kind = update.kind,
          .item = update.item == marker_item ? protocol::marker_item(update.marker, config_root())
                                             : item_of(update.item, update.version, shape),
          .timestamp = update.time};
}

/// An IF-MAP server reduced to its state and its log of changes.
class Server {
 public:
  struct Faults {
    bool is_down = false;
    bool refuses_logins = false;
    bool cuts_next_reply = false;
    bool drops_next_snapshot = false;
    bool trickles = false;  ///< No reply to a poll ends, and none times out.
    std::optional<TimePoint> hung_since;
    std::optional<TimePoint> cut_off_since;  ///< Of a relay.
    Duration reply_time{};
    Duration subscribe_time{};
    Duration publish_time{};
    std::size_t unreported_deletes = 0;  ///< So many of the next ones.
  };

  /// How a stepped clock has made a snapshot lie about what came after the marker.
  struct Distortion {
    bool hides_a_later_write = false;
    bool postdates_an_earlier_one = false;
  };

  /// A version of Contents::absent deletes. `time` is the true one, whatever the server's clock says.
  void put(ItemNumber item, Contents::Version version, Timestamp time) {
    const bool is_delete = version == Contents::absent;
    if (faults.is_down || (is_delete && !state_.contents.has(item))) return;
    if (leaves_out && leaves_out->contains(item)) return;
    log_.push_back({is_delete ? EntryKind::deleted : EntryKind::updated, item,
                    is_delete ? state_.contents[item] : version, time + clock_error_});
    if (!is_delete) log_.back().replaces = state_.contents[item];
    if (is_delete && faults.unreported_deletes > 0) {
      --faults.unreported_deletes;
      log_.back().is_unreported = true;
    }
    state_.contents.set(item, version);
    if (item == root_item) state_.marker_is_outdated = true;
    written_at_.resize(std::max(written_at_.size(), item + 1));
    written_at_[item] = {time, time + clock_error_};
  }

  /// Without a marker it withdraws.
  void mark(const std::optional<Marker>& marker, Timestamp time) {
    if (faults.is_down || (!marker && !state_.marker)) return;
    log_.push_back({marker ? EntryKind::updated : EntryKind::deleted, marker_item, 1, time + clock_error_,
                    marker.value_or(Marker{})});
    state_.marker = marker;
    state_.marker_is_outdated = false;
    marked_at_ = {time, time + clock_error_};
  }

  void wipe() {
    state_ = {};
    log_.clear();
    faults.hung_since.reset();
    end_sessions();
  }

  void step_clock(std::chrono::milliseconds by) { clock_error_ += by; }
  void end_sessions() { ++life_; }
  /// A session dies when this changes.
  [[nodiscard]] unsigned life() const { return life_; }
  [[nodiscard]] const ServerState& state() const { return state_; }
  [[nodiscard]] const std::vector<Update>& log() const { return log_; }

  /// The marker comes first, which is the worst place for a client that trusts it too soon.
  [[nodiscard]] std::vector<Update> snapshot() const {
    std::vector<Update> all;
    if (state_.marker) all.push_back({EntryKind::found, marker_item, 1, marked_at_.stamp, *state_.marker});
    for (ItemNumber item = state_.contents.end(); item-- > root_item;) {
      if (const auto version = state_.contents[item])
        all.push_back({EntryKind::found, item, version, written_at_[item].stamp});
    }
    return all;
  }

  [[nodiscard]] Distortion distortion() const {
    Distortion found;
    for (ItemNumber item = root_item; state_.marker && item < state_.contents.end(); ++item) {
      const bool is_later = written_at_[item].truly > marked_at_.truly;
      const bool seems_later = written_at_[item].stamp > marked_at_.stamp;
      if (state_.contents[item] == Contents::absent || is_later == seems_later) continue;
      (is_later ? found.hides_a_later_write : found.postdates_an_earlier_one) = true;
    }
    return found;
  }

  [[nodiscard]] bool has_left_deletes_unreported() const {
    return std::ranges::any_of(log_, &Update::is_unreported);
  }

  [[nodiscard]] bool has_had(ItemNumber item, Timestamp since) const {
    return state_.contents[item] != Contents::absent && written_at_[item].truly < since;
  }

  // NOLINTBEGIN(*-non-private-member-variables-in-classes): scripts set them freely
  Faults faults;
  bool is_embedded = false;
  std::optional<std::string> relayed_ground;  ///< Nothing unless it is a relay.
  std::optional<ItemRange> leaves_out;        ///< Nothing unless it limits the depth of a subscription.
                                              // NOLINTEND(*-non-private-member-variables-in-classes)

 private:
  struct Moment {
    Timestamp truly;
    Timestamp stamp;
  };

  ServerState state_;
  std::vector<Moment> written_at_;
  Moment marked_at_;
  std::chrono::milliseconds clock_error_{};
  std::vector<Update> log_;
  unsigned life_ = 0;
};

}  // namespace ifmap_v1::sim
