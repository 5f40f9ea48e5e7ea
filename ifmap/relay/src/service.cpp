#include "ifmap/relay/src/service.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "base/escape.hpp"
#include "base/random_id.hpp"
#include "ifmap/client/client_access.hpp"
#include "ifmap/relay/src/markup.hpp"

namespace ifmap_v1::relay {

Service::Service(http::Loop& loop, const Client& client, const Options& options, Logbook& logbook)
    : client_{&client}, options_{&options}, logbook_{&logbook}, jobs_{loop, [this] { on_job_done(); }} {}

void Service::on_job_done() {
  answer_searches();
  for (const auto& [id, session] : sessions_) session->serve();
}

void Service::on_edition(const EditionPtr& edition) {
  if (!edition->ground && !(edition->is_an_exact_cache && options_->serve_cache)) return;
  const auto essence_of = [](const Edition& each) {
    return std::tie(each.graph, each.marker, each.ground, each.changes);
  };
  if (latest_ && essence_of(*latest_) == essence_of(*edition)) return;
  const EditionPtr before = std::exchange(latest_, edition);
  if (!before) {
    logbook_->log(LogLevel::info, fmt::format("serving {} items{}", edition->graph.items(),
                                              edition->ground ? "" : " from the cache"));
  }
  // A client that sees a marker withdrawn waits for it to come back. In a new session it is merely absent.
  if (before && before->marker && !edition->marker) {
    for (auto session = sessions_.begin(); session != sessions_.end();)
      session = end_session(session, LogLevel::info, "the graph no longer has a marker");
  }
  for (const auto& [id, session] : sessions_) session->on_edition();
}

void Service::on_request(Caller& caller, std::string_view body) {
  try {
    perform(caller, read_request(body));
  } catch (const Refusal& refusal) {
    logbook_->log(LogLevel::debug, caller.peer().address() + ": " + printable(refusal.what()));
    caller.answer(error_result(refusal));
  }
}

void Service::perform(Caller& caller, const Request& request) {
  if (request.operation == Operation::new_session) return open_session(caller, request);
  const auto found = sessions_.find(request.session_id);
  const bool is_known = found != sessions_.end() && found->second->user() == caller.user;
  // A client may close its poll first, which has ended the session already.
  if (request.operation == Operation::end_session) {
    if (is_known) end_session(found, LogLevel::info, "it has left");
    return caller.answer("<endSessionResult/>");
  }
  if (!is_known) throw Refusal{"InvalidSessionID", "there is no such session, or it has ended"};
  Session& session = *found->second;
  if (!session.failure().empty())
    throw Refusal{"InvalidSessionID", "the session has ended: " + session.failure()};
  session.note_request();
  caller.session_id = request.session_id;

  if (request.operation == Operation::poll) return session.poll(caller);
  if (request.operation == Operation::renew_session)
    return answer_with_report(caller, session, "<renewSessionResult/>");
  if (request.operation == Operation::search) {
    searches_[&caller] = jobs_.start({nullptr, latest_, request.search});
    return answer_searches();
  }
  const bool is_new = !session.has_subscriptions();
  session.subscribe(request);
  if (is_new) logbook_->log(LogLevel::info, session.name() + " has subscribed");
  answer_with_report(caller, session, "<subscribeReceived/>");
}

void Service::observe_the_client() {
  freshness_.observe(client_->status(), ClientAccess::cache_stuck_since(*client_), Clock::now());
}

void Service::answer_with_report(Caller& caller, const Session& session, std::string xml) {
  observe_the_client();
  const protocol::RelayReport report = freshness_.report_on(session.edition(), Clock::now());
  caller.answer({as_results(std::move(xml))}, {},
                fmt::format("{}: {}\r\n", protocol::relay_header, header_text(report)));
}

void Service::open_session(Caller& caller, const Request& request) {
  // Refused here, contrail-control keeps its graph, starts no timer and tries again. Given an empty graph, or
  // a poll that is held, it would delete all or never try another server.
  if (!latest_)
    throw Refusal{"SystemError", "the relay has no confirmed graph yet: " + client_->status().reason};
  if (sessions_.size() >= options_->max_sessions) {
    const std::string why =
        fmt::format("the relay has {} sessions, which is its max-sessions", sessions_.size());
    logbook_->refused(caller.peer().address(), why);
    throw Refusal{"SystemError", why};
  }
  caller.session_id = random_id();
  sessions_[caller.session_id] = std::make_shared<Session>(caller, request.max_poll_size, latest_, jobs_);
  const std::string size =
      request.max_poll_size ? fmt::format(R"( max-poll-result-size="{}")", *request.max_poll_size) : "";
  caller.answer(fmt::format(R"(<newSessionResult session-id="{}" ifmap-publisher-id="{}"{}/>)",
                            caller.session_id, publisher_id, size));
}

Service::Sessions::iterator Service::end_session(Sessions::iterator session, LogLevel level,
                                                 const std::string& why) {
  const std::shared_ptr<Session> ended = session->second;
  const auto next = sessions_.erase(session);
  ended->end();
  if (ended->has_subscriptions())
    logbook_->log(level, "the session of " + ended->name() + " has ended: " + why);
  return next;
}

void Service::answer_searches() {
  for (auto search = searches_.begin(); search != searches_.end();) {
    const auto [caller, job] = *search;
    ++search;
    if (!job->is_done) continue;
    searches_.erase(caller);
    try {
      caller->answer({checked_results(*job)});
    } catch (const Refusal& refusal) {
      caller->answer(error_result(refusal));
    }
  }
}

void Service::on_closed(const Caller& caller) {
  if (const auto search = searches_.find(&caller); search != searches_.end()) searches_.erase(search);
  const auto session = sessions_.find(caller.session_id);
  if (session != sessions_.end() && session->second->polls_on(caller))
    end_session(session, LogLevel::info, "the connection of its poll is closed");
}

void Service::sweep(TimePoint now) {
  observe_the_client();
  for (auto each = sessions_.begin(); each != sessions_.end();) {
    const Session& session = *each->second;
    if (!session.failure().empty()) {
      each = end_session(each, LogLevel::warning, session.failure());
    } else if (session.has_been_idle_for(options_->idle_timeout, now)) {
      each = end_session(each, LogLevel::warning, "it was idle for " + in_seconds(options_->idle_timeout));
    } else {
      ++each;
    }
  }
}

void Service::describe(RelayStatus& status) const {
  const TimePoint now = Clock::now();
  status.is_serving = latest_ != nullptr;
  status.sessions = sessions_.size();
  for (const auto& [id, session] : sessions_) {
    if (session->has_subscriptions()) status.subscribers.push_back(session->status(now));
  }
  std::ranges::sort(status.subscribers, {}, &SubscriberStatus::since);
}

}  // namespace ifmap_v1::relay
