#include "ifmap/client/cache_file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

#include <boost/algorithm/string/replace.hpp>
#include <fcntl.h>
#include <fmt/format.h>

#include "base/random_id.hpp"
#include "db/internal/access.hpp"
#include "ifmap/client/provenance_text.hpp"
#include "ifmap/formats/xml_file.hpp"

namespace ifmap_v1::client {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view seal_start = "<!-- ifmap-client cache ";
/// All that can be read, and the last is written. Version 1 has no provenance, and version 2 only its
/// position.
constexpr std::array<std::string_view, 3> versions{"1", "2", "3"};
constexpr std::string_view position_start = "<!-- position ";
constexpr std::string_view save_start = "<!-- save ";
constexpr std::string_view comment_end = " -->";

/// How the seal of a graph with this root begins. The name itself might not be allowed in a comment.
std::string seal_for(const db::NodeId& root, std::string_view version) {
  return fmt::format("{}{}, root {}, ", seal_start, version, crc_of(to_string(root)));
}

/// The comments after the dump.
struct Trailer {
  std::string position;  ///< Empty if there is none.
  Save save;
  std::string seal;          ///< Empty for a plain dump.
  std::string expected_end;  ///< Of the seal, for all that stands before it.
};

/// Line ends are left out of the sum, so a copy that has been through Windows still counts as whole.
Trailer read_trailer(const fs::path& path) {
  std::ifstream file{path, std::ios::binary};
  unsigned long sum = 0;
  Trailer trailer;
  for (std::string line; std::getline(file, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (line.starts_with(seal_start)) {
      trailer.seal = line;
      break;
    }
    sum = crc_of(line, sum);
    if (line.starts_with(save_start))
      std::istringstream{line.substr(save_start.size())} >> trailer.save.id >> trailer.save.commit >>
          trailer.save.previous;
    if (line.starts_with(position_start))
      trailer.position = line.substr(position_start.size(), line.rfind(comment_end) - position_start.size());
  }
  trailer.expected_end = fmt::format("crc32 {}{}", sum, comment_end);
  return trailer;
}

/// Cause::refused says that the file is not damaged, only of no use now.
Result<> check_seal(const Trailer& trailer, const db::NodeId& root) {
  if (!trailer.seal.ends_with(trailer.expected_end)) return Error{Cause::bad_input, "its checksum is wrong"};
  const auto fits = [&](std::string_view version) {
    return trailer.seal.starts_with(seal_for(root, version));
  };
  if (std::ranges::any_of(versions, fits)) return {};
  return Error{Cause::refused,
               "it is the graph of another root than " + to_string(root) + ", or of a later release"};
}

/// For a file that cannot be loaded. It has our seal, or it is what a crash or a full disk leaves of a cache:
/// nothing, zeros, or a start of one. Cut off just before its comments it equals a dump, and only
/// `has_been_saved_here` tells the two apart.
bool was_a_cache(const fs::path& path, bool has_been_saved_here) {
  if (!read_trailer(path).seal.empty()) return true;
  std::ifstream file{path, std::ios::binary};
  if (!file) return false;
  const auto read_up_to = [&](std::size_t size) {
    std::string text(size, '\0');
    text.resize(static_cast<std::size_t>(file.read(text.data(), std::ssize(text)).gcount()));
    return text.erase(text.find_last_not_of('\0') + 1);
  };
  if (!formats::xml_start().starts_with(read_up_to(formats::xml_start().size()))) return false;
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(formats::xml_end)) continue;
    const std::string comment = read_up_to(position_start.size());
    if (comment.empty()) return has_been_saved_here;
    return position_start.starts_with(comment) || seal_start.starts_with(comment);
  }
  return true;
}

}  // namespace

CacheFile::CacheFile(const fs::path& path, db::NodeId root)
    : path_{fs::absolute(path)}, root_{std::move(root)}, journal_{beside(".journal")} {
  std::error_code ignored;
  if (!fs::is_directory(path_.parent_path(), ignored) ||
      (fs::exists(path_, ignored) && !fs::is_regular_file(path_, ignored))) {
    throw std::invalid_argument{"the cache " + path_.string() +
                                " must be a plain file in a directory that exists"};
  }
}

std::optional<CacheFile::Loaded> CacheFile::load(db::Graph& graph, const Warn& warn) {
  std::error_code ignored;
  for (const fs::path& file : {path_, beside(".old")}) {
    if (!fs::exists(file, ignored)) continue;
    const Result<Loaded> loaded = load_one(file, graph);
    if (loaded && loaded->is_plain_dump && file == path_) keep_plain_dump(warn);
    if (loaded) return loaded.value();
    if (file == path_ && !was_a_cache(file, fs::exists(beside(".lock"), ignored))) {
      leave_alone(loaded.error().message, warn);
      continue;
    }
    warn("not using the cache " + file.string() + ": " + loaded.error().message);
    // Left in its place, the next save would make it the previous copy, in place of a good one.
    if (file == path_ && loaded.error().cause == Cause::bad_input)
      fs::rename(file, beside(".damaged"), ignored);
  }
  return std::nullopt;
}

/// A dump may seed the cache, but it may also be someone's only backup.
void CacheFile::keep_plain_dump(const Warn& warn) {
  std::error_code problem;
  fs::copy_file(path_, beside(".dump"), fs::copy_options::overwrite_existing, problem);
  if (problem) return leave_alone("it is a dump, and no copy of it can be kept: " + problem.message(), warn);
  warn(path_.string() + " is a dump, which the cache starts from and will replace; it is kept as " +
       beside(".dump").string());
}

void CacheFile::leave_alone(const std::string& why, const Warn& warn) {
  is_another_file_ = true;
  warn(path_.string() + " is not a cache, so it is left alone and nothing will be saved: " + why);
}

Result<CacheFile::Loaded> CacheFile::load_one(const fs::path& file, db::Graph& graph) {
  if (!std::ifstream{file}) return Error{Cause::refused, std::generic_category().message(errno)};
  protocol::Replica replica{graph, root_};
  if (const Result<> read = formats::read_xml_file(file, replica); !read) return read.error();
  std::optional<Marker> marker = replica.marker.marker();
  const Trailer trailer = read_trailer(file);
  const bool is_sealed = !trailer.seal.empty();
  if (!is_sealed && !marker) return Error{Cause::bad_input, "it has neither a checksum nor a marker"};
  if (!is_sealed && formats::contradicts_its_digest(replica))
    return Error{Cause::bad_input, protocol::digest_mismatch};
  if (const Result<> sound = is_sealed ? check_seal(trailer, root_) : Result<>{}; !sound)
    return sound.error();

  if (replica.marker.is_proof()) marker.reset();  // No server had it.
  // No server that matches the digest would send the rest, so it would never equal the graph.
  if (!is_sealed && marker && marker->digest) replica.stage.remove_what_is_cut_off(root_);

  Loaded loaded{.is_plain_dump = !is_sealed};
  if (is_sealed && !trailer.position.empty()) {
    Result<sync::Provenance> provenance = read_provenance(trailer.position);
    if (!provenance) return provenance.error();
    loaded.provenance = std::move(provenance).value();
  }
  loaded.provenance.marker = marker;
  if (marker && !loaded.provenance.position) loaded.provenance.position = sync::Position{*marker};
  loaded.provenance.may_be_behind = loaded.provenance.may_be_behind || !is_sealed;
  const Journal::Replayed replayed =
      is_sealed ? journal_.replay(trailer.save, replica.stage, loaded.provenance) : Journal::Replayed{};
  const auto age = fs::file_time_type::clock::now() - replayed.changed_at.value_or(fs::last_write_time(file));
  loaded.age = std::max(age, {});
  loaded.commit = replayed.commit;
  loaded.is_bare_root = replica.is_bare_root();
  loaded.needs_a_save = file != path_ || replayed.changed_at || loaded.provenance.may_be_behind;
  db::Access::commit(replica.stage, {.marker = loaded.provenance.marker, .is_confirmed = false});
  return loaded;
}

Result<> CacheFile::save(const WriteGraph& write) {
  const auto failure = [this](const std::string& cause) {
    return Error{Cause::bad_input, "cannot save the cache " + path_.string() + ": " + cause};
  };
  block_file_size_signal();
  try {
    // Another process with the same cache could otherwise seal our unfinished file.
    const OpenFile lock{beside(".lock"), O_RDONLY | O_CREAT};
    if (!lock.try_lock()) return failure("another process is saving it");
    Save save{random_id(), journal_.begin_save()};
    write_fresh(write, save);
    // Between these two there is only the previous copy, which load() then takes.
    if (fs::exists(path_)) fs::rename(path_, beside(".old"));
    fs::rename(beside(".new"), path_);
    OpenFile{path_.parent_path(), O_RDONLY}.sync();
    journal_.end_save(save);
    return {};
  } catch (const std::system_error& error) {
    journal_.abandon_save();
    return failure(cause_of(error));
  }
}

void CacheFile::write_fresh(const WriteGraph& write, Save& save) const {
  const fs::path fresh = beside(".new");
  fs::remove(fresh);
  try {
    const OpenFile owner_only{fresh, O_WRONLY | O_CREAT | O_EXCL};
    std::ofstream out{fresh, std::ios::binary};
    const auto [provenance, commit] = write(out);
    save.commit = commit;
    // A comment must not hold two hyphens in a row, and each of these is inside a string.
    out << position_start << boost::replace_all_copy(provenance_text(provenance), "-", "\\u002d")
        << comment_end << '\n';
    out << save_start
        << fmt::format("{} {} {}", save.id, commit, save.previous.empty() ? "none" : save.previous)
        << comment_end << '\n';
    require(out.flush().good());
    out << seal_for(root_, versions.back()) << read_trailer(fresh).expected_end;
    require((out << '\n').flush().good());
    owner_only.sync();
  } catch (const std::exception&) {
    fs::remove(fresh);  // Or it would keep a full disk full.
    throw;
  }
}

}  // namespace ifmap_v1::client
