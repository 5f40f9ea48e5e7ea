#include <ostream>

#include <fmt/format.h>

#include "ifmap/introspection/reply_fields.hpp"
#include "ifmap/introspection/status_text.hpp"

namespace ifmap_v1::introspection {
namespace {

std::string title_of(const Json& change) {
  const std::string event = text_at(change, "event");
  if (event == "commit") {
    const Json& items = field(change, "items");
    if (number_at(change, "listed") == 0)
      return "= the first graph, of " + text_at(items, "added") + " items";
    return fmt::format("= those were {} changes of a commit that added {}, changed {} and deleted {} items",
                       text_at(change, "listed"), text_at(items, "added"), text_at(items, "changed"),
                       text_at(items, "deleted"));
  }
  std::string title = "~ ";
  if (event.ends_with("_added")) title = "+ ";
  if (event.ends_with("_deleted")) title = "- ";
  const Json& link = field(change, "link");
  if (const std::span<const Json> ends = list_at(link, "ends"); ends.size() == 2)
    return fmt::format("{}{} -- {}  ({})", title, label_of(ends[0]), label_of(ends[1]),
                       text_at(link, "type"));
  return title + label_of(field(change, "node")) + (is_true(change, "replaced") ? "  (replaced)" : "");
}

std::string side_of(const Json& changed_field, std::string_view side) {
  if (field(changed_field, side).is_null()) return "(none)";
  const std::string text = text_at(changed_field, side);
  return text.empty() ? "(empty)" : text;
}

}  // namespace

void write_change(std::ostream& out, const Json& change) {
  const std::string publisher = text_at(change, "publisher");
  out << text_at(change, "time") << ' ' << title_of(change) << "  [" << text_at(change, "server")
      << (publisher.empty() ? "" : ", by " + publisher) << "]\n";
  if (!text_at(change, "event").ends_with("_changed")) return;
  for (const Json& each : list_at(change, "fields"))
    out << "    " << text_at(each, "path") << ": " << side_of(each, "before") << " -> "
        << side_of(each, "after") << '\n';
  if (number_at(change, "more_fields") > 0) out << "    and " << text_at(change, "more_fields") << " more\n";
}

}  // namespace ifmap_v1::introspection
