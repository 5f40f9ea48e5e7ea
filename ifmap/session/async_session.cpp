#include "ifmap/session/async_session.hpp"

namespace ifmap_v1::session {

using protocol::Extension;
using protocol::Reply;

AsyncSession::AsyncSession(http::Loop& loop, const http::Url& url, const Access& access, Duration setup_limit)
    : access_{&access},
      setup_limit_{setup_limit},
      commands_{loop, url, access, [this] { report_open_reply(); }},
      polls_{loop, url, access, [this] { report_open_reply(); }} {}

void AsyncSession::report_open_reply() const {
  if (on_open_reply_) on_open_reply_(earliest(commands_.reply_open_since(), polls_.reply_open_since()));
}

void AsyncSession::open(OnReply on_open) { log_in(Extension::unsplit_replies, std::move(on_open)); }

void AsyncSession::log_in(Extension extension, OnReply on_open) {
  command({protocol::new_session(extension),
           [this, extension, on_open = std::move(on_open)](Result<Reply> reply) {
             if (is_refused_as_invalid(reply) && extension != Extension::none) {
               // On the same connection, stock irond would now deny a user that has an older session.
               commands_.connection().close();
               return log_in(Extension::none, on_open);
             }
             if (!reply) return on_open(std::move(reply));
             if (reply->session_id.empty())
               return on_open(Error{Cause::bad_reply, "bad reply: no session-id"});
             commands_.connection().stay_with(commands_.connection());
             polls_.connection().stay_with(commands_.connection());
             id_ = reply->session_id;
             publisher_id_ = reply->publisher_id;
             on_open(std::move(reply));
           }});
}

void AsyncSession::ask_whether_it_has(const std::string& id, std::function<void(const Result<bool>&)> done) {
  const auto on_reply = [this, done = std::move(done)](const Result<Reply>& reply) {
    if (!reply && reply.error().code.empty()) return done(reply.error());
    replace_command_connection();
    done(static_cast<bool>(reply));
  };
  commands_.send(id, {protocol::renew_session(), on_reply}, setup_limit_);
}

void AsyncSession::command(Call call) {
  if (std::exchange(needs_a_new_connection_, false)) commands_.connection().close();
  commands_.send(id_, std::move(call), is_set_up_ ? access_->stall_limit : setup_limit_);
}

bool AsyncSession::has_outlasted_setup_limit() const {
  return !is_set_up_ && (commands_.went_unanswered() || polls_.went_unanswered());
}

void AsyncSession::poll(Call call, std::optional<Duration> reply_within) {
  // irond answers nothing else while it sends a reply, so those bytes count as progress for a command too.
  call.on_bytes = [this, then = std::move(call.on_bytes)](const Progress& progress) {
    is_set_up_ = true;
    commands_.connection().extend_deadline();
    then(progress);
  };
  polls_.send(id_, std::move(call), reply_within);
}

void AsyncSession::close(std::function<void()> on_closed) {
  polls_.connection().close();
  if (id_.empty() || commands_.connection().is_busy()) {
    commands_.connection().close();
    return on_closed();
  }
  command(
      {protocol::end_session(), [on_closed = std::move(on_closed)](const Result<Reply>&) { on_closed(); }});
}

}  // namespace ifmap_v1::session
