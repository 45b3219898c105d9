/* SPDX-License-Identifier: MIT */
/* What the kernels of engine.cu and their tests share. */
#ifndef SELFTESTS_NV_KERNELS_ENGINE_H
#define SELFTESTS_NV_KERNELS_ENGINE_H

#define SMALL_STACK_WORDS 64
#define LARGE_STACK_WORDS 2048
#define HUGE_STACK_WORDS  131000
#define MOST_WORDS	  8188

struct registers {
	unsigned long long grid_id;
	unsigned int sm_count, dynamic_shared, total_shared;
	unsigned int reserved_start, reserved_end, scratch;
	unsigned int clusters, cluster_blocks;
};

struct few_words {
	unsigned int words[4];
};

struct most_words {
	unsigned int words[MOST_WORDS];
};

#endif
