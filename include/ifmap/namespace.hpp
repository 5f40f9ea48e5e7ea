#pragma once

// Linux declares a global `struct ifmap` in <net/if.h>, which Boost.Asio and most network programs include.
// C++ allows no namespace or namespace alias of the same name beside it. So the namespace is really ifmap_v1,
// and `ifmap` is a macro for it, defined once the struct is out of the way. This works in any order of
// includes. To name the kernel's struct, `#undef ifmap` after the last include and write `ifmap_v1::`.

#ifndef _LINUX_IF_H
#include <net/if.h>
#endif

#define ifmap ifmap_v1  // NOLINT(readability-identifier-naming)
