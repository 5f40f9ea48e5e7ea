#pragma once

// The namespace is ifmap_v1. It cannot be ifmap: Linux declares a global `struct ifmap` in <net/if.h>, which
// Boost.Asio includes, and C++ allows no namespace or alias of the same name beside it.
//
// So `ifmap` is a macro for it, defined once the struct is out of the way. Like any macro it also renames
// your own identifiers of that name. Define IFMAP_NO_MACRO for your whole program to go without, and write
// `ifmap_v1::` or an alias of your choice.

namespace ifmap_v1 {}

#ifndef IFMAP_NO_MACRO

#ifndef _LINUX_IF_H
#include <net/if.h>
#endif

#define ifmap ifmap_v1  // NOLINT(readability-identifier-naming)

#endif
