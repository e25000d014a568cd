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

findings::Finding about(const Grid& grid, findings::Kind kind, std::string_view title) {
  const std::string kernel = readable_name(grid.code.routines[0].name);
  return {.kind = kind, .headline = fmt::format("{} in kernel {}", title, kernel), .kernel = kernel};
}

const Code& code_with(const Code& code, const Op& op) { return *(code.holds(op) ? &code : &*code.callees); }

const Origin& origin_of(const Code& code, const Op& op) {
  const Code& owner = code_with(code, op);
  return owner.origins[&op - owner.ops.data()];
}

std::string_view file_of(const ptx::Module& module, ptx::SourceLine place) {
  const auto file = module.files.find(place.file);
  return file == module.files.end() ? "?" : file->second;
}

// Null if the origin has none.
const ptx::SourceLine* users_line(const Origin& origin) {
  for (const ptx::SourceLine* line : {&origin.location.source, &origin.location.inlined_at}) {
    if (line->line != 0 && !is_toolkit_file(file_of(*origin.module, *line))) return line;
  }
  return nullptr;
}

std::string source_line(const ptx::Module& module, ptx::SourceLine place) {
  return fmt::format("{}:{}", printable(file_of(module, place)), place.line);
}

void add_callers(const Code& code, const Frame* frame, std::vector<std::string>& lines) {
  for (size_t listed = 0; frame->caller != nullptr; frame = frame->caller) {
    if (++listed > most_listed) return lines.push_back(fmt::format("and {} more calls", frame->depth));
    lines.push_back(fmt::format("in {}, called at {}", readable_name(frame->routine->name),
                                place_of(code, *frame->call)));
  }
}

std::string global_surroundings(const Launch& launch, Address address, uint64_t length, bool writes) {
  if (launch.heap != nullptr && launch.heap->contains(address)) {
    const Region block = launch.heap->preceding(address);
    if (block.bytes == nullptr) return "it is in a part of the device heap that is free";
    return fmt::format("it {} a {}-byte block of the device heap at {:#x}",
                       position(address, length, block.begin, block.size), block.size, block.begin);
  }
  return surroundings_of(launch.device, address, length, writes);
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
    const Block& owner = warp.block().owner_of(address);
    const Region& shared = owner.shared_memory();
    if (warp.grid().blocks_per_cluster > 1 && window::rank_in(address) == owner.rank()) {
      const std::string whose = "the shared memory of block " + coordinates(owner.index());
      return in_window("shared address ", window::in_block(shared.begin, owner.rank()), shared.size,
                       owner.is_finished() ? whose + ", which has exited" : whose);
    }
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
  std::vector notes{access("", address), global_surroundings(launch, address, length, writes)};
  if (const std::optional<Neighbour> nearest =
          is_in_any_arena(address) ? allocations().nearest(address) : std::nullopt) {
    const Allocation& near = nearest->allocation;
    if (near.allocated_by != nullptr) notes.push_back("it was allocated by " + name_of(*near.allocated_by));
    if (near.freed_by != nullptr) notes.push_back("it was freed by " + name_of(*near.freed_by));
  }
  return notes;
}

std::string awaited_by(const Warp& warp, const Group& group) {
  if (group.state == Group::State::awaits_barrier) return "the block";
  if (group.state == Group::State::awaits_cluster) return "the cluster";
  return fmt::format("lanes {:#010x}", warp.members_of(first_lane(group.lanes)));
}

}  // namespace

std::string readable_name(std::string_view symbol) { return printable(demangled(symbol)); }

std::string coordinates(const Extent& index) {
  return fmt::format("({},{},{})", index[0], index[1], index[2]);
}

bool is_toolkit_file(std::string_view path) {
  return std::ranges::any_of(
             std::array{"/bin/../include/", "/bin/../targets/", "-linux/include/", "/include/cccl/",
                        "/include/crt/", "/usr/include/"},
             [&](std::string_view part) { return path.find(part) != std::string_view::npos; }) ||
         (path.starts_with("/usr/local/cuda") && path.find("/include/") != std::string_view::npos);
}

std::string place_of(const Code& code, const Op& op) {
  const auto& [location, module, spelling, is_toolkits] = origin_of(code, op);
  std::string in_ptx =
      fmt::format("{}, PTX line {}", code_with(code, op).spellings[spelling], location.ptx_line);
  if (location.source.line == 0) return in_ptx;
  const std::string inlined =
      location.inlined_at.line == 0 ? "" : ", inlined at " + source_line(*module, location.inlined_at);
  return fmt::format("{}{} ({})", source_line(*module, location.source), inlined, in_ptx);
}

const Op& users_op(const Code& code, const Op& op, const Frame& frame) {
  const Op* found = &op;
  for (const Frame* inner = &frame; inner->caller != nullptr && origin_of(code, *found).is_toolkits;
       inner = inner->caller)
    found = inner->call;
  return *found;
}

findings::Place source_of(const Code& code, const Op& op) {
  const Code& owner = code_with(code, op);
  const auto entry_of = [&](const Routine& it) {
    return !it.failure && &owner.ops[it.entry] <= &op ? it.entry + 1 : 0;
  };
  findings::Place place{readable_name(std::ranges::max_element(owner.routines, {}, entry_of)->name)};
  const Origin& origin = origin_of(code, op);
  const ptx::SourceLine line = users_line(origin) != nullptr ? *users_line(origin) : origin.location.source;
  if (line.line != 0) place.file = printable(file_of(*origin.module, line));
  place.line = line.line;
  return place;
}

std::string position(Address address, uint64_t length, Address begin, uint64_t size) {
  if (address < begin) return fmt::format("is {} bytes before", begin - address);
  const uint64_t offset = address - begin;
  if (offset >= size) return fmt::format("is {} bytes past the end of", offset - size);
  if (length > size - offset) return fmt::format("runs {} bytes over the end of", length - (size - offset));
  return fmt::format("is {} bytes inside", offset);
}

std::string name_of(const Allocation& allocation) {
  return fmt::format("a {}-byte {} allocation at {:#x}", allocation.size, name_of(allocation.kind),
                     allocation.address);
}

std::string name_of(const HostSite& site) {
  const HostSite::Text text = site.describe();
  return fmt::format("{} at {}", *text.call != '\0' ? text.call : text.function, text.place);
}

findings::Finding describe(const Warp& warp, unsigned lane, findings::Kind kind, std::string_view title,
                           const std::vector<std::string>& notes) {
  const Grid& grid = warp.grid();
  findings::Finding finding = about(grid, kind, title);
  finding.lines = {fmt::format("block {}, thread {}", coordinates(warp.block().index()),
                               coordinates(grid.thread_index(warp.index() * warp_size + lane)))};
  finding.lines.insert(finding.lines.end(), notes.begin(), notes.end());
  finding.lines.push_back("at " + place_of(grid.code, warp.current_op()));
  add_callers(grid.code, &warp.frame(), finding.lines);
  finding.places = {source_of(grid.code, users_op(grid.code, warp.current_op(), warp.frame()))};
  return finding;
}

void raise(const Warp& warp, unsigned lane, CUresult status, std::string_view title,
           const std::vector<std::string>& notes) {
  throw Fault{status, describe(warp, lane, findings::Kind::fault, title, notes)};
}

std::string surroundings_of(int device, Address address, uint64_t length, bool writes) {
  if (address < 0x10000) return "it is a null pointer, or close to one";
  const std::optional<Neighbour> nearest = allocations().nearest(address);
  if (!nearest) return "there are no allocations";
  const Allocation& near = nearest->allocation;
  std::string text =
      fmt::format("it {} {}", position(address, length, near.address, near.size), name_of(near));
  if (nearest->freed) return text + ", which has been freed";
  if (!near.holds(address, 1)) {
    return is_in_any_arena(address) ? text : "it is not CUDA memory, and may be a host pointer; " + text;
  }
  if (writes ? near.writable_by(device) : near.readable_by(device)) return text;
  return text + fmt::format(" on device {}, which device {} may not {}", near.device, device,
                            writes ? "write" : "read");
}

Fault bad_access(const Warp& warp, unsigned lane, Address address, uint64_t size, uint64_t alignment,
                 bool writes) {
  using findings::Kind;
  std::vector<std::string> notes = access_notes(warp, address, size, writes);
  if (address % alignment != 0) {
    notes[0] += fmt::format(", which is not a multiple of {}", alignment);
    return {CUDA_ERROR_MISALIGNED_ADDRESS, describe(warp, lane, Kind::overrun, "misaligned address", notes)};
  }
  const std::optional<Neighbour> nearest = allocations().nearest(address);
  const Kind kind = nearest && nearest->freed ? Kind::use_after_free : Kind::overrun;
  const bool lacks_block = window::holds(window::shared, address) && warp.grid().launch.cluster &&
                           window::rank_in(address).value_or(0) >= warp.grid().blocks_per_cluster;
  return {lacks_block ? CUDA_ERROR_LAUNCH_FAILED : CUDA_ERROR_ILLEGAL_ADDRESS,
          describe(warp, lane, kind, "illegal address", notes)};
}

namespace {

// In a block that is stuck, lanes that can run are in a loop that only an mbarrier can end.
findings::Finding describe_threads(const Block& block, std::string_view title, bool is_stuck) {
  struct Waiters {
    unsigned threads = 0;
    std::string first;
  };
  const Grid& grid = block.worker().grid;
  findings::Finding finding = about(grid, findings::Kind::sync, title);
  std::map<const Op*, Waiters> places;
  unsigned exited = grid.threads_per_block;
  for (const Warp& warp : block.warps()) {
    exited -= std::popcount(warp.live);
    for (const Group& group : warp.groups()) {
      const Op* op = !group.can_run() ? group.next - 1 : is_stuck ? warp.last_test : group.next;
      Waiters& waiters = places[op];
      if (waiters.threads == 0) {
        const Extent first = grid.thread_index(warp.index() * warp_size + first_lane(group.lanes));
        const std::string state = !group.can_run() ? "wait for " + awaited_by(warp, group)
                                  : is_stuck       ? "wait for an mbarrier"
                                                   : "are running";
        waiters.first = fmt::format("from {} {}", coordinates(first), state);
        if (places.size() <= most_listed)
          finding.places.push_back(source_of(grid.code, users_op(grid.code, *op, *group.frame)));
      }
      waiters.threads += std::popcount(group.lanes);
    }
  }
  finding.lines = {fmt::format("block {}, in which {} of {} threads have exited", coordinates(block.index()),
                               exited, grid.threads_per_block)};
  for (const auto& [op, waiters] : places) {
    if (finding.lines.size() > most_listed) break;
    finding.lines.push_back(
        fmt::format("{} threads {} at {}", waiters.threads, waiters.first, place_of(grid.code, *op)));
  }
  return finding;
}

}  // namespace

findings::Finding describe_threads(const Block& block, std::string_view title) {
  return describe_threads(block, title, /*is_stuck=*/false);
}

void raise_deadlock(const Block& block) {
  throw Fault{CUDA_ERROR_LAUNCH_FAILED,
              describe_threads(block, "a barrier cannot complete", /*is_stuck=*/true)};
}

}  // namespace opencudart::cpu
