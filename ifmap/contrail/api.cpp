#include <algorithm>
#include <functional>
#include <map>

#include "ifmap/contrail/api_addresses.hpp"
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
        login_{options},
        addresses_{options} {}

  Result<Answer> which_exist(std::span<const db::Item> items, const db::View& graph,
                             const std::stop_token& stop) override {
    return ask<Answer>(stop, [&](ApiSession& api) {
      Answer answer = contrail::which_exist(api, items, graph);
      name_the_doubter(api, answer.doubt);
      return answer;
    });
  }

  Result<std::vector<db::Item>> what_is_lacking(std::span<const db::NodeIdentity> nodes, std::size_t most,
                                                const std::stop_token& stop) override {
    return ask<std::vector<db::Item>>(stop, [&](ApiSession& api) {
      return contrail::what_is_lacking(api, nodes, std::max<std::size_t>(most, 1));
    });
  }

  Result<std::vector<Currency>> which_are_current(std::span<const db::Item> items, const db::View& graph,
                                                  const std::stop_token& stop) override {
    return ask<std::vector<Currency>>(
        stop, [&](ApiSession& api) { return contrail::which_are_current(api, items, graph); });
  }

  Result<Comparison> compare(const db::View& graph, std::size_t most, const std::stop_token& stop) override {
    return ask<Comparison>(stop, [&](ApiSession& api) {
      Comparison comparison = contrail::compare(api, graph, std::max<std::size_t>(most, 1));
      name_the_doubter(api, comparison.doubt);
      return comparison;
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
    const Result<std::vector<http::Url>> urls = addresses_.in_order(stop);
    if (!urls) return urls.error();
    std::map<std::string, Error> failures;
    for (const http::Url& url : urls.value()) {
      try {
        login_.read_file_again();
        ApiSession api{url, trust_, timeout_, login_, stop};
        return question(api);
      } catch (const Exception& error) {
        failures[url.to_string()] = {error.cause(), error.what()};
        addresses_.on_failed(url);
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

  /// The next question goes to another server.
  void name_the_doubter(const ApiSession& api, std::string& doubt) {
    if (doubt.empty()) return;
    doubt = api.url().to_string() + ": " + doubt;
    addresses_.on_failed(api.url());
  }

  http::Trust trust_;
  Duration timeout_;
  ApiLogin login_;
  ApiAddresses addresses_;
};

}  // namespace
}  // namespace contrail

std::shared_ptr<SourceOfTruth> contrail_api(const ContrailApiOptions& options) {
  return std::make_shared<contrail::Api>(options);
}

}  // namespace ifmap_v1
