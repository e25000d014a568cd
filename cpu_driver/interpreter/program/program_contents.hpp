// The inside of a Program, for the engine's own use.
#pragma once

#include <mutex>
#include <unordered_map>

#include "cpu_driver/interpreter/code.hpp"
#include "cpu_driver/interpreter/program/instance.hpp"
#include "cpu_driver/ptx/images/cubin.hpp"
#include "cpu_driver/ptx/linker.hpp"

namespace opencudart::cpu {

class KernelBuilder;

struct Program::Contents {
  Contents(std::vector<ptx::Module> modules, const ptx::KernelsMetadata& metadata);
  ~Contents();

  // Decodes on first use. Throws LoadError.
  const Code& code_of(size_t kernel);
  const KernelResources& resources_of(size_t kernel);
  // What has decoded Code::callees, which it does on first use.
  const KernelBuilder& callees();

  const ptx::Linked linked;
  std::vector<KernelSignature> kernels;
  std::unordered_map<std::string_view, size_t> kernels_by_name;

  // Those of linked.variables() that are not shared. Each list maps one numbering to the other.
  std::vector<Variable> variables;
  std::vector<uint32_t> linked_variables;
  std::vector<uint32_t> variable_numbers;
  std::unordered_map<std::string_view, size_t> variables_by_name;
  uint32_t constant_bytes = 0;

  std::mutex managed_mutex;
  std::vector<Storage> managed;  // For each variable. Empty until they are allocated.
  bool managed_are_relocated = false;

 private:
  struct Decoded {
    uint32_t function = 0;
    std::optional<ptx::KernelMetadata> metadata;
    std::unique_ptr<const Code> code;
    KernelResources resources;
    std::optional<LoadError> error;
  };

  void add_kernel(uint32_t function, const ptx::KernelsMetadata& metadata);
  void add_variable(uint32_t linked_variable);
  const Decoded& decode(size_t kernel);

  std::recursive_mutex decoding_mutex_;
  std::vector<Decoded> decoded_;  // For each kernel.
  std::unique_ptr<KernelBuilder> callees_;
};

}  // namespace opencudart::cpu
