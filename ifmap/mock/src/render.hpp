#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ifmap/mock/server.hpp"
#include "ifmap/mock/src/map.hpp"

namespace ifmap_v1::mock {

/// The text of replies, in one dialect.
class Renderer {
 public:
  Renderer(const Map& map, Dialect dialect) : map_{&map}, dialect_{dialect} {}

  /// A searchResult, updateResult, deleteResult or notifyResult. `subscription` is empty for a search.
  [[nodiscard]] std::string result(EntryKind kind, std::string_view subscription,
                                   std::span<const Row> rows) const;
  [[nodiscard]] std::string envelope(std::string_view answer) const;

 private:
  void append_stamp(std::string& out, const Stamp& stamp) const;

  const Map* map_;
  Dialect dialect_;
};

std::string error_result(std::string_view code, std::string_view text, std::string_view subscription = {});

}  // namespace ifmap_v1::mock
