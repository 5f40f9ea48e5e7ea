#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "ifmap/db/changes.hpp"
#include "ifmap/marker.hpp"

namespace ifmap_v1::db {

class Subscriber;

/// Queues a task to run later on a thread of the application. It must neither block nor run the task itself.
/// <ifmap/db/asio.hpp> makes one from an Asio executor.
using Executor = std::function<void(std::function<void()>)>;

/// For a feed, a subgraph or a WorkQueue.
struct FeedOptions {
  /// What the status, the metrics and the log call it.
  std::string name = {};
  /// Without one, it runs on the graph's delivery thread.
  Executor executor = {};
  /// Whether a call that throws is made again. Otherwise its changes are lost.
  bool redeliver = true;
  /// The delay before that doubles from the first to the second, give or take half.
  std::chrono::milliseconds retry_delay = std::chrono::milliseconds{100};
  std::chrono::milliseconds max_retry_delay = std::chrono::seconds{5};
};

/// One call of a feed. `changes` may be empty if another field has news, such as that the graph is confirmed.
struct Delivery {
  Changes changes;
  /// What the state that they lead to was committed under.
  std::optional<Marker> marker = {};
  /// With this call or an earlier one, the feed has been given a confirmed graph.
  bool synced = false;
  /// False if Filter::most_per_call has left a part of the difference for the next call.
  bool is_last = true;
  /// The whole contents begin here, as Graph::resend() has asked.
  bool starts_over = false;
  /// A call has thrown, and may have applied any part of its changes. So they all come again, each in its
  /// newest state. Set each node or link to `after`, which is whole even with only_changed_properties, and
  /// ignore a delete of what you do not have. `before` is from before the failed call.
  bool is_repeat = false;
};

using OnChanges = std::function<void(const Changes&)>;
using OnDelivery = std::function<void(const Delivery&)>;

/// Keeps a subscription alive. Once it is dropped its callback is not running and will not run again,
/// unless it is dropped from inside that callback, which is allowed.
class [[nodiscard]] Feed {
 public:
  Feed() = default;
  Feed(Feed&&) noexcept = default;
  Feed& operator=(Feed&& other) noexcept;
  ~Feed();

  /// Whether the callback has been given all that it selects of a confirmed graph, and has returned without
  /// throwing. A cache is not confirmed. It never turns false again.
  [[nodiscard]] bool ever_synced() const;
  /// Waits for ever_synced(), and returns it. It does not wait on the delivery thread, nor for a client that
  /// has stopped without a confirmed graph.
  bool wait_until_synced(std::chrono::milliseconds timeout) const;  // NOLINT(modernize-use-nodiscard)

 private:
  friend class Graph;
  friend struct Access;
  explicit Feed(std::shared_ptr<Subscriber> subscriber);

  std::shared_ptr<Subscriber> subscriber_;
};

}  // namespace ifmap_v1::db
