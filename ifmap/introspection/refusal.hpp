#pragma once

#include <stdexcept>
#include <string>

namespace ifmap_v1::introspection {

/// Becomes a reply with this HTTP status.
class Refusal : public std::runtime_error {
 public:
  Refusal(unsigned status, const std::string& why) : std::runtime_error{why}, status_{status} {}
  [[nodiscard]] unsigned status() const { return status_; }

 private:
  unsigned status_;
};

}  // namespace ifmap_v1::introspection
