// SPDX-License-Identifier: MIT
/* Buffers, and moving their contents. */
#include <stdlib.h>

#include "library/bench.h"

#define MIB ((size_t)1 << 20)

BENCH_FIXTURE()

TEST_F(bench, exhausted_memory_comes_back_when_freed)
{
	size_t most = rig_device_get_info(self->b.device)->gpu->memory_bytes / 5 * 3;
	struct rig_buffer *first, *second;

	ASSERT_OK(rig_buffer_alloc(self->b.device, RIG_MEMORY_DEVICE, most, &first));
	EXPECT_REFUSED(rig_buffer_alloc(self->b.device, RIG_MEMORY_DEVICE, most, &second), -ENOMEM,
		       "out of memory");
	EXPECT_REFUSED(rig_buffer_alloc(self->b.device, RIG_MEMORY_DEVICE, SIZE_MAX, &second),
		       -ENOMEM, "cannot get");
	rig_buffer_free(first);
	ASSERT_OK(rig_buffer_alloc(self->b.device, RIG_MEMORY_DEVICE, most, &second));
	EXPECT_OK_AFTERWARDS(&self->b);
}

TEST_F(bench, host_visible_memory_is_given_exactly_where_the_device_says_so)
{
	const struct {
		enum rig_memory memory;
		uint64_t feature;
		const char *name;
	} kinds[] = {
		{ RIG_MEMORY_MAPPED, RIG_FEATURE_MAPPED_MEMORY, "mapped" },
		{ RIG_MEMORY_MANAGED, RIG_FEATURE_MANAGED_MEMORY, "managed" },
	};

	EXPECT_EQ(NULL, rig_buffer_host(self->b.words));
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct rig_buffer *buffer;
		int err = rig_buffer_alloc(self->b.device, kinds[i].memory, 3, &buffer);

		if (!has(&self->b, kinds[i].feature)) {
			EXPECT_REFUSED(err, -EOPNOTSUPP, kinds[i].name);
			continue;
		}
		ASSERT_OK(err);
		EXPECT_NE(NULL, rig_buffer_host(buffer));
		EXPECT_EQ(3, rig_buffer_size(buffer));
		EXPECT_EQ(0, rig_buffer_address(buffer) % 256);
	}
}

TEST_F(bench, bad_allocations_are_refused)
{
	struct rig_device *device = self->b.device;
	struct rig_buffer *buffer = NULL;

	EXPECT_REFUSED(rig_buffer_alloc(device, RIG_MEMORY_DEVICE, 0, &buffer), -EINVAL, "0 bytes");
	EXPECT_REFUSED(rig_buffer_alloc(device, 4, 1, &buffer), -EINVAL, "kind of memory");
	EXPECT_REFUSED(rig_buffer_register(device, &buffer, SIZE_MAX, &buffer), -EINVAL,
		       "end of memory");
	EXPECT_EQ(NULL, buffer);
}

TEST_F(bench, memory_is_registered_once_at_a_time)
{
	static uint32_t own[WORDS];
	struct rig_buffer *buffer, *twice;

	ASSERT_OK(rig_buffer_register(self->b.device, own, BYTES, &buffer));
	EXPECT_EQ(-EEXIST, rig_buffer_register(self->b.device, own + 1, 4, &twice));
	ASSERT_OK(add_to(&self->b, self->b.queue, buffer, 3, NULL));
	rig_buffer_free(buffer);
	EXPECT_EQ(3, own[WORDS - 1]);
	ASSERT_OK(rig_buffer_register(self->b.device, own + 1, 4, &twice));
}

TEST_F(bench, a_write_is_taken_before_it_returns)
{
	uint32_t word = 10;

	ASSERT_OK(rig_write(self->b.queue, self->b.words, 0, &word, sizeof(word)));
	ASSERT_OK(add_after_gate(&self->b, self->b.words, NULL));
	ASSERT_OK(
		rig_write(self->b.queue, self->b.words, BYTES - sizeof(word), &word, sizeof(word)));
	word = 99;
	*self->b.gate = 1;
	EXPECT_EQ(10, last_word(&self->b, self->b.words));
}

TEST_F(bench, random_reads_and_writes_match_a_model)
{
	const size_t size = 6 * MIB;
	uint8_t *model = calloc(size, 1), *data = malloc(size);
	struct rig_buffer *buffer;
	unsigned int seed = 1;

	ASSERT_OK(rig_buffer_alloc(self->b.device, RIG_MEMORY_DEVICE, size, &buffer));
	ASSERT_OK(rig_write(self->b.queue, buffer, 0, model, size));
	for (int i = 0; i < 40; i++) {
		size_t bytes = rand_r(&seed) % 6 * MIB + rand_r(&seed) % 3 - 1;
		size_t offset;

		bytes = bytes > size ? 0 : bytes;
		offset = rand_r(&seed) % (size - bytes + 1);
		if (rand_r(&seed) % 2) {
			for (size_t at = 0; at < bytes; at += 1000)
				memset(data + at, rand_r(&seed),
				       bytes - at < 1000 ? bytes - at : 1000);
			memcpy(model + offset, data, bytes);
			ASSERT_OK(rig_write(self->b.queue, buffer, offset, data, bytes));
		} else {
			ASSERT_OK(rig_read(self->b.queue, buffer, offset, data, bytes));
			ASSERT_EQ(0, memcmp(data, model + offset, bytes));
		}
	}
	free(model);
	free(data);
}

TEST_F(bench, an_empty_copy_still_gives_a_point)
{
	struct rig_point done = { 0 };

	ASSERT_OK(rig_copy(self->b.queue, self->b.words, BYTES, self->b.words, 0, 0, &done));
	EXPECT_EQ(self->b.queue, done.queue);
	ASSERT_OK(rig_point_wait(done));
}

TEST_F(bench, bad_copies_and_fills_are_refused)
{
	struct rig_buffer *words = self->b.words;
	struct rig_queue *queue = self->b.queue;
	const uint32_t ones = UINT32_MAX;

	EXPECT_REFUSED(rig_copy(queue, words, 3, words, 0, 4, NULL), -EINVAL, "overlap");
	EXPECT_REFUSED(rig_copy(queue, words, 0, words, 3, 4, NULL), -EINVAL, "overlap");
	ASSERT_OK(rig_copy(queue, words, 4, words, 0, 4, NULL));
	EXPECT_REFUSED(rig_copy(queue, words, SIZE_MAX, words, 0, 2, NULL), -ERANGE,
		       "128-byte buffer");
	EXPECT_REFUSED(rig_fill(queue, words, 0, 6, &ones, 3, NULL), -EINVAL, "1, 2 or 4");
	EXPECT_REFUSED(rig_fill(queue, words, 2, 4, &ones, 4, NULL), -EINVAL, "aligned");
	EXPECT_REFUSED(rig_fill(queue, words, 0, 3, &ones, 2, NULL), -EINVAL, "aligned");
	EXPECT_REFUSED(rig_write(queue, words, 0, NULL, 1), -EINVAL, "data is NULL");
	EXPECT_OK_AFTERWARDS(&self->b);
}

TEST_HARNESS_MAIN
