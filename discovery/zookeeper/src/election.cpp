#include <algorithm>
#include <mutex>
#include <random>
#include <utility>

#include <boost/algorithm/hex.hpp>

#include "base/number.hpp"
#include "discovery/zookeeper/src/keeper.hpp"
#include "discovery/zookeeper/src/nodes.hpp"

namespace ifmap_v1::zookeeper {
namespace {

/// What ZooKeeper has appended to a name. Nothing for a node that is no candidate.
std::optional<std::uint64_t> sequence_of(std::string_view name) {
  constexpr std::size_t digits = 10;
  return name.size() > digits ? number_in<std::uint64_t>(name.substr(name.size() - digits)) : std::nullopt;
}

/// A seat may be named after anything in a graph, and a node may not.
std::string node_name_for(const std::string& seat) {
  if (seat.empty()) throw std::invalid_argument{"an election needs a seat"};
  std::string name;
  for (const char byte : seat) {
    const bool is_safe =
        byte > ' ' && byte <= '~' && byte != '/' && byte != '%' && (byte != '.' || !name.empty());
    if (is_safe) name += byte;
    if (!is_safe) boost::algorithm::hex(std::string{byte}, std::back_inserter(name += '%'));
  }
  return name;
}

}  // namespace

/// One candidate's place in the queue of ephemeral nodes under a path. The first leads.
class Ballot {
 public:
  Ballot(const Options& options, const Candidate& candidate)
      : path_{Address{options.address}.path() + "/" + node_name_for(candidate.seat)},
        is_protected_{has_digest(options)},
        candidate_{candidate} {}

  void make_right(zhandle_t* handle) {
    const auto [term, candidacy] = current_term();
    // With the session in it, the name tells after a lost reply whether the node was made.
    const std::string prefix =
        unique_ + "-" + std::to_string(static_cast<std::uint64_t>(zoo_client_id(handle)->client_id)) + "-";
    const std::string current = prefix + std::to_string(candidacy) + "-";
    for (;;) {
      std::vector<std::string> queue = read_queue(handle);
      keep_one(handle, queue, prefix, current);
      if (candidacy == 0) return report({});
      const auto ours =
          std::ranges::find_if(queue, [&](const std::string& name) { return name.starts_with(current); });
      if (ours != queue.begin() || queue.empty()) announce(std::nullopt, term);
      if (ours == queue.end()) {
        create_node(handle, path_ + "/" + current, candidate_.name, ZOO_EPHEMERAL_SEQUENTIAL, is_protected_);
        continue;
      }
      const std::optional<Stat> own = watch(handle, *ours);
      if (!own) continue;
      if (own->ephemeralOwner != zoo_client_id(handle)->client_id)
        throw Trouble{path_ + "/" + *ours + " belongs to another session"};
      // Only the one before us is watched, so a leader's going wakes one candidate.
      if (ours != queue.begin() && !watch(handle, *std::prev(ours))) continue;
      if (ours == queue.begin()) announce(static_cast<std::uint64_t>(own->czxid), term);
      return report({});
    }
  }

  /// The session may expire unheard while we are away, so leading ends here.
  void on_disconnect() {
    const std::lock_guard lock{mutex_};
    ++term_;
    set_token(std::nullopt);
  }

  /// Returns whether that is news.
  bool set_standing(bool is_standing) {
    const std::lock_guard lock{mutex_};
    if (std::exchange(is_standing_, is_standing) == is_standing) return false;
    ++term_;
    if (is_standing) ++candidacy_;
    set_token(std::nullopt);
    return true;
  }

  void report(const std::string& problem) {
    const std::lock_guard lock{mutex_};
    if (std::exchange(reported_, problem) != problem && candidate_.on_report) candidate_.on_report(problem);
  }

  void withdraw() {
    const std::lock_guard lock{mutex_};
    set_token(std::nullopt);
    candidate_.on_leadership = {};
    candidate_.on_report = {};
  }

 private:
  [[nodiscard]] std::vector<std::string> read_queue(zhandle_t* handle) const {
    std::vector<std::string> names =
        children_of(handle, path_, Watch::no).value_or(std::vector<std::string>{});
    std::erase_if(names, [](const std::string& name) { return !sequence_of(name); });
    std::ranges::sort(names, {}, sequence_of);
    return names;
  }

  /// Nothing if the node has gone. Unlike asking whether it exists, reading it then leaves no watch behind.
  [[nodiscard]] std::optional<Stat> watch(zhandle_t* handle, const std::string& name) const {
    const std::string path = path_ + "/" + name;
    Stat stat{};
    char unused = 0;
    int length = 0;
    const int code = zoo_get(handle, path.c_str(), 1, &unused, &length, &stat);
    if (code == ZNONODE) return std::nullopt;
    require(code, path);
    return stat;
  }

  /// Deletes our nodes of earlier candidacies, and any second one that a lost reply has left.
  void keep_one(zhandle_t* handle, std::vector<std::string>& queue, const std::string& ours,
                const std::string& current) const {
    std::vector<std::string> kept;
    for (bool has_one = false; std::string & name : queue) {
      const bool stays =
          !name.starts_with(ours) || (name.starts_with(current) && !std::exchange(has_one, true));
      const std::string path = std::string{path_}.append("/").append(name);
      if (stays) {
        kept.push_back(std::move(name));
      } else if (const int code = zoo_delete(handle, path.c_str(), -1); code != ZNONODE) {
        require(code, path);
      }
    }
    queue = std::move(kept);
  }

  /// With the candidacy's number, or 0 if it does not stand.
  std::pair<std::uint64_t, std::uint64_t> current_term() {
    const std::lock_guard lock{mutex_};
    return {term_, is_standing_ ? candidacy_ : 0};
  }

  /// What was read before a disconnect or a resignation proves nothing.
  void announce(std::optional<std::uint64_t> token, std::uint64_t term) {
    const std::lock_guard lock{mutex_};
    if (term == term_) set_token(token);
  }

  void set_token(std::optional<std::uint64_t> token) {
    if (std::exchange(token_, token) != token && candidate_.on_leadership) candidate_.on_leadership(token);
  }

  std::string path_;
  bool is_protected_;
  std::string unique_ = std::to_string(std::random_device{}());

  std::mutex mutex_;  ///< Guards the rest, but for the candidate's name.
  Candidate candidate_;
  std::optional<std::uint64_t> token_;
  bool is_standing_ = false;
  std::uint64_t candidacy_ = 0;
  std::uint64_t term_ = 0;  ///< Counts disconnects, and changes of `is_standing_`.
  std::string reported_;
};

struct Election::Impl {
  Impl(const Options& options, const Candidate& candidate)
      : ballot{std::make_shared<Ballot>(options, candidate)},
        keeper{options,
               {std::bind_front(&Ballot::make_right, ballot), std::bind_front(&Ballot::report, ballot),
                std::bind_front(&Ballot::on_disconnect, ballot)}} {}

  std::shared_ptr<Ballot> ballot;
  Keeper keeper;
};

Election::Election(const Options& options, const Candidate& candidate)
    : impl_{std::make_unique<Impl>(options, candidate)} {}
Election::~Election() { impl_->ballot->withdraw(); }

void Election::stand() {
  if (impl_->ballot->set_standing(true)) impl_->keeper.wake();
}

void Election::resign() {
  if (impl_->ballot->set_standing(false)) impl_->keeper.wake();
}

}  // namespace ifmap_v1::zookeeper
