// Opens the process's one driver, at first use.
#pragma once

#include <string>

#include "driver_layer/loader/driver.hpp"

namespace opencudart::driver {

struct Loaded {
  enum class Outcome { ready, absent, stub };

  Outcome outcome = Outcome::absent;
  std::string problem;  // Why it is not ready.
  int version = 0;      // As cuDriverGetVersion gives it; 0 unless ready.
  Driver legacy;
  Driver per_thread;
};

// The driver that OPENCUDART_DRIVER names, or else the system's. The first answer, good or bad, is final.
// Does not call cuInit.
const Loaded& load();

void fill_tables(Loaded& loaded, PFN_cuGetProcAddress_v12000 get_proc_address);

}  // namespace opencudart::driver
