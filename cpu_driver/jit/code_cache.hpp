// Object files that earlier runs have compiled, in the user's cache folder. Any of it may be deleted at any
// time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace opencudart::cpu::jit {

class CodeCache {
 public:
  static constexpr uint64_t usual_limit = uint64_t{256} << 20;

  // It holds nothing if the folder cannot be made, or if others could write code into it.
  CodeCache(std::string folder, uint64_t limit);

  // `key` is all that the object depends on. It is stored too, so no other key can find it.
  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  void add(const std::string& key, const std::string& object);

 private:
  [[nodiscard]] std::string path_of(const std::string& key) const;
  void remove_oldest() const;

  std::string folder_;
  uint64_t limit_;
  uint64_t room_ = 0;  // What may be added before the folder is measured again.
};

}  // namespace opencudart::cpu::jit
