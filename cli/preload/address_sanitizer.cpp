// AddressSanitizer refuses to start behind a preloaded library, for fear that it replaces malloc. Ours do
// not. This reaches the programs for which a script has set ASAN_OPTIONS afresh.
#include "cli/preload/protocol.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer names it.
extern "C" const char* __asan_default_options() { return opencudart::preload::address_sanitizer_option; }
