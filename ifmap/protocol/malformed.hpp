#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include <pugixml.hpp>

namespace ifmap_v1::protocol {

/// Unwinds out of a document that cannot be read.
class Malformed : public std::invalid_argument {
 public:
  Malformed(const std::string& cause, std::size_t offset) : std::invalid_argument{cause}, offset_{offset} {}
  Malformed(const std::string& cause, pugi::xml_node where)
      : Malformed{cause, static_cast<std::size_t>(where.offset_debug())} {}

  /// In the text that was being parsed.
  [[nodiscard]] std::size_t offset() const { return offset_; }

 private:
  std::size_t offset_;
};

}  // namespace ifmap_v1::protocol
