// A call that the driver has accepted before. Only such a call is queued, which is why a bad call still fails
// by itself, with the driver's own code.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "driver_layer/loader/driver.hpp"

namespace opencudart::queue {

using driver::Driver;
using Grid = std::array<unsigned, 3>;

struct Entry;
struct KnownCall;

// What a call works on, and so what must change before it could fail.
enum class Subject { kernel, memory, event };
inline constexpr size_t subject_count = 3;

// One for each function that can be queued.
struct CallType {
  Subject subject;
  // Whether the call returns without waiting, and means the same on another thread. It fills in the rest.
  bool (*examine)(const Driver& cu, KnownCall& call);
  CUresult (*submit)(const Driver& cu, const Entry& entry);
};

// All that decides whether the driver accepts a call, apart from a launch's grid.
struct Signature {
  const CallType* type;
  CUstream stream;
  std::array<uint64_t, 8> words{};  // The type's own.
  CUcontext context = nullptr;

  bool operator==(const Signature&) const = default;
};

struct SignatureHash {
  size_t operator()(const Signature& it) const noexcept {
    constexpr uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = reinterpret_cast<uintptr_t>(it.type) ^ reinterpret_cast<uintptr_t>(it.stream);
    for (const uint64_t word : it.words) hash = std::rotl(hash, 23) + word * odd;
    return hash;
  }
};

struct KnownCall {
  enum class Verdict { unexamined, queued, direct };

  struct Parameter {
    uint32_t offset;
    uint32_t size;
  };

  Signature signature;
  Verdict verdict = Verdict::unexamined;

  // The rest is for launches.
  std::vector<Parameter> parameters;
  size_t argument_bytes = 0;
  Grid cluster{1, 1, 1};
  CUfunction function = nullptr;
  bool is_of_library = false;        // The handle is a CUkernel.
  uint64_t lowered_limits_seen = 0;  // How often any kernel's limit on shared memory had been lowered.
  bool can_be_node = false;
};

// A queued call. A kernel's arguments follow it.
struct alignas(32) Entry {
  const KnownCall* call;
  Grid grid;
  uint32_t size;  // With the arguments, and padding.

  [[nodiscard]] std::byte* arguments() const {
    return reinterpret_cast<std::byte*>(const_cast<Entry*>(this + 1));
  }
};

}  // namespace opencudart::queue
