// A file in Chrome's trace format that several processes add events to. It is whole JSON after every
// addition, so a process that crashes loses only what it had not yet added.
#pragma once

#include "diagnostics/output/output.hpp"

namespace opencudart::diagnostics {

// `events` is JSON objects, each after ",\n". A file that has become anything but a timeline of ours is left
// alone. The caller keeps other threads out; this keeps other processes out.
void add_to_timeline(Output& output, std::string_view events);

}  // namespace opencudart::diagnostics
