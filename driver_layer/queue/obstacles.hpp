// Whether this process can gain by a queue, and be trusted with one.
#pragma once

namespace opencudart::queue {

// Why it cannot, in words that go after "since", or else null.
const char* reason_to_stand_aside(int driver_version);

}  // namespace opencudart::queue
