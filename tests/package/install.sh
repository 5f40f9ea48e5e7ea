#!/usr/bin/env bash
# Uses the project in each of the ways that others do, from outside the checkout.
# usage: install.sh SOURCE_DIRECTORY BUILD_DIRECTORY
set -euo pipefail
source_directory=$1
build_directory=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

echo "== find_package, with the example run against the mock"
cmake --install "$build_directory" --prefix prefix >/dev/null
cp -r prefix/share/doc/ifmap-client/docs/examples/control-node example
cmake -S example -B example/build -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
cmake --build example/build
EXAMPLE=$scratch/example bash "$source_directory/tests/command/transcript.sh" "$scratch/prefix/bin" \
  "$source_directory/tests/package/control-node.md"

echo "== pkg-config, with every public header, after the one that declares struct ifmap"
{
  echo '#include <net/if.h>'
  (cd prefix/include && find ifmap -name '*.hpp' -printf '#include <%p>\n')
  echo 'int main() { return ifmap::fetch({.servers = {ifmap::mock::Server{}.url()}}) ? 1 : 0; }'
} >all.cpp
read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find prefix -name ifmap-mock.pc)") pkg-config --cflags --libs ifmap-relay ifmap-mock ifmap-zookeeper)
c++ -std=c++20 -Wall -Wextra -Werror all.cpp "${flags[@]}" -o all
./all

echo "== Without the macro, the name ifmap is the user's own"
{
  echo 'namespace ifmap { int own = 0; }'
  (cd prefix/include && find ifmap -name '*.hpp' ! -name asio.hpp -printf '#include <%p>\n')
  echo 'int main() { return ifmap_v1::config_root().name.empty() ? 1 : ifmap::own; }'
} >own.cpp
c++ -std=c++20 -Wall -Wextra -Werror -DIFMAP_NO_MACRO own.cpp "${flags[@]}" -o own
./own

echo "== FetchContent from git, which is add_subdirectory underneath"
mkdir upstream consumer
tar -C "$source_directory" --exclude=./build --exclude=./.git --exclude=node_modules -c . | tar -C upstream -x
git -C upstream init -q -b main
git -C upstream add .
git -C upstream -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm Snapshot
cat >consumer/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)
include(FetchContent)
FetchContent_Declare(ifmap-client GIT_REPOSITORY file://$scratch/upstream GIT_TAG main)
FetchContent_MakeAvailable(ifmap-client)
if(TARGET unit_tests OR TARGET ifmap_command OR NOT TARGET ifmap::client)
  message(FATAL_ERROR "a consumer must get the libraries and nothing else")
endif()
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE ifmap::db)
END
printf '#include <ifmap/db/graph.hpp>\nint main() { return ifmap::db::Graph{}.read().counts().nodes == 0 ? 0 : 1; }\n' >consumer/main.cpp
cmake -S consumer -B consumer/build -G Ninja -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 >/dev/null
cmake --build consumer/build --target consumer
consumer/build/consumer
