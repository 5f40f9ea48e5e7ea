#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

#include <boost/algorithm/string/trim.hpp>

#include "base/rotating.hpp"
#include "base/text_file.hpp"

namespace ifmap_v1 {

/// The first line of the file, without the blanks that pasting leaves around it, as in a file of users.
/// Throws std::invalid_argument.
inline std::string read_secret(const std::filesystem::path& file) {
  const std::string text = boost::trim_copy(read_settings(file));
  if (text.empty()) throw std::invalid_argument{"the first line of " + file.string() + " is empty"};
  return boost::trim_copy(text.substr(0, text.find('\n')));
}

/// A secret that options give either as it is or in a file.
inline std::string secret_in(const std::string& given, const std::filesystem::path& file) {
  return file.empty() ? given : read_secret(file);
}

/// The same, read again when the file changes. `checked` returns it as it is to be used, and
/// throws std::invalid_argument for one that could never work.
inline Rotating<std::string> rotating_secret(const std::string& given, const std::filesystem::path& file,
                                             std::string (*checked)(const std::string&) = nullptr) {
  return {{file}, [given, file, checked] {
            const std::string secret = secret_in(given, file);
            return checked == nullptr ? secret : checked(secret);
          }};
}

}  // namespace ifmap_v1
