// SPDX-License-Identifier: MIT
/* A ROM's FWSEC, and all that the boot writes into a copy of it. */
#include <string.h>

#include "fuzz/fuzz.h"
#include "samples.h"

static uint32_t read_rom(void *context, uint32_t offset)
{
	fuzz_assert(offset % 4 == 0 && offset < VBIOS_BYTES_MAX);
	return read_blob(context, offset);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct gsp_blob blob = { data, size };
	const struct vbios_rom rom = { read_rom, &blob };
	const struct falcon_program *program;
	const uint8_t *signature;
	struct fwsec fwsec;
	uint8_t *copy;

	if (vbios_read_fwsec(&rom, &fwsec))
		return 0;
	program = &fwsec.program;
	copy = malloc(program->data.bytes);
	memcpy(copy, program->image.data + program->data.offset, program->data.bytes);
	fwsec_set_command(&fwsec, copy, FWSEC_FRTS, 1 << 30);
	for (uint32_t version = 0; version <= 32; version++)
		if (!fwsec_signature(&fwsec, version, &signature))
			memcpy(copy + program->signature_offset, signature, FALCON_SIGNATURE_BYTES);
	free(copy);
	fwsec_free(&fwsec);
	return 0;
}
