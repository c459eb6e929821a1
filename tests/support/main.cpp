#include <gmock/gmock.h>

#include <cstdlib>

int main(int argc, char** argv) {
  // Properties are seeded, so that a failure repeats. Set RC_PARAMS to explore other cases.
  setenv("RC_PARAMS", "seed=20260101", 0);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
