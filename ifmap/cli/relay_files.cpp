#include "ifmap/cli/relay_files.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "base/http/certificate.hpp"
#include "base/http/url.hpp"
#include "base/random_id.hpp"
#include "ifmap/cli/destination.hpp"
#include "ifmap/cli/state_directory.hpp"

namespace ifmap_v1::cli {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

/// Each is a line of the file `cluster`.
Names names_of_the_cluster(const Connection& upstream, const ClientOptions& client) {
  Names addresses;
  for (const std::string& server : client.servers)
    addresses.insert(http::parse_https_url(server).to_string());
  if (!upstream.zookeeper.empty()) {
    addresses.insert(upstream.zookeeper + " " + upstream.service);
  } else if (client.discovery) {
    addresses.insert(
        (upstream.discovery.empty() ? upstream.config.value().discovery.url : upstream.discovery) + " " +
        upstream.service);
  }
  Names names;
  for (const std::string& address : addresses) names.insert(address + " " + to_string(client.root));
  return names;
}

Names lines_of(const fs::path& file) {
  Names lines;
  std::ifstream in{file};
  for (std::string line; std::getline(in, line);) lines.insert(line);
  return lines;
}

fs::path directory_of_the_cluster(const fs::path& of_the_relay, const Names& names) {
  const auto journal_in = [](const fs::path& directory) { return directory / "graph.cache.journal"; };
  const std::set<fs::path> all{fs::directory_iterator{of_the_relay}, {}};
  fs::path chosen;
  for (const fs::path& each : all) {
    const Names known = lines_of(each / "cluster");
    if (std::ranges::find_first_of(known, names) != known.end() &&
        (chosen.empty() || fs::exists(journal_in(each))))
      chosen = each;
  }
  if (chosen.empty()) chosen = of_the_relay / random_id().substr(0, 8);
  // Any other may be this same cluster under other addresses. Without its journal, its cache counts as
  // behind.
  for (const fs::path& each : all) {
    if (each != chosen && fs::is_directory(each)) fs::remove(journal_in(each));
  }
  fs::create_directory(chosen);
  if (lines_of(chosen / "cluster") == names) return chosen;
  Destination{chosen / "cluster"}.write([&](std::ostream& out) {
    for (const std::string& name : names) out << name << '\n';
  });
  return chosen;
}

void make_certificate_once(const fs::path& file) {
  if (fs::exists(file)) return;
  const http::Identity identity = http::make_identity("ifmap relay");
  Destination{file}.write([&](std::ostream& out) { out << identity.certificate_pem << identity.key_pem; });
}

}  // namespace

void add_own_files(const Connection& upstream, ClientOptions& client, relay::Options& relay) {
  fs::path certificate = client.cache.string() + ".pem";
  try {
    if (client.cache.empty()) {
      const fs::path own = state_directory() / ("relay-" + relay.listen);
      if (fs::create_directories(own)) fs::permissions(own, fs::perms::owner_all);
      certificate = own / "certificate.pem";
      client.cache = directory_of_the_cluster(own, names_of_the_cluster(upstream, client)) / "graph.cache";
    }
    if (!relay.cert.empty() || !relay.key.empty()) return;
    make_certificate_once(certificate);
    relay.cert = certificate;
  } catch (const std::system_error& error) {
    throw std::runtime_error{std::string{"the relay has no place for its cache and its certificate: "} +
                             error.what() + "; give --cache, or set XDG_STATE_HOME"};
  }
}

}  // namespace ifmap_v1::cli
