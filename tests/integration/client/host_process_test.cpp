// What goes wrong inside the library must not end the process that it lives in.

#include <atomic>
#include <new>
#include <system_error>

#include <pthread.h>

#include "db/internal/access.hpp"
#include "tests/support/follower.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {
namespace {

using mock::generate;

/// While it lives no thread can be started, because no stack of this size can be had.
class NoMoreThreads {
 public:
  NoMoreThreads() {
    pthread_getattr_default_np(&attributes_);
    pthread_attr_getstacksize(&attributes_, &usual_size_);
    set_stack_size(std::size_t{1} << 60U);
  }
  NoMoreThreads(const NoMoreThreads&) = delete;
  NoMoreThreads& operator=(const NoMoreThreads&) = delete;
  ~NoMoreThreads() {
    set_stack_size(usual_size_);
    pthread_attr_destroy(&attributes_);
  }

 private:
  void set_stack_size(std::size_t size) {
    pthread_attr_setstacksize(&attributes_, size);
    pthread_setattr_default_np(&attributes_);
  }

  pthread_attr_t attributes_{};
  std::size_t usual_size_ = 0;
};

TEST(HostProcess, NoThreadForALargeReplyCostsTheSession) {
  mock::Server a;
  fill(a, generate(100));
  WatchedClient client{options_for({&a})};
  ASSERT_TRUE(client.reaches(State::synced, a));
  {
    const NoMoreThreads shortage;
    fill(a, generate(3000));
    ASSERT_TRUE(client.logs("cannot start a thread to read the reply"));
    EXPECT_EQ(client.items(), sorted(generate(100)));
  }
  EXPECT_TRUE(client.comes_to_hold(generate(3000)));
}

TEST(HostProcess, NoThreadForANameLookupCostsTheAttempt) {
  mock::Server a;
  fill(a, generate(100));
  ClientOptions options = options_for({&a});
  options.servers = {"https://localhost:" + std::to_string(port_of(a))};
  WatchedClient client{options};
  ASSERT_TRUE(client.comes_to_hold(generate(100)));
  {
    const NoMoreThreads shortage;
    a.restart(generate(110));
    ASSERT_TRUE(client.logs("cannot resolve localhost"));
  }
  a.mark();
  EXPECT_TRUE(client.comes_to_hold(generate(110)));
}

TEST(HostProcess, NoThreadAtTheStartIsThrownToTheCallerWhoCanTryAgain) {
  mock::Server a;
  fill(a, generate(100));
  Client client{options_for({&a})};
  {
    const NoMoreThreads shortage;
    EXPECT_THROW(client.start(), std::system_error);
  }
  EXPECT_EQ(client.status().state, State::stopped);
  client.start();
  EXPECT_TRUE(client.wait_until_synced(patience));
}

TEST(HostProcess, AnExecutorThatThrowsIsReportedAndAskedAgain) {
  mock::Server a;
  fill(a, generate(100));
  WatchedClient client{options_for({&a})};
  ASSERT_TRUE(client.reaches(State::synced, a));

  std::atomic<bool> is_full = false;
  Observed<Follower> follower;
  const db::Feed feed = client->graph().subscribe(
      {}, [&](const db::Changes& changes) { follower.change([&](Follower& own) { own.apply(changes); }); },
      [&](std::function<void()> task) {
        if (is_full) throw std::runtime_error{"the queue is full"};
        db::Access::after_changes(client->graph(), std::move(task));
      });
  const auto comes_to_hold = [&](const Items& items) {
    return follower.becomes([&](const Follower& own) { return own.items() == sorted(items); });
  };
  ASSERT_TRUE(comes_to_hold(generate(100)));

  is_full = true;
  fill(a, generate(110));
  EXPECT_TRUE(client.logs("the queue is full"));
  EXPECT_TRUE(client.comes_to_hold(generate(110)));
  is_full = false;
  EXPECT_TRUE(comes_to_hold(generate(110)));
  EXPECT_EQ(client->status().counters.sessions_lost, 0U);
}

/// Runs out of memory on the client's own thread, outside any reply.
class ShortOfMemoryOnce final : public discovery::Source {
 public:
  explicit ShortOfMemoryOnce(std::string url) : url_{std::move(url)} {}
  void start(Listener listener) override { listener.on_listing({{{url_}}}); }
  void refresh() override {
    if (!std::exchange(has_thrown_, true)) throw std::bad_alloc{};
  }
  void stop() override {}

 private:
  std::string url_;
  bool has_thrown_ = false;
};

TEST(HostProcess, NoMemoryBetweenRepliesCostsOnlyTheSessions) {
  mock::Server a;
  fill(a, generate(100));
  WatchedClient client{discovering(std::make_shared<ShortOfMemoryOnce>(a.url()), options_for({&a}))};
  ASSERT_TRUE(client.reaches(State::synced, a));
  a.restart(generate(110));
  a.mark();
  EXPECT_TRUE(client.comes_to_hold(generate(110)));
}

}  // namespace
}  // namespace ifmap_v1::test
