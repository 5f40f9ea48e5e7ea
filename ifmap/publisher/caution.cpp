#include "ifmap/publisher/caution.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/escape.hpp"
#include "ifmap/sync/policy.hpp"

namespace ifmap_v1::publisher {
namespace {

std::string objection_to_the_database(const protocol::MarkerWatch& marker, const std::string& database) {
  const std::string& present = marker.last().database;
  if (marker.standing() == protocol::MarkerWatch::Standing::absent || present == database) return {};
  return fmt::format("it holds the database '{}', {}", printable(present),
                     database.empty() ? "which would lose that name unless you give it as --database"
                                      : "and not '" + printable(database) + "'");
}

}  // namespace

std::string objection_to_deleting(std::size_t deletes, std::size_t items, bool loses_every_link) {
  if (!loses_every_link && !sync::is_mass_delete(deletes, items)) return {};
  return fmt::format("the file would delete {} of {} items", deletes, items);
}

std::string objection_to_writing(const ServerCopy& server, const std::string& database, bool is_first_write) {
  std::vector<std::string> objections;
  if (server.others().size() > 0) objections.emplace_back("it holds items of another publisher");
  if (is_first_write) {
    const db::Mirror& mirror = server.mirror();
    objections.push_back(objection_to_the_database(server.marker(), database));
    objections.push_back(
        objection_to_deleting(mirror.surplus(), mirror.size(), mirror.would_lose_every_link()));
  }
  std::erase(objections, "");
  return fmt::to_string(fmt::join(objections, "; "));
}

}  // namespace ifmap_v1::publisher
