#pragma once

#include <cstdint>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "ifmap/source_of_truth.hpp"

namespace ifmap_v1::cli {

/// What `verify` has found out about one server.
struct ServerFindings {
  enum class Verdict : std::uint8_t {
    ok,
    wrong,
    differs,  ///< From another server, and nothing shows which is right.
    unknown,
  };

  std::string server;
  Verdict verdict = Verdict::unknown;
  std::string reason = {};
  std::vector<Discrepancy> discrepancies = {};  ///< The server is their graph.
};

// A line or an entry for each server, and then the objects that differ. Values may be secrets, so none is
// shown.
void write_text(std::ostream& out, std::span<const ServerFindings> all);
void write_json(std::ostream& out, std::span<const ServerFindings> all);

}  // namespace ifmap_v1::cli
