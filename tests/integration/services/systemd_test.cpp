#include <sys/socket.h>
#include <sys/un.h>

#include "tests/support/observed.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {
namespace {

/// The socket on which systemd hears from a service.
class NotifySocket {
 public:
  NotifySocket() {
    sockaddr_un address{.sun_family = AF_UNIX};
    path_.copy(std::data(address.sun_path), sizeof address.sun_path - 1);
    // NOLINTNEXTLINE(*-reinterpret-cast): as POSIX has it
    if (bind(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
      throw std::runtime_error{"cannot bind " + path_};
  }
  NotifySocket(const NotifySocket&) = delete;
  NotifySocket& operator=(const NotifySocket&) = delete;
  ~NotifySocket() { close(descriptor_); }

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Passes over other messages.
  [[nodiscard]] bool hears(std::string_view part) const {
    return eventually([&] {
      std::array<char, 1000> message{};
      const ssize_t size = recv(descriptor_, message.data(), message.size(), MSG_DONTWAIT);
      return size > 0 && mentions({message.data(), static_cast<std::size_t>(size)}, part);
    });
  }

 private:
  Scratch scratch_;
  std::string path_ = scratch_.path() / "notify";
  int descriptor_ = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
};

class Systemd : public testing::TestWithParam<std::vector<std::string>> {};

TEST_P(Systemd, HearsThatAServiceIsReadyAliveAndStopping) {
  mock::Server server;
  const NotifySocket systemd;
  const Scratch scratch;
  std::vector<std::string> command{"env", "NOTIFY_SOCKET=" + systemd.path(), "WATCHDOG_USEC=300000",
                                   "IFMAP_PASSWORD=word"};
  command.insert(command.end(), GetParam().begin(), GetParam().end());
  command.insert(command.end(),
                 {"--server", server.url(), "--pin", server.certificate().pin, "--user", "node"});
  Process service{command, scratch.path() / "log"};

  ASSERT_TRUE(systemd.hears("READY=1"));
  EXPECT_TRUE(systemd.hears("WATCHDOG=1\nSTATUS=waiting on " + server.url()));
  service.send(SIGHUP);
  fill(server, mock::generate(10));
  EXPECT_TRUE(systemd.hears("WATCHDOG=1\nSTATUS=synced on " + server.url()));
  service.send(SIGTERM);
  EXPECT_TRUE(systemd.hears("STOPPING=1"));
  EXPECT_EQ(service.end(0), 0);
}

TEST_P(Systemd, AServiceAnswersOnItsSocketAndRemovesIt) {
  mock::Server server;
  fill(server, mock::generate(10));
  const Scratch runtime;
  const Scratch scratch;
  const std::string variable = "RUNTIME_DIRECTORY=" + runtime.path().string();
  std::vector<std::string> command{"env", variable, "IFMAP_PASSWORD=word"};
  command.insert(command.end(), GetParam().begin(), GetParam().end());
  command.insert(command.end(), {"--server", server.url(), "--insecure", "--user", "node"});
  Process service{command, scratch.path() / "log"};

  EXPECT_TRUE(eventually([&] {
    return Process{{"env", variable, command_path(), "status", "--check"}, scratch.path() / "said"}.end(0) ==
           0;
  }));
  EXPECT_EQ(service.end(SIGTERM), 0);
  EXPECT_TRUE(std::filesystem::is_empty(runtime.path() / "ifmap"));
}

INSTANTIATE_TEST_SUITE_P(Each, Systemd,
                         testing::Values(std::vector<std::string>{command_path(), "watch"},
                                         std::vector<std::string>{command_path(), "relay", "--listen",
                                                                  "127.0.0.1:0", "--no-login"},
                                         std::vector<std::string>{agent_path(), "--router", "tor", "--vtep",
                                                                  "ptcp:0:127.0.0.1"}));

}  // namespace
}  // namespace ifmap_v1::test
