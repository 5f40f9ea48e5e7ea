#include "ifmap/session/login_check.hpp"

#include <utility>

namespace ifmap_v1::session {

LoginCheck::Identity LoginCheck::Identity::of(const Access& access) {
  return {access.credentials.user, access.credentials.password, access.trust.version()};
}

LoginCheck::LoginCheck(http::Loop& loop, const Access& first, OnChange on_change)
    : loop_{&loop}, on_change_{std::move(on_change)}, taken_{Identity::of(first)} {}

void LoginCheck::try_if_new(const Access& access, const std::string& server) {
  const Identity login = Identity::of(access);
  if (login == taken_ || (try_ && try_->channel.connection().is_busy())) return;
  const auto on_reply = [this, login, server](const Result<protocol::Reply>& reply) {
    try_.reset();
    const bool is_taken = reply || reply.error().cause == Cause::refused;
    taken_ = is_taken ? std::optional{login} : std::nullopt;
    const std::string problem =
        is_taken ? "" : "the new login fails on " + server + ": " + reply.error().message;
    if (std::exchange(problem_, problem) != problem) on_change_(problem);
  };
  try_.emplace(*loop_, http::parse_https_url(server), access)
      .channel.send("no-session", {protocol::renew_session(), on_reply}, access.stall_limit);
}

}  // namespace ifmap_v1::session
