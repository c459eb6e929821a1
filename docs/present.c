/* PRESENT-80, from Bogdanov et al., "PRESENT: An Ultra-Lightweight Block Cipher" (CHES 2007). */
#include <counterchain/plugin.h>

enum { full_rounds = 31 };

struct state {
  unsigned rounds;
  uint64_t keys[full_rounds + 1];
};

static const uint8_t box[16] = {12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2};
static const uint8_t inverse_box[16] = {5, 14, 15, 8, 12, 1, 2, 13, 11, 4, 6, 3, 0, 7, 9, 10};

static uint64_t load(const uint8_t* bytes) {
  uint64_t word = 0;
  for (int i = 0; i < 8; ++i) {
    word = word << 8 | bytes[i];
  }
  return word;
}

static void store(uint64_t word, uint8_t* bytes) {
  for (int i = 0; i < 8; ++i) {
    bytes[i] = (uint8_t)(word >> (56 - 8 * i));
  }
}

static uint64_t substitute(uint64_t word, const uint8_t* table) {
  uint64_t out = 0;
  for (int at = 0; at < 64; at += 4) {
    out |= (uint64_t)table[word >> at & 15] << at;
  }
  return out;
}

static uint64_t exchange(uint64_t word, uint64_t mask, int distance) {
  const uint64_t differing = (word ^ word >> distance) & mask;
  return word ^ differing ^ differing << distance;
}

/* Bit i goes to 16 i mod 63. Three of these in a row change nothing. */
static uint64_t permute(uint64_t word) {
  word = exchange(word, 0x0a0a0a0a0a0a0a0a, 3);
  word = exchange(word, 0x00cc00cc00cc00cc, 6);
  word = exchange(word, 0x0000f0f00000f0f0, 12);
  return exchange(word, 0x00000000ff00ff00, 24);
}

static void setup(void* memory, const uint8_t* key, unsigned rounds) {
  struct state* state = memory;
  uint64_t high = load(key);
  uint64_t low = (uint64_t)key[8] << 8 | key[9];
  state->rounds = rounds;
  state->keys[0] = high;
  for (uint64_t round = 1; round <= rounds; ++round) {
    const uint64_t turned = high << 61 | low << 45 | high >> 19;
    low = (high >> 3 & 0xffff) ^ (round & 1) << 15;
    high = ((uint64_t)box[turned >> 60] << 60 | turned << 4 >> 4) ^ round >> 1;
    state->keys[round] = high;
  }
}

static void encrypt(const void* memory, uint8_t* blocks, size_t count) {
  const struct state* state = memory;
  for (; count != 0; --count, blocks += 8) {
    uint64_t word = load(blocks);
    for (unsigned round = 0; round < state->rounds; ++round) {
      word = permute(substitute(word ^ state->keys[round], box));
    }
    store(word ^ state->keys[state->rounds], blocks);
  }
}

static void decrypt(const void* memory, uint8_t* blocks, size_t count) {
  const struct state* state = memory;
  for (; count != 0; --count, blocks += 8) {
    uint64_t word = load(blocks) ^ state->keys[state->rounds];
    for (unsigned round = state->rounds; round-- > 0;) {
      word = substitute(permute(permute(word)), inverse_box) ^ state->keys[round];
    }
    store(word, blocks);
  }
}

const struct counterchain_cipher counterchain_cipher = {
    .abi = COUNTERCHAIN_PLUGIN_ABI,
    .name = "present-80",
    .block_bytes = 8,
    .key_bytes = 10,
    .rounds = full_rounds,
    .state_bytes = sizeof(struct state),
    .setup = setup,
    .encrypt = encrypt,
    .decrypt = decrypt,
    .key = "ffffffffffffffffffff",
    .plaintext = "0000000000000000",
    .ciphertext = "e72c46c0f5945049",
};
