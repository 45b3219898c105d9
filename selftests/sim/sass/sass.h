/* SPDX-License-Identifier: MIT */
/*
 * An interpreter of NVIDIA's machine code, for sm_80, sm_86, sm_89, sm_90 and sm_120. It is given
 * what a launch descriptor gives a GPU, and keeps no state between launches.
 */
#ifndef SIM_SASS_H
#define SIM_SASS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SASS_BANKS 18
/* The size of the shared and the local window. Local memory ends where its window does. */
#define SASS_WINDOW_BYTES (1u << 24)

enum sass_result {
	SASS_DONE,
	SASS_STOPPED,
	SASS_ILLEGAL_ADDRESS,
	SASS_MISALIGNED_ADDRESS,
	SASS_ILLEGAL_INSTRUCTION,
	SASS_INVALID_PC,
	SASS_TRAP,
	/* The rest are not a GPU's faults, and should fail the test. */
	SASS_UNSUPPORTED,
	SASS_DEADLOCK,
	/* From sass_resume() only. */
	SASS_RUNNING,
};

enum sass_access {
	SASS_READ,
	SASS_WRITE,
	SASS_FETCH,
	SASS_CONSTANT
};
enum sass_texel {
	SASS_UINT,
	SASS_SINT,
	SASS_UNORM,
	SASS_SNORM,
	SASS_FLOAT
};
enum sass_edge {
	SASS_WRAP,
	SASS_CLAMP,
	SASS_MIRROR,
	SASS_BORDER
};

struct sass_texture {
	uint64_t address;
	uint32_t width, height, pitch; /* height is 0 for linear memory */
	unsigned int channels, channel_bytes;
	enum sass_texel texel;
	enum sass_edge edge[2];
	bool normalized, interpolated;
	uint32_t border[4];
};

struct sass_host {
	/*
	 * Where @size bytes, at most 16 and aligned to their size, are on the host; or NULL. The
	 * result is not used after the next call.
	 */
	void *(*translate)(void *context, uint64_t address, size_t size, enum sass_access access);
	/* False if @handle names no texture. May be NULL. */
	bool (*texture)(void *context, uint32_t handle, struct sass_texture *texture);
	/* Asked between time slices, when no pointer from translate() is in use. May be NULL. */
	bool (*should_stop)(void *context);
	uint64_t (*nanoseconds)(void *context);
	void *context;
};

struct sass_launch {
	unsigned int sm; /* 89 for sm_89 */
	unsigned int multiprocessors;
	const uint16_t *multiprocessor_ids; /* what each reports as its own; NULL to count from 0 */
	uint64_t entry;
	uint32_t grid[3], block[3];
	unsigned int registers;
	uint32_t shared_bytes, local_bytes;
	uint64_t shared_window, local_window;
	struct {
		const void *data; /* NULL to read at @address, through translate() */
		uint64_t address;
		uint32_t size;
	} banks[SASS_BANKS];
	struct sass_host host;
};

struct sass_fault {
	uint64_t pc, address;
	char message[256];
};

/* Runs the blocks one after another on the calling thread. Fills @fault unless all ended. */
enum sass_result sass_run(const struct sass_launch *launch, struct sass_fault *fault);

/* The same in steps. @launch and @fault must last until sass_end(). NULL if it cannot start. */
struct sass_grid *sass_begin(const struct sass_launch *launch, struct sass_fault *fault);
/* Takes each warp's instruction from *@budget, and gives SASS_RUNNING once that is spent. */
enum sass_result sass_resume(struct sass_grid *grid, int64_t *budget);
void sass_end(struct sass_grid *grid);

/* The most that any block has needed so far. */
struct sass_usage {
	uint32_t shared_bytes;
	unsigned int barriers;
};

struct sass_usage sass_usage(const struct sass_grid *grid);

/* Whether the interpreter knows the 16 bytes at @instruction. If not, @fault says why. */
bool sass_knows(unsigned int sm, const void *instruction, struct sass_fault *fault);

#endif
