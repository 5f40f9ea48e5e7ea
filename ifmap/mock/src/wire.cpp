#include "ifmap/mock/src/wire.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "ifmap/protocol/xml.hpp"

namespace ifmap_v1::mock {
namespace {

using Kind = Fault::Kind;

std::string in_chunks(std::string_view body) {
  constexpr std::size_t chunk_size = 4093;  // A prime, so that chunks end anywhere in the XML.
  std::string out;
  for (std::size_t at = 0; at < body.size(); at += chunk_size) {
    const std::string_view chunk = body.substr(at, chunk_size);
    out += fmt::format("{:x}\r\n{}\r\n", chunk.size(), chunk);
  }
  return out + "0\r\n\r\n";
}

std::string answer_to_another(std::string_view operation) {
  return std::string{"<e:Envelope xmlns:e='"} + protocol::soap_namespace + "'><e:Body><i:response xmlns:i='" +
         protocol::ifmap_namespace + "'>" +
         (operation == "publish" ? "<subscribeReceived/>" : "<publishReceived/>") +
         "</i:response></e:Body></e:Envelope>";
}

bool strikes_requests(Kind kind) {
  return kind == Kind::wrong_password || kind == Kind::interim || kind == Kind::soap_fault ||
         kind == Kind::unavailable || kind == Kind::close;
}

void send_error(http::Peer& peer, const std::string& status_and_headers, const std::string& body) {
  peer.write("HTTP/1.1 " + status_and_headers + "\r\nContent-Length: " + std::to_string(body.size()) +
                 "\r\n\r\n" + body,
             {});
}

std::string soap_fault() {
  return std::string{"<e:Envelope xmlns:e='"} + protocol::soap_namespace +
         "'><e:Body><e:Fault><e:Code><e:Value>e:Receiver</e:Value></e:Code><e:Reason><e:Text xml:lang='en'>"
         "the mock was told to fail</e:Text></e:Reason></e:Fault></e:Body></e:Envelope>";
}

}  // namespace

std::optional<Fault> Wire::take_fault(std::string_view operation,
                                      const std::function<bool(Kind)>& is_wanted) {
  const auto fault = std::ranges::find_if(faults_, [&](const Fault& each) {
    return each.times != 0U && is_wanted(each.kind) &&
           (each.operation.empty() || each.operation == operation);
  });
  if (fault == faults_.end()) return std::nullopt;
  if (std::optional<std::size_t>& left = fault->times) --*left;
  ++counters_->faults;
  return *fault;
}

bool Wire::strikes(Kind kind, std::string_view operation) {
  return take_fault(operation, [&](Kind each) { return each == kind; }).has_value();
}

std::string Wire::with_head(std::string body) const {
  // Like irond's, the status line has no reason.
  const std::string head = "HTTP/1.1 200 \r\nContent-Type: application/soap+xml\r\n";
  if (chunked_) return head + "Transfer-Encoding: chunked\r\n\r\n" + in_chunks(body);
  return std::move(body.insert(0, head + "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n"));
}

bool Wire::intercept(http::Peer& peer, std::string_view operation) {
  const std::optional<Fault> fault = take_fault(operation, strikes_requests);
  if (!fault) return false;
  switch (fault->kind) {
    case Kind::interim: peer.write("HTTP/1.1 100 Continue\r\n\r\n", {}); return false;
    case Kind::wrong_password: send_unauthorized(peer); break;
    case Kind::soap_fault: send_error(peer, "500 Internal Server Error", soap_fault()); break;
    case Kind::unavailable:
      send_error(peer, "503 Service Unavailable", "<html><body>No server is available<br></body></html>");
      break;
    default: peer.close();
  }
  return true;
}

void Wire::send_whole(http::Peer& peer, std::string envelope) const {
  std::string reply = with_head(std::move(envelope));
  if (sends_head_apart_) {
    const std::size_t head_size = reply.find("\r\n\r\n") + 4;
    peer.write(reply.substr(0, head_size), {});
    reply.erase(0, head_size);
  }
  peer.write(std::move(reply), {});
}

void Wire::send(const std::shared_ptr<http::Peer>& peer, std::string_view operation, std::string envelope) {
  const std::optional<Fault> fault = take_fault(operation, std::not_fn(strikes_requests));
  if (!fault) return send_whole(*peer, std::move(envelope));

  const std::string whole = with_head(envelope);
  const std::string half = whole.substr(0, whole.size() - (envelope.size() / 2));
  switch (fault->kind) {
    case Kind::hang_in_headers: return peer->write(whole.substr(0, whole.find("Type")), {});
    case Kind::hang_in_body: return peer->write(half, {});
    case Kind::cut: return peer->write(half, [&cut = *peer] { cut.close(); });
    case Kind::delay: return send_later(peer, whole, fault->duration);
    case Kind::junk: return peer->write("\x7f\x01junk that is not HTTP\r\n\r\n", {});
    case Kind::html: return peer->write(with_head("<html><body>Welcome</body></html>"), {});
    case Kind::broken_xml: return peer->write(with_head(envelope.substr(0, envelope.size() / 2)), {});
    case Kind::wrong_reply: return peer->write(with_head(answer_to_another(operation)), {});
    case Kind::trickle: {
      constexpr int pieces = 100;
      const std::size_t piece_size = (whole.size() / pieces) + 1;
      Duration delay{};
      for (std::size_t at = 0; at < whole.size(); at += piece_size) {
        send_later(peer, whole.substr(at, piece_size), delay += Duration{fault->duration} / pieces);
      }
      return;
    }
    default: return;  // Kind::hang
  }
}

void Wire::send_later(const std::shared_ptr<http::Peer>& peer, std::string bytes, Duration delay) {
  const auto timer = timers_.emplace(timers_.end(), *loop_);
  timer->after(delay, [this, timer, peer, bytes = std::move(bytes)] {
    peer->write(bytes, {});
    timers_.erase(timer);
  });
}

void Wire::send_unauthorized(http::Peer& peer) {
  send_error(peer, "401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"ifmap\"",
             "<html><body>Unauthorized</body></html>");
}

}  // namespace ifmap_v1::mock
