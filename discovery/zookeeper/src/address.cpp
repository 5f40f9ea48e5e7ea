#include "discovery/zookeeper/src/address.hpp"

#include <array>
#include <set>
#include <sstream>
#include <stdexcept>

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <netdb.h>

#include "base/http/url.hpp"

namespace ifmap_v1::zookeeper {
namespace {

[[noreturn]] void refuse_address() {
  throw std::invalid_argument{"a ZooKeeper address is HOST:PORT[,HOST:PORT...]/PATH"};
}

http::Url parse_member(const std::string& text) {
  try {
    http::Url url = http::parse_url("http://" + text);
    if (text.ends_with(":" + std::to_string(url.port))) return url;
  } catch (const std::invalid_argument&) {
    refuse_address();
  }
  refuse_address();
}

std::vector<std::string> addresses_of(const std::string& host) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &found) != 0) return {};
  std::vector<std::string> addresses;
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    if (getnameinfo(each->ai_addr, each->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) ==
        0)
      addresses.emplace_back(text.data());
  }
  freeaddrinfo(found);
  return addresses;
}

}  // namespace

Address::Address(const std::string& text)
    : hosts_{text.substr(0, text.find('/'))}, path_{text.substr(hosts_.size())} {
  path_.erase(path_.find_last_not_of('/') + 1);
  if (hosts_.empty() || path_.find("//") != std::string::npos) refuse_address();
  std::istringstream members{hosts_};
  for (std::string member; std::getline(members, member, ',');) {
    const http::Url url = parse_member(boost::trim_copy(member));
    members_.push_back({url.host, std::to_string(url.port)});
  }
}

std::string Address::look_up() {
  std::set<std::string> all;
  for (Member& member : members_) {
    if (std::vector<std::string> found = addresses_of(member.host); !found.empty())
      member.addresses = std::move(found);
    // IPv6 addresses too go without brackets.
    for (const std::string& address : member.addresses) all.insert(address + ":" + member.port);
  }
  return boost::join(all, ",");
}

}  // namespace ifmap_v1::zookeeper
