#pragma once

#include <variant>

#include "base/http/connection.hpp"

namespace ifmap_v1::http {

/// One exchange on the calling thread. The reply comes without its headers.
inline std::variant<Reply, Failure> call(const Url& url, Request request, Duration timeout) {
  constexpr std::size_t largest_body = std::size_t{256} << 20U;
  Loop loop;
  Connection connection{loop, url, Trust{{}}, timeout};
  Reply reply;
  std::optional<Failure> failure;
  const auto end = [&](std::optional<Failure> outcome) {
    failure = std::move(outcome);
    connection.close();
    loop.quit();
  };
  const auto keep = [&](std::string_view bytes) {
    if (reply.body.append(bytes).size() > largest_body)
      end(Failure{Failure::Kind::malformed, "the reply has no end"});
  };
  connection.send(
      {std::move(request), timeout, [&](const ReplyHead& head) { reply.status = head.status; }, keep, end});
  loop.run();
  if (failure) return *failure;
  return reply;
}

}  // namespace ifmap_v1::http
