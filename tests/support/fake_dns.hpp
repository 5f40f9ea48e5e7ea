#pragma once

#include <string>
#include <vector>

namespace ifmap_v1::test {

/// Makes a name under `.test` resolve to these addresses, in this order, for the whole process and its
/// libraries. With none, its lookup fails as if DNS were down.
void set_dns(const std::string& name, std::vector<std::string> addresses);

}  // namespace ifmap_v1::test
