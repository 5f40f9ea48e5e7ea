#pragma once

#include <deque>
#include <map>
#include <string>

#include "ifmap/mock/src/reach.hpp"
#include "ifmap/mock/src/render.hpp"

namespace ifmap_v1::mock {

/// One session's subscriptions, and the results that wait for its next poll.
class Subscriptions {
 public:
  struct Limits {
    std::size_t poll_size = 0;   ///< Stock refuses a larger poll result.
    std::size_t piece_size = 0;  ///< Juniper splits a larger one.
  };

  Subscriptions(Map& map, Dialect dialect, Limits limits) : map_{&map}, dialect_{dialect}, limits_{limits} {}

  void add(const std::string& name, Search search);
  void remove(const std::string& name);

  void on_publish(const Edits& edits, const std::vector<Row>& notices);

  [[nodiscard]] std::size_t results() const { return backlog_.size() + pieces_.size(); }
  /// The answer to a poll.
  std::string take_results();

 private:
  struct Result {
    EntryKind kind;
    std::string subscription;
    std::vector<Row> rows;
  };

  void queue(EntryKind kind, const std::string& subscription, std::vector<Row> rows);
  [[nodiscard]] std::string render(const Result& result) const;
  std::string take_within_limits();
  std::string take_one_kind();
  std::string take_piece();

  Map* map_;
  Dialect dialect_;
  Limits limits_;
  std::map<std::string, Reach> reaches_;
  std::deque<Result> backlog_;
  std::deque<std::string> pieces_;
};

}  // namespace ifmap_v1::mock
