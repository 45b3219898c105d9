// SPDX-License-Identifier: MIT
/* A KFD node's properties, which a recorded machine may have forged. */
#include <stdlib.h>
#include <string.h>

#include "amd/kfd/topology.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct kfd_node node;

	if (text && !kfd_node_parse(text, &node))
		fuzz_assert(node.num_xcc && (!node.simd_count ||
					     (node.simd_per_cu && node.simd_arrays_per_engine)));
	free(text);
	return 0;
}
