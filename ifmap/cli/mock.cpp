#include <fstream>
#include <iostream>

#include "base/text_file.hpp"
#include "base/users_file.hpp"
#include "ifmap/cli/commands.hpp"
#include "ifmap/cli/mock_commands.hpp"
#include "ifmap/mock/generator.hpp"
#include "ifmap/program/console.hpp"
#include "ifmap/program/signals.hpp"

namespace ifmap_v1::cli {
namespace {

mock::Options server_options(const Mock& mock) {
  mock::Options options = mock.server;
  options.root = parse_node(mock.root);
  if (!mock.client_ca.empty()) options.client_ca_pem = read_settings(mock.client_ca);
  if (mock.users_file.empty()) return options;
  options.users = read_users_file(mock.users_file);
  // With none, the mock would let everyone in.
  if (options.users.empty()) throw std::invalid_argument{mock.users_file.string() + " names no user"};
  return options;
}

MockContents contents_of(const Mock& mock, const db::NodeId& root) {
  MockContents contents{mock::generate(mock.generate, mock.seed), {}};
  const Snapshot files = read_files(mock.files, {root}).value();
  log_warnings(files);
  if (files.from_json) throw std::invalid_argument{"a JSON dump has lost its namespaces; serve an XML dump"};
  files.graph.read().for_each_item([&](const db::Item& item) { contents.items.push_back(item); });
  // An empty mock is a server that has just been started, and awaits its publisher.
  if (!mock.no_marker && !contents.items.empty()) contents.marker = overridden(files.marker, mock.marker);
  return contents;
}

}  // namespace

Exit run(const Mock& mock) {
  const StopSignals signals;
  const mock::Options options = server_options(mock);
  MockContents contents = contents_of(mock, options.root);
  mock::Server server{options};
  server.publish(contents.items);
  if (contents.marker) server.mark(*contents.marker);
  std::unique_ptr<mock::ContrailApi> api;
  if (mock.serves_api) {
    api = std::make_unique<mock::ContrailApi>(mock::ApiOptions{options.address});
    api->hold(contents.items);
  }

  if (!mock.save_certificate.empty() &&
      !(std::ofstream{mock.save_certificate} << server.certificate().certificate_pem << std::flush)) {
    throw std::invalid_argument{"cannot write " + mock.save_certificate.string()};
  }
  // Last, so that a script may take this line as the sign that all is ready.
  std::cout << "--server " << server.url() << " --pin " << server.certificate().pin
            << (api ? " --contrail-api " + api->url() : "") << '\n';
  flush_output();

  const auto obey = [&](const std::string& line) {
    if (line.find_first_not_of(" \t\r") == std::string::npos) return;
    try {
      run_mock_command(line, server, api.get(), contents);
      std::cout << "ok\n" << std::flush;
    } catch (const std::invalid_argument& error) {
      std::cout << "error: " << error.what() << '\n' << std::flush;
    }
  };
  signals.wait({.on_line = obey});
  return Exit::done;
}

}  // namespace ifmap_v1::cli
