#include <thread>

#include "base/http/server.hpp"
#include "ifmap/client/client_access.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/support/replies.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {
namespace {

/// A reply to a poll that never ends.
struct Flood {
  std::string name;
  std::string limit;  ///< What the client must name.
  std::string start;
  std::function<std::string(std::size_t)> piece;
};

std::ostream& operator<<(std::ostream& out, const Flood& flood) { return out << flood.name; }

std::vector<Flood> floods() {
  const std::string head = "HTTP/1.1 200 OK\r\n\r\n";
  const std::string frame = envelope("<pollResult><searchResult>");
  const std::string results = head + frame.substr(0, frame.find("</i:response>"));
  const auto item_start = [](const std::string& name) {
    return "<resultItem><access-request name='" + name + "'/><metadata>";
  };
  const auto item = [=](const std::string& name, const std::string& values) {
    return item_start(name) + values + "</metadata></resultItem>";
  };
  const auto always = [](const std::string& text) { return [text](std::size_t) { return text; }; };
  const auto times = [](std::size_t count, const std::string& text) {
    std::string all;
    while (count-- > 0) all += text;
    return all;
  };
  const std::string long_text(100'000, 'x');
  return {
      {"OneValue", "max-item-size", results + item_start("a") + "<v>", always(long_text)},
      {"OneComment", "max-item-size", results + "<!--", always(long_text)},
      {"ANamespaceSpelledOutOften", "max-item-size", results,
       always(item("a", "<v xmlns:n='" + long_text + "'>" + times(20'000, "<n:a/>") + "</v>"))},
      {"ANameSpelledOutOften", "max-item-size", results, always(item(long_text, times(20'000, "<v/>")))},
      {"Nesting", "max-nesting-depth", results,
       always(item("a", times(100'000, "<v>") + times(100'000, "</v>")))},
      {"OneBag", "max-bag-values", results, always(item("a", "<v ifmap-cardinality='multiValue'/>"))},
      {"Headers", "max-header-size", "HTTP/1.1 200 OK\r\n", always("X-Padding: x\r\n")},
      {"AChunkHeader", "max-header-size", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1;",
       always(long_text)},
      {"ATrailer", "max-header-size", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n",
       always("X-Padding: x\r\n")},
      {"NewItems", "max-stage-memory", results,
       [=](std::size_t number) { return item(std::to_string(number), "<v/>"); }},
      {"NewNames", "max-stage-memory", results,
       [=](std::size_t number) { return item("a", "<v" + std::to_string(number) + "/>"); }},
      {"TheSameItem", "max-reply-size", results, always(item("a", "<v>" + long_text + "</v>"))},
      {"Entities", "DOCTYPE", head + "<!DOCTYPE e [<!ENTITY a 'aaaaaaaa'>",
       always("<!ENTITY b '&a;&a;&a;&a;'>")},
  };
}

class Flooding : public testing::TestWithParam<Flood> {
 protected:
  Flooding() { fill(good, mock::generate(100)); }
  ~Flooding() override {
    loop_.quit();
    thread_.join();
  }

  [[nodiscard]] std::string url() const { return server_.url().to_string(); }
  [[nodiscard]] const std::string& pin() const { return identity_.fingerprint; }

  mock::Server good;

 private:
  static void answer(const std::shared_ptr<http::Peer>& peer, const http::Request& request) {
    const std::string_view operation = request.header("SOAPAction");
    if (operation == "poll") return peer->write(GetParam().start, [peer] { pour(peer, 0); });
    const std::string body =
        envelope(operation == "subscribe" ? "<subscribeReceived/>"
                                          : "<" + std::string{operation} + "Result session-id='1'/>");
    peer->write("HTTP/1.1 200 OK\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body, {});
  }

  static void pour(const std::shared_ptr<http::Peer>& peer,
                   std::size_t number) {  // NOLINT(misc-no-recursion)
    std::string bytes;
    while (bytes.size() < 50'000) bytes += GetParam().piece(number++);
    peer->write(std::move(bytes), [peer, number] { pour(peer, number); });
  }

  http::Identity identity_ = http::make_identity("flood");
  http::Loop loop_;
  http::Server server_{loop_, {.identity = identity_, .on_request = answer}};
  std::thread thread_{[this] { loop_.run(); }};
};

TEST_P(Flooding, IsRefusedByNameAndTheGraphStays) {
  mock::Server first;
  fill(first, mock::generate(100));
  ClientOptions options = options_for({&first, &good});
  options.servers.insert(options.servers.begin() + 1, url());
  options.tls.pins.push_back(pin());
  options.limits = {.max_item_size = 1U << 20U,
                    .max_bag_values = 100,
                    .max_reply_size = 8U << 20U,
                    .max_stage_memory = 1U << 20U};
  WatchedClient client{options};
  ASSERT_TRUE(client.reaches(State::synced, first));

  first.stop();
  ASSERT_TRUE(client.reaches(State::synced, good));
  const std::string cause = ClientAccess::history(*client).servers.at(url()).recent_losses.at(0).cause;
  EXPECT_TRUE(mentions(cause, GetParam().limit)) << cause;
  EXPECT_EQ(client.committed(), (db::Difference{.added = 100}));
}

/// With the default limits, but for the two that are meant for machines with more memory and time than a test
/// has.
TEST_P(Flooding, FitsUnderAMemoryCap) {
#ifdef IFMAP_SANITIZED
  GTEST_SKIP() << "a sanitizer's own memory is beyond any cap";
#endif
  const Scratch scratch;
  const std::string command = "ulimit -d 400000; exec '" + command_path() +
                              "' dump --format count --log-level debug --user u --password-file " +
                              scratch.file("password", "p").string() + " --server " + url() + " --server " +
                              good.url() + " --pin " + pin() + " --pin " + good.certificate().pin +
                              " --max-stage-memory 100M --max-reply-size 500M";
  EXPECT_EQ((Process{{"sh", "-c", command}, scratch.path() / "said"}.end(0)), 0);
  const std::string said = file_text(scratch.path() / "said");
  EXPECT_TRUE(mentions(said, GetParam().limit) && said.ends_with("30 nodes, 47 properties, 53 links\n"))
      << said;
}

INSTANTIATE_TEST_SUITE_P(Limits, Flooding, testing::ValuesIn(floods()), testing::PrintToStringParamName());

TEST(Limits, AStageThatGrowsReplyByReplyBehindAShutGateIsDropped) {
  mock::Server server;
  ClientOptions options = options_for({&server});
  options.limits.max_stage_memory = 200'000;
  WatchedClient client{options};
  ASSERT_TRUE(client.reaches(State::waiting, server));
  server.refill(mock::generate(3000), 100, 5ms);
  EXPECT_TRUE(client.logs("over the limit max-stage-memory (200000)"));
  EXPECT_FALSE(client->ever_synced());
}

TEST(Limits, CountOnlyWhatIsNotCommitted) {
  mock::Server server;
  const Items items = mock::generate(3000);
  fill(server, {items.begin(), items.begin() + 100});
  ClientOptions options = options_for({&server});
  options.limits.max_stage_memory = 200'000;
  WatchedClient client{options};
  for (std::size_t size = 200; size <= items.size(); size += 100) {
    server.publish(std::span{items}.subspan(size - 100, 100));
    ASSERT_TRUE(client.comes_to_hold(mock::generate(size)));
  }
  EXPECT_EQ(client->status().counters.sessions_lost, 0U);
}

}  // namespace
}  // namespace ifmap_v1::test
