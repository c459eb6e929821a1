/* A block cipher for `counterchain --plugin`. docs/schemes.md shows how to write one. */
#ifndef COUNTERCHAIN_PLUGIN_H
#define COUNTERCHAIN_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define COUNTERCHAIN_PLUGIN_ABI 1

/* The functions run on several threads at once, each with a state of its own. */
struct counterchain_cipher {
  /* COUNTERCHAIN_PLUGIN_ABI */
  unsigned abi;
  /* Up to 32 letters, digits, dashes and underscores. */
  const char* name;
  /* A block has 8 or 16 bytes, and a key 1 to 64. The full cipher has 1 to 4096 rounds. */
  unsigned block_bytes, key_bytes, rounds;
  /* The room that `setup` needs, up to 16 MiB. It starts as zeros, aligned to 64 bytes. */
  size_t state_bytes;
  /* Prepares for that many rounds, from 1 to all. */
  void (*setup)(void* state, const uint8_t* key, unsigned rounds);
  /* Each works on `count` independent blocks, in place. The first is aligned to 16 bytes. */
  void (*encrypt)(const void* state, uint8_t* blocks, size_t count);
  void (*decrypt)(const void* state, uint8_t* blocks, size_t count);
  /* A known answer of one block at all rounds, in hex, or null. */
  const char *key, *plaintext, *ciphertext;
};

/* The one object that a plug-in defines. */
__attribute__((visibility("default"))) extern const struct counterchain_cipher counterchain_cipher;

#ifdef __cplusplus
}
#endif

#endif
