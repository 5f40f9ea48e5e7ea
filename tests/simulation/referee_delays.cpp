// The part of Referee that checks how long the client takes.

#include "tests/simulation/referee.hpp"

namespace ifmap_v1::sim {

using namespace std::chrono_literals;

void Referee::measure_staleness(Duration time) {
  if (!world_.has_started() || visible_ == world_.truth()) return;
  const auto is_current = [this](const auto& entry) {
    const Server::Faults& faults = entry.second.faults;
    return !faults.hung_since && !faults.trickles && !faults.refuses_logins &&
           entry.second.state().contents == world_.truth();
  };
  outcome_.stale += time;
  if (world_.is_paused() || std::ranges::none_of(world_.servers(), is_current)) return;
  outcome_.needlessly_stale += time;
  if (!world_.database().is_troubled()) outcome_.stale_despite_answers += time;
}

/// No hold, refill or dispute may delay what the source says of other items. Without a source, the same goes
/// for the additions and edits of any server.
void Referee::check_changes_flow(Duration time) {
  if (!world_.has_started() || world_.is_paused()) return;
  const bool has_a_source =
      std::ranges::any_of(sessions_, [](const auto& each) { return each.second.is_source; });
  // A source of truth that is late may be disputing live deletes. One that has been silent has left those of
  // the window without proof, so that they add up to a hold.
  const Database::Faults& api = world_.database().faults;
  const bool may_be_held =
      asks_the_truth() && has_api_been_troubled_ && world_.subject().status().state == State::held;
  const bool may_api_object =
      may_be_held || api.lag > 0s || api.lag_of_deletes > 0s ||
      std::ranges::count(world_.subject().status().disputes, Doubt::truth_objects, &Dispute::cause) > 0;
  for (auto& [name, session] : sessions_) {
    std::erase_if(session.undisputed_deletes, [&](const auto& entry) {
      return !visible_.has(entry.first) || session.told->contents.has(entry.first) || !session.is_source ||
             may_api_object;
    });
    if ((has_a_source && !session.is_source) || !must_be_followed(name, session)) continue;
    check_news_flow(session, time);
    // An answer about earlier deletes gives the source of truth another 2 s.
    // A delete that it cannot tell of waits with those that have come since, for as long as it answers those.
    const bool waits_for_later_ones =
        std::ranges::any_of(session.undisputed_deletes, [](const auto& entry) { return entry.second == 0s; });
    for (auto& [item, delay] : session.undisputed_deletes) {
      if (waits_for_later_ones && world_.database().hides(item)) delay = {};
      require((delay += time) <= (asks_the_truth() ? 4s + time_in_line(2s) : 0s),
              "Flow: a live delete that nothing disputes has been delayed", item);
    }
  }
}

/// Whether the client has a graph, and no reason to take nothing from this server.
bool Referee::must_be_followed(const std::string& name, const Session& session) const {
  const Server& server = world_.servers().at(name);
  if (visible_.size() == 0 || !session.told || session.reply_open_since || server.faults.hung_since ||
      session.has_withdrawn_its_marker)
    return false;
  const std::optional<Marker> marker = session.told->valid_marker();
  if (!marker) return !session.told->marker && (asks_the_truth() || script_.chosen_mode() == EndOfRib::quiet);
  if (session.distortion.postdates_an_earlier_one) return false;
  if (marker->digest &&
      session.told->contents != world_.database().sealed(marker->generation.value()).contents)
    return false;
  if (marker->digest && server.has_left_deletes_unreported()) return false;
  return marker->generation > generation_ || (marker->generation == generation_ && session.is_source);
}

std::vector<ItemNumber> Referee::news_of(const Session& session) const {
  const Contents& told = session.told.value().contents;
  std::vector<ItemNumber> news;
  for (ItemNumber item = root_item; item < told.end(); ++item) {
    if (told[item] > past_.newest[item] && told[item] == world_.truth()[item] &&
        !world_.shape().bag.contains(item))
      news.push_back(item);
  }
  return news;
}

/// Behind three other questions. One that takes longer than `patience` is not waited for.
Duration Referee::time_in_line(Duration patience) const { return 3 * std::min(slowest_answer_, patience); }

/// A source of truth gets 5 s to object to a value, and as long again after an answer about others. One that
/// is late may object to what is right.
void Referee::check_news_flow(Session& session, Duration time) const {
  std::map<ItemNumber, Duration> earlier = std::exchange(session.delayed_news, {});
  for (const ItemNumber item : has_api_lagged_ ? std::vector<ItemNumber>{} : news_of(session)) {
    if (wrongly_deleted_.contains(item)) continue;
    require((session.delayed_news[item] = earlier[item] + time) <=
                (was_api_lately_troubled() ? 10s + time_in_line(5s) : 0s),
            "Flow: an addition or an edit that nothing disputes has been delayed", item);
  }
}

void Referee::check_kept_items_are_asked_about(Duration time) {
  const auto could_be_asked_about = [this](const auto& entry) {
    const Session& session = entry.second;
    return session.is_source && !session.reply_open_since && !session.has_withdrawn_its_marker &&
           difference_to(session.told->contents).deleted > 0;
  };
  if (world_.is_paused() || world_.has_an_open_question(true) ||
      !std::ranges::any_of(sessions_, could_be_asked_about))
    return;
  kept_without_a_question_ += time;
  require(kept_without_a_question_ <= 60s, "Truth: it kept items for a minute without asking");
}

void Referee::check_staleness_is_noticed(Duration time) {
  auto earlier = std::exchange(unnoticed_, {});
  if (!world_.has_started() || world_.is_paused() || visible_ == world_.truth()) return;
  const Status& status = world_.subject().status();
  const bool says_all_is_well = status.state == State::synced && status.disputes.empty();
  // One slow answer puts the next sweep off by two minutes.
  if (!says_all_is_well || has_been_released_ || world_.now() < api_troubled_until_ + 240s) return;
  for (ItemNumber item = root_item + 1; item < std::max(visible_.end(), world_.truth().end()); ++item) {
    if (visible_[item] == world_.truth()[item] || world_.shape().bag.contains(item)) continue;
    const std::tuple key{item, visible_[item], world_.truth()[item]};
    require((unnoticed_[key] = earlier[key] + time) <= 120s,
            "Truth: it has not noticed a stale item in two minutes", item);
  }
}

}  // namespace ifmap_v1::sim
