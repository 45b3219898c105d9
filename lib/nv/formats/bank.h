/* SPDX-License-Identifier: MIT */
/* The start of constant bank 0, where compiled code looks for what the driver knows of a launch. */
#ifndef RIG_NV_FORMATS_BANK_H
#define RIG_NV_FORMATS_BANK_H

#include <stdint.h>

/*
 * The generic addresses of shared and of local memory, above all that is ever mapped. From Hopper
 * on, the first must be a multiple of 2^32.
 */
#define NV_SHARED_WINDOW UINT64_C(0x729400000000)
#define NV_LOCAL_WINDOW	 UINT64_C(0x729300000000)

/*
 * A thread's local memory ends at 16 MiB. The last bytes are the system's, and the stack is next.
 */
#define NV_LOCAL_END	      0x1000000
#define NV_LOCAL_SYSTEM_BYTES 0x240

struct nv_bank_format;

extern const struct nv_bank_format nv_bank_ampere, nv_bank_hopper, nv_bank_blackwell;

/* A kernel's arguments start no earlier than this. */
uint32_t nv_bank_head_bytes(const struct nv_bank_format *format);

struct nv_bank_kernel {
	uint64_t constants_address; /* of bank 3 */
	uint32_t sm_count;
};

struct nv_bank_launch {
	const uint32_t *grid, *block;
	uint64_t address; /* of the bank itself */
	uint64_t id;	  /* %gridid */
	uint32_t arg_offset;
	uint32_t static_shared_bytes, dynamic_shared_bytes; /* without the system's part */
};

/* Completes the cubin's template. */
void nv_bank_write_kernel(const struct nv_bank_format *format, const struct nv_bank_kernel *kernel,
			  uint8_t *bank);

/* Completes a copy of that, but for the arguments. */
void nv_bank_write_launch(const struct nv_bank_format *format, const struct nv_bank_launch *launch,
			  uint8_t *bank);

#endif
