#include "ifmap/client/cache_keeper.hpp"

#include <utility>

#include "ifmap/formats/xml_file.hpp"

namespace ifmap_v1::client {

CacheKeeper::CacheKeeper(const ClientOptions& options, db::Graph& graph, Driver& driver,
                         CommitListeners& listeners, OnProblem on_problem)
    : driver_{&driver}, file_{options.cache, driver.root()}, on_problem_{std::move(on_problem)} {
  const auto warn = [&](const std::string& message) { driver.log(LogLevel::warning, message); };
  if (const std::optional<CacheFile::Loaded> loaded = file_.load(graph, warn)) {
    driver.synchronizer().resume(loaded->provenance, loaded->is_bare_root, Clock::now() - loaded->age,
                                 Clock::now());
    if (!loaded->is_previous_copy) saved_ = {0, loaded->provenance.marker};
  }
  if (file_.is_another_file()) {
    problem_ = options.cache.string() + " is not a cache, so nothing is saved";
    driver.synchronizer().on_cache_problem(problem_);
    return;
  }
  saver_.emplace(options.cache_interval, [this] { return save(); });
  listener_.emplace(listeners, [this](const CommitNews& commit) { hear(commit.after); });
}

std::string CacheKeeper::close() {
  listener_.reset();
  saver_.reset();
  return problem_;
}

void CacheKeeper::hear(const Edition& edition) {
  const State state{edition.changes, edition.marker};
  if (edition.is_cached || state == saved_) return;
  saver_.value().ask();
  saved_ = state;
}

bool CacheKeeper::save() {
  const Result<> saved = file_.save([this](std::ostream& out) {
    sync::Provenance written;
    driver_->read_with_provenance([&](const db::View& view, const sync::Provenance& provenance) {
      formats::write_xml(out, view, driver_->root(), provenance.marker);
      written = provenance;
    });
    return written;
  });
  problem_ = saved ? "" : saved.error().message;
  driver_->log(saved ? LogLevel::debug : LogLevel::warning, saved ? "saved the cache" : problem_);
  on_problem_(problem_);
  return static_cast<bool>(saved);
}

}  // namespace ifmap_v1::client
