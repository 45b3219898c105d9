// SPDX-License-Identifier: MIT
/* Ranges and heaps, under seeded random use, against a map of what is taken. */
#include "core/error.h"
#include "core/heap.h"
#include "library/claims.h"

#define SPAN	    4096
#define BASE	    0x7000
#define SLOTS	    64
#define BLOCK_BYTES (1 << 16)

static bool has_room(const bool *taken, uint64_t bytes, uint64_t alignment)
{
	for (uint64_t start = 0; start + bytes <= SPAN; start += alignment)
		if (!memchr(taken + start, true, bytes))
			return true;
	return false;
}

TEST(ranges_never_overlap_and_refuse_only_what_does_not_fit)
{
	struct range *held[SLOTS] = { 0 }, *whole;
	struct ranges ranges = { 0 };
	bool taken[SPAN] = { 0 };
	unsigned int seed = 1, refusals = 0;

	ASSERT_OK(ranges_add(&ranges, BASE, SPAN, NULL));
	for (int round = 0; round < 20000; round++) {
		struct range **slot = &held[rand_r(&seed) % SLOTS];
		uint64_t bytes = 1 + rand_r(&seed) % 300, alignment = 1 << rand_r(&seed) % 9;

		if (*slot) {
			memset(taken + (*slot)->start - BASE, false, (*slot)->bytes);
			ranges_free(&ranges, *slot);
			*slot = NULL;
		} else if (ranges_alloc(&ranges, bytes, alignment, slot)) {
			ASSERT_FALSE(has_room(taken, bytes, alignment));
			refusals++;
		} else {
			ASSERT_EQ(0, (*slot)->start % alignment);
			ASSERT_LE((*slot)->start - BASE, SPAN - bytes);
			ASSERT_EQ(NULL, memchr(taken + (*slot)->start - BASE, true, bytes));
			memset(taken + (*slot)->start - BASE, true, bytes);
		}
	}
	EXPECT_LT(100, refusals);
	for (int i = 0; i < SLOTS; i++)
		ranges_free(&ranges, held[i]);
	EXPECT_EQ(0, ranges_alloc(&ranges, SPAN, 1, &whole));
	ranges_destroy(&ranges);
	EXPECT_NO_LEAK();
}

struct blocks {
	unsigned int got, put;
	bool refuses;
};

static int get_block(void *context, struct heap_block *block)
{
	struct blocks *blocks = context;

	if (blocks->refuses || posix_memalign(&block->host, HEAP_ALIGNMENT_MAX, block->bytes))
		return error_set(-ENOMEM, "no more blocks");
	block->address = (uintptr_t)block->host;
	blocks->got++;
	return 0;
}

static void put_block(void *context, struct heap_block *block)
{
	((struct blocks *)context)->put++;
	free(block->host);
}

static const struct heap_ops ops = { get_block, put_block };

TEST(pieces_of_a_heap_keep_their_contents_and_every_block_goes_back)
{
	struct heap_piece pieces[SLOTS] = { 0 };
	size_t sizes[SLOTS] = { 0 };
	struct blocks blocks = { 0 };
	unsigned int seed = 2;
	struct heap heap;

	heap_init(&heap, &ops, &blocks, BLOCK_BYTES);
	for (int round = 0; round < 3000; round++) {
		int i = rand_r(&seed) % SLOTS;
		const uint8_t *bytes = pieces[i].host;

		ASSERT_TRUE(!bytes || (bytes[0] == i && !memcmp(bytes, bytes + 1, sizes[i] - 1)));
		heap_free(&heap, &pieces[i]);
		sizes[i] = 1 + rand_r(&seed) % (1 << rand_r(&seed) % 18);
		ASSERT_OK(heap_alloc(&heap, sizes[i], 0, &pieces[i]));
		ASSERT_EQ(0, pieces[i].address % HEAP_GRANULE);
		memset(pieces[i].host, i, sizes[i]);
	}
	heap_destroy(&heap);
	EXPECT_EQ(blocks.got, blocks.put);
	EXPECT_NO_LEAK();
}

TEST(a_warm_heap_asks_for_no_block_and_passes_on_a_refusal)
{
	struct blocks blocks = { 0 };
	struct heap_piece piece;
	struct heap heap;

	heap_init(&heap, &ops, &blocks, BLOCK_BYTES);
	for (int round = 0; round < 10; round++) {
		ASSERT_OK(heap_alloc(&heap, 4096, 0, &piece));
		heap_free(&heap, &piece);
		blocks.refuses = true;
	}
	EXPECT_REFUSED(heap_alloc(&heap, BLOCK_BYTES, 0, &piece), -ENOMEM, "no more blocks");
	heap_destroy(&heap);
	EXPECT_NO_LEAK();
}

TEST_HARNESS_MAIN
