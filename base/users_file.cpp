#include "base/users_file.hpp"

#include <sstream>
#include <stdexcept>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "base/text_file.hpp"

namespace ifmap_v1 {

std::map<std::string, std::string> read_users_file(const std::filesystem::path& file) {
  const std::string text = read_settings(file);
  // It is being written, most likely, and must not cost everyone their connections.
  if (text.empty()) throw std::invalid_argument{file.string() + " is empty"};

  std::map<std::string, std::string> passwords;
  std::istringstream lines{text};
  std::string line;
  for (std::size_t number = 1; std::getline(lines, line); ++number) {
    boost::trim(line);
    if (line.empty() || line.front() == '#') continue;
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos || colon == 0 || colon + 1 == line.size())
      throw std::invalid_argument{
          fmt::format("cannot use {}: line {} is not USER:PASSWORD", file.string(), number)};
    // The last line for a user counts, as on irond.
    passwords[boost::trim_copy(line.substr(0, colon))] = boost::trim_copy(line.substr(colon + 1));
  }
  return passwords;
}

}  // namespace ifmap_v1
