#include "cpu_driver/modules/library_work.hpp"

#include <cstring>

#include "base/findings/finding.hpp"
#include "base/interfaces/library_call.hpp"
#include "base/text/printable.hpp"
#include "cpu_driver/checkers/races/race_report.hpp"
#include "cpu_driver/checkers/transfers.hpp"
#include "cpu_driver/interpreter/report.hpp"

namespace opencudart::cpu {
namespace {

class CheckedDevice final : public LibraryDevice {
 public:
  CheckedDevice(std::string function, CUdevice device) : function_(std::move(function)), device_(device) {
    if (!findings::is_checking()) return;
    findings::note_launch();
    checks_.emplace("a library call", order_of_running_task());
  }

  std::byte* locate(const LibraryOperand& operand) noexcept override {
    const bool writes = operand.use != LibraryOperand::Use::read;
    const __uint128_t whole = __uint128_t{operand.rows - 1} * operand.pitch + operand.row_size;
    const auto size = static_cast<uint64_t>(std::min<__uint128_t>(whole, UINT64_MAX - operand.address));
    std::byte* const bytes = bytes_of(operand.address, size, writes);
    if (bytes == nullptr) {
      const std::optional<Neighbour> nearest = allocations().nearest(operand.address);
      report(nearest && nearest->freed ? findings::Kind::use_after_free : findings::Kind::overrun,
             "illegal address",
             {fmt::format("it {} {} bytes of {} at {:#x}", writes ? "writes" : "reads", size, operand.name,
                          operand.address),
              surroundings_of(device_, operand.address, size, writes)});
    }
    if (bytes != nullptr) tell_checkers(operand, size);
    return bytes;
  }

  void fail(const char* why) noexcept override { report(findings::Kind::fault, "bad operand", {why}); }

  CUresult status = CUDA_SUCCESS;

 private:
  // Mappings may follow one another with no gap.
  [[nodiscard]] std::byte* bytes_of(Address address, uint64_t size, bool writes) const {
    const std::optional<Allocation> first = allocations().find(address);
    for (std::optional<Allocation> part = first;
         part && (writes ? part->writable_by(device_) : part->readable_by(device_));) {
      if (part->address + part->size >= address + size) return first->bytes_at(address);
      part = allocations().find(part->address + part->size);
      if (!part || part->kind != MemoryKind::mapped || part->bytes != first->bytes_at(part->address)) break;
    }
    return nullptr;
  }

  void tell_checkers(const LibraryOperand& operand, uint64_t size) {
    if (!checks_) return;
    const bool is_solid = operand.pitch <= operand.row_size;
    for (uint64_t row = 0; row < (is_solid ? 1 : operand.rows); ++row) {
      const Address address = operand.address + row * operand.pitch;
      const bool reads = operand.use == LibraryOperand::Use::read;
      checks_->copy(reads ? 0 : address, reads ? address : 0, is_solid ? size : operand.row_size,
                    [] { return false; });
    }
  }

  void report(findings::Kind kind, std::string_view what, std::vector<std::string> lines) {
    status = CUDA_ERROR_ILLEGAL_ADDRESS;
    findings::Finding finding{kind, fmt::format("{} in {}", what, function_), std::move(lines)};
    if (const HostSite* site = order_of_running_task().site) finding.places = {checkers::source_of(site)};
    findings::is_checking() ? static_cast<void>(findings::report(finding)) : findings::show(finding);
  }

  std::string function_;
  CUdevice device_;
  std::optional<checkers::Transfer> checks_;
};

}  // namespace

bool is_library_work(const KernelCall& call) {
  return call.parameters.size() == sizeof(LibraryCall) &&
         call.function->code.signature().name.starts_with(library_kernel_prefix);
}

CUresult run_library_work(const KernelCall& call) {
  LibraryCall work;
  std::memcpy(&work, call.parameters.data(), sizeof work);
  CheckedDevice device{printable(call.function->code.signature().name.substr(library_kernel_prefix.size())),
                       call.function->context->device};
  work.run(work, device);
  return device.status;
}

}  // namespace opencudart::cpu
