#include <boost/algorithm/string/replace.hpp>
#include <gtest/gtest.h>

#include "base/host_name.hpp"
#include "ifmap/contrail_config.hpp"
#include "tests/support/snapshots.hpp"

namespace ifmap_v1::test {
namespace {

Result<ContrailConfig> config_in(std::string_view text) {
  return read_contrail_config(Scratch{}.file("control.conf", text));
}

TEST(ContrailConfig, HasContrailsDefaultsButNeverSelectsQuietMode) {
  const ContrailConfig config =
      config_in("[DEFAULT]\nhostip=192.0.2.5\n[IFMAP]\n# server_url=\ncerts_store=\n").value();
  EXPECT_EQ(config.client.user + " " + config.client.password, "control-node control-node");
  EXPECT_EQ(config.client.end_of_rib, EndOfRib::marker);
  EXPECT_EQ(config.client.quiet_period, std::chrono::seconds{45});
  EXPECT_EQ(config.client.refill_period, std::chrono::seconds{300});
  EXPECT_EQ(config.client.setup_timeout, std::chrono::seconds{60});
  EXPECT_EQ(config.discovery.url, "http://127.0.0.1:5998");
  EXPECT_TRUE(config.client.servers.empty() && config.notes.empty());
  EXPECT_FALSE(config.client.tls.insecure);
}

TEST(ContrailConfig, ReadsTheSameHoweverItWasSaved) {
  const Scratch store;
  std::filesystem::create_directory(store.path() / "certs");
  const std::filesystem::path certificate = store.file("certs/" + host_name() + ".pem", "");
  const std::string text = R"(
; written by the installer
[DEFAULT]
collectors=a:8086
collectors=b:8086
  [IFMAP]  # the graph
	server_url = https://cfg1:8443   # not through discovery
user=cn1
password = p;w=d ;x
 ; quiet=50
stale_or_eor_timeout_increment=50 ; seconds
stale_entries_cleanup_timeout=400
end_of_rib_timeout=10
peer_response_wait_time=70
certs_store=)" + store.path().string() +
                           R"(
[DISCOVERY] ; the service
server=2001:db8::1
port=6000
ssl=True
cacert=/ca
cert=/cert
key=/key)";
  for (const std::string& saved : {text, "\xEF\xBB\xBF" + text, boost::replace_all_copy(text, "\n", "\r\n"),
                                   boost::replace_all_copy(text, "\n", "\r"),
                                   boost::replace_all_copy(text, "IFMAP", "ifmap"), in_utf16(text)}) {
    const auto [client, service, notes, names_a_discovery_server] = config_in(saved).value();
    EXPECT_EQ(client.servers, std::vector<std::string>{"https://cfg1:8443"});
    EXPECT_EQ(client.user + " " + client.password, "cn1 p;w=d ;x");
    EXPECT_EQ(client.quiet_period, std::chrono::seconds{50});
    EXPECT_EQ(client.refill_period, std::chrono::seconds{400});
    EXPECT_EQ(client.setup_timeout, std::chrono::seconds{70});
    EXPECT_EQ(client.tls.ca, store.path() / "certs/ca.pem");
    EXPECT_EQ(client.tls.cert, certificate);
    EXPECT_EQ(client.tls.key, store.path() / "private_keys" / certificate.filename());
    EXPECT_EQ(service.url, "https://[2001:db8::1]:6000");
    EXPECT_EQ(service.tls.ca.string() + service.tls.cert.string() + service.tls.key.string(), "/ca/cert/key");
    EXPECT_EQ(notes.size(), 1U);
  }
}

TEST(ContrailConfig, WithAStoreAndDiscoveryTheUserMustSayWhichNamesToTrust) {
  ContrailConfig config = config_in("[IFMAP]\ncerts_store=/store").value();
  EXPECT_THROW(std::ignore = config.client_options(), std::invalid_argument);
  config.client.tls.any_server_name = true;
  EXPECT_TRUE(config.client_options().discovery);
  EXPECT_THROW(std::ignore = config_in("[IFMAP]\nuser=cn1")->client_options(), std::invalid_argument);
  EXPECT_FALSE(config_in("[IFMAP]\ncerts_store=/store\nserver_url=https://cfg1:8443")
                   ->client_options()
                   .tls.any_server_name);
}

TEST(ContrailConfig, TheDiscoveryServiceHasContrailsDefaultFiles) {
  const Tls tls = config_in("[DISCOVERY]\nssl=True")->discovery.tls;
  EXPECT_EQ(tls.ca, "/etc/contrail/ssl/certs/ca-cert.pem");
  EXPECT_EQ(tls.cert, "/etc/contrail/ssl/certs/server.pem");
  EXPECT_EQ(tls.key, "/etc/contrail/ssl/private/server-privkey.pem");
  EXPECT_NO_THROW(discovery::contrail_source(config_in("[DISCOVERY]\nssl=True")->discovery));
  EXPECT_TRUE(config_in("[DISCOVERY]\nssl=False")->discovery.tls.ca.empty());
}

TEST(ContrailConfig, ErrorsNameThePlaceAndNoPassword) {
  const auto problem = [](std::string_view text) {
    const std::string message = config_in(text).error().message;
    return message.substr(message.find("conf: ") + 6);
  };
  EXPECT_EQ(problem("[IFMAP]\n\npassword s3cret\nuser=a"), "line 3 is neither [SECTION] nor KEY=VALUE");
  EXPECT_EQ(problem("[IFMAP]\npassword=one\npassword=two"), "[IFMAP] password is given twice");
  EXPECT_EQ(problem("[IFMAP]\npeer_response_wait_time=1m"),
            "[IFMAP] peer_response_wait_time must be a number of seconds above zero, not '1m'");
  EXPECT_EQ(problem("[IFMAP]\nserver_url=https://a:s3cret@cfg1"),
            "[IFMAP] server_url gives a bad URL: give the user and the password separately, not in the URL");
  EXPECT_EQ(problem("[DISCOVERY]\nport=70000"), "[DISCOVERY] port must be a number from 1 to 65535");
  EXPECT_EQ(problem("[DISCOVERY]\nssl=maybe"), "[DISCOVERY] ssl must be True or False, not 'maybe'");
  EXPECT_EQ(problem("[mysqld]\nport=3306"), "it has no [IFMAP] or [DISCOVERY] section");
}

}  // namespace
}  // namespace ifmap_v1::test
