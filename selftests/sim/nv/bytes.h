/* SPDX-License-Identifier: MIT */
/* Fields of NVIDIA's structures, by offset. Like the cards, the host is little-endian. */
#ifndef SIM_NV_BYTES_H
#define SIM_NV_BYTES_H

#include <stdint.h>
#include <string.h>

static inline uint32_t nv_get32(const void *base, size_t offset)
{
	uint32_t value;

	memcpy(&value, (const uint8_t *)base + offset, sizeof(value));
	return value;
}

static inline uint64_t nv_get64(const void *base, size_t offset)
{
	return nv_get32(base, offset) | (uint64_t)nv_get32(base, offset + 4) << 32;
}

static inline void nv_put16(void *base, size_t offset, uint16_t value)
{
	memcpy((uint8_t *)base + offset, &value, sizeof(value));
}

static inline void nv_put32(void *base, size_t offset, uint32_t value)
{
	memcpy((uint8_t *)base + offset, &value, sizeof(value));
}

static inline void nv_put64(void *base, size_t offset, uint64_t value)
{
	memcpy((uint8_t *)base + offset, &value, sizeof(value));
}

/* What stands for code, keys and signatures: bytes that differ with @seed. */
static inline void nv_noise(uint8_t *bytes, size_t size, uint64_t seed)
{
	for (size_t i = 0; i < size; i++) {
		seed = seed * 6364136223846793005ull + 1442695040888963407ull;
		bytes[i] = seed >> 56;
	}
}

#endif
