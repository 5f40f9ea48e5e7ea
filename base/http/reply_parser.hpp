#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include <boost/beast/http/basic_parser.hpp>

#include "base/http/message.hpp"

namespace ifmap_v1::http {

/// Beast's parser with no message behind it: the body goes straight from the read buffer to a callback.
class ReplyParser final : public boost::beast::http::basic_parser<false> {
 public:
  ReplyParser(std::function<void(const ReplyHead&)> on_head, std::function<void(std::string_view)> on_body)
      : on_head_{std::move(on_head)}, on_body_{std::move(on_body)} {
    body_limit(boost::none);
    eager(true);
  }

  /// Such as "100 Continue". It is not reported, and the real reply follows.
  [[nodiscard]] bool is_interim() const { return status_ / 100 == 1; }

 private:
  using Error = boost::beast::error_code;
  using Text = boost::beast::string_view;

  void on_response_impl(int status, Text /*reason*/, int /*version*/, Error& /*error*/) override {
    status_ = static_cast<unsigned>(status);
  }
  void on_field_impl(boost::beast::http::field /*known*/, Text name, Text value, Error& /*error*/) override {
    if (!is_header_done()) headers_.emplace_back(name, value);
  }
  void on_header_impl(Error& /*error*/) override {
    if (is_interim()) return;
    const boost::optional<std::uint64_t> length = content_length();
    on_head_({status_, length ? std::optional{*length} : std::nullopt, std::move(headers_)});
  }
  std::size_t on_body_impl(Text body, Error& /*error*/) override {
    on_body_(body);
    return body.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t /*remain*/, Text body, Error& error) override {
    return on_body_impl(body, error);
  }

  // NOLINTBEGIN(readability-named-parameter): events that we have no use for
  void on_request_impl(boost::beast::http::verb, Text, Text, int, Error&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Error&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Error&) override {}
  void on_finish_impl(Error&) override {}
  // NOLINTEND(readability-named-parameter)

  std::function<void(const ReplyHead&)> on_head_;
  std::function<void(std::string_view)> on_body_;
  unsigned status_ = 0;
  Headers headers_;
};

}  // namespace ifmap_v1::http
