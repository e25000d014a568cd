// What has become of each file in the process that has NVIDIA's runtime.
#pragma once

#include <filesystem>
#include <string_view>

#include "base/binaries/loaded_objects.hpp"

namespace opencudart::takeover {

// lib/opencudart, which this library is in.
std::filesystem::path installation();

// Takes the file over, or else says why not. Its constructors are about to run. Either may end the process.
void before_start_of(const MappedObject& object);

// The file is opening the driver for itself. If that is NVIDIA's runtime at work, and the user has not been
// told, this is the last chance.
void before_driver_is_opened_by(const MappedObject& object);

}  // namespace opencudart::takeover
