// Keeps the driver whole when the host's memory runs out.
//
// Much of its bookkeeping cannot be abandoned half way: it is done by a worker, in a destructor, or between
// two changes to a graph. So a small request that malloc refuses is served from a spare stock, and the gate
// turns new calls away while there is still enough of that for the work in hand.
#pragma once

namespace opencudart::cpu {

// Half of the stock has gone, and malloc still fails.
[[nodiscard]] bool is_out_of_memory();

}  // namespace opencudart::cpu
