#include <system_error>

#include "ifmap/snapshot.hpp"
#include "ifmap/src/dump/json_file.hpp"
#include "ifmap/src/dump/xml_file.hpp"
#include "ifmap/src/protocol/over_limit.hpp"
#include "ifmap/src/protocol/reply_reader.hpp"
#include "ifmap/src/text/escape.hpp"
#include "ifmap/src/text/text_file.hpp"

namespace ifmap {
namespace {

void apply_all(sync::Replica& replica, std::span<const Entry> entries) {
  replica.expect(entries);
  for (const Entry& entry : entries) replica.apply(entry);
}

Result<> outcome_of(protocol::ReplyReader& reader) {
  const Result<protocol::Reply> reply = reader.finish();
  return reply ? Result<>{} : reply.error();
}

/// Reads one file of either kind.
Result<> read_file(const std::filesystem::path& path, sync::Replica& replica, Snapshot& snapshot,
                   const ReadOptions& options) {
  Progress progress;
  std::error_code has_no_size;
  if (const std::uintmax_t size = std::filesystem::file_size(path, has_no_size); !has_no_size)
    progress.total_bytes = size;

  protocol::ReplyReader xml{protocol::Origin::file,
                            [&](std::span<const Entry> entries) {
                              apply_all(replica, entries);
                              progress.items += entries.size();
                            },
                            protocol::checked_limits(options.limits)};
  std::optional<dump::JsonReader> json;
  const Result<> read = read_text(path, [&](std::string_view block) {
    const std::size_t first = block.find_first_not_of(" \t\r\n");
    if (progress.bytes == 0 && first != std::string_view::npos &&
        (block[first] == '{' || block[first] == '['))
      json.emplace(replica.stage, snapshot);
    progress.bytes += block.size();
    if (options.on_progress) options.on_progress(progress);
    return json ? json->feed(block) : xml.feed(block);
  });
  if (!read) return read.error();
  return json ? json->finish() : outcome_of(xml);
}

}  // namespace

Result<> dump::read_xml_file(const std::filesystem::path& path, sync::Replica& replica) {
  // What was saved under any limits must open under any other.
  const Limits widest{.max_item_size = SIZE_MAX, .max_nesting_depth = protocol::deepest_nesting};
  protocol::ReplyReader reader{protocol::Origin::file, std::bind_front(apply_all, std::ref(replica)), widest};
  const Result<> read = read_text(path, [&](std::string_view block) { return reader.feed(block); });
  return read ? outcome_of(reader) : read;
}

Result<Snapshot> read_files(const std::vector<std::filesystem::path>& files, const ReadOptions& options) {
  Snapshot snapshot{.root = options.root};
  sync::Replica replica{snapshot.graph, options.root};
  for (const std::filesystem::path& path : files) {
    Result<> read = read_file(path, replica, snapshot, options);
    if (snapshot.from_json && files.size() > 1)
      read = Error{Cause::bad_input, "a JSON dump must be the only file"};
    if (read) continue;
    const std::string name = path == "-" ? "standard input" : printable(path.string());
    return Error{Cause::bad_input, "cannot read " + name + ": " + read.error().message};
  }
  replica.stage.commit();
  if (snapshot.from_json) return snapshot;
  snapshot.marker = replica.marker.marker();
  snapshot.complete = snapshot.marker.has_value();
  snapshot.reason = replica.marker.objection();
  return snapshot;
}

}  // namespace ifmap
