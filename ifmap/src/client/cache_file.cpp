#include "ifmap/src/client/cache_file.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include <boost/crc.hpp>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "ifmap/src/dump/xml_file.hpp"

namespace ifmap::client {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view seal_start = "<!-- ifmap-client cache 1, ";

/// How the seal of a graph with this root begins. The name itself might not be allowed in a comment.
std::string seal_for(const db::NodeId& root) {
  const std::string name = to_string(root);
  boost::crc_32_type sum;
  sum.process_bytes(name.data(), name.size());
  return std::string{seal_start} + "root " + std::to_string(sum.checksum()) + ", ";
}

struct Seal {
  std::string found;         ///< Empty for a plain dump.
  std::string expected_end;  ///< For all that stands before it.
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
  seal.expected_end = "crc32 " + std::to_string(sum.checksum()) + " -->";
  return seal;
}

void require(bool succeeded) {
  if (!succeeded) throw std::system_error{errno, std::generic_category()};
}

/// For what streams cannot do.
class Descriptor {
 public:
  Descriptor(const fs::path& path, int flags)
      : number_{open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)} {
    if (number_ < 0) throw std::system_error{errno, std::generic_category()};
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  void lock() const { require(flock(number_, LOCK_EX) == 0); }
  void sync() const { require(fsync(number_) == 0); }

 private:
  int number_;
};

}  // namespace

CacheFile::CacheFile(const fs::path& path, db::NodeId root)
    : path_{fs::absolute(path)}, root_{std::move(root)} {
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
    if (file == path_ && loaded.error().cause == Cause::bad_input)
      fs::rename(file, beside(".damaged"), ignored);
  }
  return std::nullopt;
}

Result<CacheFile::Loaded> CacheFile::load_one(const fs::path& file, db::Graph& graph) const {
  // Cause::refused says that the file is not damaged, only of no use now.
  if (!std::ifstream{file}) return Error{Cause::refused, std::generic_category().message(errno)};
  sync::Replica replica{graph, root_};
  if (const Result<> read = dump::read_xml_file(file, replica); !read) return read.error();
  const auto age = fs::file_time_type::clock::now() - fs::last_write_time(file);
  const Loaded loaded{replica.marker.marker(), replica.is_bare_root(), file != path_, std::max(age, {})};
  if (const Seal seal = read_seal(file); seal.found.empty()) {
    if (!loaded.marker) return Error{Cause::bad_input, "it has neither a checksum nor a marker"};
  } else if (!seal.found.ends_with(seal.expected_end)) {
    return Error{Cause::bad_input, "its checksum is wrong"};
  } else if (!seal.found.starts_with(seal_for(root_))) {
    return Error{Cause::refused, "it is the graph of another root than " + to_string(root_)};
  }
  replica.stage.commit();
  return loaded;
}

Result<> CacheFile::save(const std::function<void(std::ostream&)>& write) const {
  try {
    const Descriptor directory{path_.parent_path(), O_RDONLY};
    directory.lock();  // Another process with the same cache could otherwise seal our unfinished file.
    write_fresh(write);
    // Between these two there is only the previous copy, which load() then takes.
    if (fs::exists(path_)) fs::rename(path_, beside(".old"));
    fs::rename(beside(".new"), path_);
    directory.sync();
    return {};
  } catch (const std::system_error& error) {
    return Error{Cause::bad_input, "cannot save the cache " + path_.string() + ": " + error.code().message()};
  }
}

void CacheFile::write_fresh(const std::function<void(std::ostream&)>& write) const {
  const fs::path fresh = beside(".new");
  fs::remove(fresh);
  try {
    const Descriptor owner_only{fresh, O_WRONLY | O_CREAT | O_EXCL};
    std::ofstream out{fresh, std::ios::binary};
    write(out);
    require(out.flush().good());
    require((out << seal_for(root_) << read_seal(fresh).expected_end << '\n').flush().good());
    owner_only.sync();
  } catch (const std::system_error&) {
    fs::remove(fresh);  // Or it would keep a full disk full.
    throw;
  }
}

}  // namespace ifmap::client
