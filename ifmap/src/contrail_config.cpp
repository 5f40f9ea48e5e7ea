#include "ifmap/contrail_config.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <netdb.h>

#include "common/number.hpp"
#include "discovery/http/url.hpp"
#include "discovery/src/host_name.hpp"
#include "ifmap/src/text/escape.hpp"
#include "ifmap/src/text/text_file.hpp"

namespace ifmap {
namespace {

/// The file's values, as Contrail's own parser finds them: a `#` starts a comment wherever it stands.
class Settings {
 public:
  explicit Settings(const std::string& text) {
    // Editors and guides also write comments with a semicolon.
    std::stringstream lines;
    std::istringstream original{
        boost::replace_all_copy(boost::replace_all_copy(text, "\r\n", "\n"), "\r", "\n")};
    for (std::string line; std::getline(original, line);) {
      line.insert(0, " ");
      lines << line.substr(0, std::min(line.find(" ;"), line.find("\t;"))) << '\n';
    }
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

  [[nodiscard]] std::chrono::milliseconds seconds(const std::string& key,
                                                  const std::string& otherwise) const {
    const double number = number_in<double>(text(key, otherwise)).value_or(0);
    const bool is_in_range = number >= 0.001 && number <= 3e8;
    if (!is_in_range) refuse(key, "must be a number of seconds above zero, not '" + text(key) + "'");
    return std::chrono::milliseconds{std::llround(number * 1000)};
  }

  [[nodiscard]] bool is_on(const std::string& key) const {
    const std::string word = boost::to_lower_copy(text(key, "false"));
    if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
    if (word == "false" || word == "no" || word == "off" || word == "0") return false;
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
  std::string name = discovery::host_name();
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
                       .end_of_rib = EndOfRib::quiet,
                       .quiet_period = settings.seconds("IFMAP.stale_or_eor_timeout_increment", "45"),
                       .refill_period = settings.seconds("IFMAP.stale_entries_cleanup_timeout", "300"),
                       .setup_timeout = settings.seconds("IFMAP.peer_response_wait_time", "60")};
  if (const std::string url = settings.text("IFMAP.server_url"); !url.empty())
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
      .host = settings.text("DISCOVERY.server", "127.0.0.1"),
      .port = number_in<std::uint16_t>(settings.text("DISCOVERY.port", "5998")).value_or(0)};
  if (place.port == 0) Settings::refuse("DISCOVERY.port", "must be a number from 1 to 65535");
  discovery::ContrailOptions options{
      Settings::url("DISCOVERY.server", [&] { return http::parse_url(place.to_string()); })};
  if (place.tls) {
    options.tls = {.ca = settings.text("DISCOVERY.cacert"),
                   .cert = settings.text("DISCOVERY.cert"),
                   .key = settings.text("DISCOVERY.key")};
  }
  return options;
}

}  // namespace

ClientOptions ContrailConfig::client_options() const {
  ClientOptions options = client;
  if (options.servers.empty()) options.discovery = discovery::contrail_source(discovery);
  return options;
}

Result<ContrailConfig> read_contrail_config(const std::filesystem::path& file) {
  try {
    constexpr std::size_t largest = std::size_t{1} << 20U;
    std::string text;
    read_text(file, [&](std::string_view block) { return text.append(block).size() <= largest; }).check();
    if (text.size() > largest || text.find('\0') != std::string::npos)
      throw std::invalid_argument{"it is not a text file of settings"};
    const Settings settings{text};
    if (!settings.has_section("IFMAP") && !settings.has_section("DISCOVERY") &&
        text.find("[IFMAP]") == std::string::npos)
      throw std::invalid_argument{"it has no [IFMAP] or [DISCOVERY] section"};

    ContrailConfig config{client_from(settings), {}, {}};
    try {
      config.discovery = discovery_from(settings);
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

}  // namespace ifmap
