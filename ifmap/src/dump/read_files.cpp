#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

#include <pugixml.hpp>

#include "ifmap/snapshot.hpp"
#include "ifmap/src/dump/xml_file.hpp"
#include "ifmap/src/printable.hpp"
#include "ifmap/src/protocol/reply_reader.hpp"

namespace ifmap {
namespace {

Error system_error() { return {Cause::bad_input, std::generic_category().message(errno)}; }

/// Windows shells save redirected output as UTF-16. Such a file is converted whole.
Result<std::string> as_utf8(std::istream& file) {
  pugi::xml_document document;
  const auto result =
      document.load(file, pugi::parse_cdata | pugi::parse_eol | pugi::parse_ws_pcdata | pugi::parse_doctype);
  if (!result) return Error{Cause::bad_input, "broken XML in UTF-16: " + std::string{result.description()}};
  std::ostringstream text;
  document.save(text, "", pugi::format_raw | pugi::format_no_escapes | pugi::format_no_declaration,
                pugi::encoding_utf8);
  return std::move(text).str();
}

}  // namespace

Result<> dump::read_xml_file(const std::filesystem::path& path, sync::Replica& replica) {
  std::ifstream file{path, std::ios::binary};
  if (!file) return system_error();
  protocol::ReplyReader reader{protocol::ReplyReader::Origin::file,
                               [&](const Entry& entry) { replica.apply(entry); }};

  if (const int first = file.peek(); first == 0xFF || first == 0xFE) {
    const Result<std::string> text = as_utf8(file);
    if (!text) return text.error();
    reader.feed(text.value());
  } else {
    std::string block(std::size_t{64} * 1024, '\0');
    while (file.read(block.data(), std::ssize(block)).gcount() > 0 &&
           reader.feed({block.data(), static_cast<std::size_t>(file.gcount())})) {
    }
    if (file.bad()) return system_error();
  }
  const Result<protocol::Reply> reply = reader.finish();
  return reply ? Result<>{} : reply.error();
}

Result<Snapshot> read_files(const std::vector<std::filesystem::path>& files, const db::NodeId& root) {
  Snapshot snapshot{.root = root};
  sync::Replica replica{snapshot.graph, root};
  for (const std::filesystem::path& path : files) {
    if (const Result<> read = dump::read_xml_file(path, replica); !read) {
      return Error{Cause::bad_input, "cannot read " + printable(path.string()) + ": " + read.error().message};
    }
  }
  replica.stage.commit();
  snapshot.marker = replica.marker.marker();
  snapshot.complete = snapshot.marker.has_value();
  snapshot.reason = replica.marker.objection();
  return snapshot;
}

}  // namespace ifmap
