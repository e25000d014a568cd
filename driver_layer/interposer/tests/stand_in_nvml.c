// Stands in for NVML, with one device of 80 GiB. A device's handle is the text of its UUID.
#include <stdio.h>

static const unsigned long long gib = 1ULL << 30;

int nvmlDeviceGetUUID(const char* device, char* uuid, unsigned length) {
  return snprintf(uuid, length, "%s", device) < 0;
}

int nvmlDeviceGetMemoryInfo(const char* device, unsigned long long memory[3]) {
  memory[0] = 80 * gib;
  memory[1] = 79 * gib;
  memory[2] = gib;
  return device == NULL;
}

int nvmlDeviceGetMemoryInfo_v2(const char* device, unsigned long long memory[5]) {
  memory[1] = 80 * gib;
  memory[2] = gib;
  memory[3] = 78 * gib;
  memory[4] = gib;
  return device == NULL;
}
