// SPDX-License-Identifier: MIT
/* What only CUDA has, and living beside its other users in one process. Run with two ad102. */
#include "library/bench.h"

#define PRIVATE ((struct rig_open_options){ .flags = RIG_OPEN_PRIVATE })

BENCH_FIXTURE()

/* Every call made here takes up to four arguments that fit a register. */
static int call_cuda(const char *name, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d)
{
	int (*function)(uintptr_t, uintptr_t, uintptr_t, uintptr_t) = cuda_symbol(name);

	return function(a, b, c, d);
}

#define CUDA(name, ...) CUDA_(name, __VA_ARGS__, 0, 0, 0, 0)
#define CUDA_(name, a, b, c, d, ...) \
	call_cuda(#name, (uintptr_t)(a), (uintptr_t)(b), (uintptr_t)(c), (uintptr_t)(d))

static uintptr_t current_context(void)
{
	uintptr_t context = 1;

	CUDA(cuCtxGetCurrent, &context);
	return context;
}

static uintptr_t context_of(struct rig_device *device)
{
	uintptr_t context = 0;

	rig_device_native(device, RIG_NATIVE_CUDA_CONTEXT, &context);
	return context;
}

TEST_F(bench, the_primary_context_is_the_default_and_none_is_left_current)
{
	uintptr_t primary;

	EXPECT_OK_AFTERWARDS(&self->b);
	EXPECT_EQ(0, current_context());
	ASSERT_EQ(0, CUDA(cuDevicePrimaryCtxRetain, &primary, 0));
	EXPECT_EQ(primary, context_of(self->b.device));
	ASSERT_EQ(0, CUDA(cuDevicePrimaryCtxRelease_v2, 0));
}

TEST_F(bench, the_callers_own_context_stays_current)
{
	struct rig_buffer *buffer;
	struct bench private;
	uintptr_t own;

	ASSERT_EQ(0, CUDA(cuCtxCreate_v2, &own, 0, 1));
	EXPECT_OK_AFTERWARDS(&self->b);
	EXPECT_EQ(-ENOMEM, rig_buffer_alloc(self->b.device, RIG_MEMORY_DEVICE, SIZE_MAX, &buffer));
	ASSERT_OK(bench_open(&private, NULL, PRIVATE));
	EXPECT_EQ(own, current_context());
	rig_close(private.device);
	EXPECT_EQ(own, current_context());
	ASSERT_EQ(0, CUDA(cuCtxDestroy_v2, own));
	EXPECT_EQ(0, current_context());
}

TEST(closing_gives_back_all_that_a_device_took)
{
	size_t before, after, total;
	unsigned int flags;
	uintptr_t primary;
	struct bench b;
	int active;

	ASSERT_EQ(0, CUDA(cuInit, 0));
	ASSERT_EQ(0, CUDA(cuDevicePrimaryCtxRetain, &primary, 0));
	ASSERT_EQ(0, CUDA(cuCtxSetCurrent, primary));
	ASSERT_EQ(0, CUDA(cuMemGetInfo_v2, &before, &total));
	ASSERT_OK(bench_open(&b, NULL, DEFAULTS));
	ASSERT_OK(add_to(&b, b.queue, b.words, 1, NULL));
	rig_close(b.device);
	ASSERT_EQ(0, CUDA(cuMemGetInfo_v2, &after, &total));
	EXPECT_EQ(before, after);
	ASSERT_EQ(0, CUDA(cuDevicePrimaryCtxRelease_v2, 0));
	ASSERT_EQ(0, CUDA(cuDevicePrimaryCtxGetState, 0, &flags, &active));
	EXPECT_EQ(0, active);
}

TEST_F(bench, one_gpu_has_several_private_contexts)
{
	struct bench first, second;

	ASSERT_OK(bench_open(&first, "CUDA", PRIVATE));
	ASSERT_OK(bench_open(&second, "CUDA", PRIVATE));
	EXPECT_NE(context_of(first.device), context_of(second.device));
	EXPECT_NE(context_of(first.device), context_of(self->b.device));
	EXPECT_REFUSED(rig_device_enable_peer(first.device, second.device), -EOPNOTSUPP,
		       "rig_copy()");

	EXPECT_OK_AFTERWARDS(&first);
	ASSERT_OK(rig_copy(second.queue, second.words, 0, first.words, 0, BYTES, NULL));
	rig_close(first.device);
	EXPECT_EQ(7, last_word(&second, second.words));
	rig_close(second.device);
}

TEST_F(bench, another_librarys_memory_is_imported_and_stays_its_own)
{
	struct rig_buffer *buffer;
	uint64_t address;
	uint32_t word;

	ASSERT_EQ(0, CUDA(cuCtxSetCurrent, context_of(self->b.device)));
	ASSERT_EQ(0, CUDA(cuMemAlloc_v2, &address, 2 * BYTES));
	EXPECT_REFUSED(rig_buffer_import(self->b.device, address + BYTES, BYTES + 1, &buffer),
		       -EFAULT, "past its allocation");
	EXPECT_REFUSED(rig_buffer_import(self->b.device, (uintptr_t)&word, 4, &buffer), -EFAULT,
		       "not CUDA memory");

	ASSERT_OK(rig_buffer_import(self->b.device, address + BYTES, BYTES, &buffer));
	EXPECT_EQ(NULL, rig_buffer_host(buffer));
	ASSERT_OK(rig_copy(self->b.queue, buffer, 0, self->b.words, 0, BYTES, NULL));
	ASSERT_OK(add_to(&self->b, self->b.queue, buffer, 5, NULL));
	rig_buffer_free(buffer);
	ASSERT_EQ(0, CUDA(cuMemcpyDtoHAsync_v2, &word, address + BYTES, sizeof(word), 0));
	EXPECT_EQ(5, word);
	ASSERT_EQ(0, CUDA(cuMemFree_v2, address));
	ASSERT_EQ(0, CUDA(cuCtxSetCurrent, 0));
}

TEST_F(bench, imported_host_memory_keeps_its_host_address)
{
	struct rig_buffer *buffer;

	ASSERT_OK(rig_buffer_import(self->b.device, rig_buffer_address(self->b.gate_buffer), 4,
				    &buffer));
	EXPECT_EQ((void *)self->b.gate, rig_buffer_host(buffer));
}

TEST_F(bench, work_on_a_native_stream_is_part_of_its_queue)
{
	struct rig_buffer *pinned;
	uintptr_t stream;

	ASSERT_OK(rig_buffer_alloc(self->b.device, RIG_MEMORY_PINNED, 1 << 22, &pinned));
	ASSERT_OK(rig_queue_native(self->b.queue, RIG_NATIVE_CUDA_STREAM, &stream));
	ASSERT_EQ(0, CUDA(cuCtxSetCurrent, context_of(self->b.device)));
	ASSERT_EQ(0, CUDA(cuMemsetD32Async, rig_buffer_address(pinned), 77, 1 << 20, stream));
	ASSERT_OK(rig_queue_finish(self->b.queue));
	EXPECT_EQ(77, ((uint32_t *)rig_buffer_host(pinned))[(1 << 20) - 1]);
	ASSERT_EQ(0, CUDA(cuCtxSetCurrent, 0));
}

TEST_F(bench, work_goes_on_during_another_librarys_graph_capture)
{
	const unsigned int non_blocking = 1, global = 0;
	unsigned int mode = global;
	struct rig_buffer *buffer;
	uintptr_t stream, graph;

	ASSERT_EQ(0, CUDA(cuCtxSetCurrent, context_of(self->b.device)));
	ASSERT_EQ(0, CUDA(cuStreamCreate, &stream, non_blocking));
	ASSERT_EQ(0, CUDA(cuStreamBeginCapture_v2, stream, global));
	ASSERT_OK(rig_buffer_alloc(self->b.device, RIG_MEMORY_DEVICE, BYTES, &buffer));
	EXPECT_OK_AFTERWARDS(&self->b);
	ASSERT_EQ(0, CUDA(cuThreadExchangeStreamCaptureMode, &mode));
	EXPECT_EQ(global, mode);
	EXPECT_EQ(0, CUDA(cuStreamEndCapture, stream, &graph));
	ASSERT_EQ(0, CUDA(cuStreamDestroy_v2, stream));
	ASSERT_EQ(0, CUDA(cuCtxSetCurrent, 0));
}

TEST_F(bench, native_handles_are_cudas_own)
{
	uintptr_t module, function, found;
	struct rig_kernel *kernel;

	ASSERT_OK(rig_program_kernel(self->b.program, "add", &kernel));
	ASSERT_OK(rig_program_native(self->b.program, RIG_NATIVE_CUDA_MODULE, &module));
	ASSERT_OK(rig_kernel_native(kernel, RIG_NATIVE_CUDA_FUNCTION, &function));
	ASSERT_EQ(0, CUDA(cuCtxSetCurrent, context_of(self->b.device)));
	ASSERT_EQ(0, CUDA(cuModuleGetFunction, &found, module, "add"));
	EXPECT_EQ(found, function);
	ASSERT_EQ(0, CUDA(cuCtxSetCurrent, 0));
	EXPECT_REFUSED(rig_device_native(self->b.device, RIG_NATIVE_CUDA_STREAM, &found),
		       -EOPNOTSUPP, "no native handle");
}

TEST_F(bench, properties_are_found_by_name_and_no_capability_is_declared)
{
	const void *record;
	const char *name;
	int64_t value;

	for (size_t i = 0; (name = rig_device_property_name(self->b.device, i)); i++)
		ASSERT_OK(rig_device_property(self->b.device, name, &value));
	ASSERT_OK(rig_device_property(self->b.device, "compute_capability_minor", &value));
	EXPECT_EQ(9, value);
	EXPECT_REFUSED(rig_device_property(self->b.device, "colour", &value), -ENOENT, "colour");
	EXPECT_REFUSED(rig_device_capability(self->b.device, "amd", &record), -ENOENT,
		       "no capability");
}

TEST(a_hang_does_not_hold_up_another_device_of_the_same_context)
{
	struct rig_device *late;
	struct bench hung, other;

	ASSERT_OK(bench_open(&hung, NULL, QUICK_HANG));
	ASSERT_OK(bench_open(&other, NULL, DEFAULTS));
	ASSERT_OK(add_after_gate(&hung, hung.words, NULL));
	EXPECT_REFUSED(rig_queue_finish(hung.queue), -ENODEV, "hung");
	EXPECT_REFUSED(rig_open("CUDA", NULL, &late), -EBUSY, "RIG_OPEN_PRIVATE");
	rig_close(other.device);
	rig_close(hung.device);
	EXPECT_REFUSED(rig_open("CUDA", NULL, &late), -EBUSY, "RIG_OPEN_PRIVATE");
}

TEST(a_hung_kernel_that_ends_after_all_is_cleaned_up)
{
	int (*synchronize)(uintptr_t);
	struct rig_device *again;
	uintptr_t stream;
	struct bench b;

	ASSERT_OK(bench_open(&b, NULL, QUICK_HANG));
	ASSERT_OK(rig_queue_native(b.queue, RIG_NATIVE_CUDA_STREAM, &stream));
	ASSERT_OK(add_after_gate(&b, b.words, NULL));
	EXPECT_REFUSED(rig_queue_finish(b.queue), -ENODEV, "hang_timeout_ns");
	*b.gate = 1;
	synchronize = cuda_symbol("cuStreamSynchronize");
	ASSERT_EQ(0, synchronize(stream));
	EXPECT_EQ(-ENODEV, rig_queue_finish(b.queue));
	rig_close(b.device);
	ASSERT_OK(rig_open("CUDA", NULL, &again));
	rig_close(again);
}

TEST_F(bench, only_managed_memory_migrates_and_only_within_its_path)
{
	struct rig_device *second, *other_path;
	struct rig_buffer *managed;

	ASSERT_OK(rig_buffer_alloc(self->b.device, RIG_MEMORY_MANAGED, BYTES, &managed));
	EXPECT_REFUSED(rig_prefetch(self->b.queue, self->b.words, 0, BYTES, NULL, NULL), -EINVAL,
		       "this buffer is device memory");
	EXPECT_REFUSED(rig_prefetch(self->b.queue, managed, 1, BYTES, NULL, NULL), -ERANGE, "past");
	EXPECT_REFUSED(rig_buffer_advise(managed, 0, BYTES, 4, NULL), -EINVAL, "advice");
	ASSERT_OK(rig_open("CUDA:1", NULL, &second) ?: rig_open("NV:1", NULL, &other_path));
	ASSERT_OK(rig_buffer_advise(managed, 0, BYTES, RIG_ADVICE_ACCESSED_BY, second));
	ASSERT_OK(rig_prefetch(self->b.queue, managed, 0, BYTES, second, NULL));
	EXPECT_REFUSED(rig_buffer_advise(managed, 0, BYTES, RIG_ADVICE_PREFER, other_path), -EXDEV,
		       "cannot migrate to NV:1");
	rig_close(other_path);
	rig_close(second);
}

TEST_F(bench, bad_textures_are_refused_by_cause)
{
	const struct rig_texture_options valid = {
		.size = sizeof(valid), .width = 4, .height = 2, .pitch = 64, .channels = 1
	};
	struct rig_texture_options spoilt[] = { valid, valid, valid, valid, valid, valid,
						valid, valid, valid, valid, valid };
	const char *const causes[ARRAY_SIZE(spoilt)] = {
		"channels",
		"kind of texel",
		"width 0",
		"pitch",
		"pitch",
		"address",
		"linear memory",
		"NORMALIZED_COORDINATES",
		"NORMALIZED_VALUES",
		"INTERPOLATE",
		"flags",
	};
	struct rig_texture_options too_high = valid;
	struct rig_texture *texture;

	spoilt[0].channels = 3;
	spoilt[1].texel = 8;
	spoilt[2].width = 0;
	spoilt[3].pitch = 20;
	spoilt[4].width = 17;
	spoilt[5].offset = 4;
	spoilt[6].height = 0;
	spoilt[7].edge = RIG_EDGE_WRAP;
	spoilt[8].flags = RIG_TEXTURE_NORMALIZED_VALUES;
	spoilt[9].texel = RIG_TEXEL_I32;
	spoilt[9].flags = RIG_TEXTURE_INTERPOLATE;
	spoilt[10].flags = 1 << 20;
	for (size_t i = 0; i < ARRAY_SIZE(spoilt); i++)
		EXPECT_REFUSED(rig_texture_create(self->b.words, &spoilt[i], &texture), -EINVAL,
			       causes[i]);
	too_high.height = 3;
	EXPECT_REFUSED(rig_texture_create(self->b.words, &too_high, &texture), -ERANGE, "past");
	ASSERT_OK(rig_texture_create(self->b.words, &valid, &texture));
}

TEST_HARNESS_MAIN
