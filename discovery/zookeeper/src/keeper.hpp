#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>

#include <zookeeper/zookeeper.h>

#include "discovery/zookeeper/src/address.hpp"
#include "ifmap/zookeeper.hpp"

namespace ifmap_v1::zookeeper {

/// What a pass throws when it cannot finish. It is run again soon.
class Trouble : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws Trouble unless `code` is ZOK.
void require(int code, const std::string& path);

inline bool has_digest(const Options& options) {
  return !options.digest.empty() || !options.digest_file.empty();
}

/// Keeps a ZooKeeper session, and replaces it when it expires. Work is a pass that reads what is there, sets
/// its watches and makes it right; it runs again after anything that may have changed, so no event needs to
/// be understood.
///
/// The C client blocks in many calls, so all of this has a thread of its own.
class Keeper {
 public:
  /// Each may still be running after the keeper is gone, so they must own what they use.
  struct Work {
    std::function<void(zhandle_t*)> pass;
    std::function<void(const std::string&)> on_problem;
    /// On the C client's thread, at once, even while a pass is blocked.
    std::function<void()> on_disconnect = [] {};
  };

  Keeper(const Options& options, Work work);
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  /// Waits for the session to close, which removes its ephemeral nodes, but not for an ensemble that is away.
  ~Keeper();

  /// Asks for another pass.
  void wake();

 private:
  class State;
  std::shared_ptr<State> state_;
  std::thread thread_;
};

}  // namespace ifmap_v1::zookeeper
