// Runs a kernel written in PTX straight on the engine, with no Driver API in between.
#pragma once

#include <algorithm>
#include <span>

#include "cpu_driver/interpreter/launch.hpp"
#include "cpu_driver/ptx/tests/refusal.hpp"
#include "cpu_driver/storage/allocations.hpp"

namespace opencudart::cpu::testing {

inline Storage allocate_zeroed(size_t size) {
  const Allocation allocation =
      allocations().allocate({.size = std::max<size_t>(size, 1)}).value_or(Allocation{});
  std::fill_n(allocation.bytes, allocation.size, std::byte{});
  const auto release = [address = allocation.address](void*) { allocations().free(address); };
  return {allocation.address, allocation.bytes, {nullptr, release}};
}

// The kernel's body starts on PTX line 5. It has `cells`, the address of 256 words; `tid`, and `own`, the
// address of the word with that index; and the scratch registers p, q, r, s and x.
class Rig {
 public:
  explicit Rig(const std::string& body, const std::string& functions = "", size_t cells = 256)
      : instance_(
            load(ptx_header +
                 ".entry k(.param .u64 first) { .reg .pred p, q; .reg .b32 tid, r, s; .reg .b64 cells, own, "
                 "x; "
                 "ld.param.u64 cells, [first]; mov.u32 tid, %tid.x; mad.wide.u32 own, tid, 4, cells;\n" +
                 body + "\n}\n" + functions),
            [](const Variable& variable) { return allocate_zeroed(variable.size); }),
        cells_(allocate_zeroed(cells * sizeof(uint32_t))) {
    std::ignore = instance_.program().prepare(0);
  }

  [[nodiscard]] LaunchResult run(Launch launch) const {
    launch.instance = &instance_;
    launch.parameters = std::as_bytes(std::span{&cells_.address, 1});
    return cpu::run(launch);
  }

  [[nodiscard]] uint32_t& cell(size_t index) const { return reinterpret_cast<uint32_t*>(cells_.host)[index]; }

 private:
  static std::shared_ptr<Program> load(const std::string& text) {
    const Image image{text.data(), text.size()};
    return Program::load({&image, 1}, 90);
  }

  Instance instance_;
  Storage cells_;
};

}  // namespace opencudart::cpu::testing
