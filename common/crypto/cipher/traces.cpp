#include "common/crypto/cipher/traces.hpp"

#include "common/base/cpu.hpp"

#define COUNTERCHAIN_LOWER_VECTORS                                                         \
  "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", \
      "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"

namespace counterchain {

// Little other code uses the upper sixteen or the masks, so a key would stay there until a signal
// or a core dump saved it. A caller expects none of these registers to be kept.
void wipe_vector_registers() {
#ifdef __x86_64__
  const CpuFeatures& cpu = cpu_features();
  if (cpu.has_avx512()) {
    asm volatile(
        ".irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
        "vpxord %xmm\\n, %xmm\\n, %xmm\\n\n.endr\n"
        ".irp n,0,1,2,3,4,5,6,7\nkxorq %k\\n, %k\\n, %k\\n\n.endr");
  }
  if (cpu.avx2) {
    asm volatile("vzeroall" ::: COUNTERCHAIN_LOWER_VECTORS);
    return;
  }

  asm volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\npxor %%xmm\\n, %%xmm\\n\n.endr" ::
                   : COUNTERCHAIN_LOWER_VECTORS);
#endif
}

}  // namespace counterchain
