/* SPDX-License-Identifier: MIT */
/* What atomic instructions do to a value, in LDS or in memory. */
#ifndef SIM_GCN_ATOMIC_H
#define SIM_GCN_ATOMIC_H

#include "gcn/instruction.h"

struct atomic {
	const char *name; /* a word of the instruction's */
	uint64_t (*apply)(struct type type, uint64_t old, uint64_t data, uint64_t expected);
	char kind; /* of its type, where the name has none; or 0 */
};

const struct atomic *gcn_find_atomic(const char *word);

#endif
