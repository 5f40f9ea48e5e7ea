#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "ifmap/result.hpp"

namespace ifmap_v1::relay {

/// Who may log in with a password.
class Users {
 public:
  explicit Users(std::map<std::string, std::string> passwords) : passwords_{std::move(passwords)} {}

  [[nodiscard]] bool empty() const { return passwords_.empty(); }
  /// Whether the user has the same password as in `before`.
  [[nodiscard]] bool has_kept(const std::string& user, const Users& before) const {
    return passwords_.contains(user) && passwords_.at(user) == before.passwords_.at(user);
  }
  /// The user that an Authorization header names, if there is such a user.
  [[nodiscard]] std::string known_user_in(std::string_view authorization) const;
  /// The user that an Authorization header proves. An error is for the log, and holds no password.
  [[nodiscard]] Result<std::string> log_in(std::string_view authorization) const;

 private:
  std::map<std::string, std::string> passwords_;
};

using UsersPtr = std::shared_ptr<const Users>;

/// Null for an empty path. Throws std::invalid_argument.
UsersPtr read_users(const std::filesystem::path& file);

}  // namespace ifmap_v1::relay
