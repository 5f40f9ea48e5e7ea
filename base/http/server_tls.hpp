#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include <boost/asio/ssl/context.hpp>

#include "base/http/openssl.hpp"
#include "base/http/server.hpp"
#include "base/text_file.hpp"

namespace ifmap_v1::http {

/// Throws std::invalid_argument, which says what is unusable.
inline boost::asio::ssl::context server_context(const Identity& identity, const std::string& client_ca_pem) {
  namespace ssl = boost::asio::ssl;
  ssl::context context{ssl::context::tls_server};
  SSL_CTX* native = context.native_handle();
  SSL_CTX_set_min_proto_version(native, TLS1_2_VERSION);
  // A resumed session would get around authorities that have been replaced.
  SSL_CTX_set_options(native, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_num_tickets(native, 0);
  SSL_CTX_set_session_cache_mode(native, SSL_SESS_CACHE_OFF);
  // By default OpenSSL would ask for an encrypted key's pass phrase on the daemon's terminal.
  SSL_CTX_set_default_passwd_cb(native, [](char*, int, int, void*) { return 0; });

  const char* problem = "the certificate is not usable PEM";
  try {
    context.use_certificate_chain(boost::asio::buffer(identity.certificate_pem));
    problem = "the key is not that certificate's, in unencrypted PEM";
    context.use_private_key(boost::asio::buffer(identity.key_pem), ssl::context::pem);
    if (SSL_CTX_check_private_key(native) != 1) throw std::invalid_argument{problem};
    if (client_ca_pem.empty()) return context;
    problem = "the clients' authorities are not usable PEM";
    context.add_certificate_authority(boost::asio::buffer(client_ca_pem));
    trust_without_a_root(*native);
    context.set_verify_mode(ssl::verify_peer | ssl::verify_fail_if_no_peer_cert);
    return context;
  } catch (const boost::system::system_error& error) {
    throw std::invalid_argument{std::string{problem} + ": " + error.code().message()};
  }
}

inline std::string read_pem(const std::filesystem::path& path) {
  std::string text = read_settings(path);
  // An empty file of authorities must not pass for none, which would let everyone in.
  if (text.empty()) throw std::invalid_argument{path.string() + " is empty"};
  return text;
}

/// The same, with what the files hold in place of what is given.
inline boost::asio::ssl::context server_context(Identity identity, std::string client_ca_pem,
                                                const TlsFiles& files) {
  if (!files.cert.empty()) identity.certificate_pem = identity.key_pem = read_pem(files.cert);
  if (!files.key.empty()) identity.key_pem = read_pem(files.key);
  if (!files.client_ca.empty()) client_ca_pem = read_pem(files.client_ca);
  try {
    return server_context(identity, client_ca_pem);
  } catch (const std::invalid_argument& error) {
    const std::string names = names_of({files.cert, files.key, files.client_ca});
    if (names.empty()) throw;
    throw std::invalid_argument{"cannot use " + names + ": " + error.what()};
  }
}

/// These versions sign with MD5 and SHA-1. Only a client that has nothing newer gets the level that allows
/// that.
inline void take_old_tls(SSL_CTX& context) {
  SSL_CTX_set_min_proto_version(&context, TLS1_VERSION);
  const auto on_hello = [](SSL* connection, int* /*alert*/, void* /*argument*/) {
    if (SSL_client_hello_get0_legacy_version(connection) < TLS1_2_VERSION)
      SSL_set_security_level(connection, 0);
    return SSL_CLIENT_HELLO_SUCCESS;
  };
  SSL_CTX_set_client_hello_cb(&context, on_hello, nullptr);
}

using ServerContext = Rotating<std::shared_ptr<boost::asio::ssl::context>>;

/// A server without TLS gets a blank one, because its streams are of the same type.
inline ServerContext rotating_context(const ServerOptions& options) {
  namespace ssl = boost::asio::ssl;
  const TlsFiles& files = options.files;
  if (files.cert.empty() && !files.key.empty())
    throw std::invalid_argument{"the key " + files.key.string() + " needs its certificate"};
  if (!options.has_tls())
    return {{}, [] { return std::make_shared<ssl::context>(ssl::context::tls_server); }};
  return {{files.cert, files.key, files.client_ca},
          [identity = options.identity.value_or(Identity{}), client_ca = options.client_ca_pem, files,
           takes_old_tls = options.takes_old_tls] {
            auto context = std::make_shared<ssl::context>(server_context(identity, client_ca, files));
            if (takes_old_tls) take_old_tls(*context->native_handle());
            return context;
          }};
}

}  // namespace ifmap_v1::http
