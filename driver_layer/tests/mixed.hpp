// A kernel parameter with padding in it.
#pragma once

struct Mixed {
  char small;
  double large;
  short several[3];
};
