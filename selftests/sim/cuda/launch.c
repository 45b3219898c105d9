// SPDX-License-Identifier: MIT
/* Launches: their limits, the constants that the driver gives a kernel, and its view of memory. */
#include <stdio.h>

#include "cuda/module.h"

/* No address of the host's is this high. */
#define SHARED_WINDOW 0x1f00000000000000ull
#define LOCAL_WINDOW  0x1e00000000000000ull
/* Local memory ends with a part that the system keeps, and the stack grows down from there. */
#define RESERVED_LOCAL_BYTES 0x240
#define DEFAULT_STACK_BYTES  1024
#define MAX_STACK_BYTES	     (512 << 10)
#define REMEMBERED_RANGES    8

/* Where nvcc 13's code looks in constant bank 0. From sm_90 on, the shared window is not there. */
static const struct layout {
	uint32_t block, grid, shared_window, local_window, stack, dynamic_shared, multiprocessors;
	uint32_t end;
} ampere = { 0x0, 0xc, 0x18, 0x20, 0x28, 0x2c, 0x10c, 0x160 },
  blackwell = { 0x360, 0x370, 0x2f0, 0x2f8, 0x37c, 0x2ac, 0x2d0, 0x380 };

struct launch {
	struct work work;
	struct sass_launch shape;
	struct context *context;
	struct memory *code;
	/* Held while the kernel runs, and forgotten when the address space changes. */
	struct memory *remembered[REMEMBERED_RANGES];
	unsigned int generation, misses;
	uint8_t constants[];
};

static struct memory *look_up(struct launch *launch, uint64_t address)
{
	struct memory **slot, *memory;

	for (slot = launch->remembered; slot < launch->remembered + REMEMBERED_RANGES; slot++)
		if (*slot && holds_range(*slot, address, 1))
			return *slot;
	lock_driver();
	memory = memory_find(address, 1);
	if (memory && can_reach(launch->context, memory)) {
		slot = &launch->remembered[launch->misses++ % REMEMBERED_RANGES];
		memory_drop(*slot);
		*slot = memory_hold(memory);
	} else {
		memory = NULL;
	}
	unlock_driver();
	return memory;
}

/* A read may end past its allocation, since compilers widen the last load of a struct. */
static void *translate(void *context, uint64_t address, size_t size, enum sass_access access)
{
	struct memory *memory = look_up(context, address);

	if (!memory || (access == SASS_FETCH && memory->kind != MODULE_MEMORY))
		return NULL;
	if (access == SASS_WRITE && (memory->read_only || !holds_range(memory, address, size)))
		return NULL;
	return memory_bytes(memory, address, 1);
}

static void forget_ranges(struct launch *launch)
{
	for (size_t i = 0; i < REMEMBERED_RANGES; i++) {
		memory_drop(launch->remembered[i]);
		launch->remembered[i] = NULL;
	}
	launch->generation = address_space_generation;
}

static bool should_stop(void *context)
{
	struct launch *launch = context;

	if (launch->generation != __atomic_load_n(&address_space_generation, __ATOMIC_RELAXED)) {
		lock_driver();
		forget_ranges(launch);
		unlock_driver();
	}
	return __atomic_load_n(&launch->context->error, __ATOMIC_RELAXED);
}

static bool find_texture(void *context, uint32_t handle, struct sass_texture *texture)
{
	bool found;

	lock_driver();
	found = describe_texture(((struct launch *)context)->context, handle, texture);
	unlock_driver();
	return found;
}

static uint64_t read_timer(void *context)
{
	(void)context;
	return nanoseconds();
}

static CUresult run_kernel(struct work *work)
{
	static const CUresult errors[] = {
		[SASS_DONE] = CUDA_SUCCESS,
		[SASS_STOPPED] = CUDA_SUCCESS,
		[SASS_ILLEGAL_ADDRESS] = CUDA_ERROR_ILLEGAL_ADDRESS,
		[SASS_MISALIGNED_ADDRESS] = CUDA_ERROR_MISALIGNED_ADDRESS,
		[SASS_ILLEGAL_INSTRUCTION] = CUDA_ERROR_ILLEGAL_INSTRUCTION,
		[SASS_INVALID_PC] = CUDA_ERROR_INVALID_PC,
		[SASS_TRAP] = CUDA_ERROR_LAUNCH_FAILED,
	};
	struct sass_fault fault;
	enum sass_result result = sass_run(&((struct launch *)work)->shape, &fault);

	if (result >= ARRAY_SIZE(errors))
		return complain(CUDA_ERROR_ILLEGAL_INSTRUCTION, "%s", fault.message);
	if (errors[result] && settings()->verbose)
		fprintf(stderr, "sim: CUDA: %s\n", fault.message);
	return errors[result];
}

static void finish_launch(struct work *work)
{
	forget_ranges((struct launch *)work);
	memory_drop(((struct launch *)work)->code);
}

static CUresult check_shape(const struct function *function, const struct sass_launch *shape,
			    uint32_t dynamic_shared)
{
	const struct device *device = function->object.context->device;
	uint32_t threads = 1;

	for (int i = 0; i < 3; i++) {
		REQUIRE(shape->grid[i] && shape->block[i]);
		REQUIRE(shape->grid[i] <=
			device_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + i));
		REQUIRE(shape->block[i] <=
			device_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + i));
		REQUIRE(!function->required_block[i] ||
			shape->block[i] == function->required_block[i]);
		threads *= shape->block[i];
	}
	REQUIRE(threads <= function->max_threads);
	REQUIRE(dynamic_shared <= (uint32_t)function->max_dynamic_shared);
	REQUIRE(function->stack_bytes <= MAX_STACK_BYTES);
	return threads <= threads_by_registers(function) ? CUDA_SUCCESS :
							   CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
}

static CUresult copy_packed(const struct function *function, void **extra, uint8_t *to)
{
	const size_t *size = NULL;
	const void *buffer = NULL;

	for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
		REQUIRE(*extra == CU_LAUNCH_PARAM_BUFFER_POINTER ||
			*extra == CU_LAUNCH_PARAM_BUFFER_SIZE);
		if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
			buffer = extra[1];
		else
			size = extra[1];
	}
	if ((size ? *size : 0) != function->parameter_bytes)
		return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
	REQUIRE(buffer || !function->parameter_bytes);
	if (buffer)
		memcpy(to, buffer, function->parameter_bytes);
	return CUDA_SUCCESS;
}

static CUresult copy_arguments(const struct function *function, void **parameters, void **extra,
			       uint8_t *to)
{
	REQUIRE(!parameters || !extra);
	if (extra)
		return copy_packed(function, extra, to);
	for (size_t i = 0; i < function->parameter_count; i++) {
		REQUIRE(parameters && parameters[i]);
		memcpy(to + function->parameters[i].offset, parameters[i],
		       function->parameters[i].size);
	}
	return CUDA_SUCCESS;
}

static const struct layout *layout_of(const struct function *function)
{
	return function->module->sm < 100 ? &ampere : &blackwell;
}

static void fill_constants(struct launch *launch, const struct layout *layout,
			   uint32_t dynamic_shared)
{
	const struct sass_launch *shape = &launch->shape;
	uint32_t stack = SASS_WINDOW_BYTES - RESERVED_LOCAL_BYTES;

#define PUT(name, value) memcpy(launch->constants + layout->name, &(value), sizeof(value))
	PUT(block, shape->block);
	PUT(grid, shape->grid);
	PUT(shared_window, shape->shared_window);
	PUT(local_window, shape->local_window);
	PUT(stack, stack);
	PUT(dynamic_shared, dynamic_shared);
	PUT(multiprocessors, shape->multiprocessors);
#undef PUT
}

static void describe(struct launch *launch, const struct function *function,
		     uint32_t dynamic_shared)
{
	struct sass_launch *shape = &launch->shape;

	shape->sm = function->module->sm;
	shape->multiprocessors = launch->context->device->model->multiprocessors;
	shape->entry = function->entry;
	shape->registers = function->registers;
	shape->shared_bytes = (shape->sm >= 90 ? RESERVED_SHARED_BYTES : 0) +
			      round_up(function->shared_bytes + dynamic_shared, 16);
	shape->local_bytes = RESERVED_LOCAL_BYTES +
			     round_up(MAX(function->stack_bytes, DEFAULT_STACK_BYTES), 16);
	shape->shared_window = SHARED_WINDOW;
	shape->local_window = LOCAL_WINDOW;
	for (size_t i = 0; i < SASS_BANKS; i++) {
		shape->banks[i].data = launch->code->bytes + function->banks[i].offset;
		shape->banks[i].size = function->banks[i].size;
	}
	shape->banks[0].data = launch->constants;
	shape->host =
		(struct sass_host){ translate, find_texture, should_stop, read_timer, launch };
	fill_constants(launch, layout_of(function), dynamic_shared);
}

CUresult record_kernel(const struct call *call, const CUDA_KERNEL_NODE_PARAMS_v1 *from,
		       struct kernel_call **recorded)
{
	struct sass_launch shape = { .grid = { from->gridDimX, from->gridDimY, from->gridDimZ },
				     .block = { from->blockDimX, from->blockDimY,
						from->blockDimZ } };
	struct function *function;
	struct kernel_call *kernel;
	CUresult result;

	TRY(find_function(call, from->func, &function));
	TRY(check_shape(function, &shape, from->sharedMemBytes));
	kernel = allocate(sizeof(*kernel) + function->parameter_bytes);
	kernel->function = from->func;
	memcpy(kernel->grid, shape.grid, sizeof(shape.grid));
	memcpy(kernel->block, shape.block, sizeof(shape.block));
	kernel->dynamic_shared = from->sharedMemBytes;
	kernel->size = function->parameter_bytes;
	result = copy_arguments(function, from->kernelParams, from->extra, kernel->arguments);
	if (result)
		free(kernel);
	else
		*recorded = kernel;
	return result;
}

CUresult submit_kernel(const struct call *call, const struct kernel_call *kernel,
		       struct stream *stream)
{
	struct function *function;
	struct launch *launch;

	TRY(find_function(call, kernel->function, &function));
	launch = allocate(sizeof(*launch) + MAX(function->banks[0].size, layout_of(function)->end));
	memcpy(launch->constants + function->parameter_start, kernel->arguments, kernel->size);
	memcpy(launch->shape.grid, kernel->grid, sizeof(kernel->grid));
	memcpy(launch->shape.block, kernel->block, sizeof(kernel->block));
	launch->work = (struct work){ .run = settings()->retires_only ? NULL : run_kernel,
				      .finish = finish_launch };
	launch->context = call->context;
	launch->code = memory_hold(function->module->memory);
	describe(launch, function, kernel->dynamic_shared);
	submit(stream, &launch->work);
	return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction handle, unsigned int grid_x, unsigned int grid_y,
			unsigned int grid_z, unsigned int block_x, unsigned int block_y,
			unsigned int block_z, unsigned int dynamic_shared, CUstream queue,
			void **parameters, void **extra)
{
	const CUDA_KERNEL_NODE_PARAMS_v1 asked = { handle,     grid_x,	grid_y,	 grid_z,
						   block_x,    block_y, block_z, dynamic_shared,
						   parameters, extra };
	struct kernel_call *kernel;
	struct stream *stream;
	CUresult result;

	ENTER_CURRENT();
	TRY(find_stream(&call, queue, &stream));
	TRY(record_kernel(&call, &asked, &kernel));
	result = submit_kernel(&call, kernel, stream);
	free(kernel);
	if (!result && settings()->launches_block)
		work_wait(stream->last);
	return result ?: call.context->error;
}
