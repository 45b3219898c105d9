// SPDX-License-Identifier: MIT
/*
 * The preloaded library, and the options of scripts/sim. The suite runs each fixture with its own.
 */
#include <dlfcn.h>
#include <kselftest_harness.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "sim-kfd/work.h"
#include "sim/preload/preload.h"

#define SIM(name) ((__typeof__(name) *)dlsym(RTLD_DEFAULT, #name))

void sim_kfd_reset(void);

#define MACHINE(name)          \
	FIXTURE(name)          \
	{                      \
		int unused;    \
	};                     \
	FIXTURE_SETUP(name)    \
	{                      \
	}                      \
	FIXTURE_TEARDOWN(name) \
	{                      \
	}

MACHINE(plain)
MACHINE(restricted)
MACHINE(old)
MACHINE(interrupted)
MACHINE(forbidden)
MACHINE(retiring)

TEST_F(plain, a_node_is_a_character_device_by_any_path)
{
	int folder = open("/dev", O_RDONLY), node;
	struct stat by_name, by_descriptor;
	char path[PATH_MAX];

	ASSERT_GE(folder, 0);
	node = openat(folder, "./dri//renderD128", O_RDWR);
	ASSERT_GE(node, 0);
	ASSERT_EQ(0, stat("/dev/dri/renderD128", &by_name));
	ASSERT_EQ(0, fstat(node, &by_descriptor));
	EXPECT_TRUE(S_ISCHR(by_name.st_mode) && S_ISCHR(by_descriptor.st_mode));
	EXPECT_EQ(makedev(226, 128), by_descriptor.st_rdev);
	ASSERT_NE(NULL, realpath("/sys/class/drm/renderD128/device", path));
	EXPECT_STREQ("/sys/devices/pci0000:01/0000:01:00.0", path);
	EXPECT_EQ(0, access("/dev/null", W_OK));
}

TEST_F(plain, a_file_lasts_as_long_as_its_copies_and_mappings)
{
	struct gpu gpu = open_gpu(1);
	size_t before = SIM(sim_live_objects)();
	int first = open("/dev/kfd", O_RDWR), copy = fcntl(first, F_DUPFD_CLOEXEC, 100);
	struct kfd_ioctl_get_version_args args;
	char *pages;

	close(first);
	EXPECT_EQ(EBADF, call(first, AMDKFD_IOC_GET_VERSION, &args));
	pages = mmap(NULL, 2 * PAGE, PROT_READ, MAP_SHARED, copy,
		     3ull << 62 | (uint64_t)gpu.id << 46);
	dup2(STDOUT_FILENO, copy);
	EXPECT_NE(0, call(copy, AMDKFD_IOC_GET_VERSION, &args));
	munmap(pages + PAGE, PAGE);
	EXPECT_EQ(before + 2, SIM(sim_live_objects)());
	ASSERT_EQ(pages,
		  mmap(pages, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
	EXPECT_EQ(before, SIM(sim_live_objects)());
}

TEST_F(plain, calls_are_counted_and_the_nth_fails)
{
	struct gpu gpu = open_gpu(1);
	uint64_t before = SIM(sim_count_calls)("ioctl");
	struct kfd_ioctl_get_version_args args;

	SIM(sim_fail_call)("ioctl", 2, EIO);
	for (int i = 1; i <= 3; i++)
		EXPECT_EQ(i == 2 ? EIO : 0, KFD(&gpu, GET_VERSION, &args));
	EXPECT_EQ(before + 3, SIM(sim_count_calls)("ioctl"));
}

TEST_F(plain, a_reset_is_a_hardware_exception)
{
	struct gpu gpu = open_gpu(1);
	struct kfd_event_data event = { .event_id = create_event(&gpu, KFD_IOC_EVENT_HW_EXCEPTION,
								 NULL) };

	EXPECT_FALSE(await_event(&gpu, &event, 0));
	SIM(sim_kfd_reset)();
	EXPECT_TRUE(await_event(&gpu, &event, 0));
	EXPECT_EQ(1u, event.hw_exception_data.memory_lost);
}

/* A gfx942 in eight parts, the third of them hidden, and a gfx1100; all with a small BAR. */
TEST_F(restricted, partitions_share_a_bus_address)
{
	EXPECT_EQ(152u, property("properties", 8, "simd_count"));
	EXPECT_EQ(1u, property("properties", 8, "num_xcc"));
	EXPECT_EQ(0x107u, property("properties", 8, "location_id"));
	EXPECT_EQ(0x200u, property("properties", 9, "location_id"));
	EXPECT_EQ(property("properties", 1, "unique_id"), property("properties", 8, "unique_id"));
}

TEST_F(restricted, a_hidden_node_opens_but_cannot_be_read)
{
	int file = open(NODES "/3/gpu_id", O_RDONLY);
	char text[16];

	ASSERT_GE(file, 0);
	EXPECT_EQ(-1, read(file, text, sizeof(text)));
	EXPECT_EQ(EPERM, errno);
	EXPECT_EQ(UINT64_MAX, property("properties", 3, "simd_count"));
	EXPECT_EQ(-1, open("/dev/dri/renderD130", O_RDWR));
}

TEST_F(restricted, a_small_bar_shows_no_vram_to_the_host_or_to_other_cards)
{
	struct gpu gpu = open_gpu(1), sibling = open_gpu(2), other = open_gpu(9);
	struct kfd_ioctl_alloc_memory_of_gpu_args args = valid_allocation(&gpu, PAGE, VRAM);

	EXPECT_EQ(2u, property("mem_banks/0/properties", 1, "heap_type"));
	EXPECT_EQ(EINVAL, KFD(&gpu, ALLOC_MEMORY_OF_GPU, &args));
	args.flags &= ~FLAG(PUBLIC);
	ASSERT_EQ(0, KFD(&gpu, ALLOC_MEMORY_OF_GPU, &args));
	EXPECT_EQ(0, map_to(&sibling, args.handle, true));
	EXPECT_EQ(EINVAL, map_to(&other, args.handle, true));
}

TEST_F(old, the_runtime_ioctl_and_the_count_of_dies_are_missing)
{
	struct gpu gpu = open_gpu(1);
	uint64_t args[2] = { 0 };

	EXPECT_EQ(EINVAL, call(gpu.kfd, _IOWR('K', 0x25, args), args));
	EXPECT_EQ(UINT64_MAX, property("properties", 1, "num_xcc"));
}

TEST_F(old, a_short_save_area_is_accepted_and_complained_of)
{
	struct gpu gpu = open_gpu(1);
	struct queue queue = valid_queue(&gpu, KFD_IOC_QUEUE_TYPE_COMPUTE);

	queue.args.ctx_save_restore_size /= 2;
	EXPECT_EQ(0, KFD(&gpu, CREATE_QUEUE, &queue.args));
	EXPECT_TRUE(await_complaint("wrong save area"));
}

TEST_F(interrupted, every_ioctl_works_the_second_time)
{
	int kfd = open("/dev/kfd", O_RDWR);
	struct kfd_ioctl_get_version_args args;

	for (int i = 0; i < 4; i++)
		EXPECT_EQ(i % 2 ? 0 : EINTR, call(kfd, AMDKFD_IOC_GET_VERSION, &args));
}

TEST_F(forbidden, the_node_is_its_groups_alone)
{
	struct stat status;

	EXPECT_EQ(-1, open("/dev/kfd", O_RDWR));
	EXPECT_EQ(EACCES, errno);
	EXPECT_EQ(-1, access("/dev/kfd", W_OK));
	ASSERT_EQ(0, stat("/dev/kfd", &status));
	EXPECT_EQ(0660u, status.st_mode & 0777);
}

TEST_F(retiring, work_signals_and_does_nothing)
{
	struct work work;

	work_start(&work, 1);
	put_dispatch(&work, work_kernel(&work, "add_1"), 1, PRIV);
	ASSERT_TRUE(work_finish(&work, WRITE_BACK));
	EXPECT_EQ(0u, work.to[0]);
}

TEST_F(retiring, an_aql_dispatch_needs_no_descriptor)
{
	struct work work;

	work_start(&work, 2);
	memset(work.image, 0xff, PAGE);
	work.signal[2] = 1;
	PUT(&work.compute, 2 | 1 << 16, 1 | 1 << 16, 1, 1, 1, 1, 0, 0, BOTH(work.image), 0, 0, 0, 0,
	    BOTH(work.signal));
	submit(&work.compute);
	EXPECT_TRUE(await_word(work.signal + 2, 0));
}

TEST_HARNESS_MAIN
