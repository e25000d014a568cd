// The record of every registered fat binary and symbol. It never calls the driver: registration runs under
// the dynamic loader's lock, before main, and in programs that have no GPU.
#pragma once

#include <deque>
#include <vector>

#include "runtime/registry/address_map.hpp"
#include "runtime/registry/records.hpp"

namespace opencudart::runtime {

class Registry {
 public:
  FatBinary& add_binary(void* wrapper);
  void add_symbol(FatBinary& binary, Symbol::Kind kind, const void* host, const char* name);
  void mark_complete(FatBinary& binary);

  // Offers a library as the binary's, and returns the one that won.
  CUlibrary adopt_library(FatBinary& binary, CUlibrary loaded);

  // Returns the binary's libraries, for the caller to unload.
  [[nodiscard]] std::vector<CUlibrary> remove_binary(FatBinary& binary);

  // Takes no lock. Null if nothing is registered at the address.
  [[nodiscard]] Symbol* find(const void* host) const { return by_host_.find(host); }

  // Host code names a managed variable by its real address, which is known only once its binary is loaded.
  void place_managed_variable(Symbol& variable, void* address);

  // The kernel behind one of the driver's handles, or null. A search, for the rare calls that look backwards.
  [[nodiscard]] const Symbol* find_kernel(CUkernel kernel, CUfunction function) const;

  // Snapshots, so that the caller can go to the driver without the lock.
  [[nodiscard]] std::vector<Symbol*> symbols_of(const FatBinary& binary) const;
  [[nodiscard]] std::vector<FatBinary*> complete_binaries();

 private:
  // Records are reused but never freed: at exit, binaries are unregistered while other threads may be
  // launching.
  template <typename Record>
  struct Records {
    Record& take();
    std::deque<Record> all;
    std::vector<Record*> spare;
  };

  void forget(Symbol& symbol);

  Records<FatBinary> binaries_;
  Records<Symbol> symbols_;
  AddressMap<Symbol> by_host_;
};

Registry& registry();

}  // namespace opencudart::runtime
