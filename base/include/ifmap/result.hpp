#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>

#include "ifmap/namespace.hpp"

namespace ifmap_v1 {

enum class Cause : std::uint8_t {
  bad_input,     ///< A file or an argument is unusable.
  unreachable,   ///< No connection could be made.
  untrusted,     ///< The server's certificate was not accepted.
  unauthorized,  ///< The server did not accept our credentials.
  disconnected,  ///< The connection or the session was ended from the other side.
  timed_out,
  bad_reply,     ///< The reply is not IF-MAP, or not the answer to the request.
  refused,       ///< The server answered with an errorResult or a SOAP Fault.
  not_confirmed  ///< No server confirmed its graph in time.
};

struct Error {
  Cause cause = Cause::bad_input;
  std::string message;    ///< One line, for people. It never holds a password.
  std::string code = {};  ///< With Cause::refused, the errorCode, such as "AccessDenied", or "Fault".
};

/// What Result::value() throws if there is no value.
class Exception : public std::runtime_error {
 public:
  explicit Exception(const Error& error) : std::runtime_error{error.message}, cause_{error.cause} {}
  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// A value, or the reason why there is none. `Result<>` is plain success or failure.
template <class T = std::monostate>
class [[nodiscard]] Result {
 public:
  Result() = default;
  Result(T value) : state_{std::move(value)} {}      // NOLINT(google-explicit-constructor)
  Result(Error error) : state_{std::move(error)} {}  // NOLINT(google-explicit-constructor)

  explicit operator bool() const { return state_.index() == 0; }
  [[nodiscard]] const Error& error() const { return std::get<Error>(state_); }

  /// Throws Exception if this is a failure.
  void check() const {
    if (!*this) throw Exception{error()};
  }

  [[nodiscard]] T& value() & {
    check();
    return std::get<T>(state_);
  }
  [[nodiscard]] const T& value() const& {
    check();
    return std::get<T>(state_);
  }
  [[nodiscard]] T value() && { return std::move(value()); }
  T* operator->() { return &value(); }
  const T* operator->() const { return &value(); }

 private:
  std::variant<T, Error> state_;
};

}  // namespace ifmap_v1
