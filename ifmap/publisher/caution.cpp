#include "ifmap/publisher/caution.hpp"

#include <fmt/format.h>

#include "base/escape.hpp"
#include "ifmap/sync/policy.hpp"

namespace ifmap_v1::publisher {

std::string objection_to_deleting(std::size_t deletes, std::size_t items, bool loses_every_link) {
  if (!loses_every_link && !sync::is_mass_delete(deletes, items)) return {};
  return fmt::format("the file would delete {} of {} items", deletes, items);
}

std::string objection_to_taking_over(const ServerCopy& server, const std::string& database) {
  const bool is_marked = server.marker().standing() != protocol::MarkerWatch::Standing::absent;
  if (const std::string& present = server.marker().last().database; is_marked && present != database)
    return fmt::format("it holds the database '{}', and not '{}'", printable(present), printable(database));
  const db::Mirror& mirror = server.mirror();
  return objection_to_deleting(mirror.surplus(), mirror.size(), mirror.would_lose_every_link());
}

std::string objection_to_sharing(const ServerCopy& server) {
  return server.others().size() == 0 ? "" : "it holds items of another publisher";
}

}  // namespace ifmap_v1::publisher
