// The layouts are those of the cubins that nvcc 12 and 13 write, checked against what `ptxas -v` prints.
#include "cpu_driver/ptx/cubin.hpp"

#include <elf.h>

#include <algorithm>

namespace opencudart::cpu::ptx {
namespace {

// `.nv.info` is a list of these. If the format is `sized`, the value is the size of the data that follows.
struct Record {
  static constexpr uint8_t sized = 4;
  static constexpr uint8_t frame_size = 0x11;
  static constexpr uint8_t stack_size = 0x12;
  static constexpr uint8_t register_count = 0x2f;

  uint8_t format;
  uint8_t attribute;
  uint16_t value;
};

struct FunctionValue {
  uint32_t symbol;
  uint32_t value;
};

constexpr uint32_t unbounded_stack = UINT32_MAX;  // That of a kernel with recursion.
constexpr uint32_t most_registers = 255;
constexpr uint8_t kernel_symbol = 0x10;  // A bit of st_other.

std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size = UINT64_MAX) {
  return offset <= bytes.size() ? bytes.substr(offset, size) : std::string_view{};
}

// What lies past the end reads as zeros.
template <typename T>
T read(std::string_view bytes, uint64_t offset) {
  T value{};
  slice(bytes, offset).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

class CubinReader {
 public:
  CubinReader(std::string_view image, Target target)
      : image_(image),
        header_(read<Elf64_Ehdr>(image, 0)),
        target_(target),
        name_bytes_left_(4 * image.size()) {}

  Cubin read_all() {
    // With too many sections for the header's fields, the first section holds the numbers.
    const uint64_t count = header_.e_shnum != 0 ? header_.e_shnum : section(0).sh_size;
    const std::string_view names =
        contents(section(header_.e_shstrndx != SHN_XINDEX ? header_.e_shstrndx : section(0).sh_link));
    for (uint64_t index = 0; index < std::min(count, image_.size() / sizeof(Elf64_Shdr)); ++index) {
      sections_.emplace(name_at(names, section(index).sh_name), section(index));
    }
    Cubin cubin{.source = {source_capability(), target_.features}};
    read_kernels(cubin.kernels);
    return cubin;
  }

 private:
  [[nodiscard]] Elf64_Shdr section(uint64_t index) const {
    return read<Elf64_Shdr>(slice(image_, header_.e_shoff), index * sizeof(Elf64_Shdr));
  }

  [[nodiscard]] Elf64_Shdr section(std::string_view name) const {
    const auto found = sections_.find(name);
    return found == sections_.end() ? Elf64_Shdr{} : found->second;
  }

  [[nodiscard]] std::string_view contents(const Elf64_Shdr& header) const {
    return slice(image_, header.sh_offset, header.sh_size);
  }

  // Names may overlap, so a damaged table could otherwise cost the square of its size.
  std::string_view name_at(std::string_view table, uint32_t offset) {
    std::string_view name = slice(table, offset, name_bytes_left_);
    name = name.substr(0, name.find('\0'));
    name_bytes_left_ -= name.size();
    return name;
  }

  // Version 8 of the format moved it from the header's flags to a note.
  [[nodiscard]] int source_capability() const {
    constexpr uint64_t place_in_note = 26;
    int capability = header_.e_ident[EI_ABIVERSION] < 8 ? static_cast<int>(header_.e_flags >> 16 & 0xff) : 0;
    for (const std::string_view note : {".note.nv.cuinfo", ".note.nv.cuver"}) {
      if (capability == 0) capability = read<uint16_t>(contents(section(note)), place_in_note);
    }
    return capability != 0 && capability < target_.capability ? capability : target_.capability;
  }

  void read_kernels(KernelsMetadata& kernels) {
    const std::string_view symbols = contents(section(".symtab"));
    const std::string_view names = contents(section(section(".symtab").sh_link));
    for (const auto& [index, figures] : read_figures()) {
      const auto symbol = read<Elf64_Sym>(symbols, uint64_t{index} * sizeof(Elf64_Sym));
      if ((symbol.st_other & kernel_symbol) == 0 || figures.registers - 1 >= most_registers) continue;
      const std::string name{name_at(names, symbol.st_name)};
      (kernels[name] = figures).shared_bytes = shared_bytes_of(name);
    }
  }

  // By symbol.
  [[nodiscard]] std::unordered_map<uint32_t, KernelMetadata> read_figures() const {
    std::unordered_map<uint32_t, KernelMetadata> functions;
    const std::string_view info = contents(section(".nv.info"));
    for (uint64_t at = 0; at < info.size(); at += sizeof(Record)) {
      const auto record = read<Record>(info, at);
      if (record.format != Record::sized) continue;
      const auto [symbol, value] = read<FunctionValue>(info, at + sizeof(Record));
      at += record.value;
      if (record.attribute == Record::register_count) functions[symbol].registers = value;
      if ((record.attribute == Record::frame_size || record.attribute == Record::stack_size) &&
          value != unbounded_stack) {
        functions[symbol].stack_bytes = std::max(functions[symbol].stack_bytes, value);
      }
    }
    return functions;
  }

  // From sm_90 on, linked code counts the part that the system reserves. The attribute does not.
  [[nodiscard]] uint32_t shared_bytes_of(const std::string& kernel) const {
    const uint64_t reserved = target_.capability >= 90 && header_.e_type == ET_EXEC ? 1024 : 0;
    const uint64_t size = std::min<uint64_t>(section(".nv.shared." + kernel).sh_size, INT32_MAX);
    return size - std::min(size, reserved);
  }

  std::string_view image_;
  Elf64_Ehdr header_;
  Target target_;
  uint64_t name_bytes_left_;
  std::unordered_map<std::string_view, Elf64_Shdr> sections_;
};

}  // namespace

std::optional<Cubin> read_cubin(std::string_view image, Target target) {
  if (!image.starts_with(ELFMAG) || read<uint8_t>(image, EI_CLASS) != ELFCLASS64) return std::nullopt;
  return CubinReader{image, target}.read_all();
}

}  // namespace opencudart::cpu::ptx
