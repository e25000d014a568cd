// The launch attributes that a stream, a launch or a kernel node carries. Most are hints to a GPU's hardware:
// they are checked, kept and given back, and change nothing here.
#pragma once

#include <cuda.h>

#include <map>

namespace opencudart::cpu {

class LaunchAttributes {
 public:
  enum class Holder { stream, launch, node };

  // Both refuse an attribute that the holder cannot have.
  [[nodiscard]] CUlaunchAttributeValue get(Holder holder, CUlaunchAttributeID id) const;
  void set(Holder holder, CUlaunchAttributeID id, CUlaunchAttributeValue value);
  // get(), into the program's union, whose other bytes stay as they are.
  void read(Holder holder, CUlaunchAttributeID id, CUlaunchAttributeValue* result) const;

  // Takes those that work inherits from its stream, unless it has its own.
  void inherit(const LaunchAttributes& stream);

  // Null unless it was set.
  [[nodiscard]] const CUlaunchAttributeValue* find(CUlaunchAttributeID id) const;
  [[nodiscard]] bool is_cooperative() const;
  [[nodiscard]] int priority() const;

 private:
  std::map<CUlaunchAttributeID, CUlaunchAttributeValue> values_;
};

}  // namespace opencudart::cpu
