#include "ifmap/introspection/trusted_socket.hpp"

#include <system_error>

#include "base/http/unix_socket.hpp"
#include "ifmap/introspection/runtime_directories.hpp"

namespace ifmap_v1::introspection {
namespace {

namespace fs = std::filesystem;

constexpr uid_t root_user = 0;

bool is_given_to_a_service(const fs::path& runtime, uid_t user) {
  std::error_code ignored;
  return is_named_for_a_service(runtime) && sole_writer_of(runtime) == user &&
         runtime.parent_path() == fs::canonical(system_directory(), ignored) &&
         sole_writer_of(runtime.parent_path()) == root_user;
}

}  // namespace

http::Descriptor connect_if_trusted(const fs::path& socket) {
  // Links are followed once, or one could lead elsewhere after the checks.
  std::error_code error;
  const fs::path directory = fs::canonical(fs::absolute(socket).parent_path(), error);
  if (error) throw std::system_error{error, "cannot connect"};
  const std::optional<uid_t> user = sole_writer_of(directory);
  if (!user) throw std::runtime_error{"it is not trusted, because others can write to its directory"};
  if (user != geteuid() && user != root_user && !is_given_to_a_service(directory.parent_path(), *user))
    throw std::runtime_error{"it is not trusted, because it is another user's; ask as that user"};

  http::Descriptor connected = http::connect_to(directory / socket.filename());
  if (http::listener_of(connected).uid != user)
    throw std::runtime_error{"it is not trusted, because the owner of its directory is not who listens"};
  return connected;
}

}  // namespace ifmap_v1::introspection
