#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ifmap/discovery/source.hpp"
#include "ifmap/source_of_truth.hpp"
#include "ifmap/tls.hpp"

namespace ifmap_v1 {

/// A login at Keystone, by its API v3 or v2.0, with a password or an application credential. Where there is
/// an id, it is used in place of the name.
struct KeystoneLogin {
  std::string url;  ///< Such as "https://192.0.2.1:5000/v3".
  Tls tls = {};

  std::string user = {};
  std::string password = {};
  std::string user_domain = "Default";
  std::string user_domain_id = {};

  std::string project = {};
  std::string project_id = {};
  std::string project_domain = "Default";
  std::string project_domain_id = {};

  std::string user_id = {};

  /// With this secret, the password and the project are not used. A credential's name needs the user too.
  std::string application_credential_secret = {};
  std::string application_credential = {};
  std::string application_credential_id = {};

  /// From the `OS_*` variables of an openrc file. Nothing unless OS_AUTH_URL is set. Throws
  /// std::invalid_argument if others are missing.
  static std::optional<KeystoneLogin> from_environment();
};

struct ContrailApiOptions {
  /// Such as "http://192.0.2.1:8082". After a failure the next one is asked.
  std::vector<std::string> urls;
  /// Only with `insecure` is a token from an HTTPS Keystone sent to an HTTP URL.
  Tls tls = {};

  // At most one login. It needs the admin role, because Contrail hides objects from any other.
  std::string user = {};  ///< For Basic authentication.
  std::string password = {};
  std::filesystem::path token_file = {};       ///< It is read again for each question.
  std::optional<KeystoneLogin> keystone = {};  ///< Used whenever the API asks for a login.

  /// For each step of a request.
  std::chrono::milliseconds timeout = std::chrono::seconds{10};

  /// Its first line takes the place of `password`. It is read again for each question.
  std::filesystem::path password_file = {};

  /// In place of `urls`, such as `discovery::contrail_source(options, "ApiServer")`. Its addresses are
  /// reached over TLS if `tls` says whom to trust, and otherwise over HTTP. Anyone can list one, so a login
  /// goes there only under `tls.ca` or `tls.pins`.
  std::shared_ptr<discovery::Source> discovery = {};
};

/// The REST API of Contrail's configuration, for ClientOptions::source_of_truth. Throws std::invalid_argument
/// for bad options. Clients may share one.
std::shared_ptr<SourceOfTruth> contrail_api(const ContrailApiOptions& options);

}  // namespace ifmap_v1
