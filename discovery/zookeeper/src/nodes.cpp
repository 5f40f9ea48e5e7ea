#include "discovery/zookeeper/src/nodes.hpp"

#include <array>

namespace ifmap_v1::zookeeper {

std::optional<std::vector<std::string>> children_of(zhandle_t* handle, const std::string& path, Watch watch) {
  String_vector found{};
  const int code = zoo_get_children(handle, path.c_str(), watch == Watch::yes ? 1 : 0, &found);
  if (code == ZNONODE) return std::nullopt;
  require(code, path);
  std::vector<std::string> names{found.data, found.data + found.count};
  deallocate_String_vector(&found);
  return names;
}

void create_node(zhandle_t* handle, const std::string& path, const std::string& content, int mode,
                 bool is_protected) {
  std::array<ACL, 2> ours_and_readable{{{ZOO_PERM_ALL, ZOO_AUTH_IDS}, {ZOO_PERM_READ, ZOO_ANYONE_ID_UNSAFE}}};
  const ACL_vector restricted{ours_and_readable.size(), ours_and_readable.data()};
  const ACL_vector* acl = is_protected ? &restricted : &ZOO_OPEN_ACL_UNSAFE;
  for (std::size_t slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    // If a parent exists already or may not be made, creating the node itself tells whether that matters.
    zoo_create(handle, path.substr(0, slash).c_str(), "", 0, acl, ZOO_PERSISTENT, nullptr, 0);
  }
  require(zoo_create(handle, path.c_str(), content.data(), static_cast<int>(content.size()), acl, mode,
                     nullptr, 0),
          path);
}

}  // namespace ifmap_v1::zookeeper
