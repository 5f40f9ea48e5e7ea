#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "ifmap/session/channel.hpp"

namespace ifmap_v1::session {

/// Tries a password or a certificate that has been replaced. An open session goes on with its old login, so a
/// mistake would otherwise show only at the next failover.
///
/// A second login would end the open session on irond. So it renews a session that does not exist: an answer
/// in IF-MAP, even an error, shows that the login was taken.
class LoginCheck {
 public:
  /// Gets why the login fails, or an empty text once it no longer does.
  using OnChange = std::function<void(const std::string& problem)>;

  /// The login of `first` is not tried, because the first session does that.
  LoginCheck(http::Loop& loop, const Access& first, OnChange on_change);

  /// Tries the login of `access`, unless a server has taken that, or a try is under way.
  void try_if_new(const Access& access, const std::string& server);

 private:
  /// Tells one login from another.
  struct Identity {
    std::string user;
    std::string password;
    std::shared_ptr<const void> tls_files;

    static Identity of(const Access& access);
    bool operator==(const Identity&) const = default;
  };

  struct Try {
    Try(http::Loop& loop, const http::Url& url, Access given)
        : access{std::move(given)}, channel{loop, url, access} {}

    Access access;
    Channel channel;
  };

  http::Loop* loop_;
  OnChange on_change_;
  std::optional<Identity> taken_;  ///< Nothing after a failure.
  std::optional<Try> try_;
  std::string problem_;
};

}  // namespace ifmap_v1::session
