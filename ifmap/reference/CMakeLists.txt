# Writes the man pages, the shells' completions and docs/options.md from the options themselves.
add_executable(write_reference completions.cpp main.cpp man_page.cpp options_page.cpp usage.cpp)
ifmap_configure(write_reference)
target_compile_options(write_reference PRIVATE -O0)
target_link_libraries(write_reference PRIVATE ifmap_cli ifmap_l2gw)

set(reference ${PROJECT_BINARY_DIR}/reference)
add_custom_command(OUTPUT ${reference}/options.md COMMAND write_reference ${reference} DEPENDS write_reference
                   COMMENT "Writing man pages and completions")
add_custom_target(reference ALL DEPENDS ${reference}/options.md)
