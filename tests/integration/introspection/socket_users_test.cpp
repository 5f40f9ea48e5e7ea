#include <gtest/gtest.h>

#include "ifmap/mock/server.hpp"
#include "tests/support/observed.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/support/replies.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {
namespace {

namespace fs = std::filesystem;

/// A stand-in for /run, and a copy of the command that any user can run.
class SocketUsers : public testing::Test {
 protected:
  enum User : std::uint16_t { root = 0, service = 64'001, stranger = 64'002 };

  void SetUp() override {
    if (geteuid() != root) GTEST_SKIP() << "only root can act as other users";
    fs::permissions(run.path(), fs::perms{0755});
    fs::copy_file(command_path(), command);
    fs::permissions(command, fs::perms{0755});
  }

  [[nodiscard]] fs::path directory(const fs::path& name, User owner) const {
    fs::create_directory(run.path() / name);
    fs::permissions(run.path() / name, fs::perms{0755});
    give(run.path() / name, owner);
    return run.path() / name;
  }

  static void give(const fs::path& path, User owner) { EXPECT_EQ(chown(path.c_str(), owner, owner), 0); }

  [[nodiscard]] std::vector<std::string> as(User user, const std::string& variable,
                                            std::vector<std::string> arguments) const {
    const std::string id = std::to_string(user);
    arguments.insert(arguments.begin(),
                     {"setpriv", "--reuid", id, "--regid", id, "--clear-groups", "--pdeathsig", "keep", "env",
                      "IFMAP_PASSWORD=x", "IFMAP_RUNDIR=" + run.path().string(), variable, command});
    return arguments;
  }

  /// Returns the socket.
  fs::path start_watcher(const fs::path& runtime) {
    watcher.emplace(as(service, "RUNTIME_DIRECTORY=" + runtime.string(),
                       {"watch", "--server", server.url(), "--insecure", "--user", "node"}),
                    run.path() / "log");
    EXPECT_TRUE(eventually([&] { return mentions(file_text(run.path() / "log"), "the socket for"); }));
    return runtime / "ifmap/watch.sock";
  }

  [[nodiscard]] std::string status(User user, const fs::path& socket = {}, const fs::path& login = {}) const {
    std::vector<std::string> arguments{"status"};
    if (!socket.empty()) arguments.push_back(socket);
    Process{as(user, "XDG_RUNTIME_DIR=" + login.string(), arguments), run.path() / "said"}.end(0);
    return file_text(run.path() / "said");
  }

  Scratch run;
  fs::path command = run.path() / "command";
  mock::Server server;
  std::optional<Process> watcher;
};

TEST_F(SocketUsers, RootAndItsOwnUserFindAServiceAndNoOneElseDoes) {
  const fs::path socket = start_watcher(directory("ifmap-watch", service));
  EXPECT_TRUE(mentions(status(root), "State:"));
  EXPECT_TRUE(mentions(status(service), "State:"));
  EXPECT_TRUE(mentions(status(stranger), "or use sudo if it is a service"));
  EXPECT_TRUE(mentions(status(stranger, socket), "Permission denied"));
}

TEST_F(SocketUsers, AnotherUsersSocketIsNotUsedThoughItIsNamedLikeAService) {
  const fs::path login = directory("login", service);
  const fs::path socket = start_watcher(directory("login/ifmap-watch", service));
  EXPECT_TRUE(mentions(status(service, {}, login), "State:"));
  EXPECT_TRUE(mentions(status(root, {}, login), "found no running daemon"));
  EXPECT_TRUE(mentions(status(root, socket), "it is another user's"));
}

TEST_F(SocketUsers, OnlyADirectoryThatRootHasMadeForOurServicesCounts) {
  EXPECT_TRUE(mentions(status(root, start_watcher(directory("other", service))), "it is another user's"));
  fs::rename(run.path() / "other", run.path() / "ifmap-watch");
  EXPECT_TRUE(mentions(status(root), "State:"));
  fs::permissions(run.path(), fs::perms{01777});
  EXPECT_TRUE(mentions(status(root), "found no running daemon"));
}

TEST_F(SocketUsers, TheListenerMustOwnTheDirectory) {
  const fs::path socket = start_watcher(directory("ifmap-watch", service));
  give(socket.parent_path(), root);
  EXPECT_TRUE(mentions(status(root, socket), "is not who listens"));
}

TEST_F(SocketUsers, ADaemonMakesNothingInAnotherUsersDirectory) {
  const fs::path login = directory("login", stranger);
  watcher.emplace(as(root, "XDG_RUNTIME_DIR=" + login.string(),
                     {"watch", "--server", server.url(), "--insecure", "--user", "node"}),
                  run.path() / "log");
  EXPECT_TRUE(eventually([&] { return mentions(file_text(run.path() / "log"), "there is no socket"); }));
  EXPECT_TRUE(fs::is_empty(login));
}

}  // namespace
}  // namespace ifmap_v1::test
