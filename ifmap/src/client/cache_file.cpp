#include "ifmap/src/client/cache_file.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include <boost/crc.hpp>
#include <fcntl.h>
#include <unistd.h>

#include "ifmap/src/dump/xml_file.hpp"

namespace ifmap::client {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view seal_start = "<!-- ifmap-client cache 1, crc32 ";

struct Seal {
  std::string found;     ///< Empty for a plain dump.
  std::string expected;  ///< For all that stands before it.
};

/// Line ends are left out of the sum, so a copy that has been through Windows still counts as whole.
Seal read_seal(const fs::path& path) {
  std::ifstream file{path, std::ios::binary};
  boost::crc_32_type sum;
  Seal seal;
  for (std::string line; seal.found.empty() && std::getline(file, line);) {
    if (line.ends_with('\r')) line.pop_back();
    line.starts_with(seal_start) ? seal.found.swap(line) : sum.process_bytes(line.data(), line.size());
  }
  seal.expected = std::string{seal_start} + std::to_string(sum.checksum()) + " -->";
  return seal;
}

void require(bool succeeded) {
  if (!succeeded) throw std::system_error{errno, std::generic_category()};
}

void open_and_sync(const fs::path& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
  require(descriptor >= 0);
  const int error = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  if (error != 0) throw std::system_error{error, std::generic_category()};
}

}  // namespace

CacheFile::CacheFile(fs::path path, db::NodeId root)
    : path_{fs::absolute(std::move(path))}, root_{std::move(root)} {
  std::error_code ignored;
  if (!fs::is_directory(path_.parent_path(), ignored) ||
      (fs::exists(path_, ignored) && !fs::is_regular_file(path_, ignored))) {
    throw std::invalid_argument{"the cache " + path_.string() +
                                " must be a plain file in a directory that exists"};
  }
}

std::optional<CacheFile::Loaded> CacheFile::load(db::Graph& graph, const Warn& warn) const {
  std::error_code ignored;
  for (const fs::path& file : {path_, beside(".old")}) {
    if (!fs::exists(file, ignored)) continue;
    const Result<Loaded> loaded = load_one(file, graph);
    if (loaded) return loaded.value();
    warn("not using the cache " + file.string() + ": " + loaded.error().message);
    // Left in its place, the next save would make it the previous copy, in place of a good one.
    if (file == path_) fs::rename(file, beside(".damaged"), ignored);
  }
  return std::nullopt;
}

Result<CacheFile::Loaded> CacheFile::load_one(const fs::path& file, db::Graph& graph) const {
  sync::Replica replica{graph, root_};
  if (const Result<> read = dump::read_xml_file(file, replica); !read) return read.error();
  const Seal seal = read_seal(file);
  const Loaded loaded{replica.marker.marker()};
  if (seal.found.empty() && !loaded.marker)
    return Error{Cause::bad_input, "it has neither a checksum nor a marker"};
  if (!seal.found.empty() && seal.found != seal.expected)
    return Error{Cause::bad_input, "its checksum is wrong"};
  if (replica.is_bare_root())
    return Error{Cause::bad_input, "nothing in it is linked to " + to_string(root_)};
  replica.stage.commit();
  return loaded;
}

Result<> CacheFile::save(const std::function<void(std::ostream&)>& write) const {
  const fs::path fresh = beside(".new");
  std::error_code ignored;
  try {
    fs::remove(fresh);
    open_and_sync(fresh, O_WRONLY | O_CREAT | O_EXCL);  // A stream cannot set the permissions.
    std::ofstream out{fresh, std::ios::binary};
    write(out);
    require(out.flush().good());
    require((out << read_seal(fresh).expected << '\n').flush().good());
    open_and_sync(fresh, O_RDONLY);
    // Between these two there is only the previous copy, which load() then takes.
    if (fs::exists(path_)) fs::rename(path_, beside(".old"));
    fs::rename(fresh, path_);
    open_and_sync(path_.parent_path(), O_RDONLY);
    return {};
  } catch (const std::system_error& error) {
    fs::remove(fresh, ignored);
    return Error{Cause::bad_input, "cannot save the cache " + path_.string() + ": " + error.code().message()};
  }
}

}  // namespace ifmap::client
