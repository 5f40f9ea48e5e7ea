#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <netdb.h>

#include "base/escape.hpp"
#include "base/host_name.hpp"
#include "base/http/url.hpp"
#include "base/number.hpp"
#include "base/text_file.hpp"
#include "discovery/internal/contrail_tls.hpp"
#include "ifmap/contrail/listed_hosts.hpp"
#include "ifmap/contrail_config.hpp"

namespace ifmap_v1 {
namespace {

/// Up to a `;` that starts it or follows a blank, as editors and guides write comments.
std::string before_semicolon(const std::string& text) {
  const std::string padded = " " + text;
  return boost::trim_copy(padded.substr(0, std::min(padded.find(" ;"), padded.find("\t;"))));
}

/// In a value a `;` is part of it, so only a line that sets nothing loses such a comment.
std::string without_remark(const std::string& line) {
  const std::string start = before_semicolon(line);
  return start.find('=') == std::string::npos ? start : line;
}

/// The file's values, as Contrail's own parser finds them: a `#` starts a comment wherever it stands.
class Settings {
 public:
  explicit Settings(const std::string& text) {
    std::stringstream lines;
    std::istringstream original{text};
    for (std::string line; std::getline(original, line);) lines << without_remark(line) << '\n';
    try {
      const boost::program_options::options_description any;
      for (const auto& option : boost::program_options::parse_config_file(lines, any, true).options)
        values_.emplace(in_usual_case(option.string_key), option.value.empty() ? "" : option.value.front());
    } catch (const boost::program_options::error&) {
      const std::string_view read = lines.view().substr(0, static_cast<std::size_t>(lines.tellg()));
      throw std::invalid_argument{"line " + std::to_string(std::ranges::count(read, '\n')) +
                                  " is neither [SECTION] nor KEY=VALUE"};
    }
  }

  [[nodiscard]] bool has_section(const std::string& name) const {
    return std::ranges::any_of(values_,
                               [&](const auto& entry) { return entry.first.starts_with(name + "."); });
  }

  /// An empty value counts as none.
  [[nodiscard]] std::string text(const std::string& key, const std::string& otherwise = {}) const {
    if (values_.count(key) > 1) refuse(key, "is given twice");
    const auto found = values_.find(key);
    return found == values_.end() || found->second.empty() ? otherwise : found->second;
  }

  /// For a number, a switch or an address. None has a blank in it, so a comment after it is harmless.
  [[nodiscard]] std::string word(const std::string& key, const std::string& otherwise = {}) const {
    const std::string value = before_semicolon(text(key));
    return value.empty() ? otherwise : value;
  }

  [[nodiscard]] std::chrono::milliseconds seconds(const std::string& key,
                                                  const std::string& otherwise) const {
    const double number = number_in<double>(word(key, otherwise)).value_or(0);
    const bool is_in_range = number >= 0.001 && number <= 3e8;
    if (!is_in_range) refuse(key, "must be a number of seconds above zero, not '" + text(key) + "'");
    return std::chrono::milliseconds{std::llround(number * 1000)};
  }

  [[nodiscard]] bool is_on(const std::string& key) const {
    const std::string value = boost::to_lower_copy(word(key, "false"));
    if (value == "true" || value == "yes" || value == "on" || value == "1") return true;
    if (value == "false" || value == "no" || value == "off" || value == "0") return false;
    refuse(key, "must be True or False, not '" + text(key) + "'");
  }

  static std::string url(const std::string& key, const std::function<http::Url()>& parse) {
    try {
      return parse().to_string();
    } catch (const std::invalid_argument& error) {
      refuse(key, std::string{"gives a "} + error.what());
    }
  }

  [[noreturn]] static void refuse(std::string key, const std::string& problem) {
    throw std::invalid_argument{"[" + key.replace(key.find('.'), 1, "] ") + " " + problem};
  }

 private:
  static std::string in_usual_case(const std::string& key) {
    const std::size_t dot = std::min(key.find('.'), key.size());
    return boost::to_upper_copy(key.substr(0, dot)) + boost::to_lower_copy(key.substr(dot));
  }

  std::multimap<std::string, std::string> values_;
};

/// Puppet, whose layout the store has, names the files after the host's full name.
std::string name_in_store(const std::filesystem::path& store) {
  std::string name = host_name();
  std::error_code ignored;
  if (std::filesystem::exists(store / "certs" / (name + ".pem"), ignored)) return name;
  const addrinfo hints{.ai_flags = AI_CANONNAME};
  addrinfo* found = nullptr;
  if (getaddrinfo(name.c_str(), nullptr, &hints, &found) != 0) return name;
  if (found->ai_canonname != nullptr) name = found->ai_canonname;
  freeaddrinfo(found);
  return name;
}

ClientOptions client_from(const Settings& settings) {
  ClientOptions client{.user = settings.text("IFMAP.user", "control-node"),
                       .password = settings.text("IFMAP.password", "control-node"),
                       .quiet_period = settings.seconds("IFMAP.stale_or_eor_timeout_increment", "45"),
                       .refill_period = settings.seconds("IFMAP.stale_entries_cleanup_timeout", "300"),
                       .setup_timeout = settings.seconds("IFMAP.peer_response_wait_time", "60")};
  if (const std::string url = settings.word("IFMAP.server_url"); !url.empty())
    client.servers = {Settings::url("IFMAP.server_url", [&] { return http::parse_https_url(url); })};
  if (const std::filesystem::path store = settings.text("IFMAP.certs_store"); !store.empty()) {
    const std::string file = name_in_store(store) + ".pem";
    client.tls = {
        .ca = store / "certs/ca.pem", .cert = store / "certs" / file, .key = store / "private_keys" / file};
  }
  return client;
}

discovery::ContrailOptions discovery_from(const Settings& settings) {
  const http::Url place{
      .tls = settings.is_on("DISCOVERY.ssl"),
      .host = settings.word("DISCOVERY.server", "127.0.0.1"),
      .port = number_in<std::uint16_t>(settings.word("DISCOVERY.port", "5998")).value_or(0)};
  if (place.port == 0) Settings::refuse("DISCOVERY.port", "must be a number from 1 to 65535");
  discovery::ContrailOptions options{
      Settings::url("DISCOVERY.server", [&] { return http::parse_url(place.to_string()); })};
  if (place.tls) {
    const Tls defaults = discovery::contrails_default_tls();
    options.tls = {.ca = settings.text("DISCOVERY.cacert", defaults.ca),
                   .cert = settings.text("DISCOVERY.cert", defaults.cert),
                   .key = settings.text("DISCOVERY.key", defaults.key)};
  }
  return options;
}

}  // namespace

ClientOptions ContrailConfig::client_options() const {
  ClientOptions options = client;
  if (!options.servers.empty()) return options;
  contrail::refuse_to_trust_any_listed_host(options);
  options.discovery = discovery::contrail_source(discovery);
  return options;
}

Result<ContrailConfig> read_contrail_config(const std::filesystem::path& file) {
  try {
    const std::string text = read_small_text(file).value();
    const Settings settings{text};
    if (!settings.has_section("IFMAP") && !settings.has_section("DISCOVERY") &&
        text.find("[IFMAP]") == std::string::npos)
      throw std::invalid_argument{"it has no [IFMAP] or [DISCOVERY] section"};

    ContrailConfig config{client_from(settings), {}, {}};
    try {
      config.discovery = discovery_from(settings);
      config.names_a_discovery_server = !settings.word("DISCOVERY.server").empty();
    } catch (const std::invalid_argument& error) {
      if (config.client.servers.empty()) throw;
      config.notes.push_back(printable(error.what()) + "; it is not needed beside a server_url");
    }
    if (!settings.text("IFMAP.end_of_rib_timeout").empty())
      config.notes.emplace_back(
          "[IFMAP] end_of_rib_timeout is ignored: a short silence does not confirm a graph");
    return config;
  } catch (const std::exception& error) {
    return Error{Cause::bad_input, printable("cannot read " + file.string() + ": " + error.what())};
  }
}

}  // namespace ifmap_v1
