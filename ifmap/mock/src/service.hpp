#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "ifmap/mock/src/subscriptions.hpp"

namespace ifmap_v1::mock {

/// Only compared, and only while the connection is open.
using ConnectionId = const void*;

/// Throws std::invalid_argument if an item could not be sent to a subscriber.
void check_identifiers(std::span<const db::Item> items);

/// One request, after HTTP and authentication.
struct Incoming {
  ConnectionId connection;
  std::string user;
  std::string_view soap_action;
  std::string_view body;
};

/// The protocol side of the mock, for one life of the server: sessions and their operations. No I/O.
class Service {
 public:
  using Send = std::function<void(ConnectionId, std::string_view operation, std::string envelope)>;

  Service(const Options& options, Counters& counters, Send send)
      : dialect_{options.dialect},
        max_depth_{options.max_depth},
        counters_{&counters},
        send_{std::move(send)} {}

  void handle(const Incoming& incoming);
  void on_closed(ConnectionId connection);
  [[nodiscard]] bool carries_polls(ConnectionId connection) const;
  /// Answers each waiting poll that has at least this many results. The embedded server sends a result when
  /// one of another kind stands behind it, and the last only after a second of quiet.
  void answer_polls(std::size_t least_results);
  /// Brings the counters that say "now" up to date.
  void count_sessions() const;

  // For the server's own publisher.
  void publish(std::span<const db::Item> items);
  void remove(std::span<const db::Item> items);
  void purge();
  void end_sessions();

 private:
  struct Session {
    std::string user;
    ConnectionId commands;
    Subscriptions subscriptions;
    std::optional<ConnectionId> polls = {};
    bool is_polling = false;
  };
  using Sessions = std::map<std::string, Session>;

  /// The answer, unless it is left for later.
  std::optional<std::string> perform(const Incoming& incoming, const std::string& operation,
                                     pugi::xml_node request, protocol::Namespaces& namespaces);
  std::string new_session(const Incoming& incoming, pugi::xml_node request);
  Sessions::iterator session_of(const Incoming& incoming, pugi::xml_node request);
  void poll(Sessions::iterator session, ConnectionId connection);
  [[nodiscard]] Search allowed_search(pugi::xml_node element, const protocol::Namespaces& namespaces) const;
  void subscribe(Session& session, pugi::xml_node request, protocol::Namespaces& namespaces);
  std::string search(pugi::xml_node request, const protocol::Namespaces& namespaces);
  void publish(Sessions::iterator session, pugi::xml_node request, protocol::Namespaces& namespaces);
  void end(Sessions::iterator session);

  std::shared_ptr<const Stamp> stamp(const std::string& user);
  void remove_everywhere(const std::function<bool(const Record&)>& matches);
  void tell_subscribers(const Edits& edits, const std::vector<Row>& notices = {});
  void reply(ConnectionId connection, std::string_view operation, std::string_view answer);

  Dialect dialect_;
  std::optional<std::size_t> max_depth_;
  Counters* counters_;
  Send send_;
  Map map_;
  Sessions sessions_;
  std::set<ConnectionId> refused_logins_;
  std::set<std::string> sessions_with_metadata_;
  Timestamp last_time_;
};

}  // namespace ifmap_v1::mock
