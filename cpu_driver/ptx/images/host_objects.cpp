#include "cpu_driver/ptx/images/host_objects.hpp"

#include <ar.h>

#include <charconv>
#include <cstddef>

#include "base/binaries/elf_image.hpp"
#include "base/binaries/fat_binary.hpp"
#include "base/binaries/load_error.hpp"

namespace opencudart::cpu::ptx {
namespace {

std::vector<std::string_view> members_of(std::string_view archive) {
  std::vector<std::string_view> members;
  for (size_t at = SARMAG; at + sizeof(ar_hdr) <= archive.size();) {
    const std::string_view digits = archive.substr(at + offsetof(ar_hdr, ar_size), sizeof ar_hdr::ar_size);
    size_t size = SIZE_MAX;
    std::from_chars(digits.begin(), digits.end(), size);
    at += sizeof(ar_hdr);
    if (size > archive.size() - at) throw LoadError(CUDA_ERROR_INVALID_IMAGE, "the archive is damaged");
    members.push_back(archive.substr(at, size));
    at += size + size % 2;
  }
  return members;
}

}  // namespace

bool is_object_or_archive(std::string_view file) { return file.starts_with(ARMAG) || ElfImage::is_one(file); }

std::vector<std::string_view> fat_binaries_in_objects(std::string_view file) {
  if (!is_object_or_archive(file))
    throw LoadError(CUDA_ERROR_INVALID_IMAGE, "the input is neither an object file nor an archive");
  std::vector<std::string_view> all;
  for (const std::string_view member : file.starts_with(ARMAG) ? members_of(file) : std::vector{file}) {
    if (!ElfImage::is_one(member)) continue;
    const ElfImage object{member};
    for (const std::string_view found : split_fat_binaries(object.contents(object.section("__nv_relfatbin"))))
      all.push_back(found);
  }
  return all;
}

}  // namespace opencudart::cpu::ptx
