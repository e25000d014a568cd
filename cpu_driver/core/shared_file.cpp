#include "cpu_driver/core/shared_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "cpu_driver/core/refusal.hpp"

namespace opencudart::cpu {
namespace {

std::string label(const std::string& purpose) { return "opencudart " + purpose; }

bool leads_to(const std::string& link, const std::string& purpose) {
  std::error_code ignored;
  return std::filesystem::read_symlink(link, ignored) == fmt::format("/memfd:{} (deleted)", label(purpose));
}

struct stat status_of(int descriptor) {
  struct stat status{};
  fstat(descriptor, &status);
  return status;
}

std::shared_ptr<SharedFile> own(int descriptor, CUresult otherwise) {
  require(descriptor >= 0, otherwise, "the system gave no file for shared memory");
  return std::make_shared<SharedFile>(descriptor);
}

}  // namespace

// The seal keeps one process from cutting the pages from under another.
std::shared_ptr<SharedFile> SharedFile::create(const std::string& purpose, std::size_t size) {
  auto file =
      own(memfd_create(label(purpose).c_str(), MFD_CLOEXEC | MFD_ALLOW_SEALING), CUDA_ERROR_OUT_OF_MEMORY);
  require(ftruncate(file->descriptor_, static_cast<off_t>(size)) == 0 &&
              fchmod(file->descriptor_, S_IRUSR | S_IWUSR) == 0 &&
              fcntl(file->descriptor_, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0,
          CUDA_ERROR_OUT_OF_MEMORY, "there is no room for {} bytes of shared memory", size);
  return file;
}

std::shared_ptr<SharedFile> SharedFile::open(const std::string& purpose, const Name& name,
                                             CUresult otherwise) {
  const std::string link = fmt::format("/proc/{}/fd/{}", name.process, name.descriptor);
  constexpr const char* gone = "the handle names nothing that a running process of this user has exported";
  require(leads_to(link, purpose), otherwise, gone);
  auto file = own(::open(link.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY), otherwise);
  require(file->name().inode == name.inode, otherwise, gone);
  return file;
}

std::shared_ptr<SharedFile> SharedFile::duplicate(const std::string& purpose, int descriptor) {
  if (!leads_to(fmt::format("/proc/self/fd/{}", descriptor), purpose)) return nullptr;
  return own(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), CUDA_ERROR_OUT_OF_MEMORY);
}

SharedFile::~SharedFile() { close(descriptor_); }

SharedFile::Name SharedFile::name() const { return {getpid(), descriptor_, status_of(descriptor_).st_ino}; }

std::size_t SharedFile::size() const { return status_of(descriptor_).st_size; }

std::byte* SharedFile::map(std::byte* address) const {
  void* pages = mmap(address, size(), PROT_READ | PROT_WRITE,
                     MAP_SHARED | (address != nullptr ? MAP_FIXED : 0), descriptor_, 0);
  require(pages != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY, "the system refused the mapping");
  return static_cast<std::byte*>(pages);
}

}  // namespace opencudart::cpu
