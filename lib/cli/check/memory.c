// SPDX-License-Identifier: MIT
/*
 * Checks of buffers, copies and fills. Each compares the whole buffer, so that a stray byte shows.
 */
#include <string.h>

#include "check.h"

#define SMALL_BYTES 70000
#define WORDS	    (4 * BLOCK_THREADS)

static const size_t odd_sizes[] = { 1, 2, 3, 5, 31, 255, 257, 4095, 4097, 65537 };

static const struct {
	const char *name;
	enum rig_memory memory;
	uint64_t feature;
} kinds[] = {
	{ "device", RIG_MEMORY_DEVICE, 0 },
	{ "pinned", RIG_MEMORY_PINNED, 0 },
	{ "mapped", RIG_MEMORY_MAPPED, RIG_FEATURE_MAPPED_MEMORY },
	{ "managed", RIG_MEMORY_MANAGED, RIG_FEATURE_MANAGED_MEMORY },
};

static bool has_kind(const struct run *run, size_t kind)
{
	return (run->info->features & kinds[kind].feature) == kinds[kind].feature;
}

static bool odd_reads_and_writes(struct run *run)
{
	struct rig_buffer *buffer;
	uint8_t *model, *data;

	HOLDS(run_random_input(run, SMALL_BYTES, &model, &buffer));
	HOLDS(run_random(run, SMALL_BYTES, &data));
	for (size_t i = 0; i < ARRAY_SIZE(odd_sizes); i++) {
		size_t bytes = odd_sizes[i], offset = 3 * i + 1;

		SUCCEEDS(rig_write(run->queue, buffer, offset, data + i, bytes));
		memcpy(model + offset, data + i, bytes);
		EXPECT(run_compare(run, buffer, model, SMALL_BYTES), "after writing %zu bytes",
		       bytes);
		SUCCEEDS(rig_read(run->queue, buffer, offset + 7, data + 1, bytes));
		EXPECT(!memcmp(data + 1, model + offset + 7, bytes), "a read of %zu bytes is wrong",
		       bytes);
	}
	return true;
}

static bool large_copies(struct run *run)
{
	const size_t bytes = (9 << 20) + 4099;
	struct rig_buffer *from, *to;
	uint8_t *model;

	HOLDS(run_random_input(run, bytes, &model, &from));
	HOLDS(run_buffer(run, RIG_MEMORY_DEVICE, bytes, &to));
	SUCCEEDS(rig_copy(run->queue, to, 0, from, 1, bytes - 1, NULL));
	return run_compare(run, to, model + 1, bytes - 1);
}

static bool copies_between(struct run *run, struct rig_buffer *to, uint8_t *model,
			   struct rig_buffer *from, const uint8_t *source)
{
	SUCCEEDS(rig_write(run->queue, from, 0, source, SMALL_BYTES));
	SUCCEEDS(rig_write(run->queue, to, 0, model, SMALL_BYTES));
	for (size_t i = 0; i < ARRAY_SIZE(odd_sizes); i++) {
		size_t bytes = odd_sizes[i], to_offset = 5 * i + 1, from_offset = 2 * i;

		SUCCEEDS(rig_copy(run->queue, to, to_offset, from, from_offset, bytes, NULL));
		memcpy(model + to_offset, source + from_offset, bytes);
		EXPECT(run_compare(run, to, model, SMALL_BYTES), "after copying %zu bytes", bytes);
	}
	return true;
}

static bool odd_copies(struct run *run)
{
	struct rig_buffer *targets[ARRAY_SIZE(kinds)] = { 0 }, *sources[ARRAY_SIZE(kinds)] = { 0 };
	uint8_t *model, *source;
	size_t pairs = 0;

	HOLDS(run_random(run, SMALL_BYTES, &model) && run_random(run, 2 * SMALL_BYTES, &source));
	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++)
		HOLDS(!has_kind(run, kind) ||
		      (run_buffer(run, kinds[kind].memory, SMALL_BYTES, &targets[kind]) &&
		       run_buffer(run, kinds[kind].memory, SMALL_BYTES, &sources[kind])));
	for (size_t to = 0; to < ARRAY_SIZE(kinds); to++)
		for (size_t from = 0; from < ARRAY_SIZE(kinds); from++)
			EXPECT(!targets[to] || !sources[from] ||
				       copies_between(run, targets[to], model, sources[from],
						      source + 101 * pairs++),
			       "from %s to %s memory", kinds[from].name, kinds[to].name);
	return true;
}

static bool fills(struct run *run)
{
	struct rig_buffer *buffer;
	uint8_t *model, *pattern;

	HOLDS(run_random_input(run, 4 * SMALL_BYTES, &model, &buffer));
	HOLDS(run_random(run, 256, &pattern));
	for (size_t width = 1; width <= sizeof(uint32_t); width *= 2) {
		for (size_t i = 0; i < ARRAY_SIZE(odd_sizes); i++, pattern += width) {
			size_t bytes = odd_sizes[i] * width, offset = (i + 1) * width;

			SUCCEEDS(rig_fill(run->queue, buffer, offset, bytes, pattern, width, NULL));
			for (size_t at = 0; at < bytes; at++)
				model[offset + at] = pattern[at % width];
			EXPECT(run_compare(run, buffer, model, 4 * SMALL_BYTES),
			       "after filling %zu bytes with a pattern of %zu", bytes, width);
		}
	}
	return true;
}

/* The host stores straight into the buffer, a kernel changes it, and the host loads the result. */
static bool shared_with_host(struct run *run, struct rig_buffer *buffer)
{
	uint32_t *model, *host = rig_buffer_host(buffer);

	EXPECT(host, "the buffer has no host address");
	HOLDS(run_random(run, WORDS * sizeof(*model), &model));
	memcpy(host, model, WORDS * sizeof(*model));
	HOLDS(run_step(run, buffer, model, WORDS));
	EXPECT(!memcmp(host, model, WORDS * sizeof(*model)), "the host does not see the results");
	return true;
}

static bool host_visible_memory(struct run *run)
{
	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		struct rig_buffer *buffer;

		if (kinds[kind].memory == RIG_MEMORY_DEVICE || !has_kind(run, kind))
			continue;
		HOLDS(run_buffer(run, kinds[kind].memory, WORDS * sizeof(uint32_t), &buffer));
		EXPECT(shared_with_host(run, buffer), "in %s memory", kinds[kind].name);
	}
	return true;
}

static bool registered_memory(struct run *run)
{
	struct rig_buffer *buffer;
	uint32_t *own;

	HOLDS(run_random(run, (WORDS + 1) * sizeof(*own), &own));
	SUCCEEDS(rig_buffer_register(run->device, own + 1, WORDS * sizeof(*own), &buffer));
	run->buffers[run->buffer_count++] = buffer;
	EXPECT(rig_buffer_host(buffer) == own + 1, "the buffer is not at the address registered");
	return shared_with_host(run, buffer);
}

static bool migration(struct run *run)
{
	const size_t bytes = WORDS * sizeof(uint32_t);
	struct rig_buffer *buffer;

	HOLDS(run_buffer(run, RIG_MEMORY_MANAGED, bytes, &buffer));
	for (enum rig_advice advice = 0; advice <= RIG_ADVICE_ACCESSED_BY; advice++) {
		struct rig_device *place = advice % 2 ? NULL : run->device;

		SUCCEEDS(rig_buffer_advise(buffer, 0, bytes, advice, place));
		SUCCEEDS(rig_prefetch(run->queue, buffer, 0, bytes, place, NULL));
		SUCCEEDS(rig_queue_finish(run->queue));
		EXPECT(shared_with_host(run, buffer), "under advice %u", advice);
	}
	return true;
}

const struct check memory_checks[] = {
	{ "odd_sized_reads_and_writes_are_exact", odd_reads_and_writes, 0 },
	{ "odd_sized_copies_are_exact_between_all_kinds_of_memory", odd_copies, 0 },
	{ "large_copies_are_exact", large_copies, 0 },
	{ "fills_are_exact", fills, 0 },
	{ "host_and_kernels_share_host_visible_memory", host_visible_memory, 0 },
	{ "host_and_kernels_share_registered_memory", registered_memory, RIG_FEATURE_REGISTER },
	{ "managed_memory_takes_advice_and_prefetches", migration,
	  RIG_FEATURE_MANAGED_MEMORY | RIG_FEATURE_MIGRATION },
	{ NULL, NULL, 0 },
};
