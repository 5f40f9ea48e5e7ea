#pragma once

#include <string>
#include <vector>

namespace ifmap_v1::zookeeper {

/// "HOST:PORT,HOST:PORT/PATH".
class Address {
 public:
  /// Throws std::invalid_argument.
  explicit Address(const std::string& text);

  /// As it was written, for messages.
  [[nodiscard]] const std::string& hosts() const { return hosts_; }
  /// It has no slash at its end, so it is empty for the root.
  [[nodiscard]] const std::string& path() const { return path_; }

  /// Asks DNS, which may block, and returns the members' addresses as the C client wants them. A name that
  /// fails keeps what it had. Empty if none has ever been found.
  ///
  /// The C client must be given no names. It would look them up before every ping, and while that fails it
  /// sends nothing and reports nothing, so that a leader would not hear that its session has expired.
  std::string look_up();

 private:
  struct Member {
    std::string host;
    std::string port;
    std::vector<std::string> addresses = {};
  };

  std::string hosts_;
  std::string path_;
  std::vector<Member> members_;
};

}  // namespace ifmap_v1::zookeeper
