#pragma once

#include <iosfwd>
#include <string>

#include <boost/json/value.hpp>

#include "ifmap/introspection/remote.hpp"

// A client's replies, for people.
namespace ifmap_v1::introspection {

/// The commands that it suggests reach the client as `remote` did.
std::string status_text(const boost::json::value& status, const Remote& remote);
/// As Remote::check().
Result<std::string> verdict_on(const boost::json::value& status);
/// One element of /changes.
void write_change(std::ostream& out, const boost::json::value& change);

}  // namespace ifmap_v1::introspection
