#include "ifmap/cli/file_contents.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/escape.hpp"
#include "db/internal/reachability.hpp"
#include "ifmap/publisher/caution.hpp"

namespace ifmap_v1::cli {

Snapshot read_xml_dump(const Publish& command) {
  const Connection& connection = command.connection;
  Snapshot file =
      read_files({command.file}, {.root = parse_node(connection.root), .limits = connection.client.limits})
          .value();
  log_warnings(file);
  if (file.from_json) throw std::invalid_argument{"a JSON dump has lost its namespaces; publish an XML dump"};
  return file;
}

FileContents::FileContents(const Snapshot& file, const std::filesystem::path& path) {
  const std::optional<db::Digest> own = file.marker.value_or(Marker{}).digest;
  digest = own && file.complete ? *own : digest_of(file);

  const db::View view = file.graph.read();
  const std::optional<db::Node> root = view.find(file.root.type, file.root.name);
  is_bare_root = !root || root->links().empty();
  // The loss of one link can cut off most of a graph.
  std::size_t cut_off = 0;
  db::Reachability{file.root}.for_each_cut_off(db::Pinned{file.graph},
                                               [&](const db::Item& /*item*/) { ++cut_off; });
  items = view.counts().items() - std::min(cut_off, view.counts().items());

  const std::string name = path == "-" ? "the input" : printable(path.string());
  if (!file.complete) {
    doubt = fmt::format("{} may be incomplete: {}; if it is whole, give --force", name, file.reason);
  } else if (!is_bare_root && !objection_after(view.counts().items()).empty()) {
    doubt = fmt::format("the root reaches only {} of the {} items in {}{}", items, view.counts().items(),
                        name, needs_force);
  }
}

std::string FileContents::objection_after(std::size_t items_before) const {
  if (items >= items_before) return {};
  return publisher::objection_to_deleting(items_before - items, items_before, is_bare_root);
}

}  // namespace ifmap_v1::cli
