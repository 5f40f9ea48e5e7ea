#pragma once

#include "ifmap/reference/usage.hpp"

namespace ifmap_v1::reference {

/// `usage` is that of the program, or of one of its commands.
std::string man_page(const Program& program, const Usage& usage);
std::string bash_completion(const Program& program);
std::string zsh_completion(const Program& program);
/// docs/options.md
std::string options_page(const std::vector<Program>& programs);

}  // namespace ifmap_v1::reference
