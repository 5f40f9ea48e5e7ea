#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "ifmap/db/stage.hpp"
#include "ifmap/result.hpp"

namespace ifmap_v1 {

enum class Existence : std::uint8_t {
  unknown,  ///< It counts as not gone.
  exists,
  /// It exists, but a whole server may lack it, as it does an object that nothing attaches to the root.
  unattached,
  gone,
};

/// The database that the servers are filled from. The client deletes nothing that it says exists.
/// <ifmap/contrail_api.hpp> has Contrail's.
///
/// A client asks one question at a time, on a thread that does nothing else, so a call may block. It needs a
/// time limit of its own, and must return soon after `stop` is requested. An exception counts as an error.
class SourceOfTruth {
 public:
  struct Answer {
    std::vector<Existence> items;  ///< One for each item of the question, in the same order.
    std::string doubt = {};        ///< Why some are unknown. One line, for people.
  };

  SourceOfTruth() = default;
  SourceOfTruth(const SourceOfTruth&) = delete;
  SourceOfTruth& operator=(const SourceOfTruth&) = delete;
  virtual ~SourceOfTruth() = default;

  /// Which of these items exist, with any value? There are up to 1,000, which a server lacks and `graph` has.
  /// Say `gone` only when that is certain. The answer may be out of date by up to a quiet period, except
  /// about the items of the client's first graph.
  virtual Result<Answer> which_exist(std::span<const db::Item> items, const db::View& graph,
                                     const std::stop_token& stop) = 0;

  /// Asked at a start: what does a server with these nodes lack? The answer has one item
  /// for each such object, and needs no values. It may end at `most` items, and is otherwise taken as all.
  virtual Result<std::vector<db::Item>> what_is_lacking(std::span<const db::NodeIdentity> nodes,
                                                        std::size_t most, const std::stop_token& stop) = 0;

  /// Would a question about `graph` get an answer now? It is asked every probe interval, so it must be cheap.
  /// Only the status depends on it.
  virtual Result<> probe(const db::View& /*graph*/, const std::stop_token& /*stop*/) { return {}; }
};

}  // namespace ifmap_v1
