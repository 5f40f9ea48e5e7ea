#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "db/internal/pinned.hpp"
#include "ifmap/relay/src/request.hpp"

namespace ifmap_v1::relay {

/// A stretch of XML that is kept as places in a graph, and so takes a few bytes an item.
struct Section {
  std::string opening;
  std::optional<db::Pinned> graph = {};
  db::Pinned::Places nodes = {};  ///< Each is sent with all its properties.
  db::Pinned::Places items = {};
  std::optional<db::Pinned> except = {};  ///< For bags: the values that they have there are left out.
  std::string closing = {};
};

/// The result elements for one search or subscription. Any number of replies can read them at once.
struct Results {
  std::vector<Section> sections = {};
  NameFilter report = {};
  std::string stamp = {};
  std::uint64_t size = 0;  ///< Of their XML. contrail-control needs a Content-Length.

  /// Sets `size`, at the cost of writing them once. If they are small, it keeps that text in their place.
  void measure();
};

std::shared_ptr<const Results> as_results(std::string xml);

/// Writes results a piece at a time.
class ResultsReader {
 public:
  explicit ResultsReader(const Results& results) : results_{&results} {}

  /// Appends until `out` has a piece's worth. Returns false once there is no more.
  bool read(std::string& out);

  static constexpr std::size_t piece_size = std::size_t{64} * 1024;

 private:
  void append_row(std::string& out, const Section& section, std::size_t row);

  const Results* results_;
  std::size_t section_ = 0;
  std::size_t row_ = 0;
  // Used again for each row, with their memory.
  db::Item ends_;
  std::vector<db::Metadata> values_;
};

}  // namespace ifmap_v1::relay
