// The host's part of `opencudart check`: errors that were never read, and where the program makes its calls.
#pragma once

#include "base/files/preload.hpp"
#include "diagnostics/events/tool.hpp"
#include "diagnostics/output/report.hpp"

namespace opencudart::diagnostics {

std::unique_ptr<Tool> make_check(const Reporter& reporter);

// As opencudart_host_site.
const HostSite* host_site(const void* address);

}  // namespace opencudart::diagnostics
