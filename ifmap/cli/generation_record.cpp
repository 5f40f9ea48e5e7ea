#include "ifmap/cli/generation_record.hpp"

#include <cstdlib>
#include <fstream>

#include "base/http/url.hpp"
#include "ifmap/cli/destination.hpp"
#include "ifmap/protocol/marker_item.hpp"

namespace ifmap_v1::cli {
namespace {

std::filesystem::path state_directory() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one
    return std::string{value == nullptr ? "" : value};
  };
  if (const std::string list = variable("STATE_DIRECTORY"); !list.empty())
    return list.substr(0, list.find(':'));
  if (const std::string home = variable("XDG_STATE_HOME"); !home.empty()) return home + "/ifmap";
  if (const std::string home = variable("HOME"); !home.empty()) return home + "/.local/state/ifmap";
  return "/var/lib/ifmap";  // systemd sets no HOME for root's services.
}

struct Recorded {
  std::uint64_t generation = 0;
  std::string digest;
};

std::optional<Recorded> read_record(const std::filesystem::path& file) {
  std::ifstream in{file};
  if (!in) return std::nullopt;
  if (Recorded recorded; in >> recorded.generation >> recorded.digest) return recorded;
  throw std::invalid_argument{file.string() +
                              " is damaged; delete it, and give a --generation above that of the clients"};
}

}  // namespace

GenerationRecord::GenerationRecord(const PublisherOptions& options) {
  const std::string graph =
      db::Digest::of(protocol::marker_item({options.database}, options.root)).to_string();
  for (const std::string& server : options.servers)
    files_.push_back(state_directory() / "generations" /
                     (http::parse_https_url(server).authority() + "-" + graph));
}

std::optional<std::uint64_t> GenerationRecord::lowest_for(db::Digest digest) const {
  std::optional<std::uint64_t> lowest;
  for (const std::filesystem::path& file : files_) {
    if (const std::optional<Recorded> last = read_record(file))
      lowest = std::max(lowest.value_or(0), last->generation + (last->digest == digest.to_string() ? 0 : 1));
  }
  return lowest;
}

void GenerationRecord::write(std::uint64_t generation, db::Digest digest) const {
  for (const std::filesystem::path& file : files_) {
    if (read_record(file).value_or(Recorded{}).generation > generation) continue;
    std::filesystem::create_directories(file.parent_path());
    Destination{file}.write(
        [&](std::ostream& out) { out << generation << ' ' << digest.to_string() << '\n'; });
  }
}

}  // namespace ifmap_v1::cli
