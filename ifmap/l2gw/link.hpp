#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace ifmap_v1::l2gw {

struct LinkOptions {
  /// As Open vSwitch writes it: `unix:PATH`, `tcp:HOST:PORT` or `ssl:HOST:PORT` to dial the device, and
  /// `ptcp:PORT:ADDRESS` or `pssl:PORT:ADDRESS` to wait for its call.
  std::string address;
  std::chrono::milliseconds timeout = std::chrono::seconds{10};
  /// For TLS, in PEM. `ca` holds the device's authority, or its own certificate. Names are not checked, since
  /// devices' certificates have none that could be.
  std::filesystem::path ca;
  std::filesystem::path cert;
  std::filesystem::path key;
};

/// A blocking stream of bytes to a device, whichever side dials. Its failures throw std::runtime_error, and
/// it must then be opened anew.
class Link {
 public:
  /// Listens at once, if it is to. Throws std::invalid_argument for bad options.
  explicit Link(LinkOptions options);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link();

  /// As it was given, but with the port that the kernel has picked for 0.
  [[nodiscard]] const std::string& address() const;
  [[nodiscard]] bool is_listening() const;

  /// Dials, or takes the next call.
  void open();
  /// Whether open() would find a call without waiting.
  [[nodiscard]] bool has_caller() const;
  /// From now on open() waits for no call. Any thread may call this.
  void stop_waiting();
  void close();

  void send(std::string_view bytes);
  /// Empty if nothing came in that time. Valid until the next call.
  std::string_view receive(std::chrono::milliseconds time);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ifmap_v1::l2gw
