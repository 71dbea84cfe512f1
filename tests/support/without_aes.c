// scripts/test-arm preloads this. A Raspberry Pi 4 has no cryptography, but all of QEMU's processors do.

#include <stdlib.h>
#include <sys/auxv.h>

unsigned long __getauxval(unsigned long type);

unsigned long getauxval(unsigned long type) {
  const unsigned long cryptography = HWCAP_AES | HWCAP_PMULL | HWCAP_SHA1 | HWCAP_SHA2;
  return __getauxval(type) & ~(type == AT_HWCAP ? cryptography : 0);
}

// A child starts as a program of the host, which cannot load this. QEMU sets the variable again.
__attribute__((constructor)) static void hideFromChildren(void) { unsetenv("LD_PRELOAD"); }
