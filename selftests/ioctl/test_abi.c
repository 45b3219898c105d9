// SPDX-License-Identifier: MIT
/*
 * The rules that every ioctl follows. Each case starts from a valid request and spoils one thing.
 */
#include <stddef.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>

#include "ioctl/harness.h"

struct request {
	unsigned long number;
	size_t size;
	size_t reserved_at;
	union {
		struct rig_ioc_plain plain;
		unsigned char bytes[2 * PAGE];
	} args __attribute__((aligned(8)));
};

static struct request *add(struct request *request, unsigned long number, const void *args,
			   size_t reserved_at)
{
	request->number = number;
	request->size = ((const struct rig_ioc_plain *)args)->size;
	request->reserved_at = reserved_at;
	memcpy(&request->args, args, request->size);
	return request + 1;
}

#define ADD(number, name, ...) next = add(next, RIG_IOC_##number, &ARGS(name, __VA_ARGS__), 0)
#define ADD_PADDED(number, name, ...)                                \
	next = add(next, RIG_IOC_##number, &ARGS(name, __VA_ARGS__), \
		   offsetof(struct rig_ioc_##name, reserved))

/* One of each ioctl, in an order in which all succeed. The list ends with a size of 0. */
static struct request *valid_requests(int fd)
{
	static struct request requests[32];
	static struct rig_dma_segment segment;
	static int event;
	struct request *next = requests;
	uint32_t handle = dma_alloc(fd, PAGE).region.handle;

	event = eventfd(0, 0);
	ADD(INFO, info);
	ADD_PADDED(BAR_INFO, bar_info, .role = RIG_BAR_VRAM);
	ADD_PADDED(BAR_RESIZE, bar_resize, .role = RIG_BAR_VRAM,
		   .length = bar_of(fd, RIG_BAR_VRAM).length);
	ADD_PADDED(DMA_ALLOC, dma_alloc, .length = PAGE);
	ADD(DMA_PIN, dma_pin, .address = (uintptr_t)anonymous_pages(PAGE, MAP_PRIVATE),
	    .length = PAGE);
	ADD(DMA_MAP_PEER, dma_map_peer, .peer_fd = open_card(PEER), .role = RIG_BAR_VRAM,
	    .length = PAGE);
	ADD_PADDED(DMA_SEGMENTS, dma_segments, .handle = handle, .count = 1,
		   .segments = (uintptr_t)&segment);
	ADD_PADDED(DMA_FREE, dma_free, .handle = handle);
	ADD(IRQ_ENABLE, irq_enable, .type = RIG_IRQ_MSI, .count = 1, .eventfds = (uintptr_t)&event);
	ADD(IRQ_DISABLE, plain);
	ADD_PADDED(CONFIG_READ, config, .width = 4);
	ADD_PADDED(CONFIG_WRITE, config, .offset = 0xffc, .width = 4);
	ADD_PADDED(RESET, reset);
	ADD_PADDED(SET_MASTER, set_master, .enable = 1);
	ADD(SAVE_STATE, plain);
	ADD(RESTORE_STATE, plain);
	ADD(DECLARE_RESET_DONE, plain);
	ADD(DECLARE_QUIET, plain);
	ADD(LOCK, plain);
	ADD(UNLOCK, plain);
	return requests;
}

static int result_of(const struct request *valid)
{
	return valid->number == RIG_IOC_DMA_MAP_PEER && !getenv("KERNEL_HAS_P2PDMA") ? EOPNOTSUPP :
										       0;
}

static void add_unknown_flag(struct request *request)
{
	request->args.plain.flags = 1u << 31;
}

static void fill_padding(struct request *request)
{
	if (request->reserved_at)
		request->args.bytes[request->reserved_at + 3] = 1;
	else
		request->size = 0;
}

static void shorten(struct request *request)
{
	request->args.plain.size--;
}

static void add_unknown_field(struct request *request)
{
	request->args.bytes[request->args.plain.size + 7] = 1;
	request->args.plain.size += 8;
}

static void lengthen_past_a_page(struct request *request)
{
	request->args.plain.size = PAGE + 1;
}

FIXTURE(spoiled){};

FIXTURE_VARIANT(spoiled)
{
	void (*spoil)(struct request *request); /* sets the size to 0 if it does not apply */
	int err;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(spoiled, unknown_flag) { add_unknown_flag, EINVAL };
FIXTURE_VARIANT_ADD(spoiled, nonzero_padding) { fill_padding, EINVAL };
FIXTURE_VARIANT_ADD(spoiled, short_struct) { shorten, EINVAL };
FIXTURE_VARIANT_ADD(spoiled, unknown_field) { add_unknown_field, E2BIG };
FIXTURE_VARIANT_ADD(spoiled, huge_struct) { lengthen_past_a_page, E2BIG };
FIXTURE_SETUP(spoiled) {}
FIXTURE_TEARDOWN(spoiled) {}
/* clang-format on */

TEST_F(spoiled, is_refused_by_every_ioctl_and_changes_nothing)
{
	int fd = open_card(MAIN);

	for (struct request *valid = valid_requests(fd); valid->size; valid++) {
		uint64_t pinned = pinned_bytes(getpid()), writes = sim_count(MAIN, "config_writes");
		uint32_t status = info_of(fd).status;
		struct request bad = *valid;

		variant->spoil(&bad);
		if (bad.size)
			EXPECT_EQ(variant->err, call(fd, bad.number, &bad.args))
		TH_LOG("ioctl %#lx", bad.number);
		EXPECT_EQ(status, info_of(fd).status);
		EXPECT_EQ(pinned, pinned_bytes(getpid()));
		EXPECT_EQ(writes, sim_count(MAIN, "config_writes"));
		EXPECT_EQ(result_of(valid), call(fd, valid->number, &valid->args))
		TH_LOG("ioctl %#lx", valid->number);
	}
}

TEST(the_list_above_has_every_ioctl_and_others_are_enotty)
{
	int fd = open_card(MAIN);
	bool listed[256] = {};

	for (struct request *valid = valid_requests(fd); valid->size; valid++)
		listed[_IOC_NR(valid->number)] = true;
	for (unsigned int number = 0; number < ARRAY_SIZE(listed); number++)
		EXPECT_EQ(listed[number] ? EFAULT : ENOTTY,
			  call(fd, _IO(RIG_IOC_TYPE, number), NULL));
	EXPECT_EQ(ENOTTY, call(fd, _IOR(RIG_IOC_TYPE, 0, struct rig_ioc_info), &ARGS(info)));
	EXPECT_EQ(ENOTTY, call(fd, _IO(RIG_IOC_TYPE + 1, 0), &ARGS(info)));
}

TEST(a_newer_callers_zero_tail_is_accepted_and_left_alone)
{
	static const unsigned char zeros[16];
	int fd = open_card(MAIN);

	for (struct request *request = valid_requests(fd); request->size; request++) {
		request->args.plain.size += sizeof(zeros);
		EXPECT_EQ(result_of(request), call(fd, request->number, &request->args));
		EXPECT_EQ(request->size + sizeof(zeros), request->args.plain.size);
		EXPECT_EQ(0, memcmp(zeros, request->args.bytes + request->size, sizeof(zeros)));
	}
}

TEST(a_struct_that_runs_into_unmapped_memory_is_efault)
{
	unsigned char *pages = anonymous_pages(2 * PAGE, MAP_PRIVATE);
	int fd = open_card(MAIN);

	ASSERT_EQ(0, mprotect(pages + PAGE, PAGE, PROT_NONE));
	for (struct request *request = valid_requests(fd); request->size; request++) {
		unsigned char *cut = pages + PAGE - request->size + 4;

		memcpy(cut, &request->args, request->size - 4);
		EXPECT_EQ(EFAULT, call(fd, request->number, cut));
	}
}

TEST(a_reply_that_cannot_be_written_leaves_no_region)
{
	int fd = open_card(MAIN);
	struct rig_ioc_dma_alloc *request = anonymous_pages(PAGE, MAP_PRIVATE);

	*request = ARGS(dma_alloc, .length = PAGE);
	ASSERT_EQ(0, mprotect(request, PAGE, PROT_READ));
	EXPECT_EQ(EFAULT, call(fd, RIG_IOC_DMA_ALLOC, request));
	EXPECT_EQ(0, pinned_bytes(getpid()));
}

TEST(after_an_unbind_every_ioctl_is_enodev)
{
	int fd = open_card(MAIN);
	struct request *request = valid_requests(fd);

	unbind(MAIN);
	for (; request->size; request++)
		EXPECT_EQ(ENODEV, call(fd, request->number, &request->args));
}

TEST_HARNESS_MAIN
