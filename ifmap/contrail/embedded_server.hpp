#pragma once

#include "ifmap/result.hpp"

namespace ifmap_v1::contrail {

/// Whether this answer to renewSession is that of the server inside Contrail's API server. The code is not
/// IF-MAP's, and no other server is known to use it.
template <class Value>
bool is_from_embedded_server(const Result<Value>& renewal) {
  return !renewal && renewal.error().code == "InvalidMethod";
}

inline Error embedded_takes_no_publish() {
  return {Cause::refused, "it is Contrail's embedded server, which takes no publish and holds no marker",
          "InvalidMethod"};
}

}  // namespace ifmap_v1::contrail
