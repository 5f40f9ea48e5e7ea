// Keeps an OVSDB hardware VTEP equal to what the graph says of one physical router. See docs/devices.md.

#include "ifmap/l2gw/agent.hpp"
#include "ifmap/program/console.hpp"
#include "ifmap/program/daemon.hpp"

int main(int argc, char** argv) {
  using namespace ifmap_v1;
  return cli::run_program("l2gw-agent", [&] {
    const cli::StopSignals signals;
    std::optional<l2gw::Settings> settings = l2gw::parse_settings({argv, static_cast<std::size_t>(argc)});
    if (!settings) return cli::Exit::done;
    const l2gw::Agent agent{std::move(*settings)};
    cli::keep_running(signals, cli::Reader::not_needed, [&agent] { return agent.condition(); });
    return cli::Exit::done;
  });
}
