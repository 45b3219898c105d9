/* SPDX-License-Identifier: MIT */
/*
 * The commands of a channel, which NVIDIA calls methods. Each encoder writes at @at and returns the
 * end of what it wrote. The numbers are from clc56f.h, clc6c0.h and clc6b5.h; the later classes
 * keep them.
 */
#ifndef RIG_NV_FORMATS_METHODS_H
#define RIG_NV_FORMATS_METHODS_H

#include <stddef.h>
#include <stdint.h>

/* Commands, launch descriptors and the semaphores of the host engine lie below this address. */
#define NV_LOW_ADDRESS_END (UINT64_C(1) << 40)

/* Nvc56fControl, which is a channel's USERD. */
#define NV_USERD_GP_PUT 0x8c

enum nv_subchannel {
	NV_SUBCHANNEL_HOST = 0, /* the host engine takes its methods from any */
	NV_SUBCHANNEL_COMPUTE = 1,
	NV_SUBCHANNEL_COPY = 4,
};

#define NVC56F_SET_OBJECT	   0x00
#define NVC56F_NON_STALL_INTERRUPT 0x20
#define NVC56F_SEM_ADDR_LO	   0x5c

/* NVC56F_SEM_EXECUTE */
#define NV_SEM_ACQUIRE	    0
#define NV_SEM_RELEASE	    1
#define NV_SEM_ACQ_CIRC_GEQ 3
#define NV_SEM_SWITCH_TSG   (1u << 12)
#define NV_SEM_64BIT	    (1u << 24)
#define NV_SEM_TIMESTAMP    (1u << 25) /* writes a struct nv_stamped_semaphore */

struct nv_stamped_semaphore {
	uint64_t value;
	uint64_t ns; /* written first */
};

#define NVC6C0_INVALIDATE_SKED_CACHES	       0x0298
#define NVC6C0_SEND_PCAS_A		       0x02b4
#define NVC6C0_SEND_SIGNALING_PCAS2_B	       0x02c0
#define NVC6C0_INVALIDATE_SHADER_CACHES_NO_WFI 0x1698

#define NV_PCAS_INVALIDATE_COPY_SCHEDULE 3

#define NV_CACHE_INSTRUCTION (1u << 0)
#define NV_CACHE_GLOBAL_DATA (1u << 4)
#define NV_CACHE_CONSTANT    (1u << 12)

/* The most words that the encoders write. */
#define NV_SEMAPHORE_WORDS 6
#define NV_CONTEXT_WORDS   13
#define NV_LAUNCH_WORDS	   6

#define NV_ENTRY_WORDS_MAX ((1u << 21) - 1)

/* An entry of a channel's ring. */
static inline uint64_t nv_ring_entry(uint64_t address, uint32_t words)
{
	return address | (uint64_t)words << 42;
}

/* The next @count words go to @method and those after it. */
static inline uint32_t nv_method_header(enum nv_subchannel subchannel, uint32_t method,
					uint32_t count)
{
	return 1u << 29 | count << 16 | subchannel << 13 | method >> 2;
}

static inline uint32_t *nv_encode_method(uint32_t *at, enum nv_subchannel subchannel,
					 uint32_t method, uint32_t value)
{
	*at++ = nv_method_header(subchannel, method, 1);
	*at++ = value;
	return at;
}

/* @operation is made of NV_SEM_*. A release does not wait for the engines. */
static inline uint32_t *nv_encode_semaphore(uint32_t *at, uint64_t address, uint64_t value,
					    uint32_t operation)
{
	*at++ = nv_method_header(NV_SUBCHANNEL_HOST, NVC56F_SEM_ADDR_LO, 5);
	*at++ = address;
	*at++ = address >> 32;
	*at++ = value;
	*at++ = value >> 32;
	*at++ = operation;
	return at;
}

/* Forgets the launch descriptors that the scheduler has read. */
static inline uint32_t *nv_encode_forget_launches(uint32_t *at)
{
	return nv_encode_method(at, NV_SUBCHANNEL_COMPUTE, NVC6C0_INVALIDATE_SKED_CACHES, 0);
}

/* @caches is made of NV_CACHE_*. */
static inline uint32_t *nv_encode_invalidate(uint32_t *at, uint32_t caches)
{
	return nv_encode_method(at, NV_SUBCHANNEL_COMPUTE, NVC6C0_INVALIDATE_SHADER_CACHES_NO_WFI,
				caches);
}

/*
 * Invalidates the caches of data and constants, and starts a launch. It does not wait for earlier
 * ones.
 */
static inline uint32_t *nv_encode_launch(uint32_t *at, uint64_t qmd_address)
{
	at = nv_encode_invalidate(at, NV_CACHE_GLOBAL_DATA | NV_CACHE_CONSTANT);
	at = nv_encode_method(at, NV_SUBCHANNEL_COMPUTE, NVC6C0_SEND_PCAS_A, qmd_address >> 8);
	return nv_encode_method(at, NV_SUBCHANNEL_COMPUTE, NVC6C0_SEND_SIGNALING_PCAS2_B,
				NV_PCAS_INVALIDATE_COPY_SCHEDULE);
}

/* The two windows and the local memory, which all channels of an idle subcontext then share. */
uint32_t *nv_encode_context(uint32_t *at, uint64_t local_address, uint64_t bytes_per_tpc);

/* Waits for the channel's last engine to be idle, and then writes a 32-bit semaphore. */
uint32_t *nv_encode_release_when_idle(uint32_t *at, uint64_t address, uint32_t value);

/* The compute engine writes fewer than 32 KiB from among the commands, before later launches. */
uint32_t *nv_encode_write(uint32_t *at, uint64_t to, const void *data, uint32_t bytes);
size_t nv_write_words(uint32_t bytes);

/* The most that a copy or a fill takes, with its release. */
size_t nv_transfer_words(uint64_t bytes);

uint32_t *nv_encode_copy(uint32_t *at, uint64_t to, uint64_t from, uint64_t bytes);

/* @to and @bytes are multiples of @pattern_bytes, which is 1, 2 or 4. */
uint32_t *nv_encode_fill(uint32_t *at, uint64_t to, uint64_t bytes, uint32_t pattern,
			 uint32_t pattern_bytes);

/* Writes a 32-bit semaphore once earlier copies and fills are visible to the host. */
uint32_t *nv_encode_copy_release(uint32_t *at, uint64_t address, uint32_t value);

#endif
