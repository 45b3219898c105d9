/* SPDX-License-Identifier: MIT */
/* Small valid inputs for the formats, written by offset and not with the library's structs. */
#ifndef RIG_SELFTESTS_NV_PCI_SAMPLES_H
#define RIG_SELFTESTS_NV_PCI_SAMPLES_H

#include <stdbool.h>

#include "nv/formats/gsp_queue.h"
#include "nv/formats/vbios.h"

struct sample {
	uint8_t data[8192] __attribute__((aligned(8)));
	size_t bytes;
};

static inline struct gsp_blob blob_of(const struct sample *sample)
{
	return (struct gsp_blob){ sample->data, sample->bytes };
}

static inline uint32_t read_blob(void *context, uint32_t offset)
{
	const struct gsp_blob *blob = context;
	uint32_t word = 0;

	for (size_t i = 0; i < 4; i++)
		word |= (uint32_t)(offset + i < blob->bytes ? blob->data[offset + i] : 0xff)
			<< i * 8;
	return word;
}

/* Where things are in the ROM, if it has no header. Signature N is filled with 0xa0 + N. */
#define ROM_BIT	       0x100
#define ROM_EXTENSION  0x400
#define ROM_DESCRIPTOR 0x500
#define ROM_DATA       (ROM_DESCRIPTOR + 44 + 2 * 384 + 256)

/* A base image, an EFI image and FWSEC's, with signatures for fuse versions 1 and 3. */
void sample_vbios(struct sample *rom, unsigned int header_version);

/* With three signatures, filled in the same way. */
#define BOOTER_LOAD_HEADER 0x54
void sample_booter(struct sample *file);
void sample_bootloader(struct sample *file);
void sample_image(struct sample *file, const char *release);
void sample_fmc(struct sample *file);

/* The GSP's side of the queues. */
struct fake_gsp {
	uint8_t memory[2 * GSP_QUEUE_BYTES] __attribute__((aligned(8)));
	uint32_t sent, taken;
};

#define STATUS_WRITE_POINTER (GSP_QUEUE_BYTES + 16)
#define STATUS_ELEMENTS	     (GSP_QUEUE_BYTES + 4096)

void fake_gsp_start(struct fake_gsp *gsp);
void fake_gsp_send(struct fake_gsp *gsp, uint32_t function, uint32_t result, const void *body,
		   size_t bytes);
/* False if there is no command, or its checksum, number or length is wrong. */
bool fake_gsp_take(struct fake_gsp *gsp, uint32_t *function, void *body, size_t *bytes);

/* The body of a sequence with one step of each kind. Returns its length. */
size_t sample_sequence(uint32_t words[64]);

#endif
