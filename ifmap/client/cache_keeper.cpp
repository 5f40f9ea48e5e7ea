#include "ifmap/client/cache_keeper.hpp"

#include <utility>

#include "ifmap/formats/xml_file.hpp"

namespace ifmap_v1::client {
namespace {

constexpr std::uint64_t most_changes_in_line = 100;
constexpr std::chrono::seconds longest_record{10};

}  // namespace

CacheKeeper::CacheKeeper(const ClientOptions& options, db::Graph& graph, Driver& driver,
                         CommitListeners& listeners, const CommitListeners& after_the_cache,
                         OnProblem on_problem)
    : driver_{&driver},
      after_the_cache_{&after_the_cache},
      file_{options.cache, driver.root()},
      on_problem_{std::move(on_problem)} {
  const auto warn = [&](const std::string& message) { driver.log(LogLevel::warning, message); };
  if (const std::optional<CacheFile::Loaded> loaded = file_.load(graph, warn)) {
    driver.synchronizer().resume(loaded->provenance, loaded->is_bare_root, Clock::now() - loaded->age,
                                 Clock::now());
    if (loaded->provenance.may_be_behind)
      driver.log(LogLevel::info,
                 "the cache may have missed commits, so the start needs as much proof as one without it");
    commits_before_the_start_ = loaded->commit;
    needs_a_save_ = loaded->needs_a_save;
  }
  if (file_.is_another_file()) {
    problem_ = options.cache.string() + " is not a cache, so nothing is saved";
    driver.synchronizer().on_cache_problem(problem_);
    listener_.emplace(listeners, [&after_the_cache](const CommitNews& news) { after_the_cache.tell(news); });
    return;
  }
  recorded_ = {db::Pinned{graph}, driver.root(), driver.synchronizer().status().marker};
  saver_.emplace(options.cache_interval, [this] { return save(); });
  recorder_.emplace([this](const CommitQueue::Commit& commit) { pass_on(commit); });
  listener_.emplace(listeners, [this](const CommitNews& news) { hear(news); });
}

void CacheKeeper::claim() {
  if (!file_.is_another_file()) file_.journal().claim();
}

Deadline CacheKeeper::stuck_since() const {
  const TimePoint since = recording_since_;
  return since < Clock::now() - longest_record ? Deadline{since} : std::nullopt;
}

std::string CacheKeeper::close() {
  listener_.reset();
  recorder_.reset();
  saver_.reset();
  file_.journal().close();
  return problem_;
}

void CacheKeeper::hear(const CommitNews& news) {
  CommitQueue::Commit commit{news.after, driver_->synchronizer().baseline().last_commit(Clock::now())};
  // A relay waits for the record, and a small one takes less time than waking another thread. The first one
  // may need a save or a flush.
  const bool is_quick = recorder_.value().is_idle() && recorded_.value().number > 0 &&
                        news.after.changes - recorded_->changes <= most_changes_in_line;
  if (is_quick && !after_the_cache_->empty()) return pass_on(commit);
  recorder_->add(std::move(commit));
}

void CacheKeeper::pass_on(const CommitQueue::Commit& commit) {
  if (recording_since_.load() == TimePoint::max()) recording_since_ = Clock::now();
  if (commit.edition.number > 0) record(commit);
  recording_since_ = TimePoint::max();
  after_the_cache_->tell({commit.edition.graph, commit.edition});
}

void CacheKeeper::record(const CommitQueue::Commit& commit) {
  const Edition& edition = commit.edition;
  const Edition& before = recorded_.value();
  const bool is_news = needs_a_save_ || edition.graph != before.graph || edition.marker != before.marker ||
                       edition.changes != before.changes || commit.provenance.may_be_behind != was_behind_;
  if (is_news && edition.number > before.number) {
    block_file_size_signal();
    // A journal needs a save to go on from.
    if (!file_.journal().is_whole() && before.number == 0) {
      saver_.value().ask_and_wait();
      if (!file_.journal().is_whole()) std::ignore = file_.journal().record({}, edition.marker);
    } else {
      const std::uint64_t base = commits_before_the_start_;
      const std::string bytes = record_of({base + before.number, base + last_seen_, base + edition.number},
                                          commit.provenance, before.graph, edition.graph);
      if (const Result<> written = file_.journal().record(bytes, edition.marker); !written)
        report(written.error().message);
      saver_.value().ask();
    }
    recorded_ = edition;
    needs_a_save_ = false;
    was_behind_ = commit.provenance.may_be_behind;
  }
  last_seen_ = edition.number;
}

bool CacheKeeper::save() {
  const auto write_graph = [this](std::ostream& out) {
    std::pair<sync::Provenance, std::uint64_t> written;
    driver_->read_with_provenance(
        [&](const db::View& view, const sync::Provenance& provenance, std::uint64_t number) {
          formats::write_xml(out, view, driver_->root(), provenance.marker);
          written = {provenance, commits_before_the_start_ + number};
        });
    return written;
  };
  const Result<> saved = file_.save(write_graph);
  if (saved) driver_->log(LogLevel::debug, "saved the cache");
  report(saved ? "" : saved.error().message);
  return static_cast<bool>(saved);
}

void CacheKeeper::report(const std::string& problem) {
  const std::lock_guard lock{problem_mutex_};
  if (std::exchange(problem_, problem) == problem) return;
  if (!problem.empty()) driver_->log(LogLevel::warning, problem);
  on_problem_(problem);
}

}  // namespace ifmap_v1::client
