#include <algorithm>
#include <array>
#include <system_error>

#include "base/escape.hpp"
#include "base/text_file.hpp"
#include "db/internal/access.hpp"
#include "ifmap/formats/json_file.hpp"
#include "ifmap/formats/xml_file.hpp"
#include "ifmap/protocol/over_limit.hpp"
#include "ifmap/protocol/reply_reader.hpp"
#include "ifmap/protocol/xml.hpp"
#include "ifmap/snapshot.hpp"

namespace ifmap_v1 {
namespace {

void apply_all(protocol::Replica& replica, std::span<const Entry> entries) {
  replica.expect(entries);
  for (const Entry& entry : entries) replica.apply(entry);
}

Result<> outcome_of(protocol::ReplyReader& reader) {
  const Result<protocol::Reply> reply = reader.finish();
  return reply ? Result<>{} : reply.error();
}

/// The length of the blanks and comments that `text` starts with, in the styles of XML, C and the shell.
std::size_t length_of_preamble(std::string_view text) {
  constexpr std::array<protocol::Section, 4> comments{
      {{"<!--", "-->"}, {"/*", "*/"}, {"//", "\n"}, {"#", "\n"}}};
  for (std::size_t at = 0;;) {
    at = std::min(text.find_first_not_of(" \t\r\n", at), text.size());
    const auto* comment = std::ranges::find_if(
        comments, [&](const protocol::Section& each) { return text.substr(at).starts_with(each.open); });
    const std::size_t end =
        comment == comments.end() ? std::string_view::npos : text.find(comment->close, at);
    if (end == std::string_view::npos) return at;
    at = end + comment->close.size();
  }
}

std::string name_of(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : printable(path.string());
}

/// Reads one file of either kind.
Result<> read_file(const std::filesystem::path& path, protocol::Replica& replica, Snapshot& snapshot,
                   const ReadOptions& options) {
  Progress progress;
  std::error_code has_no_size;
  if (const std::uintmax_t size = std::filesystem::file_size(path, has_no_size); !has_no_size)
    progress.total_bytes = size;

  std::ptrdiff_t notices = 0;
  protocol::ReplyReader xml{protocol::Origin::file,
                            [&](std::span<const Entry> entries) {
                              notices += std::ranges::count(entries, EntryKind::notified, &Entry::kind);
                              apply_all(replica, entries);
                              progress.items += entries.size();
                            },
                            protocol::checked_limits(options.limits)};
  std::optional<formats::JsonReader> json;
  const Result<> read = read_text(path, [&](std::string_view block) {
    const bool is_first = progress.bytes == 0;
    progress.bytes += block.size();
    const std::size_t start = is_first ? length_of_preamble(block) : block.size();
    if (start < block.size() && (block[start] == '{' || block[start] == '[')) {
      // The comments' lines still count in an error's line number.
      const auto lines = static_cast<std::size_t>(std::ranges::count(block.substr(0, start), '\n'));
      json.emplace(replica.stage, snapshot).feed(std::string(lines, '\n'));
      block.remove_prefix(start);
    }
    if (options.on_progress) options.on_progress(progress);
    return json ? json->feed(block) : xml.feed(block);
  });
  if (!read) return read.error();
  Result<> outcome = json ? json->finish() : outcome_of(xml);
  if (notices > 0) {
    snapshot.warnings.push_back(name_of(path) + ": skipped " + std::to_string(notices) + " notify item" +
                                (notices == 1 ? "" : "s") + ", which a server passes on but does not store");
  }
  return outcome;
}

/// Why the files may not be the whole graph, or an empty text.
std::string doubt_about(const protocol::Replica& files) {
  if (!files.marker.marker()) return files.marker.objection();
  if (formats::contradicts_its_digest(files)) return protocol::digest_mismatch;
  return files.is_bare_root() && !files.promised_digest() ? protocol::marked_bare_root : "";
}

}  // namespace

Result<> formats::read_xml_file(const std::filesystem::path& path, protocol::Replica& replica) {
  // What was saved under any limits must open under any other.
  const Limits widest{.max_item_size = SIZE_MAX, .max_nesting_depth = protocol::deepest_nesting};
  protocol::ReplyReader reader{protocol::Origin::file, std::bind_front(apply_all, std::ref(replica)), widest};
  const Result<> read = read_text(path, [&](std::string_view block) { return reader.feed(block); });
  return read ? outcome_of(reader) : read;
}

bool formats::contradicts_its_digest(const protocol::Replica& file) {
  const std::optional<db::Digest> promised = file.promised_digest();
  return promised && promised != file.stage.digest_from(file.marker.root());
}

Result<Snapshot> read_files(const std::vector<std::filesystem::path>& files, const ReadOptions& options) {
  Snapshot snapshot{.root = options.root};
  protocol::Replica replica{snapshot.graph, options.root};
  for (const std::filesystem::path& path : files) {
    Result<> read = read_file(path, replica, snapshot, options);
    if (snapshot.from_json && files.size() > 1)
      read = Error{Cause::bad_input, "a JSON dump must be the only file"};
    if (read) continue;
    return Error{Cause::bad_input, "cannot read " + name_of(path) + ": " + read.error().message};
  }
  if (!snapshot.from_json) {
    snapshot.marker = replica.marker.marker();
    snapshot.reason = doubt_about(replica);
    snapshot.complete = snapshot.reason.empty();
    if (snapshot.complete && replica.marker.is_proof()) {
      snapshot.marker.reset();
      snapshot.ground = to_string(Ground::truth);
    }
  }
  db::Access::commit(replica.stage, {snapshot.marker, snapshot.complete});
  return snapshot;
}

}  // namespace ifmap_v1
