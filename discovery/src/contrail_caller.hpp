#pragma once

#include <functional>
#include <string>
#include <thread>

#include <boost/json/value.hpp>

#include "base/http/connection.hpp"
#include "ifmap/discovery/contrail.hpp"

namespace ifmap_v1::discovery {

/// Posts JSON to Contrail's discovery service, on a thread of its own. Make it the last member of its owner,
/// so that the thread ends before anything that its callbacks use.
class ContrailCaller {
 public:
  /// `problem` is empty if the reply was a JSON object.
  using OnReply = std::function<void(const boost::json::value& reply, const std::string& problem)>;

  explicit ContrailCaller(const ContrailOptions& options);
  ContrailCaller(const ContrailCaller&) = delete;
  ContrailCaller& operator=(const ContrailCaller&) = delete;
  ~ContrailCaller();

  /// From any thread.
  void post(std::function<void()> task) { loop_.post(std::move(task)); }

  // Only on its own thread.
  /// Abandons the call in flight, if there is one. Our own address is added to the body.
  void call(const std::string& path, const boost::json::object& body, OnReply on_reply);
  [[nodiscard]] bool is_calling() const { return connection_.is_busy(); }
  http::Timer& timer() { return timer_; }

 private:
  void conclude(const std::string& trouble);

  http::Url url_;
  Duration timeout_;
  http::Loop loop_;
  http::Connection connection_;
  http::Timer timer_{loop_};
  std::string received_;
  OnReply on_reply_;
  std::thread thread_;
};

}  // namespace ifmap_v1::discovery
