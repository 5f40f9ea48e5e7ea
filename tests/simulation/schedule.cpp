#include "tests/simulation/schedule.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <ranges>
#include <span>
#include <utility>

#include "tests/simulation/model.hpp"

namespace ifmap_v1::sim {
namespace {

using namespace std::chrono_literals;
using Time = std::chrono::milliseconds;
using std::to_string;

constexpr Time troubled_time = 1800s;

/// One transaction of the publisher's database. Its index is its generation.
struct Batch {
  Time at;
  Contents after;
  std::vector<ItemNumber> touched;
};

std::string listed(std::span<const ItemNumber> items) {
  std::string text;
  for (const ItemNumber item : items) text.append(text.empty() ? "" : ",").append(to_string(item));
  return text;
}

/// The commands that make `items` on a server what they are in `contents`.
std::string write(const std::string& server, std::span<const ItemNumber> items, const Contents& contents) {
  std::map<Contents::Version, std::vector<ItemNumber>> by_version;
  for (const ItemNumber item : items) by_version[contents[item]].push_back(item);
  std::string line;
  for (const auto& [version, group] : by_version) {
    line.append(line.empty() ? "" : "; ").append(version == Contents::absent ? "delete " : "add ");
    line.append(server).append(" ").append(listed(group));
    if (version > 1) line.append(" version ").append(to_string(version));
  }
  return line;
}

enum class Feeding : std::uint8_t { plain, with_digests, by_the_publisher };

class Author {
 public:
  explicit Author(std::uint64_t seed, Feeding feeding = Feeding::plain)
      : random_{seed}, extras_{~seed}, feeding_{feeding} {
    constexpr std::array<std::size_t, 10> cluster_sizes{1, 1, 2, 2, 2, 3, 3, 3, 3, 5};
    names_.resize(cluster_sizes.at(below(cluster_sizes.size())));
    for (std::size_t index = 0; index < names_.size(); ++index)
      names_[index] = {static_cast<char>('a' + index)};
    lies_ = one_in(5) || feeding != Feeding::plain;
    longest_marker_delay_ = one_in(3) ? 20s : 1s;
    schedule_.lines = {"set seed " + to_string(seed), one_in(2) ? "set order shuffled" : "set order given",
                       "servers" + all_names()};
  }

  Schedule compose(bool has_an_api) && {
    has_an_api_ = has_an_api;
    write_database();
    const std::optional<Time> power_cut =
        one_in(4) ? std::optional{between(100s, troubled_time)} : std::nullopt;
    for (const std::string& name : names_) feed(name, power_cut);
    if (feeding_ == Feeding::by_the_publisher) run_publisher();
    flap_discovery();
    pause_client();
    return std::move(*this).finish();
  }

  Schedule compose_with_late_publishers() && {
    has_an_api_ = is_healthy_ = true;
    write_database();
    for (const std::string& name : names_) {
      Time sent{};
      for (const Batch& batch : batches_ | std::views::drop(1)) {
        sent = std::max(sent, batch.at + between(1ms, 30s));
        at(sent, write(name, batch.touched, batch.after));
      }
      for (std::size_t left = below(4); left > 0; --left) at_any_time("kick " + name);
    }
    return std::move(*this).finish();
  }

 private:
  /// Adds the client and its API, and puts all in order.
  Schedule finish() && {
    if (has_an_api_) trouble_api();
    const Time start = has_an_api_ && one_in(4) ? between(1s, troubled_time) : 1ms;
    start_client(start);
    trouble_client(start);

    Time now{};
    for (auto& [time, line] : events_) {
      if (time > now)
        schedule_.lines.push_back("wait " + to_string((time - std::exchange(now, time)).count()) + "ms");
      schedule_.lines.push_back(std::move(line));
    }
    return std::move(schedule_);
  }

  /// The publisher's connection to one server.
  struct Feeder {
    std::string server;
    Time now{};
    std::size_t generation = 0;
    /// Between these the feed is stalled, while the server keeps answering.
    Time lag_start{};
    Time lag_end{};
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  Time between(Time least, Time most) {
    return least + Time{below(static_cast<std::size_t>((most - least).count()) + 1)};
  }
  /// Only one argument may be drawn in the call, because compilers evaluate them in different orders.
  void at(Time time, std::string line) { events_.emplace(time, std::move(line)); }
  void at_any_time(std::string line) { at(between(0s, troubled_time), std::move(line)); }

  [[nodiscard]] std::string all_names() const {
    std::string text;
    for (const std::string& name : names_) text += " " + name;
    return text;
  }

  std::vector<ItemNumber> shuffled_links(const Contents& contents) {
    std::vector<ItemNumber> items;
    for (ItemNumber item = root_item + 1; item < contents.end(); ++item) {
      if (contents.has(item) && !chain_.contains(item)) items.push_back(item);
    }
    std::ranges::shuffle(items, random_);
    return items;
  }

  /// Returns the last item, which the chain moves.
  ItemNumber choose_shape(ItemNumber last) {
    if (feeding_ == Feeding::by_the_publisher) return last;
    if (extras_() % 8 == 0) schedule_.lines.emplace_back("set bag 2-9");
    if (extras_() % 20 != 0 || names_.size() == 1 || is_healthy_) return last;
    chain_ = {last + 1, last + 301};
    schedule_.lines.push_back("set chain " + chain_items());
    schedule_.lines.push_back("limit-depth " + names_.back());
    return chain_.end - 1;
  }

  [[nodiscard]] std::string chain_items() const {
    return to_string(chain_.first) + "-" + to_string(chain_.end - 1);
  }

  /// Numbers are never reused, so whether a delete was false is never in doubt.
  void write_database() {
    ItemNumber last = one_in(8) ? 60 : 200 + below(300);
    last = choose_shape(last);
    Batch batch{};
    for (ItemNumber item = root_item; item <= last; ++item) batch.after.set(item, 1);
    batches_.push_back(batch);
    at({}, "add truth 1-" + to_string(last));
    seal();
    for (const std::string& name : names_) at({}, "add " + name + " 1-" + to_string(last));

    const Time longest_pause = one_in(3) ? 60s : 400s;
    while ((batch.at += between(1s, longest_pause)) < troubled_time) {
      const std::vector<ItemNumber> links = shuffled_links(batch.after);
      const std::size_t deletes = one_in(150) ? links.size() * 6 / 10 : below(3);
      const std::size_t edits = below(3);
      const std::size_t additions = deletes + edits > 0 && one_in(2) ? 0 : 1 + below(3);
      batch.touched.assign(links.begin(), links.begin() + static_cast<std::ptrdiff_t>(
                                                              std::min(deletes + edits, links.size() - 1)));
      for (std::size_t index = 0; index < batch.touched.size(); ++index) {
        const ItemNumber item = batch.touched[index];
        batch.after.set(item, index < deletes ? Contents::absent : batch.after[item] + 1);
      }
      for (std::size_t adds = additions; adds > 0; --adds)
        batch.after.set(batch.touched.emplace_back(++last), 1);
      at(batch.at, write("truth", batch.touched, batch.after));
      batches_.push_back(batch);
      seal();
    }
  }

  void seal() {
    if (feeding_ != Feeding::plain) at(batches_.back().at, "seal " + to_string(batches_.size() - 1));
  }

  void mark(const Feeder& feeder) {
    at(feeder.now, "mark " + feeder.server + " generation " + to_string(feeder.generation) +
                       (feeding_ == Feeding::plain ? "" : " digest"));
  }

  /// Under a digest, in two publishes.
  void send(const Feeder& feeder, const Batch& batch, Time sent) {
    const std::span<const ItemNumber> items = batch.touched;
    const std::size_t late = feeding_ == Feeding::plain ? 0 : items.size() / 2;
    at(sent, write(feeder.server, items.subspan(late), batch.after));
    if (late > 0) at(between(sent, feeder.now - 1ms), write(feeder.server, items.first(late), batch.after));
  }

  /// The publisher deletes valid items, and does nothing more until it has put them back. Returns when that
  /// is.
  Time delete_wrongly(const Feeder& feeder, Time start, Time limit) {
    const Contents& contents = batches_[feeder.generation].after;
    std::vector<ItemNumber> items = shuffled_links(contents);
    items.resize(1 + below(one_in(3) ? items.size() : std::min<std::size_t>(items.size(), 20)));
    at(start, "delete " + feeder.server + " " + listed(items));
    const Time end = start + between(1s, 300s);
    if (end < limit) at(end, write(feeder.server, items, contents));
    return end;
  }

  /// Publishes, each with its marker some time later, the batches that are due before `limit`.
  void follow(Feeder& feeder, Time limit) {
    while (feeding_ != Feeding::by_the_publisher && feeder.generation + 1 < batches_.size()) {
      const Batch& batch = batches_[feeder.generation + 1];
      Time sent = std::max(feeder.now, batch.at) + between(1ms, 2s);
      if (sent >= feeder.lag_start) sent = std::max(sent, feeder.lag_end);
      if (has_an_api_ && sent < limit && one_in(60)) sent = delete_wrongly(feeder, sent, limit);
      if (sent >= limit) return;
      feeder.now = std::min(sent + between(1ms, longest_marker_delay_), limit);
      send(feeder, batch, sent);
      ++feeder.generation;
      if (feeder.now < limit) mark(feeder);
    }
  }

  /// Root first and then in any order, in bursts with silences between them. It may be cut short at `limit`.
  void refill(Feeder& feeder, Time limit) {
    if (feeder.now >= limit) return;
    while (feeder.generation + 1 < batches_.size() && batches_[feeder.generation + 1].at <= feeder.now)
      ++feeder.generation;
    if (feeding_ == Feeding::by_the_publisher) {
      if (one_in(2)) mark(feeder);
      return;
    }
    const Contents& contents = batches_[feeder.generation].after;
    std::vector<ItemNumber> items = shuffled_links(contents);
    items.insert(items.begin(), root_item);

    const std::size_t bursts = 3 + below(10);
    const Time mean_silence =
        (one_in(4) ? between(240s, 600s) : between(10s, 240s)) / static_cast<Time::rep>(bursts);
    const std::size_t early_after = lies_ && one_in(2) ? below(bursts - 1) : bursts;
    for (std::size_t burst = 0; burst < bursts && feeder.now < limit; ++burst) {
      const std::size_t from = items.size() * burst / bursts;
      at(feeder.now,
         write(feeder.server, std::span{items}.subspan(from, (items.size() * (burst + 1) / bursts) - from),
               contents));
      if (burst == 0 && chain_.end > 0) at(feeder.now, "add " + feeder.server + " " + chain_items());
      if (burst == early_after) schedule_.has_early_marker = true;
      if (burst == early_after || burst + 1 == bursts) mark(feeder);
      if (burst + 1 < bursts) feeder.now += between(1ms, 2 * mean_silence);
    }
  }

  /// Outages of the server, and of its feed. Each may strike while it is still recovering from the last.
  void feed(const std::string& name, std::optional<Time> power_cut) {
    std::vector<Time> outages(below(4));
    for (Time& outage : outages) outage = between(5s, troubled_time);
    if (power_cut) outages.push_back(*power_cut);
    std::ranges::sort(outages);
    outages.push_back(Time::max());

    Feeder feeder{name};
    if (one_in(has_an_api_ ? 2 : 4)) {
      feeder.lag_start = between(0s, troubled_time);
      feeder.lag_end = feeder.lag_start + between(5s, has_an_api_ ? 1200s : 400s);
    }
    bool is_up = true;
    mark(feeder);
    follow(feeder, outages.front());
    for (std::size_t index = 0; index + 1 < outages.size(); ++index) {
      const Time next = outages[index + 1];
      feeder.now = outages[index];
      if (is_up && outages[index] != power_cut && one_in(6)) {
        schedule_.has_purge = true;
        at(feeder.now, "purge " + name + (one_in(2) ? " sparing marker" : ""));
        feeder.now += between(1ms, 10s);
      } else {
        at(feeder.now, "stop " + name);
        feeder.now += one_in(2) ? between(100ms, 5s) : between(5s, 120s);
        is_up = feeder.now < next;
        if (is_up) at(feeder.now, std::string{"restart "}.append(name).append("; register ").append(name));
        feeder.now += between(1ms, 60s);  // The publisher notices late.
      }
      refill(feeder, next);
      follow(feeder, next);
    }
    trouble_network(name);
    if (one_in(5)) {
      schedule_.has_clock_step = true;
      at_any_time("clock " + name + (one_in(4) ? " ahead" : " back") + " 3600s");
    }
    if (feeding_ != Feeding::plain) return lose_deletes(name);
    // An operator's slip, which also happens where the publisher sets no marker.
    if (one_in(20)) at_any_time("withdraw " + name + "; mark " + name + "; withdraw " + name);
  }

  void lose_deletes(const std::string& name) {
    for (std::size_t left = below(4); left > 0; --left)
      at_any_time("lose-deletes " + name + " " + to_string(1 + below(3)));
  }

  void run_publisher() {
    for (const std::string& name : names_) {
      at({}, "slow-publish " + name + " " + to_string(between(1ms, longest_marker_delay_).count()) + "ms");
      for (std::size_t left = below(3); left > 0; --left) {
        const std::string item = " " + to_string(root_item + below(60));
        const std::array<std::string, 3> slips{
            "withdraw " + name, std::string{"delete "}.append(name).append(item),
            std::string{"add "}.append(name).append(item).append(" version 99")};
        at_any_time(slips.at(below(slips.size())));
      }
    }
    at({}, "publisher starts");
    for (std::size_t left = below(3); left > 0; --left) {
      const Time crash = between(1s, troubled_time);
      at(crash, "publisher stops");
      at(crash + between(1ms, 120s), "publisher starts");
    }
  }

  void trouble_network(const std::string& name) {
    for (std::size_t left = below(3); left > 0; --left) {
      const Time start = between(0s, troubled_time);
      const std::string slow =
          std::string{"slow "}.append(name).append(" ").append(to_string(1 + below(60))).append("s");
      const std::string slow_subscribe = std::string{"slow-subscribe "}
                                             .append(name)
                                             .append(" ")
                                             .append(to_string(1 + below(150)))
                                             .append("s");
      const std::array<std::string, 8> troubles{
          "trickle " + name, "hang " + name,          "cut " + name, "kick " + name,
          "refuse " + name,  "drop-snapshot " + name, slow,          slow_subscribe};
      at(start, troubles.at(below(troubles.size())));
      at(start + between(1s, 200s), "heal " + name);
    }
    if (name == "a" && names_.size() > 1 && one_in(10) && chain_.end == 0) trickle_for_ever(name);
  }

  void trickle_for_ever(const std::string& name) {
    const Time start = between(0s, troubled_time);
    std::erase_if(events_,
                  [&](const auto& event) { return event.first >= start && event.second == "heal " + name; });
    at(start, "heal " + name + "; trickle " + name);
  }

  void pause_client() {
    for (std::size_t left = one_in(2) ? below(4) : 0; left > 0; --left) {
      const Time start = between(1s, troubled_time);
      at(start, "pause");
      at(start + between(1s, one_in(4) ? 1200s : 120s), "resume");
    }
  }

  void start_client(Time start) {
    std::erase_if(events_, [&](const auto& event) {
      return event.first <= start && (event.second == "pause" || event.second == "resume");
    });
    at(start, "start");
  }

  /// It is restarted, and starts from its cache, or it runs out of memory.
  void trouble_client(Time start) {
    constexpr std::array troubles{"start", "start", "exhaust", "exhaust in-a-commit"};
    const auto after = [this](Time time) { return time + Time{extras_() % troubled_time.count()}; };
    for (std::size_t left = extras_() % 3 == 0 ? 1 + (extras_() % 2) : 0; left > 0; --left) {
      const char* trouble = troubles.at(extras_() % troubles.size());
      if (const Time time = after(start); time < troubled_time) at(time, trouble);
    }
  }

  void trouble_api() {
    schedule_.lines.emplace_back("set api on");
    for (std::size_t left = below(8); left > 0; --left) {
      const Time start = one_in(10) ? Time{} : between(0s, troubled_time);
      const auto time_of = [&](Time most) { return to_string(between(1ms, most).count()) + "ms"; };
      const std::array<std::string, 5> troubles{"down", "filtered", "slow " + time_of(one_in(3) ? 120s : 5s),
                                                "lags " + time_of(45s),
                                                "remembers " + time_of(is_healthy_ ? 45s : 600s)};
      at(start, "api " + troubles.at(below(troubles.size())));
      at(start + between(1s, 900s), "api heals");
    }
  }

  void flap_discovery() {
    for (std::size_t left = below(3); left > 0; --left) {
      const Time start = between(1s, troubled_time);
      std::string line = "list";
      for (const std::string& name : names_) line += one_in(2) ? " " + name : "";
      at(start, line);
      at(start + between(1s, 120s), "list" + all_names());
    }
  }

  std::mt19937_64 random_;
  std::mt19937_64 extras_;  ///< For the shape of the graph and the troubles of the client's process.
  ItemRange chain_;
  Feeding feeding_;
  std::vector<std::string> names_;
  bool lies_ = false;
  bool has_an_api_ = false;
  bool is_healthy_ = false;
  Time longest_marker_delay_{};
  std::vector<Batch> batches_;
  std::multimap<Time, std::string> events_;
  Schedule schedule_;
};

}  // namespace

std::vector<std::string> Schedule::without_markers() const {
  std::vector<std::string> kept{"set end-of-rib quiet"};
  std::ranges::copy_if(lines, std::back_inserter(kept),
                       [](const std::string& line) { return !line.starts_with("mark "); });
  return kept;
}

std::vector<std::string> with_standby(std::vector<std::string> lines) {
  lines.insert(lines.begin(), "set standby on");
  return lines;
}

std::vector<std::string> without_client_troubles(std::vector<std::string> lines) {
  bool has_started = false;
  std::erase_if(lines, [&](const std::string& line) {
    return line.starts_with("exhaust") || line.starts_with("set bag") || line.starts_with("limit-depth") ||
           (line == "start" && std::exchange(has_started, true));
  });
  return lines;
}

std::vector<std::string> as_a_fetch(std::vector<std::string> lines, std::uint64_t seed) {
  std::erase_if(lines, [](const std::string& line) {
    return line == "start" || line == "pause" || line == "resume" || line.starts_with("exhaust");
  });
  std::vector<std::ptrdiff_t> waits;
  for (std::ptrdiff_t index = 0; const std::string& line : lines) {
    if (line.starts_with("wait")) waits.push_back(index);
    ++index;
  }
  lines.insert(lines.begin() + waits.at(std::mt19937_64{seed}() % waits.size()), "fetch");
  return lines;
}

Schedule make_schedule(std::uint64_t seed) { return Author{seed}.compose(false); }

std::vector<std::string> make_schedule_with_an_api(std::uint64_t seed) {
  std::vector<std::string> lines = Author{seed}.compose(true).without_markers();
  lines.erase(lines.begin());  // It needs no mode.
  return lines;
}

std::vector<std::string> make_schedule_with_late_publishers(std::uint64_t seed) {
  return Author{seed}.compose_with_late_publishers().lines;
}

std::vector<std::string> make_schedule_with_digests(std::uint64_t seed) {
  return Author{seed, seed % 2 == 1 ? Feeding::with_digests : Feeding::by_the_publisher}.compose(false).lines;
}

}  // namespace ifmap_v1::sim
