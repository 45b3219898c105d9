// SPDX-License-Identifier: MIT
/* What the stand-in kernel driver does and refuses. It runs under scripts/sim, with two cards. */
#include <dlfcn.h>
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/mman.h>

#include "client.h"

#define ADDRESS (1ull << 32)
#define DATA	0x2000

static struct client a, b;

FIXTURE(nodes){};

FIXTURE_SETUP(nodes)
{
	ASSERT_EQ(0, open_client(&a, 0, STEPS));
}

FIXTURE_TEARDOWN(nodes)
{
}

static int add_buffer(struct client *client, uint64_t address, uint32_t *memory)
{
	return allocate_memory(client, VIDEO_CLASS, BUFFER_BYTES, memory) ?:
		       create_range(client, address, BUFFER_BYTES)	  ?:
		       map_external(client, client, *memory, address, BUFFER_BYTES);
}

TEST_F(nodes, video_memory_starts_dirty_and_is_what_the_cpu_maps)
{
	uint32_t memory, *words;

	ASSERT_EQ(0, add_buffer(&a, ADDRESS, &memory));
	a.page[DATA / 4] = 42;
	ASSERT_EQ(0, copy(&a, ADDRESS, a.page_address + DATA, 4));
	words = map_memory(&a, memory, BUFFER_BYTES, false);
	ASSERT_NE(NULL, words);
	EXPECT_EQ(42, words[0]);
	EXPECT_NE(0, words[1]);
}

TEST_F(nodes, memory_lasts_as_long_as_uvm_maps_it_and_then_faults)
{
	uint32_t memory, fault[26];

	ASSERT_EQ(0, add_buffer(&a, ADDRESS, &memory));
	ASSERT_EQ(0, free_object(&a, memory));
	EXPECT_EQ(0, copy(&a, ADDRESS, a.page_address, 4));
	ASSERT_EQ(0, free_range(&a, ADDRESS, BUFFER_BYTES));
	EXPECT_EQ(NVHOST_MMU_FAULT, copy(&a, ADDRESS, a.page_address, 4));
	ASSERT_EQ(0, control(&a, a.channel, 0x906f0106, fault, sizeof(fault)));
	EXPECT_EQ(ADDRESS >> 32, fault[0]);
}

TEST_F(nodes, user_pages_are_whole_writable_and_described_on_the_cards_node)
{
	uint32_t *pages = mmap(NULL, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct {
		uint32_t client, parent, handle, class, flags;
		void *address;
		uint64_t limit;
		uint32_t status, pad, descriptor;
	} pin = { a.root, a.device, 7, 0x71, 0x40001010, pages, 8191, 0, 0, ~0u };

	EXPECT_EQ(-EINVAL, escape(a.control, 0x27, &pin, sizeof(pin)));
	ASSERT_EQ(0, escape(a.node, 0x27, &pin, sizeof(pin)));
	EXPECT_EQ(NV_ERR_INVALID_ADDRESS, pin.status);
	ASSERT_EQ(0, mprotect(pages, 8192, PROT_READ | PROT_WRITE));
	pin.address = pages + 1;
	ASSERT_EQ(0, escape(a.node, 0x27, &pin, sizeof(pin)));
	EXPECT_EQ(NV_ERR_NOT_SUPPORTED, pin.status);
	pin.address = pages;
	ASSERT_EQ(0, escape(a.node, 0x27, &pin, sizeof(pin)));
	ASSERT_EQ(0, pin.status);
	ASSERT_EQ(0, create_range(&a, ADDRESS, 8192));
	ASSERT_EQ(0, map_external(&a, &a, pin.handle, ADDRESS, 8192));
	a.page[DATA / 4] = 42;
	ASSERT_EQ(0, copy(&a, ADDRESS + 4096, a.page_address + DATA, 4));
	EXPECT_EQ(42, pages[1024]);
}

TEST_F(nodes, a_descriptor_holds_one_mapping_of_its_own_kind)
{
	int node = open_node(&a);
	uint32_t memory;

	ASSERT_EQ(0, allocate_memory(&a, VIDEO_CLASS, BUFFER_BYTES, &memory));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, BUFFER_BYTES, PROT_READ, MAP_SHARED, node, 0));
	EXPECT_EQ(NV_ERR_INVALID_ARGUMENT, prepare_mapping(&a, a.memory, BUFFER_BYTES, node));
	EXPECT_EQ(NV_ERR_INVALID_LIMIT, prepare_mapping(&a, memory, 2ull * BUFFER_BYTES, node));
	ASSERT_EQ(0, prepare_mapping(&a, memory, BUFFER_BYTES, node));
	EXPECT_EQ(NV_ERR_STATE_IN_USE, prepare_mapping(&a, memory, BUFFER_BYTES, node));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, BUFFER_BYTES, PROT_READ, MAP_SHARED, node, 4096));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 4096, PROT_READ, MAP_SHARED, node, 0));
	EXPECT_NE(MAP_FAILED, mmap(NULL, BUFFER_BYTES, PROT_READ, MAP_SHARED, node, 0));
}

TEST_F(nodes, sizes_are_this_releases)
{
	uint32_t words[16] = { a.root };

	EXPECT_EQ(-EINVAL, escape(a.control, 0x29, words, 20));
	EXPECT_EQ(-EINVAL, escape(a.control, 0x57, words, a.release < 580 ? 64 : 56));
	EXPECT_EQ(0, escape(a.control, 0x57, words, a.release < 580 ? 56 : 64));
	EXPECT_EQ(NV_ERR_INVALID_ARGUMENT,
		  control(&a, a.group, 0xa06c0101, (uint8_t[3]){ 1 }, a.release < 575 ? 3 : 2));
}

TEST_F(nodes, an_allocation_reads_all_that_its_class_implies)
{
	char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint32_t handle;

	ASSERT_EQ(0, mprotect(pages + 4096, 4096, PROT_NONE));
	EXPECT_EQ(a.release < 580 ? NV_OK : NV_ERR_INVALID_POINTER,
		  allocate(&a, a.device, 0x90f1, pages + 4096 - 48, &handle));
}

TEST_F(nodes, objects_need_the_right_class_parent_and_client)
{
	uint32_t handle, other = a.compute_class == 0xc7c0 ? 0xc9c0 : 0xc7c0;

	EXPECT_EQ(NV_ERR_INVALID_CLASS, allocate(&a, a.channel, other, NULL, &handle));
	EXPECT_EQ(NV_ERR_INVALID_OBJECT_PARENT, allocate(&a, a.group, a.copy_class, NULL, &handle));
	EXPECT_EQ(NV_ERR_INVALID_ARGUMENT,
		  allocate(&a, a.device, 0xa06c, (uint32_t[5]){ 0 }, &handle));
	EXPECT_EQ(NV_ERR_INVALID_OWNER,
		  allocate(&a, a.device, VIDEO_CLASS, (uint32_t[32]){ [16] = 4096 }, &handle));
	EXPECT_EQ(NV_ERR_NO_MEMORY, allocate_memory(&a, VIDEO_CLASS, 1ull << 40, &handle));
	ASSERT_EQ(0, open_client(&b, 0, STEP_NODE));
	b.root = a.root;
	EXPECT_EQ(NV_ERR_INVALID_CLIENT, free_object(&b, a.channel));
	ASSERT_EQ(0, free_object(&a, a.vaspace));
	EXPECT_EQ(NV_ERR_OBJECT_NOT_FOUND, free_object(&a, a.channel));
}

TEST_F(nodes, a_subcontext_needs_its_address_space_registered)
{
	uint32_t vaspace, handle;

	ASSERT_EQ(0, allocate(&a, a.device, 0x90f1, (uint32_t[14]){ 0, 0x48 }, &vaspace));
	EXPECT_EQ(NV_ERR_INVALID_STATE,
		  allocate(&a, a.group, 0x9067, (uint32_t[3]){ vaspace, 1 }, &handle));
}

TEST_F(nodes, ranges_are_aligned_apart_and_no_larger_than_their_memory)
{
	EXPECT_EQ(NV_ERR_INVALID_ADDRESS, create_range(&a, ADDRESS + 256, 4096));
	EXPECT_EQ(NV_ERR_UVM_ADDRESS_IN_USE, create_range(&a, a.page_address + 4096, 4096));
	EXPECT_EQ(NV_ERR_UVM_ADDRESS_IN_USE, create_range(&a, 1ull << 36, 4096));
	EXPECT_EQ(NV_ERR_INVALID_ADDRESS, map_external(&a, &a, a.memory, ADDRESS, 4096));
	ASSERT_EQ(0, create_range(&a, ADDRESS, 2ull * BUFFER_BYTES));
	EXPECT_EQ(NV_ERR_INVALID_OFFSET,
		  map_external(&a, &a, a.memory, ADDRESS, 2ull * BUFFER_BYTES));
	EXPECT_EQ(a.release < 590 ? NV_ERR_INVALID_ADDRESS : NV_OK, free_range(&a, ADDRESS, 4096));
}

TEST_F(nodes, a_peers_memory_needs_its_gpu_registered_and_access_enabled)
{
	uint32_t memory, pair[10] = { 0 };

	ASSERT_EQ(0, open_client(&b, 1, STEPS));
	ASSERT_EQ(0, add_buffer(&b, ADDRESS, &memory));
	ASSERT_EQ(0, create_range(&a, ADDRESS, BUFFER_BYTES));
	EXPECT_EQ(NV_ERR_INVALID_DEVICE, map_external(&a, &b, b.memory, ADDRESS, BUFFER_BYTES));
	ASSERT_EQ(0, uvm(a.uvm, REGISTER_GPU, memcpy(pair, b.uuid, 16), 36));
	EXPECT_EQ(0, map_external(&a, &b, b.memory, ADDRESS, BUFFER_BYTES));
	EXPECT_EQ(NV_ERR_INVALID_DEVICE, map_external(&a, &b, memory, ADDRESS, BUFFER_BYTES));
	memcpy(&pair[4], a.uuid, 16);
	ASSERT_EQ(0, uvm(a.uvm, ENABLE_PEERS, pair, 32));
	ASSERT_EQ(0, map_external(&a, &b, memory, ADDRESS, BUFFER_BYTES));
	a.page[DATA / 4] = 42;
	ASSERT_EQ(0, copy(&a, ADDRESS, a.page_address + DATA, 4));
	ASSERT_EQ(0, copy(&b, b.page_address + DATA, ADDRESS, 4));
	EXPECT_EQ(42, b.page[DATA / 4]);
}

TEST_F(nodes, closing_frees_everything)
{
	size_t (*live_objects)(void) = dlsym(RTLD_DEFAULT, "sim_live_objects");
	uint64_t (*count)(const char *) = dlsym(RTLD_DEFAULT, "sim_nv_count");

	ASSERT_EQ(0, copy(&a, a.page_address + DATA, a.page_address, 4));
	EXPECT_EQ(1, count("copies"));
	EXPECT_LT(10, live_objects());
	close_client(&a);
	EXPECT_EQ(0, live_objects());
}

TEST(no_step_can_be_left_out)
{
	static const struct {
		enum step skipped;
		int status;
	} cases[] = { { STEP_NODE, NV_ERR_INVALID_ARGUMENT },
		      { STEP_MM, NV_ERR_PAGE_TABLE_NOT_AVAIL },
		      { STEP_VASPACE, NV_ERR_INVALID_DEVICE },
		      { STEP_REGISTER, NV_ERR_INVALID_STATE } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_EQ(0, open_client(&a, 0, cases[i].skipped));
		EXPECT_EQ(cases[i].status, take_step(&a, cases[i].skipped + 1));
		close_client(&a);
	}
}

TEST_HARNESS_MAIN
