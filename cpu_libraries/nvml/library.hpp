// What NVML's entry points share: the count of initialisations, handles, and the checks of results' places.
#pragma once

// Or the header would rename each function to its newest version, and we define them all.
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>

#include <string_view>

#include "cpu_libraries/common/call.hpp"

namespace opencudart::libraries::nvml {

void require_initialized();

// A slot is NVML's index of a device. These refuse unless NVML is initialised and has the device.
nvmlDevice_t handle_at(unsigned slot);
int slot_of(nvmlDevice_t device);

// Refuses a buffer that is too short, and never cuts the text.
void write_text(std::string_view text, char* buffer, unsigned length);

}  // namespace opencudart::libraries::nvml
