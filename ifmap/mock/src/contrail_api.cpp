#include "ifmap/mock/contrail_api.hpp"

#include <boost/json/parse.hpp>

#include "base/http/server.hpp"
#include "base/json_fields.hpp"
#include "ifmap/mock/src/api_database.hpp"
#include "ifmap/mock/src/hosting.hpp"

namespace ifmap_v1::mock {
namespace {

std::optional<http::Identity> identity_of(const std::optional<Certificate>& certificate) {
  if (!certificate) return std::nullopt;
  return http::Identity{certificate->certificate_pem, certificate->key_pem, certificate->pin};
}

}  // namespace

/// Joins the database to HTTP, with the logins and the faults, on one thread that everything runs on.
class ContrailApi::Impl {
 public:
  explicit Impl(const ApiOptions& options)
      : login_{options.user, options.password},
        http_{loop_,
              {.address = loopback_only(options.address),
               .port = options.port,
               .identity = identity_of(options.certificate),
               .on_accept = [] { return true; },
               .on_request = [this](const std::shared_ptr<http::Peer>& peer,
                                    const http::Request& request) { on_request(*peer, request); },
               .on_closed = [](const http::Peer&) {}}} {}

  [[nodiscard]] std::string url() const { return http_.url().to_string(); }

  void hold(std::span<const db::Item> items) {
    run_on(loop_, [&] {
      latest_ = std::make_shared<const ApiDatabase>(items, *latest_);
      if (fault_ != ApiFault::lagging && fault_ != ApiFault::other_cluster) shown_ = latest_;
    });
  }

  void inject(ApiFault fault) {
    run_on(loop_, [&] {
      if (std::exchange(fault_, fault) == ApiFault::down) http_.reopen();
      if (fault == ApiFault::down) http_.shut();
      shown_ = fault == ApiFault::other_cluster
                   ? std::make_shared<const ApiDatabase>(latest_->of_another_cluster())
                   : latest_;
    });
  }

  void expire_tokens() {
    run_on(loop_, [this] { tokens_.clear(); });
  }

  ApiCounters counters() {
    ApiCounters copy;
    run_on(loop_, [&] { copy = counters_; });
    return copy;
  }

 private:
  void on_request(http::Peer& peer, const http::Request& request) {
    boost::json::error_code ignored;
    const boost::json::value body = boost::json::parse(request.body, ignored);
    if (request.target.starts_with("/v3/auth/tokens")) {
      const boost::json::value& user =
          field(field(field(field(body, "auth"), "identity"), "password"), "user");
      return peer.answer(request, give_token(field(user, "name"), field(user, "password")));
    }
    if (request.target == "/v2.0/tokens") return peer.answer(request, {404});
    ++counters_.requests;
    counters_.most_uuids = std::max(counters_.most_uuids, comma_separated(field(body, "obj_uuids")).size());
    if (fault_ != ApiFault::hang) peer.answer(request, answer(request));
  }

  [[nodiscard]] http::Reply answer(const http::Request& request) const {
    if (fault_ == ApiFault::error) return {500, {}, "Internal Server Error"};
    if (fault_ == ApiFault::not_found) return {404, {}, "Not Found"};
    const bool is_logged_in = login_.user.empty() || tokens_.contains(request.header("X-Auth-Token")) ||
                              request.header("Authorization") == "Basic " + http::encode_basic(login_);
    if (!is_logged_in) return {401, {}, "Authentication required"};
    return shown_->answer(request, fault_ == ApiFault::filtered);
  }

  http::Reply give_token(const boost::json::value& user, const boost::json::value& password) {
    if (user != login_.user.c_str() || password != login_.password.c_str()) return {401};
    const std::string token = "token-" + std::to_string(++counters_.tokens);
    tokens_.insert(token);
    return {201, {{"X-Subject-Token", token}}, "{}"};
  }

  http::Credentials login_;
  std::shared_ptr<const ApiDatabase> latest_ = std::make_shared<const ApiDatabase>();
  std::shared_ptr<const ApiDatabase> shown_ = latest_;
  ApiFault fault_ = ApiFault::none;
  std::set<std::string, std::less<>> tokens_;
  ApiCounters counters_;
  http::Loop loop_;
  http::Server http_;
  http::LoopThread thread_{loop_};
};

ContrailApi::ContrailApi(const ApiOptions& options) : impl_{std::make_unique<Impl>(options)} {}
ContrailApi::~ContrailApi() = default;

std::string ContrailApi::url() const { return impl_->url(); }
void ContrailApi::hold(std::span<const db::Item> items) { impl_->hold(items); }
void ContrailApi::inject(ApiFault fault) { impl_->inject(fault); }
void ContrailApi::expire_tokens() { impl_->expire_tokens(); }
ApiCounters ContrailApi::counters() const { return impl_->counters(); }

}  // namespace ifmap_v1::mock
