#include "tests/simulation/script.hpp"

#include <array>
#include <charconv>
#include <stdexcept>

#include <fmt/format.h>

#include "ifmap/contrail_config.hpp"

namespace ifmap_v1::sim {
namespace {

using std::chrono::milliseconds;

[[noreturn]] void refuse(std::string_view what, std::string_view text) {
  throw std::invalid_argument{std::string{what} + " '" + std::string{text} + "'"};
}

std::string_view word(std::span<const std::string_view> words, std::size_t index) {
  if (index >= words.size()) throw std::invalid_argument{"a command lacks an argument"};
  return words[index];
}

std::uint64_t number(std::string_view text) {
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || stop != text.end()) refuse("bad number", text);
  return value;
}

milliseconds duration(std::string_view text) {
  if (text.ends_with("ms")) return milliseconds{number(text.substr(0, text.size() - 2))};
  if (!text.ends_with('s')) refuse("bad time", text);
  return std::chrono::seconds{number(text.substr(0, text.size() - 1))};
}

/// "1-3,7" is 1, 2, 3 and 7.
std::vector<ItemNumber> items(std::string_view text) {
  std::vector<ItemNumber> all;
  for (const std::string_view range : split(text, ',')) {
    const std::size_t dash = range.find('-');
    const ItemNumber last = number(dash == std::string_view::npos ? range : range.substr(dash + 1));
    for (ItemNumber item = number(range.substr(0, dash)); item <= last; ++item) all.push_back(item);
  }
  return all;
}

/// The word after `key`, if there is one.
std::optional<std::string_view> option(std::span<const std::string_view> words, std::string_view key) {
  const auto found = std::ranges::find(words, key);
  if (found == words.end()) return std::nullopt;
  return word(words, static_cast<std::size_t>(found - words.begin()) + 1);
}

Marker marker(std::span<const std::string_view> words, const Database& database) {
  Marker result{std::string{option(words, "database").value_or("")}};
  if (const auto generation = option(words, "generation")) result.generation = number(*generation);
  if (!words.empty() && words.back() == "digest")
    result.digest = database.sealed(result.generation.value_or(database.last_generation())).digest;
  if (const auto other = option(words, "digest-of")) result.digest = database.sealed(number(*other)).digest;
  return result;
}

std::string describe(const StandbyStatus& standby) {
  return (standby.server.empty() ? "none" : standby.server) + " " +
         (standby.ready ? "ready" : standby.reason) + ", differs in " +
         std::to_string(standby.differing_items);
}

std::string describe(const TruthStatus& truth) {
  return "keeps " + std::to_string(truth.kept) + ", " + std::to_string(truth.unattached) + " unattached, " +
         (truth.problem.empty() ? "it answers" : truth.problem);
}

/// Its typed fields.
std::string describe(const Status& status) {
  std::string text{status.ground ? to_string(*status.ground)
                                 : to_string(status.doubt.value_or(Doubt::no_marker))};
  for (const Remedy remedy : status.remedies) text.append(" ").append(to_string(remedy));
  text += status.disputes.empty() ? ", no disputes" : "";
  for (const Dispute& dispute : status.disputes)
    text += fmt::format(", {} {}", dispute.items, to_string(dispute.cause));
  if (const std::optional<Move>& move = status.last_move)
    text += fmt::format(", left {} {}", move->from, to_string(move->cause));
  return text;
}

std::string describe(const PublishedServer& server) {
  constexpr std::array states{"connecting", "reading", "publishing", "current", "ahead"};
  return fmt::format(
      "{} at {}, sent +{} -{} in {} requests, {}", states.at(static_cast<std::size_t>(server.state)),
      server.generation ? std::to_string(*server.generation) : "none", server.updates, server.deletes,
      server.requests, server.last_error ? server.last_error->message : "no error");
}

std::string description_of(std::string_view what, const Status& status) {
  if (what == "standby") return describe(status.standby.value());
  if (what == "status") return describe(status);
  if (what == "api") return describe(status.truth.value());
  if (what != "reason") refuse("cannot expect", what);
  return status.reason;
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    std::string_view part = text.substr(start, end - start);
    part.remove_prefix(std::min(part.find_first_not_of(' '), part.size()));
    if (!part.empty()) parts.push_back(part.substr(0, part.find_last_not_of(' ') + 1));
    start = end + 1;
  }
  return parts;
}

void Script::run(std::string_view line) {
  if (line.starts_with("for ")) return repeat(line);
  for (const std::string_view command : split(line, ';')) run_command(command);
}

void Script::repeat(std::string_view line) {
  const std::size_t colon = line.find(':');
  for (const ItemNumber value : items(word(split(line.substr(0, colon), ' '), 3))) {
    std::string body{line.substr(colon + 1)};
    for (std::size_t at = body.find('N'); at != std::string_view::npos; at = body.find('N'))
      body.replace(at, 1, std::to_string(value));
    for (const std::string_view command : split(body, ';')) run_command(command);
  }
}

void Script::run_command(std::string_view command) {
  const std::vector<std::string_view> all = split(command, ' ');
  const std::string_view verb = all.front();
  const Words words = Words{all}.subspan(1);
  if (verb == "wait") return world_->run_for(duration(word(words, 0)));
  if (verb == "start") return world_->start(make_subject_(sync::Policy{options_}, seed_), !words.empty());
  if (verb == "fetch") return fetch();
  if (verb == "exhaust")
    return words.empty() ? world_->exhaust_memory() : world_->exhaust_memory_in_a_commit(true);
  if (verb == "pause") return world_->pause();
  if (verb == "resume") return world_->resume();
  if (verb == "set") return set(words);
  if (verb == "servers" || verb == "list") return list(words);
  if (verb == "api") return trouble_api(words);
  if (verb == "seal") return seal(number(word(words, 0)));
  if (verb == "publisher") return control_publisher(word(words, 0));
  if (verb == "expect") return expect(words);
  if (verb == "move") return world_->move_to(std::string{word(words, 0)});
  if (verb == "release") return world_->release(std::string{word(words, 0)}, number(word(words, 1)));
  for (const std::string_view name : split(word(words, 0), ','))
    change(verb, std::string{name}, words.subspan(1));
}

void Script::fetch() {
  sync::Policy policy{options_};
  policy.is_single_fetch = true;
  world_->fetch(make_subject_(policy, seed_));
}

void Script::set(Words words) {
  const std::string_view name = word(words, 0);
  const std::string_view value = word(words, 1);
  if (name == "end-of-rib") {
    static const std::map<std::string_view, EndOfRib> modes{
        {"marker", EndOfRib::marker}, {"quiet", EndOfRib::quiet}, {"none", EndOfRib::none}};
    options_.end_of_rib = chosen_mode_ = modes.at(value);
  } else if (name == "config") {
    options_ = read_contrail_config(std::string_view{value.begin(), words.back().end()}).value().client;
  } else if (name == "hold-time") {
    options_.hold_time = duration(value);
    has_a_hold_time_ = true;
  } else if (name == "chain" || name == "bag") {
    const std::vector<ItemNumber> listed = items(value);
    Shape& shape = world_->database().shape;
    ItemRange& range = name == "bag" ? shape.bag : shape.chain;
    range = {listed.front(), listed.back() + 1};
  } else if (name == "max-delete-percent") {
    options_.max_delete_percent = static_cast<double>(number(value));
  } else if (name == "delete-window") {
    options_.delete_window = duration(value);
  } else if (name == "standby") {
    options_.standby = value == "on";
  } else if (name == "api") {
    const std::shared_ptr<SourceOfTruth> owned_by_the_world{std::shared_ptr<void>{}, &world_->database()};
    options_.source_of_truth = value == "on" ? owned_by_the_world : nullptr;
  } else if (name == "order") {
    listing_.ordered = value != "shuffled";
  } else if (name == "seed") {
    seed_ = number(value);
  } else {
    refuse("unknown setting", name);
  }
}

void Script::list(Words names) {
  listing_.servers.clear();
  for (const std::string_view each : names) {
    const std::string name{each};
    world_->server(name);
    listing_.servers.push_back({name, registrations_[name]});
  }
  world_->list(listing_);
}

void Script::trouble_api(Words words) {
  Database::Faults& faults = world_->database().faults;
  const std::string_view fault = word(words, 0);
  world_->on_api_changed();
  if (fault == "down") {
    faults.is_down = true;
  } else if (fault == "filtered") {
    faults.is_filtered = true;
  } else if (fault == "chokes-on") {
    faults.fatal_item = number(word(words, 1));
  } else if (fault == "slow") {
    faults.answer_time = duration(word(words, 1));
  } else if (fault == "lags") {
    faults.lag = duration(word(words, 1));
  } else if (fault == "remembers") {
    faults.lag_of_deletes = duration(word(words, 1));
  } else if (fault == "detaches") {
    for (const ItemNumber item : items(word(words, 1))) world_->database().detach(item);
  } else if (fault == "heals") {
    faults = {};
  } else {
    refuse("unknown fault", fault);
  }
}

void Script::seal(std::uint64_t generation) {
  world_->database().seal(generation);
  if (world_->publisher() != nullptr) world_->publisher()->follow_database();
}

void Script::control_publisher(std::string_view command) {
  if (command == "stops") return world_->stop_publisher();
  if (command != "starts") refuse("a publisher cannot", command);
  world_->start_publisher(seed_);
}

void Script::expect_of_publisher(Words words) {
  if (world_->publisher() == nullptr) throw std::runtime_error{"no publisher is running"};
  const std::string text = describe(world_->publisher()->status(std::string{word(words, 0)}));
  if (text.find(std::string_view{word(words, 1).begin(), words.back().end()}) == std::string::npos)
    throw std::runtime_error{"the publisher says: " + text};
}

void Script::expect(Words words) {
  const std::string_view what = word(words, 0);
  if (what == "publisher") return expect_of_publisher(words.subspan(1));
  const Subject& subject = world_->subject();
  if (what == "graph") {
    const Contents held = subject.contents();
    const std::vector<ItemNumber> wanted =
        word(words, 1) == "empty" ? std::vector<ItemNumber>{} : items(words[1]);
    if (held.size() == wanted.size() &&
        std::ranges::all_of(wanted, [&](ItemNumber item) { return held[item] != Contents::absent; }))
      return;
    throw std::runtime_error{"the graph holds other items, " + std::to_string(held.size()) + " in all"};
  }
  if (what == "sessions" || what == "questions") {
    const Status& status = subject.status();
    const std::uint64_t count =
        what == "sessions" ? status.counters.sessions_opened : status.truth.value().questions;
    if (count >= items(word(words, 1)).front() && count <= items(words[1]).back()) return;
    throw std::runtime_error{"there were " + std::to_string(count) + " " + std::string{what}};
  }
  if (what == "version") {
    const Contents::Version version = subject.contents()[number(word(words, 1))];
    if (version == number(word(words, 2))) return;
    throw std::runtime_error{"the item is at version " + std::to_string(version)};
  }
  if (what == "age") {
    const Duration age = world_->now() - subject.status().stale_since.value_or(world_->now());
    if (std::chrono::floor<std::chrono::seconds>(age) == duration(word(words, 1))) return;
    throw std::runtime_error{"the graph is " + in_seconds(age) + " old"};
  }
  const std::string text = description_of(what, subject.status());
  if (text.find(std::string_view{word(words, 1).begin(), words.back().end()}) == std::string::npos)
    throw std::runtime_error{"the " + std::string{what} + " is: " + text};
}

void Script::change(std::string_view command, const std::string& name, Words words) {
  if (name != "truth" && !world_->servers().contains(name)) refuse("unknown server", name);
  if (change_items(command, name, words)) return;
  Server& server = world_->server(name);
  if (command == "mark") return server.mark(marker(words, world_->database()), world_->stamp());
  if (command == "withdraw") return server.mark(std::nullopt, world_->stamp());
  if (command == "clock") return server.step_clock(duration(word(words, 1)) * (words[0] == "back" ? -1 : 1));
  if (command == "limit-depth") {
    server.leaves_out = world_->shape().too_deep();
    return;
  }
  if (command == "register") {
    for (discovery::Server& listed : listing_.servers) {
      if (listed.url == name) listed.registration = ++registrations_[name];
    }
    return world_->list(listing_);
  }
  if (command == "purge") {
    if (option(words, "sparing") != "marker") server.mark(std::nullopt, world_->stamp());
    for (ItemNumber item = server.state().contents.end(); item-- > root_item;)
      server.put(item, Contents::absent, world_->stamp());
    return;
  }
  change_faults(command, server, words);
  if (command == "restart" && option(words, "with")) change_items("add", name, words.subspan(1));
}

bool Script::change_items(std::string_view command, const std::string& name, Words words) {
  if (command != "add" && command != "edit" && command != "delete") return false;
  Server* server = name == "truth" ? nullptr : &world_->server(name);
  const Contents& contents = server != nullptr ? server->state().contents : world_->truth();
  for (const ItemNumber item : items(word(words, 0))) {
    Contents::Version version = Contents::absent;
    if (command == "add")
      version = static_cast<Contents::Version>(number(option(words, "version").value_or("1")));
    if (command == "edit") version = contents[item] + 1;
    if (server != nullptr) {
      server->put(item, version, world_->stamp());
    } else {
      world_->database().set(item, version);
    }
  }
  return true;
}

void Script::change_faults(std::string_view command, Server& server, Words words) {
  Server::Faults& faults = server.faults;
  if (command == "stop" || command == "restart") {
    server.wipe();
    faults.is_down = command == "stop";
  } else if (command == "kick") {
    server.end_sessions();
  } else if (command == "hang") {
    faults.hung_since = faults.hung_since.value_or(world_->now());
  } else if (command == "refuse") {
    faults.refuses_logins = true;
  } else if (command == "cut") {
    faults.cuts_next_reply = true;
  } else if (command == "drop-snapshot") {
    faults.drops_next_snapshot = true;
  } else if (command == "trickle") {
    faults.trickles = true;
  } else if (command == "slow") {
    faults.reply_time = duration(word(words, 0));
  } else if (command == "slow-subscribe") {
    faults.subscribe_time = duration(word(words, 0));
  } else if (command == "slow-publish") {
    faults.publish_time = duration(word(words, 0));
  } else if (command == "lose-deletes") {
    faults.unreported_deletes = number(word(words, 0));
  } else if (command == "embedded") {
    server.is_embedded = true;
  } else if (command == "relay") {
    server.relayed_ground = word(words, 0);
  } else if (command == "cut-off") {
    faults.cut_off_since = world_->now();
  } else if (command == "heal") {
    faults = {.is_down = faults.is_down, .publish_time = faults.publish_time};
  } else {
    refuse("unknown command", command);
  }
}

}  // namespace ifmap_v1::sim
