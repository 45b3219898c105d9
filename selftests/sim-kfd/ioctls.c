// SPDX-License-Identifier: MIT
/* The stand-in refuses what amdkfd refuses. It runs with two cards, and each test is a process. */
#include <kselftest_harness.h>
#include <libdrm/amdgpu_drm.h>
#include <signal.h>
#include <sys/time.h>

#include "sim-kfd/client.h"

#define COMPUTE KFD_IOC_QUEUE_TYPE_COMPUTE

static unsigned int version_of(const struct gpu *gpu)
{
	struct kfd_ioctl_get_version_args args = { 0 };

	KFD(gpu, GET_VERSION, &args);
	return args.minor_version;
}

static int free_buffer(const struct gpu *gpu, uint64_t handle)
{
	return KFD(gpu, FREE_MEMORY_OF_GPU, &handle);
}

TEST(an_address_space_is_acquired_once_for_the_life_of_the_process)
{
	struct gpu gpu = open_gpu(1);
	struct kfd_ioctl_acquire_vm_args args = { gpu.render, gpu.id };

	EXPECT_EQ(0, KFD(&gpu, ACQUIRE_VM, &args));
	close(gpu.render);
	close(gpu.kfd);
	gpu.kfd = open("/dev/kfd", O_RDWR);
	args.drm_fd = open("/dev/dri/renderD128", O_RDWR);
	EXPECT_EQ(EBUSY, KFD(&gpu, ACQUIRE_VM, &args));
	args = (struct kfd_ioctl_acquire_vm_args){ STDOUT_FILENO, property("gpu_id", 2, "") };
	EXPECT_EQ(EINVAL, KFD(&gpu, ACQUIRE_VM, &args));
}

TEST(a_forked_child_cannot_use_the_descriptor_but_can_open_its_own)
{
	struct gpu gpu = open_gpu(1);
	struct kfd_ioctl_get_version_args args;
	int status;

	create_queue(&gpu, COMPUTE);
	if (!fork()) {
		bool refused = KFD(&gpu, GET_VERSION, &args) == EBADF;

		gpu = open_gpu(1);
		create_queue(&gpu, COMPUTE);
		_exit(!refused);
	}
	wait(&status);
	EXPECT_EQ(0, status);
	EXPECT_EQ(0, KFD(&gpu, GET_VERSION, &args));
}

TEST(unknown_ioctls_and_bad_pointers_are_refused)
{
	struct gpu gpu = open_gpu(1);
	uint64_t args[4] = { 0 };

	EXPECT_EQ(ENOTTY, call(gpu.kfd, _IOWR('K', 0x70, args), args));
	EXPECT_EQ(EFAULT, KFD(&gpu, GET_VERSION, (void *)PAGE));
}

TEST(an_allocation_needs_a_size_a_kind_a_gpu_and_room)
{
	struct gpu gpu = open_gpu(1);
	const struct kfd_ioctl_alloc_memory_of_gpu_args valid = valid_allocation(&gpu, PAGE, VRAM);
	struct kfd_ioctl_alloc_memory_of_gpu_args args;

#define SPOIL(field, value) \
	(args = valid, args.field = (value), KFD(&gpu, ALLOC_MEMORY_OF_GPU, &args))
	EXPECT_EQ(0, SPOIL(size, PAGE));
	EXPECT_EQ(EINVAL, SPOIL(size, 0));
	EXPECT_EQ(EINVAL, SPOIL(flags, USABLE));
	EXPECT_EQ(EINVAL, SPOIL(flags, FLAG(DOORBELL)));
	EXPECT_EQ(EINVAL, SPOIL(flags, FLAG(USERPTR)));
	EXPECT_EQ(EINVAL, SPOIL(gpu_id, gpu.id + 1));
	EXPECT_EQ(ENODEV, SPOIL(gpu_id, property("gpu_id", 2, "")));
	EXPECT_EQ(ENOMEM, SPOIL(size, property("mem_banks/0/properties", 1, "size_in_bytes")));
#undef SPOIL
}

TEST(user_pages_must_be_there_and_writable)
{
	struct gpu gpu = open_gpu(1);
	struct kfd_ioctl_alloc_memory_of_gpu_args args =
		valid_allocation(&gpu, PAGE, FLAG(USERPTR));
	void *page = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	args.mmap_offset = (uintptr_t)page;
	EXPECT_EQ(EPERM, KFD(&gpu, ALLOC_MEMORY_OF_GPU, &args));
	args.mmap_offset = 16 * PAGE;
	EXPECT_EQ(EFAULT, KFD(&gpu, ALLOC_MEMORY_OF_GPU, &args));
	mprotect(page, PAGE, PROT_READ | PROT_WRITE);
	args.mmap_offset = (uintptr_t)page;
	EXPECT_EQ(0, KFD(&gpu, ALLOC_MEMORY_OF_GPU, &args));
}

TEST(a_buffer_is_unmapped_once_and_freed_only_then)
{
	struct gpu gpu = open_gpu(1);
	struct buffer buffer = allocate(&gpu, PAGE, VRAM);

	EXPECT_NE(0u, buffer.words[0]);
	EXPECT_EQ(EBUSY, free_buffer(&gpu, buffer.handle));
	EXPECT_EQ(0, map_to(&gpu, buffer.handle, false));
	EXPECT_EQ(EINVAL, map_to(&gpu, buffer.handle, false));
	EXPECT_EQ(0, free_buffer(&gpu, buffer.handle));
	EXPECT_EQ(EINVAL, free_buffer(&gpu, buffer.handle));
	EXPECT_EQ(ENOMEM, map_to(&gpu, buffer.handle, true));
}

TEST(mappings_may_not_overlap_or_be_misaligned_or_too_high)
{
	struct gpu gpu = open_gpu(1);
	uintptr_t taken = (uintptr_t)allocate(&gpu, 2 * PAGE, HOST).words;
	const uint64_t addresses[] = { taken + 2 * PAGE, taken + PAGE, 0x100800, 1ull << 47 };

	for (int i = 0; i < 4; i++) {
		struct kfd_ioctl_alloc_memory_of_gpu_args args = valid_allocation(&gpu, PAGE, HOST);

		args.va_addr = addresses[i];
		ASSERT_EQ(0, KFD(&gpu, ALLOC_MEMORY_OF_GPU, &args));
		EXPECT_EQ(i ? EINVAL : 0, map_to(&gpu, args.handle, true));
	}
}

TEST(a_buffer_maps_only_whole_and_through_its_own_render_node)
{
	struct gpu gpu = open_gpu(1);
	struct kfd_ioctl_alloc_memory_of_gpu_args args = valid_allocation(&gpu, 2 * PAGE, HOST);
	int other = open("/dev/dri/renderD128", O_RDWR);

#define MAP(descriptor, bytes, offset) \
	(mmap(NULL, bytes, PROT_READ, MAP_SHARED, descriptor, offset) == MAP_FAILED ? errno : 0)
	ASSERT_EQ(0, KFD(&gpu, ALLOC_MEMORY_OF_GPU, &args));
	EXPECT_EQ(0, MAP(gpu.render, 2 * PAGE, args.mmap_offset));
	EXPECT_EQ(EINVAL, MAP(gpu.render, 3 * PAGE, args.mmap_offset));
	EXPECT_EQ(EINVAL, MAP(gpu.render, PAGE, args.mmap_offset + PAGE));
	EXPECT_EQ(EACCES, MAP(other, PAGE, args.mmap_offset));
	/* Doorbells are two pages. */
	EXPECT_EQ(0, MAP(gpu.kfd, 2 * PAGE, 3ull << 62 | (uint64_t)gpu.id << 46));
	EXPECT_EQ(EINVAL, MAP(gpu.kfd, PAGE, 3ull << 62 | (uint64_t)gpu.id << 46));
}

TEST(a_queue_needs_exactly_the_kernels_buffers)
{
	for (unsigned int node = 1; node <= 2; node++) {
		struct gpu gpu = open_gpu(node);
		const struct kfd_ioctl_create_queue_args valid = valid_queue(&gpu, COMPUTE).args;
		uintptr_t large = (uintptr_t)allocate(&gpu, 2 * PAGE, HOST).words;
		struct kfd_ioctl_create_queue_args args;

#define SPOIL(field, value) (args = valid, args.field = (value), KFD(&gpu, CREATE_QUEUE, &args))
		EXPECT_EQ(0, SPOIL(queue_priority, 15));
		EXPECT_EQ(EINVAL, SPOIL(queue_priority, 16));
		EXPECT_EQ(EINVAL, SPOIL(queue_percentage, 101));
		EXPECT_EQ(EINVAL, SPOIL(ring_size, PAGE - 4));
		EXPECT_EQ(EINVAL, SPOIL(ring_size, 2 * PAGE));
		EXPECT_EQ(EINVAL, SPOIL(ring_base_address, large));
		EXPECT_EQ(EINVAL, SPOIL(read_pointer_address, large));
		EXPECT_EQ(EINVAL, SPOIL(write_pointer_address, large + 2 * PAGE));
		EXPECT_EQ(EINVAL, SPOIL(eop_buffer_size, PAGE / 2));
		EXPECT_EQ(EINVAL, SPOIL(ctl_stack_size, valid.ctl_stack_size + PAGE));
		EXPECT_EQ(EINVAL, SPOIL(ctx_save_restore_size, valid.ctx_save_restore_size - PAGE));
		EXPECT_EQ(EINVAL, SPOIL(ctx_save_restore_size, valid.ctx_save_restore_size + PAGE));
		/* Without the debugger's part. */
		EXPECT_EQ(
			EINVAL,
			SPOIL(ctx_save_restore_address,
			      (uintptr_t)allocate(&gpu, valid.ctx_save_restore_size, HOST).words));
		EXPECT_EQ(524, SPOIL(queue_type, 9));
#undef SPOIL
	}
}

TEST(sizes_are_published_only_by_newer_kernels)
{
	for (unsigned int node = 1; node <= 2; node++) {
		struct gpu gpu = open_gpu(node);
		struct kfd_ioctl_create_queue_args args = valid_queue(&gpu, COMPUTE).args;
		bool published = version_of(&gpu) > 17;

		EXPECT_EQ(published ? args.ctx_save_restore_size : UINT64_MAX,
			  property("properties", node, "cwsr_size"));
		EXPECT_EQ(published ? args.ctl_stack_size : UINT64_MAX,
			  property("properties", node, "ctl_stack_size"));
	}
}

TEST(a_live_queues_buffers_stay_mapped)
{
	struct gpu gpu = open_gpu(1);
	struct queue queue = create_queue(&gpu, COMPUTE);
	struct kfd_ioctl_destroy_queue_args args = { .queue_id = queue.args.queue_id };

	EXPECT_EQ(EBUSY, map_to(&gpu, queue.ring.handle, false));
	EXPECT_EQ(EBUSY, map_to(&gpu, queue.pointers.handle, false));
	EXPECT_EQ(0, KFD(&gpu, DESTROY_QUEUE, &args));
	EXPECT_EQ(EINVAL, KFD(&gpu, DESTROY_QUEUE, &args));
	EXPECT_EQ(0, map_to(&gpu, queue.ring.handle, false));
}

TEST(copy_queues_run_out)
{
	struct gpu gpu = open_gpu(1);
	uint64_t count = property("properties", 1, "num_sdma_engines") *
			 property("properties", 1, "num_sdma_queues_per_engine");
	struct queue last = valid_queue(&gpu, KFD_IOC_QUEUE_TYPE_SDMA);

	while (count--)
		create_queue(&gpu, KFD_IOC_QUEUE_TYPE_SDMA);
	EXPECT_EQ(ENOMEM, KFD(&gpu, CREATE_QUEUE, &last.args));
}

TEST(a_mask_is_whole_words_and_on_rdna_whole_pairs)
{
	for (unsigned int node = 1; node <= 2; node++) {
		struct gpu gpu = open_gpu(node);
		uint32_t mask = 3;
		struct kfd_ioctl_set_cu_mask_args args = {
			create_queue(&gpu, COMPUTE).args.queue_id, 32, (uintptr_t)&mask
		};

		EXPECT_EQ(0, KFD(&gpu, SET_CU_MASK, &args));
		mask = 6;
		EXPECT_EQ(gpu.target < 100000 ? 0 : EINVAL, KFD(&gpu, SET_CU_MASK, &args));
		args.num_cu_mask = 31;
		EXPECT_EQ(EINVAL, KFD(&gpu, SET_CU_MASK, &args));
	}
}

TEST(the_event_page_is_set_once_and_never_freed)
{
	struct gpu gpu = open_gpu(1);
	struct buffer page = allocate(&gpu, 8 * PAGE, HOST);
	struct kfd_ioctl_create_event_args args = { .event_page_offset =
							    allocate(&gpu, PAGE, HOST).handle };

	EXPECT_EQ(EINVAL, KFD(&gpu, CREATE_EVENT, &args));
	args.event_page_offset = page.handle;
	EXPECT_EQ(0, KFD(&gpu, CREATE_EVENT, &args));
	EXPECT_EQ(1u, args.event_id);
	args.event_page_offset = allocate(&gpu, 8 * PAGE, HOST).handle;
	EXPECT_EQ(EINVAL, KFD(&gpu, CREATE_EVENT, &args));
	EXPECT_EQ(0, map_to(&gpu, page.handle, false));
	EXPECT_EQ(EPERM, free_buffer(&gpu, page.handle));
}

TEST(an_event_resets_itself_but_its_age_remembers)
{
	struct gpu gpu = open_gpu(1);
	struct kfd_event_data event = { .event_id =
						create_event(&gpu, KFD_IOC_EVENT_SIGNAL, NULL) };
	struct kfd_ioctl_set_event_args args = { .event_id = event.event_id };
	uint64_t age = 1;

	EXPECT_FALSE(await_event(&gpu, &event, 1));
	ASSERT_EQ(0, KFD(&gpu, SET_EVENT, &args));
	EXPECT_TRUE(await_event(&gpu, &event, 0));
	EXPECT_FALSE(await_event(&gpu, &event, 0));
	memcpy(&event, &age, sizeof(age));
	EXPECT_TRUE(await_event(&gpu, &event, 0));
	EXPECT_FALSE(await_event(&gpu, &event, 0));
}

static void ignore(int signal)
{
	(void)signal;
}

TEST(a_signal_interrupts_a_wait)
{
	struct gpu gpu = open_gpu(1);
	struct kfd_event_data event = { .event_id =
						create_event(&gpu, KFD_IOC_EVENT_SIGNAL, NULL) };
	struct kfd_ioctl_wait_events_args args = { (uintptr_t)&event, 1, 0, 20000, 0 };

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 5000 }, { 0, 5000 } }, NULL);
	EXPECT_EQ(EINTR, KFD(&gpu, WAIT_EVENTS, &args));
	EXPECT_LT(args.timeout, 20000u);
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
}

static int set_power(int render, uint32_t state)
{
	union drm_amdgpu_ctx args = { .in.op = AMDGPU_CTX_OP_ALLOC_CTX };

	call(render, DRM_IOCTL_AMDGPU_CTX, &args);
	args.in = (struct drm_amdgpu_ctx_in){ AMDGPU_CTX_OP_SET_STABLE_PSTATE, state,
					      args.out.alloc.ctx_id, 0 };
	return call(render, DRM_IOCTL_AMDGPU_CTX, &args);
}

TEST(the_stable_power_state_has_one_holder)
{
	int first = open("/dev/dri/renderD128", O_RDWR),
	    second = open("/dev/dri/renderD128", O_RDWR);

	EXPECT_EQ(0, set_power(first, AMDGPU_CTX_STABLE_PSTATE_STANDARD));
	EXPECT_EQ(EBUSY, set_power(second, AMDGPU_CTX_STABLE_PSTATE_PEAK));
	close(first);
	EXPECT_EQ(0, set_power(second, AMDGPU_CTX_STABLE_PSTATE_PEAK));
}

TEST_HARNESS_MAIN
