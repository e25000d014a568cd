#include "cpu_driver/storage/poison.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <vector>

#include "base/arch/processor.hpp"
#include "base/files/file_id.hpp"
#include "cpu_driver/storage/address_space.hpp"

namespace opencudart::cpu {
namespace {

constexpr std::size_t largest_filled = std::size_t{64} << 10;
constexpr std::size_t piece = std::size_t{4} << 20;
constexpr std::size_t most_pieces =
    8192;  // Each takes up to two of the 65,530 mappings that a process may have.

struct Pattern {
  std::mutex mutex;
  int file = -1;
  FileId id;
  std::size_t filled = 0;
  std::map<std::byte*, std::size_t> mapped;  // From a range to the bytes of it.
  std::size_t pieces = 0;

  // The program may have closed it, and opened another file under its number.
  bool open(std::size_t size) {
    if (file < 0 || !FileId::of(file).is(id)) {
      const int made = memfd_create("opencudart-poison", MFD_CLOEXEC);
      file = made >= 0 ? fcntl(made, F_DUPFD_CLOEXEC, 100) : -1;
      if (made >= 0) close(made);
      id = FileId::of(file);
      filled = 0;
    }
    if (file < 0 || size <= filled) return file >= 0;
    // Past a limit on the size of files, growing one raises a signal.
    rlimit limit{};
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < size) return false;
    const std::vector<std::byte> page(arch::page_size(), poison_byte);
    while (filled < size &&
           pwrite(file, page.data(), page.size(), static_cast<off_t>(filled)) == std::ssize(page))
      filled += page.size();
    return filled >= size;
  }
};

Pattern& pattern() {
  static Pattern& instance = *new Pattern;
  return instance;
}

std::byte* first_page_in(std::byte* bytes) {
  return as_pointer(round_up(as_address(bytes), arch::page_size()));
}

}  // namespace

void poison(std::byte* bytes, std::size_t size) {
  if (size <= largest_filled) {
    std::fill_n(bytes, size, poison_byte);
    return;
  }
  std::byte* const begin = first_page_in(bytes);
  const std::size_t length = (size - (begin - bytes)) / arch::page_size() * arch::page_size();
  std::fill(bytes, begin, poison_byte);
  std::fill(begin + length, bytes + size, poison_byte);

  Pattern& it = pattern();
  const std::scoped_lock lock{it.mutex};
  if (!it.open(std::min(length, piece))) return;
  std::size_t& done = it.mapped[bytes];
  for (; done < length && it.pieces < most_pieces; done += std::min(piece, length - done), ++it.pieces) {
    if (mmap(begin + done, std::min(piece, length - done), PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, it.file, 0) == MAP_FAILED)
      break;
  }
}

void unmap_poison(std::byte* bytes, std::size_t size) {
  if (size <= largest_filled) return;
  Pattern& it = pattern();
  const std::scoped_lock lock{it.mutex};
  const auto entry = it.mapped.extract(bytes);
  if (entry.empty() || entry.mapped() == 0) return;
  it.pieces -= (entry.mapped() + piece - 1) / piece;
  if (mmap(first_page_in(bytes), entry.mapped(), PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED)
    madvise(first_page_in(bytes), entry.mapped(), MADV_NOHUGEPAGE);
}

}  // namespace opencudart::cpu
