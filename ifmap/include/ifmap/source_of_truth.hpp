#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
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

/// Whether the database has an item with the very value that it is asked about.
enum class Currency : std::uint8_t {
  unknown,  ///< It cannot tell now, and is asked again.
  current,
  outdated,      ///< It has another value, or no such item.
  not_compared,  ///< It never could tell, as of two values that differ only in what it does not store.
};

/// One item in which a graph differs from the database. The side that lacks the item is empty.
struct Discrepancy {
  std::optional<db::Item> in_graph = {};
  std::optional<db::Item> in_database = {};

  [[nodiscard]] const db::Item& item() const { return in_graph ? *in_graph : in_database.value(); }
};

/// The database that the servers are filled from. The client deletes nothing that it says exists, and leaves
/// a server that it shows to be stale. <ifmap/contrail_api.hpp> has Contrail's.
///
/// A client asks on threads that do nothing else, so a call may block. It needs a time limit of its own, and
/// must return soon after `stop` is requested. An exception counts as an error. The two questions that you
/// must answer are asked one at a time. The optional ones may be asked while another call is under way.
class SourceOfTruth {
 public:
  struct Answer {
    std::vector<Existence> items;  ///< One for each item of the question, in the same order.
    std::string doubt = {};        ///< Why some are unknown. One line, for people.
  };

  struct Comparison {
    std::vector<Discrepancy> discrepancies = {};
    std::string doubt = {};       ///< Why a part of the graph was left out. One line, for people.
    std::size_t passed_over = 0;  ///< Items of single objects that it does not show, too few for a doubt.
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

  /// Which of these values are current? There are up to 1,000, and none is of a bag. `graph` may have another
  /// value for an item, or none.
  virtual Result<std::vector<Currency>> which_are_current(std::span<const db::Item> items,
                                                          const db::View& /*graph*/,
                                                          const std::stop_token& /*stop*/) {
    return std::vector(items.size(), Currency::not_compared);
  }

  /// In which items, other than bags, does `graph` differ from the database? The answer may end at `most`. It
  /// is asked at a start, and then again and again, with pauses 50 times as long as the answer takes.
  virtual Result<Comparison> compare(const db::View& /*graph*/, std::size_t /*most*/,
                                     const std::stop_token& /*stop*/) {
    return Comparison{};
  }

  /// Would a question about `graph` get an answer now? It is asked every probe interval, so it must be cheap.
  /// Only the status depends on it.
  virtual Result<> probe(const db::View& /*graph*/, const std::stop_token& /*stop*/) { return {}; }
};

}  // namespace ifmap_v1
