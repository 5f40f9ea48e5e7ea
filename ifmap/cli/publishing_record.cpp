#include "ifmap/cli/publishing_record.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/http/url.hpp"
#include "ifmap/cli/destination.hpp"
#include "ifmap/cli/state_directory.hpp"

namespace ifmap_v1::cli {
namespace {

std::optional<PublishingRecord::Entry> read_entry(const std::filesystem::path& file) {
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) return std::nullopt;
  std::ifstream in{file};
  if (!in) throw std::system_error{errno, std::generic_category(), "cannot read " + file.string()};
  PublishingRecord::Entry entry;
  if (in >> entry.generation >> std::hex >> entry.digest.sum >> std::dec >> entry.items) return entry;
  throw std::invalid_argument{file.string() +
                              " is damaged; delete it, and give a --generation above that of the clients"};
}

}  // namespace

PublishingRecord::PublishingRecord(const PublisherOptions& options, const std::filesystem::path& followed) {
  const auto add = [&](const std::string& label, const std::string& place) {
    // The digest is only a hash that no release will change.
    const db::Digest key = db::Digest::of({options.root, std::nullopt, {options.database, place}});
    files_.push_back(state_directory() / "published" / (label + "-" + key.to_string()));
  };
  for (const std::string& server : options.servers) {
    const http::Url url = http::parse_https_url(server);
    add(url.authority(), url.to_string());
  }
  if (!followed.empty()) add("file", std::filesystem::absolute(followed).lexically_normal());
}

std::optional<PublishingRecord::Entry> PublishingRecord::last() const {
  std::optional<Entry> last;
  for (const std::filesystem::path& file : files_) {
    const std::optional<Entry> entry = read_entry(file);
    if (entry && (!last || entry->generation > last->generation)) last = entry;
  }
  return last;
}

void PublishingRecord::write(const Entry& entry) const {
  try {
    for (const std::filesystem::path& file : files_) {
      if (read_entry(file) == entry) continue;
      std::filesystem::create_directories(file.parent_path());
      Destination{file}.write([&](std::ostream& out) {
        out << entry.generation << ' ' << entry.digest.to_string() << ' ' << entry.items << '\n';
      });
    }
  } catch (const std::system_error& error) {
    throw std::runtime_error{"cannot record the generation in " + state_directory().string() + ": " +
                             error.code().message() + "; XDG_STATE_HOME chooses another directory"};
  }
}

}  // namespace ifmap_v1::cli
