// libiberty has MD5, but no library that hotwait links has MSVC's SHA-256, which is FIPS 180-4.
#include "symbols/common/checksum.h"

enum { BLOCK_SIZE = 64, STATE_WORDS = 8, ROUNDS = 64 };

void *md5_buffer(const char *bytes, size_t size, void *ret); // libiberty installs no header for it.

static uint32_t rotated(uint32_t word, unsigned by)
{
	return word >> by | word << (32 - by);
}

static void add_block(uint32_t state[STATE_WORDS], const uint8_t *block)
{
	static const uint32_t constants[ROUNDS] = {
		0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
		0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
		0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
		0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
		0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
		0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
		0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
		0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
		0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
		0xc67178f2,
	};
	uint32_t w[ROUNDS] = {0}, v[STATE_WORDS];
	for (size_t i = 0; i < BLOCK_SIZE; i++)
		w[i / 4] = w[i / 4] << 8 | block[i];
	for (size_t i = BLOCK_SIZE / 4; i < ROUNDS; i++) {
		uint32_t far = w[i - 15], near = w[i - 2];
		w[i] = w[i - 16] + (rotated(far, 7) ^ rotated(far, 18) ^ far >> 3) + w[i - 7] +
		       (rotated(near, 17) ^ rotated(near, 19) ^ near >> 10);
	}
	memcpy(v, state, sizeof(v));
	for (size_t i = 0; i < ROUNDS; i++) {
		uint32_t a = v[0], e = v[4];
		uint32_t sum = v[7] + (rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25)) +
			       ((e & v[5]) ^ (~e & v[6])) + constants[i] + w[i];
		uint32_t majority = (a & v[1]) ^ (a & v[2]) ^ (v[1] & v[2]);
		memmove(v + 1, v, sizeof(v) - sizeof(*v));
		v[4] += sum;
		v[0] = sum + (rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22)) + majority;
	}
	for (size_t i = 0; i < STATE_WORDS; i++)
		state[i] += v[i];
}

static void sha256(struct hw_bytes text, uint8_t ret[HW_SHA256_SIZE])
{
	uint32_t state[STATE_WORDS] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
				       0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
	size_t rest = text.size % BLOCK_SIZE;
	for (size_t at = 0; at < text.size - rest; at += BLOCK_SIZE)
		add_block(state, (const uint8_t *)text.at + at);
	// A set bit follows the text, and its length in bits ends the last block.
	uint8_t tail[2 * BLOCK_SIZE] = {0};
	if (rest)
		memcpy(tail, text.at + text.size - rest, rest);
	tail[rest] = 0x80;
	size_t size = rest + sizeof(uint64_t) < BLOCK_SIZE ? BLOCK_SIZE : sizeof(tail);
	for (size_t i = 0; i < sizeof(uint64_t); i++)
		tail[size - 1 - i] = (uint8_t)((uint64_t)text.size * 8 >> 8 * i);
	for (size_t at = 0; at < size; at += BLOCK_SIZE)
		add_block(state, tail + at);
	for (size_t i = 0; i < HW_SHA256_SIZE; i++)
		ret[i] = (uint8_t)(state[i / 4] >> (24 - i % 4 * 8));
}

bool hw_has_checksum(struct hw_bytes text, struct hw_bytes checksum)
{
	uint8_t found[HW_SHA256_SIZE];
	if (checksum.size == HW_MD5_SIZE)
		md5_buffer(text.at, text.size, found);
	else
		sha256(text, found);
	return !memcmp(found, checksum.at, checksum.size);
}
