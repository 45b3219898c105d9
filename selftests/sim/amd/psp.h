/* SPDX-License-Identifier: MIT */
/* The security processor's state, shared by its mailboxes (psp.c) and its ring (psp_ring.c). */
#ifndef SIM_AMD_PSP_H
#define SIM_AMD_PSP_H

#include "amd/ucode.h"

#define FRAME_DWORDS 16

struct psp_ring {
	uint64_t address;
	uint32_t dwords; /* 0 if there is no ring */
	uint32_t rptr, wptr;
};

struct psp {
	uint32_t mailbox[128]; /* C2PMSG_0 and on */
	struct task bootloader, control;
	unsigned int next_component;
	bool aux; /* which of the file's systems it is being given */

	struct psp_ring ring;
	bool has_toc, has_tmr;
	bool loaded[FW_TYPES];
	bool autoloaded;
};

/* Whether @size bytes at @address are @image. It complains if not. */
bool psp_verify(struct gpu *gpu, uint64_t address, uint32_t size, const struct image *image);
/* Has the HDP watch the frame that the driver writes next. */
void psp_ring_expect_frame(struct gpu *gpu);
void psp_ring_kick(struct gpu *gpu, uint32_t wptr);
void psp_ring_tick(struct unit *unit);

#endif
