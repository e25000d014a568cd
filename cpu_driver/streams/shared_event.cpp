// Each process that has the event is a member, and locks the byte of the file that has its number. The system
// unlocks that however the process ends.
#include "cpu_driver/streams/shared_event.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <array>
#include <thread>

#include "cpu_driver/core/refusal.hpp"

namespace opencudart::cpu {
namespace {

constexpr const char* purpose = "event";
constexpr int member_bits = 24;

flock byte_of(std::uint32_t member) {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = member, .l_len = 1};
}

}  // namespace

// A record is its count, above the number of the member that has made it.
struct SharedEvent::State {
  std::atomic<std::uint32_t> members;
  std::atomic<std::uint64_t> latest;
  // Records in different streams may end in any order.
  std::array<std::atomic<std::uint64_t>, 4096> last_ended;

  std::atomic<std::uint64_t>& slot_of(std::uint64_t record) {
    return last_ended[(record >> member_bits) % last_ended.size()];
  }
};

SharedEvent::SharedEvent() : SharedEvent(SharedFile::create(purpose, sizeof(State))) {}

SharedEvent::SharedEvent(const SharedFile::Name& name)
    : SharedEvent(SharedFile::open(purpose, name, CUDA_ERROR_MAP_FAILED)) {}

SharedEvent::SharedEvent(std::shared_ptr<SharedFile> file)
    : file_(std::move(file)),
      state_(*reinterpret_cast<State*>(file_->map())),
      member_(state_.members++ % (1U << member_bits)) {
  flock own = byte_of(member_);
  fcntl(file_->descriptor(), F_OFD_SETLK, &own);
}

SharedEvent::~SharedEvent() { munmap(&state_, sizeof state_); }

std::uint64_t SharedEvent::latest_record() const { return state_.latest; }

std::uint64_t SharedEvent::begin_record() {
  const auto after = [this](std::uint64_t record) {
    return ((record >> member_bits) + 1) << member_bits | member_;
  };
  std::uint64_t last = state_.latest;
  while (!state_.latest.compare_exchange_weak(last, after(last))) continue;
  return after(last);
}

void SharedEvent::end_record(std::uint64_t record) {
  std::atomic<std::uint64_t>& slot = state_.slot_of(record);
  for (std::uint64_t last = slot; last < record && !slot.compare_exchange_weak(last, record);) continue;
}

bool SharedEvent::has_ended(std::uint64_t record) const { return state_.slot_of(record) >= record; }

bool SharedEvent::wait_for(std::uint64_t record, const std::atomic<bool>& abandon) const {
  using std::chrono::microseconds;
  for (microseconds pause{10}; !has_ended(record) && !abandon;
       pause = std::min(2 * pause, microseconds{1000})) {
    flock recorder = byte_of(record % (1U << member_bits));
    if (fcntl(file_->descriptor(), F_OFD_GETLK, &recorder) == 0 && recorder.l_type == F_UNLCK)
      return has_ended(record);
    std::this_thread::sleep_for(pause);
  }
  return true;
}

}  // namespace opencudart::cpu
