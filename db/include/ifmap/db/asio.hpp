#pragma once

#include <boost/asio/post.hpp>

#include "ifmap/db/graph.hpp"

namespace ifmap_v1::db {

/// Delivers a feed on an Asio executor or strand. Drop the feed before the executor's context is destroyed.
template <class AsioExecutor>
Executor on(const AsioExecutor& executor) {
  return [executor](std::function<void()> task) { boost::asio::post(executor, std::move(task)); };
}

}  // namespace ifmap_v1::db
