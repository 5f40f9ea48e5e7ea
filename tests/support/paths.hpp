#pragma once

#include <filesystem>
#include <string>

// Where this build has what the tests use. They are defined in a file that CMake writes, so that everything
// else compiles the same in any checkout, and is found in ccache.
namespace ifmap_v1::test {

std::string command_path();
std::string agent_path();
/// The root of the checkout.
std::filesystem::path source_directory();
/// The CMake variable IFMAP_TEST_DATA. It need not exist.
std::filesystem::path data_directory();

}  // namespace ifmap_v1::test
