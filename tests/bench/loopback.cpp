#include "tests/bench/loopback.hpp"

#include <thread>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <sys/wait.h>

#include "tests/bench/child.hpp"

namespace ifmap_v1::bench {

std::vector<double> time_round_trips(std::size_t count) {
  using boost::asio::ip::tcp;
  boost::asio::io_context io;
  tcp::acceptor acceptor{io, {boost::asio::ip::address_v4::loopback(), 0}};
  tcp::socket near{io};
  near.connect(acceptor.local_endpoint());
  tcp::socket far = acceptor.accept();
  char byte = 0;
  const auto buffer = boost::asio::buffer(&byte, 1);
  const pid_t echo = start_child([&] {
    for (std::size_t done = 0; done < count; ++done) {
      far.receive(buffer);
      far.send(buffer);
    }
  });

  std::vector<double> times;
  while (times.size() < count) {
    std::this_thread::sleep_for(std::chrono::microseconds{300});
    const auto start = std::chrono::steady_clock::now();
    near.send(buffer);
    near.receive(buffer);
    times.push_back(Seconds{std::chrono::steady_clock::now() - start}.count());
  }
  waitpid(echo, nullptr, 0);
  return times;
}

}  // namespace ifmap_v1::bench
