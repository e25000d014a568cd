#include "takeover/load/code_patch.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "base/arch/processor.hpp"

namespace opencudart::takeover {
namespace {

[[noreturn]] void fail(int error) { throw std::system_error{error, std::generic_category()}; }

}  // namespace

CodePatch::CodePatch(const MappedObject& object, const std::string& path, uint64_t first, uint64_t end)
    : start_{first - first % arch::page_size()},
      size_{(end - start_ + arch::page_size() - 1) / arch::page_size() * arch::page_size()},
      original_{reinterpret_cast<void*>(object.base + start_)} {  // NOLINT(performance-no-int-to-ptr)
  const auto segment = std::ranges::find_if(object.segments, [&](const Elf64_Phdr& it) {
    return it.p_type == PT_LOAD && (it.p_flags & PF_R) != 0 && first >= it.p_vaddr &&
           end <= it.p_vaddr + it.p_filesz;
  });
  if (segment == object.segments.end()) fail(ENOEXEC);
  protection_ = PROT_READ | ((segment->p_flags & PF_X) != 0 ? PROT_EXEC : 0) |
                ((segment->p_flags & PF_W) != 0 ? PROT_WRITE : 0);

  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) fail(errno);
  void* copy = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE, file,
                    static_cast<off_t>(segment->p_offset + start_ - segment->p_vaddr));
  const int error = errno;
  close(file);
  if (copy == MAP_FAILED) fail(error);
  copy_ = static_cast<char*>(copy);
  std::memcpy(copy_, original_, size_);  // The loader, or a debugger, may have written there.
}

CodePatch::~CodePatch() {
  if (copy_ != nullptr) munmap(copy_, size_);
}

void CodePatch::apply() {
  if (mprotect(copy_, size_, protection_) != 0 ||
      mremap(copy_, size_, size_, MREMAP_MAYMOVE | MREMAP_FIXED, original_) == MAP_FAILED) {
    fail(errno);
  }
  copy_ = nullptr;
}

}  // namespace opencudart::takeover
