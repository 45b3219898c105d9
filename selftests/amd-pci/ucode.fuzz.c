// SPDX-License-Identifier: MIT
/* Any bytes, as each kind of firmware file: whatever is accepted lies within them. */
#include "amd/formats/ucode.h"
#include "core/util.h"
#include "fuzz/fuzz.h"

static void check_images(const struct ucode_image *images, size_t count, const uint8_t *data,
			 size_t size)
{
	for (size_t i = 0; i < count; i++) {
		if (!images[i].bytes)
			continue;
		fuzz_assert(images[i].bytes <= UCODE_IMAGE_BYTES_MAX && images[i].data >= data);
		fuzz_assert(range_fits(images[i].data - data, images[i].bytes, size));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (enum ucode_file file = 0; file < UCODE_FILE_COUNT; file++) {
		struct ucode ucode = { .p2s_table_id = size % 2 ? 0 : 0x50325358 };

		if (ucode_parse(&ucode, file, data, size))
			continue;
		check_images(ucode.parts, ARRAY_SIZE(ucode.parts), data, size);
		check_images(ucode.auxiliary, ARRAY_SIZE(ucode.auxiliary), data, size);
		for (enum ucode_part part = 0; part < UCODE_PART_COUNT; part++)
			fuzz_assert(!ucode.parts[part].bytes || ucode_part_file(part) == file);
	}
	return 0;
}
