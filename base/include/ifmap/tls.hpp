#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ifmap/namespace.hpp"

namespace ifmap_v1 {

/// How to trust a server, and how to prove who we are. By default the server's chain must lead to one of the
/// system's authorities and its certificate must name the host in the URL.
///
/// The files are read again for each new connection. While one is unusable, what was read before stays in
/// use.
struct Tls {
  /// PEM file with the authorities to trust instead of the system's.
  std::filesystem::path ca = {};
  /// SHA-256 fingerprints of certificates, in hex, with or without colons. If there are any, exactly these
  /// certificates are trusted, whatever their names, dates and issuers.
  std::vector<std::string> pins = {};
  /// Trusts any server, so that whoever is in the path can read the password and forge the graph.
  bool insecure = false;

  /// PEM files of a client certificate and its unencrypted key. `key` defaults to the file of `cert`.
  std::filesystem::path cert = {};
  std::filesystem::path key = {};

  /// The name or address that the certificate must have, in place of the host in the URL.
  std::string server_name = {};
  /// Verifies only the chain, so whoever has a certificate from those authorities can pass for the server.
  /// It needs `ca`.
  bool any_server_name = false;

  /// Also speaks TLS 1.0 and 1.1, and accepts the weak keys and signatures of their time.
  bool old_tls = false;
};

}  // namespace ifmap_v1
