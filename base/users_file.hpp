#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace ifmap_v1 {

/// The passwords by user, from lines of `USER:PASSWORD`, as in irond's basicauthusers.properties. Throws
/// std::invalid_argument, which names the line and never repeats it.
std::map<std::string, std::string> read_users_file(const std::filesystem::path& file);

}  // namespace ifmap_v1
