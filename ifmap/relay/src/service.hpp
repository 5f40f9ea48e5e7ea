#pragma once

#include <map>
#include <memory>
#include <string>

#include "ifmap/relay/src/freshness.hpp"
#include "ifmap/relay/src/logbook.hpp"
#include "ifmap/relay/src/session.hpp"

namespace ifmap_v1::relay {

/// IF-MAP's operations, for callers that have logged in.
class Service {
 public:
  Service(http::Loop& loop, const Client& client, const Options& options, Logbook& logbook);

  void on_edition(const EditionPtr& edition);
  void on_request(Caller& caller, std::string_view body);
  void on_closed(const Caller& caller);
  /// Ends the sessions that have failed, or have been idle for too long.
  void sweep(TimePoint now);
  /// Without a word to anyone, for when their connections are about to be closed.
  void drop_sessions() { sessions_.clear(); }

  [[nodiscard]] bool has_session(const std::string& id) const { return sessions_.contains(id); }
  void describe(RelayStatus& status) const;

 private:
  using Sessions = std::map<std::string, std::shared_ptr<Session>>;

  void perform(Caller& caller, const Request& request);
  void open_session(Caller& caller, const Request& request);
  void observe_the_client();
  void answer_with_report(Caller& caller, const Session& session, std::string xml);
  Sessions::iterator end_session(Sessions::iterator session, LogLevel level, const std::string& why);
  void on_job_done();
  void answer_searches();

  const Client* client_;
  const Options* options_;
  Logbook* logbook_;
  EditionPtr latest_;  ///< Null until there is a graph to serve.
  Freshness freshness_;
  Jobs jobs_;
  Sessions sessions_;
  std::map<Caller*, JobPtr, std::less<>> searches_;
};

}  // namespace ifmap_v1::relay
