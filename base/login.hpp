#pragma once

#include <filesystem>
#include <string>

#include "base/secret.hpp"
#include "ifmap/tls.hpp"

namespace ifmap_v1 {

/// Who we are to a server, and whom we trust. The public options have these as fields of their own, so that
/// users can name each in one initialiser.
struct Login {
  std::string user = {};
  std::string password = {};
  Tls tls = {};
  std::filesystem::path password_file = {};  ///< Its first line takes the place of `password`.

  template <class Options>
  static Login of(const Options& options) {
    return {options.user, options.password, options.tls, options.password_file};
  }

  /// The options, with this login.
  template <class Options>
  [[nodiscard]] Options in(Options options) const {
    options.user = user;
    options.password = password;
    options.tls = tls;
    options.password_file = password_file;
    return options;
  }

  /// Throws std::invalid_argument if the file is unusable.
  [[nodiscard]] Rotating<std::string> rotating_password() const {
    return rotating_secret(password, password_file);
  }
};

}  // namespace ifmap_v1
