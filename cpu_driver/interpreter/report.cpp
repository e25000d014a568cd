// The wording of fault reports.
#include "cpu_driver/interpreter/report.hpp"

#include <fmt/core.h>

#include "base/text/printable.hpp"
#include "cpu_driver/interpreter/block.hpp"
#include "cpu_driver/interpreter/builtins/device_heap.hpp"
#include "cpu_driver/storage/allocations.hpp"

namespace opencudart::cpu {
namespace {

constexpr size_t most_listed = 8;  // Callers, or places where threads wait.

std::string coordinates(const Extent& index) {
  return fmt::format("({},{},{})", index[0], index[1], index[2]);
}

std::string heading(const Grid& grid, std::string_view title) {
  return fmt::format("opencudart: {} in kernel {}\n", title, readable_name(grid.code.routines[0].name));
}

std::string source_line(const ptx::Module& module, ptx::SourceLine place) {
  const auto file = module.files.find(place.file);
  return fmt::format("{}:{}", file == module.files.end() ? "?" : printable(file->second), place.line);
}

std::string callers_of(const Code& code, const Frame* frame) {
  std::string lines;
  for (size_t listed = 0; frame->caller != nullptr; frame = frame->caller) {
    if (++listed > most_listed) return lines + fmt::format("  and {} more calls\n", frame->depth);
    lines += fmt::format("  in {}, called at {}\n", readable_name(frame->routine->name),
                         place_of(code, *frame->call));
  }
  return lines;
}

// "is 4 bytes past the end of", for an access that may also straddle the end.
std::string position(Address address, uint64_t length, Address begin, uint64_t size) {
  if (address < begin) return fmt::format("is {} bytes before", begin - address);
  const uint64_t offset = address - begin;
  if (offset >= size) return fmt::format("is {} bytes past the end of", offset - size);
  if (length > size - offset) return fmt::format("runs {} bytes over the end of", length - (size - offset));
  return fmt::format("is {} bytes inside", offset);
}

std::string global_surroundings(const Launch& launch, Address address, uint64_t length, bool writes) {
  if (address < 0x10000) return "it is a null pointer, or close to one";
  if (launch.heap != nullptr && launch.heap->contains(address)) {
    const Region block = launch.heap->preceding(address);
    if (block.bytes == nullptr) return "it is in a part of the device heap that is free";
    return fmt::format("it {} a {}-byte block of the device heap at {:#x}",
                       position(address, length, block.begin, block.size), block.size, block.begin);
  }
  const std::optional<Neighbour> nearest = allocations().nearest(address);
  if (!nearest) return "there are no allocations";
  const Allocation& near = nearest->allocation;
  std::string text = fmt::format("it {} a {}-byte {} allocation at {:#x}",
                                 position(address, length, near.address, near.size), near.size,
                                 name_of(near.kind), near.address);
  if (nearest->freed) return text + ", which has been freed";
  if (!near.holds(address, 1)) {
    return is_in_any_arena(address) ? text : "it is not CUDA memory, and may be a host pointer; " + text;
  }
  if (writes ? near.writable_by(launch.device) : near.readable_by(launch.device)) return text;
  return text + fmt::format(" on device {}, which device {} may not {}", near.device, launch.device,
                            writes ? "write" : "read");
}

std::vector<std::string> access_notes(const Warp& warp, Address address, uint64_t length, bool writes) {
  const auto access = [&](std::string_view space, Address shown) {
    return fmt::format("{}-byte {} at {}{:#x}", length, writes ? "write" : "read", space, shown);
  };
  const auto in_window = [&](std::string_view space, Address begin, uint64_t size, std::string_view what) {
    // A small negative index wraps around to the top of the window.
    const Address meant = address - address % window::size + static_cast<int32_t>(address);
    return std::vector{
        access(space, address % window::size),
        fmt::format("it {} the {} bytes of {}", position(meant, length, begin, size), size, what)};
  };
  if (window::holds(window::shared, address)) {
    const Region& shared = warp.block().shared_memory();
    return in_window("shared address ", shared.begin, shared.size, "the block's shared memory");
  }
  if (window::holds(window::local, address)) {
    return in_window("local address ", window::local, warp.frame().top, "the thread's stack");
  }
  const Launch& launch = warp.grid().launch;
  if (window::holds(window::parameters, address)) {
    return in_window("parameter address ", window::parameters, launch.parameters.size(),
                     "the kernel's read-only parameters");
  }
  return {access("", address), global_surroundings(launch, address, length, writes)};
}

std::string awaited_by(const Warp& warp, const Group& group) {
  if (group.can_run()) return "an mbarrier";
  if (group.state == Group::State::awaits_barrier) return "the block";
  if (group.state == Group::State::awaits_cluster) return "the cluster";
  return fmt::format("lanes {:#010x}", warp.members_of(first_lane(group.lanes)));
}

}  // namespace

std::string readable_name(std::string_view symbol) { return printable(demangled(symbol)); }

std::string place_of(const Code& code, const Op& op) {
  const bool is_own =
      std::greater_equal{}(&op, code.ops.data()) && std::less{}(&op, std::to_address(code.ops.end()));
  if (!is_own) return place_of(*code.callees, op);
  const auto& [location, module, spelling] = code.origins[&op - code.ops.data()];
  std::string in_ptx = fmt::format("{}, PTX line {}", code.spellings[spelling], location.ptx_line);
  if (location.source.line == 0) return in_ptx;
  const std::string inlined =
      location.inlined_at.line == 0 ? "" : ", inlined at " + source_line(*module, location.inlined_at);
  return fmt::format("{}{} ({})", source_line(*module, location.source), inlined, in_ptx);
}

std::string describe(const Warp& warp, unsigned lane, std::string_view title,
                     const std::vector<std::string>& notes) {
  const Grid& grid = warp.grid();
  std::string text = heading(grid, title);
  text += fmt::format("  block {}, thread {}\n", coordinates(warp.block().index()),
                      coordinates(grid.thread_index(warp.index() * warp_size + lane)));
  for (const std::string& note : notes) text += fmt::format("  {}\n", note);
  return text + fmt::format("  at {}\n", place_of(grid.code, warp.current_op())) +
         callers_of(grid.code, &warp.frame());
}

void raise(const Warp& warp, unsigned lane, CUresult status, std::string_view title,
           const std::vector<std::string>& notes) {
  throw Fault{status, describe(warp, lane, title, notes)};
}

void raise_bad_access(const Warp& warp, unsigned lane, Address address, uint64_t size, uint64_t alignment,
                      bool writes) {
  std::vector<std::string> notes = access_notes(warp, address, size, writes);
  if (address % alignment == 0) raise(warp, lane, CUDA_ERROR_ILLEGAL_ADDRESS, "illegal address", notes);
  notes[0] += fmt::format(", which is not a multiple of {}", alignment);
  raise(warp, lane, CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned address", notes);
}

void raise_deadlock(const Block& block) {
  struct Waiters {
    unsigned threads = 0;
    std::string first;
  };
  const Grid& grid = block.worker().grid;
  std::map<const Op*, Waiters> places;
  unsigned exited = grid.threads_per_block;
  for (const Warp& warp : block.warps()) {
    exited -= std::popcount(warp.live);
    for (const Group& group : warp.groups()) {
      Waiters& waiters = places[group.can_run() ? warp.last_test : group.next - 1];
      if (waiters.threads == 0) {
        const Extent first = grid.thread_index(warp.index() * warp_size + first_lane(group.lanes));
        waiters.first = fmt::format("from {} wait for {}", coordinates(first), awaited_by(warp, group));
      }
      waiters.threads += std::popcount(group.lanes);
    }
  }
  std::string text = heading(grid, "a barrier cannot complete");
  text += fmt::format("  block {}, in which {} of {} threads have exited\n", coordinates(block.index()),
                      exited, grid.threads_per_block);
  size_t listed = 0;
  for (const auto& [op, waiters] : places) {
    if (++listed > most_listed) break;
    text += fmt::format("  {} threads {} at {}\n", waiters.threads, waiters.first, place_of(grid.code, *op));
  }
  throw Fault{CUDA_ERROR_LAUNCH_FAILED, text};
}

}  // namespace opencudart::cpu
