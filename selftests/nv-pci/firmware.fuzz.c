// SPDX-License-Identifier: MIT
/* Every container of the GSP's firmware: whatever one gives must lie within the file. */
#include <string.h>

#include "core/util.h"
#include "fuzz/fuzz.h"
#include "nv/formats/gsp_boot.h"

static bool is_within(struct gsp_blob file, const uint8_t *data, size_t bytes)
{
	return data >= file.data && range_fits(data - file.data, bytes, file.bytes);
}

static void check_booter(struct gsp_blob file, const struct falcon_program *booter)
{
	const uint8_t *signature;

	fuzz_assert(is_within(file, booter->image.data, booter->image.bytes));
	fuzz_assert(range_fits(booter->code.offset, booter->code.bytes, booter->image.bytes));
	fuzz_assert(range_fits((uint64_t)booter->data.offset + booter->signature_offset,
			       FALCON_SIGNATURE_BYTES, booter->image.bytes));
	for (uint32_t version = 0; version <= 32; version++)
		if (!gsp_booter_signature(booter, version, &signature))
			fuzz_assert(is_within(file, signature, FALCON_SIGNATURE_BYTES));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct gsp_blob file = { data, size };
	uint8_t packet[FSP_REQUEST_BYTES];
	struct gsp_bootloader bootloader;
	struct falcon_program booter;
	struct gsp_image image;
	struct gsp_fmc fmc;

	if (!gsp_booter_parse(file, &booter))
		check_booter(file, &booter);
	if (!gsp_bootloader_parse(file, &bootloader))
		fuzz_assert(is_within(file, bootloader.image.data, bootloader.image.bytes));
	if (!gsp_image_parse(file, "ga10x", &image))
		fuzz_assert(is_within(file, image.image.data, image.image.bytes) &&
			    is_within(file, image.signature.data, image.signature.bytes));
	if (!gsp_fmc_parse(file, &fmc)) {
		fuzz_assert(is_within(file, fmc.image.data, fmc.image.bytes));
		fsp_request_write(packet, &fmc, 0, 0);
	}
	return 0;
}
