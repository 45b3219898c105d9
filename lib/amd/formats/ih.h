/* SPDX-License-Identifier: MIT */
/* The entries of the interrupt ring, and the status of a page fault. */
#ifndef RIG_AMD_FORMATS_IH_H
#define RIG_AMD_FORMATS_IH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define IH_ENTRY_WORDS 8
#define IH_TEXT_MAX    160

struct ih_format;
extern const struct ih_format ih_gfx9, ih_gfx11; /* gfx12 has gfx11's */

enum ih_event {
	IH_HARMLESS,
	IH_ERROR,
	IH_GFX_HUB_FAULT,
	IH_MEMORY_HUB_FAULT,
};

/* Words anything that is not harmless. */
enum ih_event ih_decode(const struct ih_format *format, const uint32_t entry[IH_ENTRY_WORDS],
			char text[IH_TEXT_MAX]);

/* Words VM_L2_PROTECTION_FAULT_STATUS. */
void ih_explain_fault(uint32_t status, bool is_gfx_hub, char text[IH_TEXT_MAX]);

#endif
