// The layouts are those of the cubins that nvcc 12 and 13 write, checked against what `ptxas -v` prints.
#include "cpu_driver/ptx/images/cubin.hpp"

#include <algorithm>
#include "base/binaries/elf_image.hpp"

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

class CubinReader {
 public:
  CubinReader(std::string_view image, Target target) : image_{image}, target_{target} {}

  [[nodiscard]] Cubin read_all() const {
    Cubin cubin{.source = {source_capability(), target_.features}};
    read_kernels(cubin.kernels);
    return cubin;
  }

 private:
  [[nodiscard]] std::string_view contents(std::string_view section) const {
    return image_.contents(image_.section(section));
  }

  // Version 8 of the format moved it from the header's flags to a note.
  [[nodiscard]] int source_capability() const {
    constexpr uint64_t place_in_note = 26;
    int capability = image_.header().e_ident[EI_ABIVERSION] < 8
                         ? static_cast<int>(image_.header().e_flags >> 16 & 0xff)
                         : 0;
    for (const std::string_view note : {".note.nv.cuinfo", ".note.nv.cuver"}) {
      if (capability == 0) capability = read_at<uint16_t>(contents(note), place_in_note);
    }
    return capability != 0 && capability < target_.capability ? capability : target_.capability;
  }

  void read_kernels(KernelsMetadata& kernels) const {
    const Elf64_Shdr symbols = image_.section(".symtab");
    for (const auto& [index, figures] : read_figures()) {
      const auto symbol = read_at<Elf64_Sym>(image_.contents(symbols), uint64_t{index} * sizeof(Elf64_Sym));
      if ((symbol.st_other & kernel_symbol) == 0 || figures.registers - 1 >= most_registers) continue;
      const std::string name{image_.name_in(symbols, symbol.st_name)};
      (kernels[name] = figures).shared_bytes = shared_bytes_of(name);
    }
  }

  // By symbol.
  [[nodiscard]] std::unordered_map<uint32_t, KernelMetadata> read_figures() const {
    std::unordered_map<uint32_t, KernelMetadata> functions;
    const std::string_view info = contents(".nv.info");
    for (uint64_t at = 0; at < info.size(); at += sizeof(Record)) {
      const auto record = read_at<Record>(info, at);
      if (record.format != Record::sized) continue;
      const auto [symbol, value] = read_at<FunctionValue>(info, at + sizeof(Record));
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
    const uint64_t reserved = target_.capability >= 90 && image_.header().e_type == ET_EXEC ? 1024 : 0;
    const uint64_t size = std::min<uint64_t>(image_.section(".nv.shared." + kernel).sh_size, INT32_MAX);
    return size - std::min(size, reserved);
  }

  ElfImage image_;
  Target target_;
};

}  // namespace

Target target_of_cubin(std::string_view image) {
  const auto header = read_at<Elf64_Ehdr>(image);
  return {static_cast<int>(header.e_flags >> (header.e_ident[EI_ABIVERSION] < 8 ? 0 : 8) & 0xff)};
}

std::optional<Cubin> read_cubin(std::string_view image, Target target) {
  if (!ElfImage::is_one(image)) return std::nullopt;
  return CubinReader{image, target}.read_all();
}

}  // namespace opencudart::cpu::ptx
