#include "base/http/call.hpp"

namespace ifmap_v1::http {

std::variant<Reply, Failure> BlockingConnection::call(Request request, Resend resend) {
  constexpr std::size_t largest_body = std::size_t{256} << 20U;
  std::optional<Failure> failure = Failure{Failure::Kind::closed, "interrupted"};
  if (stop_.stop_requested()) return *failure;

  Reply reply;
  Timer timer{loop_};
  const auto end = [&](std::optional<Failure> outcome) {
    failure = std::move(outcome);
    timer.cancel();
    if (failure) connection_.close();
    loop_.quit();
  };
  const auto keep_head = [&](const ReplyHead& head) { reply = {head.status, head.headers}; };
  const auto keep_body = [&](std::string_view bytes) {
    if (reply.body.append(bytes).size() > largest_body)
      end(Failure{Failure::Kind::malformed, "the reply has no end"});
  };
  connection_.send({.request = std::move(request),
                    .reply_within = timeout_,
                    .on_head = keep_head,
                    .on_body = keep_body,
                    .on_done = end,
                    .resend = resend});
  // The connection's own limits say which step has stalled. This one is for a reply that trickles.
  timer.after(2 * timeout_, [&] {
    end(Failure{Failure::Kind::stalled, "the reply has not ended within " + in_seconds(2 * timeout_)});
  });
  const std::stop_callback on_stop{stop_, [this] { loop_.quit(); }};
  loop_.run();
  if (!failure) return reply;
  connection_.close();
  return *failure;
}

}  // namespace ifmap_v1::http
