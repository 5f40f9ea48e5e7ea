#include <algorithm>
#include <functional>
#include <map>
#include <mutex>

#include "ifmap/contrail/api_questions.hpp"
#include "ifmap/names.hpp"

namespace ifmap_v1 {
namespace contrail {
namespace {

constexpr http::TrustAdvice trust_advice{
    "give its CA with --contrail-api-ca, accept any with --contrail-api-insecure", "use that name in its URL",
    "give that as --contrail-api-pin"};

/// Puts each question to one API server, beginning with the one that answered last.
class Api final : public SourceOfTruth {
 public:
  explicit Api(const ContrailApiOptions& options)
      : trust_{options.tls, trust_advice},
        timeout_{checked_time(options.timeout, "API's timeout")},
        login_{options} {
    for (const std::string& url : options.urls) urls_.push_back(http::parse_url(url));
    if (urls_.empty()) throw std::invalid_argument{"Contrail's API needs a URL"};
  }

  Result<Answer> which_exist(std::span<const db::Item> items, const db::View& graph,
                             const std::stop_token& stop) override {
    return ask<Answer>(stop, [&](ApiSession& api) {
      Answer answer = contrail::which_exist(api, items, graph);
      if (answer.doubt.empty()) return answer;
      answer.doubt = urls_.front().to_string() + ": " + answer.doubt;
      turn_to_next();
      return answer;
    });
  }

  Result<std::vector<db::Item>> what_is_lacking(std::span<const db::NodeIdentity> nodes, std::size_t most,
                                                const std::stop_token& stop) override {
    return ask<std::vector<db::Item>>(stop, [&](ApiSession& api) {
      return contrail::what_is_lacking(api, nodes, std::max<std::size_t>(most, 1));
    });
  }

  /// About one object that every cluster has, which also shows whether it is the right cluster.
  Result<> probe(const db::View& graph, const std::stop_token& stop) override {
    std::vector<db::Node> tops = graph.nodes(top_types.front());
    if (tops.empty()) tops = graph.nodes(top_types.back());
    if (tops.empty()) return {};
    const db::Item item{tops.front().id(), std::nullopt, contrail_metadata("id-perms")};
    const Result<Answer> answer = which_exist({&item, 1}, graph, stop);
    if (!answer) return answer.error();
    return answer->doubt.empty() ? Result<>{} : Error{Cause::bad_reply, answer->doubt};
  }

 private:
  template <class Reply>
  Result<Reply> ask(const std::stop_token& stop, const std::function<Reply(ApiSession&)>& question) {
    const std::lock_guard lock{mutex_};
    std::map<std::string, Error> failures;
    for (std::size_t left = urls_.size(); left > 0; --left) {
      try {
        login_.read_file_again();
        ApiSession api{urls_.front(), trust_, timeout_, login_, stop};
        return question(api);
      } catch (const Exception& error) {
        failures[urls_.front().to_string()] = {error.cause(), error.what()};
        turn_to_next();
      }
    }
    return summary_of(failures);
  }

  /// It has their cause only if all agree, so that one bad login does not pass for a hopeless case.
  static Error summary_of(const std::map<std::string, Error>& failures) {
    Error summary{failures.begin()->second.cause, {}};
    for (const auto& [url, failure] : failures) {
      summary.message.append(summary.message.empty() ? "" : "; ").append(url + ": " + failure.message);
      if (failure.cause != summary.cause) summary.cause = Cause::unreachable;
    }
    return summary;
  }

  void turn_to_next() { std::ranges::rotate(urls_, urls_.begin() + 1); }

  http::Trust trust_;
  Duration timeout_;
  std::mutex mutex_;  ///< Clients may share us.
  ApiLogin login_;
  std::vector<http::Url> urls_;
};

}  // namespace
}  // namespace contrail

std::shared_ptr<SourceOfTruth> contrail_api(const ContrailApiOptions& options) {
  return std::make_shared<contrail::Api>(options);
}

}  // namespace ifmap_v1
